// What mailroost has done and learned, newest first.

import { button } from "../lib/controls.js";
import { fill, html, keyed } from "../lib/dom.js";
import { count, day } from "../lib/format.js";
import { empty, heading, listing } from "../lib/widgets.js";
import { link } from "../parts/frame.js";
import { extend, searchField } from "../parts/pager.js";
import { recordRow } from "../parts/record.js";
import { totals } from "../parts/trend-chart.js";

const PAGE_SIZE = 50;

const nothingYet = (account) =>
  empty(
    "lesson",
    "Nothing has happened yet",
    "In your mail client, drag two or three messages of one kind into a folder. ",
    "mailroost learns from that, and files the next one for you. Or start with ",
    html.a(
      { href: link("backlog", account) },
      "folders for newsletters, receipts and notifications",
    ),
    ".",
  );

const noMatch = () =>
  empty(
    "search",
    "No match",
    "Search looks for every word in the sender, subject, folder and rule.",
  );

export async function activity(page) {
  const [tiles, days, blank] = [html.div(), html.div(), html.div()];
  const found = html.p({ class: "for-readers", role: "status" });
  const older = button("Show older", showOlder, { class: "older" });
  const news = button("Show new activity", showNews, { class: "primary news" });
  const { text: search, element: searchBox } = searchField("Search the activity", start);

  // New rows wait for a click. Arriving unasked, they would put another Undo under the pointer.
  let range = { limit: PAGE_SIZE };

  const log = (part) =>
    page.ask({ log: { ...part, search: search.value, brief: true, scope: {} } });

  async function load() {
    const asked = range;
    const [records, [newest]] = await Promise.all([log(asked), log({ limit: 1 })]);
    if (records.length > 0) asked.before ??= records.at(-1).id + 1;
    const [hasNews, hasOlder] = [newest?.id >= asked.before, records.length === asked.limit];
    return { records: records.reverse(), hasNews, hasOlder, isSearch: search.value !== "" };
  }

  function draw({ records, hasNews, hasOlder, isSearch }) {
    const row = (record) => recordRow(page, record);
    keyed(
      days,
      [...Map.groupBy(records, ({ at }) => day(at))],
      ([title]) => title,
      () => listing(({ id }) => id, row),
      (list, [title, ofDay]) => list.show(title, ofDay),
    );
    fill(blank, records.length === 0 && (isSearch ? noMatch() : nothingYet(page.account)));
    [news.hidden, older.hidden] = [!hasNews, !hasOlder];
    found.textContent = `${count(records.length, "action")} shown`;
  }

  function start() {
    range = { limit: PAGE_SIZE };
    return update();
  }

  function showOlder() {
    range.limit += PAGE_SIZE;
    return extend(days, update);
  }

  async function showNews() {
    await start();
    days.querySelector("li")?.focus();
  }

  const drawTiles = ({ overall }) => fill(tiles, overall.total.moved > 0 && totals(overall));
  const [update] = await Promise.all([
    page.live(load, draw),
    page.live(() => page.ask("trends"), drawTiles),
  ]);
  return [
    heading("Activity", "What was filed, junked and marked, and why.", searchBox),
    tiles,
    found,
    news,
    blank,
    days,
    older,
  ];
}
