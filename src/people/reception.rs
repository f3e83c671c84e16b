//! How the owner has received one sort of mail.

use serde::{Deserialize, Serialize};

/// The counts are halved when they pass this many messages, so that they follow a change of habit.
const SPAN: f32 = 400.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reception {
    pub received: f32,
    pub opened: f32,
    /// Answered, flagged, forwarded or marked as important.
    pub acted: f32,
    pub answered: f32,
}

impl Reception {
    /// Takes back what a message counted for `before`.
    pub fn replace(&mut self, before: Self, after: Self) {
        let scale = if self.received > SPAN { 0.5 } else { 1.0 };
        let moved = |count: f32, before: f32, after: f32| (count * scale - before + after).max(0.0);
        self.received = moved(self.received, before.received, after.received);
        self.opened = moved(self.opened, before.opened, after.opened).min(self.received);
        self.acted = moved(self.acted, before.acted, after.acted).min(self.received);
        self.answered = moved(self.answered, before.answered, after.answered).min(self.received);
    }
}
