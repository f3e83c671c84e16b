//! A few deliberate drags against any amount of older mail.

use mailroost::learn::filing::{ClauseState, FilingSettings};
use mailroost::lesson::Strength::{Ordinary, Strong, Weak};
use mailroost::time::DAY;

use crate::owner::{DEV, INBOX, NEWS, NEWSLETTER, Owner, WORK, lesson};

const FORGED: &str = "Authentication-Results: mx.example.org; dmarc=fail\n";

fn assert_other_mail_stays(owner: &mut Owner) {
    for _ in 0..10 {
        assert_eq!(owner.next(Owner::chat), None);
    }
    assert_eq!(owner.next(|owner| owner.issue_from("rival@freemail.example.org", "")), None);
}

#[test]
fn three_drags_outrank_a_backlog() {
    let cases =
        [(0, None), (200, None), (200, Some(Weak)), (200, Some(Ordinary)), (2000, Some(Ordinary))];
    for (seed, (copies, taught)) in (0..).zip(cases) {
        for (other_mail, rules_only) in [(0, false), (40, false), (40, true)] {
            let mut owner = Owner::with(seed, &FilingSettings { rules_only, ..Default::default() });
            owner.settle_in(other_mail);
            let mut backlog = Vec::new();
            for _ in 0..copies + 3 {
                let issue = owner.issue();
                owner.assess(&issue);
                taught.map(|strength| owner.teach(&issue, INBOX, strength));
                backlog.push(issue);
            }
            for _ in 0..3 {
                let issue = backlog.swap_remove(owner.random.usize(..backlog.len()));
                owner.drag(&issue, taught.and_then(|strength| lesson(INBOX, strength)), NEWS);
            }
            assert_eq!(owner.next(Owner::issue), Some(NEWS), "{copies} {taught:?} {other_mail}");
            assert_eq!(owner.texts(NEWS), [format!("from is \"{NEWSLETTER}\"")]);
            assert_eq!(owner.clauses(NEWS)[0].state, ClauseState::Proven);
            assert_other_mail_stays(&mut owner);
        }
    }
}

#[test]
fn backlog_that_is_read_later_does_not_undo_the_drags() {
    let mut owner = Owner::new(1);
    let backlog: Vec<_> = (0..200).map(|_| owner.issue()).collect();
    for (dragged, read) in backlog[..3].iter().zip(&backlog[3..]) {
        owner.drag(dragged, None, NEWS);
        owner.teach(read, INBOX, Weak);
    }
    owner.now += 3 * DAY;
    for read in &backlog[6..] {
        owner.teach(read, INBOX, Weak);
    }
    assert_eq!(owner.next(Owner::issue), Some(NEWS));
}

#[test]
fn three_drags_reroute_a_sender_or_a_list_and_three_more_route_it_back() {
    for make in [Owner::issue, Owner::post] {
        let mut owner = Owner::new(2);
        for _ in 0..150 {
            owner.find(make, DEV);
            owner.find(Owner::work, WORK);
        }
        for (from, to) in [(DEV, WORK), (WORK, DEV)] {
            assert_eq!(owner.next(make), Some(from));
            for _ in 0..3 {
                let message = make(&mut owner);
                owner.assess(&message);
                owner.drag(&message, None, to);
            }
            assert_eq!(owner.next(make), Some(to));
            assert_eq!(owner.next(Owner::work), Some(WORK));
        }
    }
}

#[test]
fn a_sender_whose_mail_has_nothing_in_common_can_be_rerouted_too() {
    let mut owner = Owner::new(10);
    let varied = |owner: &mut Owner| {
        let text = owner.words(&format!("at{}x", owner.now), 10);
        owner.mail(NEWSLETTER, "", &text, &text)
    };
    for (folder, drags) in [(NEWS, 3), (INBOX, 1), (WORK, 3), (DEV, 3)] {
        for _ in 0..drags {
            let message = varied(&mut owner);
            owner.assess(&message);
            owner.drag(&message, None, folder);
        }
        assert_eq!(owner.next(varied), Some(folder).filter(|&folder| folder != INBOX));
    }
}

