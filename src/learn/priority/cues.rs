//! The features: each is one number read from the evidence, and knows how to say what it means.

use super::evidence::Evidence;

/// Which way a cue may push as it grows. Fixing this keeps a fit on few replies from learning noise.
#[derive(Clone, Copy)]
pub(super) enum Trend {
    Raises,
    Lowers,
    /// The public corpora lack this signal, so its cuts and their steps in log-odds are stated.
    Stated(&'static [(f32, f32)]),
}
use Trend::{Lowers, Raises, Stated};

pub(super) struct Cue {
    pub name: &'static str,
    pub trend: Trend,
    pub read: fn(&Evidence) -> f32,
    /// The reason to give when it raises the score, and when it lowers it. Empty for none.
    pub reasons: [&'static str; 2],
}

/// Stands for the sender's own figures in a reason.
pub(super) const SENDER_RECORD: &str = "{sender}";

const REQUEST_WORDS: [&str; 8] = ["let", "know", "could", "would", "can", "need", "want", "think"];
const MAILSHOT_WORDS: [&str; 5] = ["http", "https", "www", "click", "unsubscribe"];

fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

pub(super) static CUES: &[Cue] = &[
    // Social.
    Cue {
        name: "sender_acted_on",
        trend: Raises,
        read: |e| e.action_lift(Some(e.sender)),
        reasons: [SENDER_RECORD, SENDER_RECORD],
    },
    Cue {
        name: "sender_opened",
        trend: Stated(&[(0.3, 0.6), (0.7, 0.4), (1.3, 0.4)]),
        // Without read flags, as in a replay, this would only repeat the cue above.
        read: |e| match e.history.all {
            all if all.opened > all.acted => e.lift(e.sender, |tally| tally.opened),
            _ => 1.0,
        },
        reasons: [SENDER_RECORD, SENDER_RECORD],
    },
    Cue {
        name: "domain_acted_on",
        trend: Raises,
        read: |e| e.action_lift(e.history.domains.get(e.groups.domain).copied()),
        reasons: [
            "you often act on mail from this domain",
            "you seldom act on mail from this domain",
        ],
    },
    Cue {
        name: "written_to",
        trend: Raises,
        read: |e| e.contact.map_or(0.0, |contact| contact.written),
        reasons: ["you have written to this sender", "you seldom or never write to this sender"],
    },
    Cue {
        name: "written_per_received",
        trend: Raises,
        read: |e| (e.contact.map_or(0.0, |c| c.written) + 0.3) / (e.sender.received + 1.0),
        reasons: ["", "this sender writes far more than you write back"],
    },
    Cue {
        name: "days_since_written_to",
        trend: Lowers,
        read: |e| e.days_since(e.contact.map(|contact| contact.last_written)),
        reasons: ["you have written to this sender lately", ""],
    },
    Cue {
        name: "from_robot",
        trend: Lowers,
        read: |e| flag(is_robot(&e.message.from.email)),
        reasons: ["", "the sender looks automatic"],
    },
    Cue {
        name: "forged",
        trend: Stated(&[(1.0, -2.0)]),
        read: |e| flag(e.message.signals.sender_forged || e.message.signals.server_says_spam),
        reasons: ["", "your server distrusts it"],
    },
    // Content: headers.
    Cue {
        name: "bulk",
        trend: Stated(&[(1.0, -2.5)]),
        read: |e| flag(e.message.signals.bulk && !e.answers_owner),
        reasons: ["", "it is list or bulk mail"],
    },
    Cue {
        name: "audience_acted_on",
        trend: Raises,
        read: |e| e.action_lift(e.history.audiences.get(e.groups.audience).copied()),
        reasons: [
            "you often act on mail addressed like this",
            "you seldom act on mail addressed like this",
        ],
    },
    Cue {
        name: "share_of_to",
        trend: Raises,
        read: |e| {
            flag(e.message.to.iter().any(|to| e.is_owner(to))) / e.message.to.len().max(1) as f32
        },
        reasons: ["it is addressed to you", "it is not addressed to you in particular"],
    },
    Cue {
        name: "recipients",
        trend: Lowers,
        read: |e| match e.message.to.len() {
            0 => f32::MAX,
            to => (to + e.message.cc.len()) as f32,
        },
        reasons: ["it has few recipients", "it has many or hidden recipients"],
    },
    Cue {
        name: "subject_acted_on",
        trend: Raises,
        read: |e| e.action_lift(e.history.subjects.get(e.groups.subject).copied()),
        reasons: ["", "you have passed over this subject before"],
    },
    Cue {
        name: "subject_digits",
        trend: Lowers,
        read: |e| e.message.subject.bytes().filter(u8::is_ascii_digit).count() as f32,
        reasons: ["", ""],
    },
    // Content: words.
    Cue {
        name: "greets_owner",
        trend: Raises,
        read: |e| flag(e.wording.greeting.iter().any(|word| e.history.owner.has_name(word.text))),
        reasons: ["it greets you by name", ""],
    },
    Cue {
        name: "questions",
        trend: Raises,
        read: |e| e.wording.questions() as f32 + flag(e.message.subject.ends_with(['?', '？'])),
        reasons: ["it asks a question", ""],
    },
    Cue {
        name: "requests",
        trend: Raises,
        read: |e| e.wording.count(&REQUEST_WORDS),
        reasons: ["it asks for something", ""],
    },
    Cue {
        name: "personal_words",
        trend: Raises,
        read: |e| e.wording.pronoun_share(),
        reasons: ["it reads like a personal note", ""],
    },
    Cue {
        name: "mailshot_words",
        trend: Lowers,
        read: |e| {
            e.message.body_words.iter().filter(|word| MAILSHOT_WORDS.contains(&word.text)).count()
                as f32
        },
        reasons: ["", "it reads like a mailshot"],
    },
    Cue {
        name: "vocabulary",
        trend: Lowers,
        read: |e| e.message.body_words.len() as f32,
        reasons: ["", "it is long"],
    },
    Cue {
        name: "fresh_text",
        trend: Raises,
        read: |e| e.wording.fresh.len().min(40) as f32,
        reasons: ["", "it says next to nothing"],
    },
    Cue {
        name: "names_owner",
        trend: Raises,
        read: |e| flag(e.message.body_words.iter().any(|word| e.history.owner.has_name(word.text))),
        reasons: ["it mentions you", ""],
    },
    // Thread.
    Cue {
        name: "answers_owner",
        trend: Stated(&[(1.0, 1.0)]),
        read: |e| flag(e.answers_owner),
        reasons: ["it answers a message of yours", ""],
    },
    Cue {
        name: "reply",
        trend: Raises,
        read: |e| flag(e.subject.is_reply || !e.message.ancestors.is_empty()),
        reasons: ["it is part of a conversation", ""],
    },
    Cue {
        name: "part_in_thread",
        trend: Raises,
        read: |e| e.part.map_or(0.0, |part| 1.0 + flag(part.began)),
        reasons: ["you have written in this thread", ""],
    },
    Cue {
        name: "days_since_sent",
        trend: Lowers,
        read: |e| e.days_since(Some(e.history.last_sent)),
        reasons: ["it came while you were busy with your mail", ""],
    },
    // Label.
    Cue {
        name: "folder_acted_on",
        trend: Stated(&[(0.3, 0.4), (2.0, 0.4)]),
        read: |e| e.action_lift(e.history.folders.get(e.groups.folder).copied()),
        reasons: ["you often act on this folder's mail", "you seldom act on this folder's mail"],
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
