//! Each learner's evidence as short sentences. They quote subjects and words of the mail.

use crate::account::Note;
use crate::learn::filing::{ClauseReport, FilingEvidence, Veto};
use crate::learn::priority::Aspect;
use crate::learn::priority::{Factor, PriorityEvidence};
use crate::learn::spam::{Finding, SpamEvidence, Voter};
use crate::people::{Acquaintance, Reception};
use crate::policy::{Hold, Reason};
use crate::text::printable;

const MAX_PRIORITY_REASONS: usize = 4;
/// A finding must weigh more than this to be named ahead of the telling words.
const WORDS_WEIGHT: f32 = 2.0;

pub fn filing_reasons(note: &Note) -> Vec<String> {
    let folder = &note.guess;
    let sentence = |evidence: &FilingEvidence| match evidence {
        FilingEvidence::Quoted(text) => text.clone(),
        FilingEvidence::ForgedSender => {
            "Its sender may be forged, and so counts for nothing.".into()
        }
        FilingEvidence::Veto(Veto::Disabled) => {
            format!("It matches a clause that you disabled for {folder}.")
        }
        FilingEvidence::Veto(Veto::Corrected) => {
            format!("You lately took this sender's or list's mail out of {folder}.")
        }
        FilingEvidence::Veto(Veto::Stranger) => format!(
            "{folder} holds nothing from this sender or list, and too little speaks for a new one."
        ),
        FilingEvidence::Veto(Veto::OtherSort) => {
            format!("{folder} holds only other kinds of mail from this sender or list.")
        }
        FilingEvidence::Veto(Veto::CatchAll) => format!(
            "{folder} holds mail of every kind, so it is no destination unless you set its mode to file."
        ),
        FilingEvidence::Veto(Veto::OldStore) => format!(
            "{folder} holds only old mail, so it is no destination unless you set its mode to file."
        ),
        FilingEvidence::Kind(kind) => {
            format!("You have lately filed all mail of the kind {} in {folder}.", kind.name())
        }
        FilingEvidence::Dragged { drags, clause } => {
            format!("You dragged {drags} messages in a row to {folder} where {clause}.")
        }
        FilingEvidence::Clause(ClauseReport { text, state, right, wrong }) => {
            format!("It matches the {state} clause {text} ({right} right, {wrong} wrong).")
        }
        FilingEvidence::Words(words) => format!("Telling words: {}.", words.join(", ")),
        FilingEvidence::Resembles(subject) => format!("It resembles \"{subject}\" in {folder}."),
    };
    note.filing_evidence.iter().map(|evidence| printable(&sentence(evidence))).collect()
}

pub fn spam_reasons(evidence: &[SpamEvidence]) -> Vec<String> {
    let sentence = |evidence: &SpamEvidence| match evidence {
        SpamEvidence::Quoted(text) => text.clone(),
        SpamEvidence::Score { log_odds, threshold: Some(threshold) } => {
            format!("spam log-odds {log_odds:+.1}; junking starts at {threshold:+.1}")
        }
        SpamEvidence::Score { log_odds, threshold: None } => {
            format!("spam log-odds {log_odds:+.1}; the record is too short for junking")
        }
        SpamEvidence::Protected(known) => format!("never treated as spam: {}", protection(*known)),
        SpamEvidence::Blocked => Reason::Blocked.to_string(),
        SpamEvidence::Votes(votes) => {
            let votes: Vec<_> =
                votes.iter().map(|&(who, vote)| format!("{} {vote:+.2}", voter(who))).collect();
            format!("votes, above 0 for spam: {}", votes.join(", "))
        }
        SpamEvidence::Finding(found, weight) => format!("{} ({weight:+.1})", finding(*found)),
        SpamEvidence::Phrase(phrase, weight) => {
            format!("it has your phrase {phrase:?} ({weight:+.1})")
        }
        SpamEvidence::Words { spam: true, words } => format!("words of spam: {}", words.join(", ")),
        SpamEvidence::Words { spam: false, words } => {
            format!("words of good mail: {}", words.join(", "))
        }
    };
    evidence.iter().map(sentence).collect()
}

