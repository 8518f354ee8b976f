// Starting an import from a file of any size.

import { call, form } from "../shared/api.js";

const PART = 16 * 1024 * 1024; // bytes; a request may carry 32 MB

/** Gives the job. `progress` gets the share of the file that has been sent. */
export async function startImport(kind, file, options, progress) {
  const address = `v1/imports/${kind}`;
  if (file.size <= PART) return call("POST", address, { body: form({ file, ...options }) });
  const parts = [];
  for (let sent = 0; sent < file.size; sent += PART) {
    progress(sent / file.size);
    const part = new File([file.slice(sent, sent + PART)], file.name);
    parts.push((await call("POST", "v1/uploads", { body: form({ file: part }) })).part_id);
  }
  return call("POST", address, { json: { part_ids: parts, file_name: file.name, ...options } });
}
