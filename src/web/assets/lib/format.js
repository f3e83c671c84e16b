// Numbers and times in words. Times are in the account's zone, as are those that the daemon words.

const date = (seconds) => new Date(seconds * 1000);
let timeZone;

export const browserZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;
export const useZone = (name) => (timeZone = name);

export const number = (value) => value.toLocaleString();
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const sentence = (text) => text.replace(/^(?!mailroost)./, (first) => first.toUpperCase());
export const subject = (text) => text || "(no subject)";

/** In lower case and without accents or quotes, for a search. */
export const folded = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]|["'“”„‘’«»]/g, "");

/** Rounded down, so that 100% means all. */
export function percent(share) {
  return share === null ? "–" : `${number(Math.floor(share * 1000 + 1e-9) / 10)}%`;
}

export const clock = (at) => date(at).toLocaleTimeString([], { timeStyle: "short", timeZone });

/** The Monday on which a week begins. */
export const shortDay = (at) =>
  date(at).toLocaleDateString([], { month: "short", day: "numeric", timeZone: "UTC" });

export function day(at) {
  const name = (seconds) => date(seconds).toLocaleDateString([], { dateStyle: "long", timeZone });
  const now = Date.now() / 1000;
  if (name(at) === name(now)) return "Today";
  return name(at) === name(now - 86400) ? "Yesterday" : name(at);
}
