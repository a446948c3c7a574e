// Queues to work through by keyboard. What is settled leaves its queue, and the next takes its place.
import { act, useData } from "../api.js";
import { ago, number, place } from "../format.js";
import { Change, Empty, Loaded, Marks, MemoryList, Pager, Prose, Tabs } from "../parts.js";
import { html, useRef } from "../preact.js";
import { here, href } from "../route.js";
import { useStepping } from "../stepping.js";
import { Actions, Source, Statement } from "./detail.js";

const More = ({ memory }) => html`<p class="more"><a href=${href("memory", { id: memory.id })}>Evidence and code</a></p>`;

const Judged = ({ memory }) =>
  html`<section class="card"><${Statement} memory=${memory} /><${Change} memory=${memory} /><${More} memory=${memory} /></section>`;

const Rival = ({ memory, n }) => html`
  <section class="card rival">
    <div class="row"><${Marks} memory=${memory} /></div>
    <p class="statement text"><${Prose} text=${memory.text} /></p>
    <p class="quiet">
      ${memory.origin} ${ago(memory.created_at)}${memory.author && `, by ${memory.author}`}${" "}
      ${memory.anchors[0] && html`<code>${place(memory.anchors[0])}</code>`}
    </p>
    <${Actions} actions=${[[String(n + 1), "Keep this one", () => act("keep", memory.id)]]} />
  </section>`;

const Conflict = ({ memory, rivals }) => html`
  <div class="stack">
    <div class="split">${[memory, ...rivals[memory.id]].map((one, n) => html`<${Rival} memory=${one} n=${n} />`)}</div>
    <${Actions} actions=${[["b", "Both are true", () => act("both", memory.id)]]} />
  </div>`;

const Rejected = ({ memory }) => html`
  <section class="card">
    <p class="statement text"><${Prose} text=${memory.text} /></p>
    <${Actions} actions=${[["a", "Store it after all", () => act("accept", memory.id)]]} />
    <h3>Why the filter dropped it</h3>
    <p>${memory.status_reason}</p>
    <h3>Where it comes from</h3>
    ${memory.sources.map((source) => html`<${Source} source=${source} />`)}
  </section>`;

const QUEUES = new Map([
  ["stale", ["Stale", Judged, "Nothing that a person or an agent said is stale."]],
  ["mined", ["Stale, mined", Judged, "Everything that was mined still matches its code."]],
  ["conflicts", ["Conflicts", Conflict, "No memory contradicts another."]],
  ["quarantined", ["Quarantined", Judged, "Nothing is in quarantine. `omni-memory gc` puts memories here, and says why."]],
  ["rejected", ["Rejected", Rejected, "The filter has dropped nothing."]],
]);

function Queue({ page, id }) {
  const [, Item, empty] = QUEUES.get(page.queue);
  // The memory in view stays there as others arrive, so that a key never acts on one that is unread.
  const shown = useRef({ at: 0 });
  const places = [id, shown.current.id].map((wanted) => page.memories.findIndex((memory) => memory.id === wanted));
  const at = places.find((found) => found >= 0) ?? Math.max(0, Math.min(shown.current.at, page.memories.length - 1));
  const memory = page.memories[at];
  shown.current = { at, id: memory?.id };
  useStepping(page, at);
  if (!memory) return html`<${Empty} text=${empty} />`;
  return html`
    <div class="panes queue">
      <section class="card list" aria-label="Queue">
        <${Pager} page=${page}><span><kbd>j</kbd> next <kbd>k</kbd> back</span><//>
        <${MemoryList} memories=${page.memories} current=${memory.id} link=${(id) => here({ id })} />
      </section>
      <div class="detail"><${Item} key=${memory.id} memory=${memory} rivals=${page.rivals} /></div>
    </div>`;
}

export function Review({ params: { queue = "stale", id, offset } }) {
  const found = useData("review", { queue, offset });
  const sizes = found.data?.sizes ?? {};
  const tabs = [...QUEUES].map(([name, [text]]) => ({
    text: sizes[name] ? `${text} ${number(sizes[name])}` : text,
    href: href("review", { queue: name }),
    current: name === queue,
  }));
  return html`
    <${Tabs} label="Queues" tabs=${tabs} />
    <${Loaded} from=${found.loading ? {} : found}>${(page) => html`<${Queue} page=${page} id=${id} />`}<//>`;
}
