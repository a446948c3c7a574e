// The frame: navigation, the view that the address names, and the note after a write.
import { outcome, pulse, undo, watch } from "./api.js";
import { useKeys } from "./keys.js";
import { Empty, Prose } from "./parts.js";
import { html, render, useEffect } from "./preact.js";
import { href, route } from "./route.js";
import { switchTheme, theme } from "./theme.js";
import { Agents } from "./views/agents.js";
import { Branches } from "./views/branches.js";
import { Code } from "./views/code.js";
import { Docs } from "./views/docs.js";
import { Knowledge } from "./views/knowledge.js";
import { Memory } from "./views/memory.js";
import { Overview } from "./views/overview.js";
import { Review } from "./views/review.js";

const VIEWS = new Map([
  ["overview", ["Overview", Overview]],
  ["memory", ["Memory", Memory]],
  ["review", ["Review", Review]],
  ["docs", ["Docs", Docs]],
  ["knowledge", ["Knowledge graph", Knowledge]],
  ["code", ["Code graph", Code]],
  ["branches", ["Branches", Branches]],
  ["agents", ["Agents", Agents]],
]);
const Missing = () => html`<${Empty} text="There is no view at this address. Choose one from the menu." />`;

function Outcome() {
  const last = outcome.use();
  useKeys({ u: undo, Escape: () => outcome.set(null) });
  return html`
    <div class="toast" role="status">
      ${last && html`
        <div class="card row">
          <span><${Prose} text=${last.text} /></span>
          ${last.undo && html`<button onClick=${undo}>Undo <kbd>u</kbd></button>`}
          <button aria-label="Dismiss" onClick=${() => outcome.set(null)}>×</button>
        </div>`}
    </div>`;
}

function App() {
  const { view, params } = route.use();
  const { name, branch, revision, error } = pulse.use();
  const [title, View] = VIEWS.get(view) ?? ["Not found", Missing];
  useEffect(() => {
    document.title = [title, name, "omni-memory"].filter(Boolean).join(" · ");
  }, [title, name]);
  useEffect(() => void scrollTo(0, 0), [view]);
  return html`
    <header class="side">
      <div class="brand"><img src="/static/icon.svg" alt="" width="18" height="18" />omni-memory</div>
      <div class="where quiet">${name && `${name} · ${branch ?? "detached HEAD"}`}</div>
      <nav aria-label="Views">
        ${[...VIEWS].map(([key, [text]]) => html`
          <a href=${href(key)} aria-current=${key === view ? "page" : null}>${text}</a>`)}
      </nav>
      <button onClick=${switchTheme}>${theme.use() === "dark" ? "Light" : "Dark"} theme</button>
    </header>
    <main>
      <h1>${title}</h1>
      ${error && html`<p class="state" role="alert"><${Prose} text=${error} /></p>`}
      ${revision && html`<${View} key=${view} params=${params} />`}
      <${Outcome} />
    </main>`;
}

render(html`<${App} />`, document.body);
watch();
