// What every page does: a button or a form acts once, a form that destroys something asks first, and a failed request
// says so.

/** The name, in a tab's own storage, of the draft whose form it has just sent. */
export const SENT_DRAFT = "togaki:sent-draft";
// A form may be sent again after this long, because its answer may have been a download, or may have been stopped.
const SEND_AGAIN_AFTER = 5000;

const toast = document.getElementById("toast");
let timer;
let sentAt = new WeakMap();
let whenReady = null;
let released = null;

/** Read afresh for each request, because signing in again changes it. */
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

export function showProblem(text) {
  toast.textContent = text || toast.dataset.offline;
  toast.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(() => (toast.hidden = true), 8000);
}

/** Make the page's forms wait for `ready()`, which promises whether to send one after all. */
export function holdForms(ready) {
  whenReady = ready;
}

function release(form, submitter) {
  released = form;
  form.requestSubmit(submitter);
  released = null;
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (form !== released) {
    const question = submitter?.dataset.confirm ?? form.dataset.confirm;
    const isRepeat = Date.now() - (sentAt.get(form) ?? 0) < SEND_AGAIN_AFTER;
    if (isRepeat || (question && !confirm(question))) return event.preventDefault();
    if (whenReady && form.closest("main")) {
      event.preventDefault();
      return void whenReady().then((wanted) => wanted && release(form, submitter));
    }
  }
  sentAt.set(form, Date.now());
  const token = form.querySelector("[name=csrfmiddlewaretoken]");
  if (token && csrfToken()) token.value = csrfToken();
});
addEventListener("pageshow", () => (sentAt = new WeakMap()));

// The second click of a double click lands on whatever the first one brought there, even on the next page.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("a, button:not([data-repeats]), [type=submit]")) return;
  event.preventDefault();
  event.stopPropagation();
}
for (const type of ["mousedown", "click"]) document.addEventListener(type, ignoreSecondClick, true);
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) event.preventDefault();
});

// The server has taken a form if it answered with a redirect, to a page that is neither a refusal nor the sign-in.
const isRedirected = performance.getEntriesByType("navigation")[0]?.redirectCount;
const sentDraft = sessionStorage.getItem(SENT_DRAFT);
sessionStorage.removeItem(SENT_DRAFT);
if (sentDraft && isRedirected && !document.querySelector("main > .notice.error[role=status], .door"))
  localStorage.removeItem(sentDraft);
// On the page that shows both versions, the draft's fate is still to be chosen.
const staleForm = sentDraft && document.getElementById("stale");
if (staleForm) {
  document.getElementById("to-draft").hidden = !localStorage.getItem(sentDraft);
  staleForm.addEventListener("submit", () => sessionStorage.setItem(SENT_DRAFT, sentDraft));
  document.getElementById("keep-theirs").addEventListener("click", () => localStorage.removeItem(sentDraft));
}

document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
});
document.addEventListener("htmx:sendError", () => showProblem());
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  showProblem(plain ? xhr.responseText : toast.dataset.failed);
});
