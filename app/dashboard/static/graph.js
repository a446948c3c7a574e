// A graph on a canvas. Nodes are {id, label, tone, stale, size, href, position}, where `stale` is the
// percentage drawn as a wedge; edges are {source, target, weight}.
import { html, useEffect, useRef } from "./preact.js";
import { theme } from "./theme.js";

const CELL = { width: 150, height: 84 };

/** Let a long path or identifier wrap. */
const breakable = (label) => label.replace(/\S{20,}/g, (word) => word.replace(/(?<![/._])[/._](?=\w{4})/g, "$&\u200b"));

/** The canvas cannot read CSS variables, so have the browser resolve one. */
function colour(element, name) {
  element.style.color = `var(--${name})`;
  return getComputedStyle(element).color;
}

function styles(element, directed) {
  const tones = ["accent", "bad", "faint"].map((tone) => ({
    selector: `node[tone = "${tone}"]`,
    style: { "background-color": colour(element, tone) },
  }));
  const node = {
    label: "data(label)", width: "data(size)", height: "data(size)", color: colour(element, "text"),
    "font-size": 12, "font-family": "system-ui, sans-serif", "text-valign": "bottom", "text-margin-y": 4,
    "text-wrap": "wrap", "text-max-width": CELL.width - 14,
    "pie-size": "100%", "pie-1-background-color": colour(element, "amber"), "pie-1-background-size": "data(stale)",
    "text-outline-color": colour(element, "card"), "text-outline-width": 2,
  };
  const line = (name) => ({ "line-color": colour(element, name), "target-arrow-color": colour(element, name) });
  const edge = {
    ...line("quiet"), width: "data(width)", opacity: 0.4, "curve-style": "bezier",
    "target-arrow-shape": directed ? "triangle" : "none", "arrow-scale": 1,
  };
  return [
    { selector: "node", style: node },
    ...tones,
    { selector: "edge", style: edge },
    { selector: "edge[?conflict]", style: { ...line("bad"), opacity: 1 } },
    { selector: "edge.near", style: { ...line("accent"), opacity: 1 } },
  ];
}

/** Let forces bring linked nodes together, then give each a cell, so that no label covers another. */
function arrange(graph) {
  graph.layout({ name: "circle" }).run();
  graph.layout({ name: "cose", randomize: false, animate: false, numIter: 300 }).run();
  const nodes = graph.nodes().toArray().sort((a, b) => a.position("y") - b.position("y"));
  const columns = Math.max(2, Math.min(Math.floor(graph.width() / CELL.width), Math.ceil(Math.sqrt(nodes.length))));
  const rows = Math.ceil(nodes.length / columns);
  const step = { x: Math.max(CELL.width, graph.width() / (columns + 1)), y: Math.max(CELL.height, graph.height() / (rows + 1)) };
  for (let row = 0; row < rows; row++) {
    const members = nodes.slice(row * columns, (row + 1) * columns).sort((a, b) => a.position("x") - b.position("x"));
    members.forEach((node, n) => {
      const x = n - members.length / 2 + (row % 2) / 3;
      node.position({ x: step.x * x, y: step.y * row + 22 * (n % 2) }); // staggered, so edges miss other nodes
    });
  }
}

function draw(cytoscape, container, { nodes, edges, directed }) {
  const graph = cytoscape({
    container,
    elements: [
      ...nodes.map(({ position, ...node }) => ({ data: { size: 18, tone: "faint", stale: 0, ...node, label: breakable(node.label) }, position })),
      ...edges.map((edge) => ({ data: { ...edge, width: Math.min(4, 1 + Math.log10(edge.weight ?? 1)) } })),
    ],
    style: styles(container, directed),
    layout: { name: "preset" },
    maxZoom: 1.15,
    minZoom: 0.15,
  });
  if (!nodes[0]?.position) arrange(graph);
  graph.fit(undefined, 16);
  graph.on("tap", "node[href]", ({ target }) => (location.hash = target.data("href")));
  graph.on("mouseover mouseout", "node", ({ target, type }) => {
    target.connectedEdges().toggleClass("near", type === "mouseover");
    container.style.cursor = type === "mouseover" && target.data("href") ? "pointer" : "";
  });
  graph.on("resize", () => graph.fit(undefined, 16));
  return graph;
}

/** The wheel scrolls the page, which a graph may fill. It zooms with Ctrl or Cmd, as a pinch does. */
const scrollPage = (event) => event.ctrlKey || event.metaKey || event.stopImmediatePropagation();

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
  return html`<div class="canvas" role="img" aria-label=${label} ref=${container} onWheelCapture=${scrollPage}></div>`;
}

export const Legend = ({ tones }) => html`
  <p class="row legend quiet">
    ${Object.entries(tones).map(([tone, text]) => html`<span class=${tone}>${text}</span>`)}
  </p>`;

export const staleShare = ({ stale, memories }) => (100 * stale) / Math.max(1, memories);

/** A node's diameter, by its share of the largest count in view. */
export const sized = (value, most) => 14 + 34 * Math.sqrt(value / Math.max(1, most));
