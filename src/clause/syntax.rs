//! Clauses to text and back.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

use icu_properties::CodePointMapData;
use icu_properties::props::{EastAsianWidth, GeneralCategory};

use super::meaning::meant;
use super::{Clause, Literal, Predicate, Template};
use crate::message::Words;
use crate::text::printable;

/// Quotes that keyboards and word processors make, each with those that may close it.
const QUOTES: [(char, &str); 6] =
    [('\'', "'"), ('“', "”\""), ('”', "”"), ('„', "“”"), ('‘', "’"), ('«', "»")];

/// Shown as the problem, the clause, and a caret under the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem} at column {column}\n  {clause}\n  {}^", " ".repeat(width_before(clause, *column)))]
pub struct SyntaxError {
    pub problem: String,
    /// In characters, from 1.
    pub column: usize,
    clause: String,
}

/// How many cells of a terminal the characters before this column fill.
fn width_before(clause: &str, column: usize) -> usize {
    let width = |c| match CodePointMapData::<EastAsianWidth>::new().get(c) {
        _ if CodePointMapData::<GeneralCategory>::new().get(c)
            == GeneralCategory::NonspacingMark =>
        {
            0
        }
        EastAsianWidth::Wide | EastAsianWidth::Fullwidth => 2,
        _ => 1,
    };
    clause.chars().take(column - 1).map(width).sum()
}

impl Clause {
    /// The clause with the words of subjects and bodies left out.
    pub fn discreet(&self) -> String {
        let mut clause = self.clone();
        for Literal { predicate, .. } in &mut clause.literals {
            if predicate.template.quotes_content() {
                predicate.text = "…".into();
            }
        }
        clause.to_string()
    }
}

impl Display for Clause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, literal) in self.literals.iter().enumerate() {
            let and = if place > 0 { " and " } else { "" };
            let not = if literal.negated { "not " } else { "" };
            write!(out, "{and}{not}{}", literal.predicate)?;
        }
        Ok(())
    }
}

impl Display for Predicate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (field, verb) = self.template.spelling();
        write!(out, "{field} {verb} \"")?;
        for c in self.text.chars() {
            if matches!(c, '"' | '\\') {
                write!(out, "\\{c}")?;
            } else if c.is_ascii_graphic() || printable(c.encode_utf8(&mut [0; 4])).starts_with(c) {
                out.write_char(c)?;
            } else {
                write!(out, "{}", c.escape_unicode())?;
            }
        }
        out.write_char('"')
    }
}

impl FromStr for Clause {
    type Err = SyntaxError;

    fn from_str(source: &str) -> Result<Self, SyntaxError> {
        Self::read(source, false)
    }
}

impl Clause {
    /// Reads what the owner typed, taking it as it was plainly meant. `parse` reads what was stored.
    pub fn typed(source: &str) -> Result<Self, SyntaxError> {
        Self::read(source, true)
    }

    fn read(source: &str, typed: bool) -> Result<Self, SyntaxError> {
        let mut parser = Parser { source, rest: source.trim_start(), typed };
        let mut clause = Self { literals: parser.literals()? };
        while !parser.rest.is_empty() {
            if !parser.accept("and") {
                return Err(parser.error(match parser.peek().eq_ignore_ascii_case("or") {
                    true => "a clause has no `or`; add the alternative as another clause",
                    false => "expected `and` or the end",
                }));
            }
            clause.literals.extend(parser.literals()?);
        }
        if clause.required().next().is_none() {
            parser.rest = source.trim_start();
            return Err(parser.error("a clause needs one test without `not`"));
        }
        Ok(clause)
    }
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    typed: bool,
}

