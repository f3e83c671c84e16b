//! What a folder is for, which settles what it teaches and whether mail may be moved there.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Inbox,
    /// One of the owner's own folders.
    Filed,
    Junk,
    Trash,
    Sent,
    Drafts,
    Archive,
    /// A view of all mail, such as Gmail's All Mail.
    All,
    /// Where unimportant mail waits.
    Later,
    /// Left out by the config. Only identities are read, to recognise mail that comes out of it.
    Excluded,
    /// Shared, another user's, or a view such as Starred. It is never opened.
    Foreign,
}

const NAMES: [(Role, &str); 5] = [
    (
        Role::Junk,
        "junk|spam|junk e-mail|junk email|junk mail|junk-e-mail|junkmail|bulk mail|spamverdacht|\
         unerwünscht|courrier indésirable|indésirables|pourriel|correo no deseado|no deseado|\
         posta indesiderata|indesiderata|lixo eletrônico|lixo eletrónico|lixo electrónico|ongewenste e-mail|\
         ongewenst|skräppost|uønsket e-post|søppelpost|uønsket mail|roskaposti|wiadomości-śmieci|\
         nevyžádaná pošta|levélszemét|gereksiz|önemsiz|спам|нежелательная почта|ανεπιθύμητα|\
         迷惑メール|垃圾邮件|垃圾郵件|스팸|스팸함|정크 메일",
    ),
    (
        Role::Trash,
        "trash|bin|deleted|deleted items|deleted messages|papierkorb|gelöscht|gelöschte elemente|\
         gelöschte objekte|corbeille|éléments supprimés|papelera|elementos eliminados|cestino|\
         posta eliminata|lixeira|itens excluídos|prullenbak|verwijderde items|papperskorgen|papperskorg|\
         papirkurv|roskakori|kosz|koš|kuka|çöp kutusu|корзина|удаленные|удалённые|ゴミ箱|ごみ箱|\
         削除済みアイテム|已删除|已删除邮件|垃圾桶|휴지통",
    ),
    (
        Role::Sent,
        "sent|sent items|sent mail|sent messages|sent-mail|gesendet|gesendete elemente|gesendete objekte|\
         envoyés|éléments envoyés|messages envoyés|enviados|elementos enviados|itens enviados|\
         posta inviata|inviata|verzonden|verzonden items|skickat|sendt|lähetetyt|wysłane|odeslané|\
         отправленные|送信済み|送信済みアイテム|已发送|已发送邮件|寄件備份|보낸편지함",
    ),
    (
        Role::Drafts,
        "drafts|draft|templates|outbox|unsent messages|entwürfe|postausgang|brouillons|borradores|bozze|\
         rascunhos|concepten|utkast|kladder|luonnokset|kopie robocze|koncepty|черновики|下書き|草稿|\
         草稿箱|임시보관함",
    ),
    (
        Role::Archive,
        "archive|archives|archiv|archivo|archivio|arquivo|archief|arkiv|arkisto|archiwum|архив|\
         アーカイブ|归档|封存|보관함",
    ),
];

impl Role {
    /// The role that a name usually stands for. `name` has `/` between levels.
    pub fn by_name(name: &str) -> Self {
        let name = name.to_lowercase();
        if name == "inbox" {
            return Self::Inbox;
        }
        let prefixes = ["inbox/", "[gmail]/", "[google mail]/"];
        let name = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
        let (top, below) = name.split_once('/').map_or((name, false), |(top, _)| (top, true));
        let role = NAMES.iter().find(|(_, names)| names.split('|').any(|known| known == top));
        role.map_or(Self::Filed, |&(role, _)| if below { role.of_child() } else { role })
    }

    /// The role that the folders below this one inherit.
    pub fn of_child(self) -> Self {
        match self {
            Self::Trash | Self::Archive | Self::Sent | Self::Drafts => self,
            // Folders below Junk hold spam, or ham to train another filter; neither is filing.
            Self::Junk => Self::Excluded,
            _ => Self::Filed,
        }
    }

    /// Mail shows up here as well as elsewhere, without the owner having put it here.
    pub fn is_mirror(self) -> bool {
        matches!(self, Self::All | Self::Sent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_names_are_known_in_any_case_and_under_a_prefix() {
        assert_eq!(Role::by_name("INBOX/SPAM"), Role::Junk);
        assert_eq!(Role::by_name("Courrier indésirable"), Role::Junk);
        assert_eq!(Role::by_name("Archives/2024"), Role::Archive);
        assert_eq!(Role::by_name("Trash/Old project"), Role::Trash);
        assert_eq!(Role::by_name("Entwürfe & R&D"), Role::Filed);
        assert_eq!(Role::by_name("Lists/spam"), Role::Filed);
    }
}
