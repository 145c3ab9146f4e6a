// Names key presses, and runs a page's commands from its list of keys and from any element with `data-command`.

const NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc", Backspace: "Delete" };
const MAY_REPEAT = ["up", "down", "extend", "extend-up", "shrink", "forward", "back"];

/** Safari ends a conversion before it sends the Enter that confirmed it, and only the key code shows that. */
export const belongsToIme = (event) => event.isComposing || event.keyCode === 229;

/** "A", "Ctrl+Enter", "→" and so on, as the list of keys spells them, also with a Japanese IME on. */
export function nameOf(event) {
  const typed = !event.altKey && /^[!-~]$/.test(event.key);
  if (event.key === "?" || (!typed && event.code === "Slash" && event.shiftKey)) return "?";
  // With an IME on, `key` is "Process" or a kana, and with Alt it may be a symbol. `code` still names the key.
  const named = /^[A-Z][a-z]+[A-Za-z]*$/.test(event.key) && !["Process", "Unidentified", "Dead"].includes(event.key);
  const key = typed ? event.key.toUpperCase() : named ? event.key : event.code.replace(/^(Key|Digit|Numpad)/, "");
  const shift = event.shiftKey && !typed;
  const modifiers = [(event.ctrlKey || event.metaKey) && "Ctrl", event.altKey && "Alt", shift && "Shift"];
  return [...modifiers.filter(Boolean), NAMES[key] ?? key].join("+");
}

function isForElement(event, name) {
  const { target } = event;
  if (name.startsWith("Alt+") || name.startsWith("Ctrl+")) return event.isComposing;
  if (target.matches("video, select")) return true;
  if (target.matches("a, button, summary")) return name === "Enter" || name === "Space";
  if (!target.matches("input, textarea")) return false;
  return belongsToIme(event) || !("commands" in target.dataset) || (name === "?" && target.value !== "");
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
 * A command is given the name of its key, or nothing for a click. It returns false to leave a key to the browser, or a
 * promise to make later commands wait for it, so that a quick hand gets the same result as a slow one.
 */
export function bindKeys(commands) {
  const help = document.getElementById("help");
  const all = { help: () => help.showModal(), ...commands };
  const bound = new Map();
  for (const { dataset } of help.querySelectorAll("[data-keys]")) {
    const keys = dataset.keys === "1–9" ? [..."123456789"] : dataset.keys.split(" ");
    for (const key of keys) bound.set(key, dataset.command);
  }

  document.addEventListener("keydown", (event) => {
    const name = nameOf(event);
    const command = bound.get(name);
    if (!all[command] || event.defaultPrevented || isAsking()) return;
    if (isForElement(event, name) || (event.repeat && !MAY_REPEAT.includes(command))) return;
    if (run(() => all[command](name)) !== false) event.preventDefault();
  });

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-command]");
    if (!button) return;
    help.close();
    // After a click the keys must go on working, which they would not with Enter and Space on a focused button.
    if (event.detail) button.blur();
    run(() => all[button.dataset.command]?.(button.dataset.argument));
  });
}
