import { clock, day, dayAndMinute, preciseClock } from "../format.js";

const second = 1000, minute = 60 * second, hour = 60 * minute, wholeDay = 24 * hour;
const steps = [
  ...[1, 10, 50, 100, 500].map((n) => [n, preciseClock]),
  ...[1, 2, 5, 10, 15, 30].map((n) => [n * second, clock]),
  ...[1, 2, 5, 10, 15, 30].map((n) => [n * minute, clock]),
  ...[1, 3, 6, 12].map((n) => [n * hour, dayAndMinute]),
  ...[1, 2, 7, 14, 30, 90, 365, 1826, 7305, 36524, 365242, 1e6].map((n) => [n * wholeDay, day]),
];

/** An axis that holds these times, in milliseconds. It ends on ticks, so it moves in steps and not at every refresh. */
export function timeScale(times, mostTicks) {
  const low = Math.min(...times), high = Math.max(...times);
  const [step, format] = steps.find(([size]) => (high - low || second) / size <= mostTicks) ?? steps.at(-1);
  const start = (Math.ceil(low / step) - 1) * step, end = (Math.floor(high / step) + 1) * step;
  const share = (time) => (time - start) / (end - start);
  return {
    start, share,
    at: (time) => `${(share(time) * 100).toFixed(2)}%`,
    ticks: Array.from({ length: (end - start) / step + 1 }, (_, i) => ({ time: start + i * step, text: format(start + i * step) })),
  };
}
