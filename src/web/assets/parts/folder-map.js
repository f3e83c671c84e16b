// Filed mail as dots on a plane, beside the pairs of folders that look alike.

import { button } from "../lib/controls.js";
import { bringIntoView, fill, html, responsive, svg } from "../lib/dom.js";
import { count, percent, subject } from "../lib/format.js";
import { empty, folder, muted, tint } from "../lib/widgets.js";

const PADDING = 36;
const LABEL = { height: 18, letterWidth: 7, gap: 18 };

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Puts each name beside its folder's dots and clear of the others, or leaves it to the legend. */
function labels(clusters, width, height) {
  const taken = [];
  return clusters.map(({ name, hollow, places }) => {
    const text = `${hollow ? "○" : "●"} ${name}`;
    const half = (text.length * LABEL.letterWidth) / 2;
    const [cx, cy] = ["cx", "cy"].map((axis) => median(places.map((place) => place[axis])));
    const aside = half + LABEL.gap;
    const candidates = [
      { x: cx + aside, y: cy },
      { x: cx - aside, y: cy },
      { x: cx, y: cy - LABEL.height - 4 },
      { x: cx, y: cy + LABEL.height + 4 },
    ];
    const isInside = ({ x, y }) => x > half && x < width - half && y > 0 && y < height;
    const isClear = ({ x, y }) =>
      taken.every(
        (it) => Math.abs(it.y - y) >= LABEL.height || Math.abs(it.x - x) >= it.half + half,
      );
    const place = candidates.filter(isInside).find(isClear);
    if (!place) return null;
    taken.push({ ...place, half });
    return svg.text({ ...place, ...tint(name) }, text);
  });
}

/** Stretches `values` over `size` pixels. */
function scale(values, size) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value) =>
    PADDING + (high > low ? (value - low) / (high - low) : 0.5) * (size - 2 * PADDING);
}

function draw(folders, names, width) {
  const height = Math.max(300, Math.round(width * 0.68));
  const dots = names.flatMap((name) => folders[name]);
  const x = scale(
    dots.map((dot) => dot.x),
    width,
  );
  const y = scale(
    dots.map((dot) => dot.y),
    height,
  );
  const clusters = names.map((name, place) => ({
    name,
    // Colour alone does not tell every two folders apart.
    hollow: place % 2 === 1,
    places: folders[name].map((dot) => ({ cx: x(dot.x), cy: y(dot.y), r: 4 })),
  }));
  const cloud = ({ name, hollow, places }) =>
    svg.g(
      { class: hollow && "hollow", ...tint(name) },
      folders[name].map((dot, at) =>
        svg.circle(places[at], svg.title(`${name}\n${subject(dot.subject)}\n${dot.from}`)),
      ),
    );
  const inWords = `A map of ${count(names.length, "folder")}. Those that look alike are listed.`;
  return svg.svg(
    { class: "chart map", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": inWords },
    clusters.map(cloud),
    labels(clusters, width, height),
  );
}

export function folderMap({ folders, confusions }) {
  const names = Object.keys(folders);
  if (names.length < 2) {
    return empty("folder", "Not enough to draw yet", "The map needs mail in two of your folders.");
  }
  const plane = html.div({ class: "plane" });
  const toggles = new Map(
    names.map((name) => [name, button(folder(name), () => toggle(name), { class: "bare" })]),
  );
  let chosen;

  // A few very distinct folders push the rest into one corner, so the map zooms to those chosen.
  function choose(some) {
    if (chosen) bringIntoView(plane);
    chosen = some;
    toggles.forEach((control, name) => (control.ariaPressed = `${chosen.includes(name)}`));
    fill(
      plane,
      responsive((width) => draw(folders, chosen.length ? chosen : names, width)),
    );
  }

  function toggle(name) {
    choose(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]);
  }

  const pair = ({ folders: both, messages, share }) =>
    html.li(
      button(both.map(folder), () => choose(both), { class: "bare" }),
      muted(`${count(messages, "message")} (${percent(share)}) nearer to the other folder`),
    );
  choose([]);
  return html.div(
    { class: "beside" },
    plane,
    html.div(
      { class: "stack" },
      html.h3("Zoom in on"),
      html.div({ class: "choices" }, [...toggles.values()]),
      html.h3("Easily confused"),
      confusions.length
        ? html.ul({ class: "stack" }, confusions.map(pair))
        : muted("None of them."),
    ),
  );
}
