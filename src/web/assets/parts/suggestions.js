// Folders that mailroost offers to create.

import { button, form } from "../lib/controls.js";
import { fill, html } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { actions, card, details, envelope, field, folder, input, muted } from "../lib/widgets.js";
import { onceOn } from "./switches.js";

function suggestion(page, { name, clauses, count: messages, samples }) {
  const box = html.li({ class: "offer" });
  const text = input({ value: name, required: true });
  const accept = async () => {
    const { rules } = await page.act({ accept: { folder: text.value, clauses } });
    const next = `New mail goes here.${onceOn(page)} Plan a sweep to move the old.`;
    fill(box, html.h3(folder(rules[0].folder)), muted(next));
  };
  return fill(
    box,
    html.h3(name),
    muted(messages > 0 ? count(messages, "message") : "For mail to come"),
    html.ul(
      { class: "samples" },
      samples.map((mail) => html.li(envelope(mail))),
    ),
    details(clauses.map((clause) => html.code(clause))),
    form(field("Folder name", text), "Create folder", accept),
  );
}

export function suggestions(page) {
  const result = html.div({ class: "result", tabindex: -1 });
  const look = async () => {
    const offers = (await page.ask("suggest")).map((topic) => suggestion(page, topic));
    const none = html.p("INBOX has no large, steady topic without a folder.");
    fill(result, offers.length ? html.ul({ class: "offers" }, offers) : none);
    result.focus({ preventScroll: true });
  };
  const lead = "Offers folders for newsletters, receipts and notifications, and for large topics.";
  return card("Suggested folders", lead, actions(button("Suggest folders", look)), result);
}
