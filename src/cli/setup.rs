//! `init` and `doctor`, which go on to use other commands' requests.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;

use super::client::Client;
use crate::api::{Answer, Request};
use crate::config::{self, Config};
use crate::daemon::{control, state_dir};
use crate::session::{self, Login};
use crate::setup::doctor::{Level, Report, check_condition, check_files, check_server};
use crate::setup::init::{self, Options};
use crate::words::Worded;
use crate::{account, prompt};

pub fn init(
    file: Option<&Path>,
    name: Option<&str>,
    options: &Options,
    json: bool,
) -> Result<Worded> {
    let path = file.map_or_else(config::default_file, Path::to_owned);
    let name = name.unwrap_or("me").to_lowercase();
    let account = init::init(&path, &name, options)?;
    let added = format!("Added the account `{name}` to {}.", path.display());
    let program = match path == config::default_file() {
        true => "mailroost".to_owned(),
        false => format!("mailroost --config {}", path.display()),
    };
    if account.oauth.is_set() {
        return Ok(Worded::done(&format!("{added} Next: {program} --account {name} login")));
    }
    let start = match path == Path::new(config::SYSTEM_FILE) {
        true => "systemctl enable mailroost && systemctl restart mailroost".to_owned(),
        false => format!("{program} run"),
    };
    let mut done = Worded::done(&format!("{added} To start filing: {start}"));
    done.text += &format!("{}\n", crate::words::FIRST_STEP);
    let question = "The login works. Preview what would be filed, changing nothing?";
    if !json && std::io::stdin().is_terminal() && prompt::confirm(question)? {
        let request = Request::Preview { limit: super::arguments::PREVIEW_LIMIT };
        match Client::new(config::load(Some(&path))?).ask_in_words(&name, request) {
            Ok(preview) => super::print(&preview, false)?,
            Err(error) => super::complain(&error.context("no preview")),
        }
    }
    Ok(done)
}

pub fn doctor(file: Option<&Path>, named: Option<&str>) -> Result<Worded> {
    let mut report = Report::default();
    if let Some(config) = report.require("config", config::load(file)) {
        let names = config.pick_accounts(named)?;
        let path = file.map_or_else(config::default_file, Path::to_owned);
        let source = if path.exists() { path.to_string_lossy() } else { "the environment".into() };
        report.add("config", Level::Ok, source);
        check_files(&config, &path, &mut report);
        check_accounts(config, &names, &mut report)?;
    }
    Ok(Worded {
        succeeded: report.passed(),
        text: crate::words::plain(&report),
        ..Worded::of(report)
    })
}

fn check_accounts(mut config: Config, names: &[String], report: &mut Report) -> Result<()> {
    // From here on it can read only what the service can.
    state_dir::act_as_owner(&mut config)?;
    let mut health = None;
    match report.require("daemon", control::connect(&config.state_dir)) {
        Some(Some(daemon)) => {
            daemon.set_read_timeout(Some(super::HEALTH_TIMEOUT))?;
            health = report.require("daemon", control::ask(daemon, "", Request::Health, |_| ()));
            health.iter().for_each(|_| report.add("daemon", Level::Ok, "running"));
        }
        Some(None) => report.add(
            "daemon",
            Level::Warning,
            "none is running; start the service, or `mailroost run`",
        ),
        None => {}
    }
    let (runtime, mut client) = (session::runtime()?, Client::new(config.clone()));
    for name in names {
        report.account = Some(name.clone());
        let account = &config.accounts[name];
        runtime.block_on(check_server(
            account,
            &Login::new(account, &config.state_dir, name),
            report,
        ));
        if let Some(Answer::Health(health)) = &health {
            health.accounts.get(name).into_iter().for_each(|it| check_condition(it, report));
        }
        if !account::directory(&config.state_dir, name).exists() {
            report.add("store", Level::Ok, "none yet; the first start makes it");
            continue;
        }
        let checked = client.ask_in_words(name, Request::Verify).map_err(|error| {
            match format!("{error:#}") {
                problem if problem.contains("damaged") => {
                    problem
                        + "; stop the daemon and run `mailroost restore`, or let it learn afresh"
                }
                problem => problem,
            }
        });
        if let Some(answer) = report.require("store", checked) {
            report.add("store", Level::Ok, answer.text);
        }
    }
    Ok(())
}
