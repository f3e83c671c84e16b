//! Tells a digest from mail that imitates one.
//!
//! A digest's Message-ID is a keyed hash of its arrival time (INTERNALDATE). A stranger has neither
//! the key nor a say in arrival times, so even a digest that the owner forwarded is no use to them.

use crate::message::Message;
use crate::time::Timestamp;

const DOMAIN: &str = "@digest.mailroost.invalid";

/// `salt` is the account's secret.
pub fn is_digest(message: &Message, salt: u64) -> bool {
    let id = message.message_id.as_deref().unwrap_or_default();
    id.ends_with(DOMAIN) && id == message_id(salt, message.arrived)
}

pub(super) fn message_id(salt: u64, arrived: Timestamp) -> String {
    let hash = openssl::sha::sha256(&[salt.to_be_bytes(), arrived.to_be_bytes()].concat());
    hash[..16].iter().map(|byte| format!("{byte:02x}")).collect::<String>() + DOMAIN
}
