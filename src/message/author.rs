//! Whether a person wrote a message. No header or address settles that, so it is one fitted judgement.

use std::sync::LazyLock;

use super::form::Form;
use super::{Address, Message, organisation};
use crate::fitted::Fitted;
use crate::text::clip;

/// `examples/fit_wording` fits it, on real letters with what forwarders add, against real and written machine mail.
pub static SHIPPED: LazyLock<Fitted> =
    LazyLock::new(|| Fitted::shipped(include_str!("author.json")));

pub const AUTHOR_CUES: [&str; 18] = [
    "bias",
    "wording",
    "generated",
    "open list",
    "other list",
    "unsubscribe",
    "bulk mailer",
    "robot address",
    "own name",
    "site name",
    "mail client",
    "reply",
    "html only",
    "several recipients",
    "own network",
    "gives reason",
    "links",
    "laid out",
];

/// More than a signature has.
const MANY_LINKS: usize = 8;

/// In the order of `AUTHOR_CUES`.
pub type AuthorCues = [f32; AUTHOR_CUES.len()];

/// `wording` is how much it reads like a person's.
pub(super) fn cues(message: &Message, form: &Form, wording: f32) -> AuthorCues {
    let (from, is_post) = (&message.from, form.is_post(message));
    let mut cues = [
        true,
        false,
        message.signals.generated,
        is_post,
        !is_post && message.list_id.is_some(),
        !is_post && form.unsubscribe,
        !is_post && form.bulk_mailer,
        is_robot(&from.email),
        bears_own_name(from),
        bears_site_name(from),
        form.mail_client,
        message.is_reply(),
        message.signals.html_only,
        message.to.len() + message.cc.len() > 1,
        message.signals.local && form.was_relayed,
        form.gives_reason,
        form.links >= MANY_LINKS,
        form.is_laid_out,
    ]
    .map(f32::from);
    cues[1] = wording;
    // People do write from billing@, but not from an address that takes no answer, unless it forwards for them.
    cues[7] += f32::from(
        from.email.replace(['-', '_', '.'], "").contains("noreply@")
            && message.behind_from.is_none(),
    );
    cues
}

#[rustfmt::skip]
const ROBOT_PARTS: &[&str] = &[
    "reply", "notif", "newsletter", "mailer", "bounce", "alert", "automat", "daemon", "postmaster",
    "antwort", "repondre", "responder", "rispondere", "invoice", "receipt", "marketing", "feed",
];
#[rustfmt::skip]
const ROBOT_NAMES: &[&str] = &[
    "news", "root", "cron", "system", "bot", "admin", "announce", "updates", "digest", "orders",
    "order", "billing", "accounts", "account", "security", "offers", "deals", "promo", "shop", "store",
    "tickets", "booking", "bookings", "backup", "backups", "monitor", "monitoring", "status", "builds", "ci",
    "git",
];

/// The address is of the sort that nobody writes from.
pub(super) fn is_robot(email: &str) -> bool {
    let local = email.split('@').next().unwrap_or_default();
    let is_name = |word: &str| ROBOT_NAMES.contains(&word);
    ROBOT_PARTS.iter().any(|part| local.contains(part)) || local.split(['-', '_', '+']).any(is_name)
}

/// Such as `Gwen Price <gprice@builders.example>`, and not `Builders Support <support@builders.example>`.
fn bears_own_name(from: &Address) -> bool {
    let (local, domain) = from.email.split_once('@').unwrap_or_default();
    let name = from.name.to_lowercase();
    let words = || name.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() >= 3);
    // An address spells an accented letter in its own way.
    let spells = |word: &str| {
        let matches_at = |at: usize| {
            word.chars()
                .zip(local.chars().skip(at).chain([' ']))
                .all(|(a, b)| a == b || (!a.is_ascii() && b != ' '))
        };
        (0..local.len()).any(matches_at)
    };
    words().any(|word| word.contains(|c: char| c.is_ascii()) && spells(word))
        && !words().any(|word| domain.contains(word))
}

pub(super) fn site(from: &Address) -> Option<&str> {
    organisation(from.domain()?).split('.').next()
}

/// Such as `Builders Ltd <hello@builders.example>`, and not `Gwen at Builders <gwen@builders.example>`.
pub(super) fn bears_site_name(from: &Address) -> bool {
    let (name, local) =
        (from.name.to_lowercase(), from.email.split('@').next().unwrap_or_default());
    let first_word = name.split(' ').next().unwrap_or_default();
    site(from).is_some_and(|site| {
        name.replace(' ', "").contains(clip(site, 5))
            && (site.starts_with(clip(first_word, 5)) || !local.contains(first_word))
    })
}

#[cfg(test)]
#[test]
fn the_shipped_weights_were_fitted_on_todays_cues() {
    assert_eq!(SHIPPED.names(), AUTHOR_CUES);
}
