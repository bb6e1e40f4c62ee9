/** Line icons. Each verdict has a shape of its own, so that none rests on colour. */

import { svg } from "./dom.js";

const RING = "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17Z";

const PATHS = {
  found: "M12 2.5 21.5 12 12 21.5 2.5 12ZM12 9l3 3-3 3-3-3ZM12 11v2",
  not_found: `${RING}M8.5 12h7`,
  too_short: "M4 8h16M4 14h6M14 14h.1M17 14h.1M20 14h.1",
  incomplete:
    "M12 3.5a8.5 8.5 0 0 0 0 17M16.2 4.6h.1M19.4 7.8h.1M20.5 12h.1M19.4 16.2h.1M16.2 19.4h.1M12 8v4.5M12 15.7v.1",
  vendor_marked: "M4 5h16v11h-9l-4 4v-4H4ZM12 8l2.5 2.5L12 13l-2.5-2.5Z",
  error: "M12 4 2.5 20h19ZM12 10v4.5M12 17.2v.1",
  exact: `${RING}M8.5 10h7M8.5 14h7`,
  altered: "M5 9.5h14M5 14.5h14M15.5 4.5l-7 15",
  absent: `${RING}M18 6 6 18`,
  waiting: "M12 3.5a8.5 8.5 0 1 0 8.5 8.5",
  files: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 14v4a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-4",
  print: "M7 9V4h10v5M7 17H4V9h16v8h-3M7 14h10v6H7Z",
  save: "M12 4v11M7.5 10.5 12 15l4.5-4.5M5 20h14",
  back: "M14.5 6 8.5 12l6 6",
  next: "M9.5 6l6 6-6 6",
  outdated: `${RING}M12 7.5V12l3 2`,
  remove: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  lock: "M6 11h12v9H6ZM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  const attributes = { class: `icon icon-${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
