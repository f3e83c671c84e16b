//! The one endpoint: a request as the command line would make it, answered as `--json` would be.

use std::sync::Arc;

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
use crate::words::{Worded, plain};

#[derive(Deserialize)]
struct Question {
    #[serde(default)]
    account: String,
    request: Request,
}

pub struct Api {
    accounts: Arc<Accounts>,
    /// Held while a folder map is drawn, so that impatient reloads do not take every core.
    drawing: Mutex<()>,
}

impl Api {
    pub fn new(accounts: Arc<Accounts>) -> Self {
        Self { accounts, drawing: Mutex::default() }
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
            .map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, plain(error)))?;
        Ok(([(CONTENT_TYPE, "application/json")], json))
    }

    fn answer(&self, Question { account, request }: Question) -> Result<String> {
        let _turn = matches!(request, Request::Map).then(|| self.drawing.lock());
        Ok(Worded::from(self.accounts.answer(&account, request)?).json.to_string())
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
            | Rate { .. }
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
            | LastSweep
            | Trends
            | Map
    )
}
