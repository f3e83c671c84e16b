//! The dashboard: static pages, and one endpoint that passes their requests to `api`.

mod api;
mod assets;

mod guard;
mod token;

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use tokio::net::TcpListener;

use crate::config::{Config, PublicUrl};
use crate::daemon::Accounts;
use api::Api;

use token::Token;

const MAX_BODY_BYTES: usize = 64 << 10;

struct Site {
    api: Arc<Api>,
    token: Token,
    public: Option<PublicUrl>,
}

/// Binds the address, if the dashboard is configured, and serves it on the current runtime.
pub async fn start(config: &Config, accounts: Arc<Accounts>) -> Result<()> {
    let Some(socket) = config.dashboard.socket() else { return Ok(()) };
    let site = Site {
        api: Arc::new(Api::new(accounts)),
        public: config.dashboard.public_url()?,
        token: Token::read_or_create(&config.state_dir)?,
    };
    let listener = TcpListener::bind(socket).await.with_context(|| {
        format!("the dashboard cannot listen on {socket}; set another `dashboard.listen`")
    })?;
    tracing::info!("the dashboard listens on {socket}; `mailroost dashboard` prints its link");
    if !socket.ip().is_loopback() && !site.public.as_ref().is_some_and(|url| url.secure) {
        tracing::warn!("the dashboard is plain HTTP; keep it on loopback or behind an HTTPS proxy");
    }
    let router = Router::new()
        .fallback(async |State(site): State<Arc<Site>>, request: Request| {
            (guard::RESPONSE_HEADERS, site.respond(request).await.into_response())
        })
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(Arc::new(site));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(())
}

/// The link that opens the dashboard. The token is in the fragment, which no server or proxy sees.
///
/// It writes nothing, so root leaves no file behind that the service cannot open.
pub fn address(config: &Config) -> Result<String> {
    let base = config.dashboard.base_url()?;
    Ok(format!("{base}#token={}", Token::read(&config.state_dir)?.reveal()))
}

impl Site {
    async fn respond(&self, request: Request) -> Result<Response, guard::Refusal> {
        guard::check_host(request.headers(), self.public.as_ref())?;
        // A proxy may pass its sub-path on or strip it.
        let base = self.public.as_ref().map_or("/", |url| &url.path);
        let path = request.uri().path();
        if base.strip_suffix('/') == Some(path) {
            return Ok(Redirect::temporary(base).into_response());
        }
        let name = path.strip_prefix(base).or(path.strip_prefix('/')).unwrap_or(path);
        match (request.method(), name) {
            (&Method::POST, "api") => {
                guard::check_origin(request.headers(), self.public.as_ref())?;
                guard::check_token(request.headers(), &self.token)?;
                Ok(Arc::clone(&self.api).respond(request).await.into_response())
            }
            (&Method::GET | &Method::HEAD, name) => {
                assets::get(name).ok_or((StatusCode::NOT_FOUND, "there is no such page"))
            }
            _ => Err((StatusCode::METHOD_NOT_ALLOWED, "that method is not allowed here")),
        }
    }
}
