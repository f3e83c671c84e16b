// What waits: open questions, held mail and snoozed mail, with the switch for snooze.

import { button, command, confirmed } from "../lib/controls.js";
import { fill, html } from "../lib/dom.js";
import { count, day, subject } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { actions, card, envelope, folder, heading, listing, muted } from "../lib/widgets.js";
import { undoAction } from "../parts/moves.js";

const LIMIT = { limit: 50 };
const ON =
  "Snooze is on. Drag a message to a folder below Snooze, and it comes back unread when it is due.";
const OFF = "Snooze is off. Switching it on creates a few folders, such as Snooze/Tomorrow.";

const row = (picture, mail, outcome, ...buttons) =>
  html.li(
    { class: "record", tabindex: -1 },
    html.span({ class: "emblem" }, icon(picture)),
    envelope(mail, html.time(day(mail.at))),
    html.div({ class: "outcome" }, outcome),
    actions(buttons),
  );

const questionRow = ({ correspondent: from, subject, arrived: at, folder: name }) =>
  row("question", { from, subject, at }, html.span({ class: "deed" }, folder(name)));

function waitingRow(page, record) {
  const [picture, verb, cancel] =
    record.kind === "held"
      ? ["later", "Keep in INBOX", () => page.act({ undo: { actions: [record.id], scope: {} } })]
      : ["waiting", "Bring back", () => undoAction(page, record.id)];
  const control = !page.status.dry_run && command(verb, subject(record.subject), cancel);
  return row(picture, record, html.bdi({ class: "reason" }, record.outlook), control);
}

function snoozeSwitch(page, on) {
  const flip = async () => {
    const consequence = "All snoozed mail comes back to INBOX now.";
    if (on && !(await confirmed("Switch snooze off?", consequence, "Bring it all back"))) return;
    await page.act({ prefer: { snooze: !on } });
  };
  const control = !page.status.dry_run && actions(button(on ? "Switch off" : "Switch on", flip));
  return card("Snooze", on ? ON : OFF, control);
}

export async function waiting(page) {
  const questions = () => listing(JSON.stringify, questionRow);
  const records = () =>
    listing(
      ({ id }) => id,
      (record) => waitingRow(page, record),
    );
  const [toYou, fromYou, held, snoozed] = [questions(), questions(), records(), records()];
  const [blank, snooze] = [html.div(), html.div()];
  const load = () => Promise.all([page.ask({ questions: LIMIT }), page.ask({ waiting: LIMIT })]);
  await page.live(load, ([{ to_you: asked, from_you: asking }, all]) => {
    const ofKind = (wanted) => all.filter(({ kind }) => kind === wanted);
    toYou.show("Waiting for your answer", asked);
    fromYou.show("You asked, and have had no reply", asking);
    held.show(
      `In INBOX until read: ${count(page.status.waiting, "message")}`,
      ofKind("held").reverse(),
    );
    snoozed.show(`Snoozed: ${count(page.status.snoozed, "message")}`, ofKind("snoozed"));
    fill(blank, asked.length + asking.length + all.length === 0 && muted("Nothing is waiting."));
  });
  await page.live(
    () => page.status.snooze_on,
    (on) => fill(snooze, snoozeSwitch(page, on)),
  );
  const lead =
    "Questions with no answer yet, mail that is filed once you have read it, and snoozed mail.";
  return [heading("Waiting", lead), blank, toYou, fromYou, held, snoozed, snooze];
}
