//! A throw-away Dovecot. Without one, the tests fail.

use std::fs::Permissions;
use std::net::{TcpListener, TcpStream};
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::{Owner, eventually};

/// The server runs for as long as any clone of this lives.
#[derive(Clone)]
pub struct Dovecot(Arc<Server>);

impl Deref for Dovecot {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.0
    }
}

pub struct Server {
    /// IMAP. The next three are IMAPS, LMTP and ManageSieve.
    pub port: u16,
    settings: Vec<String>,
    directory: TempDir,
}

impl Dovecot {
    /// `{dir}` in a setting stands for the server's directory.
    pub fn start(settings: &[&str]) -> Self {
        // Socket paths must be short, and the directory open to the user that Dovecot runs as.
        let directory = tempfile::Builder::new().prefix("mailroost").tempdir_in("/tmp").unwrap();
        std::fs::set_permissions(directory.path(), Permissions::from_mode(0o755)).unwrap();
        let settings = settings
            .iter()
            .map(|setting| setting.replace("{dir}", directory.path().to_str().unwrap()))
            .collect();
        let mut dovecot = Server { port: 0, settings, directory };
        let mut failure = String::new();
        for _ in 0..5 {
            dovecot.port = free_ports();
            match dovecot.launch() {
                Ok(()) => return Self(Arc::new(dovecot)),
                Err(output) => failure = output,
            }
        }
        panic!("Dovecot did not start; scripts/test installs it: {failure}");
    }
}

impl Server {
    pub fn owner(&self, user: &str) -> Owner {
        Owner::log_in(self.port, self.port + 2, user)
    }

    pub fn deliver(&self, user: &str, mails: impl IntoIterator<Item = impl AsRef<str>>) {
        super::owner::deliver(self.port + 2, user, mails);
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    pub fn certificate(&self) -> PathBuf {
        self.path().join("cert.pem")
    }

    pub fn maildir(&self, user: &str) -> PathBuf {
        self.path().join("home").join(user).join("Maildir")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.path().join("dovecot.log")).unwrap_or_default()
    }

    pub fn stop(&self) {
        let pid_file = self.path().join("run/master.pid");
        let pid = std::fs::read_to_string(&pid_file)
            .ok()
            .and_then(|pid| Pid::from_raw(pid.trim().parse().ok()?));
        if let Some(pid) = pid {
            let _ = kill_process(pid, Signal::TERM);
            eventually("Dovecot stops", || {
                !pid_file.exists() && TcpStream::connect(("127.0.0.1", self.port)).is_err()
            });
        }
    }

    pub fn resume(&self) {
        eventually("Dovecot starts again", || self.launch().is_ok());
    }

    fn launch(&self) -> Result<(), String> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/dovecot");
        let output = Command::new(script)
            .arg(self.path())
            .arg(self.port.to_string())
            .args(&self.settings)
            .output()
            .unwrap();
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into_owned());
        }
        eventually("Dovecot is up", || self.path().join("run/master.pid").exists());
        Ok(())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The first of four, below the range from which the kernel picks.
pub fn free_ports() -> u16 {
    let candidates = std::iter::repeat_with(|| fastrand::u16(2500..8000) * 4);
    let mut free = candidates.filter(|&port| {
        (port..port + 4).all(|port| TcpListener::bind(("127.0.0.1", port)).is_ok())
    });
    free.next().unwrap()
}
