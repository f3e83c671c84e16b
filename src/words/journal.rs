//! The journal: what was done, and why.

use std::fmt;

use serde_json::{Value, json};

use super::{overlay, plain, priority_reasons};
use crate::actions::{Act, Cause, Record, State};
use crate::api::activity::Log;
use crate::api::undo::{Outcome, Skipped};
use crate::clause::Clause;
use crate::learn::Addressed;
use crate::learn::filing::{RuleChange, RuleEdit};
use crate::learn::routine::Concern;
use crate::lesson::FolderId;
use crate::message::Kind;
use crate::people::Admission;
use crate::policy::{Hold, Obstacle, Reason};
use crate::text::count;
use crate::text::printable;
use crate::time;
use crate::time::DAY;

/// A longer outcome is only counted.
const LINES_SHOWN: usize = 20;
const UNCHANGED: &str = "; no rule changed";

pub fn json(records: &[Record]) -> Value {
    records.iter().map(record_json).collect()
}

pub fn log_json(log: &Log) -> Value {
    let located =
        |(record, now_in): &(_, _)| overlay(record_json(record), json!({ "now_in": now_in }));
    log.0.iter().map(located).collect()
}

pub fn record_json(record: &Record) -> Value {
    let state = match &record.state {
        State::Dropped(obstacle) => json!({ "dropped": obstacle.to_string() }),
        state => json!(state),
    };
    overlay(
        record,
        json!({ "reason": cause(record, str::to_owned), "state": state, "is_admission": matches!(record.reason, Cause::Admission(..)) }),
    )
}

pub fn outcome_json(outcome: &Outcome) -> Value {
    let lessons: Vec<_> = outcome.lessons.iter().map(briefly).collect();
    let actions = json(&outcome.actions);
    overlay(outcome, json!({ "actions": actions, "skipped": skipped(outcome), "lessons": lessons }))
}

/// For a passing message. The changes to the rules are in the log.
fn briefly(lesson: &Record) -> String {
    let Cause::Taught { filed, spam, changes } = &lesson.reason else { return sentence(lesson) };
    let reason = Cause::Taught { filed: *filed, spam: *spam, changes: Vec::new() };
    let rules = if changes.is_empty() { "." } else { ", and changed its rules." };
    let told = sentence(&Record { reason, ..lesson.clone() });
    told.trim_end_matches('.').trim_end_matches(UNCHANGED).to_owned() + rules
}

pub fn line(record: &Record) -> String {
    let Record { id, from, subject, .. } = record;
    let (at, deed, remark) = (time::local(record.at), deed(record), remark(&record.state));
    let reason = cause(record, str::to_owned);
    printable(&match record.kind {
        Act::Tidied | Act::Chosen | Act::Unsubscribed | Act::Edited => {
            format!("#{id} {at} {reason}{remark}")
        }
        Act::Ordered if from.is_empty() => format!("#{id} {at} {reason}"),
        Act::Ordered => format!("#{id} {at} {reason}{remark}: \"{subject}\" from {from}"),
        Act::Lesson => format!("#{id} {at} {deed} that \"{subject}\" from {from} {reason}"),
        _ => format!("#{id} {at} {deed}{remark}: \"{subject}\" from {from} [{reason}]"),
    })
}

/// One step in the story of a message that has been named already.
pub(super) fn sentence(record: &Record) -> String {
    let (deed, reason) = (deed(record), cause(record, str::to_owned));
    match (record.kind, &record.reason) {
        (Act::Lesson, Cause::PutBack) => format!("It {reason}."),
        (Act::Lesson, _) => format!("mailroost learned that it {reason}."),
        (Act::Ordered, _) => format!("Then {reason}."),
        (Act::Snoozed, _) => format!("You had it {deed}: {reason}."),
        (Act::Undo | Act::Correction | Act::Rated, _) => {
            format!("You had it {deed}{}.", remark(&record.state))
        }
        (_, Cause::Clause(_)) => format!("{} because it matches the rule {reason}.", what(record)),
        _ => format!("{} because {reason}.", what(record)),
    }
}

