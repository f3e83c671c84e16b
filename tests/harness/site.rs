//! A Dovecot with a master user, and mailroost configured for all of its users.

use std::fs;

use super::proxy::{Proxy, Verdict};
use super::{Dovecot, Owner, Roost, eventually, mail};

pub const MASTER_PASSWORD: &str = "master secret";

pub struct Site {
    pub roost: Roost,
    pub dovecot: Dovecot,
}

impl Site {
    pub fn new(users: &[impl AsRef<str>]) -> Self {
        Self::on(&[], users)
    }

    /// The config ends in the site's table.
    pub fn on(settings: &[&str], users: &[impl AsRef<str>]) -> Self {
        let dovecot = Dovecot::start(&[&["auth_master_user_separator = *"], settings].concat());
        fs::write(dovecot.path().join("masters"), format!("admin:{{PLAIN}}{MASTER_PASSWORD}\n"))
            .unwrap();
        let roost = Roost::with_config(&format!(
            "[site]\nhost = \"127.0.0.1\"\nport = {}\nca_file = {:?}\nusers_file = \"users\"\n\
             login = \"{{user}}*admin\"\npassword_file = \"password\"\n",
            dovecot.port + 1,
            dovecot.certificate()
        ));
        fs::write(roost.path("password"), MASTER_PASSWORD).unwrap();
        let site = Self { roost: roost.served_by(&dovecot, "me"), dovecot };
        site.list(users);
        site
    }

    pub fn list(&self, users: &[impl AsRef<str>]) {
        let lines: String =
            users.iter().map(|it| format!("{}:{{PLAIN}}pass::\n", it.as_ref())).collect();
        fs::write(self.roost.path("users.new"), lines).unwrap();
        fs::rename(self.roost.path("users.new"), self.roost.path("users")).unwrap();
    }

    /// A user who has always filed `mail::list("rust", _)` in Rust. They have numbers 0 to 29.
    pub fn tidy_owner(&self, user: &str) -> Owner {
        let mut owner = self.dovecot.owner(user);
        owner.create("Rust");
        owner.append_all("Rust", "\\Seen", 9, (0..30).map(|number| mail::list("rust", number)));
        owner
    }

    /// The user's mail is deleted, as before their name goes to somebody else.
    pub fn wipe(&self, user: &str) {
        fs::remove_dir_all(self.dovecot.path().join("home").join(user)).unwrap();
        // Dovecot takes UIDVALIDITY from the clock's second, and adds one for each folder that it makes within it.
        let second = mailroost::time::now();
        eventually("the clock is past those", || mailroost::time::now() > second + 2);
    }

    /// Has the proxy refuse every login whose name starts so.
    pub fn refusing(&self, start: &'static str) -> Proxy {
        let proxy = Proxy::to(self.dovecot.port);
        proxy.hide(&["AUTH=PLAIN"]);
        proxy.script(move |it| match it.asks(&format!("LOGIN \"{start}")) {
            true => it.answer("NO [AUTHENTICATIONFAILED] Authentication failed."),
            false => Verdict::Pass,
        });
        self.connect_through(proxy.port);
        proxy
    }

    pub fn limit_connections(&self, most: usize) {
        self.roost.edit_config(|config| format!("connections_per_host = {most}\n{config}"));
    }

    /// Points mailroost at a proxy.
    pub fn connect_through(&self, port: u16) {
        let tls = format!("port = {}\n", self.dovecot.port + 1);
        let plain = format!("port = {port}\nsecurity = \"plain\"\npoll_nearby = false\n");
        self.roost.edit_config(|config| config.replace(&tls, &plain));
    }

    /// Has Dovecot's delivery call mailroost, through the script that is shipped for that.
    pub fn waking(users: &[impl AsRef<str>], settings: &[&str]) -> (Self, u16) {
        let port = super::free_ports();
        let site = Self::on(&[&["push={dir}/wake.lua"], settings].concat(), users);
        let token = site.dovecot.path().join("wake-token");
        fs::write(&token, format!("{}\n", "t".repeat(32))).unwrap();
        let script = include_str!("../../config/wake.lua")
            .replace("127.0.0.1:8144", &format!("127.0.0.1:{port}"))
            .replace("/etc/dovecot/mailroost-token", token.to_str().unwrap());
        fs::write(site.dovecot.path().join("wake.lua"), script).unwrap();
        // Dovecot 2.4 reads it when it starts.
        site.dovecot.stop();
        site.dovecot.resume();
        let table =
            format!("[wake]\nlisten = \"127.0.0.1:{port}\"\ntoken_file = {token:?}\n[site]");
        site.roost.edit_config(|config| config.replace("[site]", &table));
        (site, port)
    }

    /// Those of `health --json` for which this field is true.
    pub fn accounts_that_are(&self, field: &str) -> Vec<String> {
        let health = self.roost.output(&["health", "--json"]).stdout;
        let health: serde_json::Value = serde_json::from_slice(&health).unwrap_or_default();
        let accounts = health["accounts"].as_object().into_iter().flatten();
        accounts.filter(|(_, it)| it[field] == true).map(|(name, _)| name.clone()).collect()
    }

    #[track_caller]
    pub fn await_asleep(&self, count: usize) {
        eventually("the others sleep", || self.accounts_that_are("asleep").len() >= count);
    }

    /// By the site's users.
    pub fn logins(&self) -> usize {
        self.dovecot.log().matches(": user=<user").count()
    }

    /// The logins that Dovecot has refused.
    pub fn refusals(&self) -> usize {
        self.dovecot.log().matches("auth failed").count()
    }
}
