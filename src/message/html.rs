//! HTML to the text that it shows, its markup and its links.

use foldhash::HashSet;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};
use xxhash_rust::xxh3::xxh3_64;

use super::body::{Body, form, linked_site};
use super::quoting::{QUOTE_END, QUOTE_START};

/// Leaves room among the form tokens for links.
const MAX_MARKUP_TOKENS: usize = 64;

pub(super) fn read(html: &str, body: &mut Body) {
    let mut reader = Reader {
        body,
        hidden: false,
        in_anchor: false,
        in_href: false,
        in_style: false,
        in_name: false,
        in_history: false,
        has_quoted: false,
        link: None,
        after_link: None,
        markup: HashSet::default(),
    };
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| -> Option<()> {
        reader.take(event);
        None
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).for_each(drop);
    reader.close_link();
}

struct Reader<'a> {
    body: &'a mut Body,
    hidden: bool,
    in_anchor: bool,
    in_href: bool,
    in_style: bool,
    /// In a `class` or an `id`.
    in_name: bool,
    /// The rest is quoted.
    in_history: bool,
    has_quoted: bool,
    /// The site that the open link leads to, and where its text starts.
    link: Option<(String, usize)>,
    /// Where the text of the last link ended.
    after_link: Option<usize>,
    markup: HashSet<u64>,
}

impl Reader<'_> {
    fn take(&mut self, event: CallbackEvent<'_>) {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.hidden = matches!(name, b"style" | b"script");
                self.in_anchor = name == b"a";

                self.has_quoted |= name == b"blockquote" || self.in_history;
                self.body.links += usize::from(self.in_anchor && !self.has_quoted);
                self.body.tables += usize::from(name == b"table" && !self.has_quoted);
                if self.in_anchor {
                    self.close_link();
                }
                // Links side by side are a menu, which a style sheet spaces out.
                let in_menu = self.in_anchor && self.after_link == Some(self.body.text.len());
                if in_menu || parts_words(name) {
                    self.body.text.push(gap(name, QUOTE_START));
                }
                self.note_markup(form::TAG, name);
            }
            CallbackEvent::AttributeName { name } => {
                self.in_href = self.in_anchor && name == b"href";
                self.in_style = name == b"style";
                self.in_name = matches!(name, b"class" | b"id");
                self.note_markup(form::ATTRIBUTE, name);
            }
            CallbackEvent::AttributeValue { value } if self.in_href => {
                let site = self.body.add_link(&String::from_utf8_lossy(value));
                self.link = site.map(|site| (site, self.body.text.len()));
            }
            CallbackEvent::AttributeValue { value } if self.in_style && sets_apart(value) => {
                self.body.text.push(' ');
            }
            CallbackEvent::AttributeValue { value }
                if self.in_name && !self.in_history && names_history(value) =>
            {
                self.in_history = true;
                self.body.text.push(QUOTE_START);
            }
            CallbackEvent::EndTag { name } => {
                self.hidden = false;
                if name == b"a" {
                    self.close_link();
                    self.after_link = Some(self.body.text.len());
                } else if parts_words(name) {
                    self.body.text.push(gap(name, QUOTE_END));
                }
            }
            CallbackEvent::String { value } if !self.hidden => match str::from_utf8(value) {
                Ok(text) => self.body.text.push_str(text),
                Err(_) => self.body.text.push_str(&String::from_utf8_lossy(value)),
            },
            _ => {}
        }
    }

    fn note_markup(&mut self, context: u64, name: &[u8]) {
        if self.markup.len() < MAX_MARKUP_TOKENS && self.markup.insert(xxh3_64(name) ^ context) {
            self.body.form.add(context, name);
        }
    }

    fn close_link(&mut self) {
        if let Some((target, start)) = self.link.take() {
            let shown = linked_site(&self.body.text[start..]);
            self.body.deceptive_link |= shown.is_some_and(|shown| shown != target);
        }
    }
}

/// Any other element, known or not, runs on within a line (HTML §15.3).
#[rustfmt::skip]
fn parts_words(element: &[u8]) -> bool {
    matches!(element,
        b"address" | b"area" | b"article" | b"aside" | b"blockquote" | b"body" | b"br" | b"button" | b"caption"
        | b"center" | b"dd" | b"details" | b"dir" | b"div" | b"dl" | b"dt" | b"fieldset" | b"figcaption" | b"figure"
        | b"footer" | b"form" | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" | b"head" | b"header" | b"hr" | b"html"
        | b"iframe" | b"img" | b"input" | b"legend" | b"li" | b"main" | b"menu" | b"nav" | b"ol" | b"option" | b"p"
        | b"pre" | b"q" | b"rt" | b"section" | b"select" | b"sub" | b"summary" | b"sup" | b"table" | b"tbody" | b"td"
        | b"textarea" | b"tfoot" | b"th" | b"thead" | b"title" | b"tr" | b"ul" | b"xmp")
}

/// Whether a `style` attribute takes its element out of the line.
fn sets_apart(style: &[u8]) -> bool {
    let declarations = style.split(|&byte| byte == b';');
    let mut displays = declarations.filter_map(|it| it.trim_ascii().strip_prefix(b"display:"));
    displays.any(|value| value.trim_ascii() != b"inline")
}

/// What stands in the text for the start or end of an element that parts words.
fn gap(element: &[u8], quote: char) -> char {
    match element {
        b"blockquote" => quote,
        b"br" | b"div" | b"hr" | b"p" | b"tr" => '\n',
        _ => ' ',
    }
}

/// The names under which Outlook, Yahoo, Proton and others append history without a `blockquote`.
fn names_history(name: &[u8]) -> bool {
    matches!(
        name,
        b"divRplyFwdMsg"
            | b"appendonsend"
            | b"yahoo_quoted"
            | b"protonmail_quote"
            | b"OLK_SRC_BODY_SECTION"
            | b"zwchr"
            | b"mail-editor-reference-message-container"
    )
}
