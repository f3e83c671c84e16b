//! The journal, notes and events as format 1 stored them. Its reasons were sentences, and stay so.

use serde::Deserialize;

use crate::account::{Event, Note};
use crate::actions::{Act, Cause, Intent, MarkChange, Record, State};
use crate::learn::filing::{FilingEvidence, RuleEdit};
use crate::learn::priority::PriorityEvidence;
use crate::learn::spam::SpamEvidence;
use crate::lesson::{Attention, FolderId, Lesson};
use crate::mailbox::Place;
use crate::message::{Address, Excerpts, Identity, Kind, Message, Signals, Tokens, Words};
use crate::policy::{Obstacle, Reason};
use crate::time::Timestamp;

#[derive(Deserialize)]
enum OldState {
    Pending,
    Done,
    DryRun,
    Dropped(String),
    Undone,
    Corrected,
}

#[derive(Deserialize)]
pub struct OldRecord {
    id: u32,
    at: Timestamp,
    kind: Act,
    state: OldState,
    message: Identity,
    from: String,
    subject: String,
    folder: Option<String>,
    folder_id: Option<FolderId>,
    origin: FolderId,
    mark: Option<String>,
    reason: String,
    confidence: Option<f64>,
    batch: Option<u32>,
}

impl From<OldRecord> for Record {
    fn from(old: OldRecord) -> Self {
        let OldRecord {
            id, from, subject, folder, folder_id, origin, mark, confidence, batch, ..
        } = old;
        let state = match old.state {
            OldState::Pending => State::Pending,
            OldState::Done => State::Done,
            OldState::DryRun => State::DryRun,
            OldState::Dropped(why) => State::Dropped(Obstacle::Quoted(why)),
            OldState::Undone => State::Undone,
            OldState::Corrected => State::Corrected,
        };
        let new = Self::new(old.kind, Cause::Quoted(old.reason), old.message, old.at);
        Self { id, state, from, subject, folder, folder_id, origin, mark, confidence, batch, ..new }
    }
}

#[derive(Deserialize)]
pub struct OldIntent {
    kind: Act,
    message: Identity,
    place: Place,
    to: Option<FolderId>,
    destination_top: u32,
    mark: Option<MarkChange>,
    since: Timestamp,
    refused: bool,
    undoes: Option<u32>,
}

impl From<OldIntent> for Intent {
    fn from(old: OldIntent) -> Self {
        let OldIntent { kind, message, place, to, destination_top, mark, since, refused, undoes } =
            old;
        Self {
            kind,
            message,
            place,
            to,
            destination_top,
            mark,
            since,
            refused,
            undoes,
            after_reading: false,
        }
    }
}

#[derive(Deserialize)]
pub struct OldNote {
    message: Identity,
    message_id: Option<String>,
    arrived: Timestamp,
    from: String,
    subject: String,
    reason: String,
    guess: String,
    confidence: f64,
    threshold: f64,
    runner_up: Option<(String, f64)>,
    clause: Option<String>,
    filing_evidence: Vec<String>,
    spam: f64,
    spam_evidence: Vec<String>,
    priority: f64,
    priority_evidence: Vec<String>,
}

impl From<OldNote> for Note {
    fn from(old: OldNote) -> Self {
        Self {
            message: old.message,
            message_id: old.message_id,
            arrived: old.arrived,
            from: old.from,
            name: String::new(),
            subject: old.subject,
            reason: Reason::Quoted(old.reason),
            kind: None,
            guess: old.guess,
            confidence: old.confidence,
            threshold: old.threshold,
            runner_up: old.runner_up,
            clause: old.clause,
            filing_evidence: old.filing_evidence.into_iter().map(FilingEvidence::Quoted).collect(),
            spam: old.spam,
            spam_evidence: old.spam_evidence.into_iter().map(SpamEvidence::Quoted).collect(),
            priority: old.priority,
            priority_evidence: old
                .priority_evidence
                .into_iter()
                .map(PriorityEvidence::Quoted)
                .collect(),
            claim: None,
            need: 0.0,
            is_first: false,
            is_from_known: false,
        }
    }
}

#[derive(Deserialize)]
pub struct OldMessage {
    id: Identity,
    arrived: Timestamp,
    from: Address,
    _reply_to: Option<Address>,
    to: Vec<Address>,
    cc: Vec<Address>,
    delivered_to: Vec<String>,
    list_id: Option<String>,
    subject: String,
    subject_words: Words,
    body_words: Words,
    message_id: Option<String>,
    ancestors: Vec<u64>,
    signals: [bool; 10],
    _attachments: u8,
    _has_html: bool,
    header_tokens: Tokens,
    form_tokens: Tokens,
    excerpts: Excerpts,
}

impl From<OldMessage> for Message {
    fn from(old: OldMessage) -> Self {
        let [sender_forged, bulk, server_says_spam, spf_failed, dkim_failed, rest @ ..] =
            old.signals;
        let [deceptive_link, links_to_sender, relayed_by_sender, html_only, misdated] = rest;
        let unsubscribes_by =
            |scheme| old.header_tokens.has_header_word("list-unsubscribe", scheme);
        let signals = Signals {
            sender_forged,
            dmarc_failure: sender_forged.then_some(0),
            server_says_spam,
            spf_failed,
            dkim_failed,
            deceptive_link,
            links_to_sender,
            relayed_by_sender,
            html_only,
            misdated,
            listed: old.list_id.is_some()
                || ["mailto", "http", "https"].into_iter().any(unsubscribes_by),
            ..Signals::default()
        };
        let mut message = Self {
            behind_from: None,
            kind: Kind::default(),
            reading: Default::default(),
            labels: Default::default(),
            id: old.id,
            arrived: old.arrived,
            from: old.from,
            to: old.to,
            cc: old.cc,
            delivered_to: old.delivered_to,
            list_id: old.list_id,
            subject: old.subject,
            subject_words: old.subject_words,
            body_words: old.body_words,
            message_id: old.message_id,
            ancestors: old.ancestors,
            signals,
            header_tokens: old.header_tokens,
            form_tokens: old.form_tokens,
            excerpts: old.excerpts,
        };
        message.read_again(bulk);
        message
    }
}

#[derive(Deserialize)]
pub enum OldEvent {
    FolderNamed(FolderId, String),
    FolderRetired(FolderId),
    Received(OldMessage, Lesson, Vec<Attention>),
    Taught(OldMessage, Lesson, Lesson),
    Sent(OldMessage),
    Attended(Vec<(Identity, Attention)>),
    RuleEdited(FolderId, RuleEdit),
}

impl From<OldEvent> for Event {
    fn from(old: OldEvent) -> Self {
        match old {
            OldEvent::FolderNamed(folder, name) => Self::FolderNamed(folder, name),
            OldEvent::FolderRetired(folder) => Self::FolderRetired(folder),
            OldEvent::Received(message, lesson, attention) => {
                Self::Received { message: message.into(), lesson, attention, by_filter: false }
            }
            OldEvent::Taught(message, before, after) => {
                Self::Taught { message: message.into(), before, after, dragged_unread: false }
            }
            OldEvent::Sent(message) => Self::Sent(message.into()),
            OldEvent::Attended(all) => Self::Attended(all),
            OldEvent::RuleEdited(folder, edit) => Self::RuleEdited(folder, edit),
        }
    }
}
