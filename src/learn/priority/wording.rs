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
        let is_quotation = |&start: &usize| {
            let line = text[start..].trim_start_matches(|c: char| c != '\n' && c.is_whitespace());
            QUOTE_OPENERS.iter().any(|opener| line.starts_with(opener))
        };
        let ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let mut starts = std::iter::once(0).chain(ends.map(|end| end + 1));
        text[..starts.find(is_quotation).unwrap_or(text.len())].trim()
    }

    pub fn read(text: &'a str) -> Self {
        let fresh = Self::fresh(text);
        Self {
            fresh,
            words: Words::of_composed(clip(fresh, READ_BYTES)),
            greeting: Words::of_composed(clip(fresh, GREETING_BYTES)),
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
        let count = |mark| memchr::memmem::find_iter(fresh.as_bytes(), mark).count();
        ascii + count("？") + count("؟")
    }

    pub fn count<const N: usize>(&self, wanted: &[&str; N]) -> f32 {
        self.words.counts_of(wanted).map(f32::from).sum()
    }

    pub fn pronoun_share(&self) -> f32 {
        // `Words` has no words of one letter.
        let text = self.fresh.as_bytes();
        let is_gap = |at: usize| text.get(at).is_none_or(|byte| b" \n'".contains(byte));
        let stands_alone = |&at: &usize| is_gap(at.wrapping_sub(1)) && is_gap(at + 1);
        let first_person = memchr::memchr_iter(b'I', text).filter(stands_alone).count();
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
