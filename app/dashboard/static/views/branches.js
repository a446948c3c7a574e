// Each branch as a lane in time, from its fork to its tip or its merge.
import { useData } from "../api.js";
import { ago, number } from "../format.js";
import { Badge, Empty, Loaded } from "../parts.js";
import { html } from "../preact.js";
import { href } from "../route.js";

const ROW = 40; // the height of a row in views.css
const TONES = { base: "good", merged: "good", dormant: "warn", abandoned: "bad" };

/** Place moments by their order and not their distance, so that an old branch does not crowd the rest. */
function timeScale(branches) {
  const stamps = branches.flatMap((branch) => [branch.forked_at, branch.tip_at, branch.merged_at]);
  const moments = [...new Set(stamps.filter(Boolean).map(Date.parse))].sort((a, b) => b - a);
  return (stamp) => `${96 - (92 * moments.indexOf(Date.parse(stamp))) / Math.max(1, moments.length - 1)}%`;
}

function Track({ branch, row, branches, at }) {
  const y = ROW / 2;
  if (branch.base) {
    return html`<svg aria-hidden="true"><line x1="0" x2="100%" y1=${y} y2=${y} /><circle cx="100%" cy=${y} r="4" /></svg>`;
  }
  const start = branch.forked_at ?? branch.tip_at;
  if (!start) return null;
  const end = branch.merged_at ?? branch.tip_at ?? start;
  const level = (wanted) => y + ROW * (Math.max(0, branches.findIndex(wanted)) - row);
  return html`
    <svg aria-hidden="true" class=${branch.status === "open" ? "" : "quiet"}>
      <line class="join" x1=${at(start)} x2=${at(start)} y1=${level(({ id }) => id === branch.parent_id)} y2=${y} />
      ${branch.merged_at && html`<line class="join" x1=${at(end)} x2=${at(end)} y1=${y} y2=${level(({ base }) => base)} />`}
      <line x1=${at(start)} x2=${at(end)} y1=${y} y2=${y} />
      <circle cx=${at(end)} cy=${y} r="4" />
    </svg>`;
}

function Lanes({ branches }) {
  if (!branches.length) return html`<${Empty} text="There is no branch yet. Make a first commit." />`;
  const at = timeScale(branches);
  const held = ({ memories, name, base }) =>
    memories > 0 ? html`<a href=${href("memory", { branch: !base && name })}>${number(memories)}</a>` : 0;
  return html`
    <section class="card scroll" tabindex="0" aria-label="Branches">
      <table class="lanes">
        <thead><tr>${["Branch", "Fork to tip", "Status", "Creator", "Last commit", "Memories"].map((name) => html`<th>${name}</th>`)}</tr></thead>
        <tbody>
          ${branches.map((branch, row) => html`
            <tr>
              <td title=${branch.name}><code>${branch.name}</code> ${branch.current && html`<${Badge}>here<//>`}</td>
              <td class="track"><${Track} branch=${branch} row=${row} branches=${branches} at=${at} /></td>
              <td><${Badge} tone=${TONES[branch.status]}>${branch.status}${branch.merged_by && `: ${branch.merged_by}`}<//></td>
              <td class="creator" title=${branch.creator}>${branch.creator}</td>
              <td>${ago(branch.tip_at)}</td>
              <td>${held(branch)}</td>
            </tr>`)}
        </tbody>
      </table>
    </section>`;
}

export const Branches = () =>
  html`<${Loaded} from=${useData("branches")}>${(branches) => html`<${Lanes} branches=${branches} />`}<//>`;
