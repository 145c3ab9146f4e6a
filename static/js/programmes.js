// The list of programmes: tick a page or, with Shift, a range, and offer the actions while any is ticked.

const form = document.getElementById("programmes");
const wholePage = document.getElementById("tick-page");

function watch() {
  const boxes = [...form.querySelectorAll("[name=programmes]")];
  const [count, actions] = ["ticked", "actions"].map((id) => document.getElementById(id));
  const all = form.querySelector("[name=all]");
  let last = 0;

  function show() {
    const ticked = boxes.filter((box) => box.checked).length;
    count.textContent = all?.checked ? "" : ticked ? `${count.dataset.some} ${ticked}` : count.dataset.none;
    actions.disabled = !ticked;
    wholePage.checked = ticked === boxes.length;
    wholePage.indeterminate = ticked > 0 && !wholePage.checked;
  }

  form.addEventListener("click", ({ target, shiftKey }) => {
    const at = boxes.indexOf(target);
    if (at < 0 && target !== wholePage && target !== all) return;
    const range = at < 0 ? boxes : shiftKey ? boxes.slice(Math.min(at, last), Math.max(at, last) + 1) : [];
    for (const box of range) box.checked = target.checked;
    if (all && !target.checked) all.checked = false;
    last = Math.max(at, 0);
    show();
  });
  addEventListener("pageshow", show);
  show();
}

if (wholePage) watch();
