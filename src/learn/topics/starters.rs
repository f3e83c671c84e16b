//! The folders by kind with which an account can start, before any lesson.

use std::collections::{BTreeMap, BTreeSet};

use super::collection::Collection;
use super::suggest::Suggestion;
use crate::clause::Predicate;
use crate::message::Kind;

/// Each one's name and kind, and how the names begin of folders that play its part.
pub const STARTERS: [(&str, Kind, &str); 3] = [
    (
        "Newsletters",
        Kind::Newsletter,
        "newsletter|nieuwsbrie|nyhetsbrev|boletin|boletín|infolettre|рассылки|メルマガ",
    ),
    (
        "Receipts",
        Kind::Receipt,
        "receipt|orders|purchases|belege|quittungen|bestellungen|reçus|commandes|achats|recibos|pedidos|compras|ricevute|ordini|bestellingen|чеки|заказы|注文|订单",
    ),
    (
        "Notifications",
        Kind::Notification,
        "notifica|notifich|notices|updates|benachrichtigung|meldingen|powiadomienia|уведомления|通知",
    ),
];
/// A folder plays a kind's part when it holds that kind from this many sources, and little else.
const SOURCES: usize = 3;
const SHARE: f32 = 0.6;

impl Suggestion {
    /// Without a count.
    pub fn starter(name: &str) -> Option<Self> {
        let (name, kind, _) = STARTERS.into_iter().find(|it| it.0.eq_ignore_ascii_case(name))?;
        let clauses = vec![Predicate::kind_is(kind).to_string()];
        Some(Self { name: name.into(), clauses, count: 0, samples: Vec::new() })
    }
}

impl Collection {
    /// Those whose part none of the account's `folders` plays.
    pub fn starters(&self, folders: &[String]) -> Vec<Suggestion> {
        let offer = |(name, kind, synonyms): (&str, Kind, &str)| {
            let leaves =
                folders.iter().filter_map(|it| it.rsplit('/').next()).map(str::to_lowercase);
            let is_named =
                leaves.into_iter().any(|leaf| synonyms.split('|').any(|it| leaf.starts_with(it)));
            let matches = self
                .select(|it| it.folder.is_none() && it.gate.is_none() && it.routine == Some(kind));
            let starter =
                Suggestion::starter(name).filter(|_| !is_named && !self.has_folder_for(kind))?;
            Some(Suggestion { count: matches.len(), samples: self.samples(&matches), ..starter })
        };
        STARTERS.into_iter().filter_map(offer).collect()
    }

    fn has_folder_for(&self, kind: Kind) -> bool {
        let mut folders = BTreeMap::<_, (f32, f32, BTreeSet<_>)>::new();
        for (at, sketch) in self.sketches.iter().enumerate().filter(|(_, it)| it.folder.is_some()) {
            let (all, of_kind, senders) = folders.entry(sketch.folder).or_default();
            *all += 1.0;
            if sketch.routine == Some(kind) {
                *of_kind += 1.0;
                senders.insert(self.sender(at));
            }
        }
        folders
            .values()
            .any(|(all, of_kind, senders)| *of_kind >= SHARE * all && senders.len() >= SOURCES)
    }
}
