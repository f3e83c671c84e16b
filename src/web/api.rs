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
use serde_json::Value;

use crate::api::{Answer, Request};
use crate::daemon::Accounts;
use crate::words::{Worded, plain};

#[derive(Deserialize)]
struct Question {
    #[serde(default)]
    account: String,
    /// It is looked at only once the asker may see the account.
    request: Value,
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

    /// `person` is the only account that the asker may see; the administrator has none.
    pub async fn respond(
        self: Arc<Self>,
        person: Option<String>,
        request: extract::Request,
    ) -> Result<impl IntoResponse, (StatusCode, String)> {
        let Json(Question { account, request }) = Json::<Question>::from_request(request, &())
            .await
            .map_err(|rejection| (rejection.status(), rejection.body_text()))?;
        let is_health = request == "health";
        if person.as_ref().is_some_and(|own| !is_health && *own != account) {
            return Err((StatusCode::FORBIDDEN, "you are signed in to another account".into()));
        }
        let request = serde_json::from_value(request)
            .map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, format!("bad request: {error}")))?;
        if !is_offered(&request) {
            return Err((StatusCode::FORBIDDEN, "only the command line can ask for that".into()));
        }
        let answer = move || match person.filter(|_| is_health) {
            Some(own) => Ok(as_json(Answer::Health(self.accounts.health_of(&own)?))),
            None => self.answer(account, request),
        };
        let json = tokio::task::spawn_blocking(answer)
            .await
            .map_err(|_| (StatusCode::INTERNAL_SERVER_ERROR, "see the daemon's log".into()))?
            .map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, plain(error)))?;
        Ok(([(CONTENT_TYPE, "application/json")], json))
    }

    fn answer(&self, account: String, request: Request) -> Result<String> {
        let _turn = matches!(request, Request::Map).then(|| self.drawing.lock());
        self.accounts.answer(&account, request).map(as_json)
    }
}

fn as_json(answer: Answer) -> String {
    Worded::from(answer).json.to_string()
}

/// A list of what is allowed, so that a new request stays off the web until it is added here.
fn is_offered(request: &Request) -> bool {
    use Request::*;
    matches!(
        request,
        Health
            | Status
            | Sync
            | Prefer(_)
            | Preview { .. }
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
