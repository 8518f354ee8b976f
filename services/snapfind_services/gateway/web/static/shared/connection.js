// The notice that the device is offline.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

export function watchConnection() {
  const notice = h("div.connection", { role: "status" });
  const update = () => fill(notice, !navigator.onLine && [icon("offline"), "You are offline"]);
  document.querySelector("main").before(notice);
  addEventListener("online", update);
  addEventListener("offline", update);
  update();
}
