//! What must hold for a store at the end of any story, even one that ends in a kill.

use std::collections::BTreeSet;

use mailroost::account::Account;
use mailroost::actions::State;
use mailroost::flags::Flags;
use mailroost::imap::names;
use mailroost::lesson::Filing;
use mailroost::mailbox::{Look, Opened, Scan};

use super::Owner;

pub fn against_itself(account: &Account) {
    let (index, actions) = (account.mailbox().index(), account.actions());
    assert!(account.rows().all(|row| row.is_ok()), "a stored value is damaged");

    let records = account.records(None, "").map(Result::unwrap);
    let pending: BTreeSet<_> =
        records.filter(|it| it.state == State::Pending).map(|it| it.id).collect();
    assert!(actions.intents().map(|(id, _)| id).eq(pending), "pending records and intents differ");

    for (place, entry) in account.mailbox().entries() {
        assert_eq!(entry.history.home, place.folder);
        assert!(place.uid <= account.folders().cursor(place.folder).top_uid(), "{place:?}");
        if entry.history.bound_for.is_some() {
            let intent = actions.intent(entry.history.action);
            assert!(
                intent.is_some_and(|it| it.message == entry.id),
                "{place:?} is bound for nowhere"
            );
        }
    }
    for (id, folder) in account.models().filer().retained() {
        let mut lessons = index.copies(id).map(|(_, entry)| entry.history.taught.filing).peekable();
        let taught_so = |filing: Option<Filing>| {
            filing.is_some_and(|it| {
                account.models().filer().series_of(it.folder) == folder
                    || account.folders().watched(it.folder).is_none()
            })
        };
        assert!(lessons.peek().is_none() || lessons.any(taught_so), "{id:?} was learned untaught");
    }
}

/// Where the store takes itself to be up to date, it must show just what the server does.
pub fn against_the_server(account: &Account, owner: &mut Owner) {
    for (id, folder) in account.folders().iter().filter(|(_, folder)| folder.is_watched()) {
        let (cursor, examine) =
            (folder.cursor(), format!("EXAMINE {} (CONDSTORE)", names::quote(&folder.wire)));
        let opened = owner.try_command(&examine).unwrap_or_default().concat();
        let number = |name| opened.split_once(name)?.1.split_once(']')?.0.parse::<u64>().ok();
        let Some((validity, modseq)) = number("[UIDVALIDITY ").zip(number("[HIGHESTMODSEQ "))
        else {
            continue;
        };
        let open = Opened { validity: validity as u32, exists: 1, modseq, just_now: true };
        if cursor.scan(open, Look::default(), false) != Scan::Unchanged
            || cursor.is_backfilling()
            || cursor.hides_mail()
        {
            continue;
        }
        let message = |line: &String| {
            let uid = line.split_once("UID ")?.1.split(' ').next()?.parse::<u32>().ok()?;
            Some((uid, line.contains("\\Seen"), line.contains("\\Flagged")))
        };
        let served: Vec<_> =
            owner.command("UID FETCH 1:* (FLAGS)").iter().filter_map(message).collect();
        let indexed = account.mailbox().index().folder(id).map(|(place, entry)| {
            (place.uid, entry.flags.contains(Flags::SEEN), entry.flags.contains(Flags::FLAGGED))
        });
        assert_eq!(indexed.collect::<Vec<_>>(), served, "the index of {}", folder.name);
    }
}
