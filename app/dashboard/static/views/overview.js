// What the agent believes, what of that is no longer true, and whether memory pays for itself.
import { useData } from "../api.js";
import { ago, count, memories, number, words } from "../format.js";
import { Badge, Card, Empty, Loaded, Prose } from "../parts.js";
import { html } from "../preact.js";
import { href } from "../route.js";
import { Stages } from "./stages.js";

const Figure = ({ title, value, children }) =>
  html`<${Card} title=${title}><div class="figure">${value}</div><p class="quiet">${children}</p><//>`;

function Bars({ counts, field }) {
  const rows = Object.entries(counts).sort((a, b) => b[1] - a[1]);
  return html`
    <ul class="bars">
      ${rows.map(([name, n]) => html`
        <li>
          <a href=${href("memory", { [field]: name })}>${words(name)}</a>
          <span class="bar ${name}" style=${{ width: `${(100 * n) / rows[0][1]}%` }}></span>
          <span>${number(n)}</span>
        </li>`)}
    </ul>`;
}

function Attention({ queues }) {
  const lines = [
    ["stale", `${memories(queues.stale)} about code that has changed`],
    ["conflicts", `${memories(queues.conflicts)} in conflict`],
    ["mined", `${memories(queues.mined)} mined from code that has changed since`],
    ["quarantined", `${memories(queues.quarantined)} in quarantine`],
  ].filter(([queue]) => queues[queue]);
  if (!lines.length) return html`<p class="quiet">Nothing. No memory is stale, in conflict or in quarantine.</p>`;
  return html`
    <ul class="attention">
      ${lines.map(([queue, text]) => html`<li><a href=${href("review", { queue })}>${text}</a></li>`)}
    </ul>`;
}

const Activity = ({ recent }) => html`
  <ul class="activity">
    ${recent.map((memory) => html`
      <li>
        <span><${Badge}>${words(memory.kind)}<//></span>
        <a href=${href("memory", { id: memory.id })}><${Prose} text=${memory.text} /></a>
        <span class="quiet">${ago(memory.created_at)}</span>
      </li>`)}
  </ul>`;

function Figures({ status, usage, queues }) {
  const { fresh = 0, stale = 0, unverified = 0 } = status.freshness;
  const anchored = fresh + stale + unverified;
  return html`
    <div class="figures">
      <${Figure} title="What the agent believes" value=${memories(status.memories)}>
        ${number(anchored)} anchored to code. Search uses ${status.semantic ? "words and embeddings" : "words alone"}.
      <//>
      <${Figure} title="What may no longer be true" value="${number(stale)} stale">
        ${anchored ? `${Math.round((100 * stale) / anchored)}% of those anchored.` : "Nothing is anchored yet."}
        ${" "}${number(queues.conflicts)} in conflict.
      <//>
      <${Figure} title="What it costs, and gives" value=${count(usage.tokens, "token")}>
        ${usage.shown
          ? `Injected in ${count(usage.slices, "slice")}. Agents cited ${number(usage.cited)} of the ${memories(usage.shown)} shown.`
          : html`Nothing was injected lately. <code>omni-memory bind</code> connects an agent.`}
      <//>
    </div>`;
}

function Board({ status, usage, queues, recent }) {
  const run = status.last_build;
  if (!run && !recent.length) return html`<${Empty} text="There is no memory yet. Run \`omni-memory build\` in this repository." />`;
  return html`
    <div class="stack">
      <${Figures} status=${status} usage=${usage} queues=${queues} />
      <div class="split">
        <${Card} title="By kind"><${Bars} counts=${status.kinds} field="kind" /><//>
        <div class="stack">
          <${Card} title="Needs attention"><${Attention} queues=${queues} /><//>
          <${Card} title="By freshness"><${Bars} counts=${status.freshness} field="freshness" /><//>
        </div>
      </div>
      <${Card} title="Recent activity"><${Activity} recent=${recent} /><//>
      <${Card} title="Last build">
        ${run
          ? html`<p class="quiet">${ago(run.started_at)}, in ${run.seconds.toFixed(2)} s${status.current ? "" : ". HEAD has moved since"}.</p>
              <${Stages} stages=${run.stages} />`
          : html`<p class="quiet">None yet. <code>omni-memory build</code> mines code and history.</p>`}
      <//>
    </div>`;
}

export const Overview = () => html`<${Loaded} from=${useData("overview")}>${(data) => html`<${Board} ...${data} />`}<//>`;
