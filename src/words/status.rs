//! How an account is, and how it has done.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Map, Value, json};

use super::{overlay, percent, plain};
use crate::api::status::{FolderLine, Health, Status};
use crate::api::trends::{Series, Trends};
use crate::imap::Watch;
use crate::learn::priority::PriorityStanding;
use crate::learn::spam::{SpamStanding, Stall};
use crate::policy::Shortcoming;
use crate::role::Role;
use crate::session::{Condition, Progress, Trouble};
use crate::text::{count, printable};
use crate::time;

const UNNOTICED: &str = "A mistake that you have not noticed counts as right.";
/// More accounts than this in one state are counted, not named.
const NAMED_ALIKE: usize = 10;

pub fn health_json(health: &Health) -> Value {
    let accounts: Map<_, _> =
        health.accounts.iter().map(|(name, it)| (name.clone(), condition_json(it))).collect();
    json!({ "healthy": health.healthy, "site_problem": health.site_problem.as_ref().map(plain), "clashes": health.clashes, "accounts": accounts })
}

pub fn json(status: &Status) -> Value {
    let (spam, priority) = (status.spam.to_string(), status.priority.to_string());
    let learners = json!({ "spam": spam, "priority": priority, "figures": details(status), "new_mail": watch(status) });
    let mut json = overlay(overlay(status, learners), condition_json(&status.condition));
    json.as_object_mut().and_then(|fields| fields.remove("condition"));
    json
}

pub fn details(Status { spam, priority, .. }: &Status) -> Vec<String> {
    let spam = spam.threshold.map(|it| format!("Spam is junked above log-odds {it:+.1}."));
    let priority = priority.auc.map(|it| {
        format!(
            "Mail that you act on outranks other mail {:.0}% of the time (AUC {it:.2}).",
            100.0 * it
        )
    });
    spam.into_iter().chain(priority).collect()
}

fn watch(status: &Status) -> Option<String> {
    let way = match status.condition.watch? {
        Watch::Idle => "announced by the server (IDLE)".to_owned(),
        Watch::Polling { milliseconds } => format!("found by polling, every {milliseconds} ms"),
    };
    Some(if status.is_woken { way + ", and by wake-up calls" } else { way })
}

fn condition_json(condition: &Condition) -> Value {
    let troubles: Vec<_> = condition.troubles.iter().map(plain).collect();
    let warnings: Vec<_> = warnings(condition).collect();
    let progress = condition.progress.as_ref().map(ToString::to_string);
    let problem = condition.problem.as_ref().map(plain);
    overlay(
        condition,
        json!({ "problem": problem, "warnings": warnings, "troubles": troubles, "progress": progress }),
    )
}

fn warnings(condition: &Condition) -> impl Iterator<Item = String> {
    let troubles = condition.troubles.iter().map(plain);
    troubles.chain(condition.warnings.iter().map(plain))
}

fn write_warnings(out: &mut fmt::Formatter<'_>, condition: &Condition) -> fmt::Result {
    warnings(condition).try_for_each(|warning| writeln!(out, "  Warning: {}", printable(&warning)))
}

fn connection_in_words(condition: &Condition) -> String {
    plain(match &condition.problem {
        _ if condition.is_healthy() && condition.asleep => "waiting for its turn to connect",
        _ if condition.is_healthy() => "connected",
        _ if condition.troubles.contains(&Trouble::StandingBy) => "standing by",
        _ if condition.connected || condition.asleep => "connected, but new mail may go unsorted",
        Some(problem) => problem,
        None => "connecting",
    })
}

