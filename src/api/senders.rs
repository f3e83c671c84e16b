//! `senders`: who sends bulk mail, and keeping, filing, blocking or leaving them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::find_folder;
use crate::account::Account;
use crate::actions::Record;
use crate::config::Zone;
use crate::flags::Flags;
use crate::message::unsubscribe_address;
use crate::policy::{Choice, SENDER_DAYS, Sender};
use crate::session::{Handle, Task, with_survey};
use crate::time::{self, Moment};

/// So many of a sender's newest messages are looked at for an unsubscribe address.
const EXITS_TRIED: usize = 3;

/// Those that ignore an unsubscription first, and then those with the most unread mail.
#[derive(Serialize, Deserialize)]
pub struct Senders(pub Vec<SenderLine>);

#[derive(Serialize, Deserialize)]
pub struct SenderLine {
    /// An address, or a list's identifier.
    pub sender: String,
    pub messages: usize,
    pub read: usize,
    /// Where its mail lies now, with the counts, the largest first.
    pub folders: Vec<(String, usize)>,
    pub choice: Choice,
    pub can_block: bool,
    pub can_unsubscribe: bool,
    pub unsubscribed: Option<Moment>,
    /// Messages that came although it had had time to heed that.
    pub still_coming: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Chosen(pub Record);

#[derive(Serialize, Deserialize)]
pub struct Exit {
    pub sender: String,
    /// https or mailto.
    pub address: String,
}

pub fn senders(account: &Account, zone: &Zone, limit: usize) -> Result<Senders> {
    let unsubscriptions = account.unsubscriptions()?;
    let senders = account.senders(time::now())?;
    let line = |it: &Sender| {
        line_of(account, it, unsubscriptions.get(&it.name).map(|&at| zone.at(at).into()))
    };
    let mut lines: Vec<_> = senders.iter().map(line).collect();
    lines.sort_by_key(|it| Reverse((it.still_coming > 0, it.messages - it.read, it.messages)));
    lines.truncate(limit);
    Ok(Senders(lines))
}

fn line_of(account: &Account, sender: &Sender, unsubscribed: Option<Moment>) -> SenderLine {
    let mailbox = account.mailbox();
    let (mut read, mut folders) = (0, BTreeMap::<_, usize>::new());
    for id in sender.mailings.iter().map(|it| it.message) {
        read +=
            usize::from(mailbox.index().copies(id).any(|(_, it)| it.flags.contains(Flags::SEEN)));
        let live = mailbox.present_copies(id).find(|(_, it)| !it.flags.contains(Flags::DELETED));
        if let Some((place, _)) = live {
            *folders.entry(account.folders().name(place.folder).to_owned()).or_default() += 1;
        }
    }
    let mut folders: Vec<_> = folders.into_iter().collect();
    folders.sort_by_key(|&(_, count)| Reverse(count));
    SenderLine {
        sender: sender.name.clone(),
        messages: sender.mailings.len(),
        read,
        folders,
        choice: account.choice_about(sender),
        can_block: !sender.sorts().is_empty(),
        can_unsubscribe: sender.exits(mailbox).next().is_some(),
        unsubscribed,
        still_coming: unsubscribed.map_or(0, |it| sender.unheeding(it.at)),
    }
}

pub(super) fn find_sender(account: &Account, name: &str) -> Result<Sender> {
    let wanted = name.trim().to_lowercase();
    account.senders(time::now())?.into_iter().find(|it| it.name == wanted).with_context(|| {
        format!("no bulk mail has come from {name:?} in the last {SENDER_DAYS} days; `mailroost senders` lists the names")
    })
}

pub fn choose(handle: &Handle, name: &str, mut choice: Choice) -> Result<Chosen> {
    handle.amend(|account| {
        let sender = find_sender(account, name)?;
        if let Choice::File(folder) = &mut choice {
            *folder = account.folders().name(find_folder(account, folder)?).to_owned();
        }
        account.choose(&sender, choice, time::now()).map(Chosen)
    })
}

/// The address often holds a secret, so it is read from the server when asked for and never stored.
pub fn exit(handle: &Handle, name: &str) -> Result<Exit> {
    handle.perform(Task::CatchUp)?;
    let account = handle.account()?;
    let sender = find_sender(&account, name)?;
    let places = sender.exits(account.mailbox()).take(EXITS_TRIED);
    let exits: Vec<_> = places
        .filter_map(|it| Some((account.folders().get(it.folder)?.wire.clone(), it.uid)))
        .collect();
    drop(account);
    ensure!(
        !exits.is_empty(),
        "no message from {} that is authenticated and not spam offers to unsubscribe; block or file it instead",
        sender.name
    );
    let address = with_survey(handle, async |survey| {
        let mut address = None;
        for (wire, uid) in exits {
            survey.connection.select(&wire, false).await?;
            let uids = [uid];
            let read = survey.connection.read_texts(&uids, &mut survey.unfetchable, |content| {
                address = unsubscribe_address(content.raw);
            });
            read.await?;
            if address.is_some() {
                break;
            }
        }
        Ok(address)
    })?;
    let address = address.with_context(|| {
        format!(
            "{} gives no plain https or mailto address to unsubscribe at; block or file it instead",
            sender.name
        )
    })?;

    Ok(Exit { sender: sender.name, address })
}

/// The owner has opened the sender's address, or has had it printed.
pub fn note_unsubscribed(handle: &Handle, name: &str) -> Result<Chosen> {
    handle.amend(|account| {
        let sender = find_sender(account, name)?;
        Ok(Chosen(account.note_unsubscribed(&sender, time::now())?))
    })
}
