// Bulk senders, and keeping, filing, blocking or leaving them.

import { fill, html } from "../lib/dom.js";
import { count, number, sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { actions, button, empty, folder, heading, muted, notice } from "../lib/widgets.js";

const LIMIT = 100;
const FOLDERS_SHOWN = 3;

function exitLink(address) {
  const { protocol, host, pathname } = new URL(address);
  if (!["https:", "mailto:"].includes(protocol)) return notice("bad", "That address is not safe.");
  const label = protocol === "https:" ? `Open ${host}` : `Write to ${pathname}`;
  return [
    muted("mailroost contacts no sender. Finish in your own browser or mail client."),
    html.a({ href: address, target: "_blank", rel: "noopener noreferrer" }, label),
  ];
}

function senderRow(page, line) {
  const { ask, status } = page;
  const { sender, choice } = line;
  const panel = html.div({ class: "panel", hidden: true });
  const open = (...content) => (fill(panel, content).hidden = false);
  const control = (verb, action) =>
    button(verb, action, { class: "quiet", "aria-label": `${verb}: ${sender}` });

  // The row is replaced where it stands, so that nothing slides under the pointer.
  async function choose(chosen) {
    await ask({ choose: { sender, choice: chosen } });
    const lines = await ask({ senders: { limit: LIMIT } });
    const replacement = senderRow(page, lines.find((it) => it.sender === sender) ?? line);
    row.replaceWith(replacement);
    replacement.focus();
  }

  function offerFolders() {
    const names = status.folders
      .filter(({ role, accepts_mail: accepts }) => role === "filed" && accepts)
      .map(({ name }) => name);
    const choices = names.map((name) => button(folder(name), () => choose({ file: name })));
    open(
      muted(names.length ? "Where is its new mail to go?" : "There is no folder to file in."),
      html.div({ class: "choices" }, choices),
    );
  }

  async function unsubscribe() {
    open(exitLink((await ask({ unsubscribe: { sender } })).address));
  }

  const remarks = sentence(line.remarks.join("; "));
  const row = html.li(
    { class: "record bulk", tabindex: -1 },
    html.span({ class: "emblem" }, icon("senders")),
    html.div(
      { class: "envelope" },
      html.bdi({ class: "subject", title: sender }, sender),
      html.span({ class: "sender" }, `${count(line.messages, "message")}, ${number(line.read)} read`),
    ),
    html.div(
      { class: "outcome" },
      html.span(
        { class: "deed" },
        line.folders.slice(0, FOLDERS_SHOWN).map(([name]) => folder(name)),
      ),
      line.still_coming > 0 ? notice("bad", remarks) : html.bdi({ class: "reason" }, remarks),
    ),
    actions(
      choice !== "keep" && control("Keep", () => choose("keep")),
      control("File", offerFolders),
      line.can_block && choice !== "block" && control("Block", () => choose("block")),
      choice !== "forget" && control("Forget", () => choose("forget")),
      line.can_unsubscribe && control("Unsubscribe", unsubscribe),
    ),
    panel,
  );
  return row;
}

export async function senders(page) {
  const lines = await page.ask({ senders: { limit: LIMIT } });
  const rows = lines.map((line) => senderRow(page, line));
  return [
    heading("Senders", "Who sends you bulk mail, with the most unread first."),
    rows.length
      ? html.ul({ class: "rows" }, rows)
      : empty("senders", "No bulk mail has come lately", "Newsletters and lists are shown here."),
  ];
}
