// Each folder's rule: a list of clauses, any of which sends mail there.

import { fill, html } from "../lib/dom.js";
import { number, sentence } from "../lib/format.js";
import {
  actions,
  badge,
  button,
  empty,
  field,
  folder,
  form,
  heading,
  toast,
} from "../lib/widgets.js";
import { clauseEditor } from "../parts/clause-editor.js";

const TONES = {
  pinned: "accent",
  correction: "accent",
  accepted: "good",
  proven: "good",
  trial: "warm",
  disabled: "plain",
};

/** Sets the quoted parts off from the keywords. */
const highlighted = (text) =>
  html.code(
    text.split(/("(?:[^"\\]|\\.)*")/).map((part, place) => (place % 2 ? html.bdi(part) : part)),
  );

export async function rules({ ask, status }) {
  const list = html.div({ class: "stack" });
  const adding = html.div({ class: "card", hidden: true });
  const destinations = status.folders.filter(({ role }) => role === "filed");
  destinations.push(...status.folders.filter(({ role }) => role === "inbox"));

  async function load(focused) {
    const { rules } = await ask({ rules: { all: true } });
    const advice =
      "Drag a few messages into a folder in your mail client, and its rule appears here.";
    fill(list, rules.length ? rules.map(ruleCard) : empty("rules", "No rules yet", advice));
    list.children[rules.findIndex((rule) => rule.folder === focused)]?.focus();
  }

  async function apply(name, edit, done) {
    await ask({ edit_rule: { folder: name, edit } });
    toast(done);
    await load(name);
  }

  const ruleCard = (rule) =>
    html.section(
      { class: "rule", tabindex: -1 },
      html.h2(folder(rule.folder)),
      html.ul(rule.clauses.map((clause) => clauseRow(rule.folder, clause))),
    );

  function clauseRow(name, { text, state, right, wrong }) {
    const row = html.li({ class: `clause ${state}` });
    const command = (verb, action) =>
      button(verb, action, { class: "quiet", "aria-label": `${verb}: ${text}` });
    const change = (verb, done) => command(verb, () => apply(name, { [verb]: text }, done));
    const editButton = command("Edit", edit);
    const summary = [
      highlighted(text),
      html.span(
        { class: "standing" },
        badge(TONES[state], sentence(state)),
        right + wrong > 0 && `${number(right)} right, ${number(wrong)} wrong`,
      ),
      actions(
        state !== "pinned" && change("Pin", "Pinned. It decides about matching mail."),
        !["proven", "trial"].includes(state) && change("Forget", "Forgotten."),
        editButton,
        state !== "disabled" && change("Disable", "Disabled. It will not be learned again."),
      ),
    ];

    function edit() {
      const editor = clauseEditor(ask, text);
      const save = () => apply(name, { Replace: { old: text, new: editor.text.value } }, "Pinned.");
      const cancel = () => {
        fill(row, summary);
        editButton.focus();
      };
      fill(row, form(editor.element, "Save and pin", save, button("Cancel", cancel)));
      editor.text.focus();
    }
    return fill(row, summary);
  }

  function add(opener) {
    const editor = clauseEditor(ask);
    const choice = html.select(destinations.map(({ name }) => html.option({ value: name }, name)));
    const save = async () => {
      await apply(choice.value, { Pin: editor.text.value }, "Pinned.");
      adding.hidden = true;
    };
    const cancel = () => {
      adding.hidden = true;
      opener.focus();
    };
    const fields = [field("Folder", choice), editor.element];
    fill(adding, form(fields, "Add and pin", save, button("Cancel", cancel))).hidden = false;
    choice.focus();
  }

  await load();
  return [
    heading(
      "Rules",
      "Learned from how you file. A pinned clause moves mail at once; a disabled one is stopped. " +
        "The rule of INBOX keeps mail there, and outranks all others.",
      destinations.length > 0 && button("Add a clause", add, { class: "primary" }),
    ),
    adding,
    list,
  ];
}