impl fmt::Display for Health {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.site_problem
            .iter()
            .chain(&self.clashes)
            .try_for_each(|problem| writeln!(out, "site: {}", plain(problem)))?;
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for (name, condition) in &self.accounts {
            alike.entry(connection_in_words(condition)).or_default().push((name, condition));
        }
        for (state, accounts) in alike {
            let is_crowd = accounts.len() > NAMED_ALIKE;
            if is_crowd {
                writeln!(out, "{} accounts: {state}", accounts.len())?;
            }
            for (name, condition) in accounts {
                if !is_crowd || !condition.troubles.is_empty() {
                    writeln!(out, "{name}: {state}")?;
                    write_warnings(out, condition)?;
                }
            }
        }
        Ok(())
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.daemon {
            connection_in_words(&self.condition)
        } else {
            "no daemon is running".into()
        };
        writeln!(out, "{}: {state}{}", self.account, if self.dry_run { " (dry run)" } else { "" })?;
        if !self.on {
            writeln!(
                out,
                "  It is switched off: it learns, and moves nothing by itself. To switch it on: mailroost --account {} on",
                self.account
            )?;
        }
        let Some(first_start) = self.first_start else {
            return writeln!(
                out,
                "  Nothing is learned yet. Start with \"mailroost run\" or \"mailroost sync\"."
            );
        };
        writeln!(
            out,
            "  {} in {}, watched since {}",
            count(self.messages as usize, "message"),
            count(self.folders.len(), "folder"),
            time::local(first_start)
        )?;
        watch(self).into_iter().try_for_each(|way| writeln!(out, "  New mail: {way}"))?;
        writeln!(out, "  Spam: {}\n  Priority: {}", self.spam, self.priority)?;
        if !self.folders.iter().any(|it| it.role == Role::Filed) {
            writeln!(out, "  There is no folder to file in. {}", super::FIRST_STEP)?;
        }
        if self.waiting > 0 {
            writeln!(
                out,
                "  Held in INBOX until read: {}; \"mailroost waiting\" lists them",
                self.waiting
            )?;
        }
        if self.snoozed > 0 {
            writeln!(out, "  Snoozed: {}; \"mailroost waiting\" lists them", self.snoozed)?;
        }
        if self.pending_actions > 0 {
            writeln!(out, "  {} pending", count(self.pending_actions, "action"))?;
        }
        self.condition
            .progress
            .iter()
            .try_for_each(|progress| writeln!(out, "  Busy {progress}"))?;
        write_warnings(out, &self.condition)?;
        writeln!(out, "\n  messages   moved   wrong dragged  folder")?;
        for FolderLine { name, role, accepts_mail, messages, moved, wrong, dragged, .. } in
            &self.folders
        {
            let remark = match role {
                Role::Filed if !accepts_mail => " (observed)".to_owned(),
                Role::CatchAll => " (a catch-all, so nothing is filed here)".to_owned(),
                Role::Store => " (only old mail, so nothing is filed here)".to_owned(),
                Role::Filed | Role::Inbox => String::new(),
                role => format!(" ({role:?})").to_lowercase(),
            };
            writeln!(
                out,
                "  {messages:>8}{moved:>8}{wrong:>8}{dragged:>8}  {}{remark}",
                printable(name)
            )?;
        }
        if self.folders.iter().any(|it| it.moved > 0) {
            writeln!(out, "  Wrong moves are those that you put right. {UNNOTICED}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Shortcoming {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingFolder(name) => write!(out, "the config names the folder {name}, which does not exist; create it, or correct the name"),
            Self::SpamStalled(stall) => stall.fmt(out),
            Self::UnusableFolder { setting, folder } => write!(out, "`{setting}` is {folder}, which has another use or is set to receive no mail, so the setting does nothing; name another folder"),
            Self::NoJunkFolder => out.write_str("there is no Junk folder, so spam is scored and left in INBOX; create one, or set `spam.folder`"),
            Self::NoSnoozeFolder => out.write_str("snooze is on, but there is no folder below Snooze; create one, such as Snooze/Tomorrow"),
            Self::NoSnoozeTime(name) => write!(out, "the name of {name} cannot be read as a time, so mail that you drag there comes straight back to INBOX; rename it to something like \"3 days\" or \"Friday 18:00\""),
            Self::SnoozeParent(name) => write!(out, "mail in {name} itself is left there, since the folder may be another program's; drag it to a folder below"),
            Self::SnoozeOff(name) => write!(out, "snooze is off, so mailroost does not bring back the mail in {name}; set `snooze.enabled`, or exclude the folder if it is another program's"),
            Self::NeverSnoozed(name) => write!(out, "{name} had mail before it was a snooze folder, and that mail is left there; move the folder out of Snooze, or drag the mail to another snooze folder"),
Self::NoVerdicts => out.write_str("the server records no checks of senders, so a forged sender cannot be told from a real one and no unsubscribe link is offered; have it write Authentication-Results (with rspamd: extended_spam_headers = true in local.d/milter_headers.conf)"),
            Self::NoArchiveFolder => out.write_str("`archive_after` is set, but there is no Archive folder, so no mail is archived; create one"),
            Self::MisplacedSetting { setting, folder } => write!(out, "{folder} has another use, so its `{setting}` does nothing; choose another folder"),
            Self::CannotMove => out.write_str("the server has neither MOVE nor UIDPLUS, so no mail can be moved safely; it is only observed"),
            Self::Unreadable { folder, refusal } => write!(out, "cannot read {folder}: {refusal}"),
            Self::Obstructed { folder, obstacle } => write!(out, "mail for {folder} waits where it is: {obstacle}"),
        }
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AskedToWait(reply) => write!(out, "the server asks mailroost to wait: {reply}"),
            Self::Garbled { response, folder } => {
                let about = folder.as_ref().map(|name| format!(" about {name}")).unwrap_or_default();
                write!(out, "cannot read the server's {response} response{about}; please report it, with the server's name")
            }
            Self::Unfetchable { folder, messages, cause, .. } => write!(out, "cannot read {messages} of the messages in {folder}, and will try again: {cause}"),
            Self::Hidden { folder, messages } => write!(out, "cannot read {messages} of the messages in {folder}: the server counts them and does not list them"),
            Self::StandingBy => out.write_str("another instance of mailroost, or another program, files this mailbox too; this one is standing by, and takes over if mail is left for half a minute. Run only one"),
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Learning { left } => {
                write!(out, "learning from the newest mail: {} to go", count(*left, "message"))
            }
            Self::Indexing { done, total } => {
                write!(out, "indexing older mail: {done} of {total} messages")
            }
            Self::Moving { left } => write!(out, "moving mail: {} to go", count(*left, "message")),
            Self::Reading { folder, done, total } => {
                write!(out, "reading {}: {done} of {total}", printable(folder))
            }
        }
    }
}

