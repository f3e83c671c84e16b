//! Tells which message is which.
//!
//! mbsync, OfflineIMAP and others move a message by uploading it again, with headers of their own and perhaps other
//! line breaks. That changes its size and any number that the server gave it, so neither is part of its identity.

use std::collections::BTreeMap;

use super::format_1::{self, SizedIdentity};
use super::grammar::read_date;
use super::{Connection, Result, Spot, Stop, Unfetchable, spots};
use crate::flags::Flags;
use crate::message::Identity;
use crate::time::{self, Timestamp};

/// `Received` tells apart two deliveries of the same text.
const FIELDS: [&str; 6] = ["MESSAGE-ID", "DATE", "FROM", "TO", "SUBJECT", "RECEIVED"];
/// So much of its text tells apart mail that was never delivered, such as two drafts.
const TEXT_BYTES: usize = 1024;

/// A message as the server shows it.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub uid: u32,
    pub id: Identity,
    pub arrived: Timestamp,
    pub flags: Flags,
}

/// How one store names messages.
#[derive(Clone, Copy, Default)]
pub struct Naming {
    pub salt: u64,
    /// It began as format 1, and still knows the mail of that time by its identity of that time.
    pub has_sized_identities: bool,
}

#[derive(Default)]
struct Partial {
    flags: Option<Flags>,
    arrived: Option<Timestamp>,
    header: Option<Header>,
    /// A digest.
    text: Option<Identity>,
    format_1: format_1::Parts,
}

struct Header {
    digest: Identity,
    was_delivered: bool,
    /// When the last server took it in or, failing that, when it was written.
    date: Option<Timestamp>,
}

impl Connection {
    /// Identifies messages of the open folder by ascending UID. Those that cannot be fetched are left out.
    pub async fn identify(
        &mut self,
        uids: &[u32],
        salt: u64,
        unfetchable: &mut Unfetchable,
    ) -> Result<Vec<Sighting>> {
        let naming = Naming { salt, ..Naming::default() };
        let identified =
            self.identify_for(naming, &mut self.here(), &spots(uids), unfetchable).await?;
        Ok(identified.into_iter().map(|(_, sighting, _)| sighting).collect())
    }

    /// Also gives the stop of each, and the other identity that the store may know it by.
    pub async fn identify_for(
        &mut self,
        Naming { salt, has_sized_identities }: Naming,
        stops: &mut [Stop],
        spots: &[Spot],
        unfetchable: &mut Unfetchable,
    ) -> Result<Vec<(usize, Sighting, Option<SizedIdentity>)>> {
        let (item, field) = if has_sized_identities { self.format_1_items() } else { ("", "") };
        let fields = FIELDS.join(" ");
        let items =
            format!("FLAGS INTERNALDATE {item}BODY.PEEK[HEADER.FIELDS ({fields}{field})]<0.8192>");
        let mut seen: BTreeMap<Spot, Partial> = BTreeMap::new();
        let read = self.fetch_each(stops, spots, &items, unfetchable, |spot, items| {
            let partial = seen.entry(spot).or_default();
            partial.flags = items.flags.or(partial.flags);
            partial.arrived = items.arrived.or(partial.arrived);
            // Dovecot gives a message that another client has just expunged no headers at all.
            if let Some(header) = items.section.filter(|header| !header.is_empty()) {
                partial.header = Some(Header::read(header, salt));
            }
            if has_sized_identities {
                partial.format_1.take(&items, salt);
            }
            partial.header.is_some() && partial.flags.is_some()
        });
        let read = read.await?;
        seen.retain(|spot, _| read.contains(spot));
        self.add_texts(stops, &mut seen, salt, unfetchable).await?;
        seen.keys().for_each(|&(stop, uid)| unfetchable.forget(&stops[stop].wire, [uid..=uid]));

        let whole = |((stop, uid), partial): (Spot, Partial)| {
            let Partial { flags, arrived, header, text, format_1 } = partial;
            let header = header?;
            let parts = [header.digest, text.unwrap_or_default()].map(|it| it.0.to_be_bytes());
            let id = Identity::digest(parts.as_flattened(), 0, salt);
            let arrived = arrived.or_else(|| header.date.map(|date| date.min(time::now())));
            // Without a date it passes for old mail, which is left alone.
            if arrived.is_none() && stops[stop].wire == "INBOX" {
                self.note_garbled("INTERNALDATE");
            }
            let sighting = Sighting { uid, id, arrived: arrived.unwrap_or(0), flags: flags? };
            Some((stop, sighting, format_1.identity(salt)))
        };
        Ok(seen.into_iter().filter_map(whole).collect())
    }

