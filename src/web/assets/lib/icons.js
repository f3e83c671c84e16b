// Line drawings on a grid of 24.

import { svg } from "./dom.js";

const RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18z";

const PATHS = {
  activity: "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
  alert: `${RING}M12 7.5v5.5M12 16.5v.1`,
  backlog: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  folder: "M3 5.5h6.5l2 2.5H21v11H3z",
  health: "M3 12h4l3-7l4 14l3-7h4",
  insights: "M4 4v16h16M8 15l3.5-4.5l3 2.5L19.5 7",
  junk: `${RING}M5.7 5.7l12.6 12.6`,
  later: `${RING}M12 7v5l3 2`,
  lesson: "M9 17c0-3-3-4-3-8a6 6 0 0 1 12 0c0 4-3 5-3 8zM10 21h4",
  more: "M5 11.5v1M12 11.5v1M19 11.5v1",
  move: "M4 12h15M13 6l6 6l-6 6",
  priority: "M12 3.5l2.6 5.6l6 .7l-4.4 4.2l1.2 6l-5.4-3l-5.4 3l1.2-6l-4.4-4.2l6-.7z",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.5v.1`,
  rules: "M4 5h16l-6 7.5V18l-4 2v-7.5z",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13a6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20",
  senders: "M3 6h18v12H3zM3 7l9 6.5L21 7",
  settings: "M4 7h9M17 7h3M15 4.5v5M4 17h3M11 17h9M9 14.5v5",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-4",
  waiting: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
};

export const icon = (name) =>
  svg.svg(
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true },
    svg.path({ d: PATHS[name] }),
  );
