//! What a message's headers and structure say about its kind.

use super::author::{bears_site_name, is_robot, site};
use super::body::Body;
use super::fields::Field;
use super::wording::{Scores, WORDED_KINDS};
use super::{Kind, Message};

/// A text with more distinct words is seldom an alert.
const LONG: usize = 150;

#[derive(Default)]
pub struct Form {
    bounce: bool,
    calendar: bool,
    /// Its list takes posts from its members.
    takes_posts: bool,
    /// It has other headers of list software.
    list_software: bool,
    pub unsubscribe: bool,
    /// Providers and forwarders stamp people's letters in this way too.
    pub bulk_mailer: bool,
    /// It names the mail client that a person wrote it in.
    pub mail_client: bool,
    /// A service says in a header why it wrote.
    pub gives_reason: bool,
    /// By more than the last step of delivery, which all mail takes.
    pub was_relayed: bool,
    pub links: usize,
    pub is_laid_out: bool,
}

impl Form {
    pub fn read(fields: &[Field], body: &Body) -> Self {
        const CLIENTS: [&str; 8] = [
            "outlook",
            "apple mail",
            "iphone mail",
            "ipad mail",
            "evolution",
            "claws",
            "the bat",
            "webmail",
        ];
        let mut form = Self {
            bounce: body.has_delivery_status,
            calendar: body.has_invitation,
            links: body.links,
            is_laid_out: body.tables >= 3,
            ..Self::default()
        };
        for field in fields {
            let has = |text| field.lower_case().contains(text);
            match field.name.as_str() {
                "x-failed-recipients" => form.bounce = true,
                "list-post" => form.takes_posts |= has("mailto:"),
                "precedence" if has("list") => form.list_software = true,
                "precedence" | "feedback-id" => form.bulk_mailer = true,
                "mailing-list" | "x-mailing-list" | "x-beenthere" => form.takes_posts = true,
                "list-unsubscribe" => form.unsubscribe = true,
                "received" => form.was_relayed |= !has("with lmtp"),
                "user-agent" => form.mail_client = true,
                "x-mailer" => form.mail_client |= CLIENTS.into_iter().any(has),
                name => form.gives_reason |= name.starts_with("x-") && name.ends_with("reason"),
            }
        }
        form
    }

    /// It came through a list that anyone may write to. Forges and mailshots name their list too.
    pub fn is_post(&self, message: &Message) -> bool {
        let by_member = !is_robot(&message.from.email)
            || (self.mail_client && (self.takes_posts || self.list_software));
        let is_own_list = site(&message.from)
            .zip(message.list_id.as_deref())
            .is_some_and(|(site, list)| list.contains(site))
            && bears_site_name(&message.from);
        let is_mailshot = is_own_list && !message.is_reply() && !self.mail_client;
        let is_listed = self.list_software || (message.list_id.is_some() && !self.unsubscribe);
        by_member && !message.signals.generated && (self.takes_posts || (is_listed && !is_mailshot))
    }

    /// `message.reading` must be known.
    pub fn kind(&self, message: &Message, wording: &Scores) -> Kind {
        let by_person = message.reading.person > 0.0;
        if self.bounce || message.from.email.starts_with("mailer-daemon") {
            Kind::Failure
        } else if self.calendar {
            Kind::Invitation
        // A team's address is often a list, and gets codes and bills.
        } else if self.is_post(message) && (by_person || wording.need < 0.0) {
            Kind::Discussion
        } else if message.signals.automatic_reply
            || (message.list_id.is_some() && message.is_reply())
        {
            Kind::Notification
        } else if by_person {
            Kind::Personal
        } else {
            let scored = WORDED_KINDS
                .into_iter()
                .zip(wording.kinds)
                .map(|(kind, score)| (kind, score + self.leaning(message, kind, wording)));
            scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Kind::Notification, |(kind, _)| kind)
        }
    }

    /// What to add to the wording's score for `kind`. The training mail has no headers, so these were set on the `kinds` corpus.
    fn leaning(&self, message: &Message, kind: Kind, wording: &Scores) -> f32 {
        let when = |holds: bool, weight: f32| if holds { weight } else { 0.0 };
        let long = message.body_words.len() > LONG;
        match kind {
            Kind::Newsletter if message.signals.generated => -0.3,
            Kind::Newsletter => when(self.unsubscribe, 0.8) + when(long, 0.3),
            Kind::Receipt => when(long, 0.2),
            Kind::Code | Kind::Security | Kind::Failure => 0.5 + 0.1 * wording.need.min(1.0),
            _ => 0.0,
        }
    }
}
