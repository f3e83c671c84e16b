//! Reading the selected folder, always with BODY.PEEK.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use async_imap::imap_proto::{AttributeValue, MailboxDatum, Response};

use super::connection::Reply;
use super::{Connection, Error, Result, names};
use crate::flags::Flags;
use crate::message::{Identity, READ_LIMIT};
use crate::time::Timestamp;

/// `Received` tells apart two deliveries of the same text.
const IDENTITY_HEADERS: &str =
    "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID DATE FROM TO SUBJECT RECEIVED X-TUID)]<0.8192>";
/// Keeps command lines under the 8,192 bytes that RFC 7162 §4 advises.
pub(super) const UIDS_PER_COMMAND: usize = 700;
/// Connections that a message may bring down before it is passed over.
const STRIKES: u8 = 3;

#[derive(Debug, Default)]
pub struct Changes {
    pub flags: BTreeMap<u32, Flags>,
    pub vanished: Vec<RangeInclusive<u32>>,
}

/// A message as the server shows it.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub uid: u32,
    pub id: Identity,
    pub arrived: Timestamp,
    pub flags: Flags,
}

/// The opening of a message.
pub struct Content<'a> {
    pub uid: u32,
    pub flags: Option<Flags>,
    pub raw: &'a [u8],
}

/// Messages on which the server hangs up. It outlives connections, so that one cannot stop an account.
#[derive(Default)]
pub struct Unfetchable(
    HashMap<(String, u32), u8>,
    /// Those on whose parts it hung up, which are read from their opening alone.
    pub(super) BTreeSet<(String, u32)>,
);

/// One FETCH response. A server may spread a message's items over several (Gmail does).
#[derive(Default)]
struct Items<'a> {
    uid: Option<u32>,
    flags: Option<Flags>,
    size: Option<u32>,
    arrived: Option<Timestamp>,
    server_id: Option<Vec<u8>>,
    section: Option<&'a [u8]>,
}

impl<'a> Items<'a> {
    fn read(reply: &Reply<'a>, mark: &str) -> Option<Self> {
        let Some(Response::Fetch(_, attributes)) = reply.parsed else { return None };
        let mut items = Self::default();
        for attribute in attributes {
            match attribute {
                AttributeValue::Uid(uid) => items.uid = Some(*uid),
                AttributeValue::Flags(flags) => {
                    items.flags = Some(flags.iter().map(|flag| Flags::named(flag, mark)).collect())
                }
                AttributeValue::Rfc822Size(size) => items.size = Some(*size),
                AttributeValue::InternalDate(date) => {
                    let date =
                        chrono::DateTime::parse_from_str(date.trim(), "%d-%b-%Y %H:%M:%S %z");
                    items.arrived = date.ok().map(|date| date.timestamp());
                }
                AttributeValue::GmailMsgId(id) => items.server_id = Some(id.to_be_bytes().into()),
                AttributeValue::EmailId(id) => items.server_id = Some(id.as_bytes().into()),
                AttributeValue::BodySection { data, .. } => items.section = data.as_deref(),
                _ => {}
            }
        }
        Some(items)
    }
}

impl Connection {
    /// The flags of every message from `first_uid` on.
    pub async fn flags_from(&mut self, first_uid: u32) -> Result<Changes> {
        let mut changes = self.fetch_flags(&format!("UID FETCH {first_uid}:* (FLAGS)")).await?;
        // `n:*` always includes the last message, however old (RFC 9051 §6.4.9).
        changes.flags = changes.flags.split_off(&first_uid);
        Ok(changes)
    }

    /// The flags of those of these messages that are still there.
    pub async fn flags_of(&mut self, uids: &[u32]) -> Result<BTreeMap<u32, Flags>> {
        let mut flags = BTreeMap::new();
        for batch in uids.chunks(UIDS_PER_COMMAND) {
            let changes =
                self.fetch_flags(&format!("UID FETCH {} (FLAGS)", names::uid_set(batch))).await?;
            flags.extend(changes.flags);
        }
        Ok(flags)
    }

