// Help with the mail that has piled up in INBOX: new folders for it, and a sweep into them.

import { fill, html } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { heading } from "../lib/widgets.js";
import { suggestions } from "../parts/suggestions.js";
import { sweep } from "../parts/sweep.js";

/** By account. Reading a large INBOX takes minutes, so its results outlast a look at other pages. */
const kept = new Map();
addEventListener("token-changed", () => kept.clear());

export async function backlog(page) {
  if (!kept.has(page.account)) kept.set(page.account, [suggestions(page), sweep(page)]);
  const [offers, sweeper] = kept.get(page.account);
  const lead = html.span();
  await page.live(
    () => page.status.folders.find(({ role }) => role === "inbox")?.messages ?? 0,
    (messages) => fill(lead, `INBOX holds ${count(messages, "message")}.`),
  );
  await page.live(() => page.status.folders.length, sweeper.forgetBlank);
  await page.live(() => page.ask("last_sweep"), sweeper.showLast);
  return [heading("Backlog", lead), offers, sweeper.element];
}
