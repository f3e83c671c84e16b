//! Which predicates a person might write in a rule.

use crate::clause::Template;
use crate::learn::filing::examples::{Examples, Standing};
use crate::learn::filing::features::{Features, Term};
use crate::people::Owner;

/// Shorter words are mostly function words, in any language that has spaces. In bytes, so that
/// a pair of Chinese characters passes.
const SHORTEST: usize = 4;
const SHORTEST_IN_BODY: usize = 6;
/// A word is common when this share of the account's mail has it in its body, from this many sources.
const COMMON_SHARE: f32 = 0.12;
const COMMON_SOURCES: usize = 4;

pub fn is_telling(term: &Term, features: &Features, examples: &Examples, owner: &Owner) -> bool {
    use Template::*;
    let (text, message) = (features.text(term), features.message);
    let is_word = |shortest| {
        text.len() >= shortest
            && !text.starts_with(|c: char| c.is_numeric())
            && !owner.is_named_by(text)
            && (text.chars().count() >= SHORTEST || !text.starts_with(char::is_lowercase))
    };
    // A machine is told by who it is, and then by what it writes about.
    let by_machine = message.is_automatic() || message.list_id.is_some();
    let is_delivery_address =
        || message.delivered_to.first().is_some_and(|it| it == text && !it.contains('+'));
    match term.template {
        ListIs => message.telling_list().is_some(),
        FromIs | DomainIs | HeaderHas => true,
        DomainUnder => message.from.domain() != Some(text),
        KindIs => by_machine,
        DeliveredToIs | ToIs | CcIs | RecipientIs => {
            !owner.is_named_by(text) && !is_delivery_address()
        }
        FromHas | ToHas | CcHas | RecipientHas => !by_machine && is_word(SHORTEST),
        SubjectHas => is_word(SHORTEST) && !is_common(term, examples),
        // One that is in no subject is seldom what the mail is about.
        BodyHas => {
            !by_machine
                && !examples.postings(term.key_as(SubjectHas)).is_empty()
                && is_word(SHORTEST_IN_BODY)
                && !is_common(term, examples)
        }
        SubjectContains | SenderIs | MessageHas => false,
    }
}

fn is_common(term: &Term, examples: &Examples) -> bool {
    let key = term.key_as(Template::BodyHas);
    if (examples.postings(key).len() as f32) < COMMON_SHARE * examples.slots() as f32 {
        return false;
    }
    let (mut sources, mut places) = (Vec::new(), Vec::new());
    examples.having(key, Standing::Kept).any(|slot| {
        let example = &examples[slot];
        sources.extend(Some(example.source).filter(|it| !sources.contains(it)));
        places.extend(Some(example.place).filter(|it| !places.contains(it)));
        sources.len() >= COMMON_SOURCES && places.len() > 1
    })
}
