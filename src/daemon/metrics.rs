//! `/metrics` for Prometheus and `/health`. They ask for no login, so they tell only account names and counts.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result};
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use parking_lot::Mutex;

use super::Accounts;
use super::running::Running;
use crate::api::status::{self, FolderLine, Status};
use crate::config::MetricsConfig;
use crate::role::Role;

/// That of a sleeping account, and after how many sessions, so that a scrape does not open every store.
pub(super) type KeptStatus = Mutex<Option<(u64, Arc<Status>)>>;

/// The status is missing while the account's store cannot be used.
type Measure = fn(&Running, Option<&Status>) -> Option<u64>;

const METRICS: [(&str, &str, Measure); 11] = [
    ("connected", "1 while the account is connected.", |account, _| {
        Some(account.handle.condition().connected.into())
    }),
    ("asleep", "1 while the account is well, and waits for its turn to connect.", |account, _| {
        Some(account.handle.condition().asleep.into())
    }),
    ("failures_total", "Sessions that failed or could not begin.", |account, _| {
        Some(account.failures.load(Ordering::Relaxed))
    }),
    ("store_ok", "1 while the store can be used.", |_, status| Some(status.is_some().into())),
    ("warnings", "Warnings that `mailroost status` shows.", |_, status| {
        status.map(|it| (it.condition.warnings.len() + it.condition.troubles.len()) as u64)
    }),
    ("pending_actions", "Moves and marks that the server has yet to carry out.", |_, status| {
        Some(status?.pending_actions as u64)
    }),
    ("messages", "Messages in the index.", |_, status| Some(status?.messages.into())),
    ("filed", "Messages moved to the present folders in the last two years.", |_, status| {
        sum(status, |folder| if folder.role == Role::Junk { 0 } else { folder.moved })
    }),
    ("junked", "Messages moved to Junk in the last two years.", |_, status| {
        sum(status, |folder| if folder.role == Role::Junk { folder.moved } else { 0 })
    }),
    ("wrong", "Of the filed and junked, those undone or corrected.", |_, status| {
        sum(status, |folder| folder.wrong)
    }),
    ("dragged", "Messages moved by the owner in the last two years.", |_, status| {
        sum(status, |folder| folder.dragged)
    }),
];

/// Binds the address, if there is one, and serves it on the current runtime.
pub(super) async fn start(config: &MetricsConfig, accounts: Arc<Accounts>) -> Result<()> {
    let Some(address) = config.listen else { return Ok(()) };
    let listener = tokio::net::TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; change `metrics.listen`"))?;
    let routes = axum::Router::new().route("/metrics", get(metrics)).route("/health", get(health));
    tokio::spawn(axum::serve(listener, routes.with_state(accounts)).into_future());
    Ok(())
}

async fn health(State(accounts): State<Arc<Accounts>>) -> impl IntoResponse {
    match accounts.health().healthy {
        true => (StatusCode::OK, "healthy\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "an account is not connected\n"),
    }
}

async fn metrics(State(accounts): State<Arc<Accounts>>) -> impl IntoResponse {
    let text = tokio::task::spawn_blocking(move || exposition(&accounts)).await;
    text.map(|text| ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}

/// Account names need no escaping: the config allows no quote or backslash in them.
fn exposition(accounts: &Accounts) -> String {
    let accounts: Vec<_> =
        accounts.all().into_iter().map(|it| (status_of(accounts, &it), it)).collect();
    let mut text = String::new();
    for (name, help, measure) in METRICS {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(text, "# HELP mailroost_{name} {help}\n# TYPE mailroost_{name} {kind}");
        for (status, account) in &accounts {
            if let Some(value) = measure(account, status.as_deref()) {
                let _ = writeln!(
                    text,
                    "mailroost_{name}{{account=\"{}\"}} {value}",
                    account.handle.name
                );
            }
        }
    }
    text
}

fn status_of(accounts: &Accounts, account: &Arc<Running>) -> Option<Arc<Status>> {
    let sessions =
        account.handle.sessions_ended().filter(|_| account.handle.login.host.is_crowded());
    let mut kept = account.kept_status.lock();
    let status = match kept.take().filter(|(after, _)| Some(*after) == sessions) {
        Some((_, status)) => status,
        None => Arc::new(accounts.ask(account, status::status).ok()?),
    };
    *kept = sessions.map(|after| (after, Arc::clone(&status)));
    Some(status)
}

fn sum(status: Option<&Status>, count: fn(&FolderLine) -> u32) -> Option<u64> {
    Some(status?.folders.iter().map(|folder| u64::from(count(folder))).sum())
}
