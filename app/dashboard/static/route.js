// Addresses look like #/memory?kind=decision&id=k3f9a2c1qd.
import { signal } from "./signal.js";

function parse() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = signal(parse());
addEventListener("hashchange", () => route.set(parse()));

export function withQuery(path, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return query ? `${path}?${query}` : path;
}

export const href = (view, params) => withQuery(`#/${view}`, params);

/** The present address with some parameters changed. */
export const here = (changes) => href(route.get().view, { ...route.get().params, ...changes });

/** Go there without adding to the history, as typing and stepping through a queue do. */
export function amend(changes) {
  history.replaceState(null, "", here(changes));
  route.set(parse());
}
