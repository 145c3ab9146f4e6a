// Pointing at a word of a rewrite lights the caption word that it came from, and the reverse.

document.addEventListener("pointerover", ({ target }) => {
  for (const word of document.querySelectorAll("[data-word-links] .lit")) word.classList.remove("lit");
  const source = target.dataset?.source;
  const linked = source && target.closest("[data-word-links]")?.querySelectorAll(`[data-source="${source}"]`);
  for (const word of linked || []) word.classList.add("lit");
});
