//! When the filer acts, and when it holds back.

use std::collections::VecDeque;

use FilingEvidence::{Clause, Resembles, Words};
use mailroost::learn::filing::{FilingEvidence, FilingSettings};
use mailroost::lesson::{FolderId, Strength};
use mailroost::time::DAY;

use crate::owner::{DEV, INBOX, NAMES, NEWS, Owner, WORK};

/// Lives through work mail of which `stray` belongs elsewhere, dragging whatever ends up in the
/// wrong place. Returns the right and the wrong moves of the second half.
fn live(owner: &mut Owner, stray: f32, confirms: bool) -> (u32, u32) {
    let (mut right, mut wrong, mut unread) = (0, 0, VecDeque::new());
    for round in 0..1200 {
        let (message, folder) = match owner.random.f32() {
            _ if round % 3 == 0 => (owner.chat(), INBOX),
            chance => (owner.work(), if chance < stray { INBOX } else { WORK }),
        };
        let moved = owner.destination(&message);
        if round >= 600 {
            right += u32::from(moved == Some(folder));
            wrong += u32::from(moved.is_some_and(|moved| moved != folder));
        }
        if moved.unwrap_or(INBOX) != folder {
            owner.drag(&message, None, folder);
        } else if confirms {
            unread.push_back((message, folder));
        }
        let due = owner.now - 3 * DAY;
        while let Some((message, folder)) =
            unread.pop_front_if(|(message, _)| message.arrived < due)
        {
            owner.teach(&message, folder, Strength::Weak);
        }
    }
    (right, wrong)
}

#[test]
fn rare_corrections_do_not_lock_the_gate() {
    for confirms in [true, false] {
        let mut owner = Owner::new(1);
        owner.settle_in(50);
        let (right, wrong) = live(&mut owner, 0.02, confirms);
        assert!(right > 300, "confirms {confirms}: {right} right, {wrong} wrong");
    }
}

#[test]
fn frequent_corrections_close_it() {
    for confirms in [true, false] {
        let mut owner = Owner::new(2);
        owner.settle_in(50);
        let (right, wrong) = live(&mut owner, 0.3, confirms);
        assert!(wrong < 20, "confirms {confirms}: {right} right, {wrong} wrong");
    }
}

#[test]
fn precision_is_a_dial_for_the_account_and_for_a_folder() {
    let moves = |precision: f64, for_work: Option<f64>| {
        let folder_precision =
            for_work.map(|dial| (NAMES[2].to_owned(), dial)).into_iter().collect();
        let mut owner =
            Owner::with(3, &FilingSettings { precision, folder_precision, ..Default::default() });
        owner.settle_in(50);
        live(&mut owner, 0.1, true).0
    };
    let (bold, wary) = (moves(0.8, None), moves(0.99, None));
    assert!(bold > 250 && wary < 50, "{bold} and {wary}");
    assert!(moves(0.99, Some(0.8)) > 250);
}

#[test]
fn unrelated_mail_stays_even_if_every_lesson_was_for_one_folder() {
    for make in [Owner::work, Owner::post, Owner::issue] {
        let mut owner = Owner::new(4);
        for _ in 0..200 {
            owner.find(make, WORK);
        }
        assert_eq!(owner.next(make), Some(WORK));
        assert!((0..50).all(|_| owner.next(Owner::chat).is_none()));
        assert!(
            owner.texts(WORK).iter().all(|text| !text.contains("me@")),
            "{:?}",
            owner.texts(WORK)
        );
    }
}

#[test]
fn two_posts_found_in_a_folder_route_their_list() {
    let mut owner = Owner::new(8);
    owner.settle_in(2);
    assert_eq!(owner.next(Owner::post), Some(DEV));
}

#[test]
fn shuffled_labels_move_next_to_nothing() {
    let mut owner = Owner::new(5);
    let mut moves = 0;
    for round in 0..900 {
        let message = [Owner::chat, Owner::work, Owner::post][round % 3](&mut owner);
        moves += u32::from(owner.destination(&message).is_some());
        let folder = FolderId(owner.random.u32(..4));
        owner.teach(&message, folder, Strength::Ordinary);
    }
    assert!(moves <= 3, "{moves}");
}

#[test]
fn a_topic_is_filed_by_resemblance_unless_only_rules_may_act() {
    for rules_only in [false, true] {
        let mut owner = Owner::with(6, &FilingSettings { rules_only, ..Default::default() });
        let on_topic = |owner: &mut Owner| {
            let sender = format!("user{}@freemail.example.org", owner.random.u32(..));
            let body: String =
                (0..25).map(|_| format!("plant{} ", owner.random.u32(..300))).collect();
            owner.mail(&sender, "", "", &body)
        };
        let mut without_clause = 0;
        for _ in 0..60 {
            owner.settle_in(1);
            let message = on_topic(&mut owner);
            let (_, route) = owner.route(&message);
            without_clause +=
                u32::from(route.to.and(route.candidate).is_some_and(|it| it.clause.is_none()));
            owner.teach(&message, NEWS, Strength::Ordinary);
        }
        assert_eq!(without_clause == 0, rules_only);
        assert_eq!(owner.next(Owner::post), Some(DEV));
    }
}

#[test]
fn an_explanation_gives_the_clause_the_words_and_similar_mail() {
    let mut owner = Owner::new(7);
    owner.settle_in(30);
    let post = owner.post();
    let estimate = owner.assess(&post);
    assert!(estimate.runner_up.is_some_and(|(folder, _)| folder != DEV));
    let evidence =
        owner.models.filer().explain(owner.models.people(), &post, DEV, estimate.guesses[0].basis);
    let [Clause(clause), Words(_), Resembles(_), ..] = &evidence[..] else {
        panic!("{evidence:?}")
    };
    assert_eq!((&*clause.text, clause.right), ("list is \"dev.example.org\"", 29));
}
