//! What the owner's own server concluded about a message.
//!
//! A sender can write "pass" or "not spam" in any header, and a milter's real one may stand among
//! the sender's. So good news never outweighs bad, and the spam filter is told none.

use std::collections::BTreeSet;

use super::domain::organisation;
use super::fields::Field;
use super::fields::without_comments;
use super::headers::Signals;
use super::hops::{Hops, Origin};
use super::{Message, hash_text};
use serde::{Deserialize, Serialize};

/// Exchange Online names no server in its results, and passes mail between public addresses.
const MICROSOFT: &str = "outlook.com";

/// Where a server writes down its checks of the sender. Stored by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Witness {
    /// `Authentication-Results` (RFC 8601).
    Results,
    /// rspamd's `X-Spamd-Result`.
    Rspamd,
}

/// The outcome of one check, such as `dkim=pass`, and the organisation that it is about.
struct Check {
    outcome: String,
    about: Option<String>,
    /// It stands where the owner's own server writes.
    witness: Option<Witness>,
}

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
    let hops = Hops::read(fields);
    // rspamd and spamass-milter append their fields, after all that the sender wrote.
    let authored = |name: &str| matches!(name, "received" | "from" | "subject" | "list-id");
    let last_authored = fields.iter().rposition(|field| authored(&field.name)).unwrap_or(0);
    let next_hop = (hops.border + 1..fields.len())
        .find(|&at| fields[at].name == "received")
        .unwrap_or(fields.len());
    let (mut checks, mut by_rspamd, mut is_settled) = (Vec::new(), Vec::new(), false);
    for (place, field) in fields.iter().enumerate() {
        if field.name == "authentication-results" {
            let results = without_comments(&field.lower_case());
            // Gmail and OpenDMARC write below the `Received` of the hop that took the mail in.
            let author = organisation(reporting_server(&results));
            let is_own = place < hops.border || hops.organisations.iter().any(|own| own == author);
            is_settled |= place < hops.border && results.contains("dmarc=");
            // OpenDMARC may sign with any name, and a sender gains nothing by forging a failure.
            let is_upstream = author.contains('.')
                && fields.get(next_hop).is_some_and(|hop| hop.lower_case().contains(author));
            if is_own || (!is_upstream && (place < next_hop || place > last_authored)) {
                checks.extend(results.split(';').filter_map(|it| Check::of_result(it, is_own)));
            }
        } else if place < hops.border || place > last_authored || field.name.starts_with("x-ms-") {
            signals.server_says_spam |= says_spam(field);
            if field.name == "x-spamd-result" {
                by_rspamd = field.lower_case().split(';').flat_map(Check::of_symbol).collect();
            }
        }
    }
    // Only results that no sender can have written outrank rspamd's.
    checks.extend(by_rspamd.into_iter().filter(|_| !is_settled));
    conclude(&checks, sender, signals);
    // Behind a NAT, all mail comes from a private address.
    let is_foreign =
        signals.authenticated && !hops.organisations.iter().any(|own| Some(&**own) == sender);
    signals.local = match hops.origin {
        Origin::Unsent => checks.is_empty(),
        Origin::OwnNetwork => !is_foreign,
        Origin::Login => true,
        Origin::Outside => false,
    };
}

/// Some servers write one field for each method, so all are read together.
fn conclude(checks: &[Check], sender: Option<&str>, signals: &mut Signals) {
    let has = |outcome: &str| checks.iter().any(|it| it.outcome == outcome);
    let own = || checks.iter().filter(|it| it.witness.is_some());
    let passed = |outcome: &'static str| {
        own().filter(move |it| it.outcome == outcome).map(|it| it.about.as_deref())
    };
    let is_aligned =
        passed("dmarc=pass").any(|about| about.is_none() || about == sender) && !has("dmarc=none");
    signals.witness = own().find_map(|it| it.witness);
    signals.sender_forged = has("dmarc=fail");
    // Forwarding breaks SPF and lists break DKIM; either is enough for DMARC.
    signals.spf_failed = !is_aligned && (has("spf=fail") || has("spf=softfail"));
    signals.dkim_failed = !is_aligned && has("dkim=fail") && passed("dkim=pass").next().is_none();
    let others = BTreeSet::from_iter(passed("spf=pass").chain(passed("dkim=pass")).flatten());
    signals.dmarc_failure =
        signals.sender_forged.then(|| hash_text(&Vec::from_iter(others).join(" ")));
    let is_signed =
        passed("dkim=pass").any(|about| about.is_some() && about == sender) && !has("dkim=none");
    signals.authenticated =
        (is_aligned || is_signed) && !(signals.sender_forged || signals.spf_failed);
}

impl Check {
    fn of_result(result: &str, is_own: bool) -> Option<Self> {
        const PROPERTIES: [&str; 4] = ["header.from=", "header.d=", "header.i=", "smtp.mailfrom="];
        let mut words = result.split_whitespace();
        let outcome = words
            .next()
            .filter(|it| ["spf=", "dkim=", "dmarc="].iter().any(|method| it.starts_with(method)))?;
        // Stalwart says "none" when neither SPF nor DKIM passed, and still names the domain's policy.
        let is_enforced = outcome == "dmarc=none"
            && words
                .clone()
                .any(|it| matches!(it, "policy.dmarc=reject" | "policy.dmarc=quarantine"));
        let about =
            words.find_map(|word| PROPERTIES.iter().find_map(|name| word.strip_prefix(name)));
        Some(Self {
            outcome: if is_enforced { "dmarc=fail" } else { outcome }.to_owned(),
            about: about.and_then(|it| it.rsplit('@').next()).map(|it| organisation(it).to_owned()),
            witness: is_own.then_some(Witness::Results),
        })
    }

    /// Such as `r_dkim_allow(-0.20)[example.org:s=mail,example.net:s=s1]`.
    fn of_symbol(symbol: &str) -> Vec<Self> {
        let (name, rest) = symbol.trim().split_once('(').unwrap_or_default();
        let outcome = match name {
            "dmarc_policy_allow" | "dmarc_policy_allow_with_failures" => "dmarc=pass",
            "dmarc_policy_reject" | "dmarc_policy_quarantine" | "dmarc_policy_softfail" => {
                "dmarc=fail"
            }
            "dmarc_na" => "dmarc=none",
            "r_dkim_allow" => "dkim=pass",
            "r_dkim_na" => "dkim=none",
            "r_dkim_reject" => "dkim=fail",
            "r_spf_allow" => "spf=pass",
            "r_spf_fail" | "r_spf_softfail" => "spf=fail",
            _ => return Vec::new(),
        };
        let options = rest.split(['[', ']']).nth(1).unwrap_or_default();
        let domains = options.split(',').take(if name.starts_with("r_dkim") { 8 } else { 1 });
        let check = |option: &str| {
            let domain = option
                .split(':')
                .next()
                .map(str::trim)
                .filter(|it| it.contains('.') && !name.starts_with("r_spf"));
            Self {
                outcome: outcome.to_owned(),
                about: domain.map(|it| organisation(it).to_owned()),
                witness: Some(Witness::Rspamd),
            }
        };
        domains.map(check).collect()
    }
}

/// The authserv-id of RFC 8601 section 2.2.
fn reporting_server(results: &str) -> &str {
    let first = results.split([';', ' ']).find(|word| !word.is_empty()).unwrap_or("");
    if first.contains('=') { MICROSOFT } else { first }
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
