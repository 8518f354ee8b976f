// What a part of the page shows in place of its content: loading, empty or failed.

import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";

const SYMBOLS = { 0: "offline", 401: "lock", 403: "lock" };
const CURES = { 0: "online", 401: "authenticated" }; // events after which a call is tried again
const TITLES = {
  0: "No connection",
  403: "This key may not do that",
  404: "Not found",
  429: "The server is busy",
  503: "The server is not ready",
  504: "The server took too long",
};

export const loading = (text) =>
  h("div.state", { role: "status" }, h("span.spinner"), h("p", text));

export const notice = (symbol, title, ...more) =>
  h(
    "div.state",
    h("span.emblem", icon(symbol)),
    h("h2", title),
    more.map((part) => (typeof part === "string" && part ? h("p", part) : part)),
  );

/** A notice of something that went wrong, which screen readers announce. */
export function problem(...parts) {
  const element = notice(...parts);
  element.classList.add("problem");
  element.setAttribute("role", "alert");
  return element;
}

export function failure(error, retry) {
  const element = problem(
    SYMBOLS[error.status] ?? "alert",
    TITLES[error.status] ?? "That did not work",
    sentence(error.message),
    error.status >= 500 && error.requestId && h("code", `Request ${error.requestId}`),
    retry && button("Try again", retry),
  );
  if (retry && CURES[error.status]) {
    addEventListener(CURES[error.status], () => element.isConnected && retry(), { once: true });
  }
  return element;
}

/** Fill `region` with what `make` resolves to: a spinner until then, and an error if it fails. */
export async function load(region, text, make, signal) {
  fill(region, loading(text));
  let content;
  try {
    content = await make();
  } catch (error) {
    content = failure(error, () => load(region, text, make, signal));
  }
  if (!signal?.aborted) fill(region, content);
}
