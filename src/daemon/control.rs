//! The control socket: one JSON line asks, and JSON lines give progress and then the answer.

use std::fs::File;
use std::io::{BufRead, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use super::Accounts;
use crate::api::{Answer, Request};
use crate::session::Progress;

const OTHER_VERSION: &str = "the daemon is of another version; restart it";
const SOCKET: &str = "control.sock";
/// `sun_path` holds 108 bytes.
const LONGEST_SOCKET_PATH: usize = 100;
const MAX_REQUEST_BYTES: u64 = 64 << 20;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
struct Question {
    account: String,
    request: Request,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Progress(Progress),
    Answer(Box<Answer>),
    Error(String),
}

/// Removes the socket when dropped.
pub struct Listening(PathBuf);

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

/// The caller holds the state lock, so a socket that is already there is a dead one's.
pub(super) fn listen(state_dir: &Path, accounts: Arc<Accounts>) -> Result<Listening> {
    drop(Listening(state_dir.join(SOCKET)));
    let listener = with_socket_path(state_dir, tokio::net::UnixListener::bind)
        .with_context(|| format!("cannot create the control socket in {}", state_dir.display()))?;
    tokio::spawn(async move {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => drop(tokio::spawn(serve(stream, Arc::clone(&accounts)))),
                Err(_) => tokio::time::sleep(PROGRESS_INTERVAL).await,
            }
        }
    });
    Ok(Listening(state_dir.join(SOCKET)))
}

async fn serve(mut stream: tokio::net::UnixStream, accounts: Arc<Accounts>) -> Result<()> {
    let (reader, mut writer) = stream.split();
    let mut line = String::new();
    BufReader::new(reader.take(MAX_REQUEST_BYTES)).read_line(&mut line).await?;
    let mut send =
        async |reply| writer.write_all((serde_json::to_string(&reply)? + "\n").as_bytes()).await;
    let Ok(Question { account, request }) = serde_json::from_str(&line) else {
        return Ok(send(Reply::Error(OTHER_VERSION.into())).await?);
    };
    let (watched, name) = (Arc::clone(&accounts), account.clone());
    let mut answer = tokio::task::spawn_blocking(move || accounts.answer(&account, request));
    loop {
        if let Ok(outcome) = tokio::time::timeout(PROGRESS_INTERVAL, &mut answer).await {
            return Ok(send(
                outcome?
                    .map(Box::new)
                    .map_or_else(|error| Reply::Error(format!("{error:#}")), Reply::Answer),
            )
            .await?);
        }
        if let Some(progress) = watched.progress(&name) {
            send(Reply::Progress(progress)).await?;
        }
    }
}

/// Nothing if no daemon runs.
pub fn connect(state_dir: &Path) -> Result<Option<UnixStream>> {
    match with_socket_path(state_dir, UnixStream::connect) {
        Ok(stream) => Ok(Some(stream)),
        Err(error)
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) =>
        {
            Ok(None)
        }
        Err(error) => Err(error).with_context(|| {
            format!(
                "cannot reach the daemon in {}; run this as its user or as root",
                state_dir.display()
            )
        }),
    }
}

pub fn ask(
    mut stream: UnixStream,
    account: &str,
    request: Request,
    progress: impl Fn(&Progress),
) -> Result<Answer> {
    stream.write_all(
        (serde_json::to_string(&Question { account: account.to_owned(), request })? + "\n")
            .as_bytes(),
    )?;
    for line in std::io::BufReader::new(stream).lines() {
        match serde_json::from_str(&line?).context(OTHER_VERSION)? {
            Reply::Progress(text) => progress(&text),
            Reply::Answer(answer) => return Ok(*answer),
            Reply::Error(error) => bail!(error),
        }
    }
    bail!("the daemon stopped before it answered")
}

/// A path too long for a socket is reached through an open descriptor of its directory.
fn with_socket_path<T>(
    state_dir: &Path,
    open: impl FnOnce(PathBuf) -> std::io::Result<T>,
) -> std::io::Result<T> {
    let path = state_dir.join(SOCKET);
    if path.as_os_str().len() <= LONGEST_SOCKET_PATH {
        return open(path);
    }
    let directory = File::open(state_dir)?;
    open(format!("/proc/self/fd/{}/{SOCKET}", directory.as_raw_fd()).into())
}
