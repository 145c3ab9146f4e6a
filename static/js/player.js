// Drives labelling/player.html: it follows the passage that is being read, and plays just that.

import { request } from "./shared/requests.js";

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
  #failure = "";
  #hasAsked = false;

  constructor(figure = document.getElementById("player")) {
    this.#figure = figure;
    this.#video = figure.querySelector("video");
    this.#video.addEventListener("error", () => this.#explainFailure());
    this.#video.addEventListener("loadedmetadata", () => figure.classList.toggle("audio", !this.#video.videoWidth));
    this.#video.addEventListener("durationchange", () => this.#showProblem());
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
    this.#hasAsked = false;
    if (source !== this.#source) this.#open(source);
    this.#showProblem();
    clearTimeout(this.#timer);
    if (source && start !== null) this.#timer = setTimeout(() => (this.#video.currentTime = start), SEEK_DELAY);
  }

  /** Play the passage from its start to its end, or stop playing. */
  toggle() {
    if (!this.#source) return;
    if (!this.#video.paused) return this.#video.pause();
    // The connection may have come back, or the person may have signed in again.
    if (this.#failure) this.#open(this.#source);
    this.#hasAsked = true;
    this.#showProblem();
    if (this.#outOfReach) return;
    clearTimeout(this.#timer);
    this.#video.currentTime = this.#start;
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

  #open(source) {
    [this.#source, this.#failure] = [source, ""];
    if (source) this.#video.src = source;
  }

  /** Why the passage cannot be played, if it is not in the media. */
  get #outOfReach() {
    const [{ duration }, says] = [this.#video, this.#figure.dataset];
    if (this.#start === null) return this.#hasAsked ? says.untimed : "";
    if (this.#end === 0 && this.#hasAsked) return says.beforeStart;
    if (!(this.#start >= duration)) return "";
    return says.pastEnd.replace("{start}", clock(this.#start)).replace("{length}", clock(duration));
  }

  /** A browser reports a file that it could not fetch just as one that it cannot play, so ask the server. */
  async #explainFailure() {
    const [source, says] = [this.#source, this.#figure.dataset];
    let cause = says.elsewhere;
    if (source.startsWith("/")) {
      const { ok, status } = await request("HEAD", source);
      cause = ok ? says.unplayable : ({ 404: says.missing, 401: says.signedOut }[status] ?? says.unreachable);
    }
    if (source !== this.#source || !this.#video.error) return;
    this.#failure = cause;
    this.#showProblem();
  }

  #showProblem() {
    const [caption, problem] = [this.#figure.querySelector("figcaption"), this.#failure || this.#outOfReach];
    if (caption.textContent !== problem) caption.textContent = problem;
    caption.hidden = !problem;
    this.#video.hidden = Boolean(this.#failure);
    // The media's length may arrive after the key that played it.
    if (problem && this.#hasAsked) this.#video.pause();
  }
}
