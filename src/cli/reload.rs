//! `reload`: SIGHUP for where no other program can send it, as in a container.

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};

use crate::config::Config;
use crate::daemon::control;
use crate::session;
use crate::words::Worded;

pub fn reload(config: &Config) -> Result<Worded> {
    let daemon = control::connect(&config.state_dir)?.context("no daemon is running")?;
    daemon.set_nonblocking(true)?;
    let peer = session::runtime()?
        .block_on(async { tokio::net::UnixStream::from_std(daemon)?.peer_cred() })?;
    let pid = peer.pid().and_then(Pid::from_raw);
    let pid = pid.context("the daemon is in another container; run this command there")?;
    kill_process(pid, Signal::HUP)
        .context("cannot signal the daemon; run this as its user or as root")?;
    Ok(Worded::done("The config is sound, and the daemon has been told to read it again"))
}
