// Importing files, and the jobs that do it.

import { call, path } from "../shared/api.js";
import { field } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { failure, load } from "../shared/states.js";
import { dropzone } from "./dropzone.js";
import { jobCard } from "./job.js";
import { pageHead } from "./page.js";
import { startImport } from "./upload.js";

const RECENT = 10;
const KINDS = {
  catalog: {
    title: "Drop a catalog",
    advice: "A table, a Shopify, WooCommerce or Google export, or a zip with the images.",
    label: "Choose a catalog",
    accept: ".csv,.tsv,.txt,.xlsx,.xml,.jsonl,.zip",
  },
  photos: {
    title: "Drop photos",
    advice: "A zip of photos, with or without a CSV file of their captions.",
    label: "Choose photos",
    accept: ".csv,.tsv,.xlsx,.jsonl,.zip",
  },
};

export function importsView(signal) {
  const [started, earlier] = [h("ul.page"), h("div")];
  const listing = call("GET", `v1/jobs?page_size=${RECENT}`, { signal });

  const currency = field("Currency, for a catalog whose prices have none", "currency", "", {
    maxlength: 3,
    placeholder: "EUR",
  });

  async function start(kind, file, item = h("li.panel")) {
    const bar = h("progress", { "aria-label": "Upload" });
    started.prepend(fill(item, h("h3", `Uploading ${file.name}`), bar));
    item.scrollIntoView({ block: "center" });
    try {
      await listing.catch(() => null); // so that the new job is not also among the earlier ones
      const options = kind === "catalog" ? { currency: currency.control.value.trim() } : {};
      const job = await startImport(kind, file, options, (share) => (bar.value = share));
      item.replaceWith(jobCard(job, signal, true));
    } catch (error) {
      fill(
        item,
        h("h3", file.name),
        failure(error, () => start(kind, file, item)),
      );
    }
  }

  async function recent() {
    const { jobs } = await listing.catch(() =>
      call("GET", `v1/jobs?page_size=${RECENT}`, { signal }),
    );
    // A listing leaves out each job's row errors.
    const whole = await Promise.all(
      jobs.map((job) => call("GET", path`v1/jobs/${job.job_id}`, { signal })),
    );
    return jobs.length
      ? h(
          "ul.page",
          whole.map((job) => jobCard(job, signal)),
        )
      : h("p.muted.no-jobs", "No jobs yet.");
  }

  load(earlier, "Loading the jobs", recent, signal);
  return [
    pageHead(
      "Import",
      "An import adds and updates, and never deletes a product. Once uploaded, it goes on if you leave.",
    ),
    h("div.columns", currency),
    h(
      "div.columns",
      Object.entries(KINDS).map(([kind, texts]) => dropzone(texts, (file) => start(kind, file))),
    ),
    h("section.page.jobs", h("h2", "Jobs"), started, earlier),
  ];
}
