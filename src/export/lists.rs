//! A discussion list is filed by its `List-Id`, whichever clause the learner happened to describe it by.

use std::collections::BTreeMap;

use super::Folder;
use crate::clause::{Predicate, Template};
use crate::learn::filing::{ClauseReport, ClauseState};
use crate::message::{Kind, Message};

/// Posts that show where a list goes, and the newest that are asked.
const ENOUGH: u32 = 3;
const ASKED: usize = 50;

/// Adds a clause for each list whose posts lie in one folder. `filed` is oldest first, with each message's folder.
pub fn name_lists(folders: &mut [Folder], filed: &[(&Message, &str)]) {
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    for (post, folder) in filed.iter().rev().filter(|(it, _)| it.kind == Kind::Discussion) {
        post.list_id.iter().for_each(|list| lists.entry(list).or_default().push((*post, *folder)));
    }
    for (list, mut posts) in lists {
        posts.truncate(ASKED);
        let count = |name: &str| posts.iter().filter(|it| it.1 == name).count() as u32;
        let Some(folder) =
            folders.iter_mut().filter(|it| !it.is_inbox()).max_by_key(|it| count(&it.name))
        else {
            return;
        };
        let (right, text) = (
            count(&folder.name),
            Predicate { template: Template::ListIs, text: list.clone() }.to_string(),
        );
        let wrong = posts.len() as u32 - right - count("INBOX");
        // A clause that names the list already may have exceptions, or the owner's veto.
        let is_named = folder
            .clauses
            .iter()
            .any(|it| it.state != ClauseState::Trial && it.text.contains(&text));
        if right >= ENOUGH.max(count("INBOX")) && !is_named {
            folder.clauses.push(ClauseReport { text, state: ClauseState::Proven, right, wrong });
        }
    }
}
