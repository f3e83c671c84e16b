// Each account's connection, and what is known of this one's folders.

import { button, toast } from "../lib/controls.js";
import { fill, html } from "../lib/dom.js";
import { count, day, number, sentence } from "../lib/format.js";
import { badge, card, details, folder, heading, muted, notice, table } from "../lib/widgets.js";
import { isWell, link } from "../parts/frame.js";
import { UNNOTICED } from "../parts/trend-chart.js";

/** Of more other accounts than this, only those in trouble are listed. */
const ACCOUNTS_SHOWN = 20;

function connection([name, condition]) {
  const { asleep, problem, warnings } = condition;
  const state = problem ? badge("bad", "Not connected") : badge("warm", "Connecting");
  return html.li(
    html.p(
      { class: "deed" },
      html.a({ href: link("health", name) }, name),
      isWell(condition) ? badge("good", asleep ? "Working" : "Connected") : state,
    ),
    asleep && muted("It takes turns with other accounts, and is not connected just now."),
    !isWell(condition) && problem && muted(sentence(problem)),
    warnings.map((warning) => notice("warm", sentence(warning))),
  );
}

/** This account's line comes from the same answer as the frame's, so the two cannot disagree. */
function connections({ account, condition, health, status }) {
  const others = Object.entries(health?.accounts ?? {}).filter(([name]) => name !== account);
  const troubled = others.filter(([, it]) => !isWell(it) && it.problem);
  const shown = others.length > ACCOUNTS_SHOWN ? troubled.slice(0, ACCOUNTS_SHOWN) : others;
  const rest = `${count(others.length, "other account")}, ${number(troubled.length)} not connected.`;
  const own = [account, { ...condition, warnings: status.warnings }];
  return { lines: [own, ...shown], rest: shown.length < others.length && rest };
}

function facts(status) {
  const entries = Object.entries({
    "Watching since": status.first_start === null ? "Not yet" : day(status.first_start),
    Mail: `${count(status.messages, "message")} in ${count(status.folders.length, "folder")}`,
    "New mail": sentence(status.new_mail ?? "not watched just now"),
    "Held until read": number(status.waiting),
    "Still to do": number(status.pending_actions),
    Spam: sentence(status.spam),
    Priority: sentence(status.priority),
  });
  return [
    html.dl(entries.map(([term, value]) => [html.dt(term), html.dd(value)])),
    status.figures.length > 0 && details(status.figures.map((line) => muted(line))),
  ];
}

function folderRow({ name, role, accepts_mail: accepts, misfit, messages, moved, wrong, dragged }) {
  const unused = (misfit || !accepts) && "nothing is filed here";
  const remark = role === "filed" ? unused : role !== name.toLowerCase() && role;
  const label = html.span({ class: "deed" }, folder(name), remark && badge("plain", remark));
  return [label, ...[messages, moved, wrong, dragged].map(number)];
}

function folders({ folders }) {
  const columns = ["Folder", "Mail", "Filed", "Wrong", "By you"];
  const lead = `What mailroost filed in each, how much of that you put right, and what you filed. ${UNNOTICED}`;
  return folders.length > 0 && card("Folders", lead, table(columns, folders.map(folderRow)));
}

export async function health(page) {
  const [accounts, known, counts] = [
    html.div({ class: "stack" }),
    html.div({ class: "stack" }),
    html.div(),
  ];
  const part = (box, load, draw) => page.live(load, (answer) => fill(box, draw(answer)));
  const list = ({ lines, rest }) => [
    html.ul({ class: "stack" }, lines.map(connection)),
    rest && muted(rest),
  ];
  page.onHealth = await part(accounts, () => connections(page), list);
  await part(known, () => page.status, facts);
  await part(counts, () => page.status, folders);
  const sync = async () => {
    await page.act("sync");
    toast("Everything on the server is learned and acted on.");
  };
  return [
    heading(
      "Health",
      "The connection, what mailroost has learned, and your folders.",
      button("Sync now", sync),
    ),
    card("Connection", null, accounts),
    card(`What it knows of ${page.account}`, null, known),
    counts,
  ];
}
