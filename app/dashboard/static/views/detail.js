// One memory: its text, what can be done with it, and what it rests on.
import { act, useData } from "../api.js";
import { ago, count, place, words } from "../format.js";
import { useKeys } from "../keys.js";
import { Change, Loaded, Marks, Prose } from "../parts.js";
import { html, useEffect, useRef, useState } from "../preact.js";
import { href } from "../route.js";

function Editor({ memory, close }) {
  const field = useRef();
  useEffect(() => field.current.focus(), []);
  async function save(event) {
    event.preventDefault();
    if (await act("edit", memory.id, { text: field.current.value })) close();
  }
  function key(event) {
    if (event.key === "Escape") close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) save(event);
  }
  return html`
    <form class="statement" onSubmit=${save}>
      <textarea aria-label="Text of the memory" ref=${field} onKeyDown=${key}>${memory.text}</textarea>
      <div class="row"><button class="primary">Save</button><button type="button" onClick=${close}>Cancel</button></div>
    </form>`;
}

/** Buttons, each given as `[key, label, handler]`, that also answer to their keys. */
export function Actions({ actions }) {
  const offered = actions.filter(Boolean);
  useKeys(Object.fromEntries(offered.map(([key, , handler]) => [key, handler])));
  return html`
    <div class="row">
      ${offered.map(([key, label, handler]) => html`<button key=${key} onClick=${handler}>${label} <kbd>${key}</kbd></button>`)}
    </div>`;
}

/** The text with its marks and actions. Give it the memory's id as its `key`. */
export function Statement({ memory }) {
  const [editing, setEditing] = useState(false);
  const does = (action) => () => act(action, memory.id);
  const active = memory.status === "active";
  const actions = [
    active && ["stale", "unverified"].includes(memory.freshness) && ["c", "Still true", does("confirm")],
    ["e", "Edit", () => setEditing(true)],
    active && (memory.locked ? ["l", "Unlock", does("unlock")] : ["l", "Lock", does("lock")]),
    active ? ["f", "Forget", does("forget")] : ["r", "Restore", does("restore")],
  ];
  return html`
    <div class="row"><${Marks} memory=${memory} /><code class="quiet">${memory.id}</code></div>
    ${editing
      ? html`<${Editor} memory=${memory} close=${() => setEditing(false)} />`
      : html`<p class="statement text"><${Prose} text=${memory.text} /></p><${Actions} actions=${actions} />`}
    ${memory.status_reason && html`<h3>Why it is ${memory.status}</h3><p>${memory.status_reason}</p>`}`;
}

const Excerpt = ({ excerpt }) => html`
  <p><a href=${href("code", { path: excerpt.path, symbol: excerpt.symbol })}><code>${place(excerpt)}</code></a></p>
  ${excerpt.lines.length > 0 && html`
    <pre tabindex="0">${excerpt.lines.map((line, n) => html`<span><span class="number">${excerpt.line + n}</span>${line}</span>`)}</pre>`}`;

export const Source = ({ source: { type, ref, detail, quote } }) => html`
  <p>${words(type)} <code>${type === "commit" ? ref.slice(0, 10) : ref}</code> <span class="quiet">${detail}</span></p>
  ${quote && html`<blockquote class="text">${quote}</blockquote>`}`;

const Related = ({ title, items }) => items.length > 0 && html`
  <h3>${title}</h3>
  <ul class="items">
    ${items.map(({ relation, memory }) => html`
      <li><a class="item" href=${href("memory", { id: memory.id })}>
        <span class="text"><${Prose} text=${memory.text} /></span>
        <span class="row quiet">${words(relation)} <${Marks} memory=${memory} /></span>
      </a></li>`)}
  </ul>`;

function Facts({ memory }) {
  const facts = [
    `${memory.origin} ${ago(memory.created_at)}${memory.author ? `, by ${memory.author}` : ""}`,
    memory.branch && `on ${memory.branch}`,
    memory.uses > 0 && `cited ${count(memory.uses, "time")}`,
    memory.tags.length > 0 && `tagged ${memory.tags.join(", ")}`,
  ];
  return html`
    <p class="quiet">
      ${facts.filter(Boolean).join(" · ")}
      ${memory.topic && html` · <a href=${href("knowledge", { topic: memory.topic })}>${memory.topic}</a>`}
    </p>`;
}

const Dossier = ({ memory, code, links, lineage }) => html`
  <${Statement} key=${memory.id} memory=${memory} />
  <${Change} memory=${memory} />
  ${code.length > 0 && html`<h3>Anchored code</h3>${code.map((excerpt) => html`<${Excerpt} excerpt=${excerpt} />`)}`}
  <h3>Evidence</h3>
  ${memory.sources.map((source) => html`<${Source} source=${source} />`)}
  <${Facts} memory=${memory} />
  <${Related} title="Links" items=${links} />
  <${Related} title="Lineage" items=${lineage} />
  ${memory.revisions.length > 0 && html`<h3>Earlier wording</h3>`}
  ${memory.revisions.map(({ text }) => html`<blockquote class="text">${text}</blockquote>`)}`;

export function Detail({ id }) {
  const found = useData("memory", { id });
  // The last memory's buttons must not stay live while the next one loads.
  const from = found.loading ? {} : found;
  return html`<${Loaded} from=${from}>${(data) => html`<${Dossier} ...${data} />`}<//>`;
}
