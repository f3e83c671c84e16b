//! The factors of a priority: each is one number read from the evidence.

use Trend::{Lowers, Raises, Stated};
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::wording::Wording;
use crate::message::Kind;

/// Which way a measure may push as it grows. Fixing this keeps a fit on few replies from learning noise.
#[derive(Clone, Copy)]
pub enum Trend {
    Raises,
    Lowers,
    /// The public corpora lack this signal, so where it steps up, and by how much in log-odds, are stated.
    Stated(&'static [(f32, f32)]),
}

pub struct Measure {
    pub factor: Factor,
    pub trend: Trend,
    pub(super) read: fn(&Evidence) -> f32,
}

/// Notes store these by position, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Factor {
    SenderActedOn,
    SenderOpened,
    DomainActedOn,
    WrittenTo,
    WrittenPerReceived,
    DaysSinceWrittenTo,
    FromRobot,
    Forged,
    Bulk,
    AudienceActedOn,
    ShareOfTo,
    Recipients,
    SubjectActedOn,
    SubjectDigits,
    GreetsOwner,
    Questions,
    Requests,
    PersonalWords,
    MailshotWords,
    Vocabulary,
    FreshText,
    NamesOwner,
    AnswersOwner,
    Reply,
    PartInThread,
    DaysSinceSent,
    FolderActedOn,
    Alert,
    Routine,
    NewSender,
    Disowned,
}

const REQUEST_WORDS: [&str; 8] = ["let", "know", "could", "would", "can", "need", "want", "think"];
const MAILSHOT_WORDS: [&str; 5] = ["http", "https", "www", "click", "unsubscribe"];

fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

