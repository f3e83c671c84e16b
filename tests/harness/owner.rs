//! The owner's mail client, and the mail server that delivers to them. It shares no protocol code
//! with mailroost but the encoding of names.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use mailroost::imap::names;

use super::proxy::read_piece;
use super::{PATIENCE, eventually, mail};

pub struct Owner {
    imap: BufReader<TcpStream>,
    lmtp_port: u16,
    pub user: String,
}

/// A message as the server holds it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stored {
    pub id: String,
    pub uid: u32,
    pub flags: BTreeSet<String>,
    pub text: String,
}

fn connect(port: u16) -> BufReader<TcpStream> {
    let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.set_nodelay(true).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    BufReader::new(stream)
}

pub fn wire(folder: &str) -> String {
    names::quote(&names::encode(folder))
}

pub(super) fn deliver(port: u16, user: &str, mails: impl IntoIterator<Item = impl AsRef<str>>) {
    let mut lmtp = connect(port);
    let mut say = |lines: &str, replies: usize| {
        lmtp.get_mut().write_all(lines.as_bytes()).unwrap();
        let last_lines =
            lmtp.by_ref().lines().map(Result::unwrap).filter(|line| line.as_bytes()[3] == b' ');
        last_lines
            .take(replies)
            .for_each(|reply| assert!(reply.starts_with(['2', '3']), "delivery failed: {reply}"));
    };
    say("", 1);
    say("LHLO localhost\r\n", 1);
    for mail in mails {
        say(&format!("MAIL FROM:<sender@example.org>\r\nRCPT TO:<{user}>\r\nDATA\r\n"), 3);
        say(&format!("{}.\r\n", mail.as_ref().replace("\n.", "\n..")), 1);
    }
}

impl Owner {
    pub fn log_in(imap_port: u16, lmtp_port: u16, user: &str) -> Self {
        let mut owner = Self { imap: connect(imap_port), lmtp_port, user: user.to_owned() };
        owner.command(&format!("LOGIN {user} pass"));
        owner
    }

    /// The untagged responses, each with its literals inline, or the refusal.
    pub fn try_command(&mut self, command: &str) -> Result<Vec<String>, String> {
        self.send(&format!("t {command}"));
        let mut responses = Vec::new();
        loop {
            let response = self.read_response();
            match response.strip_prefix("t ") {
                Some(status) if status.starts_with("OK") => return Ok(responses),
                Some(refusal) => return Err(refusal.to_owned()),
                None if response.is_empty() => return Err("the server hung up".into()),
                None => responses.push(response),
            }
        }
    }

    pub fn send(&mut self, line: &str) {
        let _ = self.imap.get_mut().write_all(format!("{line}\r\n").as_bytes());
    }

    /// Empty once the connection has ended.
    pub fn read_response(&mut self) -> String {
        String::from_utf8_lossy(&read_piece(&mut self.imap, true).unwrap_or_default()).into_owned()
    }

    #[track_caller]
    pub fn command(&mut self, command: &str) -> Vec<String> {
        self.try_command(command)
            .unwrap_or_else(|refusal| panic!("{command:.80} failed: {refusal}"))
    }

    pub fn deliver(&mut self, mail: &str) {
        self.deliver_all([mail]);
    }

    pub fn deliver_all(&mut self, mails: impl IntoIterator<Item = impl AsRef<str>>) {
        deliver(self.lmtp_port, &self.user, mails);
    }

    pub fn append(&mut self, folder: &str, flags: &str, mail: &str) {
        self.append_all(folder, flags, 0, [mail]);
    }

    /// The first arrived `days_ago`, and the rest a minute apart.
    pub fn append_all(
        &mut self,
        folder: &str,
        flags: &str,
        days_ago: i64,
        mails: impl IntoIterator<Item = impl AsRef<str>>,
    ) {
        let mut command = format!("APPEND {}", wire(folder));
        for (minutes, mail) in (0..).zip(mails) {
            let arrived = mailroost::time::now() - 60 * (days_ago * 24 * 60 - minutes).max(0);
            let mail = mail.as_ref();
            command += &format!(
                " ({flags}) \"{}\" {{{}+}}\r\n{mail}",
                mailroost::time::rfc_3501(arrived),
                mail.len()
            );
        }
        self.command(&command);
    }

    pub fn create(&mut self, folder: &str) {
        self.command(&format!("CREATE {}", wire(folder)));
    }

    pub fn rename(&mut self, folder: &str, name: &str) {
        self.select("INBOX");
        self.command(&format!("RENAME {} {}", wire(folder), wire(name)));
    }

    pub fn delete_folder(&mut self, folder: &str) {
        self.select("INBOX");
        self.command(&format!("DELETE {}", wire(folder)));
    }

    pub fn select(&mut self, folder: &str) {
        self.command(&format!("SELECT {}", wire(folder)));
    }

