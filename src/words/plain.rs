//! Errors and warnings as people are shown them. The daemon's log has them as they were raised.

/// Turns backticks into quotes, and drops what the system and the server add for programs.
/// It is not for text from mail.
pub fn plain(text: impl std::fmt::Display) -> String {
    let text = with_quotes(&format!("{text:#}"));
    let text = without(&text, [" (os error ", ")"], |number| number.parse::<i32>().is_ok());
    // Dovecot ends its replies with how long it took.
    let text = without(&text, [" (", " secs)"], |times| {
        times.chars().all(|c| c.is_ascii_digit() || ". +".contains(c))
    });
    // A response code (RFC 9051 §7.1) only repeats the sentence after it.
    let is_code = |code: &str| code.len() > 3 && code.chars().all(|c| c.is_ascii_uppercase());
    without(&text, ["[", "] "], is_code).replace(".)", ")")
}

/// Single quotes go around what has double ones in it.
fn with_quotes(text: &str) -> String {
    let pieces: Vec<_> = text.split('`').collect();
    let mut quoted = pieces[0].to_owned();
    for pair in pieces[1..].chunks(2) {
        let quote = if pair[0].contains('"') { "'" } else { "\"" };
        pair.iter().for_each(|piece| quoted.extend([quote, piece]));
    }
    quoted
}

/// Removes each part from `start` to `end` whose inside `fits`.
fn without(mut text: &str, [start, end]: [&str; 2], fits: impl Fn(&str) -> bool) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once(start) {
        kept += before;
        text = match rest.split_once(end).filter(|(inside, _)| fits(inside)) {
            Some((_, after)) => after,
            None => {
                kept += start;
                rest
            }
        };
    }
    kept + text
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn only_what_is_meant_for_programs_goes() {
        assert_eq!(
            plain("cannot reach it (Connection refused (os error 111)); check `port`"),
            "cannot reach it (Connection refused); check \"port\""
        );
        assert_eq!(
            plain("no (the server refused CREATE: [CANNOT] Invalid name (0.001 + 0.000 secs).)"),
            "no (the server refused CREATE: Invalid name)"
        );
        assert_eq!(plain("set `mode = \"file\"`"), "set 'mode = \"file\"'");
        let ordinary = "add [accounts.me] to [Gmail]/All (or 2 more)";
        assert_eq!(plain(ordinary), ordinary);
    }
}
