//! What a typed test plainly means. One that could never match is refused.

use super::{Predicate, Template};
use crate::message::{Kind, Labels, VIA, Words, visible, with_ascii_domain};

/// All of the predicates must hold.
pub(super) fn meant(template: Template, typed: &str) -> Result<Vec<Predicate>, String> {
    use Template::*;
    let lower = visible(typed).to_lowercase();
    let text = lower.trim();
    // As a header has it: `Name <address>`.
    let bare =
        text.strip_suffix('>').and_then(|it| it.rsplit_once('<')).map_or(text, |it| it.1.trim());
    let bare = bare.strip_prefix("mailto:").unwrap_or(bare);
    let one = |template: Template, text: &str| {
        Ok(vec![Predicate { template, text: template.spelled(text) }])
    };
    let is_pattern =
        bare.split_once('@').is_some_and(|(user, domain)| !user.is_empty() && !domain.is_empty())
            && !bare.contains([' ', ',']);
    let is_address = is_pattern && !bare.contains('*');
    match template {
        _ if bare.is_empty() => Err("expected the text to look for".into()),
        FromIs | ToIs | CcIs | RecipientIs | DeliveredToIs if is_address => one(template, bare),
        FromHas | ToHas | CcHas | RecipientHas if is_address => one(
            Template::ALL
                .into_iter()
                .find(|it| it.spelling() == (template.spelling().0, "is"))
                .unwrap_or(template),
            bare,
        ),
        FromIs
            if bare.contains(['.', '@'])
                && !bare.contains(' ')
                && let Ok(domain) = domain(DomainIs, bare) =>
        {
            Ok(vec![domain])
        }
        FromIs if bare.contains(VIA) && bare.contains('@') => one(FromIs, bare),
        _ if template.takes_address() && is_pattern => one(template, bare),
        FromIs | ToIs | CcIs | RecipientIs if !bare.contains(['@', '*', ',']) => {
            let has = Template::ALL
                .into_iter()
                .find(|it| it.spelling() == (template.spelling().0, "has"));
            each_word(has.unwrap_or(template), bare)
        }
        FromIs | ToIs | CcIs | RecipientIs | DeliveredToIs => {
            Err("expected one whole address, such as news@example.org or ann+*@example.org".into())
        }
        DomainIs | DomainUnder => Ok(vec![domain(template, bare)?]),
        ListIs if bare.contains([' ', '*']) => {
            Err("expected what List-Id has between its angle brackets, such as dev.example.org"
                .into())
        }
        // A list's address and its identifier mostly differ in that alone.
        ListIs if is_address && text == bare => one(ListIs, &bare.replace('@', ".")),
        ListIs => one(ListIs, bare),
        SubjectHas if !is_one_word(text) => meant(SubjectContains, typed),
        SubjectContains if text.starts_with('*') || text.ends_with('*') => {
            meant(SubjectContains, text.trim_matches('*'))
        }
        SubjectContains => one(template, &lower),
        BodyHas if !is_one_word(text) => {
            Err("`body has` takes one word of two letters or more; join several with `and`".into())
        }
        SubjectHas | BodyHas | FromHas | ToHas | CcHas | RecipientHas => each_word(template, text),
        KindIs => match Kind::named(text).or(Kind::named(text.trim_end_matches('s'))) {
            Some(kind) => one(KindIs, kind.name()),
            None => Err(format!("expected `{}`", Kind::ALL.map(Kind::name).join("` or `"))),
        },
        SenderIs if matches!(text, "new" | "known") => one(SenderIs, text),
        SenderIs if is_address => one(FromIs, bare),
        SenderIs => Err("expected `new` or `known`".into()),
        MessageHas if text.trim_end_matches('s') == "attachment" => one(MessageHas, "attachment"),
        MessageHas => Err("expected `attachment`".into()),
        HeaderHas => one(HeaderHas, &label(text)?),
    }
}

fn is_one_word(text: &str) -> bool {
    Words::of(text).iter().map(|word| word.text).eq([text])
}

fn each_word(template: Template, text: &str) -> Result<Vec<Predicate>, String> {
    let words = Words::of(text);
    let all: Vec<_> =
        words.iter().map(|word| Predicate { template, text: word.text.into() }).collect();
    if all.is_empty() { Err("expected a word of two letters or more".into()) } else { Ok(all) }
}

fn domain(template: Template, text: &str) -> Result<Predicate, String> {
    let host = text.strip_prefix("*@").or(text.strip_prefix('@')).unwrap_or(text);
    let below = host.strip_prefix("*.").or(host.strip_prefix('.'));
    let (template, host) = below.map_or((template, host), |host| (Template::DomainUnder, host));
    let host = with_ascii_domain(host);
    if host.contains('@') {
        return Err(
            "this is an address; test it with `from is`, or give only what follows the @".into()
        );
    }
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    if !host.split('.').all(is_label) {
        return Err("expected a domain, such as example.org".into());
    }
    Ok(Predicate { template, text: host })
}

fn label(text: &str) -> Result<String, String> {
    let (name, value) =
        text.split_once(':').map_or((text, ""), |(name, value)| (name.trim(), value.trim()));
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_graphic()) {
        Err("expected a header's name, or its name and value, such as \"X-GitHub-Reason: mention\""
            .into())
    } else if !Labels::keeps(name) {
        Err(format!(
            "`header has` does not see {name}: it leaves out addresses, the subject, and what filters and clients add"
        ))
    } else if value.len() > Labels::MAX_VALUE_BYTES || !value.is_ascii() {
        Err(format!(
            "only values of up to {} ASCII characters can be tested",
            Labels::MAX_VALUE_BYTES
        ))
    } else {
        Ok(if value.is_empty() { name.into() } else { format!("{name}: {value}") })
    }
}
