// Shown until the browser has a token: a person's, for their password, or the administrator's.

import { hasExpired, offerPassword, offerToken, signInOffer } from "../lib/api.js";
import { form } from "../lib/controls.js";
import { html } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { field, heading, input, muted, notice } from "../lib/widgets.js";

function byPassword(enter) {
  const name = input({ required: true, autocomplete: "username" });
  const password = input({ type: "password", required: true, autocomplete: "current-password" });
  const submit = async () => {
    await offerPassword(name.value, password.value);
    await enter();
  };
  return form(
    [field("Mail address or name", name), field("Password", password)],
    "Sign in",
    submit,
  );
}

function byLink(enter) {
  const text = input({ type: "password", required: true });
  const submit = async () => {
    await offerToken(text.value.trim().split("token=").at(-1));
    await enter();
  };
  const advice = muted(
    "Run ",
    html.code("mailroost dashboard"),
    " and open the link that it prints.",
  );
  return form([advice, field("Or paste the link here", text)], "Open the dashboard", submit);
}

export async function signIn(enter) {
  const { passwords, refusal } = await signInOffer();
  const forAdministrator = html.details(html.summary("I run this server"), byLink(enter));
  return html.div(
    { class: "card" },
    heading("Sign in", passwords && "Use the same name and password as in your mail client."),
    hasExpired() && notice("info", "Your sign-in has ended."),
    refusal && notice("warm", `${sentence(refusal)}.`),
    passwords ? [byPassword(enter), forAdministrator] : byLink(enter),
  );
}
