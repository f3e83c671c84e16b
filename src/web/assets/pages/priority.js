// Unread mail, the most important first.

import { html } from "../lib/dom.js";
import { count, day, sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { badge, empty, envelope, folder, heading, muted } from "../lib/widgets.js";

const LIMIT = 50;

function row(mail, place) {
  return html.li(
    { class: "unread" },
    html.span({ class: "emblem" }, place + 1),
    html.div(
      envelope(mail, html.time(day(mail.arrived))),
      html.bdi({ class: "reason" }, sentence(mail.reasons.join("; "))),
    ),
    html.span({ class: "deed" }, mail.marked && badge("warm", "Important"), folder(mail.folder)),
  );
}

function heldRow(record) {
  const why = `Held because ${record.reason}. It is filed ${record.until}.`;
  return html.li(
    { class: "unread held" },
    html.span({ class: "emblem" }, icon("later")),
    html.div(envelope(record, html.time(day(record.at))), html.bdi({ class: "reason" }, why)),
    html.span({ class: "deed" }, folder(record.folder)),
  );
}

export async function priority({ ask, status }) {
  const limit = { limit: LIMIT };
  const [unread, waiting] = await Promise.all([ask({ top: limit }), ask({ waiting: limit })]);
  const held = waiting.filter(({ kind }) => kind === "held");
  const advice = "New mail is ranked here by what you tend to read, answer and flag.";
  return [
    heading("Priority", "Recent unread mail, with what you are likeliest to act on first."),
    unread.length
      ? html.ol({ class: "rows" }, unread.map(row))
      : empty("priority", "No recent mail is unread", advice),
    muted(`${sentence(status.priority)}.`),
    held.length > 0 && [
      html.h2({ class: "day" }, `Waiting in INBOX: ${count(status.waiting, "message")}`),
      html.ul({ class: "rows" }, held.reverse().map(heldRow)),
    ],
  ];
}
