//! The digest as a message. Strangers' words appear only in its plain-text body.

use std::collections::BTreeMap;

use crate::actions::{Act, Record};
use crate::api::questions::Questions;
use crate::session::Handle;
use crate::text::{clip, printable};
use crate::time::{self, Timestamp};
use crate::words;

const LINES_PER_FOLDER: usize = 500;
/// Keeps a line within the 998 bytes of RFC 5322 §2.1.1.
const LINE_BYTES: usize = 900;

/// `moves` are newest first.
pub(super) fn write(
    handle: &Handle,
    id: &str,
    date: Timestamp,
    since: Timestamp,
    moves: &[Record],
    questions: &Questions,
) -> String {
    let junked = moves.iter().filter(|record| record.kind == Act::Junked).count();
    let date = crate::time::rfc_2822(date);
    let mut lines = vec![
        format!("Message-ID: <{id}>"),
        format!("Date: {date}"),
        "From: mailroost <digest@mailroost.invalid>".to_owned(),
        format!("Subject: mailroost: {} filed, {junked} junked", moves.len() - junked),
        "Auto-Submitted: auto-generated".to_owned(),
        "MIME-Version: 1.0".to_owned(),
        "Content-Type: text/plain; charset=utf-8".to_owned(),
        "Content-Transfer-Encoding: 8bit".to_owned(),
        String::new(),
        format!(
            "{} since {}.",
            if moves.is_empty() { "Nothing was moved" } else { "Moved" },
            time::local(since)
        ),
    ];
    // Junk comes first, as that is where a mistake goes unseen.
    let mut folders: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
    for record in moves.iter().rev() {
        let folder = record.folder.as_deref().unwrap_or_default();
        folders.entry((record.kind != Act::Junked, folder)).or_default().push(record);
    }
    for ((_, folder), records) in folders {
        lines.extend([String::new(), format!("{folder} ({})", records.len())]);
        for Record { id, from, subject, state, .. } in records.iter().take(LINES_PER_FOLDER) {
            lines.push(format!("  #{id} {from}: {subject}{}", words::remark(state)));
        }
        if records.len() > LINES_PER_FOLDER {
            lines.push("  and more, which `mailroost log` lists".to_owned());
        }
    }
    if !moves.is_empty() {
        lines.extend([
            String::new(),
            "To correct a move, drag the message where it belongs, or run".to_owned(),
            format!("  mailroost --account {} undo NUMBER", handle.name),
        ]);
    }
    lines.extend(words::question_lines(questions));
    lines.iter().map(|line| clip(&printable(line), LINE_BYTES).to_owned() + "\r\n").collect()
}
