//! The parser recurses into each list of a `BODYSTRUCTURE`, whose depth a message's sender chooses.

const MAX_DEPTH: usize = 32;

/// Whether parsing this whole response could exhaust the stack.
pub(super) fn is_too_deep(response: &[u8]) -> bool {
    let (mut rest, mut depth, mut quoted) = (response, 0_usize, false);
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        match (byte, quoted) {
            (b'"', _) => quoted = !quoted,
            (b'\\', true) => rest = rest.get(1..).unwrap_or_default(),
            (b'(', false) if depth == MAX_DEPTH => return true,
            (b'(', false) => depth += 1,
            (b')', false) => depth = depth.saturating_sub(1),
            (b'{', false) => rest = after_literal(rest).unwrap_or(rest),
            _ => {}
        }
    }
    false
}

fn after_literal(rest: &[u8]) -> Option<&[u8]> {
    let (digits, rest) = rest.split_at(rest.iter().take_while(|it| it.is_ascii_digit()).count());
    rest.strip_prefix(b"}\r\n")?.get(str::from_utf8(digits).ok()?.parse().ok()?..)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_strings_neither_count_nor_hide_others() {
        let many = |text: &str| text.repeat(40);
        assert!(is_too_deep(many("(\"\\\")\" {1}\r\n) ").as_bytes()));
        assert!(!is_too_deep(
            format!("(\"{0}\" {{40}}\r\n{0} {1})", many("("), many("()")).as_bytes()
        ));
    }
}
