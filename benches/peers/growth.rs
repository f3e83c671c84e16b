//! Work that comes all at once, at two sizes: its cost should grow no faster than it does.

use std::path::Path;

use crate::harness::{Story, mail};
use crate::measure::{peak_megabytes, processor_time, timed};

/// `prepare` sets up that many messages, and `work` has the running daemon deal with them.
fn at_two_sizes(what: &str, prepare: fn(&mut Story, usize), work: fn(&mut Story, usize)) {
    for count in [2000, 20_000] {
        let mut story = Story::new();
        prepare(&mut story, count);
        story.roost.start(&[]);
        story.roost.sync();
        let pid = story.roost.pid();
        let (used, memory) = (processor_time(pid), peak_megabytes(pid));
        let time = timed(|| work(&mut story, count));
        println!(
            "{count} {what}: {time:.1?}, {:.1?} of processor time; peak memory from {memory:.0} to {:.0} MB",
            processor_time(pid) - used,
            peak_megabytes(pid)
        );
    }
}

pub fn held(_corpora: &Path) {
    at_two_sizes(
        "arrive and are held",
        |story, _| drop(story.roost.run(&["suggest", "--accept", "Notifications"])),
        |story, count| {
            story.owner.append_all("INBOX", "", 0, (0..count).map(mail::shop_code));
            story.roost.sync();
            assert_eq!(story.roost.json(&["status"])[0]["waiting"], count);
        },
    );
}

pub fn woken(_corpora: &Path) {
    at_two_sizes(
        "snoozed ones wake",
        |story, count| {
            story.owner.create("Snooze/3 days");
            story.owner.append_all("Snooze/3 days", "\\Seen", 1, (0..count).map(mail::personal));
            story.roost.configure("snooze.enabled = true");
            story.roost.sync();
            story.roost.fake_clock()("+0");
        },
        |story, count| {
            story.roost.fake_clock()("+4d");
            story.roost.sync();
            assert_eq!(story.owner.count("INBOX"), count);
        },
    );
}

pub fn aged(_corpora: &Path) {
    at_two_sizes(
        "go to Archive",
        |story, count| {
            ["News", "Archive"].iter().for_each(|it| story.owner.create(it));
            story.owner.append_all("News", "\\Seen", 20, (0..count).map(mail::news));
            story.roost.configure("folders.News.archive_after = \"30d\"");
            story.roost.sync();
            story.roost.fake_clock()("+0");
        },
        |story, count| {
            story.roost.fake_clock()("+26d");
            story.roost.sync();
            assert_eq!(story.owner.count("Archive"), count);
        },
    );
}
