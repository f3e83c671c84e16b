//! The command-line face: turns arguments into requests and prints the answers.

mod arguments;
mod backlog;
mod backup;
mod client;
mod logging;
mod reference;
mod reload;
mod setup;

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use arguments::{Arguments, Command, RuleCommand, SenderCommand};
use clap::Parser;
use client::Client;
use logging::LogFormat;

use crate::api::Request;
use crate::config::{self, Config};
use crate::daemon::{self, Users, control, state_dir};
use crate::learn::Settings;
use crate::learn::filing::RuleEdit;
use crate::lesson::FolderId;
use crate::policy::Choice;
use crate::session::{Mode, Preferences};
use crate::text::{printable, printable_json};
use crate::words::{Worded, plain};
use crate::{replay, web};

/// `EX_CONFIG` of sysexits.h. A service manager should not restart on it.
const BAD_CONFIG: u8 = 78;
/// A daemon that takes longer to say how it is, is stuck.
const HEALTH_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct BadConfig(anyhow::Error);

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let daemon_log = match arguments.command {
        Command::Run { log_format, .. } => Some(
            log_format
                .or(arguments.json.then_some(LogFormat::Json))
                .unwrap_or_else(LogFormat::usual),
        ),
        _ => None,
    };
    let format = daemon_log.unwrap_or(LogFormat::Text);
    logging::start(if daemon_log.is_some() { "info" } else { "error" }, format);
    match execute(arguments) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            match format {
                LogFormat::Text => complain(&error),
                _ => tracing::error!("{}", printable(&format!("{error:#}"))),
            }
            if error.is::<BadConfig>() { BAD_CONFIG.into() } else { ExitCode::FAILURE }
        }
    }
}

fn complain(error: &anyhow::Error) {
    let lines: Vec<_> = plain(error).lines().map(printable).collect();
    eprintln!("mailroost: {}", lines.join("\n"));
}

/// Returns whether the command did all that was asked.
fn execute(arguments: Arguments) -> Result<bool> {
    let Arguments { config: file, account, json, verbose, command } = arguments;
    let (file, account) = (file.as_deref(), account.as_deref());
    let with_client = |job: &mut dyn FnMut(&mut Client, &str) -> Result<Worded>| {
        let config = load(file)?;
        let account = config.pick_account(account)?.to_owned();
        job(&mut Client::new(config), &account)
    };
    let ask = |request: Request| {
        with_client(&mut |client, account| client.ask_in_words(account, request.clone()))
    };
    let answer = match command {
        Command::Init(options) => setup::init(file, account, &options, json)?,
        Command::Login { flow } => {
            let config = load(file)?;
            Worded::done(&crate::setup::sign_in(&config, config.pick_account(account)?, flow)?)
        }
        Command::Doctor => setup::doctor(file, account)?,
        Command::Backup { file: path } => match backup::backup(load(file)?, account, &path)? {
            Some(answer) => answer,
            None => return Ok(true),
        },
        Command::Restore { file: path, by_name } => {
            backup::restore(&load(file)?, account, &path, by_name)?
        }
        Command::Reinstate { entry } => ask(Request::Reinstate { entry })?,
        Command::Reference(reference) => Worded::of(reference.render()?),
        Command::Run { dry_run, .. } => {
            let mut config = load_file(file)?;
            state_dir::act_as_owner(&mut config)?;
            let mode = if dry_run { Mode::DryRun } else { Mode::Daemon };
            return daemon::run(config, mode, || config::load(file), web::start).map(|()| true);
        }
        Command::Reload => reload::reload(&load_file(file)?)?,
        Command::Sync => {
            return for_each_account(load(file)?, account, &Request::Sync, json, verbose);
        }
        Command::Status => {
            return for_each_account(load(file)?, account, &Request::Status, json, verbose);
        }
        Command::On | Command::Off => {
            let on = Some(matches!(command, Command::On));
            ask(Request::Prefer(Preferences { on, ..Preferences::default() }))?
        }
        Command::Health => {
            let daemon =
                control::connect(&load_file(file)?.state_dir)?.context("no daemon is running")?;
            daemon.set_read_timeout(Some(HEALTH_TIMEOUT))?;
            control::ask(daemon, "", Request::Health, |_| ())
                .context("the daemon does not answer")?
                .into()
        }
        Command::Replay { path, lesson_delay, trace } => {
            // The shipped defaults, unless a config is named.
            let config = file.map(|file| load(Some(file))).transpose()?;
            let settings = match &config {
                Some(config) => Settings::of(
                    &config.accounts[config.pick_account(account)?],
                    std::iter::empty(),
                ),
                None => Default::default(),
            };
            replay::run(
                &path,
                &replay::Options { lesson_delay, trace, settings, orders: Vec::new() },
            )?
            .into()
        }
        Command::Log(filter) => ask(Request::Log(filter))?,
        Command::Explain { message } => ask(Request::Explain { query: message })?,
        Command::Undo(selection) => ask(Request::Undo(selection))?,
        Command::Rules { all, edit } => ask(edit.map_or(Request::Rules { all }, rule_request))?,
        Command::Export { format, upload } => ask(Request::Export { format, upload })?,
        Command::Dashboard => Worded::done(&crate::web::address(&load_file(file)?)?),
        Command::Top { limit } => ask(Request::Top { limit })?,
        Command::Waiting { limit } => ask(Request::Waiting { limit })?,
        Command::Questions { limit } => ask(Request::Questions { limit })?,
        Command::Senders { limit, action } => {
            ask(action.map_or(Request::Senders { limit }, sender_request))?
        }
        Command::Preview { limit } => ask(Request::Preview { limit })?,
        Command::Suggest { accept, .. } if accept.is_empty() => ask(Request::Suggest)?,
        Command::Suggest { accept, rename } => with_client(&mut |client, account| {
            backlog::accept(client, account, &accept, rename.as_deref())
        })?,
        Command::Sweep { folder, except, all, yes } => with_client(&mut |client, account| {
            let request = Request::PlanSweep { folder: folder.clone(), except: except.clone() };
            backlog::sweep(client, account, request, all, yes, json)
        })?,
    };
    let answer = Worded { text: answer.in_full(verbose), ..answer };
    print(&answer, json)?;
    Ok(answer.succeeded)
}