/// The one thing that best accounts for the note's reason, where the reason leaves that open.
pub(super) fn main_evidence(note: &Note) -> Option<String> {
    match note.reason {
        Reason::Spam | Reason::SpamLeft | Reason::SuspectedSpam => Some(sign_of_spam(note)),
        Reason::Rule => note.clause.as_ref().map(|clause| format!("The rule is: {clause}.")),
        Reason::Unimportant | Reason::Held(Hold::Important) => {
            let reason = priority_reasons(&note.priority_evidence).swap_remove(0);
            Some(format!("Above all, {reason}."))
        }
        Reason::Resemblance => filing_reasons(note).into_iter().next(),
        Reason::BelongsInInbox => {
            let precedent = note
                .filing_evidence
                .iter()
                .position(|it| matches!(it, FilingEvidence::Resembles(_)))?;
            Some(filing_reasons(note).swap_remove(precedent))
        }
        Reason::Unsure => {
            let is_bar =
                |it: &_| matches!(it, FilingEvidence::Veto(_) | FilingEvidence::ForgedSender);
            let bar = note.filing_evidence.iter().position(is_bar);
            let guess = || format!("Its best guess was {}.", note.guess);
            Some(bar.map_or_else(guess, |place| filing_reasons(note).swap_remove(place)))
        }
        _ => None,
    }
}

fn sign_of_spam(note: &Note) -> String {
    let sign = |evidence: &SpamEvidence| match evidence {
        SpamEvidence::Finding(found, weight) => Some((*weight, finding(*found).to_owned())),
        SpamEvidence::Phrase(phrase, weight) => {
            Some((*weight, format!("it has your phrase {phrase:?}")))
        }
        SpamEvidence::Words { spam: true, words } => {
            Some((WORDS_WEIGHT, format!("it has words that your spam has: {}", words.join(", "))))
        }
        _ => None,
    };
    let signs = note.spam_evidence.iter().filter_map(sign).filter(|(weight, _)| *weight > 0.0);
    match signs.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, sign)) => format!("Above all, {sign}."),
        None => "It resembles the spam that you have had.".into(),
    }
}

/// The few strongest, and at least one.
pub fn priority_reasons(evidence: &[PriorityEvidence]) -> Vec<String> {
    let reasons = priority_phrases(evidence);
    if reasons.is_empty() { vec!["nothing about it stands out".into()] } else { reasons }
}

pub(super) fn priority_phrases(evidence: &[PriorityEvidence]) -> Vec<String> {
    let mut reasons = Vec::new();
    for evidence in evidence {
        let reason = match *evidence {
            PriorityEvidence::Quoted(ref text) => text.clone(),
            PriorityEvidence::Factor { factor, raises } => {
                phrases(factor)[usize::from(!raises)].into()
            }
            PriorityEvidence::Called { important: true } => "you said that it is important".into(),
            PriorityEvidence::Called { important: false } => {
                "you said that it is not important".into()
            }
            PriorityEvidence::Sender(reception) => sender_record(reception),
            PriorityEvidence::Personal { raises } => learned(Aspect::Sender, raises),
            PriorityEvidence::Learned { about, raises } => learned(about, raises),
        };
        if !reason.is_empty() && !reasons.contains(&reason) {
            reasons.push(reason);
        }
    }
    reasons.truncate(MAX_PRIORITY_REASONS);
    reasons
}

fn learned(about: Aspect, raises: bool) -> String {
    let mail = match about {
        Aspect::Sender => "from this sender",
        Aspect::Domain => "from this domain",
        Aspect::Audience => "to these recipients",
        Aspect::Subject => "with this subject",
        Aspect::Folder => "for this folder",
        Aspect::Words => "with these words",
    };
    format!(
        "you have {} mail {mail}",
        if raises { "opened, answered or marked" } else { "passed over" }
    )
}

fn sender_record(sender: Reception) -> String {
    if sender.received < 1.0 {
        return String::new();
    }
    let (verb, count) = if sender.acted > sender.answered {
        ("answer or flag", sender.acted)
    } else if sender.answered == 0.0 && sender.opened > 0.0 {
        ("open", sender.opened)
    } else {
        ("answer", sender.answered)
    };
    format!("you {verb} {count:.0} of {:.0} from this sender", sender.received)
}

