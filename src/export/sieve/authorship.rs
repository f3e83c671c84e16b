//! Whether a script is still as mailroost wrote it. Roundcube saves the owner's filters into whichever
//! script is active, and keeps its first line.

use xxhash_rust::xxh3::xxh3_64;

use super::Script;
use crate::imap::names;

const SEAL: &str =
    "# Keep your own rules in another script: once changed, this one is not updated. Checksum ";

pub(super) fn sealed(script: &str) -> String {
    format!("{script}{SEAL}{:016x}\n", xxh3_64(script.as_bytes()))
}

pub fn is_unchanged(script: &str) -> bool {
    // Servers store line ends in their own way.
    let script = script.replace("\r\n", "\n").trim_end().to_owned() + "\n";
    let again = match script.rfind(SEAL) {
        Some(seal) => Some(sealed(&script[..seal])),
        None => written_again(&script),
    };
    again == Some(script)
}

/// Release 0.1.0 left no checksum, but wrote each branch's folder and clause in a comment above it.
fn written_again(script: &str) -> Option<String> {
    let mut again = Script::default();
    for branch in script.split("\n# ").skip(1) {
        let (comment, code) = branch.split_once('\n')?;
        let (folder, clause) = comment
            .match_indices(": ")
            .find_map(|(at, _)| Some((&comment[..at], comment[at + 2..].parse().ok()?)))?;
        let mailbox = code.split_once("\n  if ").and_then(|it| it.1.split_once("mailboxexists \""));
        let mailbox = mailbox.map(|(_, quoted)| names::read_quoted(&mut quoted.chars()));
        let is_folder = match &mailbox {
            Some(mailbox) => {
                let parents = mailbox.strip_suffix(folder.rsplit('/').next()?)?;
                !parents.ends_with(|c: char| c.is_alphanumeric() || c == ' ')
            }
            None => folder == "INBOX",
        };
        is_folder.then(|| again.add_branch(folder, mailbox.as_deref(), &clause).ok())??;
    }
    Some(again.text())
}
