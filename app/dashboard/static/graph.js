// A graph on a canvas. Nodes are {id, label, tone, size, href}; edges are {source, target, weight}.
import { html, useEffect, useRef } from "./preact.js";
import { theme } from "./theme.js";

const LAYOUTS = {
  force: { name: "cose", randomize: false, nodeRepulsion: 60_000, idealEdgeLength: 70, componentSpacing: 30 },
  ring: { name: "circle", spacingFactor: 0.9 },
  grid: { name: "grid", avoidOverlapPadding: 18 },
  placed: { name: "preset" },
};

/** The canvas cannot read CSS variables, so have the browser resolve one. */
function colour(element, name) {
  element.style.color = `var(--${name})`;
  return getComputedStyle(element).color;
}

function styles(element, directed) {
  const tones = ["accent", "warn", "bad", "faint"].map((tone) => ({
    selector: `node[tone = "${tone}"]`,
    style: { "background-color": colour(element, tone) },
  }));
  const node = {
    label: "data(label)", width: "data(size)", height: "data(size)", color: colour(element, "text"),
    "font-size": 13, "font-family": "system-ui, sans-serif", "text-valign": "bottom", "text-margin-y": 4,
    "text-wrap": "wrap", "text-max-width": 130,
    "text-outline-color": colour(element, "card"), "text-outline-width": 2,
  };
  const line = (name) => ({ "line-color": colour(element, name), "target-arrow-color": colour(element, name) });
  const edge = {
    ...line("faint"), width: "data(width)", opacity: 0.6, "curve-style": "bezier",
    "target-arrow-shape": directed ? "triangle" : "none", "arrow-scale": 0.8,
  };
  return [
    { selector: "node", style: node },
    ...tones,
    { selector: "edge", style: edge },
    { selector: "edge[?conflict]", style: { ...line("bad"), opacity: 1 } },
    { selector: "edge.near", style: { ...line("accent"), opacity: 1 } },
  ];
}

function draw(cytoscape, container, { nodes, edges, layout, directed }) {
  const graph = cytoscape({
    container,
    elements: [
      ...nodes.map(({ position, ...node }) => ({ data: { size: 18, tone: "faint", ...node }, position })),
      ...edges.map((edge) => ({ data: { ...edge, width: Math.min(4, 1 + Math.log10(edge.weight ?? 1)) } })),
    ],
    style: styles(container, directed),
    layout: { name: layout === "force" ? "circle" : "preset" },
    maxZoom: 1.15,
    minZoom: 0.15,
  });
  graph.layout({ ...LAYOUTS[layout], animate: false, nodeDimensionsIncludeLabels: true, padding: 16 }).run();
  graph.on("tap", "node[href]", ({ target }) => (location.hash = target.data("href")));
  graph.on("mouseover mouseout", "node", ({ target, type }) => {
    target.connectedEdges().toggleClass("near", type === "mouseover");
    container.style.cursor = type === "mouseover" && target.data("href") ? "pointer" : "";
  });
  graph.on("resize", () => graph.fit(undefined, 16));
  return graph;
}

export function Graph({ label, ...drawing }) {
  const container = useRef();
  useEffect(() => {
    const element = container.current;
    let wanted = true;
    let graph;
    import("./vendor/cytoscape.esm.min.mjs").then(({ default: cytoscape }) => {
      if (wanted) graph = draw(cytoscape, element, drawing);
    });
    return () => {
      wanted = false;
      graph?.destroy();
    };
  }, [JSON.stringify(drawing), theme.use()]);
  return html`<div class="canvas" role="img" aria-label=${label} ref=${container}></div>`;
}

export const Legend = ({ tones }) => html`
  <p class="row legend quiet">
    ${Object.entries(tones).map(([tone, text]) => html`<span class=${tone}>${text}</span>`)}
  </p>`;

/** A node's diameter, by its share of the largest count in view. */
export const sized = (value, most) => 14 + 34 * Math.sqrt(value / Math.max(1, most));
