//! Where recent mail with each of the message's terms went.

use super::vector::{FIELDS, Vector};
use crate::learn::filing::examples::{Examples, Standing};
use crate::learn::filing::folders::FolderIndex;

const REMEMBERED: usize = 24;
/// What each example counts for, against the one after it.
const FADING: f32 = 0.9;

/// A term's pull is the folder's share of the mail that had it. All are by field.
#[derive(Clone, Default)]
pub struct Association {
    pub strongest: [f32; FIELDS],
    pub mean: [f32; FIELDS],
    /// A sum in which only strong pulls matter.
    pub decisive: [f32; FIELDS],
}

/// One for each of `places`.
pub fn associations(
    vector: &Vector,
    examples: &Examples,
    places: &[FolderIndex],
    folders: usize,
) -> Vec<Association> {
    // The last seat is shared by the folders that are no candidates.
    let mut seats = vec![places.len(); folders];
    for (seat, &place) in places.iter().enumerate() {
        seats[usize::from(place)] = seat;
    }
    let mut found = vec![Association::default(); places.len()];
    let mut votes = vec![0.0; places.len() + 1];
    let mut norms = [0.05; FIELDS];
    for one in &vector.components {
        let (mut vote, mut total) = (1.0, 1.0);
        for slot in examples.having(one.key, Standing::Kept).take(REMEMBERED) {
            votes[seats[usize::from(examples[slot].place)]] += vote;
            total += vote;
            vote *= FADING;
        }
        norms[one.field] += one.weight * one.weight;
        for (association, votes) in found.iter_mut().zip(&mut votes) {
            let pull: f32 = std::mem::take(votes) / total;
            association.strongest[one.field] = association.strongest[one.field].max(pull);
            association.mean[one.field] += pull * one.weight * one.weight;
            association.decisive[one.field] += pull * pull * pull * one.weight;
        }
    }
    for association in &mut found {
        association.mean.iter_mut().zip(norms).for_each(|(sum, norm)| *sum /= norm);
    }
    found
}
