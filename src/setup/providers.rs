//! Mail providers whose servers are known.

use crate::config::Provider;

pub struct Known {
    /// IMAP over TLS on port 993.
    pub host: &'static str,
    domains: &'static [&'static str],
    /// What the MX record of a domain that it hosts ends in.
    exchangers: &'static [&'static str],
    pub advice: &'static str,
    /// Where it takes no password at all.
    pub oauth: Option<Provider>,
}

const APP_PASSWORD: &str = "It takes an app password, made in the account's security settings.";
const ENABLE_IMAP: &str = "IMAP must be switched on in the account's settings.";

const fn known(
    host: &'static str,
    domains: &'static [&'static str],
    exchangers: &'static [&'static str],
    advice: &'static str,
) -> Known {
    Known { host, domains, exchangers, advice, oauth: None }
}

static KNOWN: [Known; 10] = [
    known(
        "imap.gmail.com",
        &["gmail.com", "googlemail.com"],
        &[".google.com", ".googlemail.com"],
        "It takes an app password, or OAuth2 with --oauth google.",
    ),
    Known {
        oauth: Some(Provider::Microsoft),
        ..known(
            "outlook.office365.com",
            &["outlook.com", "hotmail.com", "live.com", "msn.com"],
            &[".protection.outlook.com", ".mx.microsoft"],
            "It takes only OAuth2, for which you register an application with Microsoft.",
        )
    },
    known(
        "imap.fastmail.com",
        &["fastmail.com", "fastmail.fm"],
        &[".messagingengine.com"],
        APP_PASSWORD,
    ),
    known(
        "imap.mail.me.com",
        &["icloud.com", "me.com", "mac.com"],
        &[".mail.icloud.com"],
        APP_PASSWORD,
    ),
    known("imap.mail.yahoo.com", &["yahoo.com", "ymail.com"], &[], APP_PASSWORD),
    known("imap.aol.com", &["aol.com"], &[], APP_PASSWORD),
    known("imap.gmx.net", &["gmx.net", "gmx.de", "gmx.at", "gmx.ch"], &[], ENABLE_IMAP),
    known("imap.mailbox.org", &["mailbox.org"], &[".mailbox.org"], ""),
    known("imap.migadu.com", &[], &[".migadu.com"], ""),
    known("posteo.de", &["posteo.de", "posteo.net"], &[], ""),
];

pub fn by_domain(domain: &str) -> Option<&'static Known> {
    KNOWN.iter().find(|known| known.domains.contains(&domain))
}

pub fn by_exchanger(exchanger: &str) -> Option<&'static Known> {
    KNOWN.iter().find(|known| known.exchangers.iter().any(|end| exchanger.ends_with(end)))
}

pub fn by_host(host: &str) -> Option<&'static Known> {
    KNOWN.iter().find(|known| known.host.eq_ignore_ascii_case(host))
}
