//! The priority learner, driven as the daemon drives it.

use mailroost::config::PrioritySettings;
use mailroost::learn::priority::{PriorityEstimate, Ranker};
use mailroost::lesson::{Attention, FolderId};
use mailroost::message::{Identity, Message};
use mailroost::people::People;
use mailroost::replay::priority_score::PriorityScore;
use mailroost::time::{DAY, HOUR, Timestamp};
use mailroost::words::priority_reasons;

const OFFICE: &str = "From: office@example.org";
const LIST: &str = "List-Id: <talk.example.org>\nTo: talk@example.org";
const SHOP: &str = "From: shop@example.net";

struct Account {
    ranker: Ranker,
    people: People,
    now: Timestamp,
    messages: u64,
}

fn settings() -> PrioritySettings {
    PrioritySettings {
        own_addresses: vec!["owner@example.org".into()],
        later_folder: Some("Later".into()),
        ..PrioritySettings::default()
    }
}

impl Account {
    fn new() -> Self {
        let mut account = Self {
            ranker: Ranker::default(),
            people: People::default(),
            now: 20_000 * DAY,
            messages: 0,
        };
        account.configure();
        account
    }

    fn configure(&mut self) {
        self.ranker.configure(&settings());
        self.people.configure(&settings().own_addresses);
    }

    /// An owner who answers the office and ignores the shop.
    fn with_habits() -> Self {
        let mut account = Self::new();
        for _ in 0..30 {
            let (message, _) = account.deliver(OFFICE);
            account.reply(&message, "");
            for _ in 0..6 {
                account.deliver(SHOP);
            }
        }
        account
    }

    /// `headers` come first, and so win over the usual ones.
    fn compose(&mut self, headers: &str) -> Message {
        self.messages += 1;
        self.now += 3 * HOUR;
        let n = self.messages;
        let to = if headers.contains("\nTo: ") { "" } else { "To: owner@example.org\n" };
        let raw = format!(
            "{headers}\n{to}Subject: note {n}\nMessage-ID: <{n}@example.org>\n\n\
             The figures for this quarter are in the usual place, as agreed."
        );
        Message::parse(raw.as_bytes(), Identity(n), self.now)
    }

    fn deliver(&mut self, headers: &str) -> (Message, PriorityEstimate) {
        let message = self.compose(headers);
        let estimate = self.ranker.assess(&mut self.people, &message, FolderId::INBOX, self.now);
        (message, estimate)
    }

    fn deliver_and(&mut self, headers: &str, attention: Attention) {
        let (message, _) = self.deliver(headers);
        self.ranker.attend(&mut self.people, message.id, attention, self.now);
    }

    fn score(&mut self, headers: &str) -> f64 {
        let message = self.compose(headers);
        self.ranker.estimate(&self.people, &message, FolderId::INBOX, self.now).log_odds
    }

    fn reply(&mut self, parent: &Message, extra_headers: &str) -> Message {
        let (to, id) = (&parent.from.email, parent.message_id.as_ref().unwrap());
        let headers =
            format!("{extra_headers}From: owner@example.org\nTo: {to}\nIn-Reply-To: <{id}>");
        let reply = self.compose(&headers);
        if self.people.learn_sent(&reply) {
            self.ranker.learn_sent(&mut self.people, &reply);
        }
        reply
    }

    fn close_windows(&mut self) {
        self.now += 8 * DAY;
        self.ranker.attend(&mut self.people, Identity(0), Attention::Read, self.now);
    }

    fn checkpoint(&self) -> Vec<u8> {
        postcard::to_stdvec(&(&self.ranker, &self.people)).unwrap()
    }
}

#[test]
fn answered_senders_are_marked_with_the_reason_in_words() {
    let mut account = Account::with_habits();
    let (message, estimate) = account.deliver(OFFICE);
    assert!(estimate.important && !estimate.unimportant);
    let reasons = priority_reasons(&account.ranker.explain(&account.people, &message, &estimate));
    assert!(reasons.contains(&"you answer 30 of 30 from this sender".into()), "{reasons:?}");
    assert!(account.deliver(SHOP).1.unimportant);
    assert!(
        !account.deliver(&format!("Authentication-Results: mx; dmarc=fail\n{OFFICE}")).1.important
    );
}

