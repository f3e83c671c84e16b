// The frame: which page and account are shown, and how the daemon is doing.

import { ask, hasToken, isWaiting, offerToken } from "./lib/api.js";
import { fill, html } from "./lib/dom.js";
import { sentence } from "./lib/format.js";
import { icon } from "./lib/icons.js";
import { button, colourFolders, empty, heading, notice, report } from "./lib/widgets.js";
import { activity } from "./pages/activity.js";
import { backlog } from "./pages/backlog.js";
import { health } from "./pages/health.js";
import { insights } from "./pages/insights.js";
import { priority } from "./pages/priority.js";
import { rules } from "./pages/rules.js";
import { senders } from "./pages/senders.js";
import { signIn } from "./pages/sign-in.js";
import { waiting } from "./pages/waiting.js";

const PAGES = new Map(
  Object.entries({ activity, priority, waiting, senders, rules, backlog, insights, health }),
);
const IDLE_SECONDS = 5;

const element = (id) => document.getElementById(id);
const link = (page, account) => `#${new URLSearchParams({ page, account })}`;

/** The page on show. Each `show` replaces it, which is how a late answer knows to give way. */
let current = {};

async function show() {
  const route = new URLSearchParams(location.hash.slice(1));
  if (route.has("token")) {
    const token = route.get("token");
    route.delete("token");
    history.replaceState(null, "", `#${route}`);
    await offerToken(token).catch(report);
  }
  const name = PAGES.has(route.get("page")) ? route.get("page") : "activity";
  const view = (current = { watchers: [] });
  const content = await (hasToken() ? draw(view, name, route.get("account")).catch(failure) : null);
  if (view !== current) return;
  document.title = `${sentence(name)} · mailroost`;
  document.body.classList.toggle("signed-out", !hasToken());
  fill(element("page"), hasToken() ? content : signIn(show));
  // The focus would otherwise be lost with the old page, and a screen reader would say nothing.
  element("page").querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function draw(view, name, wanted) {
  const { accounts } = await ask("", "health");
  const names = Object.keys(accounts);
  const account = names.includes(wanted) ? wanted : names[0];
  if (view !== current) return null;
  view.account = account;
  drawFrame(name, account, names);
  drawCondition(accounts[account]);
  const status = await ask(account, "status");
  colourFolders(status.folders);
  const content = await PAGES.get(name)({
    account,
    status,
    ask: (request) => ask(account, request),
    watch: (watcher) => view.watchers.push(watcher),
    redraw: show,
  });
  const dryRun = "This is a dry run: it shows what mailroost would do, and no mail is moved.";
  return [status.dry_run && notice("info", dryRun), content];
}

function failure(error) {
  const again = button("Try again", show);
  return [heading("This page is not available"), empty("alert", sentence(error.message), again)];
}

function drawFrame(shown, account, accounts) {
  const pageLink = (name) =>
    html.a(
      { href: link(name, account), "aria-current": name === shown && "page" },
      icon(name),
      sentence(name),
    );
  fill(element("pages"), [...PAGES.keys()].map(pageLink));
  const chooser = html.select(
    { "aria-label": "Account", onchange: () => (location.hash = link(shown, chooser.value)) },
    accounts.map((name) => html.option({ selected: name === account }, name)),
  );
  fill(element("account"), html.span({ class: "lamp" }), accounts.length > 1 ? chooser : account);
}

function drawCondition({ connected, problem, progress }) {
  element("account").classList.toggle("connected", connected);
  // Screen readers announce every change to these, so an unchanged text is left alone.
  const announce = (id, text, render) => {
    if (element(id).textContent !== text) fill(element(id), text && render(text));
  };
  const trouble = !connected && problem ? `Not connected: ${problem}` : "";
  announce("notice", trouble, (text) => notice("bad", text));
  announce("progress", sentence(progress ?? ""), (text) => [html.span({ class: "spinner" }), text]);
}

async function keepWatch() {
  for (let second = 1; ; second++) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const view = current;
    const busy = isWaiting() || element("progress").hasChildNodes();
    if (document.hidden || !hasToken() || !view.account) continue;
    if (!busy && second % IDLE_SECONDS > 0) continue;
    try {
      const { accounts } = await ask("", "health");
      if (view !== current) continue;
      drawCondition(accounts[view.account] ?? { connected: false, problem: "the account is gone" });
      if (!isWaiting()) await Promise.allSettled(view.watchers.map((watcher) => watcher()));
    } catch (error) {
      drawCondition({ connected: false, problem: error.message });
    }
  }
}

addEventListener("hashchange", show);
addEventListener("signed-out", show);
show();
keepWatch();
