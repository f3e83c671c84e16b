//! `init` and `doctor`, which go on to use other commands' requests.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;

use super::client::Client;
use crate::api::status::Health;
use crate::api::{Answer, Request};
use crate::config::{self, Config};
use crate::daemon::{Users, control, state_dir};
use crate::session::{self, Login};
use crate::setup::doctor::{
    Level, Report, check_condition, check_connections, check_files, check_server, check_site,
};
use crate::setup::init::{self, Options};
use crate::text::count;
use crate::words::Worded;
use crate::{account, prompt};

pub fn init(
    file: Option<&Path>,
    name: Option<&str>,
    options: &Options,
    json: bool,
) -> Result<Worded> {
    let path = file.map_or_else(config::default_file, Path::to_owned);
    let program = match path == config::default_file() {
        true => "mailroost".to_owned(),
        false => format!("mailroost --config {}", path.display()),
    };
    let start = match path == Path::new(config::SYSTEM_FILE) {
        true => "systemctl enable mailroost && systemctl restart mailroost".to_owned(),
        false => format!("{program} run"),
    };
    if options.is_for_site() {
        let users = init::init_site(&path, options).map_err(with_flags)?;
        let added = format!("Added a site of {} to {}.", count(users, "user"), path.display());
        let mut done = Worded::done(&format!("{added} To start learning: {start}"));
        done.text += &format!(
            "Nobody's mail is moved until it is switched on: {program} --account USER on\n\
             To let people do that themselves, set \"url\" under [dashboard] to the address of your HTTPS proxy.\n"
        );
        return Ok(done);
    }
    let name = name.unwrap_or("me").to_lowercase();
    let account = init::init(&path, &name, options).map_err(with_flags)?;
    let added = format!("Added the account `{name}` to {}.", path.display());
    if account.oauth.is_set() {
        return Ok(Worded::done(&format!("{added} Next: {program} --account {name} login")));
    }
    let mut done = Worded::done(&format!("{added} To start filing: {start}"));
    done.text += &format!(
        "{}\nA digest of what it has moved comes to INBOX each day at 07:00.\n",
        crate::words::FIRST_STEP
    );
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

/// The advice in an error names settings, and `init` has a flag for each.
fn with_flags(error: anyhow::Error) -> anyhow::Error {
    let command = <Options as clap::Args>::augment_args(clap::Command::new(""));
    let as_flag = |quoted: &str| {
        let (key, value) = quoted.split_once(" = ").unwrap_or((quoted, ""));
        let flag = command.get_arguments().find(|it| it.get_id() == key)?.get_long()?;
        Some(format!("--{flag} {}", value.trim_matches('"')).trim_end().to_owned())
    };
    let text = format!("{error:#}");
    let pieces = text.split('`').enumerate().map(|(at, piece)| match at % 2 {
        0 => piece.to_owned(),
        _ => as_flag(piece).unwrap_or_else(|| format!("`{piece}`")),
    });
    anyhow::anyhow!(pieces.collect::<String>())
}

pub fn doctor(file: Option<&Path>, named: Option<&str>) -> Result<Worded> {
    let mut report = Report::default();
    if let Some(config) = report.require("config", config::load(file)) {
        let path = file.map_or_else(config::default_file, Path::to_owned);
        let source = if path.exists() { path.to_string_lossy() } else { "the environment".into() };
        report.add("config", Level::Ok, source);
        check_files(&config, &path, &mut report);
        check_accounts(config, named, &mut report)?;
    }
    Ok(Worded {
        succeeded: report.passed(),
        text: crate::words::plain(&report),
        ..Worded::of(report)
    })
}

fn check_accounts(mut config: Config, named: Option<&str>, report: &mut Report) -> Result<()> {
    // The service may read them by way of a group. If it cannot, the daemon says so.
    let users = Users::of(&config);
    // From here on it can read only what the service can.
    state_dir::act_as_owner(&mut config)?;
    let config = config.with_users(&users.names);
    let mut names = config.pick_accounts(named)?;
    let health = check_daemon(&config, report)?;
    let condition = |name: &str| health.as_ref()?.accounts.get(name);
    check_site(&config, &users, health.as_ref().filter(|_| named.is_none()), report);
    check_connections(&config, report);

    // One of the site's users stands for all, since hundreds of logins would say the same.
    let is_one_of_all = |name: &mut String| named.is_none() && config.accounts[name].is_listed;
    let listed: Vec<_> = names.extract_if(.., is_one_of_all).collect();
    let sample =
        listed.iter().min_by_key(|name| !condition(name).is_some_and(|it| it.is_healthy()));
    let (runtime, mut client) = (session::runtime()?, Client::new(config.clone()));
    let has_store = |name: &str| account::directory(&config.state_dir, name).exists();
    for name in names.iter().chain(sample) {
        report.account = Some(name.clone());
        let account = &config.accounts[name];
        let login = Login::alone(account, &config.state_dir, name);
        runtime.block_on(check_server(account, &login, report));
        condition(name).into_iter().for_each(|it| check_condition(it, report));
        if !has_store(name) {
            report.add("store", Level::Ok, "none yet; the first start makes it");
        } else if let Some(verdict) = report.require("store", verify(&mut client, name)) {
            report.add("store", Level::Ok, verdict);
            if let Answer::Status(status) = client.ask(name, Request::Status)? {
                report.add_shortcomings(&status.condition.warnings);
            }
        }
    }
    for name in listed.iter().filter(|&name| Some(name) != sample && has_store(name)) {
        report.account = Some(name.clone());
        report.require("store", verify(&mut client, name));
    }
    Ok(())
}

fn check_daemon(config: &Config, report: &mut Report) -> Result<Option<Health>> {
    match report.require("daemon", control::connect(&config.state_dir)) {
        Some(Some(daemon)) => {
            daemon.set_read_timeout(Some(super::HEALTH_TIMEOUT))?;
            let answer = control::ask(daemon, "", Request::Health, |_| ());
            if let Some(Answer::Health(health)) = report.require("daemon", answer) {
                report.add("daemon", Level::Ok, "running");
                return Ok(Some(health));
            }
        }
        Some(None) => report.add(
            "daemon",
            Level::Warning,
            "none is running; start the service, or `mailroost run`",
        ),
        None => {}
    }
    Ok(None)
}

fn verify(client: &mut Client, account: &str) -> Result<String, String> {
    let answer = client.ask_in_words(account, Request::Verify);
    answer.map(|it| it.text).map_err(|error| match format!("{error:#}") {
        problem if problem.contains("damaged") => {
            problem + "; stop the daemon and run `mailroost restore`, or let it learn afresh"
        }
        problem => problem,
    })
}
