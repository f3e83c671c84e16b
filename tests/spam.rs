//! The spam filter on generated mail.

use mailroost::config::{Member, SpamSettings};
use mailroost::learn::spam::{SpamEstimate, SpamFilter};
use mailroost::learn::{Strength, Verdict};
use mailroost::message::{Identity, Message};

const GOOD_WORDS: &str =
    "agenda minutes review patch build meeting draft budget release branch notes the and for with";
const SPAM_WORDS: &str =
    "winner prize casino pills loan bonus cheap jackpot claim urgent lottery the and for with";
const DMARC_FAILED: &str = "Authentication-Results: mx.example.org; dmarc=fail\n";

fn verdict(spam: bool, strength: Strength) -> Option<Verdict> {
    Some(Verdict { spam, strength })
}

struct Account {
    filter: SpamFilter,
    random: fastrand::Rng,
}

impl Account {
    fn with(settings: SpamSettings) -> Self {
        let mut filter = SpamFilter::default();
        filter.configure(&settings);
        Self { filter, random: fastrand::Rng::with_seed(3) }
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
            "{fields}From: {}@{domain}\nTo: owner@example.org\nSubject: {subject}\n\n{body}\n",
            words[0]
        );
        Message::parse(raw.as_bytes(), Identity(self.random.u64(..)), 0)
    }

    fn assess(&mut self, spam: bool, fields: &str) -> SpamEstimate {
        let message = self.mail(spam, fields);
        self.filter.assess(&message, 0)
    }

    fn receive(&mut self, spam: bool, lesson: Option<Verdict>) -> SpamEstimate {
        let message = self.mail(spam, "");
        let estimate = self.filter.assess(&message, 0);
        self.filter.teach(&message, None, lesson, 0);
        self.filter.maintain();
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
    assert!(!account.assess(true, "").confident, "{}", account.filter.standing());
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
fn a_false_alarm_raises_the_threshold_until_it_proves_to_be_spam() {
    let mut account = Account::trained();
    let (message, good) = (account.mail(true, ""), verdict(false, Strength::Ordinary));
    let score = account.filter.assess(&message, 0).log_odds as f32;
    account.filter.teach(&message, None, good, 0);
    assert!(account.filter.junk_threshold().unwrap() > score);
    account.filter.teach(&message, good, verdict(true, Strength::Strong), 0);
    assert!(account.filter.junk_threshold().unwrap() < 4.0);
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
    account
        .filter
        .configure(&SpamSettings { members: vec![Member::Bayes], ..SpamSettings::default() });
    assert!(!account.assess(true, "").confident);
    account.learn(200);
    assert!(account.assess(true, "").confident);
}

#[test]
fn with_moving_off_spam_is_only_suspect() {
    let mut account = Account::trained();
    account.filter.configure(&SpamSettings { move_to_junk: false, ..SpamSettings::default() });
    let estimate = account.assess(true, "");
    assert!(estimate.suspect && !estimate.confident);
}

#[test]
fn a_withdrawn_lesson_is_taken_back() {
    let mut account = Account::trained();
    let message = account.mail(false, "From: odd@example.com\nSubject: quite unusual words\n");
    let score = |account: &Account| account.filter.estimate(&message).log_odds;
    let (before, standing) = (score(&account), account.filter.standing());
    let mark = verdict(true, Strength::Strong);
    account.filter.teach(&message, None, mark, 0);
    let shift = score(&account) - before;
    assert!(shift > 5.0, "{shift}");
    account.filter.teach(&message, mark, None, 0);
    assert_eq!(account.filter.standing(), standing);
    assert!((score(&account) - before).abs() < shift / 10.0, "{before} became {}", score(&account));
}

#[test]
fn a_rescue_protects_its_sender_until_the_owner_marks_them() {
    let (sender, mut account) = ("From: offers@example.net\n", Account::trained());
    let rescued = account.mail(true, sender);
    assert!(account.filter.assess(&rescued, 0).confident);
    account.filter.teach(&rescued, None, verdict(false, Strength::Strong), 0);
    account.learn(100);
    assert!(account.leaves_alone(sender));
    assert!(!account.leaves_alone(&format!("{DMARC_FAILED}{sender}")));
    account.filter.teach(
        &rescued,
        verdict(false, Strength::Strong),
        verdict(true, Strength::Strong),
        0,
    );
    assert!(!account.leaves_alone(sender));
}

#[test]
fn a_rescue_covers_a_sender_whose_real_mail_fails_authentication() {
    let (fields, mut account) =
        (format!("{DMARC_FAILED}From: offers@example.net\n"), Account::trained());
    let rescued = account.mail(true, &fields);
    account.filter.teach(&rescued, None, verdict(false, Strength::Strong), 0);
    assert!(account.leaves_alone(&fields));
}

#[test]
fn replies_and_correspondents_are_protected_unless_forged() {
    let mut account = Account::trained();
    let sent = account.mail(false, "From: owner@example.org\nTo: sales@example.net, owner@example.org\nMessage-ID: <1@example.org>\n");
    account.filter.learn_sent(&sent);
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
    let plain = account.filter.estimate(&message).log_odds;
    account.filter.configure(&SpamSettings {
        good_phrases: vec!["weekly DRAW".into()],
        ..SpamSettings::default()
    });
    let estimate = account.filter.estimate(&message);
    assert!(estimate.log_odds < plain - 3.0);
    let explanation = account.filter.explain(&message, &estimate).join("\n");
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
            account.filter.teach(&message, None, verdict(spam, strength), 0);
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
        let estimate = account.filter.assess(&message, 0);
        assert!(estimate.log_odds.is_finite() && !estimate.confident);
        account.filter.teach(&message, None, verdict(false, Strength::Ordinary), 0);
    }
    assert!(account.learn(20).iter().all(|score| score.is_finite()));
}

#[test]
fn a_checkpoint_changes_nothing() {
    let settings = SpamSettings { members: Member::ALL.to_vec(), ..SpamSettings::default() };
    let mut original = Account::with(settings.clone());
    original.learn(60);
    let pending = original.mail(true, "");
    original.filter.assess(&pending, 0);
    let filter = postcard::from_bytes(&postcard::to_stdvec(&original.filter).unwrap()).unwrap();
    let mut restored = Account { filter, random: original.random.clone() };
    restored.filter.configure(&settings);
    let [first, second] = [original, restored].map(|mut account| {
        account.filter.teach(&pending, None, verdict(true, Strength::Strong), 0);
        (account.learn(60), postcard::to_stdvec(&account.filter).unwrap())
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
            account.filter.teach(&message, None, verdict(n % 2 == 0, Strength::Ordinary), 0);
        }
        postcard::to_stdvec(&account.filter).unwrap().len()
    });
    assert!(sizes.iter().all(|&size| size < 5 << 20), "{sizes:?}");
    assert!(account.assess(true, "").log_odds > 2.0 && account.assess(false, "").log_odds < -2.0);
}
