//! The digest's sections, short enough for half a minute on a phone.

use crate::account::Note;
use crate::actions::Record;
use crate::api::digest::Digest;
use crate::api::questions::Open;
use crate::text::{clip, count, printable};

/// Lines of a section, and senders that are named for a folder.
const LINES: usize = 5;
const SENDERS: usize = 4;
/// Mail in Junk may soon be deleted, so more of it is listed.
const LINES_OF_JUNK: usize = 20;
/// Even escaped for HTML, a line stays within the 998 bytes of RFC 5322 §2.1.1.
const TEXT_BYTES: usize = 150;
const NAME_BYTES: usize = 30;

/// Its text is printable.
pub struct Section {
    pub title: &'static str,
    /// Each has a line that stands out, and one below it.
    pub items: Vec<[String; 2]>,
    /// What was left out, and what the owner can do.
    pub remark: String,
}

pub fn subject(digest: &Digest) -> String {
    let doubt = match digest.good_in_junk.len() {
        0 => String::new(),
        good => format!("; check {} in Junk", count(good, "message")),
    };
    format!("mailroost: {} filed, {} junked{doubt}", digest.filed, digest.junked)
}

pub fn sections(digest: &Digest) -> Vec<Section> {
    let filed = |it: &Note| {
        [it.subject.clone(), format!("{}, in {}", sender(&it.name, &it.from), it.guess)]
    };
    let noted = |it: &Note| [it.subject.clone(), sender(&it.name, &it.from)];
    let recorded = |it: &Record| [it.subject.clone(), sender(&it.name, &it.from)];
    let open = |it: &Open| [it.subject.clone(), it.correspondent.clone()];
    let summed = |(folder, senders): (&String, &Vec<(String, usize)>)| {
        let named = senders
            .iter()
            .take(SENDERS)
            .map(|(name, count)| format!("{} {count}", clip(name, NAME_BYTES)));
        let named =
            Vec::from_iter(named.chain((senders.len() > SENDERS).then(|| "and others".into())));
        [format!("{folder} ({})", senders.iter().map(|it| it.1).sum::<usize>()), named.join(", ")]
    };
    let all = [
        section("Filed, but worth a glance", digest.doubtful.iter().map(filed), LINES, ""),
        section("Filed, from new senders", digest.newcomers.iter().map(filed), LINES, ""),
        section(
            "In Junk, but it looks good",
            digest.good_in_junk.iter().map(noted),
            LINES_OF_JUNK,
            "Drag it to INBOX, and its sender is trusted.",
        ),
        section("Waiting for your answer", digest.questions.to_you.iter().map(open), LINES, ""),
        section(
            "You asked, and have had no reply",
            digest.questions.from_you.iter().map(open),
            LINES,
            "",
        ),
        section("Unread in INBOX for days", digest.overlooked.iter().map(recorded), LINES, ""),
        section(
            "Waiting to be admitted",
            digest.screened.iter().map(recorded),
            2 * LINES,
            "Drag a message to INBOX to admit its sender, or to Junk to block them.",
        ),
        section(
            "All that was moved",
            digest.folders.iter().map(summed),
            4 * LINES,
            "If a message is in the wrong place, drag it where it belongs. mailroost learns from that.",
        ),
    ];
    all.into_iter().filter(|it| !it.items.is_empty()).collect()
}

fn section(
    title: &'static str,
    all: impl ExactSizeIterator<Item = [String; 2]>,
    most: usize,
    advice: &str,
) -> Section {
    let more =
        all.len().checked_sub(most).filter(|&it| it > 0).map(|it| format!("And {it} more. "));
    let items = all
        .take(most)
        .map(|lines| lines.map(|it| clip(&printable(&it), TEXT_BYTES).to_owned()))
        .collect();
    Section { title, items, remark: (more.unwrap_or_default() + advice).trim_end().to_owned() }
}

/// With the address, since anyone can take any name.
fn sender(name: &str, address: &str) -> String {
    if name.is_empty() {
        address.to_owned()
    } else {
        format!("{} <{address}>", clip(name, NAME_BYTES))
    }
}
