// Moves and undos that the owner asks for.

import { confirmed, toast } from "../lib/controls.js";
import { count } from "../lib/format.js";

/** More lessons than this are only counted. */
const LESSONS_SHOWN = 2;

/** Sends the request, and says what came of it: `success` and what it taught, or why not. */
export async function move(page, request, success, { undoable = false } = {}) {
  const { actions, done, skipped, lessons } = await page.act(request);
  const dropped = actions.find(({ state }) => state.dropped)?.state.dropped;
  const why = skipped[0]?.replace(/^#\d+: /, "") ?? dropped ?? "the server has yet to do it";
  const missed = actions.length - done + skipped.length;
  if (missed > 0) {
    const tally = done + missed > 1 ? `${done} done, ${missed} not done` : "Not done";
    return toast(`${tally}: ${why}.`, { failed: true });
  }
  const taught =
    lessons.length > LESSONS_SHOWN
      ? [`mailroost learned from ${lessons.length} of them.`]
      : lessons;
  const undo = undoable && (() => undoAction(page, actions[0].id));
  return toast([success(done, actions[0]), ...taught].join(" "), { undo });
}

export function undoAction(page, id) {
  const success = (_, { kind, folder }) =>
    kind === "undo" && folder ? `Undone: it is back in ${folder}.` : "Undone.";
  return move(page, { undo: { actions: [id], scope: {} } }, success);
}

export async function undoSweep(page, batch) {
  const consequence =
    "All the mail that it moved goes back to INBOX, unless you have moved it since.";
  if (!(await confirmed("Undo the whole sweep?", consequence, "Move it back"))) return;
  const success = (done) => `Returned ${count(done, "message")} to INBOX.`;
  await move(page, { undo: { actions: [], batch, scope: {} } }, success);
}

/** Ends the hold of this number. */
export const keepInInbox = (page, id) =>
  move(page, { undo: { actions: [id], scope: {} } }, () => "It stays in INBOX.", { undoable: true });
