//! One literal as a Sieve test.

use super::{escape, join, quote};
use crate::clause::{Literal, Predicate, Template};
use crate::export::{DELIVERY_HEADERS, Inexpressible};
use crate::message::Words;

/// Sieve compares bytes, so it cannot tell whether a character beyond ASCII ends a word.
const POSSIBLE_BOUNDARY: &str = "[^a-z0-9]";
const CERTAIN_BOUNDARY: &str = "[[:space:][:punct:]]";

/// From the start of a header, past up to 31 addresses, and into the next. mailroost reads only the
/// first 32, so a clause's record says nothing about broadcasts that name someone further down.
const EARLY_IN_LIST: [&str; 2] = ["^([^@]*@[^,]*,){0,31}", "[^@]*(@[^,]*)?"];

pub(super) struct Condition {
    /// True whenever the literal holds.
    pub test: String,
    /// True only when it holds, for where `test` leaves doubt.
    pub proof: Option<String>,
    pub uses_regex: bool,
}

impl Condition {
    pub fn of(literal: &Literal) -> Result<Self, Inexpressible> {
        let condition = Self::holding(&literal.predicate)?;
        let not = |test| format!("not {test}");
        Ok(match (literal.negated, condition) {
            (false, condition) => condition,
            (true, Self { test, proof: None, uses_regex }) => {
                Self { test: not(test), proof: None, uses_regex }
            }
            (true, Self { test, proof: Some(proof), uses_regex }) => {
                Self { test: not(proof), proof: Some(not(test)), uses_regex }
            }
        })
    }

    fn holding(
        predicate @ Predicate { template, text }: &Predicate,
    ) -> Result<Self, Inexpressible> {
        use Template::*;
        let plain = |test| Self { test, proof: None, uses_regex: false };
        if *template == HeaderHas {
            return Ok(plain(match text.split_once(": ") {
                Some((name, value)) => format!("header :is {} {}", quote(name), quote(value)),
                None => format!("exists {}", quote(text)),
            }));
        }
        // Dovecot accepts `:anychild` and ignores it, so a part's disposition cannot be seen.
        if *template == MessageHas {
            let test = r#"header :contains ["Content-Type", "Content-Disposition"] ["multipart/", "application/", "attachment"]"#;
            let proof = r#"body :content "application" :contains """#;
            return Ok(Self { proof: Some(proof.into()), ..plain(test.into()) });
        }
        let headers = string_list(match template {
            ListIs => &["List-Id"],
            FromIs | DomainIs | DomainUnder | FromHas => &["From"],
            DeliveredToIs => &DELIVERY_HEADERS,
            ToIs | ToHas => &["To"],
            CcIs | CcHas => &["Cc"],
            RecipientIs | RecipientHas => &["To", "Cc"],
            SubjectHas | SubjectContains => &["Subject"],
            SenderIs | HeaderHas | MessageHas => return Err("Sieve does not know whom you know"),
            KindIs => return Err("Sieve cannot tell what kind of mail a message is"),
            BodyHas => return Err("Sieve does not read a body as mailroost does"),
        });
        let with_regex = |test| Self { test, proof: None, uses_regex: true };
        let regex = |pattern: String| format!("header :regex {headers} {}", quote(&pattern));
        // Sieve ignores the case of ASCII letters only.
        let folds = text.chars().all(|c| capital(c).is_none());
        // A pair of characters from a script without spaces is a word wherever it stands.
        let unbounded = || Words::of(&format!("x{text}x")).iter().any(|word| word.text == text);
        let in_list = matches!(template, ToIs | CcIs | RecipientIs | ToHas | CcHas | RecipientHas);
        let [start, lead] = if in_list { EARLY_IN_LIST } else { ["^", ".*"] };
        let anywhere = || regex(format!("{start}{lead}{}", pattern(text)));
        let address = || format!("address :is {headers} {}", quote(text));
        if template.takes_word() && !unbounded() {
            let word = |edge| regex(format!("{start}({lead}{edge})?{}({edge}|$)", pattern(text)));
            let (test, proof) = (word(POSSIBLE_BOUNDARY), Some(word(CERTAIN_BOUNDARY)));
            return Ok(Self { test, proof, uses_regex: true });
        }
        Ok(match template {
            _ if template.takes_word() && text.chars().count() == 1 => {
                return Err("Sieve cannot tell whether this character stands alone");
            }
            SubjectContains if !folds => with_regex(anywhere()),
            ToHas | CcHas | RecipientHas => with_regex(anywhere()),
            _ if !folds => return Err("Sieve cannot ignore the case of letters beyond ASCII here"),
            _ if template.takes_word() || *template == SubjectContains => {
                plain(format!("header :contains {headers} {}", quote(text)))
            }
            _ if predicate.has_wildcard() => {
                plain(format!("address :matches {headers} {}", quote(&escape(text, "\\?"))))
            }
            ListIs => {
                let id = escape(text, "\\*?");
                plain(format!(
                    "header :matches {headers} {}",
                    string_list(&[&format!("*<{id}>"), &id])
                ))
            }
            DomainUnder => {
                let domain = escape(text, "\\*?");
                plain(format!(
                    "address :domain :matches {headers} {}",
                    string_list(&[&domain, &format!("*.{domain}")])
                ))
            }
            DomainIs => plain(format!("address :domain :is {headers} {}", quote(text))),
            _ if in_list => with_regex(join("allof", &[address(), anywhere()])),
            _ => plain(address()),
        })
    }
}

/// The upper case of a letter beyond ASCII.
fn capital(letter: char) -> Option<String> {
    let capital = letter.to_uppercase();
    let differs = !letter.is_ascii() && capital.len() == 1 && capital.clone().ne([letter]);
    differs.then(|| capital.collect())
}

/// A POSIX expression for `text` in any case.
fn pattern(text: &str) -> String {
    let either_case = |c: char| match capital(c) {
        Some(capital) => format!("({c}|{capital})"),
        None => escape(&c.to_string(), "\\.[()*+?{|^$"),
    };
    text.chars().map(either_case).collect()
}

fn string_list(strings: &[&str]) -> String {
    match strings {
        [only] => quote(only),
        _ => format!("[{}]", strings.iter().map(|text| quote(text)).collect::<Vec<_>>().join(", ")),
    }
}
