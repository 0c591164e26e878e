const period = 1000;

/** Runs a task once a second, never twice at once, and not while the tab is hidden. */
export class Poller {
  #task;
  #timer;
  #running = false;
  #stopped = false;
  #wake = () => this.#run();

  constructor(task) {
    this.#task = task;
    document.addEventListener("visibilitychange", this.#wake);
    this.#run();
  }

  async #run() {
    clearTimeout(this.#timer);
    if (this.#running || this.#stopped || document.hidden) return;
    this.#running = true;
    try {
      await this.#task();
    } finally {
      this.#running = false;
      this.#timer = setTimeout(this.#wake, period);
    }
  }

  stop() {
    this.#stopped = true;
    document.removeEventListener("visibilitychange", this.#wake);
  }
}
