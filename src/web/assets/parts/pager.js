// A search field and "Show more", for a list that the daemon gives up to a limit.

import { button, report } from "../lib/controls.js";
import { debounced, fill, html } from "../lib/dom.js";
import { folded, number } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { input, muted } from "../lib/widgets.js";

/** The most rows that the daemon gives. */
const MOST = 5000;

/** Its text is kept in the tab's history, so it outlasts a reload. */
export function searchField(label, onchange) {
  const text = input({
    type: "search",
    placeholder: "Search",
    "aria-label": label,
    value: history.state?.search ?? "",
    oninput: debounced(() => {
      history.replaceState({ search: text.value }, "");
      onchange().catch(report);
    }),
  });
  return { text, element: html.div({ class: "search", role: "search" }, icon("search"), text) };
}

/** Shows more rows, and puts the focus on the first of them. */
export async function extend(list, update) {
  const shown = list.querySelectorAll("li.record").length;
  await update();
  list.querySelectorAll("li.record")[shown]?.focus();
}

/** One list's share of a page. `list` is the element that holds its rows. */
export function pager(list, step, search, update) {
  let shown = step;
  const foot = html.div({ class: "older" });
  const words = () => folded(search.text.value).split(/\s+/).filter(Boolean);
  const more = button("Show more", () => {
    shown += step * 4;
    return extend(list, update);
  });
  return {
    foot,
    limit: () => (words().length > 0 ? MOST : Math.min(shown + 1, MOST)),
    /** Resolves what is to be shown of `all`. `text` gives what a row is found by. */
    pick(all, text) {
      const found = all.filter((it) => words().every((word) => folded(text(it)).includes(word)));
      const note = all.length >= MOST ? `Only the first ${number(MOST)} were looked at.` : "";
      const isMissed = all.length > 0 && found.length === 0;
      return { rows: found.slice(0, shown), hasMore: found.length > shown, note, isMissed };
    },
    draw: ({ hasMore, note, isMissed }) =>
      fill(foot, isMissed && muted("No match."), note && muted(note), hasMore && more),
  };
}
