//! The dashboard of the real binary, over HTTP and in a real browser.

#[path = "../harness/mod.rs"]
mod harness;

mod backlog;
mod browser;
mod client;
mod everyone;
mod guards;
mod household;
mod pages;
mod people;
mod priority;
mod reports;
mod rules;
mod senders;
mod trouble;
mod truth;
