// Requests that go out one after another, so that an undo never overtakes its decision.

import { csrfToken } from "../page.js";

const { offline, failed } = document.getElementById("toast").dataset;
let last = Promise.resolve();
let unsent = 0;

class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function request(method, url, body, headers = {}) {
  const options = { method, body, headers: { "X-CSRFToken": csrfToken(), ...headers }, redirect: "manual" };
  const response = await fetch(url, options).catch(() => Promise.reject(new Refusal(offline)));
  if (response.ok) return response;
  const answer = [400, 409].includes(response.status) ? await response.json().catch(() => ({})) : {};
  throw new Refusal(answer.detail ?? failed, response.status);
}

export function inTurn(work) {
  unsent += 1;
  const done = last.then(work).finally(() => (unsent -= 1));
  last = done.catch(() => {});
  return done;
}

addEventListener("beforeunload", (event) => unsent && event.preventDefault());
