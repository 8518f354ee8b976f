// Pictures from the API. An <img> cannot send a key, so each is fetched and shown as a blob.

import { call, path } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

const KEPT = 400; // pictures of about 20 KB; a collage's results mostly repeat as it changes
const blobs = new Map();

export const productPicture = (id, side = 320) => path`v1/products/${id}/picture?side=${side}`;
export const photoPicture = (id, side = 320) => path`v1/photos/${id}/thumbnail?side=${side}`;
export const referencePicture = (image) =>
  path`v1/products/${image.product_id}/images/${image.reference_image_id}/preview`;

/** After a write, which may have changed what an address shows. */
export const forgetPictures = () => blobs.clear();

function fetched(address) {
  const blob = blobs.get(address) ?? call("GET", address);
  blobs.delete(address);
  blobs.set(address, blob); // last in the order of use
  if (blobs.size > KEPT) blobs.delete(blobs.keys().next().value);
  blob.catch(() => blobs.delete(address));
  return blob;
}

/** A decoded <img> of a file; fails if this browser cannot read the file. */
export function decoded(blob, alt = "") {
  const image = h("img", { alt, draggable: "false", src: URL.createObjectURL(blob) });
  return new Promise((resolve, reject) => {
    image.onload = () => resolve(image);
    image.onerror = () => reject(new Error("This browser cannot show the picture."));
  }).finally(() => URL.revokeObjectURL(image.src));
}

/**
 * A frame that fills with the picture once it is near the screen, or with a placeholder.
 * `source` is an address, or a function that resolves to one.
 */
export function picture(source, alt = "") {
  const frame = h("span.picture.waiting");
  async function show(entries) {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    try {
      fill(
        frame,
        await decoded(await fetched(typeof source === "string" ? source : await source()), alt),
      );
    } catch {
      fill(frame, icon("image"));
    }
    frame.classList.remove("waiting");
  }
  const watcher = new IntersectionObserver(show, { rootMargin: "200px" });
  watcher.observe(frame);
  return frame;
}
