//! Whether a message is unlike those filed from its source.
//!
//! No fixed measure would do: one changed word is a different backup report, while every newsletter
//! is new. So a message is measured against its nearest fellows, and so is each of them against the rest.

use foldhash::HashMap;

use super::sketch::{FEW_WORDS, Sketch};
use crate::message::{Kind, Message};

/// Fellows are at least this share as alike as the nearest one.
const FELLOWSHIP: f32 = 0.6;
/// A word is constant when this share of the mail has it, and novel when less than that share does.
const CONSTANT: f32 = 0.7;
const NOVEL: f32 = 0.2;
/// Whatever its share, a word that so many messages have is not novel.
const FAMILIAR: f32 = 2.0;
/// A template that makes up less of a folder's mail than this is rare, beside one that makes up most.
const RARE: f32 = 0.2;
const DOMINANT: f32 = 0.6;

const VARIETY: usize = 8;
/// The words in which a notice may differ from the only one that has been filed.
const SLACK: f32 = 8.0;

/// How one part of a message, its subject or its body, departs from its fellows'.
#[derive(Clone, Copy, Default)]
struct Departure {
    /// Constant words that it has, and that it lacks.
    kept: f32,
    lacking: f32,
    novel: f32,
    length: f32,
}

pub fn is_unusual(message: &Message, own: &Sketch, filed: &[&Sketch]) -> bool {
    let comparable: Vec<_> =
        filed.iter().copied().filter(|other| own.listed || !other.listed).collect();
    if comparable.is_empty() {
        return !filed.is_empty();
    }
    // Comments in a thread are as varied as those who write them.
    if message.list_id.is_some() && message.is_reply() {
        return false;
    }
    // Every issue of a newsletter is new, so only a doubtful one is measured, and against them all.
    let issues: Vec<_> = comparable.iter().copied().filter(|it| it.kind == own.kind).collect();
    let is_issue = own.kind == Kind::Newsletter && !issues.is_empty();
    let is_full_length = || issues.iter().any(|it| 3 * own.words[1].len() >= 2 * it.words[1].len());
    if is_issue && message.signals.plainly_routine && is_full_length() {
        return false;
    }
    // One shop has many forms of receipt, and each lists other goods.
    let is_plain_receipt =
        own.kind == Kind::Receipt && message.signals.plainly_routine && !issues.is_empty();
    let akin: Vec<_> = comparable.iter().copied().filter(|it| own.is_akin_to(it)).collect();
    let is_free_text =
        message.list_id.is_some() || own.kind == Kind::Personal || has_free_subjects(&comparable);
    let candidates = if is_free_text { &comparable } else { &akin };
    let Some(nearest) = candidates.iter().map(|it| own.likeness(it)).reduce(f32::max) else {
        return !is_plain_receipt;
    };
    let fellows: Vec<_> =
        candidates.iter().copied().filter(|it| own.likeness(it) >= FELLOWSHIP * nearest).collect();
    if is_issue && own.listed {
        return departs(own, &issues, 1) && departs(own, &fellows, 1);
    }
    if is_plain_receipt {
        return fellows.len() > 1 && swaps_a_word(own, &fellows);
    }
    (0..2).any(|part| departs(own, &fellows, part))
        || is_rare(own, &fellows, filed)
        || (!is_free_text && (is_remote(own, &akin) || swaps_a_word(own, &fellows)))
}

/// Its subject has a new word in place of one that all its fellows have, as DOWN for UP.
fn swaps_a_word(own: &Sketch, fellows: &[&Sketch]) -> bool {
    let held_by = |word: &u16| fellows.iter().filter(|it| it.words[0].contains(word)).count();
    let lacks_one = fellows[0].words[0]
        .iter()
        .any(|word| held_by(word) == fellows.len() && !own.words[0].contains(word));
    lacks_one && own.words[0].iter().any(|word| held_by(word) == 0)
}

/// It is much further from its nearest kin than they are from each other.
fn is_remote(own: &Sketch, akin: &[&Sketch]) -> bool {
    let nearest =
        |one: &Sketch| akin.iter().filter(|it| it.id != one.id).map(|it| one.distance(it)).min();
    let mut theirs: Vec<_> =
        akin.iter().filter_map(|it| if it.weight > 1.0 { Some(0) } else { nearest(it) }).collect();
    theirs.sort_unstable();
    let usual = theirs.get(theirs.len().saturating_sub(1) / 2);
    nearest(own).zip(usual).is_some_and(|(own, usual)| own > 2 * usual + FEW_WORDS)
}

