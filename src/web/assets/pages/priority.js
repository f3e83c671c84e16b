// Unread mail, the most important first.

import { command, toast } from "../lib/controls.js";
import { fill, html } from "../lib/dom.js";
import { day, sentence, subject } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import {
  actions,
  badge,
  empty,
  envelope,
  folder,
  heading,
  listing,
  muted,
} from "../lib/widgets.js";
import { pager, searchField } from "../parts/pager.js";

const STEP = 50;
const REASONS_SHOWN = 2;

function row(page, mail) {
  const rating = (verb, important, said) => {
    const rate = async () => {
      const say = (word) => page.act({ rate: { key: mail.key, important: word } });
      await say(important);
      toast(said, { undo: () => say(!important) });
    };
    return command(verb, subject(mail.subject), rate, mail.called_important !== important);
  };
  return html.li(
    { class: mail.stands_out ? "record unread marked" : "record unread", tabindex: -1 },
    html.span({ class: "emblem" }, icon(mail.stands_out ? "priority" : "senders")),
    envelope(mail, html.time(day(mail.arrived))),
    html.div(
      { class: "outcome" },
      html.span({ class: "deed" }, folder(mail.folder), mail.marked && badge("warm", "Marked")),
      html.bdi({ class: "reason" }, sentence(mail.reasons.slice(0, REASONS_SHOWN).join("; "))),
    ),
    actions(
      rating("Important", true, "Mail like this now ranks higher."),
      rating("Not important", false, "Mail like this now ranks lower."),
    ),
  );
}

export async function priority(page) {
  const list = () =>
    listing(
      ({ key }) => key,
      (mail) => row(page, mail),
    );
  const [first, rest, blank, standing] = [list(), list(), html.div(), muted()];
  const advice = "New mail is ranked here by what you tend to read, answer and flag.";
  const lists = html.div(first, rest);
  const search = searchField("Search unread mail", () => update());
  const pages = pager(lists, STEP, search, () => update());
  const load = async () =>
    pages.pick(
      await page.ask({ top: { limit: pages.limit() } }),
      (mail) => `${mail.from} ${mail.name} ${mail.subject} ${mail.folder}`,
    );
  const update = await page.live(load, (picked) => {
    const groups = Map.groupBy(picked.rows, (mail) => mail.stands_out);
    first.show("Read these first", groups.get(true) ?? []);
    rest.show("The rest", groups.get(false) ?? []);
    pages.draw(picked);
    const isEmpty = picked.rows.length === 0 && !picked.isMissed;
    fill(blank, isEmpty && empty("priority", "No recent mail is unread", advice));
    fill(standing, `mailroost has ${page.status.priority}.`);
  });
  const lead = "Unread mail of the last two weeks. Say what is important, and it learns from that.";
  return [heading("Priority", lead, search.element), blank, lists, pages.foot, standing];
}
