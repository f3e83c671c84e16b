//! One FETCH response. A server may spread a message's items over several (Gmail does).

use async_imap::imap_proto::{AttributeValue, Response};

use super::connection::Reply;
use super::grammar::read_date;
use crate::flags::Flags;
use crate::time::Timestamp;

#[derive(Default)]
pub(super) struct Items<'a> {
    pub position: u32,
    pub uid: Option<u32>,
    pub flags: Option<Flags>,
    pub modseq: Option<u64>,
    pub size: Option<u32>,
    pub arrived: Option<Timestamp>,
    pub server_id: Option<Vec<u8>>,
    pub section: Option<&'a [u8]>,
}

impl<'a> Items<'a> {
    pub fn read(reply: &Reply<'a>, mark: &str) -> Option<Self> {
        let Some(Response::Fetch(position, attributes)) = reply.data else { return None };
        let mut items = Self { position: *position, ..Self::default() };
        for attribute in attributes {
            match attribute {
                AttributeValue::Uid(uid) => items.uid = Some(*uid),
                AttributeValue::Flags(flags) => {
                    items.flags = Some(flags.iter().map(|flag| Flags::named(flag, mark)).collect())
                }
                AttributeValue::ModSeq(modseq) => items.modseq = Some(*modseq),
                AttributeValue::Rfc822Size(size) => items.size = Some(*size),
                AttributeValue::InternalDate(date) => items.arrived = read_date(date),
                AttributeValue::GmailMsgId(id) => items.server_id = Some(id.to_be_bytes().into()),
                AttributeValue::EmailId(id) => items.server_id = Some(id.as_bytes().into()),
                AttributeValue::BodySection { data, .. } => {
                    items.section = items.section.or(data.as_deref())
                }
                _ => {}
            }
        }
        Some(items)
    }
}
