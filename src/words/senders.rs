//! Bulk senders, and what the owner has chosen about them.

use std::fmt;

use serde_json::{Value, json};

use super::{journal, overlay};
use crate::api::senders::{Chosen, Exit, SenderLine, Senders};
use crate::policy::{Choice, SENDER_DAYS};
use crate::text::printable;

const FOLDERS_SHOWN: usize = 3;

pub fn json(senders: &Senders) -> Value {
    senders.0.iter().map(|line| overlay(line, json!({ "remarks": remarks(line) }))).collect()
}

fn remarks(line: &SenderLine) -> Vec<String> {
    let chosen = (line.choice != Choice::Forget).then(|| format!("its mail is {}", line.choice));
    let left = line.unsubscribed.map(|at| match line.still_coming {
        0 => format!("you took its unsubscribe address on {at}"),
        more => {
            format!("still sending: {more} more after you took its unsubscribe address on {at}")
        }
    });
    chosen.into_iter().chain(left).collect()
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forget => out.write_str("left to what mailroost learns"),
            Self::Keep => out.write_str("always kept in INBOX"),
            Self::File(folder) => write!(out, "always filed in {folder}"),
            Self::Block => out.write_str("blocked, and goes to Junk"),
        }
    }
}

impl fmt::Display for Senders {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return writeln!(out, "No bulk mail has come in the last {SENDER_DAYS} days.");
        }
        writeln!(
            out,
            "Bulk mail of the last {SENDER_DAYS} days:\n\nmessages    read  sender, and where its mail is"
        )?;
        for line @ SenderLine { sender, messages, read, folders, .. } in &self.0 {
            let places = folders
                .iter()
                .take(FOLDERS_SHOWN)
                .map(|(name, count)| format!("{count} in {name}"));
            let places = if folders.is_empty() {
                "deleted".into()
            } else {
                places.collect::<Vec<_>>().join(", ")
            };
            writeln!(out, "{messages:>8}{read:>8}  {}", printable(&format!("{sender}: {places}")))?;
            let can_leave = line.can_unsubscribe && line.unsubscribed.is_none();
            for remark in
                remarks(line).into_iter().chain(can_leave.then(|| "you can unsubscribe".into()))
            {
                writeln!(out, "{:20}{}", "", printable(&remark))?;
            }
        }
        writeln!(out, "\nTo act on one: mailroost senders keep|file|block|unsubscribe SENDER")
    }
}

impl fmt::Display for Chosen {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", journal::line(&self.0))?;
        writeln!(out, "This applies to new mail. To take it back: mailroost undo {}", self.0.id)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = if self.address.starts_with("mailto:") { "mail client" } else { "browser" };
        let (sender, address) = (printable(&self.sender), printable(&self.address));
        writeln!(out, "To unsubscribe from {sender}, open this in your {program}:\n\n{address}")
    }
}
