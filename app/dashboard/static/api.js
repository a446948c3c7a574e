// Talking to the server: reads that follow the store as it changes, and writes that can be undone.
import { useEffect, useState } from "./preact.js";
import { withQuery } from "./route.js";
import { signal } from "./signal.js";

const POLL_MS = 1500;
const token = new URLSearchParams(location.search).get("token");

/** The repository's name and branch, and a `revision` that changes whenever memory does. */
export const pulse = signal({});
/** The outcome of the last write: `{text, undo}` or `{text, failed}`. */
export const outcome = signal(null);

async function call(path, body) {
  const headers = { Authorization: `Bearer ${token}` };
  const write = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, { headers, ...write }).catch(() => {
    throw new Error("The dashboard has stopped. Run `omni-memory ui` and open its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function takePulse() {
  const next = await call("pulse").catch((error) => ({ ...pulse.get(), error: error.message }));
  if (JSON.stringify(next) !== JSON.stringify(pulse.get())) pulse.set(next);
}

export async function watch() {
  if (!document.hidden || !pulse.get().revision) await takePulse();
  setTimeout(watch, POLL_MS);
}

/** Return `{data, error, loading}`. Earlier data stays in view while the next is on its way. */
export function useData(path, params) {
  const address = withQuery(path, params);
  const { revision } = pulse.use();
  const [state, setState] = useState({});
  useEffect(() => {
    let wanted = true;
    call(address).then(
      (data) => wanted && setState({ data, address }),
      (error) => wanted && setState({ error: error.message, address }),
    );
    return () => (wanted = false);
  }, [address, revision]);
  return { ...state, loading: state.address !== address };
}

async function write(path, body, text) {
  try {
    const { undo } = await call(path, body);
    outcome.set({ text, undo });
    await takePulse();
    return true;
  } catch (error) {
    outcome.set({ text: error.message, failed: true });
    return false;
  }
}

const DONE = {
  edit: "Saved.",
  lock: "Locked.",
  unlock: "Unlocked.",
  confirm: "Confirmed against the code as it is now.",
  forget: "Forgotten.",
  restore: "Restored.",
  keep: "Kept; its rivals are superseded.",
  both: "Kept both.",
  accept: "Stored as a memory.",
};

export const act = (action, id, more) => write("act", { action, id, ...more }, DONE[action]);

export function undo() {
  const step = outcome.get()?.undo;
  if (step) write("undo", { step }, "Undone.");
}
