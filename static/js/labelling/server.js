import { csrfToken } from "../page.js";
import { given } from "./given.js";

export const RETRY = 2000;
const PATIENCE = 30_000;

/** Call one of the project's routes. It never throws: the status is 0 when no answer came. */
export async function request(method, route, body) {
  try {
    const response = await fetch(given.api + route, {
      method,
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE),
      headers: {
        "Content-Type": "application/json",
        "X-CSRFToken": csrfToken(),
        "X-Togaki-User": given.user,
      },
    });
    if (response.status === 204) return { ok: true, status: 204, data: null };
    // Anything but JSON comes from a proxy or a sign-in portal, and is no answer of ours.
    return { ok: response.ok, status: response.status, data: await response.json() };
  } catch {
    return { ok: false, status: 0, data: null };
  }
}

export const reasonOf = ({ data }) => data && (data.detail ?? Object.values(data).flat().map(flatten).join(" "));

const flatten = (problem) =>
  typeof problem === "string" ? problem : Object.values(problem).flat().map(flatten).join(" ");
