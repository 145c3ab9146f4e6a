// Every request that a script makes.

import { csrfToken } from "../page.js";
import { byId, site, words } from "./dom.js";

export const RETRY = 2000;
const PATIENCE = 30_000;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Call a route of the project's API with JSON or bytes, or a page's path with form fields for its HTML. It never throws: the
 * status is 0 when no answer came, and 401 whenever signing in again would help.
 */
export async function request(method, route, body) {
  const isPage = route.startsWith("/");
  const headers = { "X-CSRFToken": csrfToken(), "X-Togaki-User": site.user };
  const options = { method, headers, redirect: "manual", signal: AbortSignal.timeout(PATIENCE) };
  let address = isPage ? route : site.api + route;
  if (body instanceof Blob) [options.body, options.signal] = [body, AbortSignal.timeout(10 * PATIENCE)];
  else if (body && method === "DELETE") address += `?${new URLSearchParams(body)}`;
  else if (body && isPage) options.body = new URLSearchParams(body);
  else if (body) [options.body, headers["Content-Type"]] = [JSON.stringify(body), "application/json"];
  try {
    const answer = await read(await fetch(address, options), isPage);
    // Only the API checks that whoever is signed in is still the person whose page this is.
    if (answer.status === 401 || !isPage) byId("signed-out").hidden = answer.status !== 401;
    return answer;
  } catch {
    return { ok: false, status: 0, data: null };
  }
}

async function read(response, isPage) {
  const { ok, status, type } = response;
  if (type === "opaqueredirect") return { ok, status: 401, data: null };
  if (status === 204) return { ok, status, data: null };
  if (isPage) return { ok, status, data: ok ? await response.text() : null };
  if (status === 413 || status === 500) return { ok, status, data: null };
  // Anything else but JSON comes from a proxy or a sign-in portal, and is no answer of ours.
  const data = await response.json();
  return { ok, status: status === 403 && data.detail?.startsWith("CSRF") ? 401 : status, data };
}

const flatten = (problem) => (typeof problem === "string" ? [problem] : Object.values(problem).flatMap(flatten));

/** Why a request was not carried out, in the person's language, or null if no answer came. */
export function reasonOf({ status, data }) {
  const known = { 404: words.missing, 413: words.tooLarge, 500: words.fault }[status];
  return known ?? (data && (data.detail ?? [...new Set(flatten(data))].join(" ")));
}
