//! What the sender wrote, apart from what they quoted. It goes by layout, so that it holds in any language.

/// Stands in a text for where an HTML client's quotation starts and ends. White space to all who do not know it.
pub const QUOTE_START: char = '\u{2029}';
pub const QUOTE_END: char = '\u{2028}';
/// Clients show at least sender, date and subject above the history that they append.
const HISTORY_FIELDS: usize = 3;
/// More than this says nothing new, and costs time.
const OWN_BYTES: usize = 1500;
const LINES_READ: usize = 1000;

pub fn own_words(text: &str) -> String {
    let (mut unquoted, mut depth) = (Vec::new(), 0_usize);
    for piece in text.split_inclusive([QUOTE_START, QUOTE_END]).take(LINES_READ) {
        let lines = piece.lines().map(str::trim).filter(|line| !line.is_empty());
        if depth == 0 {
            unquoted.extend(lines.take(LINES_READ - unquoted.len().min(LINES_READ)));
            unquoted.extend(piece.ends_with(QUOTE_START).then_some(">"));
        }
        depth = if piece.ends_with(QUOTE_START) { depth + 1 } else { depth.saturating_sub(1) };
    }
    let mut own = String::new();
    for (at, line) in unquoted.iter().enumerate() {
        let ahead = &unquoted[at..];
        if own.len() > OWN_BYTES || starts_history(ahead) {
            break;
        }
        if !line.starts_with('>') && !introduces_quote(ahead) {
            own.extend([crate::text::clip(line, OWN_BYTES), "\n"]);
        }
    }
    own
}

/// A signature (RFC 3676 §4.3), a rule, a block of header fields or "… wrote:" with no marks of quoting after it.
fn starts_history(lines: &[&str]) -> bool {
    let is_field = |line: &&str| {
        line.split_once([':', '：'])
            .is_some_and(|(name, _)| name.len() <= 16 && name.split(' ').count() <= 2)
    };
    let fields = lines.get(..HISTORY_FIELDS).filter(|it| it.iter().all(is_field));
    let is_marked = lines.get(1).is_some_and(|next| next.starts_with('>'));
    lines[0] == "--"
        || ["-----", "_____", "---- ", "--- "].iter().any(|rule| lines[0].starts_with(rule))
        || fields.is_some_and(|it| {
            it[0].starts_with("To:") || it[0].starts_with("From:") || it[0].contains('@')
        })
        || (is_attribution(lines[0]) && !is_marked)
}

/// Such as "On 3 May, Ann <ann@example.org> wrote:".
fn is_attribution(line: &str) -> bool {
    line.ends_with([':', '：']) && line.contains('@') && line.contains(|c: char| c.is_ascii_digit())
}

/// The line, perhaps with the next, says who wrote what follows.
fn introduces_quote(lines: &[&str]) -> bool {
    match lines {
        [line, next, ..] if next.starts_with('>') => line.ends_with([':', '：']),
        [line, rest, next, ..] if next.starts_with('>') => {
            !line.ends_with(['.', '?', '!']) && is_attribution(&[*line, rest].concat())
        }
        _ => false,
    }
}

/// Question marks that end a word: those in links and for lost characters do not count.
pub fn questions_in(text: &str) -> usize {
    let ends_word = |&(at, _): &(usize, &str)| {
        // French sets a space before the mark.
        let (before, after) =
            (text[..at].trim_end_matches([' ', '\u{a0}', '\u{202f}']), &text[at + 1..]);
        before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    };
    text.match_indices('?').filter(ends_word).count() + text.matches(['？', '؟']).count()
}
