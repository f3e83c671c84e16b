// What waits: open questions, held mail and snoozed mail, with the switch for snooze.

import { button, command, confirmed, toast } from "../lib/controls.js";
import { fill, html } from "../lib/dom.js";
import { count, day, subject } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { actions, card, envelope, folder, heading, listing, muted } from "../lib/widgets.js";
import { ownZone } from "../parts/frame.js";
import { keepInInbox, undoAction } from "../parts/moves.js";
import { pager, searchField } from "../parts/pager.js";

const STEP = 8;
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

function questionRow(page, { key, correspondent: from, subject: title, arrived: at, folder: name }) {
  const dismiss = (on) => page.act({ dismiss: { key, on } });
  const settle = async () => {
    await dismiss(true);
    toast("It needs no answer.", { undo: () => dismiss(false) });
  };
  const place = html.span({ class: "deed" }, folder(name));
  return row("question", { from, subject: title, at }, place, command("Dismiss", subject(title), settle));
}

function waitingRow(page, record) {
  const [picture, verb, cancel] =
    record.kind === "held"
      ? ["later", "Keep in INBOX", () => keepInInbox(page, record.id)]
      : ["waiting", "Bring back", () => undoAction(page, record.id)];
  const control = !page.status.dry_run && command(verb, subject(record.subject), cancel);
  return row(picture, record, html.bdi({ class: "reason" }, record.outlook), control);
}

function snoozeSwitch(page, on) {
  const flip = async () => {
    const consequence = "All snoozed mail comes back to INBOX now.";
    if (on && !(await confirmed("Switch snooze off?", consequence, "Bring it all back"))) return;
    await page.act({ prefer: { snooze: !on, ...ownZone(page) } });
  };
  const control = !page.status.dry_run && actions(button(on ? "Switch off" : "Switch on", flip));
  return card("Snooze", on ? ON : OFF, control);
}

export async function waiting(page) {
  const search = searchField("Search what waits", () => update());
  const part = (key, build) => {
    const list = listing(key, (it) => build(page, it));
    return { list, pages: pager(list, STEP, search, () => update()) };
  };
  const parts = [
    part(({ id }) => id, waitingRow),
    part(({ id }) => id, waitingRow),
    part(({ key }) => key, questionRow),
    part(({ key }) => key, questionRow),
  ];
  const [blank, snooze] = [html.div(), html.div()];

  async function load() {
    const wanted = { limit: Math.max(...parts.map(({ pages }) => pages.limit())) };
    const [all, open] = await Promise.all([page.ask({ waiting: wanted }), page.ask({ questions: wanted })]);
    const ofKind = (which) => all.filter(({ kind }) => kind === which);
    const text = (it) => `${it.from ?? it.correspondent} ${it.name ?? ""} ${it.subject}`;
    const lists = [
      [`In INBOX until read: ${count(page.status.waiting, "message")}`, ofKind("held").reverse()],
      [`Snoozed: ${count(page.status.snoozed, "message")}`, ofKind("snoozed")],
      ["Waiting for your answer", open.to_you],
      ["You asked, and have had no reply", open.from_you],
    ];
    return lists.map(([title, rows], at) => ({ title, ...parts[at].pages.pick(rows, text), isMissed: false }));
  }
  const update = await page.live(load, (lists) => {
    lists.forEach((picked, at) => {
      parts[at].list.show(picked.title, picked.rows);
      parts[at].pages.draw(picked);
    });
    const nothing = search.text.value ? "No match." : "Nothing is waiting.";
    fill(blank, lists.every(({ rows }) => rows.length === 0) && muted(nothing));
  });
  await page.live(
    () => page.status.snooze_on,
    (on) => fill(snooze, snoozeSwitch(page, on)),
  );
  const lead = "Mail that is filed once you have read it, snoozed mail, and questions with no answer yet.";
  const lists = parts.map(({ list, pages }) => [list, pages.foot]);
  return [heading("Waiting", lead, search.element), snooze, blank, lists];
}
