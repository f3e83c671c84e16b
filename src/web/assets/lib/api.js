// Requests to the daemon. Every address is relative, so that any sub-path works.

// Unlike a cookie, this storage is closed to other ports. The path keeps two daemons apart.
const TOKEN_KEY = `mailroost-token:${new URL(".", location.href).pathname}`;

let waiting = 0;

export const isWaiting = () => waiting > 0;
export const hasToken = () => localStorage.getItem(TOKEN_KEY) !== null;

/** Keeps the token only if it works, so that a stranger's link cannot sign the owner out. */
export async function offerToken(token) {
  await send(encodeURIComponent(token), { request: "health" });
  localStorage.setItem(TOKEN_KEY, token);
}

export function signOut() {
  localStorage.removeItem(TOKEN_KEY);
  dispatchEvent(new Event("token-changed"));
}

/** `request` is a `Request` of the daemon's, and the answer is what `--json` would print. */
export const ask = (account, request) =>
  send(localStorage.getItem(TOKEN_KEY), { account, request });

async function send(token, question) {
  waiting++;
  const response = await fetch("api", {
    method: "POST",
    headers: { "content-type": "application/json", "x-mailroost-token": token ?? "" },
    body: JSON.stringify(question),
  })
    .catch(() => null)
    .finally(() => waiting--);
  if (response?.ok) return response.json();
  // A proxy answers with a page of its own when the daemon is away.
  if (!response?.headers.get("content-type")?.startsWith("text/plain")) {
    throw new Error("the daemon does not answer");
  }
  if (response.status === 401 && token === localStorage.getItem(TOKEN_KEY)) signOut();
  throw new Error(await response.text());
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
