//! No other program can hold mail until it is read. So a clause that the owner did not pin goes out only
//! in a form that catches routine mail alone.

use std::collections::BTreeMap;

use super::{Folder, LeftOut};
use crate::clause::{Clause, Predicate, Template};
use crate::learn::filing::ClauseState;
use crate::message::{Kind, Message};
use crate::people::People;

/// Issues that it takes to see what a newsletter's subjects share, and how much that must be.
const ISSUES: usize = 3;
const SHARED_LETTERS: usize = 8;
const MAX_OWN_ADDRESSES: usize = 4;
/// The model of kinds takes this share of a list's mail for something else.
const STRAYS: f32 = 0.1;
/// Twice the share of real lists' posts that pass for a letter or a bounce. A team's address gets more notices.
const HELD_STRAYS: f32 = 0.03;

/// Rewrites the folders' clauses by what they match among `retained`, and returns those that had to go.
pub fn narrow(
    folders: &mut [Folder],
    retained: &[Message],
    people: &People,
    is_held: &dyn Fn(&Message) -> bool,
) -> Vec<LeftOut> {
    let own = own_addresses(retained, people);
    let mut left_out = Vec::new();
    for folder in folders.iter_mut().filter(|folder| !folder.is_inbox()) {
        folder.clauses.retain_mut(|report| {
            let clause = report.text.parse::<Clause>().ok();
            let is_learned = matches!(
                report.state,
                ClauseState::Proven | ClauseState::Accepted | ClauseState::Chosen
            );
            let Some(clause) = clause.filter(|_| is_learned) else { return true };
            let matched: Vec<_> = retained.iter().filter(|it| clause.matches(it)).collect();
            match routine_only(clause, &matched, &own, people, is_held) {
                Ok(narrowed) => report.text = narrowed.to_string(),
                Err(why) => {
                    let (folder, clause) = (folder.name.clone(), report.text.clone());
                    left_out.push(LeftOut { folder, clause, why: why.into() });
                    return false;
                }
            }
            true
        });
    }
    left_out
}

fn routine_only(
    mut clause: Clause,
    matched: &[&Message],
    own: &[&str],
    people: &People,
    is_held: &dyn Fn(&Message) -> bool,
) -> Result<Clause, &'static str> {
    const RISK: &str =
        "it could catch a code, a notice or personal mail, which only the daemon can hold";
    let names = |template| clause.required().any(|it| it.template == template);
    let (by_list, by_sender) = (names(Template::ListIs), names(Template::FromIs));
    let are_all = |kind| {
        let strays = matched.iter().filter(|it| it.kind != kind).count();
        !matched.is_empty() && strays as f32 <= STRAYS * matched.len() as f32
    };
    let is_discussion = by_list && are_all(Kind::Discussion);
    let hidden =
        Vec::from_iter(matched.iter().filter(|it| it.kind != Kind::Discussion && is_held(it)));
    let tolerated = if is_discussion { HELD_STRAYS * matched.len() as f32 } else { 0.0 };
    if hidden.len() as f32 > tolerated
        || hidden.iter().any(|it| matches!(it.kind, Kind::Code | Kind::Security))
    {
        return Err(RISK);
    }
    if is_discussion {
        let is_own_post = |post: &&Message| {
            people.owner().has_address(&post.from.email) || people.answers_owner(post)
        };
        if matched.iter().any(is_own_post) {
            return Err("you write on this list, and it would hide the replies to you");
        }
        let to_owner =
            |address: &&str| Predicate { template: Template::RecipientIs, text: (*address).into() };
        return Ok(own.iter().map(to_owner).fold(clause, Clause::and_not));
    }
    if !((by_list || by_sender) && are_all(Kind::Newsletter)) {
        return Err(RISK);
    }
    clause.literals.retain(|it| it.negated || it.predicate.template != Template::KindIs);
    // The school that sends a bulletin sends its closures the same way, but not under the same heading.
    let text = shared_heading(matched).ok_or(RISK)?;
    Ok(clause.and(Predicate { template: Template::SubjectContains, text }))
}

/// What all the subjects begin with, without the sender's own name, which a code would have too.
fn shared_heading(issues: &[&Message]) -> Option<String> {
    let subjects: Vec<_> = issues.iter().map(|it| it.subject.to_lowercase()).collect();
    let first = subjects.first().filter(|_| subjects.len() >= ISSUES)?;
    let ends = first.char_indices().map(|(at, letter)| at + letter.len_utf8());
    let end =
        ends.take_while(|&end| subjects.iter().all(|it| it.starts_with(&first[..end]))).last()?;
    let heading = first[..end].split(|c: char| c.is_ascii_digit()).next()?.trim();
    let sender = format!("{} {}", issues[0].from.name.to_lowercase(), issues[0].from.email);
    let telling = heading.split(|c: char| !c.is_alphabetic()).filter(|word| !sender.contains(word));
    (telling.map(str::len).sum::<usize>() >= SHARED_LETTERS).then(|| heading.to_owned())
}

/// The commonest of those at which mail reaches the owner.
fn own_addresses<'a>(retained: &'a [Message], people: &'a People) -> Vec<&'a str> {
    let mut counts: BTreeMap<&str, usize> = people.owner().addresses().map(|it| (it, 0)).collect();
    for message in retained {
        let recipients = message.to.iter().chain(&message.cc).map(|it| &it.email);
        for address in
            recipients.chain(&message.delivered_to).filter(|it| people.owner().has_address(it))
        {
            *counts.entry(address).or_default() += 1;
        }
    }
    let mut addresses: Vec<_> = counts.into_iter().filter(|(it, _)| it.contains('@')).collect();
    addresses.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    addresses.into_iter().take(MAX_OWN_ADDRESSES).map(|(address, _)| address).collect()
}
