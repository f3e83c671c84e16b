//! Tells a program or a web address about important mail. Filing never waits for it.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::Serialize;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::mpsc::{self, Receiver};

use crate::account::{Note, Woken};
use crate::actions::Cause;
use crate::config::{HookConfig, HookFormat};
use crate::policy::Waking;
use crate::session::Handle;
use crate::text::printable;
use crate::time::Timestamp;
use crate::{http, words};

/// Messages that may wait for a slow hook.
const QUEUE: usize = 100;
/// After a stop signal, the time given to those that wait.
const STOP_GRACE: Duration = Duration::from_secs(5);

#[derive(Serialize)]
pub(super) struct Important {
    from: String,
    subject: String,
    message_id: Option<String>,
    arrived: Timestamp,
    /// Where it stays, or is being filed.
    folder: String,
    /// Log-odds.
    priority: f64,
    reasons: Vec<String>,
}

pub(super) struct Queue(mpsc::Sender<Important>);

pub(super) fn queue() -> (Queue, Receiver<Important>) {
    let (sender, receiver) = mpsc::channel(QUEUE);
    (Queue(sender), receiver)
}

impl Queue {
    /// Never waits.
    pub fn add(&self, note: &Note, folder: &str) {
        let Note { from, subject, message_id, arrived, priority, .. } = note.clone();
        let claim = note.claim.map(|it| it.to_string());
        let (folder, reasons) = (
            folder.to_owned(),
            claim.into_iter().chain(words::priority_reasons(&note.priority_evidence)).collect(),
        );
        self.send(Important { from, subject, message_id, arrived, folder, priority, reasons });
    }

    /// Mail that comes back all at once, because snooze is switched off, is no news to the owner.
    pub fn add_woken(&self, Woken { record, message_id, arrived }: &Woken) {
        let Cause::Waking(why) = record.reason else { return };
        if why != Waking::SwitchedOff {
            self.send(Important {
                from: record.from.clone(),
                subject: record.subject.clone(),
                message_id: message_id.clone(),
                arrived: *arrived,
                folder: record.folder.clone().unwrap_or_default(),
                priority: 0.0,
                reasons: vec![why.to_string()],
            });
        }
    }

    fn send(&self, mail: Important) {
        // It is closed where there is no hook.
        if let Err(TrySendError::Full(_)) = self.0.try_send(mail) {
            tracing::warn!("the hook is too slow, and was not told of an important message");
        }
    }
}

pub(super) async fn run(handle: &Handle, mut queue: Receiver<Important>) {
    let serve = async {
        loop {
            tokio::select! {
                biased;
                Some(mail) = queue.recv() => if handle.acts() { call(handle, &mail).await },
                () = handle.stopped() => break,
            }
        }
    };
    handle.until_stopped_for(STOP_GRACE, serve).await;
}

async fn call(handle: &Handle, mail: &Important) {
    let hook = &handle.configured.hook;
    let mut json = serde_json::json!(mail);
    json["account"] = handle.name.as_str().into();
    let json = format!("{json}\n");
    let (ran, posted) = tokio::join!(run_command(hook, &json), post(hook, mail, &json));
    for error in [ran, posted].into_iter().filter_map(Result::err) {
        tracing::error!("the hook failed: {}", printable(&format!("{error:#}")));
    }
}

async fn run_command(hook: &HookConfig, json: &str) -> Result<()> {
    let Some((program, arguments)) = hook.command.split_first() else { return Ok(()) };
    let mut command = tokio::process::Command::new(program);
    // What it prints may quote the mail, and the config in the environment may hold a password.
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().to_ascii_uppercase().starts_with(b"MAILROOST__") {
            command.env_remove(name);
        }
    }
    let mut child = command
        .process_group(0)
        .kill_on_drop(true)
        .spawn()
        .with_context(|| format!("cannot run {program}; check `hook.command`"))?;
    let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
    let finished = async {
        if let Some(mut input) = child.stdin.take() {
            // It need not read.
            let _ = input.write_all(json.as_bytes()).await;
        }
        child.wait().await
    };
    let Ok(status) = tokio::time::timeout(hook.timeout, finished).await else {
        let _ = group.map(|group| kill_process_group(group, Signal::KILL));
        let _ = child.wait().await;
        bail!("{program} was killed for taking longer than `hook.timeout`");
    };
    let status = status?;
    ensure!(status.success(), "{program} ended with {status}; run it by hand to see why");
    Ok(())
}

async fn post(hook: &HookConfig, mail: &Important, json: &str) -> Result<()> {
    let Some(url) = hook.url.clone() else { return Ok(()) };
    let (kind, body) = match hook.format {
        HookFormat::Json => ("application/json", json.to_owned()),
        HookFormat::Text => {
            ("text/plain; charset=utf-8", printable(&format!("{}: {}", mail.from, mail.subject)))
        }
    };
    let bearer = hook.token.as_ref().map(|token| format!("Bearer {}", token.expose()));
    let timeout = hook.timeout;
    let reply = tokio::task::spawn_blocking(move || {
        let mut headers = vec![("Content-Type", kind), ("Title", "Important mail")];
        headers.extend(bearer.as_deref().map(|bearer| ("Authorization", bearer)));
        http::post(url.expose(), &headers, &body, timeout)
    });
    let reply = reply.await??;
    ensure!(reply.is_success(), "HTTP {}; check `hook.url` and `hook.token`", reply.status);
    Ok(())
}
