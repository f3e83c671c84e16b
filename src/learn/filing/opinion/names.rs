//! Whether a message names a folder.

use crate::clause::Template;
use crate::learn::filing::examples::{Examples, Standing};
use crate::learn::filing::features::{Features, Key, word_key};
use crate::learn::filing::folders::{Folder, FolderIndex};

const WHERE: [Template; 4] =
    [Template::SubjectHas, Template::FromHas, Template::BodyHas, Template::RecipientHas];
const REMEMBERED: usize = 20;

fn mentions(folder: &Folder, features: &Features, template: Template) -> impl Iterator<Item = Key> {
    folder
        .words
        .iter()
        .map(move |word| word_key(template, word.hash))
        .filter(|&key| features.has(key))
}

fn share(folder: &Folder, features: &Features, template: Template) -> f32 {
    mentions(folder, features, template).count() as f32 / folder.words.len().max(1) as f32
}

/// A rough measure, for choosing candidates.
pub fn prominence(folder: &Folder, features: &Features) -> f32 {
    WHERE
        .into_iter()
        .zip([1.0, 1.0, 0.2])
        .map(|(template, weight)| weight * share(folder, features, template))
        .sum()
}

/// For each part of the message: how much of the name it has, how rare those words are, and how
/// often they have meant this folder.
pub fn inputs(
    folder: &Folder,
    place: FolderIndex,
    features: &Features,
    examples: &Examples,
) -> [[f32; 3]; 4] {
    let total = examples.slots() as f32 + 2.0;
    let rarity = |key| 1.0 - (examples.postings(key).len() as f32).ln_1p() / total.ln();
    let record = |key| {
        let earlier = examples.having(key, Standing::Kept).take(REMEMBERED);
        let (own, all) = earlier.fold((0.5, 1.0), |(own, all), slot| {
            (own + f32::from(examples[slot].place == place), all + 1.0)
        });
        2.0 * own / all
    };
    WHERE.map(|template| {
        let best = |measure: &dyn Fn(Key) -> f32| {
            mentions(folder, features, template).map(measure).fold(0.0, f32::max)
        };
        [share(folder, features, template), best(&rarity), best(&record)]
    })
}
