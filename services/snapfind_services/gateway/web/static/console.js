// The console, for the people who run the catalog.

import { healthView } from "./console/health.js";
import { importsView } from "./console/imports.js";
import { photosView } from "./console/photos.js";
import { productView } from "./console/product.js";
import { productsView } from "./console/products.js";
import { qualityView } from "./console/quality.js";
import { trialView } from "./console/trial.js";
import { call, useKey } from "./shared/api.js";
import { watchConnection } from "./shared/connection.js";
import { keyForm } from "./shared/key-form.js";
import { startRouter } from "./shared/router.js";
import { failure, loading } from "./shared/states.js";

// In sessionStorage, so that the key ends with the tab, and no other tab can read it.
const STORED = "snapfind.admin-key";
const signOut = document.querySelector(".sign-out");

const router = startRouter({
  products: {
    title: "Products",
    icon: "tag",
    view: (signal, id) => (id ? productView(signal, id) : productsView(signal)),
  },
  photos: { title: "Photos", icon: "image", view: photosView },
  import: { title: "Import", icon: "upload", view: importsView },
  quality: { title: "Quality", icon: "alert", view: qualityView },
  try: { title: "Try", icon: "scan", view: trialView },
  health: { title: "Health", icon: "pulse", view: healthView },
});

// With no key, this succeeds only on a server that is open to its own machine.
async function enter(key) {
  useKey(key);
  await call("GET", "v1/products?page_size=1", { quiet: true });
  if (key) sessionStorage.setItem(STORED, key);
  signOut.hidden = !key;
  router.show();
}

function askForKey() {
  sessionStorage.removeItem(STORED);
  useKey(null);
  signOut.hidden = true;
  router.cover(
    keyForm({
      title: "Sign in to the console",
      advice: "It takes an admin key, which stays in this tab only. To make one, run:",
      command: "snapfind keys create --role admin",
      label: "Admin key",
      submit: enter,
    }),
  );
}

function start() {
  router.cover(loading("Opening the console"));
  enter(sessionStorage.getItem(STORED)).catch((error) =>
    [401, 403].includes(error.status) ? askForKey() : router.cover(failure(error, start)),
  );
}

signOut.addEventListener("click", () => {
  sessionStorage.removeItem(STORED);
  location.reload(); // which also drops every picture and answer in memory
});
addEventListener("unauthenticated", askForKey);
// A file dropped beside its target would otherwise replace the console.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
watchConnection();
start();
