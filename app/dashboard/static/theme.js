import { signal } from "./signal.js";

const dark = matchMedia("(prefers-color-scheme: dark)");
const chosen = () => localStorage.getItem("theme") ?? (dark.matches ? "dark" : "light");

export const theme = signal();

function apply() {
  document.documentElement.dataset.theme = chosen();
  theme.set(chosen());
}

export function switchTheme() {
  localStorage.setItem("theme", theme.get() === "dark" ? "light" : "dark");
  apply();
}

dark.addEventListener("change", apply);
apply();