    /// What is new or changed since `modseq`, and with QRESYNC what has gone (RFC 7162).
    pub async fn changes_since(&mut self, modseq: u64) -> Result<Changes> {
        let vanished = if self.qresync { " VANISHED" } else { "" };
        self.fetch_flags(&format!("UID FETCH 1:* (FLAGS) (CHANGEDSINCE {modseq}{vanished})")).await
    }

    async fn fetch_flags(&mut self, command: &str) -> Result<Changes> {
        let mut changes = Changes::default();
        let mark = self.mark.clone();
        let listener = |reply: Reply| {
            if let Some(Response::Vanished { uids, .. }) = reply.parsed {
                changes.vanished.extend_from_slice(uids);
            }
            let flags = Items::read(&reply, &mark).and_then(|items| items.uid.zip(items.flags));
            flags.map(|(uid, flags)| changes.flags.insert(uid, flags)).is_some()
        };
        self.run(command, &[], listener).await?;
        Ok(changes)
    }

    /// The ascending UIDs of the messages at these positions, counted from 1.
    pub async fn uids_at(&mut self, positions: RangeInclusive<u32>) -> Result<Vec<u32>> {
        let mut uids = Vec::new();
        if !positions.is_empty() && *positions.start() > 0 {
            let listener = |reply: Reply| {
                if let Some(Response::MailboxData(MailboxDatum::Search(found))) = reply.parsed {
                    uids.extend_from_slice(found);
                }
                false
            };
            self.run(
                &format!("UID SEARCH {}:{}", positions.start(), positions.end()),
                &[],
                listener,
            )
            .await?;
        }
        uids.sort_unstable();
        uids.dedup();
        Ok(uids)
    }

    /// The UIDs of the newest `count` messages.
    pub async fn newest_uids(&mut self, count: u32) -> Result<Vec<u32>> {
        let exists = self.selected.as_ref().map_or(0, |folder| folder.exists);
        self.uids_at(exists.saturating_sub(count) + 1..=exists).await
    }

    /// The messages that have this ASCII text in a header.
    pub async fn search_header(&mut self, header: &str, text: &str) -> Result<BTreeSet<u32>> {
        let mut uids = BTreeSet::new();
        let listener = |reply: Reply| match reply.parsed {
            Some(Response::MailboxData(MailboxDatum::Search(found))) => {
                uids.extend(found);
                true
            }
            _ => false,
        };
        self.run(
            &format!("UID SEARCH HEADER {header} {}", super::names::quote(text)),
            &[],
            listener,
        )
        .await?;
        Ok(uids)
    }

    /// Identifies messages by ascending UID. Those that cannot be fetched are left out.
    pub async fn identify(
        &mut self,
        uids: &[u32],
        salt: u64,
        unfetchable: &mut Unfetchable,
    ) -> Result<Vec<Sighting>> {
        let identity = match () {
            () if self.has("X-GM-EXT-1") => "X-GM-MSGID".to_owned(),
            () if self.has("OBJECTID") => "EMAILID".to_owned(),
            () => format!("RFC822.SIZE {IDENTITY_HEADERS}"),
        };
        #[derive(Default)]
        struct Partial {
            flags: Option<Flags>,
            arrived: Option<Timestamp>,
            size: u32,
            digest: Option<Identity>,
            added_by_client: u32,
        }
        let mut seen: BTreeMap<u32, Partial> = BTreeMap::new();
        self.fetch_each(
            uids,
            &format!("FLAGS INTERNALDATE {identity}"),
            unfetchable,
            |uid, items| {
                let partial = seen.entry(uid).or_default();
                partial.flags = items.flags.or(partial.flags);
                partial.arrived = items.arrived.or(partial.arrived);
                partial.size = items.size.unwrap_or(partial.size);
                // Dovecot gives a message that another client has just expunged no headers at all.
                let bytes =
                    items.server_id.as_deref().or(items.section).filter(|bytes| !bytes.is_empty());
                if let Some(bytes) = bytes {
                    let original = without_tracking_header(bytes);
                    partial.added_by_client = (bytes.len() - original.len()) as u32;
                    partial.digest = Some(Identity::digest(&original, 0, salt));
                }
                bytes.is_some()
            },
        )
        .await?;
        let whole = seen.into_iter().filter_map(|(uid, partial)| {
            let id = Identity::digest(
                &partial.digest?.0.to_be_bytes(),
                partial.size.saturating_sub(partial.added_by_client),
                salt,
            );
            Some(Sighting { uid, id, arrived: partial.arrived.unwrap_or(0), flags: partial.flags? })
        });
        Ok(whole.collect())
    }

