//! The real neomutt on a local Maildir, which the real mbsync or OfflineIMAP keeps in step with the server.

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{PATIENCE, mail};

#[derive(Clone, Copy, Debug)]
pub enum Synchroniser {
    Mbsync,
    OfflineImap,
}

pub struct OfflineClient {
    synchroniser: Synchroniser,
    home: TempDir,
}

impl OfflineClient {
    pub fn new(synchroniser: Synchroniser, port: u16) -> Self {
        let home = TempDir::new().unwrap();
        let dir = home.path().display();
        let settings = match synchroniser {
            Synchroniser::Mbsync => format!(
                "IMAPStore far\nHost 127.0.0.1\nPort {port}\nUser owner\nPass pass\nSSLType None\nAuthMechs LOGIN\n\n\
                 MaildirStore near\nPath {dir}/mail/\nInbox {dir}/mail/INBOX\n\n\
                 Channel all\nFar :far:\nNear :near:\nPatterns INBOX News\nCreate Near\nExpunge Both\nSyncState *\n"
            ),
            Synchroniser::OfflineImap => format!(
                "[general]\naccounts = me\nmetadata = {dir}/state\n\
                 [Account me]\nlocalrepository = near\nremoterepository = far\n\
                 [Repository near]\ntype = Maildir\nlocalfolders = {dir}/mail\n\
                 [Repository far]\ntype = IMAP\nremotehost = 127.0.0.1\nremoteport = {port}\nremoteuser = owner\n\
                 remotepass = pass\nssl = no\nstarttls = no\nfolderfilter = lambda name: name in ['INBOX', 'News']\n"
            ),
        };
        let neomutt = format!(
            "set folder={dir}/mail mbox_type=Maildir confirmappend=no delete=yes mark_old=no move=no sleep_time=0\n"
        );
        fs::write(home.path().join("settings"), settings).unwrap();
        fs::write(home.path().join("neomuttrc"), neomutt).unwrap();
        fs::create_dir(home.path().join("mail")).unwrap();
        Self { synchroniser, home }
    }

    #[track_caller]
    pub fn synchronise(&self) {
        match self.synchroniser {
            Synchroniser::Mbsync => self.run("mbsync", &["-c", "settings", "all"]),
            Synchroniser::OfflineImap => {
                self.run("offlineimap", &["-c", "settings", "-o", "-u", "basic"])
            }
        }
    }

    /// Moves a message between the local folders.
    #[track_caller]
    pub fn save(&self, mail: &str, from: &str, to: &str) {
        let id = mail::id(mail);
        let keys = format!("<limit>~i {id}@<enter><save-message><kill-line>={to}<enter><quit>");
        // It works only on a terminal, which `script` provides.
        let neomutt = format!("exec neomutt -n -F neomuttrc -f mail/{from} -e 'push \"{keys}\"'");
        self.run("script", &["--quiet", "--return", "--command", &neomutt, "/dev/null"]);
    }

    #[track_caller]
    fn run(&self, program: &str, arguments: &[&str]) {
        // A client that waits for an answer must fail its test, not hold up all the others.
        let mut command = Command::new("timeout");
        command.args(["--verbose", "--signal=KILL", &PATIENCE.as_secs().to_string(), program]);
        command.args(arguments).current_dir(self.home.path()).stdin(Stdio::null());
        command.env("HOME", self.home.path()).env("TERM", "vt100").env("SHELL", "/bin/sh");
        let output = command.output().unwrap();
        let said = [output.stdout, output.stderr].concat();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&said));
    }
}
