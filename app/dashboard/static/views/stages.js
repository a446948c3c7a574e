// A run as its stage graph: each stage stands one column after the last that it reads from.
import { count } from "../format.js";
import { html } from "../preact.js";

const BOX = { width: 84, height: 38 };
const GAP = { x: 22, y: 10 };

/** Join the passes of a stage that a job runs twice. */
function merged(stages) {
  const byName = new Map();
  for (const stage of stages) {
    const earlier = byName.get(stage.name);
    const ran = stage.status === "ran" || Boolean(earlier?.ran);
    const rows = stage.status === "ran" ? stage.rows : (earlier?.rows ?? 0);
    byName.set(stage.name, { ...stage, ran, rows, seconds: stage.seconds + (earlier?.seconds ?? 0) });
  }
  return byName;
}

function laidOut(stages) {
  const boxes = merged(stages);
  const heights = [];
  function place(box) {
    if ("column" in box) return box.column;
    box.column = 0; // which also ends a walk that comes round again
    box.column = Math.max(-1, ...box.after.map((name) => place(boxes.get(name)))) + 1;
    return box.column;
  }
  boxes.forEach(place);
  for (const box of boxes.values()) {
    const row = (heights[box.column] = (heights[box.column] ?? 0) + 1) - 1;
    Object.assign(box, { x: box.column * (BOX.width + GAP.x) + 1, y: row * (BOX.height + GAP.y) + 1 });
  }
  return boxes;
}

function curve(from, to) {
  const [x, y, x2, y2] = [from.x + BOX.width, from.y + BOX.height / 2, to.x, to.y + BOX.height / 2];
  return `M${x} ${y}C${x + GAP.x} ${y} ${x2 - GAP.x} ${y2} ${x2} ${y2}`;
}

/** The inputs of a stage, less those that it also reaches through another, which would be clutter. */
function direct(box, boxes) {
  const reached = new Set(box.after.flatMap((name) => boxes.get(name).after));
  for (const name of reached) boxes.get(name).after.forEach((earlier) => reached.add(earlier));
  return box.after.filter((name) => !reached.has(name)).map((name) => boxes.get(name));
}

export function Stages({ stages }) {
  const boxes = laidOut(stages);
  const all = [...boxes.values()];
  const width = Math.max(...all.map((box) => box.x)) + BOX.width + 1;
  const height = Math.max(...all.map((box) => box.y)) + BOX.height + 1;
  const time = (box) => (box.ran ? `${box.seconds.toFixed(2)} s` : "unchanged");
  return html`
    <div class="scroll" tabindex="0">
      <svg class="stages" viewBox="0 0 ${width} ${height}" style=${{ maxWidth: `${width * 1.1}px` }} role="img"
        aria-label=${all.map((box) => `${box.name}: ${time(box)}`).join(", ")}>
        ${all.flatMap((box) => direct(box, boxes).map((from) => html`<path d=${curve(from, box)} />`))}
        ${all.map((box) => html`
          <g class=${box.ran ? "ran" : ""} transform="translate(${box.x} ${box.y})">
            <title>${box.ran ? count(box.rows, "row") : "Nothing that it reads had changed"}</title>
            <rect ...${BOX} rx="6" />
            <text x=${BOX.width / 2} y="16">${box.name}</text>
            <text x=${BOX.width / 2} y="30">${time(box)}</text>
          </g>`)}
      </svg>
    </div>`;
}
