// One line of the journal, with the means to question and reverse it.

import { fill, html } from "../lib/dom.js";
import { clock, sentence, subject } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { actions, badge, button, envelope, folder, muted } from "../lib/widgets.js";
import { explanation } from "./explanation.js";
import { move, undoSweep } from "./moves.js";

const KINDS = {
  filed: { picture: "folder", deed: "Filed in", undoable: true },
  junked: { picture: "junk", deed: "Moved to", undoable: true },
  deferred: { picture: "later", deed: "Moved to", undoable: true },
  marked: { picture: "priority", deed: "Marked important", undoable: true },
  swept: { picture: "backlog", deed: "Swept into", undoable: true },
  correction: { picture: "move", deed: "Corrected to", undoable: true },
  undo: { picture: "undo", deed: "Returned to", deedInPlace: "Unmarked" },
  held: { picture: "later", deed: "Held in INBOX for" },
  snoozed: { picture: "waiting", deed: "You snoozed it in" },
  woken: { picture: "waiting", deed: "Brought back to", undoable: true },
  put_away: { picture: "waiting", deed: "Returned to", undoable: true },
  tidied: { picture: "backlog", deed: "You tidied mail into", aboutMany: "A tidy-up" },
  chosen: { picture: "rules", deed: "Your choice", undoable: true, aboutMany: "A sender" },
  unsubscribed: { picture: "senders", deed: "Unsubscribing", aboutMany: "A sender" },
  lesson: { picture: "lesson", deed: "You moved it to", deedInPlace: "Learned from you" },
};
const STATES = {
  pending: "Pending",
  waiting: "Waiting",
  dry_run: "Dry run",
  undone: "Undone",
  corrected: "Corrected",
};
const DESTINATION_ROLES = ["inbox", "filed", "later", "junk"];

function outcome(record) {
  const { deed, deedInPlace = deed } = KINDS[record.kind];
  const state = record.state.dropped ? "Not done" : STATES[record.state];
  return html.div(
    { class: "outcome" },
    html.span(
      { class: "deed" },
      record.folder ? [deed, folder(record.folder)] : deedInPlace,
      record.mark && record.kind === "filed" && badge("warm", "Important"),
      state && badge("plain", state),
    ),
    html.bdi({ class: "reason", title: record.reason }, record.state.dropped ?? record.reason),
  );
}

export function recordRow(page, record) {
  const { ask, status } = page;
  const { picture, undoable, aboutMany } = KINDS[record.kind];
  const panel = html.div({ class: "panel", hidden: true });
  const named = (verb) => ({ class: "quiet", "aria-label": `${verb}: ${subject(record.subject)}` });

  // The row is replaced where it stands, so that nothing slides under the pointer.
  async function refresh() {
    const [fresh] = await ask({ log: { limit: 1, before: record.id + 1, scope: {} } });
    const replacement = recordRow(page, fresh ?? record);
    row.replaceWith(replacement);
    replacement.focus();
  }

  async function undo() {
    await move(ask, { undo: { actions: [record.id], scope: {} } }, () => "Undone.");
    await refresh();
  }

  async function keep() {
    await ask({ undo: { actions: [record.id], scope: {} } });
    await refresh();
  }

  async function correct(name) {
    await move(ask, { correct: { record: record.id, folder: name } }, () => `Moved to ${name}.`);
    await refresh();
  }

  async function destinations() {
    const { now_in: places } = await ask({ explain: { query: `${record.id}` } });
    if (places.length === 0) return muted("It is no longer on the server.");
    const names = status.folders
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
    const undoAll = () => undoSweep(ask, record.batch).then(page.redraw);
    return [
      explanation(record, await ask({ explain: { query: `${record.id}` } })),
      record.batch && record.state === "done" && actions(button("Undo the whole sweep", undoAll)),
    ];
  }

  function disclosure(verb, load) {
    const toggle = async (control) => {
      const opening = control.ariaExpanded === "false";
      if (opening) fill(panel, await load());
      row.querySelectorAll("[aria-expanded]").forEach((other) => (other.ariaExpanded = "false"));
      control.ariaExpanded = `${opening}`;
      panel.hidden = !opening;
    };
    return button(sentence(verb), toggle, { ...named(verb), "aria-expanded": "false" });
  }

  const isWaiting = (kind) => record.kind === kind && record.state === "waiting";
  const canUndo = (undoable && ["done", "pending"].includes(record.state)) || isWaiting("snoozed");
  const row = html.li(
    { class: `record ${record.kind}`, tabindex: -1 },
    html.span({ class: "emblem" }, icon(picture)),
    envelope(aboutMany ? { ...record, subject: aboutMany } : record, html.time(clock(record.at))),
    outcome(record),
    actions(
      canUndo && !status.dry_run && button("Undo", undo, named("Undo")),
      isWaiting("held") && button("Keep in INBOX", keep, named("Keep in INBOX")),
      !aboutMany && !status.dry_run && disclosure("Move", destinations),
      !aboutMany && disclosure("Why", reasons),
    ),
    panel,
  );
  return row;
}
