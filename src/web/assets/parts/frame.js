// What surrounds every page: the menus, and how the daemon is doing.

import { clearFailures } from "../lib/controls.js";
import { fill, html } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { closes } from "../lib/input.js";
import { notice } from "../lib/widgets.js";

const element = (id) => document.getElementById(id);

export const link = (page, account) => `#${new URLSearchParams({ page, account })}`;
export const isInProgress = () => element("progress").hasChildNodes();

export function clearFrame() {
  ["pages", "account", "trouble", "mode", "progress"].forEach((id) => announce(id, ""));
}

export function drawMenus(pages, shown, account, accounts) {
  const pageLink = (name) =>
    html.a(
      { href: link(name, account), "aria-current": name === shown && "page" },
      icon(name),
      sentence(name),
    );
  // A phone has room for only the first few.
  const expand = (open) => {
    const wasOpen = more.ariaExpanded === "true";
    more.ariaExpanded = `${open}`;
    return wasOpen;
  };
  const more = html.button(
    {
      type: "button",
      "aria-expanded": "false",
      onclick: () => expand(more.ariaExpanded === "false"),
      ondismiss: closes(() => expand(false)),
    },
    icon("more"),
    "More",
  );
  const links = pages.map(pageLink);
  fill(element("pages"), links.slice(0, 4), more, links.slice(4));
  const chooser = html.select(
    { "aria-label": "Account", onchange: () => (location.hash = link(shown, chooser.value)) },
    accounts.map((name) => html.option({ selected: name === account }, name)),
  );
  fill(element("account"), html.span({ class: "lamp" }), accounts.length > 1 ? chooser : account);
}

/** Screen readers announce every change to these, so one that says the same is left alone. */
function announce(id, text, render) {
  const box = element(id);
  if (text && box.dataset.said === text) return;
  box.dataset.said = text;
  fill(box, text && render(text));
}

let wasConnected = true;

export function drawCondition({ condition: { connected, problem, progress }, status }) {
  if (connected && !wasConnected) clearFailures();
  wasConnected = connected;
  element("account").classList.toggle("connected", connected);
  const trouble = !connected && problem ? `Not connected: ${problem}` : "";
  announce("trouble", trouble, (text) => notice("bad", text));
  const dryRun = "This is a dry run: it shows what mailroost would do, and no mail is moved.";
  announce("mode", status?.dry_run ? dryRun : "", (text) => notice("info", text));
  announce("progress", sentence(progress ?? ""), (text) => [html.span({ class: "spinner" }), text]);
}
