//! Every user of one server.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use config::{Map, Value};
use schemars::JsonSchema;
use serde::Deserialize;

use super::account::USER;
use super::load::deserialize;
use super::{AccountConfig, Config, Start};

const SECRETS: [&str; 5] =
    ["password", "password_file", "password_command", "token_command", "oauth"];
const MASTER_LOGINS: [&str; 2] = ["login", "master_user"];

/// Every user of one server. It also takes any key of an account but `username`, for all of them. An `[accounts]`
/// table that is named after a user and has no `host` changes settings for that user alone.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SiteConfig {
    /// A file with one user on each line, up to the first `:` or `|`. It is read every 2 seconds.
    pub users_file: Option<PathBuf>,
    /// A shell command that prints such a list. It is run every 15 seconds.
    pub users_command: Option<String>,
    /// Its `username` stands for that of each user.
    #[serde(skip)]
    pub common: AccountConfig,
    /// By the name of the user's account.
    #[serde(skip)]
    pub overrides: BTreeMap<String, AccountConfig>,
}

impl SiteConfig {
    /// Takes the site and the tables that override its users out of the raw settings.
    pub(super) fn take_from(settings: &mut Map<String, Value>) -> Result<Option<Self>> {
        let Some(table) = settings.remove("site") else { return Ok(None) };
        let (mut site, table): (Self, _) = (deserialize(table.clone())?, table.into_table()?);
        ensure!(
            site.users_file.is_some() != site.users_command.is_some(),
            "site: set exactly one of `users_file` and `users_command`"
        );
        ensure!(
            !table.contains_key("username"),
            "site: the list of users takes the place of `username`; to log in as a master user, set `login`"
        );
        site.common = member(table.clone(), USER).context("site")?;
        ensure!(
            !site.common.oauth.is_set(),
            "site: OAuth2 signs in one person; use `password_file`"
        );

        let accounts = settings.remove("accounts").map(Value::into_table).transpose()?;
        let mut others = Map::new();
        for (name, own) in accounts.unwrap_or_default() {
            let own = own.into_table()?;
            if own.contains_key("host") {
                others.insert(name, Value::from(own));
                continue;
            }
            let mut merged = table.clone();
            // With a secret of their own, a user logs in as themselves.
            if SECRETS.iter().any(|&key| own.contains_key(key)) {
                SECRETS.iter().chain(&MASTER_LOGINS).for_each(|&key| drop(merged.remove(key)));
            }
            lay_over(&mut merged, own);
            let account = member(merged, &name).with_context(|| format!("accounts.{name}"))?;
            site.overrides.insert(account_name(&account.username), account);
        }
        settings.insert("accounts".into(), others.into());
        Ok(Some(site))
    }
}

fn member(table: Map<String, Value>, user: &str) -> Result<AccountConfig> {
    let mut account: AccountConfig = deserialize(table.into())?;
    if account.username.is_empty() {
        account.username = user.to_owned();
    }
    account.start.get_or_insert(Start::Off);
    account.is_listed = true;
    account.validate().map(|()| account)
}

fn lay_over(under: &mut Map<String, Value>, over: Map<String, Value>) {
    for (key, value) in over {
        let old = under.remove(&key).and_then(|old| old.into_table().ok());
        let merged = match old.zip(value.clone().into_table().ok()) {
            Some((mut old, new)) => {
                lay_over(&mut old, new);
                old.into()
            }
            None => value,
        };
        under.insert(key, merged);
    }
}

/// It also names a directory, so whatever could lead out of one is escaped.
pub fn account_name(user: &str) -> String {
    let escape = |(at, c): (usize, char)| match c.is_alphanumeric() || at > 0 && "-_@.+".contains(c)
    {
        true => c.to_string(),
        false => c.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect(),
    };
    user.to_lowercase().char_indices().map(escape).collect()
}

impl Config {
    /// Adds the site's users to the accounts. A mailbox that has a table with its own `host` is left to that.
    pub fn with_users(mut self, users: &[String]) -> Self {
        let Some(site) = &self.site else { return self };
        let on_site =
            self.accounts.values().filter(|it| it.host.eq_ignore_ascii_case(&site.common.host));
        let taken: Vec<_> = on_site.map(|it| account_name(&it.username)).collect();
        // Of names that differ only in case, the one in lower case is served.
        let (plain, others): (Vec<_>, Vec<_>) =
            users.iter().partition(|&it| *it == it.to_lowercase());
        for user in plain.into_iter().chain(others) {
            let name = account_name(user);
            match self.accounts.get(&name) {
                _ if taken.contains(&name) => {}
                Some(other) if other.is_listed => self.clashes.push(format!(
                    "the user {user} is not served, because the name differs from {} only in case; rename one of them",
                    other.username
                )),
                Some(other) => self.clashes.push(format!(
                    "the user {user} is not served, because [accounts.{name}] is for the mailbox of {}; rename that table",
                    other.username
                )),
                None => {
                    let settings = site.overrides.get(&name).unwrap_or(&site.common);
                    self.accounts.insert(name, AccountConfig { username: user.clone(), ..settings.clone() });
                }
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SITE: &str = "[site]\nhost = 'mail'\nusers_file = 'users'\nlogin = '{user}*admin'\n\
                        password_file = 'master'\nspam.move_to_junk = false\n";

    fn accounts(tables: &str, users: &[&str]) -> BTreeMap<String, AccountConfig> {
        let config = crate::config::parse(Some(&format!("{SITE}{tables}")), "/etc/c".as_ref());
        config.unwrap().with_users(&Vec::from_iter(users.iter().map(|&it| it.into()))).accounts
    }

    #[test]
    fn a_table_changes_only_what_it_names_and_only_for_a_listed_user() {
        let tables =
            "[accounts.'Ann@x.org']\nstart = 'on'\nspam.folder = 'Spam'\n[accounts.gone]\n";
        let all = accounts(tables, &["ann@x.org", "bob"]);
        assert_eq!(Vec::from_iter(all.keys()), ["ann@x.org", "bob"]);
        let (ann, bob) = (&all["ann@x.org"], &all["bob"]);
        assert!(ann.acts() && !ann.spam.move_to_junk && ann.spam.folder.is_some());
        assert!(!bob.acts() && bob.spam.folder.is_none());
        assert_eq!(ann.login_name(), "ann@x.org*admin");
        assert_eq!(ann.password_file, Some("/etc/master".into()));
    }

    #[test]
    fn a_users_own_password_is_not_sent_as_the_masters() {
        let all = accounts("[accounts.bob]\npassword = 'own'\n", &["bob"]);
        assert_eq!((all["bob"].login_name(), &all["bob"].password_file), ("bob".into(), &None));
    }

    #[test]
    fn a_mailbox_that_has_an_account_of_its_own_is_not_filed_twice() {
        let own = "[accounts.me]\nhost = 'Mail'\nusername = 'Bob'\npassword = 'own'\n";
        assert_eq!(Vec::from_iter(accounts(own, &["ann", "bob"]).keys()), ["ann", "me"]);
    }

    #[test]
    fn no_name_leads_out_of_the_state_directory() {
        let names = ["..", "a/../b", "O'Neil@x.org", "a%2fb"].map(account_name);
        assert_eq!(names, ["%2e.", "a%2f..%2fb", "o%27neil@x.org", "a%252fb"]);
    }
}
