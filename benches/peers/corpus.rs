//! Mail for the benchmarks, from the corpora.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::harness::Dovecot;

pub struct Raw {
    pub folder: String,
    /// With CRLF line ends.
    pub text: String,
}

/// One account of a corpus, in arrival order.
pub fn account(directory: &Path) -> Vec<Raw> {
    let index = mailroost::replay::source::Index::of(directory).unwrap();
    let raw = |(folder, bytes): (usize, Vec<u8>)| Raw {
        folder: index.folders[folder].name.clone(),
        text: String::from_utf8_lossy(&bytes).lines().flat_map(|line| [line, "\r\n"]).collect(),
    };
    index.raw().map(Result::unwrap).map(raw).collect()
}

/// Real mail made into any number of distinct messages, each with its folder's `List-Id`.
pub struct Generator {
    good: Vec<String>,
    spam: Vec<String>,
    folders: usize,
}

impl Generator {
    pub fn new(corpora: &Path, folders: usize) -> Self {
        let (spam, good): (Vec<_>, Vec<_>) =
            account(&corpora.join("mixed/lists")).into_iter().partition(|raw| raw.folder == "Junk");
        // Its own list and thread would tie a message to its other copies.
        let untie = |raw: Raw| {
            ["List-Id:", "Message-Id:", "Message-ID:", "References:", "In-Reply-To:"]
                .iter()
                .fold(raw.text, |text, header| {
                    text.replace(&format!("\n{header}"), &format!("\nX-Was-{header}"))
                })
        };
        let texts = |mail: Vec<Raw>| mail.into_iter().map(untie).collect();
        Self { good: texts(good), spam: texts(spam), folders }
    }

    /// A tenth goes to INBOX, a twentieth to Junk, and the rest evenly to the folders.
    pub fn message(&self, number: usize) -> Raw {
        let mut random = fastrand::Rng::with_seed(number as u64);
        let id = format!("Message-ID: <generated-{number}@example.org>\r\n");
        match random.usize(..20) {
            0 => Raw {
                folder: "Junk".into(),
                text: id + &self.spam[random.usize(..self.spam.len())],
            },
            1 | 2 => Raw {
                folder: "INBOX".into(),
                text: id + &self.good[random.usize(..self.good.len())],
            },
            _ => self.list_post(number, random.usize(..self.folders)),
        }
    }

    pub fn list_post(&self, number: usize, list: usize) -> Raw {
        let text = &self.good[fastrand::Rng::with_seed(!number as u64).usize(..self.good.len())];
        let text = format!(
            "Message-ID: <generated-{number}@example.org>\r\nList-Id: <list{list}.lists.example>\r\n{text}"
        );
        Raw { folder: format!("List {list}"), text }
    }

    /// Writes straight into the Maildir: read mail, five minutes apart and ending last week.
    pub fn fill(&self, dovecot: &Dovecot, user: &str, count: usize) {
        let mut owner = dovecot.owner(user);
        (0..self.folders).for_each(|list| owner.create(&format!("List {list}")));
        owner.select("Junk");
        let maildir = dovecot.maildir(user);
        let uid = fs::metadata(&maildir).unwrap().uid();
        let last = SystemTime::now() - Duration::from_secs(7 * 86_400);
        for number in 0..count {
            let Raw { folder, text } = self.message(number);
            let directory = if folder == "INBOX" {
                maildir.clone()
            } else {
                maildir.join(format!(".{folder}"))
            };
            let file = directory.join(format!(
                "cur/{}.generated,S={1},W={1}:2,S",
                1_000_000_000 + number,
                text.len()
            ));
            fs::write(&file, text).unwrap();
            fs::File::open(&file)
                .unwrap()
                .set_modified(last - Duration::from_secs(300 * (count - number) as u64))
                .unwrap();
            chown(file, Some(uid), None).unwrap();
        }
    }
}

/// Messages in a folder of the Maildir, as a file-system watcher would see them.
pub fn files_in(dovecot: &Dovecot, user: &str, folder: &str) -> usize {
    let folder = dovecot.maildir(user).join(format!(".{folder}"));
    ["new", "cur"].iter().map(|part| fs::read_dir(folder.join(part)).unwrap().count()).sum()
}