/// What to say when it raises the score, and when it lowers it. Empty for nothing.
fn phrases(factor: Factor) -> [&'static str; 2] {
    match factor {
        Factor::SenderActedOn => ["", ""],
        Factor::SenderOpened => ["", ""],
        Factor::DomainActedOn => {
            ["you often act on mail from this domain", "you seldom act on mail from this domain"]
        }
        Factor::WrittenTo => {
            ["you have written to this sender", "you seldom or never write to this sender"]
        }
        Factor::WrittenPerReceived => ["", "this sender writes far more than you write back"],
        Factor::DaysSinceWrittenTo => ["you have written to this sender lately", ""],
        Factor::FromRobot => ["", "the sender looks automatic"],
        Factor::Forged => ["", "your server distrusts it"],
        Factor::Bulk => ["", "it is list or bulk mail"],
        Factor::AudienceActedOn => [
            "you often act on mail addressed like this",
            "you seldom act on mail addressed like this",
        ],
        Factor::ShareOfTo => ["it is addressed to you", "it is not addressed to you in particular"],
        Factor::Recipients => ["it has few recipients", "it has many or hidden recipients"],
        Factor::SubjectActedOn => ["", "you have passed over this subject before"],
        Factor::SubjectDigits => ["", ""],
        Factor::GreetsOwner => ["it greets you by name", ""],
        Factor::Questions => ["it asks a question", ""],
        Factor::Requests => ["it asks for something", ""],
        Factor::PersonalWords => ["it reads like a personal note", ""],
        Factor::MailshotWords => ["", "it reads like a mailshot"],
        Factor::Vocabulary => ["", "it is long"],
        Factor::FreshText => ["", "it says next to nothing"],
        Factor::NamesOwner => ["it mentions you", ""],
        Factor::AnswersOwner => ["it answers a message of yours", ""],
        Factor::Reply => ["it is part of a conversation", ""],
        Factor::PartInThread => ["you have written in this thread", ""],
        Factor::DaysSinceSent => ["it came while you were busy with your mail", ""],
        Factor::Alert => ["it is a code, a security notice or a failure", ""],
        Factor::Routine => ["", "it is routine mail"],
        Factor::NewSender => ["a person writes to you for the first time", ""],
        Factor::Disowned => ["", "you have marked this sender as junk"],
        Factor::FolderActedOn => {
            ["you often act on this folder's mail", "you seldom act on this folder's mail"]
        }
        Factor::Copied => ["you are copied on it", ""],
        Factor::FirstInTo => ["you are its first recipient", ""],
        Factor::NamedInOwnWords => ["its sender names you", ""],
        Factor::StepsFromOwner => ["it follows a message of yours", ""],
        Factor::DaysSinceInThread => ["you have written in this thread lately", ""],
        Factor::AnswersOther => ["", "it answers someone else"],
        Factor::LaterPart | Factor::Series => ["", "it is part of a series"],
        Factor::ThreadLength | Factor::Depth => ["", "its thread is long"],
        Factor::ThreadActedOn => {
            ["you have acted on mail in this thread", "you have let this thread pass"]
        }
        Factor::PlaceActedOn => [
            "you often answer mail that reaches you in this way",
            "you seldom answer mail that reaches you in this way",
        ],
        Factor::SenderPlaceActedOn => ["you often answer such mail from this sender", ""],
        Factor::WordsActedOn | Factor::BestWord => {
            ["you have acted on mail with a similar subject", ""]
        }
        Factor::CompanionsActedOn => ["you often act on mail that goes to these people", ""],
        Factor::Burst => ["", "its sender has just sent several"],
        Factor::SenderCount | Factor::AccountRate | Factor::RecentRate | Factor::Post => ["", ""],
    }
}

fn protection(known: Acquaintance) -> &'static str {
    match known {
        Acquaintance::Stranger => "",
        Acquaintance::Correspondent => "its sender is a correspondent",
        Acquaintance::Reply => "it is in a thread of yours",
        Acquaintance::Regular => "you have kept several messages from its sender",
        Acquaintance::Rescued => "you rescued its sender's mail from Junk",
    }
}

fn finding(finding: Finding) -> &'static str {
    match finding {
        Finding::DmarcFailed => "its sender may be forged: DMARC failed",
        Finding::SpfFailed => "it came from a server that its sender does not use: SPF failed",
        Finding::DkimFailed => "its signature is broken: DKIM failed",
        Finding::ServerSaysSpam => "the server's filter called it spam",
        Finding::DeceptiveLink => "a link shows one site and leads to another",
        Finding::Correspondent => "you have written to its sender",
        Finding::Reply => "it answers your mail",
        Finding::Capitals => "its subject is in capitals",
        Finding::Exclamation => "its subject exclaims",
        Finding::WideGap => "its subject has a wide gap",
        Finding::HtmlOnly => "it is HTML alone",
        Finding::Misdated => "its date is far from its arrival",
        Finding::NoRecipient => "it names no recipient",
        Finding::InThread => "it is part of a thread",
        Finding::RelayedBySender => "it passed through its sender's own servers",
        Finding::LinksToSender => "it links to its sender's own site",
        Finding::NumberedSender => "its sender's address is full of digits",
    }
}

fn voter(voter: Voter) -> &'static str {
    match voter {
        Voter::BayesHeader => "Bayes on the header",
        Voter::BayesContent => "Bayes on the content",
        Voter::BayesPairs => "Bayes on word pairs",
        Voter::Rules => "domain rules",
        Voter::SvmWords => "SVM on words",
        Voter::SvmPairs => "SVM on word pairs",
        Voter::SvmHeaderGrams => "SVM on header 4-grams",
        Voter::SvmTextGrams => "SVM on text 4-grams",
        Voter::PpmHeader => "PPM on the header",
        Voter::PpmText => "PPM on the text",
        Voter::PlsSvm => "PLS-SVM",
    }
}
