// Line icons on a grid of 24.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const SQUARE = "M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z";

const PATHS = {
  alert: "M12 4l9 16H3zM12 10v4.5M12 17.3v.1",
  back: "M14 6l-6 6 6 6",
  camera: `M3 9a2 2 0 0 1 2-2h2l2-2.5h6L17 7h2a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z${ring(12, 12.5, 3.3)}`,
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  image: `${SQUARE}M4 17l5-5 4 4 3-2.5 4 3.5${ring(15.5, 8.5, 1)}`,
  layout: `M4 4h8v8H4z${ring(16, 16, 4.5)}M16 6.5h4M4 17.5h4`,
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  offline:
    "M3 3l18 18M3.5 9.5a13 13 0 0 1 3-2M11 6a13 13 0 0 1 9.5 3.5M7 13.5a8 8 0 0 1 4-2M12 18v.1",
  pin: `M12 21c-4-4-7-7.5-7-11a7 7 0 0 1 14 0c0 3.5-3 7-7 11z${ring(12, 10, 2.3)}`,
  plus: "M12 5v14M5 12h14",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  scan: `M4 9V6a2 2 0 0 1 2-2h3M15 4h3a2 2 0 0 1 2 2v3M20 15v3a2 2 0 0 1-2 2h-3M9 20H6a2 2 0 0 1-2-2v-3${ring(12, 12, 2.5)}`,
  search: `${ring(10.5, 10.5, 6.5)}M15.5 15.5L20 20`,
  tag: "M4 4h8l8.5 8.5-8 8L4 12zM8.3 8.3v.1",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  upload: "M12 15V4M7.5 8.5L12 4l4.5 4.5M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
