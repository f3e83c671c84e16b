//! The usual names of special folders, for servers that do not mark them.

use super::meaning;
use crate::role::Role;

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

/// The role that a name usually stands for. `name` has `/` between levels.
pub fn role_by_name(name: &str) -> Role {
    let name = name.to_lowercase();
    if name == "inbox" {
        return Role::Inbox;
    }
    let prefixes = ["inbox/", "[gmail]/", "[google mail]/"];
    let name = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
    let (top, below) = name.split_once('/').map_or((name, false), |(top, _)| (top, true));
    let role = NAMES.iter().find(|(_, names)| names.split('|').any(|known| known == top));
    role.map_or(Role::Filed, |&(role, _)| if below { meaning(role).children } else { role })
}

pub fn is_ordinary_name(name: &str) -> bool {
    role_by_name(name) == Role::Filed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_names_are_known_in_any_case_and_under_a_prefix() {
        assert_eq!(role_by_name("INBOX/SPAM"), Role::Junk);
        assert_eq!(role_by_name("Courrier indésirable"), Role::Junk);
        assert_eq!(role_by_name("Archives/2024"), Role::Archive);
        assert_eq!(role_by_name("Trash/Old project"), Role::Trash);
        assert_eq!(role_by_name("Entwürfe & R&D"), Role::Filed);
        assert_eq!(role_by_name("Lists/spam"), Role::Filed);
    }
}
