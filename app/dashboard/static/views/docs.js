// The generated documents. The server sends Markdown as a tree of known tags, never as HTML.
import { useData } from "../api.js";
import { Graph } from "../graph.js";
import { Empty, Loaded, Tabs } from "../parts.js";
import { html } from "../preact.js";
import { href } from "../route.js";

function Node({ node }) {
  if (typeof node === "string") return node;
  if (node.diagram) return html`<${Graph} label="How the modules depend on each other" directed ...${node.diagram} />`;
  const children = node.children.map((child) => html`<${Node} node=${child} />`);
  return html`<${node.tag} tabindex=${node.tag === "pre" ? 0 : null}>${children}<//>`;
}

function Document({ names, name, tree }) {
  if (!name) return html`<${Empty} text="There are no documents yet. \`omni-memory build\` writes them." />`;
  const tabs = names.map((text) => ({ text, href: href("docs", { name: text }), current: text === name }));
  return html`
    <${Tabs} label="Documents" tabs=${tabs} />
    <article class="card document" key=${name}>${tree.map((node) => html`<${Node} node=${node} />`)}</article>`;
}

export const Docs = ({ params }) =>
  html`<${Loaded} from=${useData("docs", { name: params.name })}>${(data) => html`<${Document} ...${data} />`}<//>`;
