//! Reads the newest mail as the daemon would, since only that shows whether the server can be understood.

use super::{Level, Report};
use crate::imap::{self, Connection, Unfetchable};
use crate::message::{Identity, Message};
use crate::people::Witnesses;
use crate::policy::Shortcoming;
use crate::session::{Condition, Trouble};

const SAMPLE: u32 = 10;

pub(super) async fn check_reading(
    connection: &mut Connection,
    report: &mut Report,
) -> imap::Result<()> {
    let expected = connection.select("INBOX", false).await?.exists.min(SAMPLE) as usize;
    let (uids, mut unfetchable) = (connection.newest_uids(SAMPLE).await?, Unfetchable::default());
    let listed = connection.flags_of(&uids).await?;
    let sightings = connection.identify(&uids, 0, &mut unfetchable).await?;
    let identified: Vec<u32> = sightings.iter().map(|sighting| sighting.uid).collect();
    let (mut read, mut witnesses) = (0, Witnesses::default());
    let count = |content: imap::Content| {
        read += usize::from(listed.contains_key(&content.uid));
        witnesses.note(&Message::parse(content.raw, Identity::default(), 0));
    };
    connection.read_contents(&identified, &mut unfetchable, count).await?;

    if witnesses.are_absent() {
        report.add("senders", Level::Warning, Shortcoming::NoVerdicts);
    }
    for garbled in &connection.garbled {
        let trouble = Trouble::Garbled { response: garbled.name.into(), folder: None };
        report.add("mail", Level::Failure, trouble);
    }
    let summary = format!("{read} of the newest {expected} messages in INBOX can be read");
    match unfetchable.in_folder("INBOX").last() {
        Some((_, cause)) => report.add("mail", Level::Failure, format!("only {summary}: {cause}")),
        // Mail that has left meanwhile explains the difference.
        None if read < expected && !connection.news.messages => {
            report.add("mail", Level::Failure, format!("only {summary}"))
        }
        None => report.add("mail", Level::Ok, summary),
    }
    Ok(())
}

/// What the running daemon has come across.
pub fn check_condition(condition: &Condition, report: &mut Report) {
    condition.problem.iter().for_each(|problem| report.add("daemon", Level::Failure, problem));
    for trouble in &condition.troubles {
        report.add(
            "daemon",
            if trouble.is_grave() { Level::Failure } else { Level::Warning },
            trouble,
        );
    }
}
