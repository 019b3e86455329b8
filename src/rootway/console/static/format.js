const NONE = "–";
const whole = new Intl.NumberFormat("en");
const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const time = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const day = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});
const dayAlone = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export const date = (seconds) => dayAlone.format(seconds * 1000);
export const count = (n) => whole.format(n ?? 0);
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const figure = (n) => (n == null ? NONE : n >= 1000 ? whole.format(Math.round(n)) : brief.format(n));
export const score = (n) => n?.toFixed(2) ?? NONE;
export const words = (name) => name.replaceAll("_", " ");
export const sentence = (text) => text[0].toUpperCase() + text.slice(1);
export const sum = (numbers) => numbers.reduce((total, n) => total + (n ?? 0), 0);

export function percent(part, total = 1) {
  if (!total) return NONE;
  const share = (100 * (part ?? 0)) / total;
  return `${share >= 0.05 && (share < 10 || (share > 99 && share < 100)) ? share.toFixed(1) : Math.round(share)}%`;
}

export function duration(seconds) {
  if (seconds == null) return NONE;
  const units = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"], [1e-3, "ms"]];
  const [size, unit] = units.find(([size]) => seconds >= size) ?? [1e-6, "µs"];
  return seconds ? `${brief.format(seconds / size)}\u00a0${unit}` : "0";
}

/** `at` is an ISO time, or seconds since 1970. */
export function moment(at) {
  const then = new Date(typeof at === "number" ? at * 1000 : at);
  return (then.toDateString() === new Date().toDateString() ? time : day).format(then);
}

/** For labels in a drawing, which a style sheet cannot cut short. */
export const shorten = (name, most) => ([...name].length > most ? `${[...name].slice(0, most - 1).join("")}…` : name);