#[test]
fn list_and_bulk_mail_rank_low_from_the_start() {
    let mut account = Account::new();
    let personal = account.score(OFFICE);
    let advert = "List-Unsubscribe: <https://example.net/leave>\nAuto-Submitted: auto-generated\nFrom: no-reply@example.net";
    let (message, estimate) = account.deliver(advert);
    assert!(estimate.log_odds < personal - 2.0);
    assert!(!estimate.unimportant, "there is no record yet");
    assert_eq!(
        priority_reasons(&account.ranker.explain(&account.people, &message, &estimate))[0],
        "it is list or bulk mail"
    );
    let post = account.score(&format!("{LIST}\n{OFFICE}"));
    assert!(post < personal, "{post} {personal}");
}

#[test]
fn an_answer_to_the_owners_post_stands_out_from_its_list() {
    let mut account = Account::new();
    let list = format!("{LIST}\n{OFFICE}");
    let (question, _) = account.deliver(&list);
    let post = account.reply(&question, "").message_id.unwrap();
    let [answer, other] =
        [format!("In-Reply-To: <{post}>\n{list}"), list].map(|it| account.score(&it));
    assert!(answer > other + 0.3, "{answer} {other}");
}

#[test]
fn nothing_is_marked_for_an_owner_who_acts_at_random() {
    let (mut account, mut random) = (Account::new(), fastrand::Rng::with_seed(1));
    for _ in 0..1000 {
        let (message, estimate) =
            account.deliver(&format!("From: desk{}@example.org", random.u8(..20)));
        assert!(!estimate.important && !estimate.unimportant);
        if random.u8(..5) == 0 {
            account.ranker.attend(&mut account.people, message.id, Attention::Flagged, account.now);
        }
    }
    assert!(account.ranker.standing().to_string().contains("not clearly better than chance"));
}

#[test]
fn flags_found_at_first_start_are_lessons() {
    for wanted in [Attention::Read, Attention::Flagged, Attention::Forwarded, Attention::Answered] {
        let mut account = Account::new();
        for _ in 0..40 {
            account.deliver_and(OFFICE, wanted);
            account.deliver_and(SHOP, Attention::DeletedUnread);
            account.deliver(SHOP);
            account.deliver(SHOP);
        }
        assert!(account.deliver(OFFICE).1.important, "{wanted:?}");
        assert!(!account.deliver(SHOP).1.important, "{wanted:?}");
    }
}

#[test]
fn opening_everything_makes_nothing_important() {
    let mut account = Account::new();
    for _ in 0..200 {
        account.deliver_and(SHOP, Attention::Read);
    }
    assert!(account.score(SHOP) < Account::new().score(SHOP));
}

#[test]
fn a_holiday_bulk_reads_and_spam_teach_nothing() {
    let away_with_auto_reply = |account: &mut Account| {
        let (message, _) = account.deliver(SHOP);
        account.reply(&message, "Auto-Submitted: auto-replied\n");
    };
    let bulk_read = |account: &mut Account| {
        account.deliver_and(SHOP, Attention::BulkRead);
        account.ranker.attend(&mut account.people, Identity(0), Attention::Read, account.now);
    };
    let spam = |account: &mut Account| {
        account.deliver_and(SHOP, Attention::Read);
        account.ranker.disregard(&mut account.people, Identity(account.messages));
    };
    for story in [away_with_auto_reply, bulk_read, spam] {
        let mut account = Account::new();
        (0..50).for_each(|_| story(&mut account));
        account.close_windows();
        assert!(account.ranker.standing().to_string().starts_with("learned from 0 messages"));
        let mut fresh = Account { messages: account.messages, ..Account::new() };
        assert_eq!(account.score(SHOP), fresh.score(SHOP));
    }
}

#[test]
fn a_message_dated_in_the_future_does_not_stop_learning() {
    let mut account = Account::new();
    let message = account.compose(SHOP);
    account.ranker.assess(&mut account.people, &message, FolderId::INBOX, Timestamp::MAX);
    account.deliver_and(SHOP, Attention::Read);
    account.close_windows();
    assert!(account.ranker.standing().to_string().starts_with("learned from 2 messages"));
}

