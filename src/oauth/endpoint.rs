//! Requests to the provider (RFC 6749 §5).

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::config::{OauthConfig, Secret};
use crate::http;
use crate::text::{clip, printable};

const TIMEOUT: Duration = Duration::from_secs(20);
/// Form fields that a provider's complaint may repeat without harm.
const PUBLIC_FIELDS: [&str; 4] = ["client_id", "grant_type", "scope", "redirect_uri"];

#[derive(Deserialize)]
pub struct Grant {
    pub access_token: String,
    pub refresh_token: Option<String>,
    #[serde(default)]
    pub expires_in: Seconds,
}

/// Some providers send a number as a string.
#[derive(Default, Deserialize)]
pub struct Seconds(Value);

impl Seconds {
    pub fn or(&self, otherwise: u32) -> u32 {
        self.0.to_string().trim_matches('"').parse().unwrap_or(otherwise)
    }
}

#[derive(Debug, Deserialize, thiserror::Error)]
#[error("the provider answered {}", format!("{error} {error_description}").trim_end())]
pub struct Refusal {
    pub error: String,
    #[serde(default)]
    pub error_description: String,
}

pub fn request_token(oauth: &OauthConfig, fields: &[(&str, &str)]) -> Result<Grant> {
    post(oauth, &oauth.token_url().context("`oauth.token_url` is missing")?, fields)
}

/// Sends the form in the application's name. Where the provider says no, the error is a `Refusal`.
pub fn post<T: DeserializeOwned>(
    oauth: &OauthConfig,
    url: &str,
    fields: &[(&str, &str)],
) -> Result<T> {
    let mut fields = fields.to_vec();
    fields.extend(oauth.client_id.as_deref().map(|id| ("client_id", id)));
    fields.extend(oauth.client_secret.as_ref().map(Secret::expose).map(|it| ("client_secret", it)));
    let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(&fields).finish();
    let headers =
        [("Content-Type", "application/x-www-form-urlencoded"), ("Accept", "application/json")];
    let reply = http::post(url, &headers, &form, TIMEOUT)?;
    let quotable = |text: &str| {
        let secrets = fields
            .iter()
            .filter(|(name, value)| !PUBLIC_FIELDS.contains(name) && !value.is_empty());
        let text = secrets.fold(text.to_owned(), |text, (_, it)| text.replace(it, "<secret>"));
        printable(clip(text.lines().next().unwrap_or_default(), 300))
    };
    // The parser's own complaints are dropped, as they may quote a token.
    match (serde_json::from_str(&reply.body), serde_json::from_str::<Refusal>(&reply.body)) {
        (Ok(answer), _) if reply.is_success() => Ok(answer),
        (_, Ok(Refusal { error, error_description })) => Err(Refusal {
            error: quotable(&error),
            error_description: quotable(&error_description),
        }
        .into()),
        _ => Err(anyhow!(
            "{} gave no OAuth2 answer (HTTP {}); if this lasts, check the `oauth` settings",
            http::host(url).unwrap_or_default(),
            reply.status
        )),
    }
}
