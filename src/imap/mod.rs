//! The only code that speaks IMAP.
//!
//! async-imap's convenience methods report several failures as empty successes, so every command
//! goes through `Connection::verdict`, which demands the tagged OK.

mod capabilities;
mod change;
mod connection;
mod error;
mod fetch;
mod flags;
mod format_1;
mod frames;
mod grammar;
mod identity;
mod items;
mod listing;
mod login;
pub mod names;
mod news;
mod pace;
mod pipeline;
mod search;
mod select;
mod text_parts;
mod tour;
pub mod transport;
mod unfetchable;
mod wait;

pub use change::Copies;
pub use connection::Connection;
pub use error::Error;
pub use fetch::Content;
pub use flags::{Changes, Since};
pub use format_1::SizedIdentity;
pub use identity::{Naming, Sighting};
pub use listing::{FolderStatus, Listed, Namespaces};
pub use login::Credential;
pub use news::{Garbled, News};
pub use pace::{Pace, Scope};
pub use select::Selected;
pub use tour::{Shut, Spot, Stop, spots};
pub use unfetchable::Unfetchable;

pub type Result<T> = std::result::Result<T, Error>;
pub use wait::Watch;