/// Such as "It was filed in Lists/rust".
pub(super) fn what(record: &Record) -> String {
    let (deed, remark) = (deed(record), remark(&record.state));
    match record.state {
        State::DryRun => format!("It would have been {deed}"),
        State::Pending | State::Dropped(_) => format!("It was to be {deed}{remark}"),
        State::Done | State::Waiting | State::Undone | State::Corrected => format!("It was {deed}"),
    }
}

/// For the daemon's log, which quotes no subject and no word of a message.
pub fn log_line(record: &Record) -> String {
    let Record { id, from, .. } = record;
    let discreet = |text: &str| text.parse().map(|it: Clause| it.discreet()).unwrap_or_default();
    let confidence =
        record.confidence.map(|it| format!(", confidence {it:.3}")).unwrap_or_default();
    printable(&match record.kind {
        Act::Tidied => cause(record, discreet),
        Act::Ordered => format!("#{id} {}", cause(record, discreet)),
        Act::Lesson => format!("learned that a message from {from} {}", cause(record, discreet)),
        _ => format!(
            "#{id} {}: a message from {from}{confidence}{}",
            deed(record),
            remark(&record.state)
        ),
    })
}

/// Such as "filed in Lists/rust".
pub fn deed(record: &Record) -> String {
    let folder = record.folder.as_deref().unwrap_or_default();
    match record.kind {
        Act::Filed if record.mark.is_some() => format!("marked important and filed in {folder}"),
        Act::Filed => format!("filed in {folder}"),
        Act::Junked
        | Act::Deferred
        | Act::Correction
        | Act::Screened
        | Act::Muted
        | Act::Followed
        | Act::Aged => format!("moved to {folder}"),
        Act::Marked => "marked important".into(),
        Act::Swept => format!("swept into {folder}"),
        Act::Undo if record.folder.is_none() => "unmarked".into(),
        Act::Undo | Act::PutAway => format!("returned to {folder}"),
        Act::Lesson
        | Act::Tidied
        | Act::Chosen
        | Act::Unsubscribed
        | Act::Edited
        | Act::Ordered => "learned".into(),
        Act::Rated if record.reason == (Cause::Rated { important: true }) => "ranked higher".into(),
        Act::Rated => "ranked lower".into(),
        Act::Snoozed => format!("snoozed in {folder}"),
        Act::Woken if record.folder.is_none() => {
            "marked unread in INBOX, which still had a copy".into()
        }
        Act::Woken => format!("brought back to {folder}"),
        Act::Doubled => format!("left twice in {folder}"),
        Act::Held => format!("held in INBOX for {folder}"),
    }
}

/// What to add to the description of a deed.
pub fn remark(state: &State) -> String {
    match state {
        State::Done => String::new(),
        State::Pending => " (pending)".into(),
        State::Waiting => " (waiting)".into(),
        State::DryRun => " (dry run)".into(),
        State::Dropped(why) => format!(" (not done: {why})"),
        State::Undone => " (undone)".into(),
        State::Corrected => " (you corrected it)".into(),
    }
}

