//! The command line. Doc comments here are `--help`, the man page and the command reference.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, Subcommand};

use super::logging::LogFormat;
use super::reference::Reference;
use crate::api::{activity, undo};
use crate::export::Format;
use crate::oauth::Flow;
use crate::setup::init;

pub const PREVIEW_LIMIT: usize = 10_000;

const FIRST_STEPS: &str =
    "To begin, run \"mailroost init\", then \"mailroost run\", and file mail as you always have.";

/// Learns how you file your mail, and does it for you on any IMAP server
#[derive(Parser)]
#[command(name = "mailroost", version, after_help = FIRST_STEPS)]
pub struct Arguments {
    /// The config file [default: ~/.config/mailroost/config.toml, else /etc/mailroost/config.toml]
    #[arg(
        short,
        long,
        global = true,
        value_name = "FILE",
        env = "MAILROOST_CONFIG",
        hide_env_values = true
    )]
    pub config: Option<PathBuf>,
    /// The account meant, where there are several
    #[arg(short, long, global = true, value_name = "NAME")]
    pub account: Option<String>,
    /// Report in JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Add the scores and evidence behind an answer
    #[arg(short, long, global = true)]
    pub verbose: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find the server, try the login, and add the account or a whole site to the config
    Init(Box<init::Options>),
    /// Sign in to an OAuth2 account, with a browser on any machine
    Login {
        /// How to sign in [default: device where the provider allows it, else browser]
        #[arg(long)]
        flow: Option<Flow>,
    },
    /// Check the config, permissions, server, login, folders and store
    Doctor,
    /// Run the daemon: watch, learn and file
    Run {
        /// Decide and log as usual, but change nothing on the server
        #[arg(long)]
        dry_run: bool,
        /// How to log [default: json with --json, journal under systemd, else text]
        #[arg(long, value_name = "FORMAT", env = "MAILROOST_LOG_FORMAT", hide_env_values = true)]
        log_format: Option<LogFormat>,
    },
    /// Check the config, and have the running daemon read it again
    Reload,
    /// Learn and act on everything now on the server, then return
    Sync,
    /// Let mailroost move and mark the account's mail, whatever `start` says
    On,
    /// Have it only learn, and move and mark nothing by itself
    Off,
    /// Exit 0 if a daemon is running and its accounts are well; one user of a site may fail
    Health,
    /// Show each account's condition and folders
    Status,
    /// List what mailroost did and learned
    Log(activity::Filter),
    /// Say why a message was moved, or why not
    Explain {
        /// A number from `log`, a Message-ID, or part of a sender or subject [default: the newest message]
        #[arg(default_value = "", hide_default_value = true)]
        message: String,
    },
    /// Take back moves and marks, by action, folder or time
    Undo(undo::Selection),
    /// Show or edit the folder rules
    Rules {
        /// Include the clauses that are still on trial
        #[arg(long)]
        all: bool,
        #[command(subcommand)]
        edit: Option<RuleCommand>,
    },
    /// List unread mail by priority, with the reasons, and then the open questions
    Top {
        /// Show at most this many
        #[arg(short = 'n', long, default_value_t = 20)]
        limit: usize,
    },
    /// List the questions that you have not answered, and your own that have had no reply
    Questions {
        /// Show at most this many of each, the newest
        #[arg(short = 'n', long, default_value_t = 50)]
        limit: usize,
    },
    /// List the mail that is held in INBOX until you have read it, and the mail that is snoozed
    Waiting {
        /// Show at most this many of each
        #[arg(short = 'n', long, default_value_t = 50)]
        limit: usize,
    },
    /// List bulk senders by how much of their mail goes unread, or say what becomes of one's mail
    Senders {
        /// Show at most this many
        #[arg(short = 'n', long, default_value_t = 30)]
        limit: usize,
        #[command(subcommand)]
        action: Option<SenderCommand>,
    },
    /// Show what mailroost would have filed on the live account, changing nothing
    Preview {
        /// Replay this many of the newest messages
        #[arg(short = 'n', long, default_value_t = PREVIEW_LIMIT)]
        limit: usize,
    },
    /// Score stored mail in arrival order, each message before its folder is taught
    Replay {
        /// A Maildir, a tree of mbox or .eml files, a Thunderbird mail directory, or a Google Takeout mbox
        path: PathBuf,
        /// Teach each message's folder only this long after it came, such as 24h
        #[arg(long = "label-delay", value_name = "DELAY", value_parser = humantime::parse_duration, default_value = "0s")]
        lesson_delay: Duration,
        /// Write one JSON line for each received message
        #[arg(long, value_name = "FILE")]
        trace: Option<PathBuf>,
    },
    /// Print the pinned and proven clauses in another program's format
    Export {
        format: Format,
        /// Install the Sieve script on the server, by ManageSieve
        #[arg(long)]
        upload: bool,
    },
    /// Print the link that opens the dashboard
    Dashboard,
    /// Offer folders for the mail in INBOX: by kind, and for its lists and topics
    Suggest {
        /// Create these suggestions' folders and give them their rules
        #[arg(long, value_name = "NAME", num_args = 1..)]
        accept: Vec<String>,
        /// Give the accepted folder another name
        #[arg(long = "as", value_name = "FOLDER", requires = "accept")]
        rename: Option<String>,
    },
    /// Show which old INBOX mail belongs in existing folders, and move it if you confirm
    Sweep {
        /// Only the mail for this folder
        #[arg(long)]
        folder: Option<String>,
        #[command(flatten)]
        except: crate::api::sweep::Exceptions,
        /// Show up to 500 messages of each folder, not three
        #[arg(long)]
        all: bool,
        /// Move it without asking
        #[arg(short, long)]
        yes: bool,
    },
    /// Save what every account has learned; the daemon may be running
    Backup {
        /// The file to write, or - for standard output
        file: PathBuf,
    },
    /// Go back to a backup, keeping the present store aside; the daemon must be stopped
    Restore {
        /// A file from `backup`, or - for standard input
        file: PathBuf,
        /// Match accounts by name alone, for when the login has changed
        #[arg(long)]
        by_name: bool,
    },
    /// Give an account what was put away when its user left the site, keeping its present store aside
    Reinstate {
        /// A directory in `state_dir`/left, such as ann-1799000000
        entry: String,
    },
    /// Generate the references, man pages or shell completions
    #[command(subcommand)]
    Reference(Reference),
}

#[derive(Subcommand)]
pub enum RuleCommand {
    /// Add a clause of your own, or keep a learned one as it is
    #[command(visible_alias = "add")]
    Pin { folder: String, clause: String },
    /// Replace a clause with one of your own
    Edit { folder: String, old: String, new: String },
    /// Stop a clause from acting and from being learned again
    Disable { folder: String, clause: String },
    /// Remove a clause; it may be learned again
    Forget { folder: String, clause: String },
    /// Mark the mail that a clause matches as important, and call the hook for it
    Mark { clause: String },
    /// Remove such a clause
    Unmark { clause: String },
    /// Count and show the mail that a clause matches
    Try { clause: String },
}

#[derive(Subcommand)]
pub enum SenderCommand {
    /// Always keep its mail in INBOX
    Keep { sender: String },
    /// Always file its bulk mail in a folder
    File { sender: String, folder: String },
    /// Move its bulk mail to Junk
    Block { sender: String },
    /// Stop keeping, filing or blocking it, and leave its mail to what mailroost learns
    Forget { sender: String },
    /// Print the address at which you can unsubscribe; mailroost contacts no sender
    Unsubscribe { sender: String },
}
