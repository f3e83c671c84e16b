//! The spam filter on generated mail.

use mailroost::config::{Member, SpamSettings};
use mailroost::learn::spam::{SpamEstimate, Stall};
use mailroost::learn::{Models, Part, Settings};
use mailroost::lesson::{Lesson, Strength, Verdict};
use mailroost::message::{Identity, Kind, Message};
use mailroost::words::spam_reasons;

const GOOD_WORDS: &str =
    "agenda minutes review patch build meeting draft budget release branch notes the and for with";
const SPAM_WORDS: &str =
    "winner prize casino pills loan bonus cheap jackpot claim urgent lottery the and for with";
const DMARC_FAILED: &str = "Authentication-Results: mx.example.org; dmarc=fail\n";

fn verdict(spam: bool, strength: Strength) -> Option<Verdict> {
    Some(Verdict { spam, strength })
}

fn spam_settings(spam: &SpamSettings) -> Settings {
    Settings { spam: spam.clone(), ..Settings::default() }
}

struct Account {
    models: Models,
    random: fastrand::Rng,
}

impl Account {
    fn with(settings: SpamSettings) -> Self {
        let mut models = Models::default();
        models.configure(&spam_settings(&settings));
        Self { models, random: fastrand::Rng::with_seed(3) }
    }

    fn new() -> Self {
        Self::with(SpamSettings::default())
    }

    fn trained() -> Self {
        let mut account = Self::new();
        account.learn(300);
        account
    }

    /// `fields` come first, so they override the generated sender.
    fn mail(&mut self, spam: bool, fields: &str) -> Message {
        let (vocabulary, domain) =
            if spam { (SPAM_WORDS, "example.net") } else { (GOOD_WORDS, "example.org") };
        let vocabulary: Vec<_> = vocabulary.split(' ').collect();
        let words: Vec<_> =
            (0..40).map(|_| vocabulary[self.random.usize(..vocabulary.len())]).collect();
        let (subject, body) = (words[..3].join(" "), words[3..].join(" "));
        let raw = format!(
            "{fields}From: {}{:x}@{domain}\nTo: owner@example.org\nSubject: {subject}\n\n{body}\n",
            words[0],
            self.random.u32(..)
        );
        Message::parse(raw.as_bytes(), Identity(self.random.u64(..)), 0)
    }

    fn teach(&mut self, message: &Message, before: Option<Verdict>, after: Option<Verdict>) {
        let [before, after] = [before, after].map(|verdict| Lesson { verdict, filing: None });
        self.models.teach(message, before, after, 0);
    }

    fn assess(&mut self, spam: bool, fields: &str) -> SpamEstimate {
        let message = self.mail(spam, fields);
        self.models.assess(&message, 0).spam
    }

    fn receive(&mut self, spam: bool, lesson: Option<Verdict>) -> SpamEstimate {
        let message = self.mail(spam, "");
        let estimate = self.models.assess(&message, 0).spam;
        self.teach(&message, None, lesson);
        self.models.maintain();
        estimate
    }

    /// Spam and good mail by turns. Returns the scores.
    fn learn(&mut self, count: usize) -> Vec<f64> {
        (0..count)
            .map(|n| self.receive(n % 2 == 0, verdict(n % 2 == 0, Strength::Ordinary)).log_odds)
            .collect()
    }

    fn leaves_alone(&mut self, fields: &str) -> bool {
        let estimate = self.assess(true, fields);
        !estimate.confident && !estimate.suspect
    }
}

#[test]
fn it_starts_without_an_opinion_and_learns_to_junk() {
    let mut account = Account::new();
    assert_eq!(account.assess(true, DMARC_FAILED).log_odds, 0.0);
    account.learn(40);
    assert!(
        !account.assess(true, "").confident,
        "{}",
        account.models.spam().standing().to_string()
    );
    account.learn(260);
    assert!(account.assess(true, "").confident);
    let good = account.assess(false, "");
    assert!(good.log_odds < -3.0 && !good.suspect && !good.confident);
}

