// Bulk senders, and keeping, filing, blocking or leaving them.

import { button, command, panel, report, toast } from "../lib/controls.js";
import { fill, html, keyed } from "../lib/dom.js";
import { count, number, sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { actions, empty, folder, heading, muted, notice } from "../lib/widgets.js";
import { undoAction } from "../parts/moves.js";
import { pager, searchField } from "../parts/pager.js";
import { onceOn } from "../parts/switches.js";

const STEP = 50;
const FOLDERS_SHOWN = 3;

function exitLink(address, opened) {
  const { protocol, host, pathname } = new URL(address);
  if (!["https:", "mailto:"].includes(protocol)) return notice("bad", "That address is not safe.");
  const label = protocol === "https:" ? `Open ${host}` : `Write to ${pathname}`;
  return [
    muted("mailroost contacts no sender. Finish in your own browser or mail client."),
    html.a({ href: address, target: "_blank", rel: "noopener noreferrer", onclick: opened, onauxclick: opened }, label),
  ];
}

function senderRow(page, line) {
  const { sender, choice } = line;
  const more = panel();

  async function choose(chosen) {
    more.close();
    const { id, reason } = await page.act({ choose: { sender, choice: chosen } });
    toast(`${reason}.${onceOn(page)}`, { undo: () => undoAction(page, id) });
  }

  function folders() {
    const names = page.status.folders
      .filter(({ role, accepts_mail: accepts }) => role === "filed" && accepts)
      .map(({ name }) => name);
    const choices = names.map((name) => button(folder(name), () => choose({ file: name })));
    return [
      muted(names.length ? "Where is its new mail to go?" : "There is no folder to file in."),
      html.div({ class: "choices" }, choices),
    ];
  }

  const opened = () => page.act({ exited: { sender } }).catch(report);
  const exit = async () => exitLink((await page.ask({ exit: { sender } })).address, opened);
  const option = (verb, chosen, possible = true) =>
    command(verb, sender, () => choose(chosen), possible && choice !== chosen);
  const remarks = sentence(line.remarks.join("; "));
  return html.li(
    { class: "record bulk", tabindex: -1, ondismiss: more.ondismiss },
    html.span({ class: "emblem" }, icon("senders")),
    html.div(
      { class: "envelope" },
      html.bdi({ class: "subject" }, sender),
      html.span(
        { class: "sender" },
        `${count(line.messages, "message")}, ${number(line.read)} read`,
      ),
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
      option("Keep", "keep"),
      more.disclosure("File", sender, folders),
      option("Block", "block", line.can_block),
      more.disclosure("Unsubscribe", sender, exit, line.can_unsubscribe),
      option("Reset", "forget"),
    ),
    more.element,
  );
}

export async function senders(page) {
  const [list, blank] = [html.ul({ class: "rows" }), html.div()];
  const advice = "Newsletters and lists are shown here.";
  const search = searchField("Search the senders", () => update());
  const pages = pager(list, STEP, search, () => update());
  const load = async () =>
    pages.pick(await page.ask({ senders: { limit: pages.limit() } }), ({ sender }) => sender);
  const update = await page.live(load, (picked) => {
    keyed(
      list,
      picked.rows,
      ({ sender }) => sender,
      (line) => senderRow(page, line),
    );
    pages.draw(picked);
    const isEmpty = picked.rows.length === 0 && !picked.isMissed;
    fill(blank, isEmpty && empty("senders", "No bulk mail has come lately", advice));
  });
  const lead = "Who sends you bulk mail, with the most unread first.";
  return [heading("Senders", lead, search.element), blank, list, pages.foot];
}
