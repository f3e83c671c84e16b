//! Which folders there are, and whether they have changed.

use std::collections::{HashMap, HashSet};

use async_imap::imap_proto::{MailboxDatum, NameAttribute, Response, StatusAttribute};
use serde::{Deserialize, Serialize};

use super::connection::Reply;
use super::grammar::Line;
use super::grammar::tokens::{self, Token};
use super::{Connection, Error, Result, names};
use crate::role::Role;

/// An account with more is refused rather than half watched.
const MAX_FOLDERS: usize = 20_000;

/// The server's summary of a folder. While it stays the same, so does the folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FolderStatus {
    pub validity: u32,
    pub messages: u32,
    pub next_uid: u32,
    pub unseen: u32,
    pub modseq: u64,
}

#[derive(Clone, Debug)]
pub struct Listed {
    pub wire: String,
    /// Decoded, with `/` between levels and without the personal namespace's prefix.
    pub name: String,
    pub delimiter: Option<char>,
    /// What the server says that it is for.
    pub special_use: Option<Role>,
    /// Nothing where the server would not say.
    pub status: Option<FolderStatus>,
}

impl Listed {
    /// An ordinary folder whose name needs no encoding.
    pub fn named(name: impl Into<String>) -> Self {
        let name = name.into();
        Self { wire: name.clone(), name, delimiter: Some('/'), special_use: None, status: None }
    }

    fn is_own(&self) -> bool {
        self.special_use != Some(Role::Foreign)
    }
}

/// Prefixes of wire names (RFC 2342).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Namespaces {
    personal: String,
    /// Further personal ones, as which Dovecot lists its virtual folders.
    secondary: Vec<String>,
    foreign: Vec<String>,
    /// Names are UTF-8 and not modified UTF-7, as in IMAP4rev2 (RFC 9051 §5.1).
    utf8: bool,
}

impl Connection {
    pub async fn namespaces(&mut self) -> Result<Namespaces> {
        let mut namespaces = Namespaces::default();
        if self.has("NAMESPACE") {
            let listener = |reply: Reply| {
                if let Line::Trait("NAMESPACE", lists) = reply.line {
                    namespaces = Namespaces::parse(lists);
                }
                false
            };
            let _ = Error::refusal(self.ask("NAMESPACE", listener).await)?;
        }
        Ok(Namespaces { utf8: self.speaks_revision_2(), ..namespaces })
    }

    /// Every folder that can hold mail, with its status.
    pub async fn list(&mut self, namespaces: &Namespaces) -> Result<Vec<Listed>> {
        let mut folders = self.list_names(namespaces).await?;
        self.add_statuses(folders.iter_mut()).await?;
        Ok(folders)
    }

    /// The same, with only the statuses that come without further commands.
    pub async fn list_names(&mut self, namespaces: &Namespaces) -> Result<Vec<Listed>> {
        let mut returned = Vec::new();
        if self.has("LIST-STATUS") {
            returned.push(format!("STATUS {}", self.status_items()));
        }
        if self.has("SPECIAL-USE") && (self.has("LIST-EXTENDED") || self.has("LIST-STATUS")) {
            returned.push("SPECIAL-USE".to_owned());
        }
        let options = if returned.is_empty() {
            String::new()
        } else {
            format!(" RETURN ({})", returned.join(" "))
        };
        let mut folders = Vec::new();
        let (mut listed, mut statuses) = (HashSet::new(), HashMap::new());
        let listener = |reply: Reply| match reply.data {
            _ if folders.len() > MAX_FOLDERS => true,
            Some(Response::MailboxData(MailboxDatum::List(data))) => {
                let wire = data.name.to_string();
                if !data.name_attributes.iter().any(holds_no_mail) && listed.insert(wire.clone()) {
                    let delimiter =
                        data.delimiter.as_ref().and_then(|delimiter| delimiter.chars().last());
                    folders.push(namespaces.describe(wire, delimiter, &data.name_attributes));
                }
                true
            }
            _ => status_in(&reply).map(|(wire, status)| statuses.insert(wire, status)).is_some(),
        };
        self.ask(&format!("LIST \"\" \"*\"{options}"), listener).await?;
        if folders.len() > MAX_FOLDERS {
            return Err(Error::Setup(format!(
                "the account has more than the limit of {MAX_FOLDERS} folders"
            )));
        }
        if !folders.iter().any(|folder| folder.wire == "INBOX") {
            folders.push(namespaces.describe("INBOX".into(), None, &[]));
        }
        for folder in folders.iter_mut().filter(|folder| folder.is_own()) {
            folder.status = statuses.remove(&folder.wire);
        }
        Ok(folders)
    }

