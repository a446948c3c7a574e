// From folders down to files and symbols, then one symbol between its callers and callees.
import { useData } from "../api.js";
import { count, memories as counted, number, place } from "../format.js";
import { Graph, Legend, sized, staleShare } from "../graph.js";
import { Card, Empty, Loaded, MemoryList } from "../parts.js";
import { html } from "../preact.js";
import { href } from "../route.js";

const DRAWN = 25;
const DRAWN_A_SIDE = 12;
const TONES = { accent: "memory that holds", warn: "stale memory", faint: "no memory" };

const link = ({ path, symbol }) => href("code", { path, symbol });
const tone = (part) => (part.memories ? "accent" : "faint");
const name = (part) => part.symbol ?? part.path.split("/").pop() + (part.folder ? "/" : "");
const node = (part) => ({ id: place(part), label: name(part), tone: tone(part), stale: staleShare(part), href: link(part) });

function Crumbs({ path, symbol }) {
  const folders = path ? path.split("/") : [];
  const steps = folders.map((text, n) => [text, { path: folders.slice(0, n + 1).join("/") }]);
  const all = [["Repository", {}], ...steps, ...(symbol ? [[symbol]] : [])];
  return html`
    <p class="crumbs">
      ${all.map(([text, to], n) => (n < all.length - 1 ? html`<a href=${link(to)}>${text}</a>${" / "}` : text))}
    </p>`;
}

const Parts = ({ title, parts }) => parts.length > 0 && html`
  <h3>${title}</h3>
  <ul>${parts.map((part) => html`
    <li><a class="item entry" href=${link(part)} title=${place(part)}>
      <span>${name(part)}</span>
      <span class="quiet">${part.memories > 0 && number(part.memories)}${part.stale > 0 && `, ${number(part.stale)} stale`}</span>
    </a></li>`)}
  </ul>`;

/** A folder's or file's parts, sized by their symbols and joined by the calls and imports between them. */
function inside({ parts, edges }) {
  const drawn = parts.slice(0, DRAWN);
  const most = Math.max(...drawn.map((part) => part.size));
  const ids = new Set(drawn.map(place));
  const joined = edges.filter(({ source, target }) => ids.has(source) && ids.has(target));
  const nodes = drawn.map((part) => ({ ...node(part), size: sized(part.size, most) }));
  return { nodes, edges: joined.slice(0, 1.6 * DRAWN) };
}

/** A symbol with its callers to the left and its callees to the right. */
function around({ focus, callers, callees }) {
  const column = (parts, x) => parts.slice(0, DRAWN_A_SIDE).map((part, n, { length }) => (
    { ...node(part), id: `${x} ${n}`, position: { x, y: 52 * (n - (length - 1) / 2) } }));
  const [left, right] = [column(callers, -280), column(callees, 280)];
  return {
    nodes: [{ ...node(focus), id: "focus", size: 34, position: { x: 0, y: 0 } }, ...left, ...right],
    edges: [...left.map(({ id }) => ({ source: id, target: "focus" })), ...right.map(({ id }) => ({ source: "focus", target: id }))],
  };
}

function Level(level) {
  const { focus, parts, callers, callees, memories } = level;
  if (!focus.path && !parts.length) return html`<${Empty} text="There is no code graph yet. Run \`omni-memory build\`." />`;
  const leaf = !focus.folder && (focus.symbol || !parts.length);
  return html`
    <${Crumbs} ...${focus} />
    <div class="explorer">
      <section class="card">
        <${Graph} label="How this code is connected; the list beside it has the same parts" directed ...${(leaf ? around : inside)(level)} />
        <${Legend} tones=${TONES} />
      </section>
      <${Card} title=${focus.path ? name(focus) : "Repository"}>
        <p class="quiet">
          ${counted(focus.memories)}${focus.stale > 0 && `, ${number(focus.stale)} stale`}.${" "}
          ${!leaf && parts.length > DRAWN && `The graph shows the first ${DRAWN} of ${count(parts.length, "part")}.`}
        </p>
        <${Parts} title=${focus.folder ? "Holds" : "Defines"} parts=${parts} />
        <${Parts} title="Called by" parts=${callers} />
        <${Parts} title="Calls" parts=${callees} />
        ${memories.length > 0 && html`<h3>Memories</h3><${MemoryList} memories=${memories} />`}
      <//>
    </div>`;
}

export const Code = ({ params: { path, symbol } }) =>
  html`<${Loaded} from=${useData("code", { path, symbol })}>${(level) => html`<${Level} ...${level} />`}<//>`;
