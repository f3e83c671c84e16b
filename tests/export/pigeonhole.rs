//! Runs a script with Dovecot's `sievec` and `sieve-test`, in a mail store of its own.

use std::fs;
use std::os::unix::fs::lchown;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mailroost::clause::Clause;
use mailroost::export::Export;
use mailroost::flags::SIEVE_KEYWORD;
use mailroost::message::Message;
use tempfile::TempDir;

/// Dovecot will not handle mail as root.
const NOBODY: u32 = 65534;

pub struct Pigeonhole(TempDir);

impl Pigeonhole {
    /// Fails unless the script compiles without a warning. `folders` exist, with `/` between levels.
    pub fn compile(script: &str, folders: &[&str]) -> Result<Self> {
        let home = TempDir::new()?;
        let path = home.path();
        let (user, group) = match rustix::process::getuid().as_raw() {
            0 => (NOBODY, NOBODY),
            user => (user, rustix::process::getgid().as_raw()),
        };
        let mail = path.join("mail");
        for folder in folders.iter().chain(&[""]) {
            for part in ["cur", "new", "tmp"] {
                fs::create_dir_all(mail.join(folder).join(part))?;
            }
        }
        let location = mail_settings(&mail.to_string_lossy())?;
        fs::write(
            path.join("conf"),
            format!("{location}\nssl = no\nmail_uid = {user}\nmail_gid = {group}\n"),
        )?;
        fs::write(path.join("script.sieve"), script)?;
        fs::write(path.join("message"), "")?;
        let pigeonhole = Self(home);
        let (_, complaints) = pigeonhole.run("sievec", &[])?;
        ensure!(!complaints.contains("warning"), "{complaints}");
        for entry in walkdir::WalkDir::new(pigeonhole.0.path()) {
            lchown(entry?.path(), Some(user), Some(group))?;
        }
        Ok(pigeonhole)
    }

    /// The folder that the message is filed into, or nothing if it stays in INBOX.
    pub fn deliver(&self, raw: &[u8]) -> Result<Option<String>> {
        fs::write(self.0.path().join("message"), raw)?;
        let (report, _) = self.run("sieve-test", &["message"])?;
        let (actions, keep) = report.split_once("Implicit keep").context("no verdict")?;
        let mut stores =
            actions.lines().filter_map(|line| line.strip_prefix(" * store message in folder: "));
        let folder = stores.next();
        let filed = folder.is_some();
        let once = stores.next().is_none() && filed != keep.contains("INBOX");
        ensure!(once && filed == actions.contains(SIEVE_KEYWORD), "{report}");
        Ok(folder.map(String::from))
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Result<(String, String)> {
        let output = (Command::new(program).args(["-c", "./conf", "script.sieve"]).args(arguments))
            .current_dir(self.0.path())
            .env("HOME", self.0.path())
            .env("USER", "owner")
            .output()
            .with_context(|| format!("cannot run {program}; install dovecot-sieve"))?;
        let [report, complaints] = [&output.stdout, &output.stderr]
            .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        ensure!(output.status.success(), "{program}: {complaints}");
        Ok((report, complaints))
    }
}

/// Where the exported clauses themselves put the message.
pub fn by_clauses(export: &Export, message: &Message) -> Result<Option<String>> {
    for exported in export.exported.iter().filter(|_| !message.signals.server_says_spam) {
        let clause: Clause = exported.clause.parse()?;
        if clause.matches(message) && !(message.signals.sender_forged && clause.rests_on_sender()) {
            return Ok(Some(exported.folder.clone()).filter(|folder| folder != "INBOX"));
        }
    }
    Ok(None)
}

/// Dovecot 2.4 spells them otherwise than 2.3, and wants its version first.
fn mail_settings(path: &str) -> Result<String> {
    let version = Command::new("/usr/sbin/dovecot").arg("--version").output()?.stdout;
    Ok(if version.starts_with(b"2.3.") {
        format!("mail_location = maildir:{path}:LAYOUT=fs:UTF-8")
    } else {
        format!(
            "dovecot_config_version = 2.4.0\ndovecot_storage_version = 2.4.0\nmail_driver = maildir\n\
             mail_path = {path}\nmailbox_list_layout = fs\nmailbox_list_utf8 = yes"
        )
    })
}
