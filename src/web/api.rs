//! The one endpoint: a request as the command line would make it, answered as `--json` would be.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::{self, FromRequest};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::access::{Access, access};
use crate::api::{Answer, Request};
use crate::daemon::Accounts;
use crate::words::{Worded, plain};

/// One person's requests that may be open at once. A page makes fewer than ten.
const OPEN_REQUESTS: usize = 16;
/// Heavy requests that run at once. Each person runs one at a time, so nobody takes both.
const HEAVY_REQUESTS: usize = 2;

#[derive(Deserialize)]
struct Question {
    #[serde(default)]
    account: String,
    request: Request,
}

struct Allowance {
    open: Arc<Semaphore>,
    heavy: Arc<Semaphore>,
}

pub struct Api {
    accounts: Arc<Accounts>,
    /// By person. The administrator is `None`.
    allowances: Mutex<HashMap<Option<String>, Allowance>>,
    heavy: Arc<Semaphore>,
}

impl Api {
    pub fn new(accounts: Arc<Accounts>) -> Self {
        Self {
            accounts,
            allowances: Mutex::default(),
            heavy: Arc::new(Semaphore::new(HEAVY_REQUESTS)),
        }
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
        let access = access(&request);
        let is_own = person.as_ref().is_none_or(|own| *own == account);
        match access {
            Access::AllAccounts => {}
            _ if !is_own => {
                return Err((StatusCode::FORBIDDEN, "you are signed in to another account".into()));
            }
            Access::CommandLineOnly => {
                return Err((
                    StatusCode::FORBIDDEN,
                    "only the command line can ask for that".into(),
                ));
            }
            Access::TooLarge(most) => {
                return Err((
                    StatusCode::UNPROCESSABLE_ENTITY,
                    format!("the dashboard's limit is {most} messages"),
                ));
            }
            Access::OwnAccount | Access::Heavy => {}
        }
        let (open, own_heavy) = self.allowance(&person);
        let busy = "too many of your requests are open; try again when they are answered";
        let mut permits =
            vec![open.try_acquire_owned().or(Err((StatusCode::TOO_MANY_REQUESTS, busy.into())))?];
        if access == Access::Heavy {
            permits.extend(own_heavy.acquire_owned().await);
            permits.extend(Arc::clone(&self.heavy).acquire_owned().await);
        }
        let answer = move || {
            // The work goes on if the browser hangs up, and so must count until it ends.
            let _permits = permits;
            let answer = match person.filter(|_| access == Access::AllAccounts) {
                Some(own) => self.accounts.health_of(&own).map(Answer::Health),
                None => self.accounts.answer(&account, request),
            };
            answer.map(|it| Worded::from(it).json.to_string())
        };
        let json = tokio::task::spawn_blocking(answer)
            .await
            .map_err(|_| (StatusCode::INTERNAL_SERVER_ERROR, "see the daemon's log".into()))?
            .map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, plain(error)))?;
        Ok(([(CONTENT_TYPE, "application/json")], json))
    }

    fn allowance(&self, person: &Option<String>) -> (Arc<Semaphore>, Arc<Semaphore>) {
        let fresh = || Allowance {
            open: Arc::new(Semaphore::new(OPEN_REQUESTS)),
            heavy: Arc::new(Semaphore::new(1)),
        };
        let mut allowances = self.allowances.lock();
        let Allowance { open, heavy } = allowances.entry(person.clone()).or_insert_with(fresh);
        (Arc::clone(open), Arc::clone(heavy))
    }
}
