// Buttons and forms, and what is said about their outcome.

import { fill, html } from "./dom.js";
import { sentence } from "./format.js";
import { closes, holdFocus, noteChange } from "./input.js";
import { actions } from "./widgets.js";

const TOAST_SECONDS = 6;
/** A longer text is not taken away while it is being read. */
const GLANCE = 60;

const box = document.getElementById("toast");
let timer;
let returnFocus;

/** One with buttons takes the focus, and stays until it is closed or something else is done. */
export function toast(text, { failed = false, undo, remedy } = {}) {
  closeToast();
  const stays = failed || undo || text.length > GLANCE;
  box.classList.toggle("failed", failed);
  const buttons = stays && actions(remedy, undo && button("Undo", undo), button("Dismiss", closeToast));
  fill(box, html.span(sentence(text)), buttons);
  if (!stays) timer = setTimeout(closeToast, TOAST_SECONDS * 1000);
  if (!failed && !undo) return;
  returnFocus = holdFocus();
  box.focus({ preventScroll: true });
}

export function closeToast() {
  clearTimeout(timer);
  if (box.contains(document.activeElement)) document.activeElement.blur();
  fill(box);
  returnFocus?.();
  returnFocus = null;
}

/** For when what caused them is over. */
export function clearFailures() {
  if (box.classList.contains("failed")) closeToast();
}

export const report = (error) => toast(error.message, { failed: true });

/** A mistake in a clause comes with the clause and a caret. Here the word itself is marked. */
export function problemOf({ message }) {
  const [, problem, column, clause] = message.match(/^(.*) at column (\d+)\n {2}(.*)\n/) ?? [];
  if (!problem) return sentence(message);
  const letters = [...clause];
  const [, word, rest] = letters
    .slice(column - 1)
    .join("")
    .match(/^(\S*)(.*)/);
  const marked = [letters.slice(0, column - 1).join(""), html.mark(word || " "), rest];
  return [`${sentence(problem)} here: `, html.code(marked)];
}

/** Runs `action` unless `control` is at work already. It is not disabled, which would lose focus. */
async function work(control, action, onError = report) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  closeToast();
  const refocus = holdFocus();
  try {
    await action(control);
  } catch (error) {
    onError(error);
  }
  control.ariaBusy = null;
  refocus();
  noteChange();
}

export function button(label, action, attributes = {}) {
  const onclick = (event) => work(event.currentTarget, action);
  return html.button({ type: "button", onclick, ...attributes }, label);
}

/** A row's button. One that is not `offered` keeps its room, so that no other takes its place. */
export const command = (verb, about, action, offered = true) =>
  button(verb, action, {
    class: offered ? "quiet" : "quiet vacant",
    "aria-label": `${verb}: ${about}`,
  });

/** A form whose submit button reads `label`. With `cancel`, it has that button too, and Escape. */
export function form(fields, label, action, cancel) {
  const submit = html.button({ class: "primary" }, label);
  const problem = html.p({ class: "problem", role: "alert" });
  const onsubmit = (event) => {
    event.preventDefault();
    fill(problem);
    work(submit, action, (error) =>
      problem.isConnected ? fill(problem, problemOf(error)) : report(error),
    );
  };
  const escape = () => {
    cancel?.();
    return Boolean(cancel);
  };
  return html.form(
    { onsubmit, oninput: () => fill(problem), ondismiss: closes(escape) },
    fields,
    problem,
    actions(submit, cancel && button("Cancel", cancel)),
  );
}

/** A row's panel, which its buttons open in turn. `ondismiss` belongs on the row. */
export function panel() {
  const element = html.div({ class: "panel", hidden: true });
  let opener;
  const set = (control) => {
    if (opener) opener.ariaExpanded = "false";
    if (control) control.ariaExpanded = "true";
    element.hidden = !(opener = control);
  };
  const close = () => {
    const wasOpen = Boolean(opener);
    opener?.focus();
    set(null);
    return wasOpen;
  };
  const disclosure = (verb, about, load, offered) => {
    const toggle = async () => {
      if (opener === control) return set(null);
      fill(element, await load());
      return set(control);
    };
    const control = command(verb, about, toggle, offered);
    control.ariaExpanded = "false";
    return control;
  };
  return { element, disclosure, close, ondismiss: closes(close) };
}

/** Asks before something that a stray tap must not do, and resolves to whether the answer was yes. */
export function confirmed(question, consequence, verb) {
  const dialog = html.dialog(
    { "aria-labelledby": "question" },
    html.form(
      { method: "dialog" },
      html.h2({ id: "question" }, question),
      html.p(consequence),
      actions(html.button("Cancel"), html.button({ class: "primary", value: "yes" }, verb)),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

addEventListener("dismiss", closeToast);
