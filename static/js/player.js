// Drives labelling/player.html: it follows the passage that is being read, and plays just that.

// Holding an arrow key down must not send a request for every line passed.
const SEEK_DELAY = 120;

/** Where something begins and ends: in house timecode if that is known, and otherwise as h:mm:ss of the media. */
export const shownTimes = (item) => [
  item.start_timecode ?? clock(item.media_start),
  item.end_timecode ?? clock(item.media_end),
];

function clock(seconds) {
  if (seconds === null) return "–";
  const two = (number) => String(Math.floor(number) % 60).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

export class Player {
  #figure;
  #video;
  #source = "";
  #start = null;
  #end = null;
  #stopAt = null;
  #timer;

  constructor(figure = document.getElementById("player")) {
    this.#figure = figure;
    this.#video = figure.querySelector("video");
    this.#video.addEventListener("error", () => this.#showProblem(true));
    this.#video.addEventListener("loadedmetadata", () => figure.classList.toggle("audio", !this.#video.videoWidth));
    this.#video.addEventListener("pause", () => this.#video.paused && (this.#stopAt = null));
    // Unlike animation frames, this also fires in a tab that is out of sight.
    this.#video.addEventListener("timeupdate", () => this.#stopIfDue());
    // The browser's controls would otherwise keep the page's keys after a click.
    this.#video.addEventListener("focus", () => this.#video.matches(":hover") && this.#video.blur());
  }

  /** Go to a passage, given in seconds into the media. An empty source hides the player. */
  follow(source, start, end) {
    this.#figure.hidden = !source;
    if (source === this.#source && start === this.#start && end === this.#end) return;
    [this.#start, this.#end] = [start, end];
    this.#video.pause();
    if (source !== this.#source) {
      this.#source = source;
      this.#showProblem(false);
      if (source) this.#video.src = source;
    }
    clearTimeout(this.#timer);
    if (source && start !== null) this.#timer = setTimeout(() => (this.#video.currentTime = start), SEEK_DELAY);
  }

  /** Play the passage from its start to its end, or stop playing. */
  toggle() {
    if (!this.#source) return;
    if (!this.#video.paused) return this.#video.pause();
    clearTimeout(this.#timer);
    this.#video.currentTime = this.#start ?? 0;
    this.#stopAt = this.#end;
    this.#video.play().then(
      () => this.#watch(),
      () => {}, // moved on before it began, or the error event has already spoken
    );
  }

  #watch() {
    this.#stopIfDue();
    if (this.#stopAt !== null) requestAnimationFrame(() => this.#watch());
  }

  #stopIfDue() {
    if (this.#stopAt !== null && this.#video.currentTime >= this.#stopAt) this.#video.pause();
  }

  #showProblem(failed) {
    this.#figure.querySelector("figcaption").hidden = !failed;
    this.#video.hidden = failed;
  }
}
