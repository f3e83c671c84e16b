//! IMAP flags and keywords to the ones that mailroost follows.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

/// Set on the mail that exported rules file, so that the daemon does not learn from itself.
pub const SIEVE_KEYWORD: &str = "$MailroostSieve";

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Flags: u16 {
        const SEEN = 1;
        const ANSWERED = 1 << 1;
        const FLAGGED = 1 << 2;
        const DELETED = 1 << 3;
        const FORWARDED = 1 << 4;
        const JUNK = 1 << 5;
        const NOT_JUNK = 1 << 6;
        /// The account's importance mark.
        const MARK = 1 << 7;
        /// Filed by the exported Sieve script.
        const SIEVE = 1 << 8;
        /// With `JUNK` or `NOT_JUNK`: the keyword is the standard one, which begins with `$`.
        const STANDARD_JUNK = 1 << 9;
        const STANDARD_NOT_JUNK = 1 << 10;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Owner,
    Program,
}

const KNOWN: [(&str, Flags); 11] = [
    ("\\Seen", Flags::SEEN),
    ("\\Answered", Flags::ANSWERED),
    ("\\Flagged", Flags::FLAGGED),
    ("\\Deleted", Flags::DELETED),
    ("$Forwarded", Flags::FORWARDED),
    ("$Junk", Flags::JUNK.union(Flags::STANDARD_JUNK)),
    ("Junk", Flags::JUNK),
    ("$NotJunk", Flags::NOT_JUNK.union(Flags::STANDARD_NOT_JUNK)),
    ("NotJunk", Flags::NOT_JUNK),
    ("NonJunk", Flags::NOT_JUNK),
    (SIEVE_KEYWORD, Flags::SIEVE),
];

impl Flags {
    /// What one flag stands for, on an account whose importance mark is `mark`.
    pub fn named(flag: &str, mark: &str) -> Self {
        let known = KNOWN.iter().find(|(name, _)| name.eq_ignore_ascii_case(flag));
        let mut flags = known.map_or(Self::empty(), |&(_, flags)| flags);
        flags.set(Self::MARK, flag.eq_ignore_ascii_case(mark));
        flags
    }

    /// Who, if anyone, calls the message junk. Keywords that contradict each other mean nothing
    /// (RFC 9051 §2.3.2).
    pub fn junk_mark(self) -> Option<Marker> {
        (self & (Self::JUNK | Self::NOT_JUNK) == Self::JUNK)
            .then(|| self.marker(Self::STANDARD_JUNK))
    }

    /// Thunderbird's classifier stamps `Junk` or `NonJunk` on all mail while it is still unread.
    pub fn marker(self, standard: Self) -> Marker {
        if self.intersects(Self::SEEN | standard) { Marker::Owner } else { Marker::Program }
    }
}

/// An atom (RFC 9051 §9) that has no other meaning, or `\Flagged`.
pub fn is_safe_mark(mark: &str) -> bool {
    let atom = mark.bytes().all(|byte| byte.is_ascii_graphic() && !b"(){%*\"\\]".contains(&byte));
    let meaning = Flags::named(mark, "");
    meaning == Flags::FLAGGED || (atom && meaning.is_empty())
}
