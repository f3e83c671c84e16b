// One line of the journal, with the means to question and reverse it.

import { button, command, panel } from "../lib/controls.js";
import { html } from "../lib/dom.js";
import { clock, subject } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { actions, badge, envelope, folder, muted } from "../lib/widgets.js";
import { explanation } from "./explanation.js";
import { keepInInbox, move, undoAction, undoSweep } from "./moves.js";

const KINDS = {
  filed: { picture: "folder", deed: "Filed in", undoable: true },
  junked: { picture: "junk", deed: "Moved to", undoable: true },
  deferred: { picture: "later", deed: "Moved to", undoable: true },
  marked: { picture: "priority", deed: "Marked important", undoable: true },
  swept: { picture: "backlog", deed: "Swept into", undoable: true },
  correction: { picture: "move", deed: "You moved it to", undoable: true },
  undo: { picture: "undo", deed: "Returned to", deedInPlace: "Unmarked" },
  held: { picture: "later", deed: "Held in INBOX for" },
  snoozed: { picture: "waiting", deed: "You snoozed it in" },
  woken: { picture: "waiting", deed: "Brought back to", undoable: true },
  put_away: { picture: "waiting", deed: "Returned to", undoable: true },
  tidied: { picture: "backlog", deed: "You tidied mail into", aboutMany: "A tidy-up" },
  chosen: { picture: "rules", deed: "Your choice", undoable: true, aboutMany: "A sender" },
  unsubscribed: { picture: "senders", deed: "Unsubscribing", undoable: true, aboutMany: "A sender" },
  screened: { picture: "question", deed: "Waits in", undoable: true },
  muted: { picture: "later", deed: "Muted in", undoable: true },
  followed: { picture: "move", deed: "Moved along to", undoable: true },
  aged: { picture: "backlog", deed: "Moved to", undoable: true },
  ordered: { picture: "rules", deed: "You put it in", deedInPlace: "Your choice" },
  doubled: { picture: "alert", deed: "Left twice in" },
  edited: {
    picture: "rules",
    deed: "You changed the rule for",
    undoable: true,
    aboutMany: "A rule",
  },
  rated: { picture: "priority", deed: "You ranked it" },
  lesson: { picture: "lesson", deed: "You moved it to", deedInPlace: "Learned from you" },
};
const STATES = {
  pending: "Pending",
  waiting: "Waiting",
  undone: "Undone",
  corrected: "Corrected",
};
const DESTINATION_ROLES = ["inbox", "filed", "later", "junk"];

function outcome(record) {
  const { deed: done, deedInPlace } = KINDS[record.kind];
  const deed =
    record.state === "dry_run" ? `Would be ${done[0].toLowerCase()}${done.slice(1)}` : done;
  const state = record.state.dropped ? "Not done" : STATES[record.state];
  const isOver = ["done", "undone", "corrected"].includes(record.state);
  const hasLeft = isOver && record.folder && record.now_in && record.now_in !== record.folder;
  return html.div(
    { class: "outcome" },
    html.span(
      { class: "deed" },
      record.folder ? [deed, folder(record.folder)] : (deedInPlace ?? deed),
      record.mark && record.kind === "filed" && badge("warm", "Important"),
      state && badge("plain", state),
      hasLeft && html.span("now in ", folder(record.now_in)),
    ),
    html.bdi({ class: "reason" }, record.state.dropped ?? record.reason),
  );
}

export function recordRow(page, record) {
  const { picture, aboutMany } = KINDS[record.kind];
  const undoable = KINDS[record.kind].undoable || record.is_admission;
  const about = aboutMany ? record.reason : subject(record.subject);
  const isAboutMail = !aboutMany && record.message !== 0;
  const more = panel();
  const explain = () => page.ask({ explain: { query: `${record.id}` } });
  const keep = () => keepInInbox(page, record.id);

  async function correct(name) {
    const request = { correct: { record: record.id, folder: name } };
    await move(page, request, () => `Moved to ${name}.`, { undoable: true });
  }

  async function destinations() {
    const { now_in: places } = await explain();
    if (places.length === 0) return muted("It is no longer on the server.");
    const names = page.status.folders
      .filter(({ name, role }) => DESTINATION_ROLES.includes(role) && !places.includes(name))
      .map(({ name }) => name);
    return [
      muted("Where does it belong? mailroost moves it there and learns from that."),
      html.div(
        { class: "choices" },
        names.map((name) => button(folder(name), () => correct(name))),
      ),
    ];
  }

  async function reasons() {
    const undoAll = button("Undo the whole sweep", () => undoSweep(page, record.batch));
    const isSwept = record.batch && record.state === "done" && canMove;
    return [explanation(await explain()), isSwept && actions(undoAll)];
  }

  const canMove = !page.status.dry_run;
  const isWaiting = (kind) => record.kind === kind && record.state === "waiting";
  const canUndo = (undoable && ["done", "pending"].includes(record.state)) || isWaiting("snoozed") || isWaiting("ordered");
  const undo = () => undoAction(page, record.id);
  return html.li(
    { class: `record ${record.kind}`, tabindex: -1, ondismiss: more.ondismiss },
    html.span({ class: "emblem" }, icon(picture)),
    envelope(
      record.message === 0 ? { ...record, subject: aboutMany ?? "Old mail" } : record,
      html.time(`${clock(record.at)} · #${record.id}`),
    ),
    outcome(record),
    actions(
      canUndo && (canMove || aboutMany) && command("Undo", about, undo),
      isWaiting("held") && canMove && command("Keep in INBOX", about, keep),
      isAboutMail && canMove && more.disclosure("Move", about, destinations),
      isAboutMail && more.disclosure("Why", about, reasons),
    ),
    more.element,
  );
}
