// What a person chooses for their own account, and the preview that helps them choose.

import { signOut } from "../lib/api.js";
import { button, confirmed, form, toast } from "../lib/controls.js";
import { fill, html } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { actions, card, field, folder, heading, input, muted, table } from "../lib/widgets.js";
import { link, switchOn } from "../parts/frame.js";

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

function power(page, on) {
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
    const { summary, filing } = await page.ask({ preview: { limit: PREVIEWED } });
    const rows = Object.entries(filing.folders)
      .filter(([name]) => name !== "INBOX")
      .map(([name, it]) => [
        folder(name),
        ...[it.messages, it.filed, it.wrongly_filed].map(number),
      ]);
    const starters = html.a({ href: link("backlog", page.account) }, "Start with a few folders");
    fill(
      result,
      summary.map((line) => html.p(line)),
      rows.length > 0
        ? table(["Folder", "Mail", "Rightly", "Wrongly"], rows)
        : html.p(starters, "."),
    ).focus({ preventScroll: true });
  };
  const lead = "Goes through your recent mail as if it were arriving now, and changes nothing.";
  return card("Preview", lead, actions(button("Show what it would do", look)), result);
}

function digest(page, at) {
  const time = input({ type: "time", required: true, value: at ?? "07:00" });
  const choose = async (chosen) => {
    await page.act({ prefer: { digest_at: chosen } });
    toast(chosen ? `The digest comes at ${chosen}.` : "No digest will come.");
  };
  return card(
    "Daily digest",
    "A message in your INBOX that lists what was filed and junked, so that a mistake does not go unseen.",
    html.p(at ? `It comes every day at ${at}.` : "You get none."),
    form(field("Time of day", time), at ? "Change the time" : "Send me one", () =>
      choose(time.value),
    ),
    at && actions(button("Stop the digest", () => choose(""))),
  );
}

function marks(page, current) {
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
    await page.act({ prefer: { mark: options.querySelector(":checked").value } });
    toast("Saved. It applies to new mail.");
  };
  const lead = "How your mail client is to show you what mailroost finds important.";
  return card("The mark on important mail", lead, form(options, "Save the mark", save));
}

export async function settings(page) {
  const part = async (name, draw) => {
    const box = html.div();
    await page.live(
      () => page.status[name],
      (value) => fill(box, draw(page, value)),
    );
    return box;
  };
  const leave = async () =>
    (await confirmed("Sign out?", "You will have to sign in again in this browser.", "Sign out")) &&
    signOut();
  return [
    heading("Settings", `For ${page.account}.`, button("Sign out of this browser", leave)),
    await part("on", power),
    preview(page),
    await part("digest_at", digest),
    await part("mark", marks),
  ];
}
