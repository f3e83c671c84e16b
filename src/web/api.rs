//! The one endpoint: a request as the command line would make it, answered as `--json` would be.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::Json;
use axum::extract::{self, FromRequest};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use parking_lot::Mutex;
use serde::Deserialize;

use crate::api::Request;
use crate::daemon::Accounts;
use crate::words::Worded;

/// A folder map that took longer than this to draw is kept for `MAP_LIFETIME`.
const COSTLY_MAP: Duration = Duration::from_millis(25);
const MAP_LIFETIME: Duration = Duration::from_secs(600);

#[derive(Deserialize)]
struct Question {
    #[serde(default)]
    account: String,
    request: Request,
}

pub struct Api {
    accounts: Arc<Accounts>,
    /// By account.
    maps: Mutex<HashMap<String, (Instant, String)>>,
}

impl Api {
    pub fn new(accounts: Arc<Accounts>) -> Self {
        Self { accounts, maps: Mutex::default() }
    }

    pub async fn respond(
        self: Arc<Self>,
        request: extract::Request,
    ) -> Result<impl IntoResponse, (StatusCode, String)> {
        let Json(question) = Json::<Question>::from_request(request, &())
            .await
            .map_err(|rejection| (rejection.status(), rejection.body_text()))?;
        if !is_offered(&question.request) {
            return Err((StatusCode::FORBIDDEN, "only the command line can ask for that".into()));
        }
        let json = tokio::task::spawn_blocking(move || self.answer(question))
            .await
            .map_err(|_| (StatusCode::INTERNAL_SERVER_ERROR, "see the daemon's log".into()))?
            .map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, format!("{error:#}")))?;
        Ok(([(CONTENT_TYPE, "application/json")], json))
    }

    fn answer(&self, Question { account, request }: Question) -> Result<String> {
        let is_map = matches!(request, Request::Map);
        let ask = || Ok(Worded::from(self.accounts.answer(&account, request)?).json.to_string());
        if !is_map {
            return ask();
        }
        // Held throughout, so that impatient reloads wait for one drawing rather than start more.
        let mut maps = self.maps.lock();
        maps.retain(|_, (drawn, _)| drawn.elapsed() < MAP_LIFETIME);
        if let Some((_, json)) = maps.get(&account) {
            return Ok(json.clone());
        }
        let start = Instant::now();
        let json = ask()?;
        if start.elapsed() > COSTLY_MAP {
            maps.insert(account, (start, json.clone()));
        }
        Ok(json)
    }
}

/// A list of what is allowed, so that a new request stays off the web until it is added here.
fn is_offered(request: &Request) -> bool {
    use Request::*;
    matches!(
        request,
        Health
            | Status
            | Sync
            | Log(_)
            | Explain { .. }
            | Top { .. }
            | Waiting { .. }
            | Questions { .. }
            | SwitchSnooze { .. }
            | Senders { .. }
            | Choose { .. }
            | Unsubscribe { .. }
            | Undo(_)
            | Correct { .. }
            | Rules { .. }
            | EditRule { .. }
            | TryClause { .. }
            | Suggest
            | Accept { .. }
            | PlanSweep { .. }
            | Sweep { .. }
            | Trends
            | Map
    )
}
