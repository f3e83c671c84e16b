//! The dashboard of the real binary, over HTTP and in a real browser.

#[path = "../harness/mod.rs"]
mod harness;

mod browser;
mod client;
mod guards;
mod pages;
mod reports;
mod senders;
