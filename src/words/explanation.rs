//! Why a message went where it did: what happened, the main reason, and how to change it.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::evidence::{filing_reasons, main_evidence, priority_reasons, spam_reasons};
use super::{journal, overlay, percent};
use crate::account::Note;
use crate::actions::{Act, Record, State};
use crate::api::explain::Explanation;
use crate::policy::Reason;
use crate::text::printable;
use crate::time;

/// One learner's figures and evidence.
#[derive(Serialize)]
struct Opinion {
    title: &'static str,
    verdict: String,
    evidence: Vec<String>,
}

pub fn json(explanation: &Explanation) -> Value {
    let worded = |note: &Note| {
        let words = json!({
            "reason": note.reason.to_string(),
            "filing_evidence": filing_reasons(note),
            "spam_evidence": spam_reasons(&note.spam_evidence),
            "priority_evidence": priority_reasons(&note.priority_evidence),
        });
        overlay(note, words)
    };
    let words = json!({
        "judgement": explanation.judgement.as_ref().map(worded),
        "actions": journal::json(&explanation.actions),
        "waits_until": explanation.waits_until.map(|it| it.to_string()),
        "story": story(explanation),
        "advice": advice(explanation),
        "opinions": opinions(explanation),
    });
    overlay(explanation, words)
}

/// The record of what mailroost did with the message when it came.
fn first_move(explanation: &Explanation) -> Option<&Record> {
    let is_own = |record: &&Record| record.kind.is_on_arrival() || record.kind == Act::Held;
    explanation.actions.iter().filter(is_own).find(|record| record.folder.is_some())
}

/// What happened and why, in order, ending with where the message is.
fn story(explanation: &Explanation) -> Vec<String> {
    let Explanation { judgement, actions, now_in, waits_until } = explanation;
    let told = judgement.as_ref().and(first_move(explanation));
    let mut story = Vec::new();
    if let Some(note) = judgement {
        let left = if note.reason == Reason::FoundInJunk {
            "It was left alone"
        } else {
            "It was left in INBOX"
        };
        let what = told.map_or(left.into(), journal::what);
        let why = main_evidence(note).map(|evidence| format!(" {evidence}")).unwrap_or_default();
        story.push(format!("{what} because {}.{why}", note.reason));
    }
    story.extend(actions.iter().filter(|&it| Some(it) != told).map(journal::sentence));
    story.push(match (&now_in[..], waits_until) {
        ([], _) => "It is no longer on the server.".into(),
        (places, None) => format!("It is now in {}.", places.join(" and ")),
        (places, Some(until)) => {
            format!("It is now in {}, and is filed {until}.", places.join(" and "))
        }
    });
    story
}

/// What the owner can do in any mail client. Nothing once they have had their say.
fn advice(explanation: &Explanation) -> Option<&'static str> {
    const TEACH: &str = "To have such mail filed, move two or three messages like it to a folder.";
    const CORRECT: &str =
        "If that is wrong, move it to where it belongs, and mailroost learns from that.";
    let is_owners = |it: &Record| matches!(it.kind, Act::Lesson | Act::Undo | Act::Correction);
    if explanation.actions.iter().any(is_owners) {
        return None;
    }
    let Some(note) = &explanation.judgement else { return Some(CORRECT) };
    Some(match note.reason {
        Reason::Rule | Reason::Resemblance => CORRECT,
        Reason::Screened => {
            "Move it to INBOX or another folder to admit its sender, or to Junk to block them."
        }
        Reason::Muted | Reason::DespiteMute => {
            "To end the muting, move a message of the thread out of its folder."
        }
        Reason::Spam | Reason::FoundInJunk => {
            "If it is not spam, move it to INBOX, and its sender is trusted from then on."
        }
        Reason::Blocked => "To lift the block, move it to INBOX.",
        Reason::SpamLeft => "Create a folder named Junk, and spam goes there.",
        Reason::SuspectedSpam => "If it is spam, move it to Junk, and mailroost learns from that.",
        Reason::Unimportant => "If it matters, move it to INBOX, and mail like it ranks higher.",
        Reason::Held(_) => {
            "To keep it in INBOX, flag it. To have such mail filed at once, pin a rule for it."
        }
        Reason::InboxRule => {
            "To have such mail filed again, forget that clause in the rule of INBOX."
        }
        Reason::BelongsInInbox | Reason::Unsure => TEACH,
        Reason::BeforeFirstStart => "To have old mail filed, plan a sweep.",
        Reason::FolderOnlyObserved => {
            "To have mail filed there, change the folder's mode in the config."
        }
        Reason::Quoted(_) | Reason::OwnerGotThereFirst | Reason::ServerCannotMove => return None,
    })
}

fn opinions(explanation: &Explanation) -> Vec<Opinion> {
    let Some(note) = &explanation.judgement else { return Vec::new() };
    let (guess, sure) = (&note.guess, percent(Some(note.confidence)));
    let verdict = match note.threshold {
        ..=0.0 => {
            format!("{guess}, by a rule or by what you did with such mail, whatever the score")
        }
        1.0.. => format!("{guess}, {sure} sure; no score would have been enough"),
        threshold => format!("{guess}, {sure} sure; a move needs {}", percent(Some(threshold))),
    };
    let runner_up = note.runner_up.as_ref().filter(|_| note.threshold > 0.0);
    let mut evidence = filing_reasons(note);
    evidence.extend(
        runner_up.map(|(name, sure)| format!("Next came {name}, {} sure.", percent(Some(*sure)))),
    );
    evidence.extend(note.kind.map(|kind| format!("Its kind is {}.", kind.name())));
    let score = |log_odds: f64| format!("{log_odds:+.1}, in log-odds; 0 is as likely as not");
    vec![
        Opinion { title: "Folder", verdict, evidence },
        Opinion {
            title: "Spam",
            verdict: score(note.spam),
            evidence: spam_reasons(&note.spam_evidence),
        },
        Opinion {
            title: "Priority",
            verdict: score(note.priority),
            evidence: priority_reasons(&note.priority_evidence),
        },
    ]
}

pub fn details(explanation: &Explanation) -> Vec<String> {
    let mut lines = Vec::new();
    for Opinion { title, verdict, evidence } in opinions(explanation) {
        lines.push(format!("{title}: {verdict}"));
        lines.extend(evidence.iter().map(|line| format!("  {line}")));
    }
    lines.extend(explanation.actions.iter().map(journal::line));
    lines
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let judged = self.judgement.as_ref().map(|it| (&it.subject, &it.from, it.arrived));
        let named = judged.or(self.actions.first().map(|it| (&it.subject, &it.from, it.at)));
        let heading = named
            .map(|(subject, from, at)| format!("\"{subject}\" from {from}, {}", time::local(at)));
        let undo = first_move(self).filter(|it| it.state == State::Done && it.kind.is_on_arrival());
        let undo = undo.map(|record| format!("To take it back: mailroost undo {}", record.id));
        let lines = heading.into_iter().chain(story(self)).chain(advice(self).map(str::to_owned));
        lines.chain(undo).try_for_each(|line| writeln!(out, "{}", printable(&line)))
    }
}
