//! `export`: the rules in another program's format, printed or uploaded.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::config::FolderMode;
use crate::export::{self, Export, Format};
use crate::flags::Flags;
use crate::imap::names;
use crate::learn::filing::ClauseState;
use crate::learn::filing::FolderRule;
use crate::lesson::FolderId;
use crate::managesieve::{self, Installed};
use crate::message::Message;
use crate::policy;
use crate::policy::Occasion;
use crate::role::Role;
use crate::session::{Handle, Mode};

#[derive(Serialize, Deserialize)]
pub struct Exported {
    #[serde(flatten)]
    pub export: Export,
    pub installed: Option<Installed>,
}

pub fn export(handle: &Handle, format: Format, upload: bool) -> Result<Exported> {
    ensure!(!upload || format == Format::Sieve, "only a Sieve script can be uploaded");
    let export = render(handle, format)?;
    let installed = upload.then(|| install(handle, &export.text, true)).transpose()?;
    Ok(Exported { export, installed })
}

/// The Sieve script that was last sent, and how many events the account had learned when it was last written.
#[derive(Default)]
pub struct Uploaded(Option<(String, u64)>);

/// Uploads the Sieve script if it has changed.
pub fn keep_updated(handle: &Handle, Uploaded(last): &mut Uploaded) -> Result<Option<Installed>> {
    let events = handle.account()?.events_learned();
    if last.as_ref().is_some_and(|(_, then)| *then == events) {
        return Ok(None);
    }
    let script = render(handle, Format::Sieve)?.text;
    let differs = last.as_ref().is_none_or(|(sent, _)| *sent != script);
    let installed = differs.then(|| install(handle, &script, false)).transpose()?;
    *last = Some((script, events));
    Ok(installed)
}

fn render(handle: &Handle, format: Format) -> Result<Export> {
    let examples = handle.account()?.examples();
    let (retained, lessons): (Vec<_>, Vec<_>) = examples.collect::<Result<_, _>>()?;
    let (config, account) = (&handle.config(), handle.account()?);
    let folders = &account.folders();
    let mut rules = account.models().filer().rules(crate::time::now());
    let junk = policy::destination(folders, Role::Junk).map(|id| folders.name(id).to_owned());
    rules.extend(junk.map(|folder| FolderRule {
        folder,
        ..super::rules::unlearned(&account, FolderId::JUNKED)
    }));
    // A list is exported even if its folder has no clause.
    let ruled = std::collections::BTreeSet::from_iter(rules.iter().map(|it| it.folder.clone()));
    let bare = folders.iter().filter(|(_, it)| it.role == Role::Filed && !ruled.contains(&it.name));
    rules.extend(bare.map(|(_, it)| FolderRule { folder: it.name.clone(), clauses: Vec::new() }));
    let exportable = rules.into_iter().filter_map(|mut rule| {
        let id = folders.named(&rule.folder)?;
        let folder = folders.get(id)?;
        let is_misfit = account.router(config).filing_role(id).is_some_and(|it| it != Role::Filed);
        rule.clauses.retain(|clause| !is_misfit || clause.state != ClauseState::Proven);
        // The config may have changed since the folders were last listed.
        let allowed = folder.accepts_mail
            && config.folder_mode(&folder.name).is_none_or(|mode| mode == FolderMode::File);
        (allowed || folder.wire == "INBOX").then(|| export::Folder {
            precision: config.folder_precision(&folder.name),
            server_name: names::decode(&folder.wire),
            wire_name: folder.wire.clone(),
            delimiter: folder.delimiter,
            name: rule.folder,
            clauses: rule.clauses,
        })
    });
    let login = export::Account {
        username: config.username.clone(),
        host: config.host.clone(),
        utf8_names: account.server().utf8_names,
    };
    let mut exportable: Vec<_> = exportable.collect();
    let filed = retained
        .iter()
        .zip(lessons)
        .filter_map(|(it, lesson)| Some((it, folders.name(lesson.filing?.folder))));
    let takes_filing = |name: &str| {
        folders.named(name).and_then(|id| account.router(config).filing_role(id))
            == Some(Role::Filed)
    };
    export::name_lists(
        &mut exportable,
        &Vec::from_iter(filed.filter(|&(_, name)| name == "INBOX" || takes_filing(name))),
    );
    let (router, now) = (account.router(config), crate::time::now());
    let is_held = |message: &Message| {
        router.route_again(message, Occasion::Arrival(Flags::empty()), now).hold().is_some()
    };
    let too_wide = export::narrow(&mut exportable, &retained, account.models().people(), &is_held);
    let mut export = export::export(format, &login, &exportable);
    export.left_out.extend(too_wide);
    Ok(export)
}

fn install(handle: &Handle, script: &str, reactivate: bool) -> Result<Installed> {
    ensure!(
        handle.mode != Mode::DryRun,
        "the daemon is in a dry run, which changes nothing on the server"
    );
    handle.with_second_connection(async {
        managesieve::install(
            &handle.config(),
            &handle.login.credential(None).await?,
            script,
            reactivate,
            export::is_unchanged_sieve,
        )
        .await
    })
}
