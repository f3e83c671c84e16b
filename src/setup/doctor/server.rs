//! The connection, the login, the server's extensions and the special folders.

use super::reading::check_reading;
use super::{Level, Report};
use crate::config::{AccountConfig, Security};
use crate::imap::{self, Connection};
use crate::policy;
use crate::role::Role;
use crate::session::Login;

/// Extensions that mailroost can do without, and what that costs.
const HELPFUL: [(&str, &str); 2] = [
    ("IDLE", "new mail is found only by polling; set `poll_interval` to choose how often"),
    (
        "CONDSTORE",
        "a changed folder is listed in full; raise `sweep_interval` if that loads the server",
    ),
];

/// Stops at the first failure, since each step needs the one before.
pub async fn check_server(
    account: &AccountConfig,
    login: &Login,
    report: &mut Report,
) -> Option<()> {
    report.require("connection", Connection::greet(account).await)?.log_out().await;
    let server = format!("{}:{}", account.host, account.port());
    match account.security {
        Security::Plain if account.is_loopback() => {
            report.add("connection", Level::Ok, format!("{server}, unencrypted on loopback"))
        }
        Security::Plain => {
            let detail = format!("{server} is used unencrypted; set `security = \"tls\"`");
            report.add("connection", Level::Warning, detail)
        }
        _ => report.add("connection", Level::Ok, format!("{server}, with a trusted certificate")),
    }
    let mut connection = report.require("login", login.connect().await)?;
    report.add("login", Level::Ok, format!("as {}", account.username));
    let outcome = check_extensions(account, &mut connection, report).await;
    report.require("capabilities", outcome)?;
    let outcome = check_folders(account, &mut connection, report).await;
    report.require("folders", outcome)?;
    let outcome = check_reading(&mut connection, report).await;
    connection.log_out().await;
    report.require("mail", outcome)
}

async fn check_extensions(
    account: &AccountConfig,
    connection: &mut Connection,
    report: &mut Report,
) -> imap::Result<()> {
    let missing = HELPFUL.iter().filter(|(name, _)| !connection.has(name));
    let mut problems: Vec<_> =
        missing.map(|(name, cost)| format!("without {name}, {cost}")).collect();
    if !connection.can_move() {
        let detail = "without MOVE or UIDPLUS no mail can be moved safely, so it is only observed; enable one on the server";
        report.add("capabilities", Level::Failure, detail);
    }
    // Only a folder that is open for changes lists the keywords that it keeps.
    let (inbox, mark) = (connection.select("INBOX", true).await?, &account.priority.mark);
    if !mark.is_empty() && !inbox.keeps(mark) {
        problems.push(format!(
            "INBOX does not keep {mark}, so nothing is marked; set `priority.mark` to '\\Flagged'"
        ));
    }
    let used = ["MOVE", "UIDPLUS", "IDLE", "NOTIFY", "CONDSTORE", "QRESYNC", "SPECIAL-USE"];
    let present: Vec<_> = used.into_iter().filter(|name| connection.has(name)).collect();
    report.warn_of("capabilities", problems, present.join(" "));
    Ok(())
}

async fn check_folders(
    account: &AccountConfig,
    connection: &mut Connection,
    report: &mut Report,
) -> imap::Result<()> {
    let namespaces = connection.namespaces().await?;
    let listing = connection.list(&namespaces).await?;
    let folders = policy::describe(&listing, account);
    let shortcomings = policy::shortcomings(&folders.iter().collect::<Vec<_>>(), account);

    let mut problems: Vec<_> = shortcomings.iter().map(ToString::to_string).collect();
    let of_role = |role| folders.iter().find(|it| it.role == role).map(|it| it.name.as_str());
    if of_role(Role::Sent).is_none() {
        problems.push("there is no Sent folder to learn correspondents from; name it Sent, or mark it \\Sent on the server".into());
    }
    let special =
        [Role::Junk, Role::Sent, Role::Trash, Role::Archive].into_iter().filter_map(of_role);
    let own = folders.iter().filter(|folder| folder.role == Role::Filed).count();
    let summary =
        format!("{own} to file into; special: {}", special.collect::<Vec<_>>().join(", "));
    report.warn_of("folders", problems, summary);
    Ok(())
}
