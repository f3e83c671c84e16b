//! Junk marks as untidy owners and their clients make them.

use crate::harness::Story;
use crate::harness::mail::{
    advert, genuine, list, news, personal, receipt, shop_code, spam, with_results,
};

/// Its filter junks, and `left` spam lies read in INBOX among 200 good messages.
fn with_filter(left: usize) -> Story {
    let mut story = Story::new();
    story.owner.append_all("Junk", "\\Seen", 10, (0..150).map(spam));
    let good = (0..100).flat_map(|number| [personal(number), list("bees", number)]);
    story.owner.append_all("INBOX", "\\Seen", 10, good.chain((150..150 + left).map(spam)));
    story.roost.sync();
    story
}

/// Of ten new good messages and ten new spam, how many are junked.
fn junked(story: &mut Story, first: usize) -> [usize; 2] {
    let stranger = |number: usize| personal(number).replace("friend", &format!("new{number}"));
    let makers: [&dyn Fn(usize) -> String; 2] = [&stranger, &spam];
    makers.map(|make| {
        let before = story.owner.count("Junk");
        story.owner.deliver_all((first..first + 10).map(make));
        story.roost.sync();
        story.owner.count("Junk") - before
    })
}

#[test]
fn a_first_start_with_spam_lying_in_inbox_junks() {
    let mut story = with_filter(15);
    let [good, spam] = junked(&mut story, 1000);
    assert!(good == 0 && spam >= 8, "{good} {spam}");
}

#[test]
fn junking_all_of_inbox_by_mistake_teaches_nothing() {
    for by_keyword in [false, true] {
        let mut story = with_filter(0);
        let before = story.roost.learned();
        if by_keyword {
            story.owner.select("INBOX");
            story.owner.command("STORE 1:* +FLAGS ($Junk)");
            story.roost.sync();
        }
        story.owner.drag_all("INBOX", "Junk");
        story.roost.sync();
        assert_eq!(story.roost.learned(), before);
        assert!(story.roost.run(&["log"]).contains("you moved 200 messages from INBOX to Junk"));
        assert_eq!(junked(&mut story, 1000), [0, 10]);

        story.owner.select("Junk");
        story.owner.command("STORE 151:350 -FLAGS ($Junk)");
        story.owner.command("MOVE 151:350 INBOX");
        story.roost.sync();
        assert_eq!(story.roost.learned(), before);
        assert_eq!(junked(&mut story, 2000), [0, 10]);
    }
}

#[test]
fn junking_much_real_spam_at_once_teaches() {
    let mut story = Story::new();
    story.owner.append_all("INBOX", "\\Seen", 10, (0..200).map(spam).chain((0..200).map(personal)));
    story.roost.sync();
    story.owner.select("INBOX");
    story.owner.command("MOVE 1:200 Junk");
    story.roost.sync();
    assert_eq!(junked(&mut story, 1000), [0, 10]);
}

#[test]
fn a_junk_mark_on_a_real_shops_advert_stops_its_adverts_and_nothing_else() {
    let Story { roost, mut owner, dovecot: _server } = with_filter(0);
    let before = roost.learned();
    owner.deliver(&genuine(advert(0)));
    roost.sync();
    owner.drag(&advert(0), "INBOX", "Junk");
    let own_receipt = receipt(1).replace("orders@shop", "no-reply@outfitter");
    owner.deliver_all([advert(1), shop_code(1), own_receipt].map(genuine));
    roost.sync();
    owner.expect(&advert(1), "Junk");
    owner.expect(&shop_code(1), "INBOX");
    owner.expect(&receipt(1), "INBOX");
    assert_eq!(roost.learned(), before);
    assert!(roost.run(&["explain", "Sale: 1%"]).contains("you marked such mail"));

    owner.drag(&advert(1), "Junk", "INBOX");
    owner.deliver(&genuine(advert(2)));
    roost.sync();
    owner.expect(&advert(2), "INBOX");
}

#[test]
fn keywords_teach_as_their_authors_meant_them() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    roost.sync();
    let cases: [(&[&str], &[bool]); 6] = [
        (&["+FLAGS ($Junk $NotJunk)"], &[]),
        (&["+FLAGS ($NotJunk)", "+FLAGS (\\Seen $Junk)"], &[]),
        // Roundcube
        (&["+FLAGS ($Junk Junk)", "FLAGS ($Junk NonJunk)"], &[true, false]),
        // Thunderbird's classifier, and then its owner
        (&["+FLAGS (Junk)"], &[]),
        (&["+FLAGS (NonJunk)", "FLAGS (Junk)"], &[true]),
        (&["+FLAGS (\\Seen)", "+FLAGS (Junk)"], &[true]),
    ];
    for (number, (changes, expected)) in cases.into_iter().enumerate() {
        let (mail, earlier) = (spam(number), roost.lessons().len());
        owner.deliver(&mail);
        roost.sync();
        for change in changes {
            owner.select("INBOX");
            owner.command(&format!("STORE * {change}"));
            roost.sync();
        }
        let lessons = roost.lessons();
        let taught: Vec<_> = lessons[earlier..].iter().map(|it| !it.contains("not spam")).collect();
        assert_eq!(taught, expected, "{changes:?} {lessons:?}");
    }
}

#[test]
fn mail_that_a_client_has_stamped_is_still_judged() {
    let mut story = with_filter(0);
    crate::harness::train(&mut story.owner, &story.roost);
    for (mail, stamp, folder) in [(spam(900), "NonJunk", "Junk"), (news(50), "Junk", "News")] {
        story.owner.append("INBOX", stamp, &mail);
        story.roost.sync();
        story.owner.expect(&mail, folder);
    }
}

#[test]
fn a_sender_whose_mail_always_fails_dmarc_is_filed_and_its_imitators_are_not() {
    let Story { roost, mut owner, dovecot: _server } = Story::new();
    let failing = |via: &str, issue| {
        with_results(&format!("dkim=pass header.d={via}; dmarc=fail (p=NONE)"), &news(issue))
    };
    owner.create("Garden");
    owner.deliver_all((0..3).map(|issue| failing("mailer.example", issue)));
    roost.sync();
    owner.drag_all("INBOX", "Garden");
    owner.deliver_all([failing("mailer.example", 3), failing("crook.example", 4)]);
    roost.sync();
    owner.expect(&news(3), "Garden");
    owner.expect(&news(4), "INBOX");
}
