// Search as you type, with filters, beside the chosen memory.
import { useData } from "../api.js";
import { words } from "../format.js";
import { useKeys } from "../keys.js";
import { Empty, Loaded, MemoryList, Pager } from "../parts.js";
import { html, useRef } from "../preact.js";
import { amend, here, href } from "../route.js";
import { useStepping } from "../stepping.js";
import { Detail } from "./detail.js";

const FILTERS = { kind: "Any kind", freshness: "Any freshness", origin: "Any origin", status: "Active" };

/** A new search drops the chosen memory, which in a narrow window would cover the results. */
const ask = (name, value) => amend({ [name]: value, offset: null, id: null });

const Filter = ({ name, value = "", choices }) => html`
  <select aria-label=${name} value=${value} onChange=${({ target }) => ask(name, target.value)}>
    <option value="">${FILTERS[name]}</option>
    ${choices.map((choice) => html`<option value=${choice}>${words(choice)}</option>`)}
  </select>`;

function Results({ page, params }) {
  useStepping(page, page.memories.findIndex((memory) => memory.id === params.id));
  if (page.memories.length) {
    return html`<${Pager} page=${page} /><${MemoryList} memories=${page.memories} current=${params.id} link=${(id) => here({ id })} />`;
  }
  if (Object.keys(params).some((name) => name !== "id")) {
    return html`<p class="state">Nothing fits. Try other words, or <a href=${href("memory")}>clear the search</a>.</p>`;
  }
  return html`<${Empty} text="There is no memory yet. Run \`omni-memory build\`, or \`omni-memory remember\` something." />`;
}

export function Memory({ params }) {
  const { id, ...search } = params;
  const found = useData("memories", search);
  const choices = useData("choices").data ?? {};
  const box = useRef();
  useKeys({ "/": () => box.current.select() });
  return html`
    <div class="row filters" role="search">
      <input type="search" aria-label="Search" placeholder="Search by words, symbol or path  ( / )" ref=${box}
        value=${params.q ?? ""} onInput=${({ target }) => ask("q", target.value)}
        onKeyDown=${({ key, target }) => key === "Enter" && target.blur()} />
      ${Object.keys(FILTERS).map((name) => html`<${Filter} name=${name} value=${params[name]} choices=${choices[name] ?? []} />`)}
    </div>
    <div class="panes">
      <section class="card list" aria-label="Results" aria-busy=${String(found.loading)}>
        <${Loaded} from=${found}>${(page) => html`<${Results} page=${page} params=${params} />`}<//>
      </section>
      <section class="card detail ${id ? "" : "vacant"}" aria-label="Chosen memory">
        ${id ? html`<${Detail} id=${id} />` : html`<${Empty} text="Choose a memory to see its evidence and code. \`j\` and \`k\` step through the list." />`}
      </section>
    </div>`;
}
