// What mailroost has done and learned, newest first.

import { newestOnly } from "../lib/api.js";
import { debounced, fill, html } from "../lib/dom.js";
import { count, day } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { button, empty, heading, input, report } from "../lib/widgets.js";
import { recordRow } from "../parts/record.js";
import { totals } from "../parts/trend-chart.js";

const PAGE_SIZE = 50;

const nothingYet = () =>
  empty(
    "lesson",
    "Nothing has happened yet",
    "In your mail client, drag two or three messages of one kind into a folder. ",
    "mailroost learns from that, and files the next one for you. Or start with ",
    html.a({ href: "#page=backlog" }, "folders for newsletters, receipts and notifications"),
    ".",
  );

const noMatch = () =>
  empty("search", "No match", "Search looks at the sender, subject, folder and rule.");

export async function activity(page) {
  const list = html.div({ id: "records" });
  const found = html.p({ class: "for-readers", role: "status" });
  const older = button("Show older", () => load(shown.at(-1).id), { class: "older" });
  const news = button("Show new activity", page.redraw, { class: "primary news", hidden: true });
  const search = input({
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the activity",
    oninput: debounced(() => load().catch(report)),
  });
  let shown = [];

  const log = (limit, before) =>
    page.ask({ log: { limit, before, search: search.value.trim(), scope: {} } });

  const load = newestOnly(
    (before) => log(PAGE_SIZE, before),
    (records, before) => {
      if (!before) {
        shown = [];
        news.hidden = true;
        fill(list, records.length === 0 && (search.value ? noMatch() : nothingYet()));
      }
      records.reverse().forEach(append);
      older.hidden = records.length < PAGE_SIZE;
      found.textContent = `${count(shown.length, "action")} shown`;
    },
  );

  function append(record) {
    if (shown.length === 0 || day(shown.at(-1).at) !== day(record.at)) {
      list.append(html.h2({ class: "day" }, day(record.at)), html.ul({ class: "rows" }));
    }
    list.lastChild.append(recordRow(page, record));
    shown.push(record);
  }

  // New rows wait for a click. Arriving unasked, they would put another Undo under the pointer.
  page.watch(async () => {
    if (search.value || !news.hidden) return;
    const [newest] = await log(1);
    if (search.value || newest?.id === shown[0]?.id) return;
    if (shown.length === 0) page.redraw();
    else news.hidden = false;
  });

  const [{ overall }] = await Promise.all([page.ask("trends"), load()]);
  return [
    heading(
      "Activity",
      "What was filed, junked and marked, and why.",
      html.div({ class: "search", role: "search" }, icon("search"), search),
    ),
    shown.length > 0 && totals(overall),
    found,
    news,
    list,
    older,
  ];
}
