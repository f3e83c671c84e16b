//! Sketches as sparse TF-IDF vectors, in which each field has a fixed share.

use super::collection::{Collection, Sketch, TermId};
use crate::clause::Template;

/// Only a message's heaviest terms are compared.
const MAX_TERMS: usize = 40;
/// A field less rare than this, such as the owner's own address, gets less than its full share.
const COMMONPLACE: f32 = 2.0;

/// Sorted by term, and of length at most 1.
pub(super) type Vector = Vec<(TermId, f32)>;

/// The length that a field's terms have together. A list outweighs all the rest, since its mail
/// belongs together whoever writes it and whatever about.
fn field_length(template: Template) -> f32 {
    match template {
        Template::ListIs => 3.0,
        Template::FromIs | Template::SubjectHas | Template::BodyHas => 1.0,
        Template::RecipientIs => 0.9,
        _ => 0.5,
    }
}

impl Collection {
    /// One for each sketch.
    pub(super) fn vectors(&self) -> Vec<Vector> {
        let total = self.sketches.len() as f32 + 1.0;
        let rarity = self.terms.iter().map(|term| (total / term.messages as f32).ln());
        let terms: Vec<_> =
            self.terms.iter().map(|term| term.predicate.template).zip(rarity).collect();
        self.sketches.iter().map(|sketch| self.vector(sketch, &terms)).collect()
    }

    fn vector(&self, sketch: &Sketch, terms: &[(Template, f32)]) -> Vector {
        let mut squares = [0.0; Template::ALL.len()];
        let mut vector = Vector::new();
        for &term in &sketch.terms {
            let (template, rarity) = terms[term as usize];
            // A word that no other message has would only make this one unlike them all.
            if !template.takes_word() || self.terms[term as usize].messages > 1 {
                let weight = match template {
                    // A list or sender is no less a topic for filling the INBOX.
                    Template::ListIs | Template::FromIs => COMMONPLACE,
                    _ => rarity,
                };
                squares[template as usize] += weight * weight;
                vector.push((term, weight));
            }
        }
        for (term, weight) in &mut vector {
            let template = terms[*term as usize].0;
            *weight *= field_length(template) / squares[template as usize].sqrt().max(COMMONPLACE);
        }
        if vector.len() > MAX_TERMS {
            vector.select_nth_unstable_by(MAX_TERMS, |a, b| b.1.total_cmp(&a.1));
            vector.truncate(MAX_TERMS);
        }
        vector.sort_unstable_by_key(|entry| entry.0);
        let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt().max(1.0);
        vector.iter().map(|&(term, weight)| (term, weight / length)).collect()
    }
}

/// Adds up scores for a few of many candidates, without clearing them all each time.
#[derive(Default)]
pub(super) struct Scores {
    sums: Vec<f32>,
    touched: Vec<u32>,
}

impl Scores {
    #[inline]
    pub fn add(&mut self, candidate: u32, score: f32) {
        if self.sums.len() <= candidate as usize {
            self.sums.resize(candidate as usize + 1, 0.0);
        }
        let sum = &mut self.sums[candidate as usize];
        if *sum == 0.0 && score > 0.0 {
            self.touched.push(candidate);
        }
        *sum += score;
    }

    /// Empties it, and returns every candidate with its sum.
    pub fn take(&mut self) -> Vec<(u32, f32)> {
        let sums = &mut self.sums;
        self.touched.drain(..).map(|at| (at, std::mem::take(&mut sums[at as usize]))).collect()
    }
}

/// The `count` highest scores, the highest first.
pub(super) fn best(mut scored: Vec<(u32, f32)>, count: usize) -> Vec<(u32, f32)> {
    let order = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if scored.len() > count {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
        scored.shrink_to_fit();
    }
    scored.sort_unstable_by(order);
    scored
}
