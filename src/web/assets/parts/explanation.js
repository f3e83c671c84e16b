// What happened to a message and why, with each learner's figures folded away.

import { html } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { details, muted } from "../lib/widgets.js";

const asPoint = (line) => sentence(line).replace(/\.$/, "");

const opinion = ({ title, verdict, evidence }) =>
  html.section(
    html.h3(title),
    html.p(html.bdi(verdict)),
    html.ul([...new Set(evidence)].map((line) => html.li(html.bdi(asPoint(line))))),
  );

export const explanation = ({ story, advice, opinions }) => [
  html.div(story.map((line) => html.p(html.bdi(line)))),
  advice && muted(advice),
  opinions.length > 0 && details(html.div({ class: "opinions" }, opinions.map(opinion))),
];
