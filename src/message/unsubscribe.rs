//! The address in `List-Unsubscribe` (RFC 2369), made fit to hand to a browser or a mail client.

use url::Url;

use super::{fields, without_carriage_returns};

const MAX_BYTES: usize = 2000;
const PRIVATE_ENDINGS: [&str; 6] = ["local", "localhost", "internal", "lan", "home", "arpa"];

/// An https address if there is one, else a mailto address. It is all printable ASCII.
pub fn unsubscribe_address(raw: &[u8]) -> Option<String> {
    let raw = without_carriage_returns(raw);
    let (fields, _) = fields::split(&raw);
    let mut offers = fields.iter().filter(|field| field.name == "list-unsubscribe");
    // A second field may have been added to signed mail on its way.
    let offer = offers.next().filter(|_| offers.next().is_none())?;
    // White space between the brackets is to be ignored (RFC 2369 §2).
    let text = offer.text().replace(char::is_whitespace, "");
    let urls =
        text.split('<').skip(1).filter_map(|piece| Url::parse(piece.split_once('>')?.0).ok());
    let urls: Vec<_> = urls.filter(|url| url.as_str().len() <= MAX_BYTES).collect();
    urls.iter().find_map(web_page).or_else(|| urls.iter().find_map(letter))
}

/// It must name a public site, and nothing that could pass for another's name.
fn web_page(url: &Url) -> Option<String> {
    let is_public = |domain: &str| {
        let ending = domain.trim_end_matches('.').rsplit_once('.');
        ending.is_some_and(|(_, ending)| !PRIVATE_ENDINGS.contains(&ending))
    };
    let is_plain = url.username().is_empty() && url.password().is_none();
    (url.scheme() == "https" && is_plain && is_public(url.domain()?)).then(|| url.to_string())
}

/// To one recipient, with a subject and a body only: other fields can send copies and attach files (RFC 6068 §7).
fn letter(url: &Url) -> Option<String> {
    let is_plain = |part: &str| {
        !part.is_empty()
            && part.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.+=".contains(&it))
    };
    let to = url.path().replace("%40", "@").replace("%2B", "+").replace("%3D", "=");
    let (user, domain) = to.split_once('@')?;
    let is_harmless = |field: &&str| {
        let field = field.to_ascii_lowercase();
        let has_line_break = field.contains("%0a") || field.contains("%0d");
        field.starts_with("body=") || (field.starts_with("subject=") && !has_line_break)
    };
    let kept: Vec<_> = url.query().unwrap_or_default().split('&').filter(is_harmless).collect();
    let query = if kept.is_empty() { String::new() } else { format!("?{}", kept.join("&")) };
    (url.scheme() == "mailto" && is_plain(user) && is_plain(domain))
        .then(|| format!("mailto:{to}{query}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offered(value: &str) -> Option<String> {
        unsubscribe_address(format!("List-Unsubscribe: {value}\r\n\r\nbody").as_bytes())
    }

    #[test]
    fn https_comes_first_and_a_letter_goes_to_one_address() {
        for (value, expected) in [
            ("<mailto:x@a.org>,\r\n <https://a.org/u?\r\n id=1>", "https://a.org/u?id=1"),
            ("<http://a.org/u>, <MAILTO:x+1@a.org>", "mailto:x+1@a.org"),
            ("<mailto:x@a.org?bcc=y@b.org&Subject=bye&attach=/a>", "mailto:x@a.org?Subject=bye"),
            ("<mailto:x@a.org?subject=a%0D%0ABcc:y@b.org>", "mailto:x@a.org"),
        ] {
            assert_eq!(offered(value).as_deref(), Some(expected));
        }
    }

    #[test]
    fn nothing_else_is_handed_on() {
        for value in [
            "<javascript:alert(1)>",
            "<file:///notes>",
            "<https://bank.org@a.org/>",
            "<https://192.0.2.1/>",
            "<https://printer/>",
            "<https://printer.local/>",
            "<mailto:x@a.org,y@b.org>",
            "<mailto:?to=x@a.org>",
            "https://a.org/",
            "<https://a.org/>\r\nList-Unsubscribe: <https://b.org/>",
        ] {
            assert_eq!(offered(value), None, "{value}");
        }
    }

    #[test]
    fn whatever_is_handed_on_is_printable_and_of_an_allowed_scheme() {
        let pieces =
            "https://a.org/|mailto:x@a.org?body=|data:|<|>|\u{1b}[2J|\u{202e}|\"|%0a|#|&|\0|é| ";
        let pieces: Vec<_> = pieces.split('|').collect();
        let mut random = fastrand::Rng::with_seed(1);
        let mut value = || (0..5).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        let addresses: Vec<_> =
            (0..5000).filter_map(|_| offered(&format!("<{}>", value()))).collect();
        assert!(addresses.len() > 100);
        for address in addresses {
            assert!(address.starts_with("https://a.org/") || address.starts_with("mailto:x@a.org"));
            assert!(address.bytes().all(|it| it.is_ascii_graphic() && it != b'"'), "{address}");
        }
    }
}
