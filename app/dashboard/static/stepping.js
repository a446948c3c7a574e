// Going through a list of memories that stands beside, or under, the chosen one.
import { useKeys } from "./keys.js";
import { useEffect } from "./preact.js";
import { amend } from "./route.js";

/** Let `j` and `k` move from the memory at `at`, also onto other pages, and keep the choice in view. */
export function useStepping({ memories, offset, size, total }, at) {
  const step = (by) => () => {
    if (memories[at + by]) amend({ id: memories[at + by].id });
    else if (by > 0 ? offset + size < total : offset > 0) amend({ id: null, offset: Math.max(0, offset + by * size) });
  };
  useKeys({ j: step(1), k: step(-1) });
  useEffect(() => {
    const [detail, item] = [".panes > .detail", ".panes .list [aria-current]"].map((part) => document.querySelector(part));
    if (!item) return;
    detail.scrollTop = 0;
    if (getComputedStyle(detail).position === "static") scrollTo(0, 0); // a narrow window has it on top
    else item.scrollIntoView({ block: "nearest" });
  }, [memories[at]?.id]);
}
