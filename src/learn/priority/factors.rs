//! The factors of a priority: each is one number read from the evidence.

use Trend::{Either, Lowers, Raises, Stated};
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;

use crate::message::Kind;

/// Which way a measure may push as it grows. Fixing this keeps a fit on few replies from learning noise.
#[derive(Clone, Copy)]
pub enum Trend {
    Raises,
    Lowers,
    Either,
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
    Copied,
    FirstInTo,
    NamedInOwnWords,
    StepsFromOwner,
    DaysSinceInThread,
    AnswersOther,
    LaterPart,
    ThreadLength,
    ThreadActedOn,
    PlaceActedOn,
    SenderPlaceActedOn,
    WordsActedOn,
    BestWord,
    CompanionsActedOn,
    Burst,
    AccountRate,
    RecentRate,
    SenderCount,
    Series,
    Depth,
    Post,
}

const REQUEST_WORDS: [&str; 8] = ["let", "know", "could", "would", "can", "need", "want", "think"];
const MAILSHOT_WORDS: [&str; 5] = ["http", "https", "www", "click", "unsubscribe"];

fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

/// The 7 of `[PATCH 2/7]`.
fn series_length(subject: &str) -> Option<f32> {
    let (_, rest) = subject.split_once('/').filter(|(part, _)| part.ends_with(char::is_numeric))?;
    rest.split(|c: char| !c.is_numeric()).next()?.parse().ok()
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
    Measure { factor: Factor::FromRobot, trend: Lowers, read: |e| -e.message.reading.person },
    Measure {
        factor: Factor::Forged,
        trend: Stated(&[(1.0, -2.0)]),
        // Lists break their members' signatures.
        read: |e| {
            flag(
                (e.message.signals.sender_forged && e.message.kind != Kind::Discussion)
                    || e.message.signals.server_says_spam,
            )
        },
    },
    // Content: headers.
    Measure {
        factor: Factor::Bulk,
        trend: Stated(&[(1.0, -2.5)]),
        // The members' accounts have no list that is only read.
        read: |e| {
            flag(match e.message.kind {
                Kind::Discussion => !e.owner_takes_part(),
                _ => e.message.signals.listed && e.message.is_automatic(),
            })
        },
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
        read: |e| flag(e.greeting.iter().any(|word| e.people.owner().has_name(word.text))),
    },
    Measure { factor: Factor::Questions, trend: Raises, read: |e| e.message.questions() as f32 },
    Measure { factor: Factor::Requests, trend: Raises, read: |e| e.count(&REQUEST_WORDS) },
    Measure { factor: Factor::PersonalWords, trend: Raises, read: |e| e.pronoun_share() },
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
        read: |e| e.message.excerpts.own.len() as f32,
    },
    Measure {
        factor: Factor::NamesOwner,
        trend: Raises,
        read: |e| {
            flag(e.message.body_words.iter().any(|word| e.people.owner().has_name(word.text)))
        },
    },
    // Thread.
    Measure { factor: Factor::AnswersOwner, trend: Raises, read: |e| flag(e.answers_owner) },
    Measure { factor: Factor::Reply, trend: Either, read: |e| flag(e.message.is_reply()) },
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
        trend: Stated(&[(1.0, -1.5)]),
        read: |e| flag(e.message.kind.is_mailing() && e.message.reading.need < 0.0),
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
    // Its place in its thread and among the owner's mail.
    Measure {
        factor: Factor::Copied,
        trend: Either,
        read: |e| flag(e.message.cc.iter().any(|it| e.is_owner(it))),
    },
    Measure {
        factor: Factor::FirstInTo,
        trend: Raises,
        read: |e| flag(e.message.to.first().is_some_and(|it| e.is_owner(it))),
    },
    Measure {
        factor: Factor::NamedInOwnWords,
        trend: Raises,
        read: |e| flag(e.words.iter().any(|word| e.people.owner().has_name(word.text))),
    },
    Measure {
        factor: Factor::StepsFromOwner,
        trend: Lowers,
        read: |e| {
            e.message
                .ancestors
                .iter()
                .position(|&key| e.people.wrote(key))
                .map_or(f32::MAX, |it| it as f32)
        },
    },
    Measure {
        factor: Factor::DaysSinceInThread,
        trend: Lowers,
        read: |e| e.days_since(e.thread.map(|it| it.last_written)),
    },
    Measure {
        factor: Factor::AnswersOther,
        trend: Lowers,
        read: |e| flag(e.parent.is_some_and(|it| it.groups.sender != e.groups.sender)),
    },
    Measure { factor: Factor::LaterPart, trend: Either, read: |e| flag(e.is_later_part) },
    Measure {
        factor: Factor::ThreadLength,
        trend: Lowers,
        read: |e| e.lesser(e.groups.thread).map_or(0.0, |it| it.received),
    },
    Measure {
        factor: Factor::ThreadActedOn,
        trend: Raises,
        read: |e| e.action_lift(e.lesser(e.groups.thread)),
    },
    Measure {
        factor: Factor::PlaceActedOn,
        trend: Raises,
        read: |e| e.action_lift(e.lesser(e.groups.place[0])),
    },
    Measure {
        factor: Factor::SenderPlaceActedOn,
        trend: Raises,
        read: |e| e.action_lift(e.lesser(e.groups.place[1])),
    },
    Measure { factor: Factor::WordsActedOn, trend: Raises, read: |e| e.mean_lift(&e.groups.words) },
    Measure {
        factor: Factor::BestWord,
        trend: Raises,
        read: |e| e.groups.words.iter().map(|&it| e.action_lift(e.lesser(it))).fold(0.0, f32::max),
    },
    Measure {
        factor: Factor::CompanionsActedOn,
        trend: Raises,
        read: |e| e.mean_lift(&e.groups.companions),
    },
    Measure {
        factor: Factor::Burst,
        trend: Lowers,
        read: |e| {
            e.recent(40)
                .filter(|it| {
                    it.groups.sender == e.groups.sender && e.now.abs_diff(it.delivered) < 3600
                })
                .count() as f32
        },
    },
    Measure { factor: Factor::AccountRate, trend: Raises, read: |e| e.average(|it| it.acted) },
    Measure {
        factor: Factor::RecentRate,
        trend: Raises,
        read: |e| {
            e.recent(100).filter(|it| it.fate.reception().acted > 0.0).count() as f32
                / 100.0
                / e.average(|it| it.acted)
        },
    },
    Measure { factor: Factor::SenderCount, trend: Lowers, read: |e| e.sender.received },
    Measure {
        factor: Factor::Series,
        trend: Lowers,
        read: |e| series_length(&e.message.subject).unwrap_or(0.0),
    },
    Measure { factor: Factor::Depth, trend: Lowers, read: |e| e.message.ancestors.len() as f32 },
    // The last, since it chooses between the two sets of weights.
    Measure {
        factor: Factor::Post,
        trend: Stated(&[(1.0, 0.0)]),
        read: |e| flag(e.message.kind == Kind::Discussion),
    },
];
