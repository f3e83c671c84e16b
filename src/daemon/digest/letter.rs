//! The digest as a message, in plain text and in HTML that loads nothing. Strangers' words stay text in both.

use crate::time::{self, Timestamp};
use crate::words::digest::Section;

pub(super) struct Letter<'a> {
    pub id: &'a str,
    pub date: Timestamp,
    pub subject: String,
    pub opening: String,
    pub sections: Vec<Section>,
    pub dashboard: Option<&'a str>,
}

impl Letter<'_> {
    pub fn write(&self) -> String {
        // No stranger can foresee the id, and none of their text begins a line.
        let boundary = self.id.split('@').next().unwrap_or_default();
        let mut lines = vec![
            format!("Message-ID: <{}>", self.id),
            format!("Date: {}", time::rfc_2822(self.date)),
            format!("From: mailroost <{}>", super::SENDER),
            format!("Subject: {}", self.subject),
            "Auto-Submitted: auto-generated".to_owned(),
            "MIME-Version: 1.0".to_owned(),
            format!("Content-Type: multipart/alternative; boundary={boundary}"),
            "Content-Transfer-Encoding: 8bit".to_owned(),
        ];
        for (subtype, body) in [("plain", self.text()), ("html", self.html())] {
            lines.push(format!("\r\n--{boundary}\r\nContent-Type: text/{subtype}; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n"));
            lines.extend(body);
        }
        lines.push(format!("\r\n--{boundary}--\r\n"));
        lines.join("\r\n")
    }

    fn text(&self) -> Vec<String> {
        let mut lines = vec![self.opening.clone()];
        for Section { title, items, remark } in &self.sections {
            lines.extend([String::new(), format!("{title}:")]);
            lines.extend(
                items
                    .iter()
                    .flat_map(|[first, second]| [format!("* {first}"), format!("  {second}")]),
            );
            lines.extend((!remark.is_empty()).then(|| remark.clone()));
        }
        lines.extend(self.dashboard.map(|url| format!("\r\nMore, and settings: {url}")));
        lines
    }

    fn html(&self) -> Vec<String> {
        let mut lines = vec![
            r#"<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">"#
                .to_owned(),
            r#"<body style="font: 16px/1.4 sans-serif; max-width: 36em; overflow-wrap: anywhere">"#
                .to_owned(),
            format!("<p>{}</p>", escape(&self.opening)),
        ];
        for Section { title, items, remark } in &self.sections {
            lines.push(format!(
                r#"<h2 style="font-size: 1.05em; margin: 1.4em 0 .3em">{title}</h2>"#
            ));
            for [first, second] in items {
                lines
                    .push(format!(r#"<p style="margin: .5em 0"><bdi>{}</bdi><br>"#, escape(first)));
                lines.push(format!(
                    r#"<small style="opacity: .7"><bdi>{}</bdi></small></p>"#,
                    escape(second)
                ));
            }
            lines.extend((!remark.is_empty()).then(|| format!("<p><i>{remark}</i></p>")));
        }
        lines.extend(
            self.dashboard
                .map(|url| format!(r#"<p><a href="{}">More, and settings</a></p>"#, escape(url))),
        );
        lines
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
