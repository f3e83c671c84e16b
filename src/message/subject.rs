//! What a subject says about its conversation.

use super::hash_text;

const REPLY_PREFIXES: [&str; 11] =
    ["re", "aw", "sv", "antw", "odp", "res", "r", "rif", "vs", "回复", "答复"];
const FORWARD_PREFIXES: [&str; 7] = ["fw", "fwd", "wg", "tr", "rv", "enc", "转发"];

pub struct Subject<'a> {
    pub is_reply: bool,
    /// Without the prefixes of replies and forwards, and the tags that lists and gateways put before them.
    stem: &'a str,
}

impl<'a> Subject<'a> {
    pub fn read(subject: &'a str) -> Self {
        let (mut stem, mut outermost) = (subject.trim(), None);
        while let Some((prefix, after)) = stem.split_once([':', '：']) {
            let untagged = prefix
                .rsplit_once(']')
                .filter(|_| prefix.starts_with('['))
                .map_or(prefix, |(_, it)| it);
            let is_among =
                |known: &[&str]| known.iter().any(|it| it.eq_ignore_ascii_case(untagged.trim()));
            if !is_among(&REPLY_PREFIXES) && !is_among(&FORWARD_PREFIXES) {
                break;
            }
            outermost.get_or_insert(is_among(&REPLY_PREFIXES));
            stem = after.trim_start();
        }
        Self { is_reply: outermost == Some(true), stem }
    }

    /// The same for a whole conversation. Nothing for an empty subject.
    pub fn thread(&self) -> Option<u64> {
        (!self.stem.is_empty()).then(|| hash_text(&self.stem.to_lowercase()).into())
    }

    /// The same for subjects that differ only in their numbers, such as a daily report's.
    pub fn pattern(&self) -> u64 {
        hash_text(&self.stem.to_lowercase().replace(char::is_numeric, "")).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_do_not_split_a_conversation() {
        let reply = Subject::read("[EXT] RE: Fwd: Budget: 2027");
        assert!(reply.is_reply && !Subject::read("Fwd: Re: Budget").is_reply);
        assert_eq!(reply.thread(), Subject::read("budget: 2027").thread());
        assert_eq!(reply.pattern(), Subject::read("Budget: 2028").pattern());
        assert_eq!(Subject::read("Re: ").thread(), None);
    }
}
