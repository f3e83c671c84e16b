// Precision and coverage: in all, and as lines over the weeks.

import { html, responsive, svg } from "../lib/dom.js";
import { number, percent, shortDay } from "../lib/format.js";

const NAMES = { coverage: "Work saved", precision: "Filed rightly" };
const MEASURES = Object.keys(NAMES);
const HEIGHT = 280;
const MARGIN = { left: 42, right: 22, top: 10, bottom: 26 };
const LABEL_WIDTH = 80;

export const UNNOTICED = "A mistake that you have not noticed counts as right.";

export function totals({ total }) {
  const tile = (term, value, meaning) =>
    html.div(html.dt(term), html.dd(value), html.dd({ class: "muted" }, meaning));
  return html.div(
    { class: "totals" },
    html.dl(
      tile("Filed for you", number(total.moved), `and ${number(total.dragged)} by you`),
      tile("Filed rightly", percent(total.precision), `${number(total.wrong)} put right by you`),
      tile("Work saved", percent(total.coverage), "of all the filing"),
    ),
    html.p({ class: "muted" }, UNNOTICED),
  );
}

const describe = (week, { precision, coverage, moved }) =>
  `Week of ${shortDay(week)}: ${number(moved)} filed, ` +
  `${percent(precision)} of them rightly, ${percent(coverage)} of the work saved`;

function draw(series, weeks, width) {
  const [first, last] = [weeks[0], weeks.at(-1)];
  const span = width - MARGIN.left - MARGIN.right;
  const x = (week) => MARGIN.left + span * (last > first ? (week - first) / (last - first) : 0.5);
  const y = (share) => MARGIN.top + (1 - share) * (HEIGHT - MARGIN.top - MARGIN.bottom);

  const gridLine = (share) => [
    svg.line({ x1: MARGIN.left, x2: width - MARGIN.right, y1: y(share), y2: y(share) }),
    svg.text({ x: MARGIN.left - 8, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ];
  let labelled = Infinity;
  const weekLabel = (week) => {
    if (labelled - x(week) < LABEL_WIDTH) return null;
    labelled = x(week);
    return svg.text({ x: labelled, y: HEIGHT - 4, "text-anchor": "middle" }, shortDay(week));
  };
  const curve = (measure) => {
    const known = Object.entries(series.weeks).filter(([, figures]) => figures[measure] !== null);
    const dot = ([week, figures]) =>
      svg.circle(
        { cx: x(week), cy: y(figures[measure]), r: 3.5 },
        svg.title(describe(week, figures)),
      );
    const points = known.map(([week, figures]) => `${x(week)},${y(figures[measure])}`).join(" ");
    return svg.g({ class: `curve ${measure}` }, svg.polyline({ points }), known.map(dot));
  };
  const latest = Object.entries(series.weeks).slice(-4);
  const inWords = latest.map((entry) => describe(...entry)).join(". ");
  return svg.svg(
    { class: "chart", viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": inWords },
    svg.g(
      { class: "axes" },
      [0, 0.25, 0.5, 0.75, 1].map(gridLine),
      weeks.toReversed().map(weekLabel),
    ),
    MEASURES.map(curve),
  );
}

/** Every folder is drawn over the weeks of `overall`, so that their charts can be compared. */
export function trendChart(series, overall) {
  const weeks = Object.keys(overall.weeks).map(Number);
  const key = (measure) => html.span({ class: measure }, NAMES[measure]);
  return [
    html.div({ class: "legend" }, MEASURES.toReversed().map(key)),
    responsive((width) => draw(series, weeks, width)),
  ];
}
