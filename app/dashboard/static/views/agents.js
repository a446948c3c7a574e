// Who is at work, what they hold, what is queued and what they have said to each other.
import { useData } from "../api.js";
import { ago } from "../format.js";
import { Badge, Card, Loaded, Prose, Table } from "../parts.js";
import { html, useEffect, useState } from "../preact.js";
import { href } from "../route.js";

const LISTED = 100;
const REFRESH_MS = 20_000;
const TONES = { done: "good", failed: "bad" };

const Section = ({ title, head, rows, empty }) => html`
  <${Card} title=${title}>
    ${rows.length ? html`<${Table} head=${head} rows=${rows.slice(0, LISTED)} />` : html`<p class="quiet"><${Prose} text=${empty} /></p>`}
    ${rows.length > LISTED && html`<p class="quiet">The first ${LISTED} of ${rows.length}.</p>`}
  <//>`;

const code = (text) => text && html`<code>${text}</code>`;
const unfinishedFirst = (tasks) => tasks.toSorted((a, b) => Boolean(a.finished_at) - Boolean(b.finished_at));

const Board = ({ agents, claims, tasks, messages }) => html`
  <div class="stack">
    <${Section} title="Active agents" head=${["Agent", "Client", "Branch", "Worktree", "At work on", "Last seen"]}
      empty="No agent is active. Agents appear through their hooks, after \`omni-memory bind\`."
      rows=${agents.map((a) => [a.name, a.client, code(a.branch), code(a.worktree), a.doing, ago(a.last_seen_at)])} />
    <${Section} title="Claims" head=${["Target", "Held by", "Why", "Lapses"]}
      empty="Nothing is claimed. \`omni-memory claim PATH\` takes a lease."
      rows=${claims.map((c) => [code(c.kind === "branch" ? `branch ${c.target}` : c.target), c.agent, c.soft ? "edited it" : c.reason, ago(c.expires_at)])} />
    <${Section} title="Tasks" head=${["Task", "Id", "Status", "Agent", "Waits for", "Outcome"]}
      empty="No task is queued. \`omni-memory task add TITLE\` adds one."
      rows=${unfinishedFirst(tasks).map((t) => [
        t.title, code(t.id), html`<${Badge} tone=${TONES[t.status]}>${t.status}<//>`, t.agent, code(t.waits_for.join(" ")),
        t.outcome && html`<a href=${href("memory", { id: t.outcome })}>${code(t.outcome)}</a>`])} />
    <${Section} title="Messages" head=${["Message", "From", "To", "Sent", "Read by"]}
      empty="No message was sent. \`omni-memory message send AGENT TEXT\` sends one."
      rows=${messages.map((m) => [m.text, m.sender, m.to ?? "all", ago(m.sent_at), m.read_by.join(", ") || "nobody yet"])} />
  </div>`;

export function Agents() {
  // A lease lapses with no write to notice.
  const [tick, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  return html`<${Loaded} from=${useData("agents", { tick })}>${(data) => html`<${Board} ...${data} />`}<//>`;
}
