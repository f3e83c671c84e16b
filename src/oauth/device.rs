//! The device flow (RFC 8628): the owner types a code into the provider's page.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::endpoint::{self, Grant, Refusal, Seconds};
use crate::config::OauthConfig;
use crate::text::printable;

const GRANT_TYPE: &str = "urn:ietf:params:oauth:grant-type:device_code";
/// Both the default interval and the step by which it is slowed (§3.5).
const POLL_SECONDS: u32 = 5;

#[derive(Deserialize)]
struct Ticket {
    device_code: String,
    user_code: String,
    verification_uri: String,
    #[serde(default)]
    expires_in: Seconds,
    #[serde(default)]
    interval: Seconds,
}

pub fn sign_in(oauth: &OauthConfig) -> Result<Grant> {
    let url = oauth
        .device_url()
        .context("this provider has no device flow for mail; use --flow browser")?;
    let ticket: Ticket = endpoint::post(oauth, &url, &[("scope", oauth.scope())])?;
    eprintln!(
        "On any machine, open {} and enter the code {}",
        printable(&ticket.verification_uri),
        printable(&ticket.user_code)
    );
    let deadline = Instant::now() + Duration::from_secs(ticket.expires_in.or(900).into());
    let mut interval = u64::from(ticket.interval.or(POLL_SECONDS).max(1));
    while Instant::now() < deadline {
        std::thread::sleep(Duration::from_secs(interval));
        let fields = [("grant_type", GRANT_TYPE), ("device_code", &ticket.device_code)];
        let outcome = endpoint::request_token(oauth, &fields);
        let refusal = outcome.as_ref().err().and_then(|error| error.downcast_ref::<Refusal>());
        match refusal.map(|refusal| refusal.error.as_str()) {
            Some("authorization_pending") => {}
            Some("slow_down") => interval += u64::from(POLL_SECONDS),
            _ => return outcome,
        }
    }
    bail!("the code expired; run `mailroost login` again")
}
