// What waits: open questions and snoozed mail, with the switch for snooze.

import { html } from "../lib/dom.js";
import { count, day } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { actions, button, card, envelope, folder, heading, muted } from "../lib/widgets.js";
import { move } from "../parts/moves.js";

const LIMIT = 50;
const ON = "Snooze is on. Drag a message to a folder below Snooze, and it comes back unread when it is due.";
const OFF = "Snooze is off. Switching it on creates a few folders, such as Snooze/Tomorrow.";

const section = (title, rows) =>
  rows.length > 0 && [html.h2({ class: "day" }, title), html.ul({ class: "rows" }, rows)];

function questionRow({ correspondent, subject, arrived, folder: name }) {
  return html.li(
    { class: "unread" },
    html.span({ class: "emblem" }, icon("question")),
    envelope({ from: correspondent, subject }, html.time(day(arrived))),
    html.span({ class: "deed" }, folder(name)),
  );
}

function snoozedRow({ ask, status, redraw }, record) {
  const undo = { undo: { actions: [record.id], scope: {} } };
  const cancel = () => move(ask, undo, () => "It is back where it was.").then(redraw);
  return html.li(
    { class: "unread" },
    html.span({ class: "emblem" }, icon("waiting")),
    html.div(envelope(record), html.bdi({ class: "reason" }, record.outlook)),
    actions(!status.dry_run && button("Cancel", cancel, { class: "quiet" })),
  );
}

function snoozeSwitch({ ask, status, redraw }) {
  const on = status.snooze_on;
  const flip = () => ask({ switch_snooze: { on: !on } }).then(redraw);
  const label = on ? "Switch off and bring everything back" : "Switch on";
  return card("Snooze", on ? ON : OFF, !status.dry_run && actions(button(label, flip)));
}

export async function waiting(page) {
  const limit = { limit: LIMIT };
  const answers = [page.ask({ questions: limit }), page.ask({ waiting: limit })];
  const [{ to_you: toYou, from_you: fromYou }, records] = await Promise.all(answers);
  const snoozed = records.filter(({ kind }) => kind === "snoozed");
  return [
    heading("Waiting", "Questions that have had no answer, and mail that you have snoozed."),
    snoozeSwitch(page),
    section("Waiting for your answer", toYou.map(questionRow)),
    section("You asked, and have had no reply", fromYou.map(questionRow)),
    toYou.length + fromYou.length === 0 && muted("No question is waiting for an answer."),
    section(
      `Snoozed: ${count(page.status.snoozed, "message")}`,
      snoozed.map((record) => snoozedRow(page, record)),
    ),
  ];
}
