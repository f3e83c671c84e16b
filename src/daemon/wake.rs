//! `/wake`, which the mail server calls after a delivery. A call only makes an account look at its mailbox.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

use super::Accounts;
use crate::config::{Secret, WakeConfig, read_text};

const SHORTEST_TOKEN: usize = 16;
const MAX_BODY_BYTES: usize = 64 << 10;

/// What Dovecot's `ox` driver sends has this field too.
#[derive(Deserialize)]
struct Delivery {
    user: String,
}

/// Binds the address, if there is one, and serves it on the current runtime.
pub(super) async fn start(config: &WakeConfig, accounts: Arc<Accounts>) -> Result<()> {
    let (Some(address), Some(file)) = (config.listen, &config.token_file) else { return Ok(()) };
    let text = read_text(file)
        .with_context(|| format!("cannot read `wake.token_file` {}", file.display()))?;
    let token = Secret::from_text(text.trim());
    ensure!(
        token.expose().len() >= SHORTEST_TOKEN,
        "`wake.token_file` must hold at least {SHORTEST_TOKEN} characters; fill it by: openssl rand -hex 32"
    );
    let listener = tokio::net::TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; change `wake.listen`"))?;
    let routes = axum::Router::new().route("/wake", post(wake).put(wake));
    let routes = routes.layer(DefaultBodyLimit::max(MAX_BODY_BYTES)).with_state((token, accounts));
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(())
}

async fn wake(
    State((token, accounts)): State<(Secret, Arc<Accounts>)>,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, &'static str) {
    if !offered_token(&headers).is_some_and(|offered| token.matches(&offered)) {
        return (StatusCode::UNAUTHORIZED, "the token is missing or wrong\n");
    }
    match serde_json::from_slice(&body).map(|Delivery { user }| accounts.wake(&user)) {
        Ok(true) => (StatusCode::OK, ""),
        Ok(false) => (StatusCode::NOT_FOUND, "mailroost has no such user\n"),
        Err(_) => (StatusCode::BAD_REQUEST, "send JSON such as {\"user\": \"name\"}\n"),
    }
}

/// As a bearer token, or as the password of any user name.
fn offered_token(headers: &HeaderMap) -> Option<Vec<u8>> {
    let (scheme, value) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    match &*scheme.to_ascii_lowercase() {
        "bearer" => Some(value.into()),
        "basic" => {
            BASE64_STANDARD.decode(value).ok()?.splitn(2, |&it| it == b':').nth(1).map(Vec::from)
        }
        _ => None,
    }
}
