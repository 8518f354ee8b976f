// Making a photo small before it is sent.

import { h } from "./dom.js";
import { decoded } from "./pictures.js";

// Pixels. Recognition works at 640; the rest keeps a barcode readable, at about 200 KB a photo.
const SIDE = 1280;
const QUALITY = 0.85;

/** A JPEG of an image or a video's frame: upright, and without metadata such as its position. */
export function jpegOf(source, width, height) {
  const scale = Math.min(1, SIDE / Math.max(width, height));
  const scaled = (side) => Math.max(1, Math.round(side * scale));
  const canvas = h("canvas", { width: scaled(width), height: scaled(height) });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "white"; // under transparency, as on the server
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.imageSmoothingQuality = "high";
  pen.drawImage(source, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
}

/** A file that this browser cannot read, such as HEIC outside Safari, is left to the server. */
export async function shrink(file) {
  const image = await decoded(file).catch(() => null);
  return image ? jpegOf(image, image.naturalWidth, image.naturalHeight) : file;
}