#[test]
fn lessons_of_one_class_never_make_it_act() {
    for taught in [true, false] {
        let mut account = Account::new();
        for n in 0..600 {
            let spam = n % 2 == 0;
            let estimate =
                account.receive(spam, verdict(spam, Strength::Strong).filter(|_| spam == taught));
            assert!(!estimate.confident && !estimate.suspect);
        }
    }
}

#[test]
fn lessons_that_are_noise_never_make_it_junk() {
    let mut account = Account::new();
    for n in 0..600 {
        let label = account.random.bool();
        assert!(!account.receive(n % 2 == 0, verdict(label, Strength::Ordinary)).confident);
    }
}

#[test]
fn spam_left_as_good_mail_does_not_stop_the_junking() {
    for (before_first_start, after) in [(600, 0), (0, 2000)] {
        let mut account = Account::new();
        for n in 0..before_first_start + after + 1 {
            if n == before_first_start {
                account.models.review();
            }
            let taught = n % 2 == 0 && account.random.f32() > 0.15;
            account.receive(n % 2 == 0, verdict(taught, Strength::Ordinary));
        }

        let mut junked = |spam| (0..100).filter(|_| account.assess(spam, "").confident).count();
        let (spam, good) = (junked(true), junked(false));
        assert!(spam >= 80 && good == 0, "{spam} {good}: {}", account.models.spam().standing());
        let standing = account.models.spam().standing();
        assert!((0.08..0.25).contains(&standing.left), "{standing}");
        assert_eq!(account.models.spam().stall(), None);
    }
}

#[test]
fn a_sender_whose_mail_is_kept_is_protected_unless_forged() {
    let (sender, mut account) = ("From: offers@example.com\n", Account::trained());
    for _ in 0..3 {
        let message = account.mail(false, sender);
        account.teach(&message, None, verdict(false, Strength::Weak));
    }
    assert!(account.leaves_alone(sender));
    assert!(account.assess(true, &format!("{DMARC_FAILED}{sender}")).confident);
}

#[test]
fn rescues_that_stop_the_junking_are_reported() {
    let mut account = Account::trained();
    for number in 0..3 {
        let fields = format!(
            "{DMARC_FAILED}X-Spam-Flag: YES\nFrom: a{number}1@example.net\nSubject: WINNER CASINO JACKPOT!\n"
        );
        let message = account.mail(true, &fields);
        account.teach(&message, None, verdict(false, Strength::Strong));
    }
    account.learn(200);
    assert!(matches!(account.models.spam().stall(), Some(Stall::Mistakes(_))));
}

#[test]
fn a_false_alarm_raises_the_threshold_until_it_proves_to_be_spam() {
    let mut account = Account::trained();
    let (message, good) = (account.mail(true, ""), verdict(false, Strength::Strong));
    let score = account.models.assess(&message, 0).spam.log_odds as f32;
    let before = account.models.spam().junk_threshold().unwrap();
    account.teach(&message, None, good);
    assert!(account.models.spam().junk_threshold().unwrap() > score);
    account.teach(&message, good, verdict(true, Strength::Strong));
    assert!(account.models.spam().junk_threshold().unwrap() < before + 0.1 && before < score);
}

#[test]
fn every_member_tells_the_classes_apart() {
    for member in Member::ALL {
        let members =
            if member == Member::Samples { vec![Member::SvmWords, member] } else { vec![member] };
        let mut account = Account::with(SpamSettings { members, ..SpamSettings::default() });
        account.learn(80);
        let spam =
            account.assess(true, if member == Member::Rules { DMARC_FAILED } else { "" }).log_odds;
        let good = account.assess(false, "").log_odds;
        assert!(spam > good + 1.0, "{member:?}: {spam} against {good}");
    }
}

#[test]
fn a_new_set_of_members_must_earn_its_own_record() {
    let mut account = Account::trained();
    account.models.configure(&spam_settings(&SpamSettings {
        members: vec![Member::Bayes],
        ..SpamSettings::default()
    }));
    assert!(!account.assess(true, "").confident);
    account.learn(200);
    assert!(account.assess(true, "").confident);
}

