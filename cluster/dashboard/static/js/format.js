// Numbers and times as people read them. All times are in UTC, as in results.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const none = "–";
export const count = (n) => whole.format(n);
export const compact = (n) => (n < 10_000 ? count(n) : short.format(n));
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const rate = (n) => (n == null ? none : `${n > 0 && n < 10 ? n.toFixed(1) : compact(n)}/s`);
export const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

export function bytes(n) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(n, 1)) / 3), units.length - 1);
  return `${Number((n / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

export function duration(seconds) {
  if (seconds < 1) return `${Math.round(Math.max(seconds, 0) * 1000)}ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))}s`;
  const s = Math.floor(seconds);
  if (s < 60) return `${s}s`;
  if (s < 3600) return `${Math.floor(s / 60)}m ${s % 60}s`;
  if (s < 86400) return `${Math.floor(s / 3600)}h ${Math.floor(s / 60) % 60}m`;
  return `${count(Math.floor(s / 86400))}d ${Math.floor(s / 3600) % 24}h`;
}

/** These take a timestamp from the API, or milliseconds. */
export const millis = (time) => (time == null ? null : new Date(time).getTime());
const part = (from, to) => (time) => (time == null ? none : new Date(time).toISOString().slice(from, to).replace("T", " "));
export const day = part(0, 10);
export const clock = part(11, 19);
export const preciseClock = part(11, 23);
export const dayAndMinute = part(5, 16);
export const moment = part(0, 19);
export const between = (from, to) => duration((millis(to) - millis(from)) / 1000);
