// What each learner thought of a message when it came.

import { html } from "../lib/dom.js";
import { percent, sentence } from "../lib/format.js";
import { folder, muted } from "../lib/widgets.js";

const logOdds = (value) => `log-odds ${value > 0 ? "+" : ""}${value.toFixed(1)}`;

const asPoint = (line) => sentence(line).replace(/\.$/, "");

const opinion = (title, verdict, evidence) =>
  html.section(
    html.h3(title),
    html.p(verdict),
    html.ul([...new Set(evidence)].map((line) => html.li(html.bdi(asPoint(line))))),
  );

function opinions(note) {
  const [runnerUp, itsConfidence] = note.runner_up ?? [];
  const filing = [
    ...note.filing_evidence,
    note.threshold > 0 && `a move needs ${percent(note.threshold)}`,
    runnerUp && `runner-up: ${runnerUp}, ${percent(itsConfidence)}`,
  ];
  return html.div(
    { class: "opinions" },
    opinion("Folder", [folder(note.guess), ` ${percent(note.confidence)}`], filing.filter(Boolean)),
    opinion("Spam", logOdds(note.spam), note.spam_evidence),
    opinion("Priority", logOdds(note.priority), note.priority_evidence),
  );
}

export function explanation(record, { judgement, now_in: places, waits_until: until }) {
  const whereabouts = places.length
    ? ["It is now in ", places.map(folder)]
    : "It is no longer on the server.";
  return [
    html.p(html.strong(`#${record.id}: `), html.bdi(record.reason)),
    until && html.p("It goes to ", folder(record.folder ?? judgement?.guess), ` ${until}.`),
    judgement ? opinions(judgement) : muted("Scores are kept only for recently arrived mail."),
    html.p({ class: "whereabouts" }, whereabouts),
  ];
}