impl<'a> Parser<'a> {
    fn literals(&mut self) -> Result<Vec<Literal>, SyntaxError> {
        let negated = self.accept("not");
        let field = self.one_of(Template::ALL.map(|template| template.spelling().0).to_vec())?;
        let fitting = Template::ALL.into_iter().filter(|template| template.spelling().0 == field);
        let verbs = fitting.clone().map(|template| template.spelling().1).collect();
        let Some(template) = fitting.into_iter().find(|one| self.accept(one.spelling().1)) else {
            return Err(self.expected(verbs));
        };
        let start = *self;
        let mut text = self.text()?;
        if text.is_empty() {
            return Err(start.error("expected the text to look for"));
        }
        if self.typed {
            let predicates = meant(template, &text).map_err(|problem| start.error(&problem))?;
            if negated && predicates.len() > 1 {
                return Err(start.error("after `not`, give an address or one word"));
            }
            return Ok(predicates
                .into_iter()
                .map(|predicate| Literal { negated, predicate })
                .collect());
        }
        if template.takes_word() {
            let words = Words::of(&text);
            let Some(word) = words.iter().next().filter(|_| words.len() == 1) else {
                return Err(start.error(
                    "`has` takes one word; join several with `and`, or use `subject contains`",
                ));
            };
            text = word.text.to_owned();
        } else {
            text = template.spelled(&text.to_lowercase());
        }
        Ok(vec![Literal { negated, predicate: Predicate { template, text } }])
    }

    fn text(&mut self) -> Result<String, SyntaxError> {
        let start = *self;
        let pair = QUOTES.iter().find(|(opening, _)| self.typed && self.rest.starts_with(*opening));
        if let Some((opening, closing)) = pair {
            let inner = &self.rest[opening.len_utf8()..];
            // An apostrophe within a word closes nothing.
            let closes = |&(at, quote): &(usize, &str)| {
                inner[at + quote.len()..].chars().next().is_none_or(char::is_whitespace)
            };
            let end = inner.match_indices(|c| closing.contains(c)).find(closes);
            let (end, quote) = end.ok_or_else(|| start.error("this quote is never closed"))?;
            self.rest = inner[end + quote.len()..].trim_start();
            return Ok(inner[..end].to_owned());
        }
        let Some(quoted) = self.rest.strip_prefix('"') else {
            let bare = self.peek();
            self.skip(bare.len());
            return Ok(bare.to_owned());
        };
        self.rest = quoted;
        let mut text = String::new();
        loop {
            let stop = self.rest.find(['"', '\\']);
            let stop = stop.ok_or_else(|| start.error("this quote is never closed"))?;
            text.push_str(&self.rest[..stop]);
            self.rest = &self.rest[stop..];
            if self.rest.starts_with('"') {
                self.skip(1);
                return Ok(text);
            }
            let (c, rest) = unescape(&self.rest[1..])
                .ok_or_else(|| self.error(r#"expected \", \\ or \u{hex}"#))?;
            text.push(c);
            self.rest = rest;
        }
    }

    fn one_of(&mut self, keywords: Vec<&'static str>) -> Result<&'static str, SyntaxError> {
        let found = keywords.iter().copied().find(|keyword| self.accept(keyword));
        found.ok_or_else(|| self.expected(keywords))
    }

    fn expected(&self, mut keywords: Vec<&str>) -> SyntaxError {
        keywords.sort_unstable();
        keywords.dedup();
        self.error(&match keywords.len() {
            ..=2 => format!("expected `{}`", keywords.join("` or `")),
            _ => format!("expected one of {}", keywords.join(", ")),
        })
    }

    fn accept(&mut self, keyword: &str) -> bool {
        let found = self.peek().eq_ignore_ascii_case(keyword);
        if found {
            self.skip(keyword.len());
        }
        found
    }

    fn peek(&self) -> &'a str {
        self.rest.split(|c: char| c.is_whitespace() || c == '"').next().unwrap_or_default()
    }

    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    fn error(&self, problem: &str) -> SyntaxError {
        let column = self.source[..self.source.len() - self.rest.len()].chars().count() + 1;
        SyntaxError { problem: problem.to_owned(), column, clause: printable(self.source) }
    }
}

/// Reads what follows a backslash.
fn unescape(text: &str) -> Option<(char, &str)> {
    if let Some(rest) = text.strip_prefix(['"', '\\']) {
        return Some((text.chars().next()?, rest));
    }
    let (hex, rest) = text.strip_prefix("u{")?.split_once('}')?;
    Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, rest))
}
