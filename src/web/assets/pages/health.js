// Each account's connection, and what is known of this one's folders.

import { signOut } from "../lib/api.js";
import { fill, html } from "../lib/dom.js";
import { count, day, number, sentence } from "../lib/format.js";
import {
  actions,
  badge,
  button,
  card,
  folder,
  heading,
  muted,
  notice,
  table,
  toast,
} from "../lib/widgets.js";

function connection([name, { connected, problem, warnings }]) {
  const state = problem ? badge("bad", "Not connected") : badge("warm", "Connecting");
  return html.li(
    html.p({ class: "deed" }, html.strong(name), connected ? badge("good", "Connected") : state),
    !connected && problem && muted(sentence(problem)),
    warnings.map((warning) => notice("warm", sentence(warning))),
  );
}

function facts(status) {
  const entries = Object.entries({
    "Watching since": status.first_start === null ? "Not yet" : day(status.first_start),
    Mail: `${count(status.messages, "message")} in ${count(status.folders.length, "folder")}`,
    "Held until read": number(status.waiting),
    "Pending actions": number(status.pending_actions),
    Spam: sentence(status.spam),
    Priority: sentence(status.priority),
  });
  return html.dl(entries.map(([term, value]) => [html.dt(term), html.dd(value)]));
}

function folderRow({ name, role, accepts_mail: accepts, misfit, messages, moved, wrong, dragged }) {
  const unused = accepts ? misfit && "no destination" : "observed";
  const remark = role === "filed" ? unused : role !== name.toLowerCase() && role;
  const label = html.span({ class: "deed" }, folder(name), remark && badge("plain", remark));
  return [label, ...[messages, moved, wrong, dragged].map(number)];
}

export async function health({ ask, status, watch, redraw }) {
  const connections = html.ul({ class: "stack" });
  const update = async () =>
    fill(connections, Object.entries((await ask("health")).accounts).map(connection));
  const sync = async () => {
    await ask("sync");
    toast("Everything on the server is learned and acted on.");
    await redraw();
  };
  watch(update);
  await update();
  const columns = ["Folder", "Mail", "Filed", "Wrong", "By you"];
  return [
    heading("Health", "Connections, learners and folders.", button("Sync now", sync)),
    card("Accounts", null, connections),
    card(`What it knows of ${status.account}`, null, facts(status)),
    status.folders.length > 0 &&
      card("Folders", null, table(columns, status.folders.map(folderRow))),
    actions(button("Sign out of this browser", signOut)),
  ];
}
