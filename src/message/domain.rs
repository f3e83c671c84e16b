//! Host names.

use super::unicode::composed;

/// The part of a host name that one party registered, by the public suffix list.
pub fn organisation(host: &str) -> &str {
    let host = host.trim_end_matches('.');
    psl::domain_str(host).unwrap_or(host)
}

/// A lower-cased address or host name, with an international domain as DNS spells it (UTS #46).
pub fn with_ascii_domain(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let (user, domain) = text.split_at(text.rfind('@').map_or(0, |at| at + 1));
    let ascii = idna::domain_to_ascii_cow(domain.as_bytes(), idna::AsciiDenyList::URL);
    composed(user).into_owned() + ascii.as_deref().unwrap_or(domain)
}

/// The host that a lower-cased link leads to, or that a reader would take it to lead to.
pub(super) fn link_host(link: &str) -> Option<&str> {
    let link = link.trim();
    let rest = link
        .strip_prefix("https://")
        .or_else(|| link.strip_prefix("http://"))
        .or_else(|| link.starts_with("www.").then_some(link))?;
    let authority = rest.split(|c: char| c.is_whitespace() || "/\\?#".contains(c)).next()?;
    let host = authority.rsplit('@').next()?.split(':').next()?;
    (!host.is_empty()).then_some(host)
}
