//! The learners. They do no I/O and read no clock: the same events always give the same models.

pub mod filing;
pub mod format_1;

pub mod math;
mod models;
mod needs;
pub mod priority;
pub mod routine;
pub mod spam;
mod steering;
pub mod topics;
pub mod usual;

pub use models::{Assessment, Models, Part, Settings};
pub use needs::{Addressed, Needs};
