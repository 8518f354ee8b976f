// The button that records while it is held.

import { openDevice } from "../shared/devices.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";

const LONGEST = 28; // seconds; the API takes 30
const SHORTEST = 0.4; // seconds; anything less was a tap
const HOLD_KEYS = [" ", "Enter"];

/** `recorded` gets the audio, `show` what to display meanwhile, `failed` the device's error. */
export function holdToSpeak({ recorded, show, failed }) {
  let hold = null; // aborts when the button is let go
  const advise = () => show(h("p.note", "Hold the button while you speak, then let go."));

  function record(stream, signal) {
    const [recorder, began] = [new MediaRecorder(stream), performance.now()];
    const seconds = () => (performance.now() - began) / 1000;
    const clock = h("span", { "aria-hidden": "true" }, "0 s");
    const ticker = setInterval(() => {
      clock.textContent = `${Math.floor(seconds())} s`;
      if (seconds() >= LONGEST) release();
    }, 250);
    // Switching the microphone off stops the recorder, which then hands over the whole file.
    recorder.ondataavailable = ({ data }) => {
      if (signal.reason === "cancelled") show(null);
      else if (seconds() < SHORTEST || !data.size) advise();
      else recorded(data);
    };
    recorder.onstop = () => signal.aborted || release(); // the microphone was unplugged
    signal.addEventListener("abort", () => {
      clearInterval(ticker);
      recorder.stop();
    });
    recorder.start();
    show(h("p.note.listening", "Listening. Let go to search.", clock));
  }

  async function press() {
    if (hold) return;
    const { signal } = (hold = new AbortController());
    element.ariaPressed = "true";
    try {
      record(await openDevice("microphone", { audio: true }, signal), signal);
    } catch (error) {
      if (error.title) failed(error);
      else advise(); // it was let go before the microphone opened
      if (!signal.aborted) release();
    }
  }

  function release(reason) {
    hold?.abort(reason);
    hold = null;
    element.ariaPressed = "false";
  }

  // A key's default is a click, which would start a second recording.
  const onHoldKey = (act) => (event) => {
    if (!HOLD_KEYS.includes(event.key)) return;
    event.preventDefault();
    if (!event.repeat) act();
  };

  const element = h(
    "button.microphone",
    {
      type: "button",
      "aria-label": "Hold to speak",
      title: "Hold to speak",
      "aria-pressed": "false",
      onpointerdown(event) {
        element.setPointerCapture(event.pointerId);
        if (event.button === 0) press();
      },
      onpointerup: () => release(),
      onpointercancel: () => release(),
      onblur: () => release(),
      onkeydown: onHoldKey(press),
      onkeyup: onHoldKey(release),
      // A screen reader cannot hold: it clicks without a pointer, once to start and once to stop.
      onclick: (event) => event.detail === 0 && (hold ? release() : press()),
      oncontextmenu: (event) => event.preventDefault(),
    },
    icon("microphone"),
  );
  return { element, cancel: () => release("cancelled") };
}