    /// Takes out those whose text is needed and cannot be had.
    async fn add_texts(
        &mut self,
        stops: &mut [Stop],
        seen: &mut BTreeMap<Spot, Partial>,
        salt: u64,
        unfetchable: &mut Unfetchable,
    ) -> Result<()> {
        let needs_text = |it: &Partial| it.header.as_ref().is_some_and(|it| !it.was_delivered);
        let spots: Vec<_> = seen.iter().filter(|(_, it)| needs_text(it)).map(|it| *it.0).collect();
        let (mut empty, departures) = (Vec::new(), self.departures);
        let items = format!("BODY.PEEK[TEXT]<0.{}>", 2 * TEXT_BYTES);
        let read = self.fetch_each(stops, &spots, &items, unfetchable, |spot, items| {
            let Some((text, partial)) = items.section.zip(seen.get_mut(&spot)) else {
                return false;
            };
            empty.extend(text.is_empty().then_some(spot));
            let text: Vec<u8> = unspaced(text).take(TEXT_BYTES).collect();
            partial.text = Some(Identity::digest(&text, 0, salt));
            true
        });
        read.await?;
        // An empty text may be that of a message that has just been expunged.
        empty.retain(|_| self.departures != departures);
        empty.sort_unstable();
        let presence = self.presence(stops, &empty).await?;
        let may_be_gone =
            |spot: &Spot| empty.binary_search(spot).is_ok() && presence.get(spot) != Some(&true);
        seen.retain(|spot, it| !needs_text(it) || (it.text.is_some() && !may_be_gone(spot)));
        Ok(())
    }
}

impl Header {
    fn read(header: &[u8], salt: u64) -> Self {
        let mut values: [Vec<Vec<u8>>; FIELDS.len()] = Default::default();
        let mut current = None;
        for mut line in header.split_inclusive(|&byte| byte == b'\n') {
            if !line.starts_with(b" ") && !line.starts_with(b"\t") {
                let (name, value) = line.split_at(memchr::memchr(b':', line).unwrap_or(0));
                let is_named = |it: &&str| name.trim_ascii().eq_ignore_ascii_case(it.as_bytes());
                (current, line) = (FIELDS.iter().position(is_named), &value[1..]);
                current.inspect(|&field| values[field].push(Vec::new()));
            }
            if let Some(value) = current.and_then(|field| values[field].last_mut()) {
                value.extend_from_slice(line);
            }
        }
        let mut plain = Vec::with_capacity(header.len());
        for field in &values {
            field.iter().for_each(|value| plain.extend(unspaced(value)));
            plain.push(b'\n');
        }
        let [_, written, .., received] = &values;
        let date_in =
            |value: &Vec<u8>| read_date(String::from_utf8_lossy(value).rsplit(';').next()?);
        Self {
            digest: Identity::digest(&plain, 0, salt),
            was_delivered: !received.is_empty(),
            date: received.iter().chain(written).find_map(date_in),
        }
    }
}

fn unspaced(bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str =
        "Received: by a id 1;\r\n\tMon, 4 Jan 2027 09:00:00 +0000\r\nTo: b\r\n\r\n";

    #[test]
    fn order_folding_and_other_headers_make_no_difference() {
        let digest = |header: &str| Header::read(header.as_bytes(), 1).digest;
        let uploaded =
            "TO:b\nX-TUID: x\n y\nreceived: by a\n id 1; Mon, 4 Jan 2027 09:00:00 +0000\n";
        assert_eq!(digest(HEADER), digest(uploaded));
        assert_ne!(digest(HEADER), digest(&HEADER.replace("id 1", "id 2")));
        assert_ne!(digest(HEADER), digest(&HEADER.replace("To:", "From:")));
    }

    #[test]
    fn the_last_servers_date_comes_before_the_senders() {
        let header = format!("Date: Fri, 1 Jan 2027 09:00:00 +0000\r\n{HEADER}");
        assert_eq!(Header::read(header.as_bytes(), 1).date, Some(1_799_053_200));
    }
}
