// Which page and account are shown, and keeping them up to date.

import { ask, hasToken, isWaiting, newestOnly, offerToken } from "./lib/api.js";
import { button, closeToast, report } from "./lib/controls.js";
import { fill } from "./lib/dom.js";
import { sentence, useZone } from "./lib/format.js";
import { holdFocus } from "./lib/input.js";
import { colourFolders, empty, heading } from "./lib/widgets.js";
import { activity } from "./pages/activity.js";
import { backlog } from "./pages/backlog.js";
import { health } from "./pages/health.js";
import { insights } from "./pages/insights.js";
import { priority } from "./pages/priority.js";
import { rules } from "./pages/rules.js";
import { senders } from "./pages/senders.js";
import { settings } from "./pages/settings.js";
import { signIn } from "./pages/sign-in.js";
import { waiting } from "./pages/waiting.js";
import { clearFrame, drawCondition, drawMenus, isInProgress } from "./parts/frame.js";

const PAGES = new Map(
  Object.entries({
    activity,
    priority,
    waiting,
    senders,
    rules,
    backlog,
    insights,
    health,
    settings,
  }),
);
const IDLE_SECONDS = 5;

const content = document.getElementById("page");

/** The page on show. Each `show` replaces it, which is how a late answer knows to give way. */
let current = {};

/** What a page is given. It also gets `account`, `health`, `condition` and `status`, kept fresh. */
function newPage() {
  const page = {
    parts: [],
    ask: (request) => ask(page.account, request),
    /** For a request that changes something. Even one that fails may have. */
    act: (request) => page.ask(request).finally(refresh),
    /** Calls `draw` now, and whenever `load` gives something else. Resolves to a way to try anew. */
    async live(load, draw) {
      let shown;
      const update = newestOnly(load, (answer) => {
        const source = JSON.stringify(answer);
        if (source === shown && !content.querySelector("[data-stale]")) return;
        shown = source;
        const refocus = holdFocus();
        draw(answer);
        refocus();
      });
      await update();
      page.parts.push(update);
      return update;
    },
    refresh,
  };
  return page;
}

async function show() {
  closeToast();
  document.querySelector("dialog")?.close();
  const route = new URLSearchParams(location.hash.slice(1));
  let refusal;
  if (route.has("token")) {
    const token = route.get("token");
    route.delete("token");
    history.replaceState(null, "", `#${route}`);
    await offerToken(token).catch((error) => (refusal = error));
  }
  const name = PAGES.has(route.get("page")) ? route.get("page") : "activity";
  const page = (current = newPage());
  if (!hasToken()) {
    clearFrame();
    fill(content);
  }
  const drawn = await (hasToken() ? draw(page, name, route.get("account")) : signIn(show)).catch(
    (error) => failure(page, error),
  );
  if (page !== current) return;
  document.title = `${hasToken() ? sentence(name) : "Sign in"} · mailroost`;
  document.body.classList.toggle("signed-out", !hasToken());
  // The focus would otherwise be lost with the old page, and a screen reader would say nothing.
  fill(content, drawn).querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
  if (refusal) report(refusal);
}

async function draw(page, name, wanted) {
  page.health = await ask("", "health");
  const names = Object.keys(page.health.accounts);
  if (names.length === 0) throw new Error(page.health.site_problem ?? "there is no account yet");
  page.account = names.includes(wanted) ? wanted : names[0];
  page.condition = page.health.accounts[page.account];
  if (page !== current) return null;
  drawMenus([...PAGES.keys()], name, page.account, names);
  page.status = await page.ask("status").finally(() => page === current && drawCondition(page));
  if (page !== current) return null;
  heedStatus(page);
  return PAGES.get(name)(page);
}

function heedStatus(page) {
  useZone(page.status.time_zone);
  colourFolders(page.status.folders);
  drawCondition(page);
}

function failure(page, error) {
  page.failed = true;
  const again = button("Try again", show);
  return [heading("This page is not available"), empty("alert", sentence(error.message), again)];
}

async function checkHealth(page) {
  const away = (problem) => ({ connected: false, problem, warnings: [] });
  try {
    page.health = await ask("", "health");
    page.condition = page.health.accounts[page.account] ?? away("the account is gone");
  } catch (error) {
    [page.health, page.condition] = [null, away(error.message)];
  }
  if (page !== current) return;
  drawCondition(page);
  await page.onHealth?.();
}

async function refresh() {
  const page = current;
  if (!page.status) return;
  const [, status] = await Promise.allSettled([checkHealth(page), page.ask("status")]);
  if (page !== current) return;
  page.status = status.value ?? page.status;
  heedStatus(page);
  await Promise.allSettled(page.parts.map((update) => update()));
}

async function keepWatch() {
  for (let second = 1; ; second++) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const page = current;
    if (document.hidden || !hasToken()) continue;
    if (second % IDLE_SECONDS === 0 && !isWaiting()) await (page.failed ? retry(page) : refresh());
    else if (page.account && (isWaiting() || isInProgress())) await checkHealth(page);
  }
}

/** A page that could not be drawn comes back by itself. */
async function retry(page) {
  const accounts = async () => Object.keys((await ask("", "health")).accounts).length;
  const isBack = await (page.account ? page.ask("status") : accounts()).catch(() => false);
  if (isBack && !page.status && page === current) await show();
}

addEventListener("hashchange", show);
addEventListener("token-changed", show);
show();
keepWatch();
