//! The authorization code flow with PKCE (RFC 8252, RFC 7636). The browser may be on any machine:
//! it is sent on to a loopback address at which nothing listens, and the owner pastes that address.

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;

use super::endpoint::{self, Grant};
use crate::config::{OauthConfig, Provider};
use crate::prompt;
use crate::text::printable;

/// Providers ignore the port of a loopback address (RFC 8252 §7.3).
const REDIRECT: &str = "http://localhost:47193";

pub fn sign_in(oauth: &OauthConfig, username: &str) -> Result<Grant> {
    let url =
        oauth.auth_url().context("`oauth.auth_url` is not set; set it, or use --flow device")?;
    let (state, verifier) = (random_text()?, random_text()?);
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.extend_pairs([
        ("response_type", "code"),
        ("client_id", oauth.client_id.as_deref().unwrap_or_default()),
        ("redirect_uri", REDIRECT),
        ("scope", oauth.scope()),
        ("login_hint", username),
        ("state", &state),
        ("code_challenge", &BASE64.encode(openssl::sha::sha256(verifier.as_bytes()))),
        ("code_challenge_method", "S256"),
    ]);
    if oauth.provider == Some(Provider::Google) {
        // Otherwise a second sign-in brings no refresh token.
        query.extend_pairs([("access_type", "offline"), ("prompt", "consent")]);
    }
    let joint = if url.contains('?') { '&' } else { '?' };
    eprintln!("On any machine, open this link and agree:\n\n{url}{joint}{}\n", query.finish());
    eprintln!("The browser then fails to load a page on localhost. That is as it should be.");
    let code = code_in(&prompt::line("Paste that page's address:")?, &state)?;
    let fields = [
        ("grant_type", "authorization_code"),
        ("code", &code),
        ("redirect_uri", REDIRECT),
        ("code_verifier", &verifier),
    ];
    endpoint::request_token(oauth, &fields)
}

fn code_in(address: &str, state: &str) -> Result<String> {
    let query = address.split(['?', '#']).nth(1).unwrap_or_default();
    let field = |wanted: &str| {
        let mut fields = form_urlencoded::parse(query.as_bytes());
        fields.find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned())
    };
    if let Some(error) = field("error") {
        bail!("the provider answered {}; run `mailroost login` again and agree", printable(&error));
    }
    let code = field("code").with_context(|| {
        format!("that has no code; paste the whole address, from {REDIRECT} on")
    })?;
    ensure!(
        field("state").as_deref() == Some(state),
        "that address is from another sign-in; run `mailroost login` again and use its link"
    );
    Ok(code)
}

fn random_text() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(std::io::Error::other)?;
    Ok(BASE64.encode(bytes))
}
