import { useEffect, useRef } from "./preact.js";

/** Only these repeat while held: a held `f` would forget a whole queue, and one step is undone. */
const REPEATING = ["j", "k"];

/** Call `handlers[key]` when that key is pressed outside a form field. */
export function useKeys(handlers) {
  const latest = useRef();
  latest.current = handlers;
  useEffect(() => {
    const listen = (event) => {
      const typing = event.target.closest("input, textarea, select");
      const handler = latest.current[event.key];
      if (!handler || typing || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      if (!event.repeat || REPEATING.includes(event.key)) handler();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, []);
}
