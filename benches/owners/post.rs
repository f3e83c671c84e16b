//! Mail generated from the model-written templates in `senders`.

use fastrand::Rng;
use mailroost::message::Kind;
use serde::Deserialize;

pub const ADDRESS: &str = "owner@example.org";

#[derive(Deserialize)]
struct Sender {
    from: String,
    per_week: u32,
    html: bool,
    headers: Vec<String>,
    footer: String,
    mail: Vec<Template>,
}

/// In its texts, `{a|b}` is a choice, `{#4}` is four digits and `{owner}` is the owner's name.
#[derive(Deserialize)]
struct Template {
    kind: Kind,
    weight: u32,
    urgent: bool,
    headers: Vec<String>,
    subject: String,
    text: String,
    from: Option<String>,
    project: Option<String>,
    #[serde(default)]
    reply: bool,
}

#[derive(Clone)]
pub struct Letter {
    pub id: String,
    /// The file that its sender is in, and the sender's domain without its ending.
    pub group: &'static str,
    pub sender: String,
    pub kind: Kind,
    pub urgent: bool,
    pub project: Option<String>,
    pub subject: String,
    pub text: String,
}

pub struct Post {
    senders: Vec<(&'static str, Sender)>,
    random: Rng,
    written: u32,
}

impl Post {
    pub fn new(seed: u64) -> Self {
        let files = [
            ("shops", include_str!("senders/shops.json")),
            ("publishers", include_str!("senders/publishers.json")),
            ("services", include_str!("senders/services.json")),
            ("machines", include_str!("senders/machines.json")),
            ("people", include_str!("senders/people.json")),
        ];
        let read = |(group, json)| {
            let senders: Vec<Sender> = serde_json::from_str(json).unwrap();
            senders.into_iter().map(move |sender| (group, sender))
        };
        Self {
            senders: files.into_iter().flat_map(read).collect(),
            random: Rng::with_seed(seed),
            written: 0,
        }
    }

    pub fn per_week(&self) -> u32 {
        self.senders.iter().map(|(_, sender)| sender.per_week).sum()
    }

    pub fn write(&mut self, at: i64) -> Letter {
        let random = &mut self.random;
        let (group, sender) = weighted(random, &self.senders, |(_, it)| it.per_week);
        let template = weighted(random, &sender.mail, |it| it.weight);
        self.written += 1;
        let (id, from) =
            (format!("letter-{}", self.written), template.from.as_ref().unwrap_or(&sender.from));
        let domain = sender.from.trim_end_matches('>').rsplit('@').next().unwrap();
        let subject = if template.reply { "Re: " } else { "" }.to_owned()
            + &expand(&template.subject, random);
        let mut lines = vec![
            format!(
                "Authentication-Results: mx.example.org; dkim=pass header.d={domain}; dmarc=pass"
            ),
            format!("Received: from mail.{domain} by mx.example.org"),
            format!("Message-ID: <{id}@example.org>"),
            format!("Date: {}", chrono::DateTime::from_timestamp(at, 0).unwrap().to_rfc2822()),
            format!("From: {}", expand(from, random)),
            format!("To: {ADDRESS}"),
            format!("Subject: {subject}"),
            format!(
                "Content-Type: text/{}; charset=utf-8",
                if sender.html { "html" } else { "plain" }
            ),
        ];
        lines.extend(
            template.reply.then(|| format!("In-Reply-To: <thread-{}@{domain}>", random.u32(..))),
        );
        lines.extend(sender.headers.iter().chain(&template.headers).map(|it| expand(it, random)));
        let mut body = expand(&format!("{}\n\n{}", template.text, sender.footer), random);
        if sender.html {
            body =
                format!("<html><body><p>{}</p></body></html>", body.replace("\n\n", "</p>\n<p>"));
        }
        Letter {
            id,
            group,
            sender: domain.trim_end_matches(".example").replace('.', "-"),
            kind: template.kind,
            urgent: template.urgent,
            project: template.project.clone(),
            subject,
            text: format!("{}\n\n{body}\n", lines.join("\n")).replace('\n', "\r\n"),
        }
    }
}

fn weighted<'a, T>(random: &mut Rng, items: &'a [T], weight: impl Fn(&T) -> u32) -> &'a T {
    let mut left = i64::from(random.u32(..items.iter().map(&weight).sum::<u32>()));
    items
        .iter()
        .find(|item| {
            left -= i64::from(weight(item));
            left < 0
        })
        .unwrap()
}

/// Works from the innermost braces outwards.
fn expand(template: &str, random: &mut Rng) -> String {
    let mut text = template.to_owned();
    while let Some((start, end)) =
        text.find('}').and_then(|end| Some((text[..end].rfind('{')?, end)))
    {
        let inner = &text[start + 1..end];
        let chosen = match inner.strip_prefix('#').and_then(|digits| digits.parse::<usize>().ok()) {
            Some(digits) => (0..digits).map(|_| random.digit(10)).collect(),
            None if inner == "owner" => "Owner".to_owned(),
            None => random.choice(inner.split('|').collect::<Vec<_>>()).unwrap().to_owned(),
        };
        text.replace_range(start..=end, &chosen);
    }
    text
}
