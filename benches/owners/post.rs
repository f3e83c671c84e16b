//! A household's mail, from the model-written files in `tuning` and `unseen`.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use mailroost::message::Kind;
use mailroost::time::{DAY, Timestamp};
use serde::Deserialize;

pub const ADDRESS: &str = "owner@example.org";
/// Each file holds the mail of this many days.
pub const DAYS: i64 = 35;

#[derive(Deserialize)]
struct Sender {
    from: String,
    group: Group,
    html: bool,
    #[serde(default)]
    headers: Vec<String>,
    #[serde(default)]
    footer: String,
    mail: Vec<Template>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    Shops,
    Publishers,
    Services,
    Machines,
    People,
    Strangers,
    Lists,
    Spam,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Routine,
    Know,
    Do,
}

/// In its texts, `{a|b}` is a choice, `{#4}` is four digits and `{owner}` is the owner's name.
#[derive(Deserialize)]
struct Template {
    kind: Kind,
    need: Need,
    times: usize,
    #[serde(default)]
    headers: Vec<String>,
    subject: String,
    text: String,
    from: Option<String>,
    project: Option<String>,
    #[serde(default)]
    reply: bool,
}

#[derive(Clone)]
pub struct Letter {
    pub id: String,
    pub arrived: Timestamp,
    pub group: Group,
    /// Its sender's domain, without the ending.
    pub sender: String,
    /// The number of its template.
    #[allow(dead_code, reason = "the programs that fit the models read it")]
    pub form: usize,
    pub kind: Kind,
    pub need: Need,
    pub project: Option<String>,
    pub subject: String,
    pub raw: String,
}

impl Letter {
    pub fn is_needed(&self) -> bool {
        self.need != Need::Routine
    }

    pub fn is_by_person(&self) -> bool {
        matches!(self.kind, Kind::Personal | Kind::Discussion)
            || matches!(self.group, Group::People | Group::Strangers)
    }
}

pub struct Household {
    pub name: String,
    senders: Vec<Sender>,
}

/// Each list is in the order of arrival.
pub struct Post {
    /// The `DAYS` before the start. What comes only once is in one of the two lists, and mostly in the other.
    pub past: Vec<Letter>,
    pub coming: Vec<Letter>,
}

impl Household {
    /// `set` is "tuning" or "unseen".
    pub fn all(set: &str) -> Vec<Self> {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/owners").join(set);
        let mut files: Vec<PathBuf> =
            directory.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
        files.sort();
        let read = |file: PathBuf| Self {
            name: file.file_stem().unwrap().to_string_lossy().into(),
            senders: serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap(),
        };
        files.into_iter().map(read).collect()
    }

    /// `spell` turns the words of each subject and text into another language's.
    pub fn post(&self, start: Timestamp, seed: u64, spell: fn(String) -> String) -> Post {
        let (mut random, mut periods) = (Rng::with_seed(seed), [Vec::new(), Vec::new()]);
        let templates =
            self.senders.iter().flat_map(|sender| sender.mail.iter().map(move |it| (sender, it)));
        for (form, (sender, template)) in templates.enumerate() {
            let times = match (template.times, random.u8(..20)) {
                (1 | 2, 0..5) if sender.group != Group::Spam => [template.times, 0],
                // A notice is sent again, or its like came last month.
                (1, 5..7) if template.need != Need::Routine => [0, 3],
                (1, 7..9) if template.need != Need::Routine => [1, 1],
                (times @ (1 | 2), _) => [0, times],
                (times, _) => [times; 2],
            };
            for (period, times) in times.into_iter().enumerate() {
                for nth in 0..times {
                    let arrived =
                        start + (period as i64 - 1) * DAYS * DAY + random.i64(1..DAYS * DAY - 3600);
                    let id = format!("letter-{period}-{form}-{nth}");
                    periods[period].push(sender.write(
                        template,
                        (form, id, arrived),
                        &mut random,
                        spell,
                    ));
                }
            }
        }
        periods.iter_mut().for_each(|it| it.sort_by_key(|letter| letter.arrived));
        let [past, coming] = periods;
        Post { past, coming }
    }
}

impl Sender {
    fn write(
        &self,
        template: &Template,
        (form, id, arrived): (usize, String, Timestamp),
        random: &mut Rng,
        spell: fn(String) -> String,
    ) -> Letter {
        let from = expand(template.from.as_ref().unwrap_or(&self.from), random);
        let domain_of =
            |address: &str| address.trim_end_matches('>').rsplit('@').next().unwrap().to_owned();
        let domain = domain_of(&from);
        let subject = if template.reply { "Re: " } else { "" }.to_owned()
            + &spell(expand(&template.subject, random));
        let mut lines = match self.group {
            Group::Machines => vec![format!(
                "Received: from {domain} ([192.168.1.20]) by mx.example.org with ESMTP"
            )],
            _ => vec![
                format!(
                    "Authentication-Results: mx.example.org; dkim=pass header.d={domain}; dmarc=pass"
                ),
                format!(
                    "Received: from mail.{domain} (mail.{domain} [203.0.113.7]) by mx.example.org with ESMTPS"
                ),
            ],
        };
        let own = Vec::from_iter(
            self.headers.iter().chain(&template.headers).map(|it| expand(it, random)),
        );
        let list =
            own.iter().find_map(|it| it.strip_prefix("List-Post: <mailto:")?.split('>').next());
        lines.extend([
            format!("Message-ID: <{id}@example.org>"),
            format!("Date: {}", mailroost::time::rfc_2822(arrived)),
            format!("From: {from}"),
            format!("To: {}", list.filter(|_| self.group == Group::Lists).unwrap_or(ADDRESS)),
            format!("Subject: {subject}"),
            format!(
                "Content-Type: text/{}; charset=utf-8",
                if self.html { "html" } else { "plain" }
            ),
        ]);
        lines.extend(
            template.reply.then(|| format!("In-Reply-To: <thread-{}@{domain}>", random.u32(..))),
        );
        lines.extend(own);
        let mut body = spell(expand(&format!("{}\n\n{}", template.text, self.footer), random));
        if self.html {
            body = format!(
                "<html><body><p>{}</p></body></html>",
                body.replace('<', "&lt;").replace("\n\n", "</p>\n<p>")
            );
        }
        Letter {
            id,
            arrived,
            group: self.group,
            sender: domain_of(&self.from).trim_end_matches(".example").replace('.', "-"),
            form,
            kind: template.kind,
            need: template.need,
            project: template.project.clone(),
            subject,
            raw: format!("{}\n\n{body}\n", lines.join("\n")).replace('\n', "\r\n"),
        }
    }
}

/// Works from the innermost braces outwards.
fn expand(template: &str, random: &mut Rng) -> String {
    let mut text = template.to_owned();
    while let Some((start, end)) =
        text.find('}').and_then(|end| Some((text[..end].rfind('{')?, end)))
    {
        let inner = &text[start + 1..end];
        let chosen = match inner.strip_prefix('#').and_then(|digits| digits.parse::<usize>().ok()) {
            Some(digits) => (0..digits).map(|_| random.digit(10)).collect(),
            None if inner == "owner" => "Owner".to_owned(),
            None => random.choice(inner.split('|').collect::<Vec<_>>()).unwrap().to_owned(),
        };
        text.replace_range(start..=end, &chosen);
    }
    text
}
