// Components that several views share. Everything stored reaches the page as a text node.
import { ago, number, place, words } from "./format.js";
import { html } from "./preact.js";
import { here, href } from "./route.js";

/** Text in which `backticks` mark code. */
export const Prose = ({ text }) =>
  text.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? html`<code>${part}</code>` : part));

export const Empty = ({ text }) => html`<p class="state"><${Prose} text=${text} /></p>`;

/** Show `children(data)` once a `useData` result has arrived. */
export function Loaded({ from: { data, error }, children }) {
  if (error) return html`<p class="state" role="alert"><${Prose} text=${error} /></p>`;
  return data ? children(data) : html`<p class="state" aria-busy="true">Loading…</p>`;
}

export const Card = ({ title, children }) =>
  html`<section class="card"><h2>${title}</h2>${children}</section>`;

export const Badge = ({ tone = "", children }) => html`<span class="badge ${tone}">${children}</span>`;

export const Tabs = ({ label, tabs }) => html`
  <nav class="tabs" aria-label=${label}>
    ${tabs.map((tab) => html`<a href=${tab.href} aria-current=${tab.current ? "page" : null}>${tab.text}</a>`)}
  </nav>`;

export const Table = ({ head, rows }) => html`
  <div class="scroll" tabindex="0">
    <table>
      <thead><tr>${head.map((name) => html`<th>${name}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
    </table>
  </div>`;

export function Marks({ memory }) {
  const stale = memory.stale_reason === "caller_changed" ? "a caller changed" : `stale: ${memory.stale_reason}`;
  return [
    ["", words(memory.kind)],
    memory.status !== "active" && ["bad", memory.status],
    memory.freshness === "stale" && ["warn", stale],
    memory.freshness === "unverified" && ["warn", "unverified"],
    memory.conflicts.length > 0 && ["bad", "conflict"],
    memory.locked && ["good", "locked"],
    memory.external && ["", `from ${memory.author ?? "a teammate"}`],
    memory.private && ["", "private"],
    memory.scope === "global" && ["", "global"],
  ].map((mark) => mark && html`<${Badge} tone=${mark[0]}>${mark[1]}<//>`);
}

export const MemoryList = ({ memories, current, link = (id) => href("memory", { id }) }) => html`
  <ul class="items">
    ${memories.map((memory) => html`
      <li key=${memory.id}>
        <a class="item" href=${link(memory.id)} aria-current=${memory.id === current ? "true" : null}>
          <span class="text"><${Prose} text=${memory.text} /></span>
          <span class="row quiet">
            <${Marks} memory=${memory} />
            ${memory.anchors[0] ? html`<code title=${place(memory.anchors[0])}>${place(memory.anchors[0]).split("/").pop()}</code>` : ago(memory.created_at)}
          </span>
        </a>
      </li>`)}
  </ul>`;

/** Where a page of memories stands in its list, with the way to the pages beside it. */
export function Pager({ page: { offset, size, total }, children }) {
  const end = Math.min(offset + size, total);
  return html`
    <div class="row quiet">
      <span>${total > size ? `${number(offset + 1)} to ${number(end)} of ${number(total)}` : `${number(total)} in all`}</span>
      ${children}
      <span class="row">
        ${offset > 0 && html`<a href=${here({ offset: Math.max(0, offset - size) })}>Previous</a>`}
        ${end < total && html`<a href=${here({ offset: end })}>Next</a>`}
      </span>
    </div>`;
}

const DIFF_LINES = { "+": "added", "-": "removed" };

/** What made a memory stale. */
export function Change({ memory: { change, stale_reason } }) {
  if (!change) return null;
  const what = stale_reason === "caller_changed" ? "is a caller, and changed" : `was ${stale_reason}`;
  const lines = change.diff?.split("\n");
  return html`
    <h3>What changed</h3>
    <p>
      <code>${place(change)}</code> ${what}${" "}
      ${change.commit ? html`in <code>${change.commit.slice(0, 10)}</code>` : "since it was recorded"}.
    </p>
    ${lines && html`<pre tabindex="0">${lines.map((line) => html`<span class=${DIFF_LINES[line[0]]}>${line}</span>`)}</pre>`}`;
}
