//! Fetching the text of long messages without their attachments.

use std::collections::{BTreeMap, HashMap};

use async_imap::imap_proto::{
    AttributeValue, BodyContentCommon, BodyStructure, MessageSection, Response, SectionPath,
};

use super::connection::Reply;
use super::{Connection, Content, Error, Result, Unfetchable, names};
use crate::message::{Part, READ_LIMIT, TEXT_LIMIT, whole_header};

/// With `MAX_ITEMS_BYTES`, keeps command lines under the 8,192 bytes that RFC 7162 §4 advises.
const MESSAGES_PER_COMMAND: usize = 100;
const MAX_ITEMS_BYTES: usize = 6000;

impl Connection {
    /// Like `read_contents`, but a long message comes with all its text. Where the server cannot tell
    /// its parts apart, the opening has to do.
    pub async fn read_texts(
        &mut self,
        uids: &[u32],
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(Content),
    ) -> Result<()> {
        let folder = self.open_wire().to_owned();
        let undescribed = std::mem::take(&mut unfetchable.undescribed);
        let mut long = BTreeMap::new();
        let read = self.read_contents(uids, unfetchable, |content| {
            let is_cut = content.raw.len() >= READ_LIMIT
                && !undescribed.contains(&(folder.clone(), content.uid));
            match whole_header(content.raw).filter(|_| is_cut) {
                Some(header) => drop(long.insert(content.uid, (content.flags, header.to_vec()))),
                None => take(content),
            }
        });
        let read = read.await;
        unfetchable.undescribed = undescribed;
        read?;

        let uids: Vec<u32> = long.keys().copied().collect();
        let mut awaited = Vec::new();
        let read = self.read_bodies(&uids, &mut awaited, |uid, body| {
            if let Some((flags, header)) = long.remove(&uid) {
                take(Content { uid, flags, raw: &[header, body].concat() });
            }
        });
        if let Err(error) = read.await {
            if let (Error::Lost(_), Some(&uid)) = (&error, awaited.first()) {
                unfetchable.blame_parts(&folder, uid);
            }
            return Err(error);
        }
        self.read_contents(&long.into_keys().collect::<Vec<_>>(), unfetchable, take).await
    }

    /// `awaited` is left with the messages that the last command did not answer for.
    async fn read_bodies(
        &mut self,
        uids: &[u32],
        awaited: &mut Vec<u32>,
        mut take: impl FnMut(u32, Vec<u8>),
    ) -> Result<()> {
        for batch in uids.chunks(MESSAGES_PER_COMMAND.min(self.batch_size())) {
            let mut outlines = BTreeMap::new();
            *awaited = batch.to_vec();
            let describe = |uid, attribute: &AttributeValue| {
                let AttributeValue::BodyStructure(structure) = attribute else { return false };
                outlines.extend(Outline::of(structure).map(|outline| (uid, outline)));
                true
            };
            self.fetch_attributes(awaited, "BODYSTRUCTURE", describe).await?;

            // Most mail has one of a few layouts, and so shares a command.
            let mut by_items: BTreeMap<String, Vec<u32>> = BTreeMap::new();
            for (&uid, outline) in &outlines {
                by_items.entry(outline.items.trim_end().to_owned()).or_default().push(uid);
            }
            for (items, uids) in by_items {
                *awaited = uids;
                let fill = |uid, attribute: &AttributeValue| {
                    let body = outlines.get_mut(&uid).and_then(|outline| outline.fill(attribute));
                    body.map(|body| take(uid, body)).is_some()
                };
                self.fetch_attributes(awaited, &items, fill).await?;
            }
        }
        Ok(())
    }

    /// A message leaves `awaited` once `take` returns true for it. A refusal leaves the rest there.
    async fn fetch_attributes(
        &mut self,
        awaited: &mut Vec<u32>,
        items: &str,
        mut take: impl FnMut(u32, &AttributeValue) -> bool,
    ) -> Result<()> {
        let command = format!("UID FETCH {} ({items})", names::uid_set(awaited));
        let listener = |reply: Reply| {
            let Some(Response::Fetch(_, attributes)) = reply.data else { return false };
            let uid = attributes.iter().find_map(|attribute| match attribute {
                AttributeValue::Uid(uid) => Some(*uid),
                _ => None,
            });
            let Some(uid) = uid.filter(|uid| awaited.contains(uid)) else { return false };
            if attributes.iter().any(|attribute| take(uid, attribute)) {
                awaited.retain(|&other| other != uid);
            }
            !attributes.iter().any(|attribute| matches!(attribute, AttributeValue::Flags(_)))
        };
        Error::setback(self.ask(&command, listener).await).map(drop)
    }
}

