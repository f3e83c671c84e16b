//! Which provider to ask, and as which application.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Secret;
use crate::http;

/// Logging in by OAuth2 rather than with a password.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OauthConfig {
    /// Supplies the addresses and the scope.
    pub provider: Option<Provider>,
    /// The id of the application that you registered with the provider.
    pub client_id: Option<String>,
    /// The application's secret, if it has one.
    pub client_secret: Option<Secret>,
    /// Microsoft's directory (tenant) id, for an application of one organisation. Otherwise `common`.
    pub tenant: Option<String>,
    /// Another provider's token endpoint.
    pub token_url: Option<String>,
    /// Another provider's authorization endpoint, for the browser flow.
    pub auth_url: Option<String>,
    /// Another provider's device authorization endpoint, for the device flow.
    pub device_url: Option<String>,
    /// The scopes to ask for, with spaces between.
    pub scope: Option<String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Provider {
    Google,
    Microsoft,
}

impl OauthConfig {
    pub fn is_set(&self) -> bool {
        *self != Self::default()
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(
            self.client_id.is_some(),
            "`oauth.client_id` is missing; set it to the id of the application that you registered"
        );
        ensure!(
            self.token_url().is_some() && self.auth_url().or(self.device_url()).is_some(),
            "set `oauth.provider`, or else `oauth.token_url` with `oauth.auth_url` or `oauth.device_url`"
        );
        let urls = [self.token_url(), self.auth_url(), self.device_url()];
        ensure!(
            urls.iter().flatten().all(|url| http::is_protected(url)),
            "the `oauth` addresses must be valid and start with https://, or tokens would travel unprotected"
        );
        Ok(())
    }

    pub fn token_url(&self) -> Option<String> {
        self.url(&self.token_url, Some("https://oauth2.googleapis.com/token"), "token")
    }

    pub fn auth_url(&self) -> Option<String> {
        self.url(&self.auth_url, Some("https://accounts.google.com/o/oauth2/v2/auth"), "authorize")
    }

    /// Google's device flow refuses the mail scope.
    pub fn device_url(&self) -> Option<String> {
        self.url(&self.device_url, None, "devicecode")
    }

    pub fn scope(&self) -> &str {
        self.scope.as_deref().unwrap_or(match self.provider {
            Some(Provider::Google) => "https://mail.google.com/",
            Some(Provider::Microsoft) => {
                "https://outlook.office.com/IMAP.AccessAsUser.All offline_access"
            }
            None => "offline_access",
        })
    }

    fn url(&self, own: &Option<String>, google: Option<&str>, microsoft: &str) -> Option<String> {
        let tenant = self.tenant.as_deref().unwrap_or("common");
        own.clone().or_else(|| match self.provider? {
            Provider::Google => google.map(str::to_owned),
            Provider::Microsoft => {
                Some(format!("https://login.microsoftonline.com/{tenant}/oauth2/v2.0/{microsoft}"))
            }
        })
    }
}
