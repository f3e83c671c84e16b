//! `questions`: those that still wait for an answer, to the owner and from them.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::account::Account;
use crate::policy::{self, Question};
use crate::time::{self, Timestamp};

/// Each newest first.
#[derive(Default, Serialize, Deserialize)]
pub struct Questions {
    pub to_you: Vec<Open>,
    pub from_you: Vec<Open>,
}

#[derive(Serialize, Deserialize)]
pub struct Open {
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
            side.push(Open { correspondent, subject, arrived: letter.arrived, folder });
        }
    }
    Ok(all)
}
