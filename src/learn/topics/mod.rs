//! Topics in a backlog, label propagation and the folder map.
//!
//! Add messages to a [`Collection`] one at a time, then ask it for `suggestions`, a `sweep` or a
//! `folder_map`.

mod collection;
mod describe;
mod linear;
mod map;
mod neighbours;
mod starters;
mod suggest;
mod sweep;
mod tracking;
mod vectors;

pub use collection::{AllowedMove, Collection};
pub use map::{Confusion, FolderMap, Point};
pub use starters::STARTERS;
pub use suggest::{Headline, Suggestion};
pub use sweep::{Ground, Placement};