#[test]
fn a_correction_outweighs_a_flag_and_may_come_late() {
    let score = |attention: Option<Attention>, late| {
        let mut account = Account::with_habits();
        let (message, _) = account.deliver(SHOP);
        if late {
            account.close_windows();
        }
        attention
            .into_iter()
            .for_each(|it| account.ranker.attend(&mut account.people, message.id, it, account.now));
        account.close_windows();
        account.ranker.estimate(&account.people, &message, FolderId::INBOX, account.now).log_odds
    };
    let gain = |attention, late| score(Some(attention), late) - score(None, late);
    assert!(gain(Attention::Flagged, false) > 0.0);
    assert!(gain(Attention::MarkedImportant, false) > gain(Attention::Flagged, false));
    assert_eq!(gain(Attention::Flagged, true), 0.0);
    assert!(gain(Attention::MarkedImportant, true) > 0.5);
}

#[test]
fn corrections_move_the_threshold_that_they_are_about_at_once() {
    let mut account = Account::with_habits();
    let (marked, _) = account.deliver(OFFICE);
    let (put_off, _) = account.deliver(SHOP);
    let first = account.ranker.bounds();
    account.ranker.attend(
        &mut account.people,
        marked.id,
        Attention::MarkedUnimportant,
        account.now,
    );
    let second = account.ranker.bounds();
    assert!(second.important > first.important && second.unimportant == first.unimportant);
    account.ranker.attend(&mut account.people, put_off.id, Attention::MarkedImportant, account.now);
    let third = account.ranker.bounds();
    assert!(third.unimportant < second.unimportant && third.important == second.important);
}

#[test]
fn a_few_unmarkings_silence_a_sender() {
    let mut account = Account::with_habits();
    for _ in 0..3 {
        account.deliver_and(OFFICE, Attention::MarkedUnimportant);
    }
    assert!(!account.deliver(OFFICE).1.important);
}

#[test]
fn any_history_survives_a_checkpoint_and_stays_small() {
    use Attention::*;
    let attentions = [
        Read,
        Answered,
        Flagged,
        Forwarded,
        DeletedUnread,
        BulkRead,
        MarkedImportant,
        MarkedUnimportant,
    ];
    let live = |restarts: bool| {
        let (mut account, mut random) = (Account::new(), fastrand::Rng::with_seed(2));
        for step in 0..1000 {
            let from = format!("From: desk{}@{}.example.org", random.u16(..), random.u8(..));
            let (message, estimate) = account.deliver(&from);
            assert!(estimate.log_odds.is_finite() && !(estimate.important && estimate.unimportant));
            let id = Identity(random.u64(..=account.messages));
            account.ranker.attend(
                &mut account.people,
                id,
                attentions[random.usize(..attentions.len())],
                account.now,
            );
            if random.u8(..10) == 0 {
                account.reply(&message, "");
            }
            if restarts && step % 97 == 0 {
                (account.ranker, account.people) =
                    postcard::from_bytes(&account.checkpoint()).unwrap();
                account.configure();
            }
        }
        account.checkpoint()
    };
    let checkpoint = live(false);
    assert!(checkpoint == live(true));
    assert!(checkpoint.len() < 500_000, "{} bytes", checkpoint.len());
}

#[test]
fn state_levels_off_under_endless_strangers() {
    let mut account = Account::new();
    for n in 0..30_000 {
        account.deliver_and(&format!("From: desk@{n}.example.org"), Attention::Read);
    }
    assert!(account.checkpoint().len() < 2_000_000);
}

#[test]
fn the_summary_counts_replies_that_come_later() {
    let (mut account, mut score) = (Account::new(), PriorityScore::default());
    let messages: Vec<_> = (0..10).map(|_| account.compose(OFFICE)).collect();
    for (message, rank) in messages.iter().zip(0..) {
        score.received(message, rank.into());
    }
    assert!(score.summary().is_none());
    score.sent(&account.reply(&messages[9], ""));
    score.sent(&account.reply(&messages[4], ""));
    let summary = score.summary().unwrap();
    assert_eq!((summary.answered, summary.auc, summary.top_fifth), (2, 0.75, 0.5));
}
