export const number = (value) => value.toLocaleString("en");
export const count = (n, noun, nouns = `${noun}s`) => `${number(n)} ${n === 1 ? noun : nouns}`;
export const memories = (n) => count(n, "memory", "memories");
export const words = (name) => name.replaceAll("_", " ");
export const place = ({ path, symbol }) => (symbol ? `${path}::${symbol}` : path);
export const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit - 1)}…` : text);

const UNITS = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en");

export function ago(stamp) {
  if (!stamp) return "";
  const seconds = (Date.parse(stamp) - Date.now()) / 1000;
  const unit = Object.keys(UNITS).find((name) => Math.abs(seconds) >= UNITS[name]);
  return unit ? relative.format(Math.trunc(seconds / UNITS[unit]), unit) : "just now";
}
