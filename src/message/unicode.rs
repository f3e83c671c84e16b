//! One spelling for text that looks the same.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup};
use icu_properties::{CodePointMapData, CodePointSetData};

/// With each accent joined to its letter (NFC).
pub(super) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.into()
    } else {
        ComposingNormalizerBorrowed::new_nfc().normalize(text)
    }
}

/// Composed, and without the characters that show nothing.
pub fn visible(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(is_invisible) {
        return composed(text);
    }
    composed(&text.replace(is_invisible, "")).into_owned().into()
}

/// In lower case and without accents, for a search.
pub fn folded(text: &str) -> String {
    let lower = text.to_lowercase();
    if lower.is_ascii() {
        return lower;
    }
    let plain = |c| if c == 'ς' { 'σ' } else { c };
    let letters = DecomposingNormalizerBorrowed::new_nfd().normalize_iter(lower.chars());
    letters.filter(|c| !('\u{300}'..='\u{36f}').contains(c)).map(plain).collect()
}

/// Such as a soft hyphen or a zero-width space.
pub(super) fn is_invisible(c: char) -> bool {
    !c.is_ascii() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// It belongs to the letter before it, as Hindi's virama does.
pub(super) fn is_mark(c: char) -> bool {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    matches!(category, GeneralCategory::NonspacingMark | GeneralCategory::SpacingMark)
}

/// Or a space.
pub(super) fn is_punctuation(c: char) -> bool {
    let group = GeneralCategoryGroup::Punctuation.union(GeneralCategoryGroup::Separator);
    group.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

/// As `char::is_alphanumeric`, whose search is too slow for every letter of a text.
#[inline]
pub(super) fn is_letter_or_number(c: char) -> bool {
    use GeneralCategory::*;
    // Even the table is slow this far up, and these are all Han letters.
    matches!(c, '\u{4e00}'..='\u{9fff}')
        || match CodePointMapData::<GeneralCategory>::new().get(c) {
            UppercaseLetter | LowercaseLetter | OtherLetter | DecimalNumber => true,
            category if GeneralCategoryGroup::Punctuation.contains(category) => false,
            _ => c.is_alphanumeric(),
        }
}
