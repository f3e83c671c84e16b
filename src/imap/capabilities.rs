//! What the server offers, and how many messages it takes in one command.

use super::Connection;

/// Keeps command lines under the 8,192 bytes that RFC 7162 §4 advises.
const UIDS_PER_COMMAND: usize = 700;
/// Extensions that IMAP4rev2 includes without naming them (RFC 9051 Appendix E).
const IN_REVISION_2: [&str; 6] =
    ["MOVE", "UIDPLUS", "IDLE", "NAMESPACE", "LIST-EXTENDED", "LIST-STATUS"];

impl Connection {
    pub fn has(&self, capability: &str) -> bool {
        self.capabilities.contains(capability)
    }

    pub fn capability_names(&self) -> std::collections::BTreeSet<&str> {
        self.capabilities.iter().map(String::as_str).collect()
    }

    /// A server that offers both revisions speaks the first until it is asked not to (RFC 9051 Appendix A).
    pub(super) fn speaks_revision_2(&self) -> bool {
        self.has("IMAP4REV2") && !self.has("IMAP4REV1")
    }

    pub(super) fn batch_size(&self) -> usize {
        self.message_limit.min(UIDS_PER_COMMAND)
    }

    pub(super) fn set_capabilities<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) {
        self.capabilities = names.into_iter().map(str::to_ascii_uppercase).collect();
        if self.speaks_revision_2() {
            self.capabilities.extend(IN_REVISION_2.map(str::to_owned));
        }
        for name in self.capabilities.clone() {
            if let Some(("MESSAGELIMIT" | "SAVELIMIT", limit)) = name.split_once('=') {
                self.heed_message_limit(limit);
            }
        }
    }

    /// RFC 9738.
    pub(super) fn heed_message_limit(&mut self, limit: &str) {
        let limit = limit.parse().ok().filter(|&limit| limit > 0);
        self.message_limit = self.message_limit.min(limit.unwrap_or(usize::MAX));
    }
}
