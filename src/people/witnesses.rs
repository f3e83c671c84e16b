//! Where the owner's server writes its checks of senders. Where it writes none, any sender could.

use serde::{Deserialize, Serialize};

use crate::message::{Message, Witness};

/// How many of the latest messages from outside are remembered.
const REMEMBERED: usize = 30;
/// A server that checks at all checks nearly all mail, so this many without a check show that it does not.
const PROOF: usize = 5;

#[derive(Default, Serialize, Deserialize)]
pub struct Witnesses(Vec<Option<Witness>>);

impl Witnesses {
    pub fn note(&mut self, message: &Message) {
        if !message.signals.local {
            self.0.insert(0, message.signals.witness);
            self.0.truncate(REMEMBERED);
        }
    }

    /// Most mail lacks this field, so it is not the server's.
    pub fn doubts(&self, witness: Witness) -> bool {
        let having = self.0.iter().filter(|&&it| it == Some(witness)).count();
        self.0.len() - having >= PROOF.max(4 * having)
    }

    pub fn are_absent(&self) -> bool {
        self.doubts(Witness::Results) && self.doubts(Witness::Rspamd)
    }
}
