//! Which of a message's predicates would best stand for a folder.
//!
//! The paper keeps each folder's own predicates, and a common pool, as sets. Here both are read
//! off the example index, so they stay right when a lesson is taken back or ages out.

use strsim::jaro_winkler;

use super::Rule;
use super::wording::is_telling;
use crate::clause::Template;
use crate::learn::filing::examples::{Examples, Standing};
use crate::learn::filing::features::{Features, Term};
use crate::learn::filing::folders::{Folder, FolderIndex};
use crate::learn::math::dot;
use crate::people::Owner;
use crate::text::clip;

/// Similarity to the folder's name and to its rule, support, spread over other folders, and
/// shortness. One input for each learnable template follows.
pub const MEASURES: usize = 5;
pub const INPUTS: usize = MEASURES + Template::SubjectContains as usize;
/// A body word in more examples than this is too common to be worth ranking.
const MAX_BODY_POSTINGS: usize = 100;
/// Similarity to the rule is dear, so only this many predicates get it.
const SHORTLIST: usize = 6;
const RULE_TEXTS: usize = 4;
const SHORT_WORD_BYTES: usize = 3;

pub struct Ranked<'a> {
    pub term: &'a Term,
    pub inputs: [f32; INPUTS],
    pub rank: f32,
    /// No binding example of another folder satisfies it.
    pub exclusive: bool,
}

pub struct Ranking<'a> {
    pub examples: &'a Examples,
    pub folder: &'a Folder,
    pub place: FolderIndex,
    pub weights: &'a [f32],
    pub owner: &'a Owner,
}

impl Ranking<'_> {
    /// The best first.
    pub fn rank<'f>(&self, features: &'f Features, rule: &Rule) -> Vec<Ranked<'f>> {
        let total = self.examples.count();
        let mut ranked: Vec<_> =
            features.terms.iter().filter_map(|term| self.assess(features, term, total)).collect();
        let best_first = |a: &Ranked, b: &Ranked| {
            b.rank.total_cmp(&a.rank).then_with(|| a.term.key.cmp(&b.term.key))
        };
        ranked.sort_unstable_by(best_first);
        let predicates = rule.entries.iter().rev().flat_map(|entry| entry.clause().required());
        let texts: Vec<_> = predicates.take(RULE_TEXTS).map(|one| &one.text).collect();
        for one in ranked.iter_mut().filter(|one| one.exclusive).take(SHORTLIST) {
            let total: f32 =
                texts.iter().map(|text| similarity(features.text(one.term), text)).sum();
            one.inputs[1] = total / texts.len().max(1) as f32;
            one.rank = dot(&one.inputs, self.weights);
        }
        ranked.sort_by(best_first);
        ranked
    }

    fn assess<'f>(&self, features: &Features, term: &'f Term, total: usize) -> Option<Ranked<'f>> {
        let postings = self.examples.postings(term.key).len();
        // What most mail has, such as the owner's address, describes no folder.
        let commonplace = postings > total / 2 + 1
            && term.template > Template::FromIs
            && term.template != Template::KindIs;
        if commonplace
            || (term.template == Template::BodyHas && postings > MAX_BODY_POSTINGS)
            || !is_telling(term, features, self.examples, self.owner)
        {
            return None;
        }
        let (mut own, mut foreign, mut exclusive) = (0.0_f32, 0.0_f32, true);
        for slot in self.examples.having(term.key, Standing::Kept) {
            let example = &self.examples[slot];
            if example.place == self.place {
                own += 1.0;
            } else {
                foreign += 1.0;
                exclusive &= example.standing < Standing::Binding;
                if !exclusive && foreign >= 8.0 {
                    break;
                }
            }
        }
        let text = features.text(term);
        let names = self.folder.words.iter().map(|word| similarity(text, word.text));
        let mut inputs = [0.0; INPUTS];
        inputs[0] = names.fold(0.0, f32::max);
        inputs[2] = own.max(1.0).ln();
        inputs[3] = foreign / (own + foreign).max(1.0);
        inputs[4] = f32::from(text.len() <= SHORT_WORD_BYTES);
        // These have too few uses in the fitted accounts for weights of their own.
        let like = match term.template {
            Template::DomainUnder => Template::DomainIs,
            Template::KindIs | Template::HeaderHas => Template::SubjectHas,
            other => other,
        };
        inputs[MEASURES + like as usize] = 1.0;
        Some(Ranked { term, inputs, rank: dot(&inputs, self.weights), exclusive })
    }
}

/// Jaro-Winkler, less the half that unrelated words score. Texts that begin differently count as
/// unrelated, which spares nearly all comparisons.
fn similarity(a: &str, b: &str) -> f32 {
    if a.as_bytes().first() != b.as_bytes().first() {
        return 0.0;
    }
    (2.0 * jaro_winkler(clip(a, 32), clip(b, 32)) as f32 - 1.0).max(0.0).powi(2)
}