/// `show` words the clauses of a lesson.
pub(super) fn cause(record: &Record, show: fn(&str) -> String) -> String {
    match &record.reason {
        Cause::Quoted(text) | Cause::Clause(text) => text.clone(),
        Cause::Judged(reason) => reason.to_string(),
        Cause::Important(evidence) => priority_reasons(evidence).swap_remove(0),
        Cause::Read(_) => "it was held, and you had read it".into(),
        Cause::PutBack => "was put back, so its last move teaches nothing".into(),
        Cause::Alert(kind) => Hold::Kind(*kind).to_string(),
        Cause::TidyUp { from, messages } if record.folder.as_ref() == Some(from) => format!(
            "you marked {messages} messages in {from} as junk; most look like good mail, so that teaches nothing"
        ),
        Cause::TidyUp { from, messages } => format!(
            "you moved {messages} messages from {from} to {}; that looks like a tidy-up or a slip, and teaches nothing",
            record.folder.as_deref().unwrap_or_default()
        ),
        Cause::Snoozed { until: None, .. } => "the folder's name is no time".into(),
        Cause::Snoozed { until: Some(due), is_reminder: false } => format!("until {due}"),
        Cause::Snoozed { until: Some(due), .. } => format!("until {due}, unless it is answered"),
        Cause::Waking(why) => why.to_string(),
        Cause::Chose { sender, choice, .. } => {
            format!("you chose that bulk mail from {sender} is {choice}")
        }
        Cause::HandedAddress => {
            format!("you were given the address to unsubscribe from {}", record.from)
        }
        Cause::Edited { edit, .. } => {
            let (verb, clause) = match edit {
                RuleEdit::Pin(new) => ("pinned", show(new)),
                RuleEdit::Accept(new) | RuleEdit::Choose(new) => ("accepted", show(new)),
                RuleEdit::Disable(new) => ("disabled", show(new)),
                RuleEdit::Forget(old) => ("forgot", show(old)),
                RuleEdit::Replace { old, new } => {
                    ("changed", format!("{}, to {}", show(old), show(new)))
                }
            };
            let folder = record.folder.as_deref().unwrap_or_default();
            format!("you {verb} a clause for {folder}: {clause}")
        }
        Cause::Rated { important: true } => "you said that it is important".into(),
        Cause::Rated { important: false } => "you said that it is not important".into(),
        Cause::MetMove(id) => format!(
            "you or another program put it there at the same moment as move #{id}; either copy can be deleted"
        ),
        Cause::Admission(_, Admission::Refused) => format!("you blocked {}", record.from),
        Cause::Admission(..) => format!("you admitted {}", record.from),
        Cause::Muting(true) => "you muted its thread".into(),
        Cause::Muting(false) => "you ended the muting of its thread".into(),
        Cause::Unadmitted => "it waits for you to admit its sender".into(),
        Cause::ScreenOff => "screening is switched off".into(),
        Cause::Age(age) if *age >= DAY => {
            format!("it is over {} old", count((age / DAY) as usize, "day"))
        }
        Cause::Age(_) => "it is as old as archive_after says".into(),
        Cause::AgeingBegins { from, messages } => format!(
            "old mail of {from} goes to Archive from now on, beginning with at most {}",
            count(*messages as usize, "message")
        ),
        Cause::Kept(_) => format!("you kept \"{}\" in INBOX", record.subject),
        Cause::Superseded => "a newer digest covers it".into(),
        Cause::ConfirmedSweep => "you confirmed the sweep".into(),
        Cause::Undid(id) => format!("you undid #{id}"),
        Cause::Corrected(id) => format!("you corrected #{id}"),
        Cause::Taught { filed, spam, changes } => {
            let elsewhere = record
                .folder
                .as_ref()
                .filter(|_| *filed && record.folder_id != Some(FolderId::INBOX));
            let lesson = match (elsewhere, spam) {
                (Some(folder), _) => format!("belongs in {folder}"),
                (None, Some(true)) => "is spam".into(),
                (None, Some(false)) => "is not spam".into(),
                (None, None) => "stays in INBOX".into(),
            };
            let unchanged = if *filed && changes.is_empty() { UNCHANGED } else { "" };
            changes.iter().fold(lesson, |text, it| text + &rule_change(it, show)) + unchanged
        }
    }
}

fn rule_change(change: &RuleChange, show: fn(&str) -> String) -> String {
    let what = match [&change.old, &change.new].map(|clause| clause.as_deref().map(show)) {
        [Some(old), Some(new)] if change.widened => format!("widened {old} to {new}"),
        [Some(old), Some(new)] => format!("narrowed {old} to {new}"),
        [Some(old), None] => format!("dropped {old}"),
        [None, new] => format!("added {}", new.unwrap_or_default()),
    };
    format!("; rule for {}: {what}", change.folder)
}

