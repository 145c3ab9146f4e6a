// Names a key press in a way that holds with a Japanese IME on, and on any keyboard layout.

export const isTyping = (event) => event.target.matches("textarea, select, input:not([type=checkbox])");

/** "a", "1", "Enter", "Space" and so on, or nothing for a key that belongs to a conversion. */
export function keyOf(event) {
  // Safari ends a composition before the Enter that confirms it arrives, but still gives that the code 229.
  if (isTyping(event) && (event.isComposing || event.keyCode === 229)) return "";
  if (/^[a-z0-9]$/i.test(event.key)) return event.key.toLowerCase();
  // An IME reports "Process" or a kana, but the key's place is still known.
  const place = /^(?:Key|Digit)(.)$/.exec(event.code);
  return place ? place[1].toLowerCase() : event.code.replace("NumpadEnter", "Enter");
}
