//! Text in a language that no model knows.

/// Moves each letter on in the alphabet.
pub fn shifted(text: &str, places: u8) -> String {
    let turn = |c: char, base: u8| char::from((c as u8 - base + places) % 26 + base);
    text.chars()
        .map(|c| match c {
            'a'..='z' => turn(c, b'a'),
            'A'..='Z' => turn(c, b'A'),
            _ => c,
        })
        .collect()
}