    /// Selects the folder.
    pub fn find(&mut self, mail: &str, folder: &str) -> Option<u32> {
        self.select(folder);
        let found = self.command(&format!("UID SEARCH HEADER Message-ID \"<{}@\"", mail::id(mail)));
        found.iter().find_map(|line| {
            line.strip_prefix("* SEARCH ")?.split_whitespace().next()?.parse().ok()
        })
    }

    #[track_caller]
    fn on(&mut self, mail: &str, folder: &str, commands: &[&str]) {
        let uid = self
            .find(mail, folder)
            .unwrap_or_else(|| panic!("{} is not in {folder}", mail::id(mail)));
        for command in commands {
            self.command(&format!("UID {}", command.replacen('#', &uid.to_string(), 1)));
        }
    }

    #[track_caller]
    pub fn drag(&mut self, mail: &str, from: &str, to: &str) {
        self.on(mail, from, &[&format!("MOVE # {}", wire(to))]);
    }

    /// In one command, as after "select all".
    pub fn drag_all(&mut self, from: &str, to: &str) {
        self.select(from);
        self.command(&format!("UID MOVE 1:* {}", wire(to)));
    }

    #[track_caller]
    pub fn copy(&mut self, mail: &str, from: &str, to: &str) {
        self.on(mail, from, &[&format!("COPY # {}", wire(to))]);
    }

    #[track_caller]
    pub fn expunge(&mut self, mail: &str, folder: &str) {
        self.on(mail, folder, &["STORE # +FLAGS (\\Deleted)", "EXPUNGE #"]);
    }

    /// `change` is such as `+\Seen` or `-$Junk`.
    #[track_caller]
    pub fn flag(&mut self, mail: &str, folder: &str, change: &str) {
        self.on(mail, folder, &[&format!("STORE # {}FLAGS ({})", &change[..1], &change[1..])]);
    }

    pub fn folders(&mut self) -> Vec<String> {
        let name = |line: &String| {
            let (_, rest) = line.trim_end().split_once(") ")?;
            let name = rest.split_once(' ')?.1;
            let name = name.split_once("}\r\n").map_or_else(
                || serde_json::from_str(name).unwrap_or(name.to_owned()),
                |(_, name)| name.to_owned(),
            );
            Some(names::decode(&name))
        };
        self.command("LIST \"\" *")
            .iter()
            .filter(|line| line.starts_with("* LIST") && !line.contains("\\Noselect"))
            .filter_map(name)
            .collect()
    }

    pub fn contents(&mut self, folder: &str) -> Vec<Stored> {
        self.command(&format!("EXAMINE {}", wire(folder)));
        let stored = |response: &String| {
            let (items, text) = response.split_once("}\r\n")?;
            let after = |word| items.split_once(word).map(|(_, rest)| rest);
            let flags = after("FLAGS (")?
                .split_once(')')?
                .0
                .split_whitespace()
                .filter(|flag| *flag != "\\Recent");
            Some(Stored {
                id: mail::id(text).to_owned(),
                uid: after("UID ")?.split(' ').next()?.parse().ok()?,
                flags: flags.map(str::to_owned).collect(),
                text: text.strip_suffix(")\r\n")?.to_owned(),
            })
        };
        self.command("UID FETCH 1:* (FLAGS BODY.PEEK[])").iter().filter_map(stored).collect()
    }

    pub fn count(&mut self, folder: &str) -> usize {
        let responses = self.command(&format!("EXAMINE {}", wire(folder)));
        responses
            .iter()
            .find_map(|line| line.strip_suffix(" EXISTS\r\n")?[2..].parse().ok())
            .unwrap()
    }

    pub fn everything(&mut self) -> BTreeMap<String, Vec<Stored>> {
        self.folders().into_iter().map(|folder| (folder.clone(), self.contents(&folder))).collect()
    }

    pub fn flags(&mut self, mail: &str, folder: &str) -> Vec<String> {
        let stored = self.contents(folder).into_iter().find(|stored| stored.id == mail::id(mail));
        stored
            .unwrap_or_else(|| panic!("{} is not in {folder}", mail::id(mail)))
            .flags
            .into_iter()
            .collect()
    }

    /// The message is in this folder and in no other.
    #[track_caller]
    pub fn expect(&mut self, mail: &str, folder: &str) {
        let holding: Vec<_> =
            self.folders().into_iter().filter(|folder| self.find(mail, folder).is_some()).collect();
        assert_eq!(holding, [folder], "the place of {}", mail::id(mail));
    }

    #[track_caller]
    pub fn await_in(&mut self, mail: &str, folder: &str) {
        eventually(&format!("{} is in {folder}", mail::id(mail)), || {
            self.find(mail, folder).is_some()
        });
    }
}