    /// Hands over the opening of each message that can be fetched.
    pub async fn read_contents(
        &mut self,
        uids: &[u32],
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(Content),
    ) -> Result<()> {
        let items = format!("FLAGS BODY.PEEK[]<0.{READ_LIMIT}>");
        self.fetch_each(uids, &items, unfetchable, |uid, items| {
            let raw = items.section.filter(|raw| !raw.is_empty());
            raw.map(|raw| take(Content { uid, flags: items.flags, raw })).is_some()
        })
        .await
    }

    /// `take` says whether the response completed its message. A refused batch is halved until only
    /// the message at fault is missing (Yahoo has such messages).
    async fn fetch_each(
        &mut self,
        uids: &[u32],
        items: &str,
        unfetchable: &mut Unfetchable,
        mut take: impl FnMut(u32, Items) -> bool,
    ) -> Result<()> {
        let wire = self.selected.as_ref().map(|folder| folder.wire.clone()).unwrap_or_default();
        let mark = self.mark.clone();
        let mut uids = uids.to_vec();
        uids.retain(|&uid| {
            unfetchable.0.is_empty() || unfetchable.0.get(&(wire.clone(), uid)) < Some(&STRIKES)
        });
        let mut batches: Vec<Vec<u32>> =
            uids.chunks(UIDS_PER_COMMAND).rev().map(Vec::from).collect();
        while let Some(batch) = batches.pop() {
            let mut done = vec![false; batch.len()];
            let listener = |reply: Reply| {
                let Some(items) = Items::read(&reply, &mark) else { return false };
                let Some(at) = items.uid.and_then(|uid| batch.binary_search(&uid).ok()) else {
                    return false;
                };
                // Flags alone are as likely to be news as part of the answer.
                let asked_for = items.section.is_some() || items.server_id.is_some();
                done[at] |= (!done[at] || !asked_for) && take(batch[at], items);
                asked_for
            };
            let outcome = self
                .run(&format!("UID FETCH {} ({items})", names::uid_set(&batch)), &[], listener)
                .await;
            let missing: Vec<u32> =
                batch.iter().zip(done).filter(|(_, done)| !done).map(|(&uid, _)| uid).collect();
            match outcome {
                Ok(()) => {}
                Err(Error::Refused { .. }) if batch.len() == 1 => {}
                Err(Error::Refused { .. }) => {
                    batches.extend(missing.chunks(batch.len() / 2).map(Vec::from))
                }
                Err(lost) => {
                    if let Some(&suspect) = missing.first() {
                        *unfetchable.0.entry((wire, suspect)).or_default() += 1;
                    }
                    return Err(lost);
                }
            }
        }
        Ok(())
    }
}

/// mbsync moves a message by uploading it again with an `X-TUID` line of its own.
fn without_tracking_header(headers: &[u8]) -> Cow<'_, [u8]> {
    let is_tracking = |line: &&[u8]| line.starts_with(b"X-TUID: ");
    let lines = || headers.split_inclusive(|&byte| byte == b'\n');
    if lines().any(|line| is_tracking(&line)) {
        lines().filter(|line| !is_tracking(line)).flatten().copied().collect()
    } else {
        headers.into()
    }
}
