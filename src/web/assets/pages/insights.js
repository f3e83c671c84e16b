// Pictures of how well the filing goes, and of which folders get confused.

import { button } from "../lib/controls.js";
import { bringIntoView, fill, html } from "../lib/dom.js";
import { number, percent, sentence } from "../lib/format.js";
import { card, empty, folder, heading, muted, table } from "../lib/widgets.js";
import { folderMap } from "../parts/folder-map.js";
import { trendChart, UNNOTICED } from "../parts/trend-chart.js";

function trends({ overall, folders }) {
  if (Object.keys(folders).length === 0) {
    return empty("insights", "No moves yet", "The lines begin with the first mail that is filed.");
  }
  const chart = html.div({ class: "lines" }, trendChart(overall, overall));

  function row(label, series) {
    const choose = (control) => {
      figures.querySelectorAll("button").forEach((it) => (it.ariaPressed = `${it === control}`));
      fill(chart, trendChart(series, overall));
      bringIntoView(chart);
    };
    const { moved, precision, coverage } = series.total;
    const chooser = button(label, choose, {
      class: "bare",
      "aria-pressed": `${series === overall}`,
    });
    return [chooser, number(moved), percent(precision), percent(coverage)];
  }

  const rows = Object.entries(folders).map(([name, series]) => row(folder(name), series));
  const figures = table(
    ["Chart", "Filed", "Rightly", "Work saved"],
    [row("All folders", overall), ...rows],
  );
  return html.div({ class: "beside" }, chart, figures);
}

export async function insights({ ask }) {
  // The map can take a moment, and the rest does not wait for it.
  const map = html.div(muted("Drawing the map…"));
  ask("map")
    .then(folderMap, (error) => muted(sentence(error.message)))
    .then((content) => fill(map, content));
  return [
    heading("Insights", "How well the filing goes, and which folders look alike."),
    card(
      "Week by week",
      `“Filed rightly” is the share of its moves that you let stand. ${UNNOTICED} ` +
        "“Work saved” is the share of all the filing that it did for you.",
      trends(await ask("trends")),
    ),
    card(
      "Folder map",
      "Each dot is a recent message, and mail that is alike lies close together.",
      map,
    ),
  ];
}
