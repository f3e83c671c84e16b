// The plan of a sweep, and what has become of the last one.

import { button } from "../lib/controls.js";
import { fill, html } from "../lib/dom.js";
import { clock, count, day, number } from "../lib/format.js";
import { actions, card, envelope, folder, muted } from "../lib/widgets.js";
import { move, undoSweep } from "./moves.js";

const SHOWN = 3;

/** `unticked` has the keys of the boxes that the owner has cleared, in this plan or an earlier one. */
const tick = ({ unticked, recount }, key, ...label) => {
  const onchange = () => {
    unticked[box.checked ? "delete" : "add"](key);
    recount();
  };
  const box = html.input({ type: "checkbox", checked: !unticked.has(key), onchange });
  return { box, element: html.label({ class: "tick" }, box, label) };
};

/** One folder's part of a plan, in which the folder and each message can be unticked. */
function choice(name, { messages, samples: mails }, ticks) {
  const title = html.span({ class: "tally" }, folder(name), count(messages, "message"));
  const whole = tick(ticks, name, title);
  const rows = mails.map(([from, subject, uid]) => ({
    uid,
    ...tick(ticks, uid, envelope({ from, subject })),
  }));
  const list = (some) =>
    html.ul(
      { class: "samples" },
      some.map(({ element }) => html.li(element)),
    );
  const more = rows.slice(SHOWN);
  const unlisted = messages - rows.length;
  const left = () => rows.filter(({ box }) => !box.checked).map(({ uid }) => uid);
  return {
    name,
    left,
    chosen: () => (whole.box.checked ? messages - left().length : 0),
    element: html.li(
      { class: "offer share" },
      whole.element,
      muted("The least certain first:"),
      list(rows.slice(0, SHOWN)),
      more.length > 0 &&
        html.details(
          html.summary(`Show ${more.length} more`),
          list(more),
          unlisted > 0 && muted(`And ${number(unlisted)} that are more certain.`),
        ),
    ),
  };
}

function planned(page, { plan, messages, folders }, unticked) {
  if (messages === 0) return html.p("Nothing in INBOX belongs in another folder.");
  const shares = Object.entries(folders).map(([name, share]) => choice(name, share, { unticked, recount }));
  const confirm = button("", carryOut, { class: "primary" });

  function recount() {
    const chosen = shares.reduce((sum, share) => sum + share.chosen(), 0);
    confirm.textContent = `Move ${count(chosen, "message")}`;
    confirm.hidden = chosen === 0;
  }

  function carryOut() {
    const except = {
      folders: shares.filter((share) => share.chosen() === 0).map(({ name }) => name),
      messages: shares.flatMap((share) => share.left()),
    };
    return move(page, { sweep: { plan, except } }, (done) => `Moved ${count(done, "message")}.`);
  }

  recount();
  const offers = shares.map(({ element }) => element);
  return [html.ul({ class: "offers" }, offers), !page.status.dry_run && actions(confirm)];
}

function past(page, { batch, at, moved, pending, undone, in_place: inPlace }) {
  const parts = [
    moved > 0 && `${count(moved, "message")} moved`,
    pending > 0 && `${number(pending)} waiting for the server`,
    undone > 0 && `${number(undone)} put back`,
  ];
  const summary = parts.filter(Boolean).join(", ") || "nothing moved";
  const canUndo = inPlace + pending > 0 && !page.status.dry_run;
  return [
    html.p(`The last sweep (${day(at)}, ${clock(at)}): ${summary}.`),
    canUndo && actions(button("Undo the sweep", () => undoSweep(page, batch))),
  ];
}

export function sweep(page) {
  const [result, last] = [1, 2].map(() => html.div({ class: "result", tabindex: -1 }));
  const unticked = new Set();
  let lastBatch;
  let isBlank = false;

  async function plan() {
    const answer = await page.act({ plan_sweep: {} });
    isBlank = answer.messages === 0;
    fill(result, planned(page, answer, unticked)).focus({ preventScroll: true });
  }

  // A plan is spent once a sweep has begun, whether or not this page heard the answer.
  function showLast(sweep) {
    if (sweep?.batch !== lastBatch) fill(result);
    lastBatch = sweep?.batch;
    fill(last, sweep && past(page, sweep));
  }

  const lead = "Shows which old mail belongs in your folders. Nothing moves until you confirm it.";
  const element = card("Sweep", lead, last, actions(button("Plan a sweep", plan)), result);
  // A new folder or rule may have a use for what no earlier one had.
  const forgetBlank = () => isBlank && fill(result);
  return { element, showLast, forgetBlank };
}