fn skipped(outcome: &Outcome) -> Vec<String> {
    let why = |why| match why {
        Skipped::NoAction => "that is not one of mailroost's moves or marks",
        Skipped::Cancelled => "it had not happened yet, and is cancelled",
        Skipped::NotInForce => "it is undone already, or was never done",
        Skipped::Superseded => "the clause has been changed since; undo that change first",
        Skipped::Overtaken => "you have since moved, deleted or unmarked the message",
    };
    outcome.skipped.iter().map(|&(id, skipped)| format!("#{id}: {}", why(skipped))).collect()
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Held(hold) => return hold.fmt(out),
            Self::InboxRule => "it matches the rule of INBOX",
            Self::Quoted(text) => text,
            Self::Spam => "it is spam",
            Self::Screened => "you have yet to admit its sender",
            Self::Muted => "you muted its thread",
            Self::DespiteMute => "it is to you alone or mentions you, though you muted its thread",
            Self::FoundInJunk => "it was delivered to Junk",
            Self::Rule => "it matches the folder's rule",
            Self::Resemblance => "it resembles the folder's mail",
            Self::Unimportant => "it looks unimportant",
            Self::OwnerGotThereFirst => "you had already read, flagged or answered it",
            Self::Blocked => "you marked such mail from its sender as junk, or blocked it",
            Self::SpamLeft => "it is spam, but there is no Junk folder to move it to",
            Self::SuspectedSpam => "it may be spam",
            Self::BelongsInInbox => {
                "it matches no rule, and you have filed too little that is like it"
            }
            Self::Unsure => "mailroost was not sure enough where it belongs",
            Self::FolderOnlyObserved => "its likeliest folder is set to receive no mail",
            Self::ServerCannotMove => "the server offers no safe way to move mail",
            Self::BeforeFirstStart => "it was there before mailroost's first start",
        })
    }
}

impl fmt::Display for Hold {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Kind(Kind::Code) => "it is a code, or a link to sign in or confirm",
            Self::Kind(Kind::Security) => "it is a security notice",
            Self::Kind(Kind::Failure) => "it reports a failure",
            Self::Kind(_) => "it is an invitation",
            Self::Addressed(Addressed::ByPerson) => "a person wrote it to you",
            Self::Addressed(Addressed::InThread) => "it is in a thread that you wrote in",
            Self::Addressed(Addressed::ByName) => "it mentions you or asks something of you",
            Self::Important | Self::NotRoutine(Concern::Priority) => {
                "you often answer or flag such mail"
            }
            Self::NotRoutine(Concern::Wording) => "it does not read like routine mail",
            Self::NotRoutine(Concern::MayBePersonal) => "a person may have written it to you",
            Self::NotRoutine(Concern::LikeWanted) => {
                "it is like mail that you took back, flagged or answered"
            }
            Self::Unusual | Self::NotRoutine(Concern::Unusual) => {
                "it differs from its sender's usual mail of that form"
            }
            Self::LeftByFilter | Self::NotRoutine(Concern::LeftByFilter) => {
                "your own filter left it in INBOX, and files the rest from its sender or list"
            }
            Self::Encrypted => "it is encrypted, so mailroost cannot tell what it says",
            Self::Marked => "it matches a clause by which you mark mail",
            Self::NewSource => "it is among the first from its sender",
        })
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Quoted(text) => return out.write_str(&plain(text)),
            Self::MessageGone => "the message had gone",
            Self::OwnerCameFirst => "you got to it first",
            Self::NoDestination => "the folder is gone or takes no mail",
            Self::Cancelled => "you cancelled it",
            Self::Restored => "it was under way in a restored backup",
            Self::FolderClosed => "the folder cannot be opened",
            Self::CopyUnverified => "its copy could not be verified",
            Self::NoLongerSure => "its folder was no longer certain",
            Self::NeverRead => "too much newer mail is held",
            Self::NeverFiled => "file_after_reading is \"never\"",
            Self::LeftInBoth => "the move was cut short and you have touched the message since, so it is in both folders",
Self::Ignored => "the server did not carry it out",
        })
    }
}

impl fmt::Display for Log {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(out, "Nothing to show.");
        }
        self.0.iter().try_for_each(|(record, _)| writeln!(out, "{}", line(record)))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let worth_a_line =
            |record: &&Record| self.actions.len() <= LINES_SHOWN || record.state != State::Done;
        self.actions
            .iter()
            .filter(worth_a_line)
            .take(LINES_SHOWN)
            .try_for_each(|record| writeln!(out, "{}", line(record)))?;
        skipped(self)
            .iter()
            .take(LINES_SHOWN)
            .try_for_each(|why| writeln!(out, "Skipped {}", printable(why)))?;
        (self.lessons.iter().take(LINES_SHOWN))
            .try_for_each(|record| writeln!(out, "{}", line(record)))?;
        writeln!(
            out,
            "{} done, {} not done.",
            self.done,
            self.actions.len() - self.done + self.skipped.len()
        )?;
        self.batch.iter().try_for_each(|batch| {
            writeln!(out, "To take it all back: mailroost undo --batch {batch}")
        })
    }
}
