//! How rules grow and shrink, and how the owner steers them.

use mailroost::clause::Clause;
use mailroost::learn::filing::{ClauseReport, ClauseState, RuleEdit};
use mailroost::lesson::Strength::{Ordinary, Weak};

use crate::owner::{DEV, INBOX, NEWS, NEWSLETTER, Owner, WORK, lesson};

const LIST: &str = r#"list is "dev.example.org""#;

#[test]
fn a_list_gets_one_clause_which_is_proven_by_its_record() {
    let mut owner = Owner::new(1);
    owner.settle_in(2);
    assert_eq!(owner.clauses(DEV)[0].state, ClauseState::Trial);
    owner.settle_in(30);
    let [clause] = &owner.clauses(DEV)[..] else { panic!("{:?}", owner.texts(DEV)) };
    assert_eq!((&*clause.text, clause.state, clause.right), (LIST, ClauseState::Proven, 31));
}

#[test]
fn covering_replaces_a_predicate_before_it_adds_a_clause() {
    let mut owner = Owner::new(2);
    owner.find(Owner::chat, INBOX);
    let first = owner.mail("sales@shop.example.net", "", "One", "Alpha");
    owner.teach(&first, WORK, Ordinary);
    (0..12).for_each(|_| drop(owner.find(Owner::chat, INBOX)));
    let second = owner.mail("billing@shop.example.net", "", "Two", "Beta");
    let changes = owner.teach(&second, WORK, Ordinary);
    assert!(
        changes[0].widened && changes[0].old.as_ref().unwrap().starts_with("from is"),
        "{changes:?}"
    );
    assert_eq!(owner.texts(WORK).len(), 1);
}

#[test]
fn uncovering_narrows_a_clause_and_the_log_gets_no_subject_words() {
    let mut owner = Owner::new(3);
    (0..10).for_each(|_| drop(owner.find(Owner::issue, NEWS)));
    let mut invoice = owner.issue();
    invoice.subject_words = mailroost::message::Words::of("Weekly gazette invoice");
    invoice.body_words = mailroost::message::Words::of("This week's stories. Unsubscribe here.");
    let changes = owner.teach(&invoice, INBOX, Ordinary);
    assert_eq!(
        owner.texts(NEWS),
        [format!("from is \"{NEWSLETTER}\" and not subject has \"invoice\"")]
    );
    let new: Clause = changes[0].new.as_ref().unwrap().parse().unwrap();
    assert!(new.to_string().contains("invoice") && !new.discreet().contains("invoice"));
}

#[test]
fn a_word_like_the_folders_name_ranks_first() {
    let mut owner = Owner::new(4);
    owner.models.name_folder(WORK, "Invoices");
    (0..30).for_each(|_| drop(owner.find(Owner::chat, INBOX)));
    let mut message = owner.find(Owner::chat, INBOX);
    message = owner.mail(&message.from.email, "", "Another overdue invoice attached", "");
    owner.teach(&message, WORK, Ordinary);
    assert_eq!(
        owner.models.filer().rules(mailroost::time::now())[0].clauses[0].text,
        r#"subject has "invoice""#
    );
}

#[test]
fn a_pinned_clause_acts_at_once_and_outlives_contrary_lessons() {
    let mut owner = Owner::new(5);
    let pinned = r#"subject contains "weekly gaz""#;
    owner.edit(NEWS, &RuleEdit::Pin(pinned.into())).unwrap();
    assert_eq!(owner.next(Owner::issue), Some(NEWS));
    owner.drag_three_issues(WORK);
    assert_eq!(owner.next(Owner::issue), Some(NEWS));
    let clause = &owner.clauses(NEWS)[0];
    assert_eq!((&*clause.text, clause.state, clause.wrong), (pinned, ClauseState::Pinned, 3));
}

