//! What a subject says about its conversation.

use crate::message::hash_text;

const REPLY_PREFIXES: [&str; 8] = ["re", "aw", "sv", "antw", "odp", "res", "回复", "答复"];
const FORWARD_PREFIXES: [&str; 7] = ["fw", "fwd", "wg", "tr", "rv", "enc", "转发"];

pub struct Subject {
    pub is_reply: bool,
    /// The same for a whole conversation. None for an empty subject.
    pub thread: Option<u64>,
    /// The same for subjects that differ only in their numbers, such as a daily report's.
    pub pattern: u64,
}

impl Subject {
    pub fn read(subject: &str) -> Self {
        let subject = subject.to_lowercase();
        let mut rest = subject.trim();
        let mut outermost = None;
        while let Some((prefix, after)) = rest.split_once([':', '：']) {
            let is_reply = REPLY_PREFIXES.contains(&prefix.trim_end());
            if !is_reply && !FORWARD_PREFIXES.contains(&prefix.trim_end()) {
                break;
            }
            outermost.get_or_insert(is_reply);
            rest = after.trim_start();
        }
        Self {
            is_reply: outermost == Some(true),
            thread: (!rest.is_empty()).then(|| hash_text(rest).into()),
            pattern: hash_text(&rest.replace(char::is_numeric, "")).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_do_not_split_a_conversation() {
        let reply = Subject::read("RE: Fwd: Budget: 2027");
        assert!(reply.is_reply && !Subject::read("Fwd: Re: Budget").is_reply);
        assert_eq!(reply.thread, Subject::read("budget: 2027").thread);
        assert_eq!(reply.pattern, Subject::read("Budget: 2028").pattern);
        assert_eq!(Subject::read("Re: ").thread, None);
    }
}
