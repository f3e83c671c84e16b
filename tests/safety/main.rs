//! The promises, put to crashes, faults, other servers' quirks and hostile input.

#[path = "../harness/mod.rs"]
mod harness;

mod courier;
mod cyrus;
mod demo;
mod distant;
mod extensions;
mod faults;
mod grammar;
mod interruptions;
mod later;
mod limits;
mod priority;
mod quirks;
mod rivals;
mod secrets;
mod simulation;
mod uploads;
