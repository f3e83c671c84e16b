// A field for a clause, which counts the mail that it would match as it is typed.

import { newestOnly } from "../lib/api.js";
import { problemOf } from "../lib/controls.js";
import { debounced, fill, html } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { envelope, field, folder, input } from "../lib/widgets.js";

const HINT =
  "Test list, from, domain, to, cc, recipient or kind with “is”, and subject, body or header with “has”. " +
  "Join tests with “and” or “and not”.";

function tally({ clause, folders: matches, samples, partial }) {
  const folders = Object.entries(matches).sort(([, a], [, b]) => b - a);
  const total = folders.reduce((sum, [, messages]) => sum + messages, 0);
  return [
    html.strong(`Matches ${partial ? "at least " : ""}${count(total, "message")}`),
    html.span(partial ? "Older mail was not looked at." : "In INBOX and your folders."),
    html.code(clause),
    folders.map(([name, messages]) => html.span(folder(name), ` ${number(messages)}`)),
    html.ul(
      { class: "samples" },
      samples.map((mail) => html.li(envelope(mail))),
    ),
  ];
}

const mistake = (error) => html.p({ class: "problem" }, problemOf(error));

export function clauseEditor(ask, value = "") {
  const verdict = html.div({ class: "matches", role: "status" });
  const judge = async (clause) =>
    clause.trim() ? ask({ try_clause: { clause } }).then(tally, mistake) : HINT;
  const update = newestOnly(judge, (content) => fill(verdict, content));
  const text = input({
    class: "code",
    required: true,
    value,
    placeholder: 'from is "news@example.org"',
    oninput: debounced(() => update(text.value)),
  });
  update(value);
  return { text, element: html.div({ class: "editor" }, field("Clause", text), verdict) };
}
