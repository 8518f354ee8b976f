// Compose: say what a photo shows, lay it out, and find it.

import { call, form } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { failure, loading, notice, problem } from "../shared/states.js";
import { turns } from "../shared/timing.js";
import { collageCanvas } from "./canvas.js";
import { entityChips } from "./chips.js";
import { Collage } from "./collage.js";
import { holdToSpeak } from "./microphone.js";
import { resultGrid } from "./results.js";

const EXAMPLE = "A house to the left of a tree";

/** The view is made once, so that the collage is still there after a visit to Scan. */
export function composeView() {
  const [collage, next, status] = [
    new Collage(),
    turns(),
    h("div.heard", { "aria-live": "polite" }),
  ];
  const input = h("input", {
    "aria-label": "Describe the photo",
    placeholder: "Describe the photo",
    maxlength: 500,
    enterkeyhint: "search",
    autocomplete: "off",
  });

  async function listen(request) {
    const signal = next();
    fill(status, loading(request.body ? "Writing down what you said" : "Reading"));
    try {
      const heard = await call("POST", "v1/listen", { ...request, signal });
      if (heard.no_speech)
        return fill(
          status,
          notice("microphone", "We heard no speech", "Hold the button while you speak."),
        );
      if (request.body) input.value = heard.transcript;
      fill(
        status,
        !heard.elements.length &&
          notice(
            "search",
            "That names nothing to look for",
            "Name a thing or two, such as a dog or a beach.",
          ),
      );
      if (heard.elements.length) collage.replace(heard.elements);
    } catch (error) {
      if (!signal.aborted)
        fill(
          status,
          failure(error, () => listen(request)),
        );
    }
    return status;
  }

  function onsubmit(event) {
    event.preventDefault();
    if (!input.value.trim()) return input.focus();
    input.blur(); // puts a phone's keyboard away
    return listen({ json: { text: input.value } });
  }

  function tryExample() {
    input.value = EXAMPLE;
    listen({ json: { text: EXAMPLE } });
  }

  const microphone = holdToSpeak({
    recorded: (audio) => listen({ body: form({ audio: new File([audio], "recording") }) }),
    show: (content) => fill(status, content),
    failed: (error) =>
      fill(status, problem("microphone", error.title, `${error.message} Or type instead.`)),
  });
  const element = h(
    "div.compose",
    h("h1.unseen", "Compose a photo search"),
    h(
      "div.studio",
      h(
        "form.prompt",
        { role: "search", onsubmit },
        h("div.search", input, h("button.icon-button", { "aria-label": "Search" }, icon("search"))),
        microphone.element,
      ),
      status,
      entityChips(collage),
      collageCanvas(collage, button(`“${EXAMPLE}”`, tryExample, ".small")),
    ),
    resultGrid(collage),
  );
  return (signal) => {
    signal.addEventListener("abort", microphone.cancel);
    return element;
  };
}
