//! Thunderbird's `msgFilterRules.dat`, as `nsMsgFilterList.cpp` and `nsMsgSearchTerm.cpp` read it.

use super::{Account, DELIVERY_HEADERS, Folder, Inexpressible, SPAM_MARKS, TrustedClause, Writer};
use crate::clause::{Literal, Template};
use crate::flags::SIEVE_KEYWORD;

const MAX_FILTERS_PER_CLAUSE: usize = 8;
const TRAILING_BACKSLASH: Inexpressible = "Thunderbird cannot read back this final backslash";

pub(super) struct Filters<'a> {
    account: &'a Account,
    text: String,
}

impl<'a> Filters<'a> {
    pub fn new(account: &'a Account) -> Self {
        let mut filters = Self { account, text: "version=\"9\"\nlogging=\"no\"\n".into() };
        let marks =
            SPAM_MARKS.map(|(header, start)| format!("OR (\"{header}\",begins with,{start})"));
        filters.push("spam is not filed", &[("action", "Stop execution")], &marks.join(" "));
        filters
    }

    fn push(&mut self, name: &str, actions: &[(&str, &str)], condition: &str) {
        // 17 is for new mail and for running by hand.
        let head = [("name", &*format!("mailroost: {name}")), ("enabled", "yes"), ("type", "17")];
        for (key, value) in head.iter().chain(actions).chain(&[("condition", condition)]) {
            self.text += &format!("{key}=\"{}\"\n", escape_value(value));
        }
    }

    /// The path is the server's name with `/` between levels, and is not percent-encoded.
    fn uri(&self, folder: &Folder) -> Result<String, Inexpressible> {
        let name = if self.account.utf8_names { &folder.server_name } else { &folder.wire_name };
        let path = match folder.delimiter.filter(|&delimiter| delimiter != '/') {
            Some(delimiter) => name.replace('^', "^^").replace('/', "^").replace(delimiter, "/"),
            None => name.clone(),
        };
        if path.ends_with('\\') {
            return Err(TRAILING_BACKSLASH);
        }
        let username: String =
            form_urlencoded::byte_serialize(self.account.username.as_bytes()).collect();
        Ok(format!("imap://{}@{}/{path}", username.replace('+', "%20"), self.account.host))
    }
}

impl Writer for Filters<'_> {
    fn can_test(&self, literal: &Literal) -> bool {
        alternatives(literal).is_ok()
    }

    fn add(&mut self, entry: &TrustedClause) -> Result<(), Inexpressible> {
        // A filter is all AND or all OR, so each choice among alternatives becomes a filter.
        let mut conditions = vec![String::new()];
        for literal in &entry.clause.literals {
            let alternatives = alternatives(literal)?;
            let extend = |before: &String| {
                alternatives.iter().map(|terms| format!("{before}{terms}")).collect::<Vec<_>>()
            };
            conditions = conditions.iter().flat_map(extend).collect();
            if conditions.len() > MAX_FILTERS_PER_CLAUSE {
                return Err("it would take too many of Thunderbird's filters");
            }
        }
        let guard = match entry.clause.rests_on_sender() {
            true => term("\"Authentication-Results\"", "doesn't contain", "dmarc=fail")?,
            false => String::new(),
        };
        let (uri, tag) = (self.uri(entry.folder)?, SIEVE_KEYWORD.to_lowercase());
        let actions: &[_] = match entry.folder.is_inbox() {
            true => &[("action", "Stop execution")],
            false => &[
                ("action", "AddTag"),
                ("actionValue", &tag),
                ("action", "Move to folder"),
                ("actionValue", &uri),
            ],
        };
        for condition in conditions {
            let name = format!("{}: {}", entry.folder.name, entry.clause);
            self.push(&name, actions, (condition + &guard).trim_start());
        }
        Ok(())
    }

    fn finish(&self) -> String {
        self.text.clone()
    }
}

/// The literal holds when all the terms of any one alternative do.
fn alternatives(literal: &Literal) -> Result<Vec<String>, Inexpressible> {
    let text = &literal.predicate.text;
    let (is, contains) =
        if literal.negated { ("isn't", "doesn't contain") } else { ("is", "contains") };
    let only = match literal.predicate.template {
        _ if literal.predicate.has_wildcard() => Err("Thunderbird has no wildcards"),
        Template::MessageHas => term("has attachment status", is, "true"),
        Template::ListIs => term("\"List-Id\"", contains, &format!("<{text}>")),
        Template::FromIs => term("from", is, text),
        Template::DomainIs | Template::DomainUnder if literal.negated => {
            Err("Thunderbird has no \"does not end with\"")
        }
        Template::DomainIs => term("from", "ends with", &format!("@{text}")),
        Template::DomainUnder => {
            return ["@", "."]
                .iter()
                .map(|edge| term("from", "ends with", &format!("{edge}{text}")))
                .collect();
        }
        Template::HeaderHas => match text.split_once(": ") {
            _ if text
                .split(':')
                .next()
                .is_some_and(|name| name.contains(['"', ',', '(', ')', '\\'])) =>
            {
                Err("Thunderbird cannot name this header")
            }
            Some((name, value)) => term(&format!("\"{name}\""), is, value),
            None => term(
                &format!("\"{text}\""),
                if literal.negated { "is empty" } else { "isn't empty" },
                "",
            ),
        },
        Template::SenderIs => Err("Thunderbird does not know whom mailroost knows"),
        Template::ToIs => term("to", is, text),
        Template::CcIs => term("cc", is, text),
        Template::RecipientIs => term("to or cc", is, text),
        Template::SubjectContains => term("subject", contains, text),
        Template::DeliveredToIs => {
            let terms =
                DELIVERY_HEADERS.iter().map(|header| term(&format!("\"{header}\""), is, text));
            let terms = terms.collect::<Result<Vec<_>, _>>()?;
            return Ok(if literal.negated { vec![terms.concat()] } else { terms });
        }
        Template::KindIs => Err("Thunderbird cannot tell what kind of mail a message is"),
        _ => Err("Thunderbird cannot look for a whole word"),
    };
    Ok(vec![only?])
}

fn term(attribute: &str, operator: &str, text: &str) -> Result<String, Inexpressible> {
    let quote = if text.contains(')') || text.starts_with([' ', '"']) { "\"" } else { "" };
    if !quote.is_empty() && text.ends_with('\\') {
        return Err(TRAILING_BACKSLASH);
    }
    Ok(format!(" AND ({attribute},{operator},{quote}{}{quote})", text.replace('"', "\\\"")))
}

/// Thunderbird reads two backslashes as one, and then takes the next character as it is.
fn escape_value(value: &str) -> String {
    let (mut escaped, mut characters) = (String::new(), value.chars());
    while let Some(c) = characters.next() {
        match c {
            '\\' => escaped.extend(['\\', '\\'].into_iter().chain(characters.next())),
            '"' => escaped += "\\\"",
            _ => escaped.push(c),
        }
    }
    escaped
}
