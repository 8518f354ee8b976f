// Asking before something is deleted.

import { call } from "../shared/api.js";
import { button, submitting } from "../shared/controls.js";
import { dialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { forgetPictures } from "../shared/pictures.js";
import { toast } from "../shared/toast.js";

/** Deletes `address` if the user agrees, and then calls `done`. */
export function confirmDeletion(noun, consequence, address, done) {
  async function submit() {
    await call("DELETE", address);
    forgetPictures();
    box.close();
    toast(`The ${noun} is deleted.`);
    done();
  }
  const cancel = button("Cancel", () => box.close());
  const box = dialog(
    `Delete this ${noun}?`,
    submitting(
      submit,
      h("p", `${consequence} This cannot be undone.`),
      cancel,
      h("button.button.danger", `Delete ${noun}`),
    ),
  );
}
