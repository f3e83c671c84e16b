//! Finds the IMAP server of a mail domain. Nothing secret is sent.

use std::time::Duration;

use anyhow::Result;

use super::dns::Resolver;
use super::providers::{self, Known};
use crate::config::{AccountConfig, Security};
use crate::imap::{self, Connection};
use crate::session;
use crate::text::printable;

const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

/// `base` with the likeliest server filled in: a known provider, else the first that greets securely.
pub fn discover(
    domain: &str,
    base: &AccountConfig,
    dns: &Resolver,
) -> Result<Option<AccountConfig>> {
    let at = |host: String, port, security| AccountConfig { host, port, security, ..base.clone() };
    let of_provider = |known: &Known| at(known.host.into(), None, Security::Tls);
    if let Some(known) = providers::by_domain(domain) {
        return Ok(Some(of_provider(known)));
    }
    // RFC 6186, with implicit TLS first as RFC 8314 §5.1 asks.
    let services = [("_imaps", Security::Tls), ("_imap", Security::Starttls)];
    let announced = services.into_iter().flat_map(|(service, security)| {
        let targets = dns.services(&format!("{service}._tcp.{domain}"));
        targets.into_iter().map(move |(host, port)| at(host, Some(port), security))
    });
    if let Some(found) = first_to_greet(announced)? {
        return Ok(Some(found));
    }
    if let Some(known) = dns.exchangers(domain).iter().find_map(|mx| providers::by_exchanger(mx)) {
        return Ok(Some(of_provider(known)));
    }
    let usual = ["imap.", "mail.", ""].into_iter().map(|prefix| format!("{prefix}{domain}"));
    first_to_greet(usual.filter(|host| dns.has_address(host)).flat_map(|host| {
        [Security::Tls, Security::Starttls].map(|security| at(host.clone(), None, security))
    }))
}

fn first_to_greet(
    candidates: impl Iterator<Item = AccountConfig>,
) -> Result<Option<AccountConfig>> {
    let runtime = session::runtime()?;
    for candidate in candidates {
        let probe = AccountConfig { timeout: PROBE_TIMEOUT, ..candidate.clone() };
        match runtime.block_on(Connection::greet(&probe)) {
            Ok(_) => return Ok(Some(candidate)),
            // Such as a private certificate, for which the owner has a remedy.
            Err(imap::Error::Setup(problem)) => eprintln!("Passed over: {}", printable(&problem)),
            Err(_) => {}
        }
    }
    Ok(None)
}
