// Names key presses, and runs a page's commands. An element with `data-command` names one, its `data-keys` lists the
// keys, and `data-repeats` lets a held key run it again. A button with `data-command` also runs it when it is clicked.

const NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", Backspace: "Delete" };
// Presses that come closer together than this are one burst.
const BURST = 300;

/** Safari ends a conversion before it sends the Enter that confirmed it, and only the key code shows that. */
export const belongsToIme = (event) => event.isComposing || event.keyCode === 229;

/** "A", "Ctrl+Enter", "→" and so on, as the list of keys spells them, also with a Japanese IME on. */
export function nameOf(event) {
  const typed = !event.altKey && /^[!-~]$/.test(event.key);
  if (event.key === "?" || (!typed && event.code === "Slash" && event.shiftKey)) return "?";
  // With an IME on, `key` is "Process" or a kana, and with Alt it may be a symbol. `code` still names the key.
  const named = /^[A-Z][a-z]+[A-Za-z]*$/.test(event.key) && !["Process", "Unidentified", "Dead"].includes(event.key);
  const key = typed ? event.key.toUpperCase() : named ? event.key : event.code.replace(/^(Key|Digit|Numpad)/, "");
  const control = event.ctrlKey || event.metaKey;
  const modifiers = [control && "Ctrl", event.altKey && "Alt", event.shiftKey && (control || !typed) && "Shift"];
  return [...modifiers.filter(Boolean), NAMES[key] ?? key].join("+");
}

export const isTyping = ({ target }) => target.matches("textarea, input:not([type=checkbox])");

/** A field keeps its keys, but for those with Alt or Ctrl and those that its `data-commands` lists. */
function isForElement(event, name) {
  const { target } = event;
  if (name === "Ctrl+Z" && isTyping(event)) return true;
  if (name.startsWith("Alt+") || name.startsWith("Ctrl+")) return event.isComposing;
  if (target.matches("video, select")) return true;
  if (target.matches("a, button, summary, [type=checkbox]")) return name === "Enter" || name === "Space";
  if (!isTyping(event)) return false;
  return belongsToIme(event) || !target.dataset.commands?.split(" ").includes(name);
}

let shownAt = Infinity;
let missedAt = -Infinity;

/** Say that another item is on screen, or with false that none is. With `midBurst`, keys may be coming already. */
export function itemShown(isShown, { midBurst = false } = {}) {
  shownAt = isShown ? performance.now() : Infinity;
  if (midBurst) missedAt = performance.now();
}

/** Commands that act on the item on screen. They ignore a press from before it appeared, and the rest of that burst. */
export function onceSeen(commands) {
  const guard = (command) => (key, event) => {
    if (event.timeStamp >= shownAt && event.timeStamp - missedAt >= BURST) return command(key, event);
    missedAt = event.timeStamp;
  };
  return Object.fromEntries(Object.entries(commands).map(([name, command]) => [name, guard(command)]));
}

const isAsking = () => Boolean(document.querySelector("dialog[open]"));
// The commands that were given while an earlier one is unfinished, or null when none is.
let waiting = null;

function run(command) {
  if (waiting) return void waiting.push(command);
  const result = command();
  if (result instanceof Promise) {
    waiting = [];
    result.finally(runWaiting);
  }
  return result;
}

function runWaiting() {
  const commands = waiting;
  waiting = null;
  // Once one opens a dialog, the rest were meant for that, and must not run as commands after it.
  for (const command of commands) if (!isAsking()) run(command);
}

/**
 * A command is given the name of its key, or a button's `data-argument`, and the event. It returns false to leave a key
 * to the browser, or a promise to make later commands wait for it, so that a quick hand gets the result of a slow one.
 */
export function bindKeys(commands) {
  const bound = new Map();
  for (const { dataset } of document.querySelectorAll("[data-command][data-keys]")) {
    const keys = dataset.keys === "1–9" ? [..."123456789"] : dataset.keys.split(" ");
    for (const key of keys) bound.set(key, dataset);
  }

  let press = null;
  const takePress = (event) => {
    if (!event.repeat) press = event;
    // A key that has acted does nothing more while it is held, not even type into the field that it opened.
    else if ((!press || press.defaultPrevented) && !("repeats" in (bound.get(nameOf(event)) ?? {})))
      event.preventDefault();
  };
  document.addEventListener("keydown", takePress, true);

  document.addEventListener("keydown", (event) => {
    const name = nameOf(event);
    const { command, repeats } = bound.get(name) ?? {};
    if (!commands[command] || event.defaultPrevented || isAsking()) return;
    if (isForElement(event, name) || (event.repeat && repeats === undefined)) return;
    if (run(() => commands[command](name, event)) !== false) event.preventDefault();
  });

  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-command]");
    if (!button) return;
    button.closest("dialog")?.close();
    // After a click the keys must go on working, which they would not with Enter and Space on a focused button.
    if (event.detail) button.blur();
    run(() => commands[button.dataset.command]?.(button.dataset.argument, event));
  });

  addEventListener("beforeunload", (event) => waiting?.length && event.preventDefault());
}
