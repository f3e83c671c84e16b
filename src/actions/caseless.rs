//! Looks for text in undecoded bytes, in any letter case, without copying them.

use memchr::memmem::Finder;

/// Each spelling of the text's beginning costs a pass over the bytes.
const MAX_SPELLINGS: usize = 4;

/// It may find too much, so what it finds is to be checked.
pub struct CaselessFinder {
    beginnings: Vec<Finder<'static>>,
    /// Each further letter's spellings.
    rest: Vec<Vec<String>>,
}

impl CaselessFinder {
    pub fn new(text: &str) -> Self {
        // `ß`, and `İ` whose lower case is `i` and a dot, have no simple other case.
        let runs = text.split(|c: char| c == '\u{307}' || c.to_uppercase().len() > 1);
        let longest =
            runs.map(|run| run.strip_suffix('i').unwrap_or(run)).max_by_key(|run| run.len());
        let mut letters = longest.unwrap_or_default().chars().map(spellings).peekable();
        let mut beginnings = vec![String::new()];
        while let Some(next) =
            letters.next_if(|next| beginnings.len() * next.len() <= MAX_SPELLINGS)
        {
            let longer =
                beginnings.iter().flat_map(|so_far| next.iter().map(|it| so_far.clone() + it));
            beginnings = longer.collect();
        }
        Self {
            beginnings: beginnings.iter().map(|text| Finder::new(text).into_owned()).collect(),
            rest: letters.collect(),
        }
    }

    pub fn occurs_in(&self, bytes: &[u8]) -> bool {
        self.beginnings.iter().any(|beginning| {
            // Not `find_iter`, which passes over beginnings that overlap.
            let mut unseen = bytes;
            while let Some(at) = beginning.find(unseen) {
                if self.rest_begins(&unseen[at + beginning.needle().len()..]) {
                    return true;
                }
                unseen = &unseen[at + 1..];
            }
            false
        })
    }

    fn rest_begins(&self, bytes: &[u8]) -> bool {
        let mut letters = self.rest.iter();
        let after = letters.try_fold(bytes, |bytes, spellings| {
            spellings.iter().find_map(|spelling| bytes.strip_prefix(spelling.as_bytes()))
        });
        after.is_some()
    }
}

fn spellings(letter: char) -> Vec<String> {
    let mut both = vec![letter.to_lowercase().to_string(), letter.to_uppercase().to_string()];
    both.dedup();
    both
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(text: &str, within: &str) -> bool {
        let bytes = [b"\xff\x00", within.as_bytes()].concat();
        CaselessFinder::new(&text.to_lowercase()).occurs_in(&bytes)
    }

    #[test]
    fn every_part_of_a_text_is_found_in_it() {
        let text = "Re: aaab ÄPFEL Весенние РАБОТЫ 庭の便り İZMİR STRAẞE ΟΔΟΣ 2027";
        let bounds: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        for (place, &start) in bounds.iter().enumerate() {
            for &end in &bounds[place..] {
                assert!(finds(&text[start..end], text), "{:?}", &text[start..end]);
            }
        }
    }

    #[test]
    fn other_text_is_not() {
        assert!(!finds("invoices", "Your INVOICE"));
        assert!(!finds("работы", "ЗАБОТЫ и работа"));
    }
}
