const span = 4000;
const kept = 90;

/** Turns counts that are sampled now and then into rates. */
export class Rates {
  #samples = [];
  #epoch;

  /** Counts is a Map. Those of different epochs, such as a job's attempts, are never compared. */
  add(time, counts, epoch) {
    // After a hidden tab's silence, an average over the gap would pass for the present.
    const gap = time - this.#samples.at(-1)?.time;
    if (epoch !== this.#epoch || gap < 0 || gap > 4 * span) this.#samples = [];
    this.#epoch = epoch;
    this.#samples = [...this.#samples.slice(1 - kept), { time, counts }];
  }

  /** Per second over the last few, or null if that is not known yet. */
  of(name, position = this.#samples.length - 1) {
    const last = this.#samples[position];
    const first = this.#samples.find((sample) => sample.time >= last.time - span && sample.counts.has(name));
    const earlier = first === last ? this.#samples[position - 1] : first;
    if (!earlier?.counts.has(name) || !last.counts.has(name) || earlier.time === last.time) return null;
    return Math.max(last.counts.get(name) - earlier.counts.get(name), 0) * 1000 / (last.time - earlier.time);
  }

  history(name) {
    return this.#samples.map((_, position) => this.of(name, position)).filter((value) => value != null);
  }
}