#[test]
fn with_moving_off_spam_is_only_suspect() {
    let mut account = Account::trained();
    account.models.configure(&spam_settings(&SpamSettings {
        move_to_junk: false,
        ..SpamSettings::default()
    }));
    let estimate = account.assess(true, "");
    assert!(estimate.suspect && !estimate.confident);
}

#[test]
fn a_withdrawn_lesson_is_taken_back() {
    let mut account = Account::trained();
    let message = account.mail(false, "From: odd@example.com\nSubject: quite unusual words\n");
    let score = |account: &Account| {
        account.models.spam().estimate(account.models.people(), &message).log_odds
    };
    let (before, standing) = (score(&account), account.models.spam().standing().to_string());
    let mark = verdict(true, Strength::Strong);
    account.teach(&message, None, mark);
    let shift = score(&account) - before;
    assert!(shift > 5.0, "{shift}");
    account.teach(&message, mark, None);
    assert_eq!(account.models.spam().standing().to_string(), standing);
    assert!((score(&account) - before).abs() < shift / 10.0, "{before} became {}", score(&account));
}

#[test]
fn a_rescue_protects_its_sender_until_the_owner_marks_them() {
    let (sender, mut account) = ("From: offers@example.net\n", Account::trained());
    let rescued = account.mail(true, sender);
    assert!(account.models.assess(&rescued, 0).spam.confident);
    account.teach(&rescued, None, verdict(false, Strength::Strong));
    account.learn(100);
    assert!(account.leaves_alone(sender));
    assert!(!account.leaves_alone(&format!("{DMARC_FAILED}{sender}")));
    account.teach(&rescued, verdict(false, Strength::Strong), verdict(true, Strength::Strong));
    assert!(!account.leaves_alone(sender));
}

#[test]
fn a_rescue_covers_a_sender_whose_real_mail_fails_authentication() {
    let (fields, mut account) =
        (format!("{DMARC_FAILED}From: offers@example.net\n"), Account::trained());
    let rescued = account.mail(true, &fields);
    account.teach(&rescued, None, verdict(false, Strength::Strong));
    assert!(account.leaves_alone(&fields));
}

#[test]
fn replies_and_correspondents_are_protected_unless_forged() {
    let mut account = Account::trained();
    let sent = account.mail(false, "From: owner@example.org\nTo: sales@example.net, owner@example.org\nMessage-ID: <1@example.org>\n");
    account.models.learn_sent(&sent);
    for fields in ["From: sales@example.net\n", "In-Reply-To: <1@example.org>\n"] {
        assert!(account.leaves_alone(fields), "{fields}");
        assert!(!account.leaves_alone(&format!("{DMARC_FAILED}{fields}")), "{fields}");
    }
    assert!(!account.leaves_alone("From: owner@example.org\n"));
}

#[test]
fn the_owners_phrases_move_the_score_and_are_explained() {
    let mut account = Account::trained();
    let message = account.mail(true, "Subject: Your Weekly Draw\n");
    let plain = account.models.spam().estimate(account.models.people(), &message).log_odds;
    account.models.configure(&spam_settings(&SpamSettings {
        good_phrases: vec!["weekly DRAW".into()],
        ..SpamSettings::default()
    }));
    let estimate = account.models.spam().estimate(account.models.people(), &message);
    assert!(estimate.log_odds < plain - 3.0);
    let explanation =
        spam_reasons(&account.models.spam().explain(account.models.people(), &message, &estimate))
            .join("\n");
    for part in ["weekly DRAW", "Bayes on the content +", "words of spam: "] {
        assert!(explanation.contains(part), "{explanation}");
    }
}

#[test]
fn it_copes_with_lessons_that_have_lost_their_text() {
    for spam_keeps_text in [false, true] {
        let mut account = Account::new();
        for n in 0..400 {
            let spam = n % 2 == 0;
            let mut message = account.mail(spam, "");
            if !(spam && spam_keeps_text) {
                message.reduce_for_retention();
            }
            let strength = if spam { Strength::Strong } else { Strength::Weak };
            account.teach(&message, None, verdict(spam, strength));
        }
        assert!(account.assess(true, "").confident);
        assert!(account.assess(false, "").log_odds < -3.0);
    }
}

