//! Gmail's filter XML: an Atom feed with one search query for each clause.

use super::{Inexpressible, TrustedClause, Writer};
use crate::clause::{Clause, Literal, Template};

/// Gmail refuses a filter much longer than this.
const MAX_QUERY_BYTES: usize = 1500;

#[derive(Default)]
pub(super) struct Feed {
    entries: String,
    earlier: Vec<Earlier>,
}

struct Earlier {
    folder: String,
    clause: Clause,
    query: String,
}

impl Writer for Feed {
    fn can_test(&self, literal: &Literal) -> bool {
        search_term(literal).is_ok()
    }

    fn add(&mut self, entry: &TrustedClause) -> Result<(), Inexpressible> {
        let own =
            entry.clause.literals.iter().map(search_term).collect::<Result<Vec<_>, _>>()?.join(" ");
        // Gmail applies every filter that matches, so the order is written into each query.
        let mut query = own.clone();
        for earlier in &self.earlier {
            if earlier.folder != entry.folder.name && may_overlap(&earlier.clause, &entry.clause) {
                query += &format!(" -({})", earlier.query);
            }
        }
        self.earlier.push(Earlier {
            folder: entry.folder.name.clone(),
            clause: entry.clause.clone(),
            query: own,
        });
        if entry.folder.is_inbox() {
            return Ok(());
        }
        if query.len() > MAX_QUERY_BYTES {
            return Err("with the clauses that go before it, it is too long for a Gmail filter");
        }
        self.entries += "  <entry>\n    <category term='filter'/>\n    <title>Mail Filter</title>\n    <content/>\n";
        for (name, value) in [
            ("hasTheWord", &*query),
            ("label", &entry.folder.server_name),
            ("shouldArchive", "true"),
        ] {
            self.entries +=
                &format!("    <apps:property name='{name}' value='{}'/>\n", escape(value));
        }
        self.entries += "  </entry>\n";
        Ok(())
    }

    fn finish(&self) -> String {
        format!(
            "<?xml version='1.0' encoding='UTF-8'?>\n\
             <feed xmlns='http://www.w3.org/2005/Atom' xmlns:apps='http://schemas.google.com/apps/2006'>\n  \
             <title>Mail Filters</title>\n{}</feed>\n",
            self.entries
        )
    }
}

fn search_term(literal: &Literal) -> Result<String, Inexpressible> {
    let text = &literal.predicate.text;
    let term = match literal.predicate.template {
        Template::ListIs => format!("list:\"{text}\""),
        Template::FromIs => format!("from:\"{text}\""),
        Template::CcIs => format!("cc:\"{text}\""),
        Template::RecipientIs => format!("{{to:\"{text}\" cc:\"{text}\"}}"),
        Template::DeliveredToIs => format!("deliveredto:\"{text}\""),
        Template::MessageHas => "has:attachment".into(),
        Template::ToIs => return Err("Gmail's to: also finds other recipients"),
        Template::DomainIs => return Err("Gmail cannot tell a domain from its subdomains"),
        Template::DomainUnder => return Err("Gmail also finds a domain within other addresses"),
        Template::HeaderHas | Template::SenderIs => return Err("Gmail has no such test"),
        Template::KindIs => return Err("Gmail cannot tell what kind of mail a message is"),
        _ => return Err("Gmail splits text into words in its own way"),
    };
    // A query has no escapes.
    if !text.chars().all(|c| c.is_alphanumeric() || "@.+-_'".contains(c)) {
        return Err("Gmail's search would ignore or obey the punctuation in it");
    }
    Ok(if literal.negated { format!("-{term}") } else { term })
}

/// A message has only one sender and one list.
fn may_overlap(a: &Clause, b: &Clause) -> bool {
    let mut exclusive =
        a.required().filter(|it| matches!(it.template, Template::FromIs | Template::ListIs));
    !exclusive.any(|one| {
        b.required().any(|other| one.template == other.template && one.text != other.text)
    })
}

fn escape(text: &str) -> String {
    let entities =
        [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("'", "&apos;"), ("\"", "&quot;")];
    entities.iter().fold(text.to_owned(), |text, (plain, entity)| text.replace(plain, entity))
}
