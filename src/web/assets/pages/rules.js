// Each folder's rule: a list of clauses, any of which sends mail there.

import { button, command, confirmed, form, toast } from "../lib/controls.js";
import { fill, html, keyed } from "../lib/dom.js";
import { number, sentence } from "../lib/format.js";
import { actions, badge, empty, field, folder, heading } from "../lib/widgets.js";
import { clauseEditor } from "../parts/clause-editor.js";
import { undoAction } from "../parts/moves.js";
import { onceOn } from "../parts/switches.js";

const TONES = {
  pinned: "accent",
  correction: "accent",
  chosen: "accent",
  accepted: "good",
  proven: "good",
  trial: "warm",
  disabled: "plain",
};

const PINNED = "Pinned. It decides about matching mail.";
const DISABLED = "Disabled. It will not be learned again.";

/** Sets the quoted parts off from the keywords. */
const highlighted = (text) =>
  html.code(
    text.split(/("(?:[^"\\]|\\.)*")/).map((part, place) => (place % 2 ? html.bdi(part) : part)),
  );

/** `close` puts away the form that asked for it, so that its row can be drawn anew. */
async function apply(page, name, edit, said, close) {
  const { action, overruled_by: rivals } = await page.ask({ edit_rule: { folder: name, edit } });
  close?.();
  await page.refresh();
  const undo = () => undoAction(page, action);
  if (rivals.length === 0) return toast(said === PINNED ? said + onceOn(page) : said, { undo });
  const forget = async () => {
    for (const Forget of rivals) await page.act({ edit_rule: { folder: "INBOX", edit: { Forget } } });
    toast(PINNED + onceOn(page));
  };
  const conflict = `Pinned, but the rule of INBOX keeps such mail there: ${rivals.join("; ")}.`;
  return toast(conflict, { undo, remedy: button("Forget that", forget) });
}

function clauseRow(page, name, { text, state, right, wrong }) {
  const row = html.li({ class: `clause ${state}`, tabindex: -1 });
  const change = (verb, said) => () => apply(page, name, { [verb]: text }, said);
  const forget = async () =>
    (await confirmed("Forget this clause?", highlighted(text), "Forget it")) &&
    change("Forget", "Forgotten.")();
  const editButton = command("Edit", text, edit);
  const summary = [
    highlighted(text),
    html.span(
      { class: "standing" },
      badge(TONES[state], sentence(state)),
      right + wrong > 0 && `${number(right)} right, ${number(wrong)} wrong`,
    ),
    actions(
      editButton,
      command("Pin", text, change("Pin", PINNED), state !== "pinned"),
      command("Disable", text, change("Disable", DISABLED), state !== "disabled"),
      command("Forget", text, forget, !["proven", "trial"].includes(state)),
    ),
  ];

  function edit() {
    const editor = clauseEditor(page.ask, text);
    const close = () => {
      fill(row, summary);
      editButton.focus();
    };
    const save = () =>
      apply(page, name, { Replace: { old: text, new: editor.text.value } }, PINNED, close);
    fill(row, form(editor.element, "Save and pin", save, close));
    editor.text.focus();
    editor.text.setSelectionRange(text.length, text.length);
  }
  return fill(row, summary);
}

function addForm(page, close) {
  const named = (wanted) => page.status.folders.filter(({ role }) => role === wanted);
  const names = ["filed", "inbox", "junk"].flatMap(named).map(({ name }) => name);
  const options = [...names, "Marked important"].map((name) => html.option({ value: name }, name));
  const choice = html.select({ required: true }, html.option({ value: "" }, "Choose a folder"), options);
  const editor = clauseEditor(page.ask);
  const save = () => apply(page, choice.value, { Pin: editor.text.value }, PINNED, close);
  return form([field("Folder", choice), editor.element], "Add and pin", save, close);
}

export async function rules(page) {
  const [list, blank] = [html.div({ class: "stack" }), html.div()];
  const adding = html.div({ class: "card" });
  const add = (opener) => {
    const close = () => {
      fill(adding);
      opener.focus();
    };
    if (!adding.hasChildNodes()) fill(adding, addForm(page, close));
    adding.querySelector("select").focus();
  };

  // A clause stays where it is when its state changes, so that no other slides under the pointer.
  function drawClauses({ lastChild: rows }, { folder: name, clauses }) {
    const shown = [...rows.children].map((row) => row.dataset.key);
    const place = ({ text }) => (shown.includes(text) ? shown.indexOf(text) : shown.length);
    keyed(
      rows,
      clauses.toSorted((a, b) => place(a) - place(b)),
      ({ text }) => text,
      (clause) => clauseRow(page, name, clause),
    );
  }

  const advice =
    "Drag a few messages into a folder in your mail client, and its rule appears here.";
  await page.live(
    () => page.ask({ rules: { all: true } }),
    ({ rules }) => {
      const card = (rule) =>
        html.section({ class: "rule" }, html.h2(folder(rule.folder)), html.ul());
      keyed(list, rules, (rule) => rule.folder, card, drawClauses);
      fill(blank, rules.length === 0 && empty("rules", "No rules yet", advice));
    },
  );
  return [
    heading(
      "Rules",
      "Learned from how you file. A pinned clause moves mail at once; a disabled one is stopped. " +
        "The rule of INBOX keeps mail there, and outranks all others.",
      page.status.folders.length > 0 && button("Add a clause", add, { class: "primary" }),
    ),
    adding,
    blank,
    list,
  ];
}
