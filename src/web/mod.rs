//! The dashboard: static pages, and one endpoint that passes their requests to `api`.

mod access;
mod api;
mod assets;
mod guard;
mod sign_in;
mod token;

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result};
use api::Api;
use axum::Router;
use axum::extract::{ConnectInfo, DefaultBodyLimit, Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use sign_in::SignIns;
use token::Token;
use tokio::net::TcpListener;

use crate::config::{Config, PublicUrl};
use crate::daemon::Accounts;

const MAX_BODY_BYTES: usize = 64 << 10;

struct Dashboard {
    api: Arc<Api>,
    token: Token,
    sign_ins: Arc<SignIns>,
    public: Option<PublicUrl>,
}

/// Binds the address, if the dashboard is configured, and serves it on the current runtime.
pub async fn start(config: &Config, accounts: Arc<Accounts>) -> Result<()> {
    let Some(socket) = config.dashboard.socket() else { return Ok(()) };
    let dashboard = Dashboard {
        sign_ins: Arc::new(SignIns::new(config, Arc::clone(&accounts))),
        api: Arc::new(Api::new(accounts)),
        public: config.dashboard.public_url()?,
        token: Token::read_or_create(&config.state_dir)?,
    };
    let listener = TcpListener::bind(socket).await.with_context(|| {
        format!("the dashboard cannot listen on {socket}; set another `dashboard.listen`")
    })?;
    tracing::info!("the dashboard listens on {socket}; `mailroost dashboard` prints its link");
    if !socket.ip().is_loopback() && !dashboard.public.as_ref().is_some_and(|url| url.secure) {
        tracing::warn!("the dashboard is plain HTTP; keep it on loopback or behind an HTTPS proxy");
    }
    let respond = async |State(dashboard): State<Arc<Dashboard>>,
                         ConnectInfo(peer): ConnectInfo<SocketAddr>,
                         request: Request| {
        (guard::RESPONSE_HEADERS, dashboard.respond(peer.ip(), request).await.into_response())
    };
    let router = Router::new().fallback(respond).layer(DefaultBodyLimit::max(MAX_BODY_BYTES));
    let service =
        router.with_state(Arc::new(dashboard)).into_make_service_with_connect_info::<SocketAddr>();
    tokio::spawn(axum::serve(listener, service).into_future());
    Ok(())
}

/// The link that opens the dashboard. The token is in the fragment, which no server or proxy sees.
///
/// It writes nothing, so root leaves no file behind that the service cannot open.
pub fn address(config: &Config) -> Result<String> {
    let base = config.dashboard.base_url()?;
    Ok(format!("{base}#token={}", Token::read(&config.state_dir)?.reveal()))
}

impl Dashboard {
    /// The only account that the token opens. Nothing for the administrator's.
    async fn person(&self, token: &[u8]) -> Result<Option<String>, guard::Refusal> {
        if self.token.admits(token) {
            return Ok(None);
        }
        self.sign_ins.account(token).await.map(Some).ok_or((
            StatusCode::UNAUTHORIZED,
            "the token is missing, wrong or too old; sign in again, or open the link that `mailroost dashboard` prints",
        ))
    }

    async fn respond(&self, peer: IpAddr, request: Request) -> Result<Response, guard::Refusal> {
        guard::check_host(request.headers(), self.public.as_ref())?;
        // A proxy may pass its sub-path on or strip it.
        let base = self.public.as_ref().map_or("/", |url| &url.path);
        let path = request.uri().path();
        if base.strip_suffix('/') == Some(path) {
            return Ok(Redirect::temporary(base).into_response());
        }
        let name = path.strip_prefix(base).or(path.strip_prefix('/')).unwrap_or(path);
        let (headers, public) = (request.headers(), self.public.as_ref());
        if request.method() == Method::POST {
            guard::check_origin(headers, public)?;
        }
        match (request.method(), name) {
            (&Method::POST, "api") => {
                let person = self.person(guard::token(headers)).await?;
                Ok(Arc::clone(&self.api).respond(person, request).await.into_response())
            }
            (&Method::GET, "sign-in") => {
                Ok(self.sign_ins.offer(headers, peer, public).into_response())
            }
            (&Method::POST, "sign-in") => {
                guard::check_privacy(headers, peer, public)?;
                Ok(Arc::clone(&self.sign_ins).begin(request).await?.into_response())
            }
            (&Method::POST, "sign-out") => {
                self.sign_ins.end(guard::token(headers));
                Ok(axum::Json(()).into_response())
            }
            (&Method::GET | &Method::HEAD, name) => {
                assets::get(name).ok_or((StatusCode::NOT_FOUND, "there is no such page"))
            }
            _ => Err((StatusCode::METHOD_NOT_ALLOWED, "that method is not allowed here")),
        }
    }
}
