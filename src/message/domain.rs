//! Host names.

/// The part of a host name that one party registered, by the public suffix list.
pub fn organisation(host: &str) -> &str {
    let host = host.trim_end_matches('.');
    psl::domain_str(host).unwrap_or(host)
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
