// Sending several image files, one after the other.

import { fill, h } from "../shared/dom.js";
import { sentence } from "../shared/format.js";
import { forgetPictures } from "../shared/pictures.js";
import { loading } from "../shared/states.js";

/** `status` shows the progress, and then each file that `send` failed on. Gives the others' answers. */
export async function addEach(files, send, status) {
  const [added, failures] = [[], []];
  for (const [index, file] of files.entries()) {
    fill(status, loading(`Adding ${index + 1} of ${files.length}`));
    try {
      added.push(await send(file));
    } catch (error) {
      // The server names the file only when the fault is the file's.
      const named = error.message.startsWith(file.name);
      failures.push(named ? error.message : `${file.name}: ${sentence(error.message)}`);
    }
  }
  forgetPictures();
  fill(
    status,
    failures.map((text) => h("p.complaint", { role: "alert" }, text)),
  );
  return added;
}
