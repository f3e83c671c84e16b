//! Google Takeout puts all mail in one mbox, and names each message's labels in its header.

use crate::message::header_text;
use crate::policy::role_by_name;
use crate::role::Role;

/// getmail's `X-GMAIL-LABELS` is another matter: it leaves out the folder that was read.
pub const HEADER: &[u8] = b"X-Gmail-Labels:";

/// Gmail's own labels are written in the account's language.
const INBOX: &str = "inbox|posteingang|boîte de réception|recibidos|posta in arrivo|caixa de entrada|postvak in|\
    inkorgen|innboks|indbakke|odebrane|входящие|受信トレイ|收件箱";
const ARCHIVED: &str = "archived|archiviert|archivé|archivés|messages archivés|archivado|archivados|archiviati|\
    arquivado|arquivada|arquivados|arquivadas|gearchiveerd|arkiverat|arkivert|arkiveret|zarchiwizowane|в архиве|\
    アーカイブ済み|已归档";
const STATES: &str = "opened|unread|important|starred|snoozed|muted|geöffnet|ungelesen|wichtig|markiert|ouvert|ouverts|\
    non lus|non lu|favoris|suivis|messages suivis|abierto|abiertos|no leídos|no leído|importante|importantes|destacados|\
    aperto|aperti|da leggere|importanti|speciali|aberto|aberta|abertos|abertas|não lida|não lidas|com estrela|geopend|\
    ongelezen|belangrijk|met ster|öppnat|olästa|viktigt|stjärnmärkt|åpnet|ulest|viktig|stjernemerket|åbnet|ulæste|\
    vigtig|otwarte|nieprzeczytane|ważne|oznaczone gwiazdką|открытые|непрочитанные|важные|помеченные|開封済み|未読|重要|\
    スター付き|已打开|未读|已加星标";
/// How the names of the inbox's tabs begin, and those of IMAP keywords.
const PREFIXES: &str = "category |category_|kategorie |kategorie:|catégorie |catégorie\u{a0}|catégorie:|categoría |\
    categoría:|categoria |categoria:|categorie |categorie:|kategori |kategori:|kategoria |kategoria:|категория |\
    категория:|カテゴリ|类别|imap_";

pub struct Labels(Vec<String>);

impl Labels {
    /// A name with a comma is quoted, and the list is encoded as a whole.
    pub fn read(value: &[u8]) -> Self {
        let (text, mut quoted) = (header_text(value), false);
        let names = text.split(|c| {
            quoted ^= c == '"';
            c == ',' && !quoted
        });
        let names = names.map(|name| name.trim().trim_matches('"'));
        Self(names.filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }

    /// Several of them would be taken for the owner's.
    pub fn are_ambiguous(&self) -> bool {
        let is_owners = |name: &&String| !is_gmails_own(name) && role_by_name(name) == Role::Filed;
        self.0.iter().filter(is_owners).count() > 1
    }

    pub fn show_known_language(&self) -> bool {
        self.0.iter().any(|name| is_gmails_word(name))
    }

    /// The one folder that stands for them. Of the owner's labels, that is the deepest or else the first.
    pub fn folder(&self) -> &str {
        let places = || self.0.iter().filter(|name| !is_gmails_own(name));
        let with_role = |role| places().filter(move |name| role_by_name(name) == role);
        let special = [Role::Trash, Role::Drafts, Role::Junk, Role::Sent].map(with_role);
        let special = special.into_iter().flatten().next();
        let own = with_role(Role::Filed).rev().max_by_key(|name| name.matches('/').count());
        match special.or(own) {
            Some(name) if name == "Chat" => "Chats",
            Some(name) => name,
            None if self.0.iter().any(|name| is_in(INBOX, name)) => "INBOX",
            None => places().next().map_or("Archive", String::as_str),
        }
    }
}

fn is_gmails_own(name: &str) -> bool {
    let lower = name.to_lowercase();
    is_gmails_word(name) || PREFIXES.split('|').any(|prefix| lower.starts_with(prefix))
}

fn is_gmails_word(name: &str) -> bool {
    [INBOX, ARCHIVED, STATES].iter().any(|list| is_in(list, name))
}

fn is_in(list: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    list.split('|').any(|known| known == name)
}
