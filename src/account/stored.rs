//! Every type that the store holds. A change to any of them changes the store's format.

use std::collections::BTreeMap;

use super::checkpoint::Checkpoint;
use super::snooze_folders::SnoozeFolders;
use super::{Event, Meta, Note};
use crate::actions::{Appointment, Intent, Record, Tally};
use crate::learn::filing::Filer;
use crate::learn::priority::Ranker;
use crate::learn::spam::SpamFilter;
use crate::learn::usual::Usual;
use crate::lesson::FolderId;
use crate::mailbox::{Entry, Folder};
use crate::people::People;
use crate::policy::{Letter, Mailing};
use crate::store::Stored;
use crate::time::Timestamp;

macro_rules! stored {
    ($($name:literal: $type:ty,)*) => {
        $(impl Stored for $type { const NAME: &str = $name; })*

        #[cfg(test)]
        fn layout() -> String {
            let mut tracer = crate::store::layout::trace::Tracer::default();
            $(tracer.add::<$type>($name);)*
            tracer.file()
        }
    };
}

stored! {
    "meta": Meta,
    "checkpoint": Checkpoint,
    "snooze switch": SnoozeFolders,
    "folder": Folder,
    "index page": Vec<(u32, Entry)>,
    "journal page": Vec<Record>,
    "intent": Intent,
    "note": Note,
    "tally": BTreeMap<FolderId, Tally>,
    "event": (Timestamp, Event),
    "appointment": Appointment,
    "letter": Letter,
    "mailing": Mailing,
    "unsubscribed": (String, Timestamp),
    "people": People,
    "filing": Filer,
    "spam": SpamFilter,
    "priority": Ranker,
    "usual": Usual,
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use crate::store::FORMAT;
    use crate::store::layout::FILES;

    /// A hash of each released format's layout file. A release adds its own.
    const RELEASED: [u64; 3] = [0x1f8585424cd8bcf7, 0x03d143837fa0fabd, 0x1b0266cf3e1cf7d6];

    #[test]
    fn no_released_layout_has_changed() {
        let hashes = FILES.map(|file| xxh3_64(file.as_bytes()));
        assert_eq!(hashes[..RELEASED.len()], RELEASED);
    }

    #[test]
    fn the_types_are_laid_out_as_the_format_says() {
        let (layout, path) = (super::layout(), format!("src/store/layout/format-{FORMAT}.json"));
        if std::env::var_os("WRITE_LAYOUT").is_some() && FORMAT as usize > RELEASED.len() {
            return std::fs::write(path, layout).unwrap();
        }
        assert!(
            layout == FILES[FILES.len() - 1],
            "A stored type has changed. If format {FORMAT} is released, raise `store::FORMAT`. Then write {path} \
             with WRITE_LAYOUT=1, and see that older formats still open."
        );
    }
}
