// Topics and how they link; a topic opens into its memories.
import { useData } from "../api.js";
import { memories as counted, number, shorten } from "../format.js";
import { Graph, Legend, sized, staleShare } from "../graph.js";
import { Card, Empty, Loaded, MemoryList } from "../parts.js";
import { html } from "../preact.js";
import { href } from "../route.js";

const DRAWN = 30;

function Topics({ topics, edges }) {
  if (!topics.length) return html`<${Empty} text="There are no topics yet. \`omni-memory build\` groups memories into them." />`;
  const link = ({ name }) => href("knowledge", { topic: name });
  const nodes = topics.slice(0, DRAWN).map((topic) => ({
    id: topic.name, label: topic.name, href: link(topic),
    size: sized(topic.memories, topics[0].memories), tone: "accent", stale: staleShare(topic),
  }));
  return html`
    <p class="crumbs quiet">${topics.length > DRAWN ? `The ${DRAWN} largest of ${number(topics.length)} topics.` : "All topics."} Choose one to see its memories.</p>
    <div class="explorer">
      <section class="card">
        <${Graph} label="Topics, joined where their memories link" nodes=${nodes} edges=${edges} />
        <${Legend} tones=${{ accent: "holds", warn: "stale" }} />
      </section>
      <${Card} title="Topics">
        <ul>${topics.map((topic) => html`
          <li><a class="item entry" href=${link(topic)}><span>${topic.name}</span><span class="quiet">${number(topic.memories)}</span></a></li>`)}
        </ul>
      <//>
    </div>`;
}

const look = ({ conflicts, freshness }) =>
  conflicts.length ? { tone: "bad" } : { tone: "accent", stale: freshness === "stale" ? 100 : 0 };

function Topic({ topic, total, memories, edges }) {
  const nodes = memories.map((memory) => ({
    id: memory.id, label: shorten(memory.text.replaceAll("`", ""), 52), ...look(memory), href: href("memory", { id: memory.id }),
  }));
  return html`
    <p class="crumbs"><a href=${href("knowledge")}>All topics</a> / ${topic}</p>
    <div class="explorer">
      <section class="card">
        <${Graph} label="The topic's memories and their links" nodes=${nodes} edges=${edges} />
        <${Legend} tones=${{ accent: "holds", warn: "stale", bad: "in conflict" }} />
      </section>
      <${Card} title=${counted(total)}>
        ${total > memories.length && html`
          <p class="quiet">The newest ${memories.length}. <a href=${href("memory", { topic })}>List them all</a></p>`}
        <${MemoryList} memories=${memories} />
      <//>
    </div>`;
}

export const Knowledge = ({ params: { topic } }) => html`
  <${Loaded} from=${useData("knowledge", { topic })}>${(data) => html`<${data.topics ? Topics : Topic} ...${data} />`}<//>`;
