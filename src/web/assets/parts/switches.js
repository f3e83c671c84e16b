// The switches for screening, muting and ageing, and the choice of a time zone.

import { button, confirmed, form, toast } from "../lib/controls.js";
import { html } from "../lib/dom.js";
import { browserZone, count } from "../lib/format.js";
import { actions, card, field, folder, input, muted } from "../lib/widgets.js";

const DAY = 86400;
const AGEING_ROLES = ["inbox", "filed", "catch_all", "store", "later", "workflow", "screen", "mute"];

/** Nothing is moved while the account is off, whatever a switch says. */
export const onceOn = ({ status }) => (status.on ? "" : " That begins once mailroost is switched on.");

function toggle(page, key, title, text, consequence) {
  const isOn = page.status[key] !== null;
  const flip = async () => {
    if (isOn && consequence && !(await confirmed(`Stop ${title.toLowerCase()}?`, consequence, "Stop it"))) return;
    const status = await page.act({ prefer: { [key]: !isOn } });
    toast(status[key] === null ? `${title} is off.` : `${title} is on.${onceOn(page)}`);
  };
  const control = button(`${isOn ? "Stop" : "Start"} ${title.toLowerCase()}`, flip);
  return card(title, text, !page.status.dry_run && actions(control));
}

export function screening(page) {
  const name = page.status.screen ?? "a new folder, Screener";
  const text =
    `Mail from first-time senders waits in ${name}. Drag it to INBOX to admit the sender, or to Junk to block them. ` +
    "Codes, alerts and replies to you do not wait.";
  return toggle(page, "screen", "Screening", text, "The mail that waits comes back to INBOX.");
}

export function muting(page) {
  const name = page.status.mute ?? "a new folder, Muted";
  const text = `Drag a message to ${name}, and the rest of its thread follows, unless it is to you alone or mentions you.`;
  return toggle(page, "mute", "Muting", text);
}

export function ageing(page) {
  const folders = page.status.folders.filter(({ role }) => AGEING_ROLES.includes(role));
  const options = folders.map(({ name }) => html.option({ value: name }, name));
  const choice = html.select({ required: true }, html.option({ value: "" }, "Choose a folder"), options);
  const days = input({ type: "number", required: true, min: 1, max: 36500, value: 30 });
  const set = (name, age) => page.act({ prefer: { archive_after: { [name]: age } } });
  async function begin() {
    const [name, age] = [choice.value, Number(days.value)];
    const due = await page.ask({ count_aged: { folder: name, days: age } });
    const consequence = `Up to ${count(due, "message")} will go to Archive now, and others as they reach that age.`;
    if (!(await confirmed(`Archive the old mail of ${name}?`, consequence, "Archive it"))) return;
    await set(name, `${age}d`);
    toast(`Old mail of ${name} goes to Archive.${onceOn(page)}`);
  }
  const line = ({ name, archive_after: age }) =>
    html.li(
      { class: "deed" },
      folder(name),
      `after ${count(Math.ceil(age / DAY), "day")}`,
      button("Stop", () => set(name, "never"), { class: "quiet", "aria-label": `Stop archiving ${name}` }),
    );
  const ageingNow = folders.filter(({ archive_after: age }) => age !== null);
  return card(
    "Old mail",
    "Moves a folder's mail to Archive at some age. Flagged mail, open questions and unread mail in INBOX stay.",
    ageingNow.length > 0 && html.ul(ageingNow.map(line)),
    !page.status.dry_run && form([field("Folder", choice), field("Age in days", days)], "Archive its old mail", begin),
  );
}

export function zone(page) {
  const current = page.status.time_zone;
  const names = new Set([current, browserZone(), ...Intl.supportedValuesOf("timeZone")]);
  const choice = html.select([...names].map((name) => html.option(name)));
  const save = async () => {
    const status = await page.act({ prefer: { time_zone: choice.value } });
    toast(`Times are now in ${status.time_zone}.`);
  };
  return card(
    "Time zone",
    "For these pages, snooze and the digest.",
    current !== browserZone() && muted(`This browser is in ${browserZone()}.`),
    form(field("Zone", choice), "Save the zone", save),
  );
}
