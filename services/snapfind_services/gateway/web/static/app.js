// The shoppers' app.

import { composeView } from "./compose/view.js";
import { scanView } from "./scan/view.js";
import { useKey } from "./shared/api.js";
import { watchConnection } from "./shared/connection.js";
import { keyForm } from "./shared/key-form.js";
import { startRouter } from "./shared/router.js";

const STORED = "snapfind.query-key";

// An admin key never gets in here, where it would stay on a shopper's phone.
function keep(key) {
  if (!key.startsWith("sf_query_")) {
    throw new Error("This is not a query key. Those begin with sf_query_.");
  }
  localStorage.setItem(STORED, key);
}

// A link gives the key in its fragment, which no server or proxy sees.
function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key !== null) {
    history.replaceState(null, "", "#/scan");
    if (key.startsWith("sf_query_")) keep(key);
  }
  useKey(localStorage.getItem(STORED));
}

function askForKey() {
  localStorage.removeItem(STORED);
  useKey(null);
  router.cover(
    keyForm({
      title: "This shop needs a key",
      advice: "Scan its QR code again, or paste the query key that you were given.",
      label: "Query key",
      submit(key) {
        keep(key);
        useKey(key);
        router.show();
        dispatchEvent(new Event("authenticated"));
      },
    }),
  );
}

takeKeyFromLink();
addEventListener("hashchange", takeKeyFromLink);
addEventListener("unauthenticated", askForKey);
watchConnection();
const router = startRouter({
  scan: { title: "Scan", icon: "scan", view: scanView() },
  compose: { title: "Compose", icon: "layout", view: composeView() },
});
router.show();
