// Requests to the daemon. Every address is relative, so that any sub-path works.

// Unlike a cookie, this storage is closed to other ports. The path keeps two daemons apart.
const TOKEN_KEY = `mailroost-token:${new URL(".", location.href).pathname}`;

let waiting = 0;
let expired = false;

export const isWaiting = () => waiting > 0;
export const hasExpired = () => expired;
export const hasToken = () => localStorage.getItem(TOKEN_KEY) !== null;

/** Keeps the token only if it works, so that a stranger's link cannot sign the owner out. */
export async function offerToken(token) {
  await call("api", encodeURIComponent(token), { request: "health" });
  localStorage.setItem(TOKEN_KEY, token);
}

/** The guards refuse a request before anything puts their words into plain ones. */
const quoted = (text) => text.replaceAll("`", '"');

/** Whether a mail password is taken from this browser, and if that is refused, why. */
export async function signInOffer() {
  const { passwords, refusal } = await call("sign-in");
  return { passwords, refusal: refusal && quoted(refusal) };
}

export async function offerPassword(name, password) {
  localStorage.setItem(TOKEN_KEY, (await call("sign-in", "", { name, password })).token);
}

export async function signOut() {
  const token = localStorage.getItem(TOKEN_KEY);
  dropToken(false);
  // This browser is signed out whatever the daemon says, and the token expires in any case.
  await call("sign-out", token, {}).catch(() => null);
}

function dropToken(unasked) {
  expired = unasked;
  localStorage.removeItem(TOKEN_KEY);
  dispatchEvent(new Event("token-changed"));
}

/** `request` is a `Request` of the daemon's, and the answer is what `--json` would print. */
export const ask = (account, request) =>
  call("api", localStorage.getItem(TOKEN_KEY), { account, request });

/** With a `body`, it is a POST. */
async function call(path, token, body) {
  const headers = { "content-type": "application/json", "x-mailroost-token": token ?? "" };
  waiting++;
  const response = await fetch(
    path,
    body && { method: "POST", headers, body: JSON.stringify(body) },
  )
    .catch(() => null)
    .finally(() => waiting--);
  if (response?.ok) return response.json();
  // A proxy answers with a page of its own when the daemon is away.
  if (!response?.headers.get("content-type")?.startsWith("text/plain")) {
    throw new Error(navigator.onLine ? "mailroost cannot be reached just now" : "you are offline");
  }
  if (response.status !== 401 || token !== localStorage.getItem(TOKEN_KEY)) {
    throw new Error(quoted(await response.text()));
  }
  dropToken(true);
  throw new Error("that was not done, as you are no longer signed in");
}

// Another tab has signed in or out.
addEventListener("storage", ({ key }) => {
  if (key === TOKEN_KEY || key === null) dispatchEvent(new Event("token-changed"));
});

/** Wraps `load` so that an answer reaches `use` only if nothing newer has been asked since. */
export function newestOnly(load, use) {
  let latest = 0;
  return async (...question) => {
    const own = ++latest;
    const answer = await load(...question);
    if (own === latest) use(answer, ...question);
  };
}
