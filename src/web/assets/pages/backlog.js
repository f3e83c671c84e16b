// Help with the mail that has piled up in INBOX: new folders for it, and a sweep into them.

import { fill, html } from "../lib/dom.js";
import { count } from "../lib/format.js";
import {
  actions,
  button,
  card,
  envelope,
  field,
  folder,
  form,
  heading,
  input,
  muted,
  toast,
} from "../lib/widgets.js";
import { move, undoSweep } from "../parts/moves.js";

/** By account. Reading a large INBOX takes minutes, so its results outlast a look at other pages. */
const kept = new Map();
const SHOWN = 3;

const samples = (mails) =>
  html.ul(
    { class: "samples" },
    mails.map((mail) => html.li(envelope(mail))),
  );

/** Replaces a step's content, and takes the focus along from the button that has gone. */
function advance(box, ...content) {
  fill(box, content).focus({ preventScroll: true });
}

function suggestion(ask, { name, clauses, count: messages, samples: mails }) {
  const box = html.li({ class: "offer", tabindex: -1 });
  const text = input({ value: name, required: true });
  const accept = async () => {
    const chosen = text.value.trim();
    await ask({ accept: { folder: chosen, clauses } });
    toast(`${chosen} has its rule.`);
    advance(
      box,
      html.h3(folder(chosen)),
      muted("New mail goes here. Plan a sweep to move the old."),
    );
  };
  return fill(
    box,
    html.h3(count(messages, "message")),
    clauses.map((clause) => html.code(clause)),
    samples(mails),
    form(field("Folder name", text), "Create folder", accept),
  );
}

function suggestions(ask) {
  const result = html.div({ class: "result", tabindex: -1 });
  const look = async () => {
    const found = await ask("suggest");
    advance(
      result,
      found.length
        ? html.ul(
            { class: "offers" },
            found.map((topic) => suggestion(ask, topic)),
          )
        : html.p("INBOX has no large, steady topic without a folder."),
    );
  };
  const lead = "Offers folders for newsletters, receipts and notifications, and for large topics.";
  return card("Suggested folders", lead, actions(button("Suggest folders", look)), result);
}

const tick = (onchange, ...label) => {
  const box = html.input({ type: "checkbox", checked: true, onchange });
  return { box, element: html.label({ class: "tick" }, box, label) };
};

/** One folder's part of a plan, in which the folder and each message can be unticked. */
function choice(name, { messages, samples: mails }, onchange) {
  const whole = tick(onchange, html.h3(folder(name), count(messages, "message")));
  const rows = mails.map(([from, subject, uid]) => ({
    uid,
    ...tick(onchange, envelope({ from, subject })),
  }));
  const list = (some) =>
    html.ul(
      { class: "samples" },
      some.map(({ element }) => html.li(element)),
    );
  const more = rows.slice(SHOWN);
  const left = () => rows.filter(({ box }) => !box.checked).map(({ uid }) => uid);
  return {
    name,
    left,
    chosen: () => (whole.box.checked ? messages - left().length : 0),
    element: html.li(
      { class: "offer" },
      whole.element,
      muted("The least certain first:"),
      list(rows.slice(0, SHOWN)),
      more.length > 0 && html.details(html.summary(`Show ${more.length} more`), list(more)),
    ),
  };
}

function sweep(ask) {
  const result = html.div({ class: "result", tabindex: -1 });

  async function plan() {
    const { plan: number, messages, folders } = await ask({ plan_sweep: {} });
    if (messages === 0)
      return advance(result, html.p("Nothing in INBOX belongs in another folder."));
    const shares = Object.entries(folders).map(([name, share]) => choice(name, share, recount));
    const confirm = button("", () => carryOut(number, shares), { class: "primary" });
    function recount() {
      const chosen = shares.reduce((sum, share) => sum + share.chosen(), 0);
      confirm.textContent = `Move ${count(chosen, "message")}`;
      confirm.hidden = chosen === 0;
    }
    recount();
    const offers = shares.map(({ element }) => element);
    return advance(result, html.ul({ class: "offers" }, offers), actions(confirm));
  }

  async function carryOut(number, shares) {
    const except = {
      folders: shares.filter((share) => share.chosen() === 0).map(({ name }) => name),
      messages: shares.flatMap((share) => share.left()),
    };
    const moved = (done) => `Moved ${count(done, "message")}.`;
    const { done, batch } = await move(ask, { sweep: { plan: number, except } }, moved);
    const undo = () => undoSweep(ask, batch).then(() => advance(result));
    advance(result, html.p(moved(done)), batch && actions(button("Undo the sweep", undo)));
  }

  const lead = "Shows which old mail belongs in your folders. Nothing moves until you confirm it.";
  return card("Sweep", lead, actions(button("Plan a sweep", () => plan())), result);
}

export function backlog({ account, ask, status }) {
  if (!kept.has(account)) kept.set(account, [suggestions(ask), sweep(ask)]);
  const waiting = status.folders.find(({ role }) => role === "inbox")?.messages ?? 0;
  return [heading("Backlog", `INBOX holds ${count(waiting, "message")}.`), kept.get(account)];
}
