//! A message as TF-IDF weights, normalised within each field.

use crate::clause::Template;
use crate::learn::filing::examples::Examples;
use crate::learn::filing::features::{Features, Key};

pub const FIELDS: usize = 4;
const SENDER: usize = 0;
const RECIPIENTS: usize = 1;
const SUBJECT: usize = 2;
pub const BODY: usize = 3;
/// Only the heaviest terms of each field are scored with.
const LIMITS: [usize; FIELDS] = [12, 32, 24, 100];
const PERIOD_WEIGHT: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Component {
    pub key: Key,
    pub field: usize,
    pub weight: f32,
}

pub struct Vector {
    /// One for each of the message's terms.
    pub weights: Vec<f32>,
    pub components: Vec<Component>,
    /// When it arrived. These absorb passing fashions, so that words are not blamed for them.
    pub periods: [Component; 2],
}

impl Vector {
    pub fn of(features: &Features, examples: &Examples) -> Self {
        let total = examples.slots() as f32 + 2.0;
        let mut squares = [1e-9_f32; FIELDS];
        let mut weights = vec![0.0; features.terms.len()];
        for (term, weight) in features.terms.iter().zip(&mut weights) {
            let Some(field) = field_of(term.template) else { continue };
            let frequency = if term.count > 1 { 1.0 + f32::from(term.count).ln() } else { 1.0 };
            let rarity = (total / (examples.postings(term.key).len() as f32 + 1.0)).ln();
            *weight = frequency * rarity.sqrt();
            squares[field] += *weight * *weight;
        }
        let scales = squares.map(|square| square.sqrt().recip());
        let mut fields = LIMITS.map(Vec::with_capacity);
        for (term, weight) in features.terms.iter().zip(&mut weights) {
            let Some(field) = field_of(term.template) else { continue };
            *weight *= scales[field];
            fields[field].push(Component { key: term.key, field, weight: *weight });
            if let Some((template, field, share)) = echo_of(term.template) {
                fields[field].push(Component {
                    key: term.key_as(template),
                    field,
                    weight: share * *weight,
                });
            }
        }
        for (field, limit) in
            fields.iter_mut().zip(LIMITS).filter(|(field, limit)| field.len() > *limit)
        {
            field.select_nth_unstable_by(limit, |a, b| {
                b.weight.total_cmp(&a.weight).then(a.key.cmp(&b.key))
            });
            field.truncate(limit);
        }
        let periods =
            features.periods.map(|key| Component { key, field: SUBJECT, weight: PERIOD_WEIGHT });
        Self { weights, components: fields.concat(), periods }
    }
}

/// Templates without a field repeat what another says.
fn field_of(template: Template) -> Option<usize> {
    match template {
        Template::ListIs | Template::FromIs | Template::DomainIs | Template::FromHas => {
            Some(SENDER)
        }
        Template::DeliveredToIs | Template::RecipientIs | Template::ToIs => Some(RECIPIENTS),
        Template::SubjectHas => Some(SUBJECT),
        Template::BodyHas => Some(BODY),
        _ => None,
    }
}

/// Where else a term is looked for, and how much it counts there: a sender may have been a
/// recipient before, and a subject may have come up in a body.
fn echo_of(template: Template) -> Option<(Template, usize, f32)> {
    match template {
        Template::FromIs => Some((Template::RecipientIs, RECIPIENTS, 0.7)),
        Template::SubjectHas => Some((Template::BodyHas, BODY, 0.4)),
        _ => None,
    }
}