/// Enough has been filed, and so little of it twice, that a new subject is nothing special.
fn has_free_subjects(filed: &[&Sketch]) -> bool {
    let is_alone = |one: &&&Sketch| {
        one.weight < 2.0 && filed.iter().filter(|it| one.is_akin_to(it)).count() == 1
    };
    filed.len() >= VARIETY
        && filed.iter().filter(is_alone).count() as f32 >= DOMINANT * weight(filed)
}

fn departs(own: &Sketch, fellows: &[&Sketch], part: usize) -> bool {
    let mut weights = HashMap::<u16, f32>::default();
    for fellow in fellows {
        fellow.words[part]
            .iter()
            .for_each(|&word| *weights.entry(word).or_default() += fellow.weight);
    }
    let total = weight(fellows);
    let common: Vec<_> = weights
        .iter()
        .filter(|(_, weight)| **weight >= total * 0.3)
        .map(|(&word, &weight)| (word, weight))
        .collect();
    // `apart` is the weight that the message itself has put into `weights`.
    let measure = |words: &[u16], apart: f32| {
        let share = |weight: f32| weight / (total - apart);
        let mut found = Departure { length: words.len() as f32, ..Departure::default() };
        for &(word, weight) in &common {
            let has = words.binary_search(&word).is_ok();
            found.kept += f32::from(has && share(weight - apart) >= CONSTANT);
            found.lacking += f32::from(!has && share(weight) >= CONSTANT);
        }
        let is_novel = |word: &&u16| {
            let others = weights.get(word).unwrap_or(&0.0) - apart;
            others < FAMILIAR && share(others) < NOVEL
        };
        Departure { novel: words.iter().filter(is_novel).count() as f32, ..found }
    };
    let seen = measure(&own.words[part], 0.0);
    if let [only] = fellows {
        // One example does not show which of its words vary, so only a gross difference counts in a body.
        let most = if matches!(own.kind, Kind::Receipt | Kind::Newsletter) {
            only.words[part].len() as f32
        } else {
            SLACK
        };
        return seen.lacking + seen.novel > if part == 0 { 0.0 } else { most };
    }
    let theirs: Vec<_> =
        fellows.iter().map(|it| (measure(&it.words[part], it.weight), it.weight)).collect();
    let typical = |read: fn(&Departure) -> f32| {
        upper_quartile(theirs.iter().map(|(it, weight)| (read(it), *weight)))
    };
    let (lacking, novel) = (typical(|it| it.lacking), typical(|it| it.novel));
    let is_template = 2.0 * typical(|it| it.kept) >= typical(|it| it.length);
    let beyond = |seen: f32, typical: f32| seen > 2.0 * typical + f32::from(typical > 0.0);
    if is_template {
        // Words that are merely missing say little, unless none ever are.
        let most_lacking = theirs.iter().map(|(it, _)| it.lacking).fold(0.0, f32::max);
        beyond(seen.lacking, if seen.novel > 0.0 { lacking } else { most_lacking })
            || beyond(seen.novel, novel)
    } else {
        let shortest = theirs.iter().map(|(it, _)| it.length).fold(f32::MAX, f32::min);
        part == 1 && (seen.lacking > 2.0 * lacking + 4.0 || seen.length < 0.4 * shortest)
    }
}

/// Its like has been filed, but only now and then as a variant of the usual one.
fn is_rare(own: &Sketch, fellows: &[&Sketch], filed: &[&Sketch]) -> bool {
    let same_kind: Vec<_> = filed.iter().copied().filter(|it| it.kind == own.kind).collect();
    let total = weight(&same_kind);
    let template_of = |one: &Sketch| {
        let like = same_kind.iter().filter(|it| one.likeness(it) >= super::SAME_TEMPLATE);
        like.map(|it| it.weight).sum::<f32>()
    };
    weight(fellows) < RARE * total
        && same_kind
            .iter()
            .any(|one| own.distance(one) <= 2 * FEW_WORDS && template_of(one) >= DOMINANT * total)
}

fn weight(sketches: &[&Sketch]) -> f32 {
    sketches.iter().map(|sketch| sketch.weight).sum()
}

/// Of weighted values.
fn upper_quartile(values: impl Iterator<Item = (f32, f32)>) -> f32 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut above = values.iter().map(|value| value.1).sum::<f32>() / 4.0;
    let reached = values.iter().find(|value| {
        above -= value.1;
        above < 0.0
    });
    reached.map_or(0.0, |value| value.0)
}
