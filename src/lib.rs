//! mailroost learns how its owner files mail and does the same on any IMAP server.
//! `docs/architecture.md` is the map of these modules.

pub mod account;
mod allocator;
pub mod backup;
pub mod bounded_map;
pub mod cli;
pub mod config;
pub mod daemon;
pub mod decide;
pub mod digest;
pub mod export;
pub mod flags;
pub mod folder_role;
pub mod http;
pub mod imap;
pub mod learn;
pub mod managesieve;
pub mod message;
pub mod oauth;
pub mod observe;
pub mod private_file;
pub mod prompt;
pub mod replay;
pub mod request;
pub mod setup;
pub mod store;
pub mod text;
pub mod time;
pub mod web;
