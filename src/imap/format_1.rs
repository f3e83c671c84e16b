//! A message's identity as format 1 computed it: from the server's own number for it, or else from
//! some headers and its size. A store of that time keeps these, in its journal and its models too.

use super::Connection;
use super::items::Items;
use crate::message::Identity;

/// A client that uploads a message again changes its size by less than this.
const SIZE_SLACK: u32 = 2048;

#[derive(Clone, Copy, Debug)]
pub struct SizedIdentity {
    digest: Identity,
    /// Nothing where the digest is that of the server's number.
    size: Option<u32>,
    salt: u64,
}

impl SizedIdentity {
    /// What the message may have been known as, the likeliest first.
    pub fn candidates(self) -> impl Iterator<Item = Identity> {
        let (size, slack) = self.size.map_or((0, 0), |size| (size, SIZE_SLACK));
        let near = (1..=slack).flat_map(move |by| [size.checked_sub(by), size.checked_add(by)]);
        let sizes = std::iter::once(size).chain(near.flatten());
        sizes.map(move |size| Identity::digest(&self.digest.0.to_be_bytes(), size, self.salt))
    }
}

#[derive(Default)]
pub(super) struct Parts {
    server_id: Option<Identity>,
    header: Option<Identity>,
    size: u32,
    /// The length of mbsync's own header, which did not count.
    tracking_bytes: u32,
}

impl Parts {
    pub fn take(&mut self, items: &Items, salt: u64) {
        self.size = items.size.unwrap_or(self.size);
        if let Some(id) = &items.server_id {
            self.server_id = Some(Identity::digest(id, 0, salt));
        }
        if let Some(header) = items.section {
            let lines = header.split_inclusive(|&byte| byte == b'\n');
            let original =
                lines.filter(|it| !it.starts_with(b"X-TUID: ")).collect::<Vec<_>>().concat();
            self.tracking_bytes = (header.len() - original.len()) as u32;
            self.header = Some(Identity::digest(&original, 0, salt));
        }
    }

    pub fn identity(&self, salt: u64) -> Option<SizedIdentity> {
        let size = self.server_id.is_none().then(|| self.size.saturating_sub(self.tracking_bytes));
        Some(SizedIdentity { digest: self.server_id.or(self.header)?, size, salt })
    }
}

impl Connection {
    /// The item and the header field to ask for beside today's.
    pub(super) fn format_1_items(&self) -> (&'static str, &'static str) {
        match () {
            () if self.has("X-GM-EXT-1") => ("X-GM-MSGID ", ""),
            () if self.has("OBJECTID") => ("EMAILID ", ""),
            () => ("RFC822.SIZE ", " X-TUID"),
        }
    }
}
