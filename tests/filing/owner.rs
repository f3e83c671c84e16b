//! An owner with a filer, a clock and made-up mail.

use mailroost::flags::Flags;
use mailroost::learn::filing::{
    ClauseReport, FilingEstimate, FilingSettings, RuleChange, RuleEdit,
};
use mailroost::learn::{Models, Settings};
use mailroost::lesson::{Filing, FolderId, Lesson, Strength};
use mailroost::message::{Identity, Message};
use mailroost::policy::{Occasion, Route};
use mailroost::replay::route_on_any_account;
use mailroost::time::{HOUR, Timestamp};

pub const INBOX: FolderId = FolderId::INBOX;
pub const NEWS: FolderId = FolderId(1);
pub const WORK: FolderId = FolderId(2);
pub const DEV: FolderId = FolderId(3);
pub const NAMES: [&str; 4] = ["INBOX", "Entwürfe & R&D", "Work", "Lists/dev"];
pub const NEWSLETTER: &str = "gazette@freemail.example.org";

pub struct Owner {
    pub models: Models,
    pub now: Timestamp,
    pub random: fastrand::Rng,
    received: u64,
}

impl Owner {
    pub fn new(seed: u64) -> Self {
        Self::with(seed, &FilingSettings::default())
    }

    pub fn with(seed: u64, settings: &FilingSettings) -> Self {
        let mut models = Models::default();
        models.configure(&Settings { filing: settings.clone(), ..Settings::default() });
        (0..).zip(NAMES).for_each(|(id, name)| models.name_folder(FolderId(id), name));
        Self { models, now: 1_700_000_000, random: fastrand::Rng::with_seed(seed), received: 0 }
    }

    /// A message to the owner, an hour after the last. `headers` are whole lines.
    pub fn mail(&mut self, from: &str, headers: &str, subject: &str, body: &str) -> Message {
        self.now += HOUR;
        self.received += 1;
        let raw =
            format!("From: {from}\nTo: me@example.org\n{headers}Subject: {subject}\n\n{body}\n");
        Message::parse(raw.as_bytes(), Identity(self.received), self.now)
    }

    /// Words of one vocabulary, some much more common than others.
    pub fn words(&mut self, vocabulary: &str, count: usize) -> String {
        let mut word = || format!("{vocabulary}{} ", (self.random.f32().powi(3) * 400.0) as u32);
        (0..count).map(|_| word()).collect()
    }

    /// An issue of a newsletter that has no list headers.
    pub fn issue_from(&mut self, from: &str, headers: &str) -> Message {
        let subject = format!("Weekly gazette {}", self.received);
        let body = format!("This week's stories. {} Unsubscribe here.", self.words("word", 20));
        self.mail(from, headers, &subject, &body)
    }

    pub fn issue(&mut self) -> Message {
        self.issue_from(NEWSLETTER, "")
    }

    /// Personal mail from one of many people at the newsletter's provider.
    pub fn chat(&mut self) -> Message {
        let from = format!("user{}@freemail.example.org", self.random.u32(..30));
        let (subject, body) = (self.words("word", 3), self.words("word", 30));
        self.mail(&from, "", &subject, &body)
    }

    pub fn work(&mut self) -> Message {
        let from = format!("desk{}@office.example.net", self.random.u32(..8));
        let (subject, body) =
            (self.words("task", 3), self.words("task", 20) + &self.words("word", 10));
        self.mail(&from, "User-Agent: Mutt\n", &subject, &body)
    }

    pub fn post(&mut self) -> Message {
        self.post_with("")
    }

    pub fn post_with(&mut self, headers: &str) -> Message {
        let from = format!("member{0}@host{0}.example.com", self.random.u32(..40));
        let (subject, body) = (self.words("code", 4), self.words("code", 30));
        self.mail(&from, &format!("List-Id: <dev.example.org>\n{headers}"), &subject, &body)
    }

    pub fn call_me(&mut self, address: &str) {
        let mut settings = Settings::default();
        settings.priority.own_addresses.push(address.into());
        self.models.configure(&settings);
    }

    pub fn route(&mut self, message: &Message) -> (FilingEstimate, Route) {
        let facts = self.models.assess(message, self.now);
        let route =
            route_on_any_account(&self.models, message, &facts, Occasion::Arrival(Flags::empty()));
        (facts.filing, route)
    }

    pub fn assess(&mut self, message: &Message) -> FilingEstimate {
        self.route(message).0
    }

    pub fn reteach(
        &mut self,
        message: &Message,
        before: Option<Filing>,
        after: Option<Filing>,
    ) -> Vec<RuleChange> {
        let [before, after] = [before, after].map(|filing| Lesson { filing, ..Lesson::default() });
        self.models.teach(message, before, after, self.now)
    }

    /// Where the filer would move the message.
    pub fn destination(&mut self, message: &Message) -> Option<FolderId> {
        self.route(message).1.destination()
    }

    /// Where the filer would move a new message of this kind.
    pub fn next(&mut self, make: fn(&mut Self) -> Message) -> Option<FolderId> {
        let message = make(self);
        self.destination(&message)
    }

    pub fn teach(
        &mut self,
        message: &Message,
        folder: FolderId,
        strength: Strength,
    ) -> Vec<RuleChange> {
        self.reteach(message, None, lesson(folder, strength))
    }

    /// A new message of this kind is found in `folder`, as at the first start.
    pub fn find(&mut self, make: fn(&mut Self) -> Message, folder: FolderId) -> Message {
        let message = make(self);
        self.assess(&message);
        self.teach(&message, folder, Strength::Ordinary);
        message
    }

    /// Fills INBOX, Work and the list's folder.
    pub fn settle_in(&mut self, rounds: usize) {
        for _ in 0..rounds {
            self.find(Self::chat, INBOX);
            self.find(Self::work, WORK);
            self.find(Self::post, DEV);
        }
    }

    pub fn drag(&mut self, message: &Message, before: Option<Filing>, folder: FolderId) {
        self.now += 5;
        self.reteach(message, before, lesson(folder, Strength::Strong));
    }

    /// Three new issues arrive and are dragged to `folder`.
    pub fn drag_three_issues(&mut self, folder: FolderId) -> Vec<Message> {
        let issues: Vec<_> = (0..3).map(|_| self.issue()).collect();
        issues.iter().for_each(|issue| self.drag(issue, None, folder));
        issues
    }

    pub fn edit(&mut self, folder: FolderId, edit: &RuleEdit) -> anyhow::Result<()> {
        self.models.filer().check_edit(folder, edit)?;
        self.models.edit(folder, edit);
        Ok(())
    }

    pub fn clauses(&self, folder: FolderId) -> Vec<ClauseReport> {
        let rule = self
            .models
            .filer()
            .rules(mailroost::time::now())
            .into_iter()
            .find(|rule| rule.folder == NAMES[folder.0 as usize]);
        rule.map_or(Vec::new(), |rule| rule.clauses)
    }

    pub fn texts(&self, folder: FolderId) -> Vec<String> {
        self.clauses(folder).into_iter().map(|clause| clause.text).collect()
    }
}

pub fn lesson(folder: FolderId, strength: Strength) -> Option<Filing> {
    Some(Filing { folder, strength })
}
