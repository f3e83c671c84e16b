//! What the owner's own server concluded about a message.
//!
//! A sender can write "pass" or "not spam" in any header, and a milter's real one may stand among
//! the sender's. So good news never outweighs bad, and the spam filter is told none.

use std::collections::BTreeSet;
use std::net::IpAddr;

use super::domain::organisation;
use super::fields::Field;
use super::headers::Signals;
use super::{Message, hash_text};

/// Exchange Online names no server in its results, and passes mail between public addresses.
const MICROSOFT: &str = "outlook.com";
const MAX_OWN_HOPS: usize = 8;

/// Whether a field carries some filter's opinion, which must not reach the learners as text.
pub(super) fn is_verdict(name: &str) -> bool {
    const PREFIXES: [&str; 9] = [
        "arc-",
        "received-spf",
        "x-bogosity",
        "x-forefront",
        "x-gm-",
        "x-ms-exchange",
        "x-virus",
        "x-amavis",
        "dkim-filter",
    ];
    ["spam", "authentication-results", "dmarc"].iter().any(|part| name.contains(part))
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

pub(super) fn read(fields: &[Field], message: &mut Message) {
    let (signals, sender) = (&mut message.signals, message.from.domain().map(organisation));
    if !fields.iter().any(|field| is_verdict(&field.name)) {
        return;
    }
    let (border, own_organisations) = own_hops(fields);
    // rspamd and spamass-milter append their fields, after all that the sender wrote.
    let authored = |name: &str| matches!(name, "received" | "from" | "subject" | "list-id");
    let last_authored = fields.iter().rposition(|field| authored(&field.name)).unwrap_or(0);
    let next_hop = (border + 1..fields.len()).find(|&at| fields[at].name == "received");
    let next_hop = next_hop.unwrap_or(fields.len());
    let mut passed = BTreeSet::new();
    let (mut vouched, mut doubted) = (false, false);
    for (place, field) in fields.iter().enumerate() {
        if field.name == "authentication-results" {
            let results = without_comments(&field.lower_case());
            // Gmail and OpenDMARC write below the `Received` of the hop that took the mail in.
            let author = organisation(reporting_server(&results));
            let is_own = place < border || own_organisations.iter().any(|own| own == author);
            // OpenDMARC may sign with any name, and a sender gains nothing by forging a failure.
            let is_upstream = author.contains('.')
                && fields.get(next_hop).is_some_and(|hop| hop.lower_case().contains(author));
            if is_own || (!is_upstream && (place < next_hop || place > last_authored)) {
                note_results(&results, signals);
            }
            if is_own {
                vouched |= results.split(';').any(|result| vouches_for(result, sender));
                passed.extend(results.split(';').filter_map(who_passed).map(str::to_owned));
                doubted |= results.contains("dmarc=none") && !results.contains("dkim=pass");
            }
        } else if place < border || place > last_authored || field.name.starts_with("x-ms-") {
            signals.server_says_spam |= says_spam(field);
        }
    }
    signals.dmarc_failure =
        signals.sender_forged.then(|| hash_text(&Vec::from_iter(passed).join(" ")));
    signals.authenticated = vouched && !doubted && !(signals.sender_forged || signals.spf_failed);
}

/// The organisation that a result is about.
fn subject_of(result: &str) -> Option<&str> {
    const PROPERTIES: [&str; 4] = ["header.from=", "header.d=", "header.i=", "smtp.mailfrom="];
    let mut words = result.split_whitespace();
    let subject = words.find_map(|word| PROPERTIES.iter().find_map(|name| word.strip_prefix(name)));
    subject?.rsplit('@').next().map(organisation)
}

fn who_passed(result: &str) -> Option<&str> {
    subject_of(result)
        .filter(|_| matches!(result.split_whitespace().next(), Some("spf=pass" | "dkim=pass")))
}

fn vouches_for(result: &str, sender: Option<&str>) -> bool {
    let subject = subject_of(result);
    match result.split_whitespace().next() {
        Some("dmarc=pass") => subject.is_none() || subject == sender,
        Some("dkim=pass") => subject.is_some() && subject == sender,
        _ => false,
    }
}

/// The place of the `Received` that took the message from the internet, and who handled it since.
fn own_hops(fields: &[Field]) -> (usize, Vec<String>) {
    let mut organisations = Vec::new();
    for (place, field) in fields.iter().enumerate().filter(|(_, field)| field.name == "received") {
        let hop = field.lower_case();
        let plain = without_comments(&hop);
        // The first word after `from` is the sender's choice, and could be "by".
        let skipped = if plain.starts_with("from") { 2 } else { 0 };
        let receiver =
            plain.split_whitespace().skip(skipped).skip_while(|&word| word != "by").nth(1);
        organisations
            .extend(receiver.map(|host| organisation(host.trim_end_matches(';')).to_owned()));
        let from_outside = skipped > 0 && hop.split(['[', ']', '(', ')']).any(is_public_address);
        if from_outside || organisations.len() >= MAX_OWN_HOPS {
            return (place, organisations);
        }
    }
    (fields.len(), organisations)
}

fn is_public_address(text: &str) -> bool {
    match text.trim_start_matches("ipv6:").parse() {
        Ok(IpAddr::V4(ip)) => {
            // 100.64.0.0/10 (RFC 6598), as in a Tailscale network.
            let is_shared = matches!(ip.octets(), [100, 64..128, ..]);
            !(ip.is_loopback() || ip.is_private() || ip.is_link_local() || is_shared)
        }
        Ok(IpAddr::V6(ip)) => {
            !(ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local())
        }
        Err(_) => false,
    }
}

/// The authserv-id of RFC 8601 section 2.2.
fn reporting_server(results: &str) -> &str {
    let first = results.split([';', ' ']).find(|word| !word.is_empty()).unwrap_or("");
    if first.contains('=') { MICROSOFT } else { first }
}

fn note_results(results: &str, signals: &mut Signals) {
    let outcomes = || results.split(';').filter_map(|result| result.split_whitespace().next());
    let has = |outcome| outcomes().any(|found| found == outcome);
    // Stalwart says "none" when neither SPF nor DKIM passed, and still names the domain's policy.
    let is_enforced = |result: &str| {
        let mut words = result.split_whitespace();
        words.next() == Some("dmarc=none")
            && words.any(|it| matches!(it, "policy.dmarc=reject" | "policy.dmarc=quarantine"))
    };
    signals.sender_forged |= has("dmarc=fail") || results.split(';').any(is_enforced);
    // Forwarding breaks SPF and lists break DKIM; either is enough for DMARC.
    if !has("dmarc=pass") {
        signals.spf_failed |= has("spf=fail") || has("spf=softfail");
        signals.dkim_failed |= has("dkim=fail") && !has("dkim=pass");
    }
}

fn says_spam(field: &Field) -> bool {
    let starts = |prefix| field.lower_case().starts_with(prefix);
    match field.name.as_str() {
        "x-spam" | "x-spam-flag" | "x-spam-status" => starts("yes"),
        "x-spamd-result" => starts("default: true"),
        "x-rspamd-action" => starts("add header") || starts("rewrite subject"),
        "x-bogosity" => starts("spam"),
        "x-ms-exchange-organization-scl" => {
            field.lower_case().parse().is_ok_and(|level: u8| level >= 5)
        }
        _ => false,
    }
}

/// Drops comments and quoted strings, which hold text of the sender's choosing, and unfolds.
fn without_comments(value: &str) -> String {
    let mut plain = String::with_capacity(value.len());
    let (mut depth, mut quoted) = (0_usize, false);
    let mut chars = value.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '"' if depth == 0 => quoted = !quoted,
            _ if quoted => {}
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            _ => plain.push(if c.is_whitespace() { ' ' } else { c }),
        }
    }
    // A sender's stray bracket, echoed by the server, must not swallow the failures after it.
    if depth > 0 || quoted { value.replace("=pass", "") } else { plain }
}
