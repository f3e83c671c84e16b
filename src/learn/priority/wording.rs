//! What the sender wrote, apart from what they quoted.

use crate::message::Words;
use crate::text::clip;

const QUOTE_OPENERS: [&str; 7] = [">", "-----", "_____", "From:", "To:", "Sent by:", "Subject:"];
const GREETING_BYTES: usize = 40;
/// More than this says nothing new, and costs time.
const READ_BYTES: usize = 1000;

pub struct Wording<'a> {
    /// The text above the first quotation.
    pub fresh: &'a str,
    pub words: Words,
    pub greeting: Words,
}

impl<'a> Wording<'a> {
    /// The text above the first quotation.
    pub fn fresh(text: &str) -> &str {
        let unquoted = text.split_inclusive('\n').take_while(|line| {
            let line = line.trim_start();
            !QUOTE_OPENERS.iter().any(|opener| line.starts_with(opener))
        });
        text[..unquoted.map(str::len).sum()].trim()
    }

    pub fn read(text: &'a str) -> Self {
        let fresh = Self::fresh(text);
        Self {
            fresh,
            words: Words::of(clip(fresh, READ_BYTES)),
            greeting: Words::of(clip(fresh, GREETING_BYTES)),
        }
    }

    /// Question marks that end a word: those in links and for lost characters do not count.
    pub fn questions_in(text: &str) -> usize {
        let fresh = Self::fresh(text);
        let ends_word = |(at, mark): &(usize, &str)| {
            let (before, after) = (&fresh[..*at], &fresh[at + mark.len()..]);
            before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
        };
        let ascii = fresh.match_indices('?').filter(ends_word).count();
        ascii + fresh.matches('？').count() + fresh.matches('؟').count()
    }

    pub fn count(&self, wanted: &[&str]) -> f32 {
        let found = self.words.iter().filter(|word| wanted.contains(&word.text));
        found.map(|word| f32::from(word.count)).sum()
    }

    pub fn pronoun_share(&self) -> f32 {
        // `Words` has no words of one letter.
        let first_person = self.fresh.split([' ', '\n', '\'']).filter(|&word| word == "I").count();
        (self.count(&["you", "me", "my"]) + first_person as f32) / (self.words.len() + 10) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_senders_own_questions_count() {
        let text = "Ready? See http://example.org/a?b=1 好吗？\n> Why?\n";
        assert_eq!(Wording::questions_in(text), 2);
    }
}
