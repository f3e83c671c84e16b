//! Whether a message is unlike those filed from its source.
//!
//! No fixed measure would do: one changed word is a different backup report, while every newsletter
//! is new. So a message is measured against its nearest fellows, and so is each of them against the rest.

use foldhash::HashMap;

use super::sketch::Sketch;
use crate::message::Kind;

/// Fellows are at least this share as alike as the nearest one.
const FELLOWSHIP: f32 = 0.6;
/// A word is constant when this share of the mail has it, and novel when less than that share does.
const CONSTANT: f32 = 0.7;
const NOVEL: f32 = 0.2;
/// A template that makes up less of a folder's mail than this is rare, beside one that makes up most.
const RARE: f32 = 0.2;
const DOMINANT: f32 = 0.6;

/// How one part of a message, its subject or its body, departs from its fellows'.
#[derive(Clone, Copy, Default)]
struct Departure {
    /// Constant words that it has, and that it lacks.
    kept: f32,
    lacking: f32,
    novel: f32,
    length: f32,
}

pub fn is_unusual(own: &Sketch, filed: &[&Sketch]) -> bool {
    let comparable = filed.iter().filter(|other| own.listed || !other.listed);
    let alike: Vec<_> = comparable.map(|&other| (own.likeness(other), other)).collect();
    let Some(nearest) = alike.iter().map(|one| one.0).reduce(f32::max) else {
        return !filed.is_empty();
    };
    let fellows: Vec<_> =
        alike.iter().filter(|one| one.0 >= FELLOWSHIP * nearest).map(|one| one.1).collect();
    // A newsletter may happen to be close to one earlier issue, which says nothing about the others.
    let is_varied = own.kind == Kind::Newsletter && own.listed;
    let issues: Vec<_> = alike.iter().map(|one| one.1).filter(|it| it.kind == own.kind).collect();
    if is_varied && !issues.is_empty() {
        return departs(own, &issues, 1) && departs(own, &fellows, 1);
    }
    (0..2).any(|part| departs(own, &fellows, part)) || is_rare(own, &fellows, filed)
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
        let is_novel = |word: &&u16| share(weights.get(word).unwrap_or(&0.0) - apart) < NOVEL;
        Departure { novel: words.iter().filter(is_novel).count() as f32, ..found }
    };
    let seen = measure(&own.words[part], 0.0);
    if let [only] = fellows {
        // One example does not show which of its words vary, so only a gross difference counts in a body.
        let most = only.words[part].len() as f32;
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

/// Its like has been filed, but only now and then among one other template of its kind.
fn is_rare(own: &Sketch, fellows: &[&Sketch], filed: &[&Sketch]) -> bool {
    let same_kind: Vec<_> = filed.iter().copied().filter(|it| it.kind == own.kind).collect();
    let total = weight(&same_kind);
    let template_of = |one: &Sketch| {
        let like = same_kind.iter().filter(|it| one.likeness(it) >= super::SAME_TEMPLATE);
        like.map(|it| it.weight).sum::<f32>()
    };
    weight(fellows) < RARE * total
        && same_kind.iter().any(|one| template_of(one) >= DOMINANT * total)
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
