import { useEffect, useState } from "./preact.js";

/** A value that any module can set, and any component can `use`. */
export function signal(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      listeners.forEach((listener) => listener(next));
    },
    use() {
      const [, update] = useState(value);
      useEffect(() => {
        listeners.add(update);
        update(value);
        return () => listeners.delete(update);
      }, []);
      return value;
    },
  };
}
