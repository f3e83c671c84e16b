//! The spam filter's settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A part of the spam filter.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Member {
    /// Naive Bayes with cumulative feedback, over the header, the words and the word pairs.
    Bayes,
    /// Domain rules, such as failed authentication and the server's own spam verdict.
    Rules,
    /// An online linear SVM on words and header tokens.
    SvmWords,
    /// An online linear SVM on pairs of neighbouring words.
    SvmPairs,
    /// Online linear SVMs on the byte 4-grams of the header and of the text.
    SvmGrams,
    /// Compression models of the header and of the text, asked when the others are unsure.
    Ppm,
    /// A Gaussian SVM on partial least squares components, asked when the others are unsure.
    PlsSvm,
    /// An evolving set of hard examples, which `svm_words` rehearses.
    Samples,
}

impl Member {
    pub const ALL: [Self; 8] = [
        Self::Bayes,
        Self::Rules,
        Self::SvmWords,
        Self::SvmPairs,
        Self::SvmGrams,
        Self::Ppm,
        Self::PlsSvm,
        Self::Samples,
    ];
}

/// The spam filter.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SpamSettings {
    /// Move confident spam to Junk. When off, spam is still scored and learned.
    pub move_to_junk: bool,
    /// The Junk folder, for a server that neither marks one nor gives it a usual name.
    pub folder: Option<String>,
    /// The members that vote. After a change, nothing is junked until the new set has a record.
    pub members: Vec<Member>,
    /// Phrases that speak for spam when found in the sender, the subject or the start of the text.
    pub spam_phrases: Vec<String>,
    /// Phrases that speak for good mail when found in the same places. Case is ignored.
    pub good_phrases: Vec<String>,
}

impl Default for SpamSettings {
    fn default() -> Self {
        Self {
            move_to_junk: true,
            folder: None,
            members: vec![Member::Bayes, Member::Rules, Member::SvmGrams, Member::Ppm],
            spam_phrases: Vec::new(),
            good_phrases: Vec::new(),
        }
    }
}