/// A message's body with gaps for the sections that are worth fetching (RFC 9051 §6.4.5.1).
#[derive(Default)]
struct Outline {
    pieces: Vec<Vec<u8>>,
    /// The place in `pieces` of each section that has yet to come.
    gaps: HashMap<String, usize>,
    items: String,
    text_bytes: usize,
}

impl Outline {
    /// Nothing if there is nothing to fetch, or if a boundary is missing.
    fn of(structure: &BodyStructure) -> Option<Self> {
        let mut outline = Self::default();
        outline.add_body(structure, "")?;
        Some(outline).filter(|outline| !outline.gaps.is_empty())
    }

    /// The body of the message whose sections begin with `prefix`.
    fn add_body(&mut self, structure: &BodyStructure, prefix: &str) -> Option<()> {
        match structure {
            BodyStructure::Message { .. } => {
                self.add_content(structure, &format!("{prefix}1."), "")
            }
            _ => self.add_content(structure, prefix, "TEXT"),
        }
    }

    /// Content without parts is the section `prefix` and `name`.
    fn add_content(&mut self, structure: &BodyStructure, prefix: &str, name: &str) -> Option<()> {
        match structure {
            BodyStructure::Multipart { common, bodies, .. } => {
                let mut parameters = common.ty.params.iter().flatten();
                let (_, boundary) = parameters.find(|it| it.0.eq_ignore_ascii_case("boundary"))?;
                for (number, part) in (1..).zip(bodies) {
                    // The headers of many attachments must not crowd out the text after them.
                    let room = MAX_ITEMS_BYTES / if is_attachment(part) { 2 } else { 1 };
                    if self.items.len() < room && self.text_bytes < TEXT_LIMIT {
                        self.pieces.push(format!("\r\n--{boundary}\r\n").into());
                        self.add_gap(format!("{prefix}{number}.MIME"), READ_LIMIT);
                        self.add_content(part, &format!("{prefix}{number}."), "")?;
                    }
                }
                self.pieces.push(format!("\r\n--{boundary}--\r\n").into());
            }
            BodyStructure::Message { body, .. } => {
                self.add_gap(format!("{prefix}HEADER"), READ_LIMIT);
                self.add_body(body, prefix)?;
            }
            _ if is_attachment(structure) => {}
            BodyStructure::Text { other, .. } if other.octets == 0 => {}
            BodyStructure::Basic { other, .. } | BodyStructure::Text { other, .. } => {
                let (size, room) = (other.octets as usize, TEXT_LIMIT - self.text_bytes);
                let section = format!("{prefix}{name}").trim_end_matches('.').to_owned();
                self.add_gap(section, if size <= room { TEXT_LIMIT } else { room });
                self.text_bytes += size.min(room);
            }
        }
        Some(())
    }

    fn add_gap(&mut self, section: String, limit: usize) {
        self.items += &format!("BODY.PEEK[{section}]<0.{limit}> ");
        self.gaps.insert(section, self.pieces.len());
        self.pieces.push(Vec::new());
    }

    /// Returns the body once its last gap is filled.
    fn fill(&mut self, attribute: &AttributeValue) -> Option<Vec<u8>> {
        let AttributeValue::BodySection { section: Some(section), data, .. } = attribute else {
            return None;
        };
        // Dovecot gives empty sections for a message that another client has just expunged.
        let data = data.as_deref().filter(|data| !data.is_empty())?;
        self.pieces[self.gaps.remove(&section_name(section))?] = data.to_vec();
        self.gaps.is_empty().then(|| std::mem::take(&mut self.pieces).concat())
    }
}

fn is_attachment(structure: &BodyStructure) -> bool {
    let (BodyStructure::Basic { common, .. } | BodyStructure::Text { common, .. }) = structure
    else {
        return false;
    };
    let BodyContentCommon { ty, disposition, .. } = common;
    let attached = disposition.as_ref().is_some_and(|it| it.ty.eq_ignore_ascii_case("attachment"));
    Part::of(&format!("{}/{}", ty.ty, ty.subtype).to_lowercase(), attached) == Part::Attachment
}

fn section_name(section: &SectionPath) -> String {
    let (numbers, name) = match section {
        SectionPath::Full(name) => (&[][..], Some(name)),
        SectionPath::Part(numbers, name) => (&numbers[..], name.as_ref()),
    };
    let name = name.map(|name| match name {
        MessageSection::Header => "HEADER".to_owned(),
        MessageSection::Mime => "MIME".to_owned(),
        MessageSection::Text => "TEXT".to_owned(),
    });
    numbers.iter().map(u32::to_string).chain(name).collect::<Vec<_>>().join(".")
}
