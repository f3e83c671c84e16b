//! Keeps systemd informed: readiness, a status line and the watchdog. Without systemd it does nothing.

use std::sync::Arc;
use std::time::Duration;

use sd_notify::NotifyState;

use super::Accounts;
use crate::api::status::Health;
use crate::text::printable;

const STATUS_INTERVAL: Duration = Duration::from_secs(2);

/// Commands are answered. It does not wait for a mail server, which may be down or start later.
pub(super) fn ready() {
    tell(&[NotifyState::Ready]);
}

pub(super) fn reloading() {
    let now = NotifyState::monotonic_usec_now().ok();
    tell(&[NotifyState::Reloading].into_iter().chain(now).collect::<Vec<_>>());
}

pub(super) fn stopping() {
    tell(&[NotifyState::Stopping, NotifyState::Status("Stopping")]);
}

/// Runs on the runtime that serves the control socket, so the watchdog bites when that is stuck.
pub(super) async fn keep_informed(accounts: Arc<Accounts>) {
    if std::env::var_os("NOTIFY_SOCKET").is_none() {
        return;
    }
    let interval =
        sd_notify::watchdog_enabled().map_or(STATUS_INTERVAL, |it| STATUS_INTERVAL.min(it / 2));
    loop {
        tell(&[NotifyState::Watchdog, NotifyState::Status(&status_line(&accounts))]);
        tokio::time::sleep(interval).await;
    }
}

fn status_line(accounts: &Accounts) -> String {
    let Health { accounts: conditions, site_problem, .. } = accounts.health();
    let connected = conditions.values().filter(|condition| condition.connected).count();
    let problems = conditions.iter().filter_map(|(name, it)| Some((name, it.problem.clone()?)));
    let troubles = conditions.iter().filter_map(|(name, it)| {
        Some((name, printable(&it.troubles.iter().find(|it| it.is_grave())?.to_string())))
    });
    let progress =
        conditions.iter().filter_map(|(name, it)| Some((name, it.progress.as_ref()?.to_string())));
    let news = problems
        .chain(troubles)
        .chain(progress)
        .next()
        .map(|(name, news)| format!("; {name}: {news}"));
    let news = site_problem.map(|problem| format!("; {problem}")).or(news);
    format!("{connected} of {} accounts connected{}", conditions.len(), news.unwrap_or_default())
}

fn tell(state: &[NotifyState]) {
    if let Err(error) = sd_notify::notify(state) {
        tracing::debug!("cannot notify systemd: {error}");
    }
}
