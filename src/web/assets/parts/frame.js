// What surrounds every page: the menus, and how the daemon is doing.

import { signOut } from "../lib/api.js";
import { button, clearFailures, confirmed, toast } from "../lib/controls.js";
import { fill, html } from "../lib/dom.js";
import { browserZone, sentence } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { closes } from "../lib/input.js";
import { actions, notice } from "../lib/widgets.js";

const DRY_RUN = "This is a dry run: it shows what mailroost would do, and no mail is moved.";
const OFF = "mailroost is switched off for this account. It learns, and moves no mail by itself.";

const element = (id) => document.getElementById(id);

export const link = (page, account) => `#${new URLSearchParams({ page, account })}`;
export const isInProgress = () => element("progress").hasChildNodes();

export function clearFrame() {
  ["pages", "account", "trouble", "mode", "progress", "zone"].forEach((id) => announce(id, ""));
}

export function drawMenus(pages, shown, account, accounts) {
  // Its button and links belong to the last page.
  announce("mode", "");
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
  const leave = async () =>
    (await confirmed("Sign out?", "You will have to sign in again in this browser.", "Sign out")) && signOut();
  fill(
    element("account"),
    html.span({ class: "lamp" }),
    accounts.length > 1 ? chooser : html.bdi(account),
    button("Sign out", leave, { class: "quiet" }),
  );
}

/** Screen readers announce every change to these, so one that says the same is left alone. */
function announce(id, text, render) {
  const box = element(id);
  if (text && box.dataset.said === text) return;
  box.dataset.said = text;
  fill(box, text && render(text));
}

/** A person who has chosen no zone gets their browser's, along with the first choice that needs one. */
export const ownZone = ({ status }) => (status.has_own_zone ? {} : { time_zone: browserZone() });

export async function switchOn(page) {
  const wanted = html.input({ type: "checkbox", checked: true });
  const offersDigest = page.status.digest_at === null;
  const consequence = [
    "From now on it files new mail that is routine, moves spam to Junk and marks what is important. ",
    "Mail that needs you stays in INBOX until you have read it. Old mail is left alone, and nothing is deleted.",
    offersDigest && html.label({ class: "tick" }, wanted, "Put a digest of its moves in INBOX at 07:00"),
  ];
  if (!(await confirmed("Switch mailroost on?", consequence, "Switch it on"))) return;
  const digest = offersDigest && wanted.checked ? { digest_at: "07:00" } : {};
  await page.act({ prefer: { on: true, ...digest, ...ownZone(page) } });
  toast("mailroost is on. It deals with new mail from now on.");
}

const offNotice = (page) => (text) =>
  notice(
    "warm",
    text,
    " You can ",
    html.a({ href: link("settings", page.account) }, "see what it would do"),
    ", or ",
    html.a({ href: link("backlog", page.account) }, "start with a few folders"),
    ".",
    actions(button("Switch on", () => switchOn(page), { class: "primary" })),
  );

/** An account that sleeps is well, and only waits for its turn. */
export const isWell = ({ connected, asleep }) => Boolean(connected || asleep);

let wasWell = true;

export function drawCondition(page) {
  const { condition, health, status } = page;
  const well = isWell(condition);
  if (well && !wasWell) clearFailures();
  wasWell = well;
  element("account").classList.toggle("connected", well);
  const troubles = [
    !well && condition.problem && `Not connected: ${condition.problem}`,
    health?.site_problem && `For all users: ${health.site_problem}`,
  ].filter(Boolean);
  announce("trouble", troubles.join(), () => troubles.map((text) => notice("bad", text)));
  if (status?.dry_run) announce("mode", DRY_RUN, (text) => notice("info", text));
  else announce("mode", status?.on === false ? OFF : "", offNotice(page));
  announce("zone", status ? `Times are in ${status.time_zone}.` : "", (text) => text);
  const progress = sentence(condition.progress ?? "");
  announce("progress", progress, (text) => [html.span({ class: "spinner" }), text]);
}
