//! `export`: the rules in another program's format, printed or uploaded.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::config::FolderMode;
use crate::export::{self, Export, Format};
use crate::imap::names;
use crate::managesieve::{self, Installed};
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

/// Uploads the Sieve script if it differs from `uploaded`, the one that was last sent.
pub fn keep_updated(handle: &Handle, uploaded: &mut Option<String>) -> Result<Option<Installed>> {
    let script = render(handle, Format::Sieve)?.text;
    if uploaded.as_ref() == Some(&script) {
        return Ok(None);
    }
    let installed = install(handle, &script, false)?;
    *uploaded = Some(script);
    Ok(Some(installed))
}

fn render(handle: &Handle, format: Format) -> Result<Export> {
    let (config, account) = (&handle.config, handle.account()?);
    let folders = &account.folders();
    let exportable = account.models().filer().rules().into_iter().filter_map(|rule| {
        let folder = folders.get(folders.named(&rule.folder)?)?;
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
    Ok(export::export(format, &login, &exportable.collect::<Vec<_>>()))
}

fn install(handle: &Handle, script: &str, reactivate: bool) -> Result<Installed> {
    ensure!(
        handle.mode != Mode::DryRun,
        "the daemon is in a dry run, which changes nothing on the server"
    );
    handle.with_second_connection(async {
        managesieve::install(
            &handle.config,
            &handle.login.credential(None).await?,
            script,
            reactivate,
        )
        .await
    })
}