pub static MEASURES: &[Measure] = &[
    // Social.
    Measure {
        factor: Factor::SenderActedOn,
        trend: Raises,
        read: |e| e.action_lift(Some(e.sender)),
    },
    Measure {
        factor: Factor::SenderOpened,
        trend: Stated(&[(0.3, 0.6), (0.7, 0.4), (1.3, 0.4)]),
        // Without read flags, as in a replay, this would only repeat the measure above.
        read: |e| match e.history.all {
            all if all.opened > all.acted => e.lift(e.sender, |reception| reception.opened),
            _ => 1.0,
        },
    },
    Measure {
        factor: Factor::DomainActedOn,
        trend: Raises,
        read: |e| e.action_lift(e.history.domains.get(e.groups.domain).copied()),
    },
    Measure {
        factor: Factor::WrittenTo,
        trend: Raises,
        read: |e| e.written.map_or(0.0, |written| written.messages),
    },
    Measure {
        factor: Factor::WrittenPerReceived,
        trend: Raises,
        read: |e| {
            (e.written.map_or(0.0, |written| written.messages) + 0.3) / (e.sender.received + 1.0)
        },
    },
    Measure {
        factor: Factor::DaysSinceWrittenTo,
        trend: Lowers,
        read: |e| e.days_since(e.written.map(|written| written.last)),
    },
    Measure {
        factor: Factor::FromRobot,
        trend: Lowers,
        read: |e| flag(is_robot(&e.message.from.email)),
    },
    Measure {
        factor: Factor::Forged,
        trend: Stated(&[(1.0, -2.0)]),
        read: |e| flag(e.message.signals.sender_forged || e.message.signals.server_says_spam),
    },
    // Content: headers.
    Measure {
        factor: Factor::Bulk,
        trend: Stated(&[(1.0, -2.5)]),
        read: |e| flag(e.message.signals.bulk && !e.answers_owner),
    },
    Measure {
        factor: Factor::AudienceActedOn,
        trend: Raises,
        read: |e| e.action_lift(e.history.audiences.get(e.groups.audience).copied()),
    },
    Measure {
        factor: Factor::ShareOfTo,
        trend: Raises,
        read: |e| {
            flag(e.message.to.iter().any(|to| e.is_owner(to))) / e.message.to.len().max(1) as f32
        },
    },
    Measure {
        factor: Factor::Recipients,
        trend: Lowers,
        read: |e| match e.message.to.len() {
            0 => f32::MAX,
            to => (to + e.message.cc.len()) as f32,
        },
    },
    Measure {
        factor: Factor::SubjectActedOn,
        trend: Raises,
        read: |e| e.action_lift(e.history.subjects.get(e.groups.subject).copied()),
    },
    Measure {
        factor: Factor::SubjectDigits,
        trend: Lowers,
        read: |e| e.message.subject.bytes().filter(u8::is_ascii_digit).count() as f32,
    },
    // Content: words.
    Measure {
        factor: Factor::GreetsOwner,
        trend: Raises,
        read: |e| flag(e.wording.greeting.iter().any(|word| e.people.owner().has_name(word.text))),
    },
    Measure {
        factor: Factor::Questions,
        trend: Raises,
        read: |e| {
            Wording::questions_in(e.wording.fresh) as f32
                + flag(e.message.subject.ends_with(['?', '？']))
        },
    },
    Measure { factor: Factor::Requests, trend: Raises, read: |e| e.wording.count(&REQUEST_WORDS) },
    Measure { factor: Factor::PersonalWords, trend: Raises, read: |e| e.wording.pronoun_share() },
    Measure {
        factor: Factor::MailshotWords,
        trend: Lowers,
        read: |e| e.message.body_words.counts_of(&MAILSHOT_WORDS).count() as f32,
    },
    Measure {
        factor: Factor::Vocabulary,
        trend: Lowers,
        read: |e| e.message.body_words.len() as f32,
    },
    Measure {
        factor: Factor::FreshText,
        trend: Raises,
        read: |e| e.wording.fresh.len().min(40) as f32,
    },
    Measure {
        factor: Factor::NamesOwner,
        trend: Raises,
        read: |e| {
            flag(e.message.body_words.iter().any(|word| e.people.owner().has_name(word.text)))
        },
    },
    // Thread.
    Measure {
        factor: Factor::AnswersOwner,
        trend: Stated(&[(1.0, 1.0)]),
        read: |e| flag(e.answers_owner),
    },
    Measure {
        factor: Factor::Reply,
        trend: Raises,
        read: |e| flag(e.subject.is_reply || !e.message.ancestors.is_empty()),
    },
    Measure {
        factor: Factor::PartInThread,
        trend: Raises,
        read: |e| e.thread.map_or(0.0, |thread| 1.0 + flag(thread.began)),
    },
    Measure {
        factor: Factor::DaysSinceSent,
        trend: Lowers,
        read: |e| e.days_since(Some(e.people.last_sent())),
    },
    // Label.
    Measure {
        factor: Factor::FolderActedOn,
        trend: Stated(&[(0.3, 0.4), (2.0, 0.4)]),
        read: |e| e.action_lift(e.history.folders.get(e.groups.folder).copied()),
    },
    // Kind.
    Measure {
        factor: Factor::Alert,
        trend: Stated(&[(1.0, 2.0)]),
        // Without a believable sender, it is as likely to be an imitation.
        read: |e| {
            flag(
                e.message.kind.is_alert()
                    && (e.message.signals.authenticated || e.sender.opened > e.sender.acted),
            )
        },
    },
    Measure {
        factor: Factor::Routine,
        trend: Stated(&[(1.0, -0.7)]),
        read: |e| flag(e.message.kind.is_routine() && e.message.is_automatic()),
    },
    Measure {
        factor: Factor::NewSender,
        trend: Raises,
        read: |e| flag(e.sender.received < 1.0 && e.message.kind == Kind::Personal),
    },
    Measure {
        factor: Factor::Disowned,
        trend: Stated(&[(1.0, -2.0)]),
        read: |e| flag(e.people.is_disowned(e.message)),
    },
];

fn is_robot(email: &str) -> bool {
    const MARKS: [&str; 10] = [
        "reply",
        "notif",
        "news",
        "announce",
        "mailer",
        "bounce",
        "alert",
        "admin",
        "postmaster",
        "info@",
    ];
    MARKS.iter().any(|mark| email.contains(mark))
}
