//! Where the dashboard listens, and where a browser finds it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::{Context, Result};
use axum::http::Uri;
use axum::http::uri::Authority;
use schemars::JsonSchema;
use serde::Deserialize;

const DEFAULT_SOCKET: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8143);

/// The web dashboard. A change here needs a restart.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DashboardConfig {
    /// Serve the dashboard. By default it is served if `listen` or `url` is set.
    pub enabled: Option<bool>,
    /// The address and port to listen on, by default `"127.0.0.1:8143"`. It speaks plain HTTP.
    pub listen: Option<SocketAddr>,
    /// What the browser opens, where that is a host name or a reverse proxy, such as
    /// `"https://example.org/mailroost/"`. Other host names are refused.
    pub url: Option<String>,
}

pub struct PublicUrl {
    pub secure: bool,
    pub authority: Authority,
    /// Begins and ends with `/`.
    pub path: String,
}

impl DashboardConfig {
    /// Nothing if the dashboard is off.
    pub fn socket(&self) -> Option<SocketAddr> {
        let enabled = self.enabled.unwrap_or(self.listen.is_some() || self.url.is_some());
        enabled.then(|| self.listen.unwrap_or(DEFAULT_SOCKET))
    }

    pub fn public_url(&self) -> Result<Option<PublicUrl>> {
        let parse = |url: &String| {
            PublicUrl::parse(url)
                .context("`dashboard.url` must look like \"https://example.org/mailroost/\"")
        };
        self.url.as_ref().map(parse).transpose()
    }

    pub fn base_url(&self) -> Result<String> {
        let mut socket = self.socket().context(
            "the dashboard is off; set `enabled = true` under [dashboard] and restart the daemon",
        )?;
        match socket.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => socket.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => socket.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        Ok(self.public_url()?.map_or(format!("http://{socket}/"), |url| url.origin() + &url.path))
    }
}

impl PublicUrl {
    fn parse(text: &str) -> Option<Self> {
        let uri: Uri = text.parse().ok().filter(|_| !text.contains(['?', '#', '@']))?;
        let (secure, usual_port) = match uri.scheme_str()? {
            "https" => (true, ":443"),
            "http" => (false, ":80"),
            _ => return None,
        };
        // Browsers leave the usual port out of an origin.
        let authority = uri.authority()?.as_str().trim_end_matches(usual_port).parse().ok()?;
        Some(Self { secure, authority, path: format!("{}/", uri.path().trim_end_matches('/')) })
    }

    pub fn origin(&self) -> String {
        format!("{}://{}", if self.secure { "https" } else { "http" }, self.authority)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn base_url(settings: serde_json::Value) -> Option<String> {
        serde_json::from_value::<DashboardConfig>(settings).unwrap().base_url().ok()
    }

    #[test]
    fn it_is_off_until_asked_for_and_then_on_loopback() {
        use serde_json::json;
        assert_eq!(base_url(json!({})), None);
        assert_eq!(base_url(json!({ "enabled": false, "listen": "127.0.0.1:9" })), None);
        assert_eq!(base_url(json!({ "enabled": true })).unwrap(), "http://127.0.0.1:8143/");
        assert_eq!(base_url(json!({ "listen": "[::]:9" })).unwrap(), "http://[::1]:9/");
    }

    #[test]
    fn a_public_url_is_normalised_or_refused() {
        let of = |url: &str| base_url(serde_json::json!({ "url": url }));
        assert_eq!(of("https://example.org:443/mail").unwrap(), "https://example.org/mail/");
        assert_eq!(of("http://example.org:8080").unwrap(), "http://example.org:8080/");
        for bad in ["example.org", "/mail/", "ftp://example.org/", "https://example.org/?a"] {
            assert_eq!(of(bad), None, "{bad}");
        }
    }
}