impl fmt::Display for SpamStanding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lessons: [good, spam], needed, .. } = self;
        write!(out, "learned from {spam} spam and {good} good messages; ")?;
        match self.threshold {
            None => write!(out, "junks nothing before {} spam and {} good", needed[1], needed[0]),
            Some(_) if !self.move_to_junk => write!(out, "scores only, as move_to_junk is off"),
            Some(_) => write!(out, "moves spam to Junk when it is sure"),
        }?;
        if self.left > 0.0 {
            write!(out, "; about {:.0}% of spam seems to be left unmarked", 100.0 * self.left)?;
        }
        Ok(())
    }
}

impl fmt::Display for Stall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the spam filter has all but stopped junking, because ")?;
        match self {
            Self::Mistakes(count) => write!(
                out,
                "you rescued or filed mail that it took for spam ({count} in all); if that was spam after all, mark it as junk"
            ),
            Self::LeftAsGood => write!(
                out,
                "much of what it takes for spam is read and left in place; mark as junk what is spam"
            ),
        }
    }
}

impl fmt::Display for PriorityStanding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "learned from {}; ", count(self.lessons as usize, "message"))?;
        match self.auc {
            None => write!(
                out,
                "it needs more that you answer, flag or ignore, and marks only alerts until then"
            ),
            Some(_) if self.marks => write!(out, "it ranks well enough to mark important mail"),
            Some(_) => {
                write!(
                    out,
                    "its ranking is not clearly better than chance, so it marks only alerts"
                )
            }
        }
    }
}

impl fmt::Display for Trends {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "precision  coverage  folder")?;
        self.folders.iter().try_for_each(|(name, Series { total, .. })| {
            let (precision, coverage) = (percent(total.precision), percent(total.coverage));
            writeln!(out, "{precision:>9}{coverage:>10}  {}", printable(name))
        })?;
        writeln!(out, "{UNNOTICED}")
    }
}
