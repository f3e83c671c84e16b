//! `questions`: those that still wait for an answer, to the owner and from them.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::account::Account;
use crate::mailbox::Marks;
use crate::message::Identity;
use crate::policy::{self, Question};
use crate::session::Handle;
use crate::time::{self, Timestamp};
use anyhow::ensure;

/// Each newest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Questions {
    pub to_you: Vec<Open>,
    pub from_you: Vec<Open>,
}

#[derive(Serialize, Deserialize)]
pub struct Open {
    /// By which it is dismissed. It is text, since JavaScript rounds large numbers.
    pub key: String,
    /// Who asked, or who was asked.
    pub correspondent: String,
    pub subject: String,
    pub arrived: Timestamp,
    pub folder: String,
}

/// At most `limit` of each side.
pub fn questions(account: &Account, limit: usize) -> Result<Questions> {
    let letters = account.letters().collect::<Result<Vec<_>, _>>()?;
    let mut all = Questions::default();
    for (letter, folder) in policy::open_questions(&letters, account.mailbox(), time::now()) {
        let side = if letter.is_own { &mut all.from_you } else { &mut all.to_you };
        if let Some(Question { correspondent, subject }) =
            letter.question.clone().filter(|_| side.len() < limit)
        {
            let folder = account.folders().name(folder).to_owned();
            side.push(Open {
                key: letter.message.0.to_string(),
                correspondent,
                subject,
                arrived: letter.arrived,
                folder,
            });
        }
    }
    Ok(all)
}

/// Returns how many copies of the message there are.
pub fn dismiss(handle: &Handle, key: &str, on: bool) -> Result<usize> {
    let id = Identity(key.parse()?);
    handle.amend(|account| {
        let copies = account.mailbox().present_copies(id).count();
        ensure!(copies > 0, "the message is no longer on the server");
        account.mailbox_mut().annotate_copies(id, |it| it.history.marks.set(Marks::DISMISSED, on));
        Ok(copies)
    })
}
