//! Backups of what has been learned. They hold no password or token.

mod format;
mod restore;
mod snapshot;

pub use format::{Writer, is_backup};
pub use restore::{Choice, Restoration, Restored, restore};
pub use snapshot::{open_snapshot, snapshot, verify};
