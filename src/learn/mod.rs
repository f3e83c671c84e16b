//! The learners. They do no I/O and read no clock: the same events always give the same models.

pub mod filing;
mod lesson;
pub mod math;
mod models;
pub mod priority;
pub mod spam;
pub mod topics;

pub use lesson::{Attention, Filing, FolderId, Lesson, Strength, Verdict};
pub use models::{Assessment, Models, Settings};
