//! Fetching the text of long messages without their attachments.

use std::collections::{BTreeMap, HashMap};

use async_imap::imap_proto::{
    AttributeValue, BodyContentCommon, BodyStructure, MessageSection, Response, SectionPath,
};

use super::connection::Reply;
use super::tour::{Halt, batches};
use super::{Connection, Content, Error, Result, Spot, Stop, Unfetchable, fetch, spots};
use crate::message::{Part, READ_LIMIT, TEXT_LIMIT, whole_header};

/// With `MAX_ITEMS_BYTES`, keeps command lines under the 8,192 bytes that RFC 7162 §4 advises.
const MESSAGES_PER_COMMAND: usize = 100;
const MAX_ITEMS_BYTES: usize = 6000;
/// Long messages whose parts are in memory at once.
const MESSAGES_PER_TOUR: usize = 400;

/// One FETCH command. A message leaves `awaited` once it has been answered for.
struct Request {
    stop: usize,
    awaited: Vec<u32>,
    items: String,
}

impl Connection {
    /// Like `read_contents`, but a long message comes with all its text. Where the server cannot tell
    /// its parts apart, the opening has to do.
    pub async fn read_texts(
        &mut self,
        uids: &[u32],
        unfetchable: &mut Unfetchable,
        take: impl FnMut(Content),
    ) -> Result<()> {
        self.read_texts_in(&mut self.here(), &spots(uids), unfetchable, take).await
    }

    /// The same on a tour.
    pub async fn read_texts_in(
        &mut self,
        stops: &mut [Stop],
        spots: &[Spot],
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(Content),
    ) -> Result<()> {
        let wires: Vec<_> = stops.iter().map(|stop| stop.wire.clone()).collect();
        let undescribed = std::mem::take(&mut unfetchable.undescribed);
        let mut long = BTreeMap::new();
        let read = self.read_contents_in(stops, spots, unfetchable, |content| {
            let Content { stop, uid, flags, raw } = content;
            let is_cut =
                raw.len() >= READ_LIMIT && !undescribed.contains(&(wires[stop].clone(), uid));
            match whole_header(raw).filter(|_| is_cut) {
                Some(header) => drop(long.insert((stop, uid), (flags, header.to_vec()))),
                None => take(content),
            }
        });
        let read = read.await;
        unfetchable.undescribed = undescribed;
        read?;

        for spots in Vec::from_iter(long.keys().copied()).chunks(MESSAGES_PER_TOUR) {
            let read = self.read_bodies(stops, spots, unfetchable, |(stop, uid), body| {
                if let Some((flags, header)) = long.remove(&(stop, uid)) {
                    take(Content { stop, uid, flags, raw: &[header, body].concat() });
                }
            });
            read.await?;
        }
        self.read_contents_in(stops, &Vec::from_iter(long.into_keys()), unfetchable, take).await
    }

    async fn read_bodies(
        &mut self,
        stops: &mut [Stop],
        spots: &[Spot],
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(Spot, Vec<u8>),
    ) -> Result<()> {
        let size = MESSAGES_PER_COMMAND.min(self.batch_size());
        let requests = |items: &str, spots: &[Spot]| -> Vec<_> {
            let request = |(stop, awaited)| Request { stop, awaited, items: items.to_owned() };
            batches(spots, size).map(request).collect()
        };
        let mut outlines = BTreeMap::new();
        let describe = |spot, attribute: &AttributeValue| {
            let AttributeValue::BodyStructure(structure) = attribute else { return false };
            outlines.extend(Outline::of(structure).map(|outline| (spot, outline)));
            true
        };
        self.fetch_attributes(stops, requests("BODYSTRUCTURE", spots), unfetchable, describe)
            .await?;

        // Most mail has one of a few layouts, and so shares a command.
        let mut by_items: BTreeMap<&str, Vec<Spot>> = BTreeMap::new();
        for (&spot, outline) in &outlines {
            by_items.entry(outline.items.trim_end()).or_default().push(spot);
        }
        let parts = by_items.into_iter().flat_map(|(it, spots)| requests(it, &spots)).collect();
        let fill = |spot, attribute: &AttributeValue| {
            let body = outlines.get_mut(&spot).and_then(|outline| outline.fill(attribute));
            body.map(|body| take(spot, body)).is_some()
        };
        self.fetch_attributes(stops, parts, unfetchable, fill).await
    }

    /// `take` says whether its message has been answered for. Refusals are passed over.
    async fn fetch_attributes(
        &mut self,
        stops: &mut [Stop],
        mut requests: Vec<Request>,
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(Spot, &AttributeValue) -> bool,
    ) -> Result<()> {
        let question = |it: &Request| (it.stop, fetch::command(&it.awaited, &it.items));
        let questions: Vec<_> = requests.iter().map(question).collect();
        let listener = |at: usize, reply: Reply| {
            let Request { stop, awaited, .. } = &mut requests[at];
            let Some(Response::Fetch(_, attributes)) = reply.data else { return false };
            let uid = attributes.iter().find_map(|attribute| match attribute {
                AttributeValue::Uid(uid) => Some(*uid),
                _ => None,
            });
            let Some(uid) = uid.filter(|uid| awaited.contains(uid)) else { return false };
            if attributes.iter().any(|attribute| take((*stop, uid), attribute)) {
                awaited.retain(|&other| other != uid);
            }
            !attributes.iter().any(|attribute| matches!(attribute, AttributeValue::Flags(_)))
        };
        let Err(Halt { error, during }) = self.tour(stops, &questions, listener).await else {
            return Ok(());
        };
        if let (Error::Lost(_), Some(request)) = (&error, during.map(|at| &requests[at]))
            && let Some(&uid) = request.awaited.first()
        {
            unfetchable.blame_parts(&stops[request.stop].wire, uid);
        }
        Err(error)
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