    /// Asks about those that have none.
    pub async fn add_statuses(&mut self, folders: impl Iterator<Item = &mut Listed>) -> Result<()> {
        let folders: Vec<_> = folders.filter(|it| it.status.is_none() && it.is_own()).collect();
        let statuses = self.statuses(&Vec::from_iter(folders.iter().map(|it| &*it.wire))).await?;
        folders.into_iter().zip(statuses).for_each(|(folder, status)| folder.status = status);
        Ok(())
    }

    /// Nothing where the server will not say.
    pub async fn statuses(&mut self, wires: &[&str]) -> Result<Vec<Option<FolderStatus>>> {
        Ok(self.ask_statuses(wires).await?.into_iter().map(|it| it.ok().flatten()).collect())
    }

    /// Whether each folder is gone. "Later" is no sign of that.
    pub async fn are_gone(&mut self, wires: &[&str]) -> Result<Vec<bool>> {
        let is_gone = |status| matches!(status, Ok(None) | Err(Error::Refused { .. }));
        Ok(self.ask_statuses(wires).await?.into_iter().map(is_gone).collect())
    }

    async fn ask_statuses(&mut self, wires: &[&str]) -> Result<Vec<Result<Option<FolderStatus>>>> {
        let mut found: HashMap<_, _> = wires.iter().map(|&wire| (wire, None)).collect();
        let listener = |reply: Reply| {
            let Some((wire, status)) = status_in(&reply) else { return false };
            found.get_mut(&*wire).map(|slot| *slot = Some(status)).is_some()
        };
        let command =
            |wire: &&str| format!("STATUS {} {}", names::quote(wire), self.status_items());
        let outcomes = self.ask_all(&Vec::from_iter(wires.iter().map(command)), listener).await?;
        Ok(outcomes.into_iter().zip(wires).map(|(it, wire)| it.map(|()| found[wire])).collect())
    }

    fn status_items(&self) -> String {
        format!(
            "(MESSAGES UIDNEXT UIDVALIDITY {})",
            if self.tracks_changes() { "HIGHESTMODSEQ" } else { "UNSEEN" }
        )
    }
}

/// NOTIFY's events are STATUS responses too, but have UIDVALIDITY only when it changed (RFC 5465 §5).
fn status_in(reply: &Reply) -> Option<(String, FolderStatus)> {
    let Some(Response::MailboxData(MailboxDatum::Status { mailbox, status: items })) = reply.data
    else {
        return None;
    };
    let mut status = FolderStatus::default();
    for item in items {
        match *item {
            StatusAttribute::Messages(count) => status.messages = count,
            StatusAttribute::UidNext(uid) => status.next_uid = uid,
            StatusAttribute::UidValidity(validity) => status.validity = validity,
            StatusAttribute::HighestModSeq(modseq) => status.modseq = modseq,
            StatusAttribute::Unseen(count) => status.unseen = count,
            _ => {}
        }
    }
    (status.validity != 0).then(|| (mailbox.to_string(), status))
}

fn holds_no_mail(attribute: &NameAttribute) -> bool {
    matches!(attribute, NameAttribute::NoSelect)
        || matches!(attribute, NameAttribute::Extension(name) if name.eq_ignore_ascii_case("\\NonExistent"))
}

fn special_use(attribute: &NameAttribute) -> Option<Role> {
    Some(match attribute {
        NameAttribute::All => Role::All,
        NameAttribute::Archive => Role::Archive,
        NameAttribute::Drafts => Role::Drafts,
        NameAttribute::Junk => Role::Junk,
        NameAttribute::Sent => Role::Sent,
        NameAttribute::Trash => Role::Trash,
        NameAttribute::Flagged => Role::Foreign,
        NameAttribute::Extension(name) => match &*name.to_ascii_lowercase() {
            "\\important" => Role::Foreign,
            "\\snoozed" | "\\scheduled" | "\\memos" | "\\notes" | "\\xnotes" => Role::Managed,
            _ => return None,
        },
        _ => return None,
    })
}

