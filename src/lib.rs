//! mailroost learns how its owner files mail and does the same on any IMAP server.
//! `docs/architecture.md` is the map of these modules, and `tests/layers.rs` keeps their order.

pub mod account;
pub mod actions;
mod allocator;
pub mod api;
mod backup;
mod bounded_map;
pub mod clause;
pub mod cli;
pub mod config;
pub mod daemon;
pub mod export;
pub mod fitted;
pub mod flags;
pub mod http;
pub mod imap;
pub mod learn;
pub mod lesson;
pub mod mailbox;
mod managesieve;
pub mod message;
mod oauth;
pub mod people;
pub mod policy;
mod private_file;
mod prompt;
pub mod replay;
pub mod role;
pub mod session;
mod setup;
pub mod store;
pub mod text;
pub mod time;
pub mod web;
pub mod words;
