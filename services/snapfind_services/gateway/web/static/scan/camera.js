// The live camera, and its shutter.

import { fill, h } from "../shared/dom.js";
import { openDevice } from "../shared/devices.js";
import { jpegOf } from "../shared/shrink.js";
import { loading, problem } from "../shared/states.js";

const REAR = {
  video: { facingMode: "environment", width: { ideal: 1920 }, height: { ideal: 1440 } },
};

/** Show the camera in `stage` until `signal` aborts. The shutter passes a JPEG to `take`. */
export async function viewfinder(stage, take, signal) {
  fill(stage, loading("Starting the camera"));
  let stream;
  try {
    stream = await openDevice("camera", REAR, signal);
  } catch (error) {
    if (!signal.aborted)
      fill(stage, problem("camera", error.title, `${error.message} Or upload a photo.`));
    return;
  }
  const shoot = async () =>
    take(await jpegOf(video, video.videoWidth, video.videoHeight), { small: true });
  const shutter = h("button.shutter", {
    type: "button",
    "aria-label": "Take photo",
    disabled: true,
    onclick: shoot,
  });
  function onplaying() {
    shutter.disabled = false;
    shutter.focus({ preventScroll: true });
  }
  const video = h("video", {
    autoplay: true,
    playsinline: true,
    "aria-label": "Camera",
    onplaying,
  });
  video.muted = true; // phones play nothing else unasked
  video.srcObject = stream;
  fill(stage, video, shutter);
}
