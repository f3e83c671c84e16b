// Numbers and times in words.

const date = (seconds) => new Date(seconds * 1000);

export const number = (value) => value.toLocaleString();
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const sentence = (text) => text.replace(/^(?!mailroost)./, (first) => first.toUpperCase());
export const subject = (text) => text || "(no subject)";

/** Rounded down, so that 100% means all. */
export function percent(share) {
  return share === null ? "–" : `${number(Math.floor(share * 1000 + 1e-9) / 10)}%`;
}

export const clock = (at) => date(at).toLocaleTimeString([], { timeStyle: "short" });
export const shortDay = (at) => date(at).toLocaleDateString([], { month: "short", day: "numeric" });

export function day(at) {
  const yesterday = new Date();
  yesterday.setDate(yesterday.getDate() - 1);
  const is = (other) => other.toDateString() === date(at).toDateString();
  if (is(new Date())) return "Today";
  return is(yesterday) ? "Yesterday" : date(at).toLocaleDateString([], { dateStyle: "long" });
}