#[test]
fn picking_out_a_post_now_and_then_does_not_reroute_its_list() {
    let mut owner = Owner::new(11);
    owner.settle_in(100);
    for _ in 0..4 {
        let picked = owner.post();
        owner.drag(&picked, None, NEWS);
        for _ in 0..10 {
            owner.now += DAY;
            let post = owner.post();
            match owner.destination(&post) {
                Some(folder) => assert_eq!(folder, DEV),
                None => owner.drag(&post, None, DEV),
            }
        }
    }
}

#[test]
fn one_drag_back_stops_a_young_rule() {
    let mut owner = Owner::new(3);
    owner.drag_three_issues(NEWS);
    let moved = owner.issue();
    assert_eq!(owner.destination(&moved), Some(NEWS));
    owner.drag(&moved, None, INBOX);
    assert_eq!(owner.next(Owner::issue), None);
}

#[test]
fn an_old_rule_is_shaken_by_one_drag_back_and_stopped_by_two() {
    let mut owner = Owner::new(4);
    owner.settle_in(100);
    let (first, second, next) = (owner.post(), owner.post(), owner.post());
    let before = owner.models.filer().estimate(owner.models.people(), &next, owner.now).confidence;
    assert_eq!([owner.destination(&first), owner.destination(&second)], [Some(DEV); 2]);
    owner.drag(&first, None, INBOX);
    assert!(
        owner.models.filer().estimate(owner.models.people(), &next, owner.now).confidence < before
    );
    owner.drag(&second, None, INBOX);
    assert_eq!(owner.destination(&next), None);
}

#[test]
fn a_list_recovers_from_one_post_kept_in_inbox() {
    let mut owner = Owner::new(5);
    owner.settle_in(100);
    let kept = owner.post();
    owner.assess(&kept);
    owner.drag(&kept, None, INBOX);
    let mut drags = 0;
    for _ in 0..30 {
        let post = owner.post();
        if owner.destination(&post).is_none() {
            owner.drag(&post, None, DEV);
            drags += 1;
        }
    }
    assert!(drags <= 3, "{drags}");
}

#[test]
fn filing_one_conversation_does_not_reroute_its_list() {
    let mut owner = Owner::new(6);
    owner.settle_in(60);
    for _ in 0..4 {
        let reply = owner.mail(
            "member1@host1.example.com",
            "List-Id: <dev.example.org>\n",
            "Re: Hiring",
            "Agreed.",
        );
        owner.drag(&reply, lesson(DEV, Ordinary), WORK);
    }
    assert_ne!(owner.next(Owner::post), Some(WORK));
}

#[test]
fn a_lesson_taken_back_no_longer_counts() {
    let mut owner = Owner::new(7);
    for issue in owner.drag_three_issues(NEWS) {
        owner.reteach(&issue, lesson(NEWS, Strong), None);
    }
    assert_eq!(owner.next(Owner::issue), None);
    assert_eq!(owner.models.filer().lessons(NEWS), 0);
    assert!(owner.texts(NEWS).is_empty());
}

#[test]
fn a_forged_sender_is_no_ground_but_a_discussion_list_is() {
    for list in ["", "List-Id: <gazette.example.org>\n"] {
        let mut owner = Owner::new(8);
        owner.settle_in(40);
        for _ in 0..40 {
            let issue = owner.issue_from(NEWSLETTER, list);
            owner.drag(&issue, None, NEWS);
            owner.find(Owner::post, DEV);
        }
        let forged = owner.issue_from(NEWSLETTER, &format!("{FORGED}{list}"));
        assert!(forged.signals.sender_forged);
        assert_eq!(owner.destination(&forged), None);
        assert_eq!(owner.next(|owner| owner.post_with(FORGED)), Some(DEV));
    }
}

#[test]
fn a_rule_follows_a_rename_and_ends_with_its_folder() {
    let mut owner = Owner::new(9);
    owner.drag_three_issues(NEWS);
    owner.models.name_folder(NEWS, "Reading");
    assert_eq!(owner.models.filer().rules(mailroost::time::now())[0].folder, "Reading");
    assert_eq!(owner.next(Owner::issue), Some(NEWS));
    owner.models.retire_folder(NEWS);
    let issue = owner.issue();
    assert_eq!(owner.assess(&issue).likeliest, INBOX);
    assert!(owner.models.filer().rules(mailroost::time::now()).is_empty());
}
