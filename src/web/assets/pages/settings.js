// What a person chooses for their own account, and the preview that helps them choose.

import { button, form, toast } from "../lib/controls.js";
import { fill, html } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { actions, card, envelope, field, folder, heading, input, muted, table } from "../lib/widgets.js";
import { link, ownZone, switchOn } from "../parts/frame.js";
import { ageing, muting, onceOn, screening, zone } from "../parts/switches.js";

const PREVIEWED = 10000;
const ON = "mailroost is on. It files new mail, moves spam to Junk and marks what is important.";
const OFF = "mailroost is off. It learns from how you file, and moves nothing by itself.";
const MARKS = [
  ["\\Flagged", "A flag or star", "Every mail client shows it, just as it shows your own flags."],
  [
    "$label1",
    "Thunderbird's tag “Important”",
    "Thunderbird on a computer shows the message in red. Most other clients show nothing.",
  ],
  ["$Important", "The standard keyword", "Few clients show it. It is for filters and searches."],
  ["", "No mark", "Important mail still comes first on the Priority page."],
];

function power(page) {
  const { on } = page.status;
  const switchOff = async () => {
    await page.act({ prefer: { on: false } });
    toast("mailroost is off.");
  };
  const control = on
    ? button("Switch off", switchOff)
    : button("Switch on", () => switchOn(page), { class: "primary" });
  return card("On or off", on ? ON : OFF, actions(control));
}

function preview(page) {
  const result = html.div({ class: "result", tabindex: -1 });
  const look = async () => {
    const report = await page.ask({ preview: { limit: PREVIEWED } });
    const rows = Object.entries(report.filing.folders)
      .filter(([name]) => name !== "INBOX")
      .map(([name, it]) => [folder(name), ...[it.filed, it.wrongly_filed, it.from_inbox].map(number)]);
    const starters = html.a({ href: link("backlog", page.account) }, "Create the starter folders");
    const junked = report.good_junked.map((mail) => html.li(envelope(mail)));
    fill(
      result,
      report.summary.map((line) => html.p(line)),
      rows.length > 0 && table(["Folder", "Rightly", "Wrongly", "From INBOX"], rows),
      junked.length > 0 && [
        html.p("It would have junked these, which you have not:"),
        html.ul({ class: "samples" }, junked),
      ],
      report.supposed.length > 0 && html.p(starters, "."),
    ).focus({ preventScroll: true });
  };
  const lead = "Goes through your recent mail as if it were arriving now, and changes nothing.";
  return card("Preview", lead, actions(button("Show what it would do", look)), result);
}

function digest(page) {
  const { digest_at: at, time_zone: place } = page.status;
  const time = input({ type: "time", required: true, value: at ?? "07:00" });
  const choose = async (chosen) => {
    const status = await page.act({ prefer: { digest_at: chosen, ...ownZone(page) } });
    toast(status.digest_at ? `The digest comes at ${chosen}.${onceOn(page)}` : "No digest will come.");
  };
  return card(
    "Daily digest",
    "A message in your INBOX that shows what was filed and junked, so that a mistake does not go unseen.",
    html.p(at ? `It comes at ${at} (${place}) on each day with news.${onceOn(page)}` : "You get none."),
    form(field("Time of day", time), at ? "Change the time" : "Send me one", () =>
      choose(time.value),
    ),
    at && actions(button("Stop the digest", () => choose(""))),
  );
}

function marks(page) {
  const current = page.status.mark;
  const isKnown = MARKS.some(([mark]) => mark === current);
  const option = ([mark, name, shownBy]) =>
    html.label(
      { class: "tick" },
      html.input({ type: "radio", name: "mark", value: mark, checked: mark === current }),
      html.div(name, muted(shownBy)),
    );
  const options = html.div(
    { class: "stack", role: "radiogroup", "aria-label": "Mark" },
    [...MARKS, ...(isKnown ? [] : [[current, current, "The keyword that is in use now."]])].map(
      option,
    ),
  );
  const save = async () => {
    await page.act({ prefer: { mark: options.querySelector(":checked").value } }).catch((error) => {
      options.closest("form").reset();
      throw error;
    });
    toast("Saved. It applies to new mail.");
  };
  const lead = "How your mail client is to show you what mailroost finds important.";
  return card("The mark on important mail", lead, form(options, "Save the mark", save));
}

export async function settings(page) {
  /** It is drawn anew only when what it shows of the status changes, so that no other form loses its text. */
  const part = async (draw, shown) => {
    const box = html.div();
    await page.live(
      () => shown(page.status),
      () => fill(box, draw(page)),
    );
    return box;
  };
  return [
    heading("Settings", `For ${page.account}.`),
    await part(power, (it) => it.on),
    preview(page),
    await part(digest, (it) => [it.digest_at, it.time_zone, it.on]),
    await part(marks, (it) => it.mark),
    await part(screening, (it) => it.screen),
    await part(muting, (it) => it.mute),
    await part(ageing, (it) => it.folders.map((one) => [one.name, one.archive_after])),
    await part(zone, (it) => it.time_zone),
  ];
}