#[test]
fn odd_mail_gets_a_score_and_is_not_junked_for_being_empty() {
    let mut account =
        Account::with(SpamSettings { members: Member::ALL.to_vec(), ..SpamSettings::default() });
    account.learn(100);
    let huge = "語 word ".repeat(200_000);
    for (id, raw) in (0..).zip([
        &b""[..],
        b"\n\n",
        b"\xff\xfe\0",
        b"Content-Type: image/gif\n\nGIF89a",
        huge.as_bytes(),
    ]) {
        let message = Message::parse(raw, Identity(id), 0);
        let estimate = account.models.assess(&message, 0).spam;
        assert!(estimate.log_odds.is_finite() && !estimate.confident);
        account.teach(&message, None, verdict(false, Strength::Ordinary));
    }
    assert!(account.learn(20).iter().all(|score| score.is_finite()));
}

#[test]
fn a_checkpoint_changes_nothing() {
    let settings = SpamSettings { members: Member::ALL.to_vec(), ..SpamSettings::default() };
    let mut original = Account::with(settings.clone());
    original.learn(60);
    let pending = original.mail(true, "");
    original.models.assess(&pending, 0);
    let mut restored = Account { models: Models::default(), random: original.random.clone() };
    for part in Part::ALL {
        let bytes = original.models.encode(part).unwrap();
        restored.models.decode(part, &mut postcard::Deserializer::from_bytes(&bytes)).unwrap();
    }
    restored.models.configure(&spam_settings(&settings));
    let [first, second] = [original, restored].map(|mut account| {
        account.teach(&pending, None, verdict(true, Strength::Strong));
        (account.learn(60), account.models.encode(Part::Spam).unwrap())
    });
    assert!(first == second);
}

#[test]
fn endless_new_words_neither_grow_it_nor_wipe_what_it_knows() {
    let mut account = Account::trained();
    let sizes = [(); 2].map(|()| {
        for n in 0..600 {
            let salad: Vec<_> = (0..400).map(|_| format!("{:x}", account.random.u32(..))).collect();
            let message = Message::parse(
                format!("\n{}", salad.join(" ")).as_bytes(),
                Identity(account.random.u64(..)),
                0,
            );
            account.teach(&message, None, verdict(n % 2 == 0, Strength::Ordinary));
        }
        account.models.encode(Part::Spam).unwrap().len()
    });
    assert!(sizes.iter().all(|&size| size < 5 << 20), "{sizes:?}");
    let [spam, good] = [true, false].map(|spam| account.assess(spam, "").log_odds);
    assert!(spam > 1.0 && good < -1.0, "{spam} {good}");
}

#[test]
fn an_out_of_office_reply_protects_no_spammer() {
    let mut account = Account::trained();
    let reply = b"Auto-Submitted: auto-replied\nMessage-ID: <away@example.org>\nFrom: owner@example.org\nTo: spammer@example.net\n\nAway.";
    account.models.learn_sent(&Message::parse(reply, Identity(1), 0));
    assert!(
        account
            .assess(true, "From: spammer@example.net\nIn-Reply-To: <away@example.org>\n")
            .confident
    );
}

#[test]
fn an_authenticated_code_is_junked_only_once_spam_has_posed_as_one() {
    let mut account = Account::trained();
    let alert = |account: &mut Account, result: &str| {
        let fields = format!("Authentication-Results: mx.example.org; dmarc={result}\n");
        Message { kind: Kind::Code, ..account.mail(true, &fields) }
    };
    let is_junked = |account: &mut Account, result| {
        let message = alert(account, result);
        account.models.assess(&message, 0).spam.confident
    };
    assert!(!is_junked(&mut account, "pass") && is_junked(&mut account, "fail"));
    for _ in 0..5 {
        let message = alert(&mut account, "pass");
        account.teach(&message, None, verdict(true, Strength::Strong));
    }
    assert!(is_junked(&mut account, "pass"));
}
