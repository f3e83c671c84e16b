//! Every decision: what each folder is for, what each change teaches, what becomes of new mail, and
//! when the owner has had the last word. No I/O, no clock.
#![deny(clippy::wildcard_enum_match_arm)]

mod ageing;
mod aside;
mod bursts;
mod conversations;
mod flag_lessons;
mod folder_names;
mod holds;
mod lessons;
mod programs;
mod promises;
mod resting;
mod roles;
mod route;
#[cfg(test)]
mod route_tests;
mod senders;
mod snooze;
#[cfg(test)]
pub(crate) mod tests;

pub use ageing::{archive_time, may_age};
pub use aside::{Whereabouts, whereabouts};
pub use bursts::{Settlement, TidyUp, settle_drags, weigh_sample};
pub use conversations::{Letter, Question, open_questions};
pub use flag_lessons::attention_shown;
pub use folder_names::{is_ordinary_name, role_by_name};
pub use holds::{Hold, Progress, Terms, claim_on_reader, hold, is_to_be_marked, progress};
pub use lessons::{Attended, Reaction, react, settle_copies};
pub use programs::is_placed_by_a_program;
pub use promises::{
    Handling, Licence, Obstacle, Occasion, is_claimed, may_finish_move, may_move_to,
    owner_came_first,
};
pub use resting::{age, pick_first_lessons, sample_size};
pub use roles::{
    Heeds, Holds, Receives, Says, Shortcoming, accepts_filing, describe, destination, filing_role,
    is_taught, meaning, role_by_character, shortcomings, would_accept_filing,
};
pub use route::{Candidate, Destinations, Reason, Route, When, route};
pub use senders::{Choice, Mailing, SENDER_DAYS, Sender};
pub use snooze::{
    Listening, SNOOZE_FOLDERS, Timetable, Waking, sent_folder, snooze_shortcoming, waking,
};
