//! Who may ask, and what a browser may do with the answers.
//!
//! The token travels in a header that the page sets. A cookie would be sent along with other sites'
//! requests, and to every other port of the same host (RFC 6265, section 8.5).

use std::net::IpAddr;

use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};

use super::token::Token;
use crate::config::PublicUrl;

const TOKEN: &str = "x-mailroost-token";

pub type Refusal = (StatusCode, &'static str);

pub const RESPONSE_HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    // Under `no-referrer` a browser may name the page's own origin as `null`.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

/// DNS rebinding needs a name that a stranger controls, so the only names are our own.
pub fn check_host(headers: &HeaderMap, public: Option<&PublicUrl>) -> Result<(), Refusal> {
    let known = host(headers).is_some_and(|authority| {
        let name = authority.host();
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || name.eq_ignore_ascii_case("localhost")
            || public.is_some_and(|url| name.eq_ignore_ascii_case(url.authority.host()))
    });
    known.then_some(()).ok_or((
        StatusCode::MISDIRECTED_REQUEST,
        "this host name is not the dashboard's; to use it, set `dashboard.url`",
    ))
}

/// Browsers name the page's origin on every POST. Other clients need not.
pub fn check_origin(headers: &HeaderMap, public: Option<&PublicUrl>) -> Result<(), Refusal> {
    let Some(origin) = headers.get(ORIGIN) else { return Ok(()) };
    let direct = host(headers).map(|authority| format!("http://{authority}"));
    let mut own = direct.into_iter().chain(public.map(PublicUrl::origin));
    own.any(|own| own.as_bytes().eq_ignore_ascii_case(origin.as_bytes())).then_some(()).ok_or((
        StatusCode::FORBIDDEN,
        "the request comes from another site; behind a proxy, set `dashboard.url`",
    ))
}

/// The header is our own, which leaves `Authorization` to a proxy that asks for a password.
pub fn check_token(headers: &HeaderMap, token: &Token) -> Result<(), Refusal> {
    let admitted = headers.get(TOKEN).is_some_and(|offered| token.admits(offered.as_bytes()));
    admitted.then_some(()).ok_or((
        StatusCode::UNAUTHORIZED,
        "the token is missing or wrong; `mailroost dashboard` prints the link",
    ))
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    headers.get(HOST)?.as_bytes().try_into().ok()
}