/// With the site's users among its accounts.
fn load(file: Option<&Path>) -> Result<Config> {
    let config = load_file(file)?;
    let users = Users::of(&config);
    let config = config.with_users(&users.names);
    config.clashes.iter().for_each(|clash| eprintln!("mailroost: {}", printable(clash)));
    if let Some(problem) = users.problem {
        anyhow::ensure!(!config.accounts.is_empty(), problem);
        eprintln!("mailroost: {}; the users stay as they were", plain(problem));
    }
    Ok(config)
}

fn load_file(file: Option<&Path>) -> Result<Config> {
    Ok(config::load(file).map_err(BadConfig)?)
}

fn rule_request(command: RuleCommand) -> Request {
    let (folder, edit) = match command {
        RuleCommand::Pin { folder, clause } => (folder, RuleEdit::Pin(clause)),
        RuleCommand::Edit { folder, old, new } => (folder, RuleEdit::Replace { old, new }),
        RuleCommand::Disable { folder, clause } => (folder, RuleEdit::Disable(clause)),
        RuleCommand::Forget { folder, clause } => (folder, RuleEdit::Forget(clause)),
        RuleCommand::Mark { clause } => (FolderId::MARKED_NAME.into(), RuleEdit::Pin(clause)),
        RuleCommand::Unmark { clause } => (FolderId::MARKED_NAME.into(), RuleEdit::Forget(clause)),
        RuleCommand::Try { clause } => return Request::TryClause { clause },
    };
    Request::EditRule { folder, edit }
}

fn sender_request(command: SenderCommand) -> Request {
    let (sender, choice) = match command {
        SenderCommand::Keep { sender } => (sender, Choice::Keep),
        SenderCommand::File { sender, folder } => (sender, Choice::File(folder)),
        SenderCommand::Block { sender } => (sender, Choice::Block),
        SenderCommand::Forget { sender } => (sender, Choice::Forget),
        SenderCommand::Unsubscribe { sender } => return Request::Unsubscribe { sender },
    };
    Request::Choose { sender, choice }
}

/// Asks about the named account, or about all. One that fails does not stop the rest.
fn for_each_account(
    config: Config,
    named: Option<&str>,
    request: &Request,
    json: bool,
    verbose: bool,
) -> Result<bool> {
    let names = config.pick_accounts(named)?;
    let mut client = Client::new(config);
    let (mut reports, mut texts) = (Vec::new(), Vec::new());
    let mut succeeded = true;
    for name in names {
        match client.ask_in_words(&name, request.clone()) {
            Ok(answer) => {
                texts.push(answer.in_full(verbose));
                reports.push(answer.json);
            }
            Err(error) => {
                succeeded = false;
                eprintln!("mailroost: {name}: {}", printable(&plain(&error)));
                reports.push(serde_json::json!({ "account": name, "error": plain(error) }));
            }
        }
    }
    print(&Worded { json: reports.into(), ..Worded::of(texts.join("\n")) }, json)?;
    Ok(succeeded)
}

fn print(answer: &Worded, json: bool) -> Result<()> {
    answer.remarks.iter().for_each(|remark| eprintln!("{remark}"));
    let text = if json {
        &(printable_json(&serde_json::to_string_pretty(&answer.json)?) + "\n")
    } else {
        &answer.text
    };
    match std::io::stdout().write_all(text.as_bytes()) {
        // `mailroost log | head` is not a failure.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}
