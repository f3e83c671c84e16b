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

const LIMIT = 50;
const REASONS_SHOWN = 2;

function row(page, mail) {
  const rating = (verb, important, said) => {
    const rate = async () => {
      await page.act({ rate: { key: mail.key, important } });
      toast(said);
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
  await page.live(
    () => page.ask({ top: { limit: LIMIT } }),
    (unread) => {
      const groups = Map.groupBy(unread, (mail) => mail.stands_out);
      first.show("Read these first", groups.get(true) ?? []);
      rest.show("The rest", groups.get(false) ?? []);
      fill(blank, unread.length === 0 && empty("priority", "No recent mail is unread", advice));
      fill(standing, `mailroost has ${page.status.priority}.`);
    },
  );
  const lead = "Recent unread mail. Say what is important, and it learns from that.";
  return [heading("Priority", lead), blank, first, rest, standing];
}
