//! Who may ask, and what a browser may do with the answers.
//!
//! The token travels in a header that the page sets. A cookie would be sent along with other sites'
//! requests, and to every other port of the same host (RFC 6265, section 8.5).

use std::net::IpAddr;

use axum::http::header::{HOST, ORIGIN, REFERER};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};

use crate::config::PublicUrl;
use crate::http;

const TOKEN: &str = "x-mailroost-token";

/// A proxy on this machine makes any request look local, but for these.
const FORWARDING: [&str; 4] = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"];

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
pub fn token(headers: &HeaderMap) -> &[u8] {
    headers.get(TOKEN).map_or(&[], |offered| offered.as_bytes())
}

/// A password may come only from this machine, or from the page at the dashboard's HTTPS address.
pub fn check_privacy(
    headers: &HeaderMap,
    peer: IpAddr,
    public: Option<&PublicUrl>,
) -> Result<(), Refusal> {
    let text = |name| headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
    let page = text(ORIGIN.as_str()).or(text(REFERER.as_str()));
    let is_forwarded = FORWARDING.iter().any(|&name| headers.contains_key(name));
    let is_local = peer.to_canonical().is_loopback()
        && !is_forwarded
        && host(headers).is_some_and(|it| http::is_loopback(it.host().trim_matches(['[', ']'])))
        && page.is_none_or(|page| http::host(page).is_some_and(|host| http::is_loopback(&host)));
    let is_secure = public.filter(|url| url.secure).is_some_and(|url| {
        let own = format!("{}/", url.origin()).to_lowercase();
        let by_page = page.map(|page| format!("{page}/").to_lowercase().starts_with(&own));
        let by_proxy = text("x-forwarded-proto").map(|scheme| scheme.eq_ignore_ascii_case("https"));
        [by_page, by_proxy].into_iter().flatten().reduce(|a, b| a && b) == Some(true)
    });
    (is_local || is_secure).then_some(()).ok_or((
        StatusCode::FORBIDDEN,
        "this connection is not encrypted, so no password is taken; open the dashboard's https address, \
         which its administrator sets as `dashboard.url`",
    ))
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    headers.get(HOST)?.as_bytes().try_into().ok()
}
