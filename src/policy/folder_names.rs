//! The usual names of special folders, for servers that do not mark them.

use super::meaning;
use crate::role::Role;

/// These count at the top level only: `Lists/spam` is a list.
const NAMES: [(Role, &str); 9] = [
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
    (Role::Archive, "old|old mail|old inbox|inbox old|all mail|alt|ablage|anciens|antiguos"),
    (Role::Archive, ARCHIVE),
    (
        Role::Quarantine,
        "rejects|quarantine|quarantäne|quarantaine|cuarentena|quarantena|quarentena|kwarantanna|карантин",
    ),
    (Role::Virtual, "virtual"),
    (
        Role::Managed,
        "snooze|snoozed|scheduled|send later|sendlater|later|boomerang|boomerang-outbox|reminders|recoverable items|\
         notes|calendar|contacts|suggested contacts|tasks|journal|sync issues|conversation history|rss feeds|\
         rss subscriptions|clutter|chats|deltachat|configuration|\
         zurückgestellt|geplant|später|notizen|kalender|kontakte|aufgaben|synchronisierungsprobleme|\
         verlauf der unterhaltung|rss-feeds|\
         mis en attente|reportés|planifié|programmés|plus tard|calendrier|tâches|problèmes de synchronisation|\
         historique des conversations|flux rss|\
         pospuestos|pospuesto|programados|más tarde|notas|calendario|contactos|tareas|diario|\
         problemas de sincronización|historial de conversaciones|\
         posticipati|programmati|note|contatti|attività|problemi di sincronizzazione|cronologia conversazioni|\
         adiados|agendados|anotações|calendário|contatos|tarefas|problemas de sincronização|histórico de conversa|\
         gesnoozed|uitgesteld|gepland|notities|agenda|contactpersonen|taken|logboek|synchronisatieproblemen|\
         anteckningar|kontakter|uppgifter|notater|noter|opgaver|oppgaver|muistiinpanot|kalenteri|yhteystiedot|tehtävät|\
         odłożone|zaplanowane|notatki|kalendarz|kontakty|zadania|poznámky|kalendář|úkoly|\
         ertelenenler|notlar|takvim|kişiler|görevler|\
         отложенные|запланированные|заметки|календарь|контакты|задачи|ошибки синхронизации|\
         スヌーズ中|予定|メモ|予定表|連絡先|タスク|已延后|备忘录|便笺|日历|联系人|任务|다시 알림|메모|일정|연락처|작업",
    ),
];

const ARCHIVE: &str = "archive|archives|archiv|archivo|archivio|arquivo|archief|arkiv|arkisto|archiwum|архив|\
    アーカイブ|归档|封存|보관함|archived";

/// These count at any level: `Projects/Done` is no project.
const WORKFLOW: &str = "done|to do|todo|to-do|to dos|todos|action|actions|action required|action items|next|next actions|waiting|\
     waiting for|waiting on|awaiting reply|awaiting response|pending|follow up|follow-up|followup|hold|on hold|\
     in progress|doing|someday|today|this week|urgent|important|processed|handled|completed|complete|finished|closed|\
     answered|replied|reply|to reply|reply later|needs reply|respond|read|set aside|deferred|delegated|tickler|\
     erledigt|zu erledigen|unerledigt|offen|in bearbeitung|bearbeitet|warten|wartend|warten auf|wiedervorlage|\
     beantwortet|gelesen|dringend|wichtig|\
     fait|à faire|a faire|à traiter|a traiter|traité|traités|terminé|terminés|en attente|en cours|à suivre|répondu|\
     hecho|hechos|por hacer|pendiente|pendientes|en espera|en curso|terminado|resuelto|resueltos|seguimiento|urgente|\
     importante|fatto|fatti|da fare|in attesa|in sospeso|in corso|completato|evase|\
     feito|feitos|a fazer|para fazer|pendente|pendentes|aguardando|concluído|concluídos|resolvido|resolvidos|\
     gedaan|klaar|afgehandeld|te doen|actie|wachten|wachten op|in behandeling|\
     klart|att göra|väntar|ferdig|færdig|å gjøre|venter|tehty|valmis|odottaa|hoidettu|\
     zrobione|załatwione|do zrobienia|oczekujące|w toku|hotovo|vyřízeno|k vyřízení|čeká|kész|teendők|\
     yapılacaklar|bekleyen|tamamlandı|\
     готово|сделано|выполнено|сделать|в работе|ожидание|обработано|зроблено|зробити|\
     完了|対応済み|処理済み|未対応|要対応|保留|対応中|已完成|已处理|待办|待处理|等待|已處理|待辦|완료|할 일|대기|처리 완료";

/// The role that a name usually stands for. `name` has `/` between levels.
pub fn role_by_name(name: &str) -> Role {
    let name = name.to_lowercase();
    if name == "inbox" {
        return Role::Inbox;
    }
    let prefixes = ["inbox/", "[gmail]/", "[google mail]/"];
    let name = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(&name);
    // People put signs and numbers before a name to sort it first: `@Waiting`, `1 - To Do`.
    let bare = |level: &str| level.trim_matches(|c: char| !c.is_alphabetic()).replace('_', " ");
    let is_in = |names: &str, name: &str| names.split('|').any(|known| known == name);
    let (top, below) = name.split_once('/').map_or((name, false), |(top, _)| (top, true));
    let is_year = top.parse().is_ok_and(|year: u16| (1990..2100).contains(&year));
    let named = NAMES.iter().find(|(_, names)| is_in(names, top)).map(|&(role, _)| role);
    match named {
        // Alone it is a folder like any other.
        Some(Role::Virtual) if !below => Role::Filed,
        Some(role) if below => meaning(role).children,
        Some(role) => role,
        None if is_year && !below => Role::Archive,
        None if name.split('/').any(|level| is_in(WORKFLOW, &bare(level))) => Role::Workflow,
        None => Role::Filed,
    }
}

pub(super) fn is_named_archive(name: &str) -> bool {
    let name = name.to_lowercase();
    ARCHIVE.split('|').any(|known| known == name.strip_prefix("inbox/").unwrap_or(&name))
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

    #[test]
    fn states_of_work_and_other_programs_folders_are_no_destinations() {
        let table = [
            (
                Role::Workflow,
                &[
                    "Done",
                    "@Waiting",
                    "1 - To Do",
                    "Work/erledigt",
                    "to_do",
                    "Done/2026",
                    "À traiter",
                ][..],
            ),
            (
                Role::Managed,
                &[
                    "Snoozed",
                    "INBOX/Notes",
                    "Calendar/Birthdays",
                    "Sync Issues/Conflicts",
                    "Zurückgestellt",
                ],
            ),
            (Role::Quarantine, &["Rejects", "Junk/Confirmed"]),
            (Role::Archive, &["2025", "Old mail"]),
            (
                Role::Filed,
                &["Receipts/2025", "2025/Receipts", "Done deals", "Projects/Notes", "Virtual"],
            ),
        ];
        for (role, names) in table {
            names.iter().for_each(|name| assert_eq!(role_by_name(name), role, "{name}"));
        }
    }
}
