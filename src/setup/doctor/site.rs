//! The site's users, and how many connections their server is asked for.

use std::collections::BTreeMap;

use super::{Level, Report};
use crate::api::status::Health;
use crate::config::Config;
use crate::daemon::Users;
use crate::text::count;

/// Each TLS client keeps one of Dovecot's login processes, of which it has this many by default.
const DOVECOT_LOGIN_PROCESSES: usize = 100;

/// `config` has the users among its accounts. One who fails is a warning, as in `health`.
pub fn check_site(config: &Config, users: &Users, health: Option<&Health>, report: &mut Report) {
    let Some(site) = &config.site else { return };
    match &users.problem {
        Some(problem) => report.add("users", Level::Failure, problem),
        None => {
            report.add("users", Level::Ok, format!("{} listed", count(users.names.len(), "user")))
        }
    }
    config.clashes.iter().for_each(|clash| report.add("users", Level::Failure, clash));
    for name in site.overrides.keys().filter(|name| !config.accounts.contains_key(*name)) {
        let detail =
            format!("[accounts.{name}] has no `host` and names no listed user, so it does nothing");
        report.add("users", Level::Warning, detail);
    }
    let Some(health) = health else { return };
    let problem = health.site_problem.as_ref().filter(|&it| Some(it) != users.problem.as_ref());
    problem.into_iter().for_each(|problem| report.add("daemon", Level::Failure, problem));
    let mut failing = BTreeMap::<_, Vec<_>>::new();
    for (name, condition) in &health.accounts {
        if config.accounts.get(name).is_some_and(|it| it.is_listed) {
            let troubles = condition.troubles.iter().map(ToString::to_string);
            for problem in condition.problem.clone().into_iter().chain(troubles) {
                failing.entry(problem).or_default().push(name);
            }
        }
    }
    for (problem, names) in failing {
        let others =
            if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { "".into() };
        report.add("daemon", Level::Warning, format!("{}{others}: {problem}", names[0]));
    }
}

pub fn check_connections(config: &Config, report: &mut Report) {
    let mut hosts = BTreeMap::<_, usize>::new();
    config.accounts.values().for_each(|it| *hosts.entry(it.host.to_lowercase()).or_default() += 1);
    let limit = usize::from(config.connections_per_host);
    let remedy = format!(
        "Dovecot's `process_limit` in `service imap-login` ({DOVECOT_LOGIN_PROCESSES} by default, one for each TLS \
         connection) and in `service imap` (1024)"
    );
    for (host, accounts) in hosts {
        let held = accounts.min(limit);
        if held > DOVECOT_LOGIN_PROCESSES / 2 {
            let detail = format!(
                "{held} are held to {host}, which can keep people from logging in unless you have raised {remedy}"
            );
            report.add("connections", Level::Warning, detail);
        } else if accounts > limit {
            let detail = format!(
                "{accounts} accounts take turns on {limit} to {host}; for more, raise {remedy}, and then `connections_per_host`"
            );
            report.add("connections", Level::Ok, detail);
        } else if config.site.as_ref().is_some_and(|it| it.common.host.eq_ignore_ascii_case(&host))
        {
            let detail = format!(
                "all {accounts} accounts stay connected to {host}; before `connections_per_host` goes above {limit}, raise {remedy}"
            );
            report.add("connections", Level::Ok, detail);
        }
    }
}
