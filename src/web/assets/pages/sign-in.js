// Shown until the browser has the token.

import { offerToken } from "../lib/api.js";
import { form } from "../lib/controls.js";
import { html } from "../lib/dom.js";
import { field, heading, input } from "../lib/widgets.js";

export async function signIn(enter) {
  const text = input({ type: "password", required: true, autocomplete: "current-password" });
  const submit = async () => {
    await offerToken(text.value.trim().split("token=").at(-1));
    await enter();
  };
  const advice = ["Run ", html.code("mailroost dashboard"), " and open the link that it prints."];
  return html.div(
    { class: "card" },
    heading("Sign in", advice),
    form(field("Or paste the link here", text), "Open the dashboard", submit),
  );
}
