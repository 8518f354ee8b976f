// Scan: from a photo to its product.

import { call, form } from "../shared/api.js";
import { button, fileButton, IMAGES } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { decoded } from "../shared/pictures.js";
import { shrink } from "../shared/shrink.js";
import { load } from "../shared/states.js";
import { turns } from "../shared/timing.js";
import { answerPanel } from "./answer.js";
import { viewfinder } from "./camera.js";
import { knownPosition } from "./position.js";
import { sampleStrip } from "./samples.js";

// The photo's own colours, for the room that it leaves on the stage.
function backdrop(photo) {
  if (!photo.naturalWidth) return null;
  const canvas = h("canvas", { width: 16, height: 16, "aria-hidden": "true" });
  canvas.classList.toggle("upright", photo.naturalHeight >= photo.naturalWidth);
  canvas.getContext("2d").drawImage(photo, 0, 0, 16, 16);
  return canvas;
}

/** The view is made once, so that its answer is still there after a visit to Compose. */
export function scanView() {
  const [stage, actions, result] = [h("div.stage"), h("div.actions"), h("div.result")];
  const element = h(
    "div.scan",
    h("h1.unseen", "Scan a product"),
    h("div.capture", stage, actions),
    result,
  );
  const [next, samples] = [turns(), sampleStrip(recognise)];
  const upload = (text, kind) =>
    fileButton(text, IMAGES, ([file]) => recognise(file), kind, "image");

  function enter(mode) {
    element.dataset.mode = mode;
    return next();
  }

  function start() {
    enter("start");
    fill(
      stage,
      h(
        "div.invitation",
        icon("scan"),
        h("h2", "Snap it. Find it."),
        h("p", "Photograph a product to see its price, its reviews and the nearest store."),
      ),
    );
    fill(actions, button("Open camera", openCamera, ".primary", "camera"), upload("Upload"));
    fill(result, samples);
  }

  async function openCamera() {
    const signal = enter("camera");
    fill(actions, button("Cancel", start), upload("Upload"));
    fill(result, samples);
    await viewfinder(stage, recognise, signal);
  }

  async function recognise(file, { small = false } = {}) {
    const signal = enter("photo");
    const overlay = h("div.overlay");
    fill(stage, overlay);
    fill(actions, button("Scan another", start, "", "scan"), upload("Upload"));
    scrollTo(0, 0);

    async function ask() {
      const photo = small ? file : await shrink(file);
      const shown = await decoded(photo, "Your photo").catch(() =>
        h("p", "This browser cannot show the photo."),
      );
      const position = await knownPosition();
      signal.throwIfAborted();
      fill(stage, backdrop(shown), shown, fill(overlay, h("div.sweep")));
      const body = form({
        image: new File([photo], "photo"),
        "position.latitude": position?.latitude,
        "position.longitude": position?.longitude,
      });
      const answer = await call("POST", "v1/recognize", { body, signal }).finally(() =>
        fill(overlay),
      );
      return answerPanel(answer, overlay, signal);
    }
    await load(result, "Looking for the product", ask, signal);
    if (!signal.aborted) result.querySelector("h2[tabindex]")?.focus({ preventScroll: true });
  }

  start();
  return (signal) => {
    signal.addEventListener("abort", () => element.dataset.mode === "camera" && start());
    return element;
  };
}
