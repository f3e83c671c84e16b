//! The real binary against a real Dovecot.

#[path = "../harness/mod.rs"]
mod harness;

mod ageing;
mod arrivals;
mod aside;
mod backup;
mod commands;
mod digest;
mod doctor;
mod endpoint;
mod filing;
mod first_week;
mod holds;
mod hook;
mod init;
mod junk;
mod lessons;
mod long_mail;
mod oauth;
mod references;
mod reminders;
mod routine;
mod senders;
mod service;
mod setup;
mod sieve;
mod site;
mod snooze;
mod starters;
mod tenants;
mod upgrade;
