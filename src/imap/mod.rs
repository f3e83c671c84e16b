//! The only code that speaks IMAP.
//!
//! async-imap's convenience methods report several failures as empty successes, so every command
//! goes through `Connection::run`, which demands the tagged OK.

mod change;
mod connection;
mod error;
mod fetch;
mod frames;
mod listing;
mod login;
pub mod names;
mod nesting;
mod select;
mod text_parts;
pub mod transport;
mod wait;

pub use connection::{Connection, News};
pub use error::Error;
pub use fetch::{Changes, Content, Sighting, Unfetchable};
pub use listing::{FolderStatus, Listed, Namespaces};
pub use login::Credential;
pub use select::Selected;

pub type Result<T> = std::result::Result<T, Error>;
