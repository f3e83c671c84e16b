//! Handling of text that strangers wrote.

/// Replaces whatever could steer a terminal, forge a log line or reorder the text around it.
pub fn printable(text: &str) -> String {
    text.replace(steers, "\u{fffd}")
}

/// JSON with the same characters escaped, which leaves its value unchanged.
pub fn printable_json(json: &str) -> String {
    let escape =
        |c: char| if c > '~' && steers(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.chars().map(escape).collect()
}

fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Such as "1 message" or "2 messages".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The longest prefix of at most `bytes` bytes that ends between characters.
pub fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// A folder's name, then its parent's, and so on up.
pub fn lineage(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| name.rsplit_once('/').map(|(parent, _)| parent))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_line_breaks_are_defused() {
        assert_eq!(printable("a\x1b[2J\r\nü\u{202e}"), "a\u{fffd}[2J\u{fffd}\u{fffd}ü\u{fffd}");
    }

    #[test]
    fn clipping_keeps_characters_whole() {
        assert_eq!(clip("añb", 2), "a");
        assert_eq!(clip("añb", 99), "añb");
    }
}