impl Namespaces {
    /// `lists` is three lists of `("prefix" "delimiter")`, or NIL.
    pub fn parse(lists: &str) -> Self {
        let lists = tokens::split(lists.as_bytes()).unwrap_or_default();
        let prefix = |namespace: &Token| Some(namespace.list()?.first()?.text()?.to_owned());
        let [personal, other_users, shared] = [0, 1, 2].map(|at| {
            let list = lists.get(at).and_then(Token::list).unwrap_or_default();
            list.iter().filter_map(prefix).collect::<Vec<_>>()
        });
        let is_home =
            |prefix: &String| prefix.is_empty() || prefix.to_uppercase().starts_with("INBOX");
        let (home, mut secondary): (Vec<_>, Vec<_>) = personal.into_iter().partition(is_home);
        let first_other = || (!secondary.is_empty()).then(|| secondary.remove(0));
        Self {
            personal: home.into_iter().next().or_else(first_other).unwrap_or_default(),
            secondary,
            foreign: [other_users, shared].concat(),
            utf8: false,
        }
    }

    /// That of a new folder of one's own, whose `name` has the server's delimiter between levels.
    pub fn wire_name(&self, name: &str) -> String {
        self.personal.clone() + &if self.utf8 { name.to_owned() } else { names::encode(name) }
    }

    fn describe(
        &self,
        wire: String,
        delimiter: Option<char>,
        attributes: &[NameAttribute],
    ) -> Listed {
        let as_parent = format!("{wire}{}", delimiter.unwrap_or('/'));
        let own_prefix =
            if as_parent.starts_with(&self.personal) { Some(self.personal.len()) } else { None };
        // The longest prefix wins: Cyrus has `INBOX.` for one's own and the empty one for shared folders.
        let foreign = wire != "INBOX"
            && self
                .foreign
                .iter()
                .any(|prefix| as_parent.starts_with(prefix) && Some(prefix.len()) > own_prefix);
        let name = wire.strip_prefix(&self.personal).unwrap_or(&wire);
        let name = if self.utf8 { name.to_owned() } else { names::decode(name) };
        let name = match delimiter {
            // A slash inside one level becomes its look-alike, so that it is not taken for two.
            Some(delimiter) if delimiter != '/' => {
                name.replace('/', "\u{2215}").replace(delimiter, "/")
            }
            _ => name,
        };
        let secondary = self.secondary.iter().any(|prefix| as_parent.starts_with(prefix));
        let marked = attributes.iter().find_map(special_use).or(secondary.then_some(Role::Virtual));
        let special_use = if foreign { Some(Role::Foreign) } else { marked };
        Listed { wire, name, delimiter, special_use, status: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_peoples_folders_are_foreign_and_ones_own_lose_their_prefix() {
        let cyrus = Namespaces::parse(r#"( ("INBOX." "."))  (("user." "."))(("" "."))"#);
        let describe = |wire: &str| cyrus.describe(wire.into(), Some('.'), &[]);
        assert_eq!(
            (describe("INBOX.Lists.rust").name.as_str(), describe("INBOX.Lists").special_use),
            ("Lists/rust", None)
        );
        assert_eq!(describe("INBOX").special_use, None);
        assert_eq!(describe("user.sales").special_use, Some(Role::Foreign));
        assert_eq!(describe("bulletin").special_use, Some(Role::Foreign));

        let dovecot = Namespaces::parse(r#"(("" "/")) NIL (("Public/" "/"))"#);
        assert_eq!(
            dovecot.describe("Public".into(), Some('/'), &[]).special_use,
            Some(Role::Foreign)
        );
        assert_eq!(dovecot.describe("Publications".into(), Some('/'), &[]).special_use, None);

        let views = Namespaces::parse(r#"(("Views/" "/")("" "/")) NIL NIL"#);
        let role = |wire: &str| views.describe(wire.into(), Some('/'), &[]).special_use;
        assert_eq!((role("Views/Unread"), role("Work")), (Some(Role::Virtual), None));
    }
}
