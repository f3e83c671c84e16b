// The pieces that every page is made of.

import { html, keyed } from "./dom.js";
import { subject } from "./format.js";
import { icon } from "./icons.js";

/** The golden angle keeps any number of hues far apart. */
const HUE_STEP = 137.5;

let hues = new Map();

export function colourFolders(folders) {
  const own = folders.filter(({ role }) => role === "filed");
  hues = new Map(own.map(({ name, id }) => [name, 250 + id * HUE_STEP]));
}

/** Attributes that give an element its folder's colour. */
export const tint = (name) => ({
  "data-tint": hues.has(name) ? "own" : "plain",
  "--hue": hues.get(name) ?? 0,
});

export const folder = (name) => html.bdi({ class: "folder", ...tint(name) }, name);
export const badge = (tone, text) => html.span({ class: `badge ${tone}` }, text);
export const muted = (...content) => html.p({ class: "muted" }, content);
export const notice = (tone, ...content) =>
  html.div({ class: `notice ${tone}` }, icon("alert"), html.div(content));
export const actions = (...buttons) => html.div({ class: "actions" }, buttons);

export const heading = (title, lead, ...tools) =>
  html.header(
    { class: "heading" },
    html.div(html.h1({ tabindex: -1 }, title), lead && muted(lead)),
    tools,
  );

export const card = (title, lead, ...content) =>
  html.section({ class: "card" }, html.header(html.h2(title), lead && muted(lead)), content);

export const empty = (picture, title, ...advice) =>
  html.div({ class: "empty" }, icon(picture), html.strong(title), html.p(advice));

/** Sender and subject, each set apart so that its writing direction cannot leak. */
export const envelope = (mail, ...more) =>
  html.div(
    { class: "envelope" },
    html.bdi({ class: "subject" }, subject(mail.subject)),
    html.span(
      { class: "sender" },
      mail.name && [html.bdi({ class: "name" }, mail.name), " "],
      html.bdi(mail.from),
      more,
    ),
  );

/** Figures and evidence that few people want. */
export const details = (...content) => html.details(html.summary("Details"), content);

/** A titled list of rows, which is hidden while it has none. `show` keeps it up to date. */
export function listing(key, row) {
  const [title, list] = [html.h2({ class: "day" }), html.ul({ class: "rows" })];
  const element = html.section({ hidden: true }, title, list);
  const show = (text, items) => {
    title.textContent = text;
    element.hidden = items.length === 0;
    keyed(list, items, key, row);
  };
  return Object.assign(element, { show });
}

export function table(columns, rows) {
  const row = ([first, ...rest]) =>
    html.tr(
      html.th({ scope: "row" }, first),
      rest.map((cell) => html.td(cell)),
    );
  const head = html.thead(html.tr(columns.map((name) => html.th({ scope: "col" }, name))));
  return html.table(head, html.tbody(rows.map(row)));
}

export const field = (label, control) => html.label({ class: "field" }, html.span(label), control);

/** For text that is not prose. */
export const input = (attributes) =>
  html.input({ autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
