//! The owner's moves, however their client makes them.

use crate::harness::mail::{letter, list, news, personal, receipt};
use crate::harness::{Owner, Story, copy_tree, eventually};

#[test]
fn a_move_by_copy_and_delete_teaches_once_in_either_order() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Receipts");
    owner.deliver_all([receipt(1), receipt(2)]);
    roost.start(&[]);
    roost.sync();

    owner.copy(&receipt(1), "INBOX", "Receipts");
    roost.sync();
    owner.expunge(&receipt(1), "INBOX");
    roost.sync();

    let downloaded = owner.contents("INBOX").remove(0).text;
    owner.expunge(&receipt(2), "INBOX");
    roost.sync();
    owner.append("Receipts", "", &downloaded);
    roost.sync();
    assert_eq!(roost.lessons(), ["belongs in Receipts"; 2]);
}

#[test]
fn a_drag_between_other_folders_is_heard_without_a_sweep() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    roost.configure("sweep_interval = \"1h\"");
    owner.create("A");
    owner.create("B");
    owner.append("A", "", &receipt(1));
    roost.start(&[]);
    roost.sync();
    owner.drag(&receipt(1), "A", "B");
    eventually("the drag registers", || roost.lessons() == ["belongs in B"]);
}

#[test]
fn its_own_moves_trash_and_expunges_teach_nothing() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    let learned = roost.learned();
    assert_eq!(learned.0["News"], 3);
    owner.deliver_all([news(4), news(5)]);
    roost.sync();
    owner.drag(&news(4), "News", "Trash");
    owner.expunge(&news(5), "News");
    owner.deliver(&news(6));
    roost.sync();
    owner.expect(&news(6), "News");
    assert_eq!((roost.lessons().len(), roost.learned()), (3, learned));
}

#[test]
fn an_archive_is_no_destination() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.create("Archive/2027");
    owner.deliver_all((1..=5).map(news));
    roost.start(&[]);
    (1..=5).for_each(|issue| owner.drag(&news(issue), "INBOX", "Archive/2027"));
    owner.deliver(&news(6));
    roost.sync();
    owner.expect(&news(6), "INBOX");
    assert!(!roost.run(&["rules", "--all"]).contains("Archive"));
}

#[test]
fn junk_keywords_teach_and_a_changed_mind_takes_it_back() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    owner.deliver_all([personal(1), personal(2)]);
    roost.start(&[]);
    owner.flag(&personal(1), "INBOX", "+\\Seen Junk");
    owner.flag(&personal(2), "INBOX", "+$NotJunk");
    roost.sync();
    owner.flag(&personal(1), "INBOX", "-Junk");
    owner.flag(&personal(1), "INBOX", "+NonJunk");
    roost.sync();
    assert_eq!(roost.lessons(), ["is spam", "is not spam"]);
}

#[test]
fn a_reused_message_id_is_not_taken_for_a_move() {
    let Story { roost, mut owner, dovecot: _server } = Story::trained();
    owner.deliver(&letter(
        "news-1",
        "letter@garden.example",
        "Garden Weekly, issue 99",
        "",
        news(99).split_once("\r\n\r\n").unwrap().1,
    ));
    roost.sync();
    assert_eq!((owner.count("News"), roost.learned().0["News"]), (4, 3));
}

#[test]
fn a_folder_that_comes_back_is_learned_again_without_passing_for_drags() {
    for hiding_place in ["Trash/News", "restored from a backup"] {
        let Story { mut roost, mut owner, dovecot } = Story::new();
        owner.create("Rust");
        owner.append_all("Rust", "\\Seen", 9, (0..40).map(|number| list("rust", number)));
        roost.start(&[]);
        roost.sync();
        let (folder, backup) =
            (dovecot.maildir("owner").join(".Rust"), dovecot.path().join("backup"));
        if hiding_place.starts_with("Trash") {
            owner.rename("Rust", hiding_place);
            roost.sync();
            owner.rename(hiding_place, "Rust");
        } else {
            copy_tree(&folder, &backup);
            owner.delete_folder("Rust");
            roost.sync_eventually();
            std::fs::rename(backup, folder).unwrap();
        }
        roost.sync_eventually();
        owner.deliver(&list("rust", 40));
        roost.sync();
        owner.expect(&list("rust", 40), "Rust");
        assert!(roost.lessons().is_empty());
    }
}

#[test]
fn a_misleading_name_can_be_overruled() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    roost.configure("[accounts.me.folders.Templates]\nmode = \"file\"");
    owner.create("Templates");
    owner.deliver(&receipt(1));
    roost.sync();
    owner.drag(&receipt(1), "INBOX", "Templates");
    roost.sync();
    assert_eq!(roost.lessons(), ["belongs in Templates"]);
}

#[test]
fn the_owners_clauses_outlast_their_folders_absence() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::trained();
    roost.stop();
    roost.run(&["rules", "pin", "News", "from is orders@shop.example"]);
    roost.run(&["rules", "disable", "News", "subject has special"]);
    type Step<'a> = &'a dyn Fn(&mut Owner, bool);
    let away_and_back: [Step; 4] = [
        &|_, away| match away {
            true => roost.configure("[accounts.me.folders.News]\nmode = \"exclude\""),
            false => roost.edit_config(|config| config.replace("\"exclude\"", "\"file\"")),
        },
        &|owner, away| {
            if away {
                owner.rename("News", "Trash/News")
            } else {
                owner.rename("Trash/News", "News")
            }
        },
        &|owner, away| {
            if away {
                owner.rename("News", "Archive/Old")
            } else {
                owner.rename("Archive/Old", "News")
            }
        },
        &|owner, away| if away { owner.delete_folder("News") } else { owner.create("News") },
    ];
    for (number, step) in away_and_back.into_iter().enumerate() {
        for away in [true, false] {
            step(&mut owner, away);
            roost.sync();
            let rules = roost.run(&["rules"]);
            assert_eq!(
                [rules.contains("pinned"), rules.contains("disabled")],
                [!away; 2],
                "{number}: {rules}"
            );
        }
        owner.deliver(&receipt(number));
        roost.sync();
        owner.expect(&receipt(number), "News");
    }
}
