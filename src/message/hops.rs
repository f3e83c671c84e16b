//! The way that a message came, by its `Received` fields.

use std::net::IpAddr;

use super::fields::{Field, without_comments};
use super::organisation;

const MAX_OWN_HOPS: usize = 8;

pub struct Hops {
    /// The place among the fields of the hop that took the message from the internet.
    pub border: usize,
    /// Who handled it since.
    pub organisations: Vec<String>,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// No server handed it over: a client saved it, or a program delivered it.
    Unsent,
    OwnNetwork,
    Login,
    Outside,
}

impl Hops {
    pub fn read(fields: &[Field]) -> Self {
        let (mut border, mut organisations, mut origin) = (None, Vec::new(), Origin::Unsent);
        for (place, field) in
            fields.iter().enumerate().filter(|(_, field)| field.name == "received")
        {
            let hop = field.lower_case();
            let plain = without_comments(&hop);
            // The first word after `from` is the sender's choice, and could be "by".
            let skipped = if plain.starts_with("from") { 2 } else { 0 };
            let after = |keyword| {
                plain
                    .split([' ', ';'])
                    .filter(|it| !it.is_empty())
                    .skip(skipped)
                    .skip_while(|&word| word != keyword)
                    .nth(1)
            };
            let protocol = after("with").unwrap_or_default();
            if border.is_none() {
                organisations.extend(after("by").map(|host| organisation(host).to_owned()));
            }
            // A collector such as fetchmail takes mail from the owner's provider, whose verdicts count.
            let is_handed_on =
                skipped == 0 || ["pop", "imap", "lmtp"].iter().any(|it| protocol.starts_with(it));
            let addresses = Vec::from_iter(hop.split(['[', ']', '(', ')']).filter_map(address));
            let is_public = !is_handed_on && addresses.iter().any(is_public);
            // RFC 3848.
            if !is_handed_on
                && border.is_none()
                && matches!(protocol, "esmtpa" | "esmtpsa" | "utf8smtpa" | "utf8smtpsa")
            {
                origin = Origin::Login;
            } else if is_public || (!is_handed_on && addresses.is_empty() && protocol != "local") {
                origin = Origin::Outside;
            } else if !is_handed_on && origin == Origin::Unsent {
                origin = Origin::OwnNetwork;
            }
            if is_public || organisations.len() >= MAX_OWN_HOPS {
                border.get_or_insert(place);
            }
            if origin == Origin::Outside && border.is_some() {
                break;
            }
        }
        Self { border: border.unwrap_or(fields.len()), organisations, origin }
    }
}

fn address(text: &str) -> Option<IpAddr> {
    let text = text.trim_start_matches("ipv6:");
    text.parse().ok().or_else(|| Some(text.parse::<std::net::SocketAddr>().ok()?.ip()))
}

fn is_public(address: &IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(ip) => {
            // 100.64.0.0/10 (RFC 6598), as in a Tailscale network.
            let is_shared = matches!(ip.octets(), [100, 64..128, ..]);
            !(ip.is_loopback() || ip.is_private() || ip.is_link_local() || is_shared)
        }
        IpAddr::V6(ip) => !(ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local()),
    }
}