#[test]
fn a_disabled_clause_stops_its_mail_until_it_is_forgotten() {
    let mut owner = Owner::new(6);
    owner.settle_in(30);
    owner.edit(DEV, &RuleEdit::Disable(LIST.into())).unwrap();
    owner.settle_in(30);
    assert_eq!((owner.next(Owner::post), owner.texts(DEV)), (None, vec![LIST.to_owned()]));
    owner.edit(DEV, &RuleEdit::Forget(LIST.into())).unwrap();
    owner.settle_in(10);
    assert_eq!(owner.next(Owner::post), Some(DEV));
}

#[test]
fn a_replacement_is_pinned_and_a_failed_edit_changes_nothing() {
    let mut owner = Owner::new(7);
    owner.settle_in(5);
    let replace = |old: &str, new: &str| RuleEdit::Replace { old: old.into(), new: new.into() };
    for edit in [
        replace(LIST, "list was x"),
        replace("list is other", LIST),
        RuleEdit::Forget("to is x".into()),
    ] {
        assert!(owner.edit(DEV, &edit).is_err());
        assert_eq!(owner.texts(DEV), [LIST]);
    }

    let narrower = format!("{LIST} and not subject has \"vote\"");
    owner.edit(DEV, &replace("LIST IS dev.example.org", &narrower)).unwrap();
    assert_eq!(
        (owner.clauses(DEV)[0].state, owner.texts(DEV)),
        (ClauseState::Pinned, vec![narrower])
    );
}

#[test]
fn no_clause_is_made_of_function_words_numbers_or_the_owners_address() {
    let mut owner = Owner::new(9);
    owner.call_me("me@example.org");
    for round in 0..200 {
        let (from, folder) = (
            format!("desk{}@office.example.net", round % 9),
            [NEWS, WORK, INBOX][owner.random.usize(..3)],
        );
        let common = ["der", "und", "nicht", "werden"]
            .map(|word| if owner.random.bool() { word } else { "" })
            .join(" ");
        let text = format!("{common} {} {}", owner.random.u32(10..60), owner.words("sache", 2));
        let message = owner.mail(&from, "", &text, &text);
        owner.teach(&message, folder, mailroost::lesson::Strength::Strong);
        let clauses = [NEWS, WORK].map(|folder| owner.texts(folder)).concat();
        for clause in clauses.iter().map(|text| text.parse::<Clause>().unwrap()) {
            for text in clause.literals.iter().map(|literal| &literal.predicate.text) {
                let is_common = ["der", "und"].contains(&&**text)
                    || (round > 100 && ["nicht", "werden"].contains(&&**text));
                assert!(
                    !is_common && text.parse::<u32>().is_err() && text != "me@example.org",
                    "{clause}"
                );
            }
        }
    }
}

#[test]
fn the_drag_that_puts_a_long_record_on_trial_does_not_drop_its_clause() {
    let mut owner = Owner::new(8);
    owner.settle_in(200);
    let is_on_the_edge = |it: &ClauseReport| it.right < 9 * (it.wrong + 1);
    for _ in 0..40 {
        if !is_on_the_edge(&owner.clauses(DEV)[0]) {
            let left = owner.post();
            owner.teach(&left, INBOX, Weak);
        }
    }
    let taken_back = owner.post();
    owner.assess(&taken_back);
    owner.drag(&taken_back, None, INBOX);
    let clauses = owner.clauses(DEV);
    assert!(clauses.iter().any(|it| it.right >= 199), "{clauses:?}");
}

#[test]
fn a_copy_to_the_owner_is_a_correction_only_where_it_sets_a_post_apart() {
    for (own_address, is_set_apart) in [("mine@example.org", true), ("me@example.org", false)] {
        let mut owner = Owner::new(8);
        owner.call_me(own_address);
        owner.settle_in(30);
        let taken_back = owner.post_with("Cc: mine@example.org\nPrecedence: list\n");
        owner.teach(&taken_back, DEV, Ordinary);
        owner.drag(&taken_back, lesson(DEV, Ordinary), INBOX);
        let kept = owner.texts(INBOX);
        assert_eq!(kept.iter().any(|it| it.contains("recipient is")), is_set_apart, "{kept:?}");
    }
}
