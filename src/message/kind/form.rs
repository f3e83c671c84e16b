//! What a message's headers and structure say about its kind.

use super::Kind;
use crate::message::body::Body;
use crate::message::fields::Field;
use crate::message::{Address, Message, organisation};
use crate::text::clip;

/// A text with more distinct words is seldom an alert.
const LONG: usize = 150;
/// An alert that is missed costs more than a false one.
const ALERT_LEANING: f32 = 0.02;

const ROBOT_PARTS: [&str; 17] = [
    "reply",
    "notif",
    "newsletter",
    "mailer",
    "bounce",
    "alert",
    "automat",
    "daemon",
    "postmaster",
    "antwort",
    "repondre",
    "responder",
    "rispondere",
    "invoice",
    "receipt",
    "marketing",
    "feed",
];
#[rustfmt::skip]
const ROBOT_NAMES: &[&str] = &[
    "news", "root", "cron", "system", "bot", "admin", "announce", "updates", "digest", "orders",
    "order", "billing", "accounts", "account", "security", "offers", "deals", "promo", "shop", "store",
    "tickets", "booking", "bookings", "backup", "backups", "monitor", "monitoring", "status", "builds", "ci",
    "git",
];

/// The address is of the sort that nobody writes from.
pub fn is_robot(email: &str) -> bool {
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

fn site(from: &Address) -> Option<&str> {
    organisation(from.domain()?).split('.').next()
}

/// Such as `Builders Ltd <hello@builders.example>`, and not `Gwen at Builders <gwen@builders.example>`.
fn bears_site_name(from: &Address) -> bool {
    let (name, local) =
        (from.name.to_lowercase(), from.email.split('@').next().unwrap_or_default());
    let first_word = name.split(' ').next().unwrap_or_default();
    site(from).is_some_and(|site| {
        name.replace(' ', "").contains(clip(site, 5))
            && (site.starts_with(clip(first_word, 5)) || !local.contains(first_word))
    })
}

#[derive(Default)]
pub struct Form {
    bounce: bool,
    calendar: bool,
    /// Its list takes posts from its members.
    takes_posts: bool,
    /// It has other headers of list software.
    list_software: bool,
    unsubscribe: bool,
    /// `Auto-Submitted`, which mailshots do not use.
    generated: bool,
    /// It names the mail client that a person wrote it in.
    mail_client: bool,
}

impl Form {
    pub fn read(fields: &[Field], body: &Body) -> Self {
        const CLIENTS: [&str; 7] =
            ["outlook", "apple mail", "iphone mail", "ipad mail", "evolution", "claws", "the bat"];
        let mut form = Self {
            bounce: body.has_delivery_status,
            calendar: body.has_invitation,
            ..Self::default()
        };
        for field in fields {
            let has = |text| field.lower_case().contains(text);
            match field.name.as_str() {
                "x-failed-recipients" => form.bounce = true,
                "list-post" => form.takes_posts |= has("mailto:"),
                "precedence" => form.list_software |= has("list"),
                "mailing-list" | "x-mailing-list" | "x-beenthere" => form.takes_posts = true,
                "list-unsubscribe" => form.unsubscribe = true,
                "auto-submitted" => form.generated = has("auto"),
                "user-agent" => form.mail_client = true,
                "x-mailer" => form.mail_client |= CLIENTS.into_iter().any(has),
                _ => {}
            }
        }
        form
    }

    /// It has no header of a machine's, but an organisation sends it as itself.
    pub(in crate::message) fn is_impersonal(&self, message: &Message) -> bool {
        let is_mailshot = message.signals.html_only && message.signals.plainly_routine;
        message.kind != Kind::Personal
            && !message.is_reply()
            && !self.mail_client
            && (is_mailshot || bears_site_name(&message.from))
    }

    pub(super) fn settles(&self, message: &Message) -> Option<Kind> {
        let sender = &message.from.email;
        let (listed, is_reply) = (message.list_id.is_some(), message.is_reply());
        // A list's members may have any address, but forges and mailshots name their list too.
        let by_member =
            !is_robot(sender) || (self.mail_client && (self.takes_posts || self.list_software));
        let is_own_list = site(&message.from)
            .zip(message.list_id.as_deref())
            .is_some_and(|(site, list)| list.contains(site))
            && bears_site_name(&message.from);
        let is_mailshot = is_own_list && !is_reply && !self.mail_client;
        let is_open = self.takes_posts
            || (!is_mailshot && (self.list_software || (listed && !self.unsubscribe)));
        if self.bounce || sender.starts_with("mailer-daemon") {
            Some(Kind::Failure)
        } else if self.calendar {
            Some(Kind::Invitation)
        } else if by_member && !self.generated && is_open && message.signals.bulk {
            Some(Kind::Discussion)
        } else if listed && is_reply {
            Some(Kind::Notification)
        } else {
            None
        }
    }

    /// What to add to the model's score for `kind`. The training mail has no headers, so these are stated.
    pub(super) fn leaning(&self, message: &Message, kind: Kind) -> f32 {
        let when = |holds: bool, weight: f32| if holds { weight } else { 0.0 };
        let notifies = message.from.email.contains("notif");
        let long = message.body_words.len() > LONG;
        match kind {
            Kind::Personal if message.signals.bulk || is_robot(&message.from.email) => -2.0,
            Kind::Personal
                if self.mail_client
                    || !message.ancestors.is_empty()
                    || bears_own_name(&message.from) =>
            {
                2.5
            }
            Kind::Personal => when(!message.signals.html_only, 0.5),
            Kind::Newsletter if self.generated => -0.3,
            Kind::Newsletter => {
                when(self.unsubscribe, if notifies { 0.15 } else { 0.65 }) + when(long, 0.45)
            }
            Kind::Receipt => when(long, 0.3),
            Kind::Notification => when(self.unsubscribe, 0.15),

            Kind::Code | Kind::Security | Kind::Failure => ALERT_LEANING,
            Kind::Discussion | Kind::Invitation => 0.0,
        }
    }
}
