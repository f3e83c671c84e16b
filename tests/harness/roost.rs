//! The real binary with a config and a state directory of its own.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Output, Stdio};

use mailroost::account::Account;
use mailroost::learn::Part;
use mailroost::session::Binding;
use mailroost::store::{Batch, Space, Store};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use super::{Dovecot, audit, eventually};

pub struct Roost {
    daemon: Option<Child>,
    pub environment: Vec<(String, String)>,
    directory: TempDir,
    /// The server that its stores are checked against in the end, and the user of `me`.
    server: Option<(Dovecot, String)>,
}

impl Roost {
    pub fn with_config(config: &str) -> Self {
        let roost = Self {
            daemon: None,
            environment: Vec::new(),
            server: None,
            directory: TempDir::new().unwrap(),
        };
        fs::write(roost.path("password"), "pass\n").unwrap();
        fs::write(roost.path("config.toml"), format!("state_dir = \"state\"\n{config}")).unwrap();
        roost
    }

    pub fn over_tls(dovecot: &Dovecot, user: &str) -> Self {
        Self::with_config(&Self::tls_account("me", dovecot, user)).served_by(dovecot, user)
    }

    pub fn served_by(mut self, dovecot: &Dovecot, user: &str) -> Self {
        self.server = Some((dovecot.clone(), user.to_owned()));
        self
    }

    /// For a store that cannot be opened.
    pub fn skip_audit(&mut self) {
        self.server = None;
    }

    /// For a proxy, which must be able to read the traffic, and stands for a server that is far away.
    pub fn over_plain(port: u16, user: &str) -> Self {
        Self::with_config(
            &(Self::plain_account("me", port, user)
                + "security = \"plain\"\npoll_nearby = false\n"),
        )
    }

    pub fn plain_account(name: &str, port: u16, user: &str) -> String {
        format!(
            "[accounts.{name}]\nhost = \"127.0.0.1\"\nport = {port}\nusername = \"{user}\"\npassword_file = \"password\"\n"
        )
    }

    pub fn tls_account(name: &str, dovecot: &Dovecot, user: &str) -> String {
        format!(
            "{}ca_file = {:?}\n",
            Self::plain_account(name, dovecot.port + 1, user),
            dovecot.certificate()
        )
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Adds lines to the end of the config, which is in the account's table.
    pub fn configure(&self, lines: &str) {
        self.edit_config(|config| format!("{config}{lines}\n"));
    }

    pub fn edit_config(&self, edit: impl FnOnce(&str) -> String) {
        let path = self.path("config.toml");
        fs::write(&path, edit(&fs::read_to_string(&path).unwrap())).unwrap();
    }

    /// Returns a function that sets how far off mailroost's clock is, such as `+4d`.
    pub fn fake_clock(&mut self) -> impl Fn(&str) + use<> {
        let mut library = Vec::new();
        // It fails when an earlier process of the same number has left its semaphore behind.
        eventually("faketime names its library", || {
            let asked = Command::new("faketime")
                .args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"])
                .output();
            library = asked.expect("scripts/test installs faketime").stdout;
            !library.is_empty()
        });
        let file = self.path("clock");
        let environment = [
            ("LD_PRELOAD", str::from_utf8(&library).unwrap().trim()),
            ("FAKETIME_TIMESTAMP_FILE", file.to_str().unwrap()),
            ("FAKETIME_NO_CACHE", "1"),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
        ];
        self.environment =
            environment.map(|(key, value)| (key.to_owned(), value.to_owned())).into();
        let set = move |offset: &str| {
            fs::write(file.with_extension("new"), offset).unwrap();
            fs::rename(file.with_extension("new"), &file).unwrap();
        };
        set("+0");
        set
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mailroost"));
        command.arg("--config").arg(self.path("config.toml")).args(arguments);
        command.env_remove("RUST_LOG").envs(self.environment.iter().cloned()).stdin(Stdio::null());
        command
    }

    pub fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        let (out, errors) =
            (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(output.status.success(), "{arguments:?} failed: {out}{errors}");
        out.into_owned()
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// What it says on standard error.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        assert!(!output.status.success(), "{arguments:?} succeeded");
        String::from_utf8_lossy(&output.stderr).into_owned()
    }

    #[track_caller]
    pub fn sync(&self) {
        self.run(&["sync"]);
    }

    /// For when the server or the connection has just been at fault.
    #[track_caller]
    pub fn sync_eventually(&self) {
        eventually("a sync succeeds", || self.output(&["sync"]).status.success());
    }

    /// What `health` says is wrong.
    #[track_caller]
    pub fn await_problem(&self, text: &str) {
        eventually(&format!("health says {text:?}"), || {
            String::from_utf8_lossy(&self.output(&["health"]).stdout).contains(text)
        });
    }

    /// Until it has the state directory, another command could take that first.
    pub fn await_daemon(&self) {
        eventually("a daemon answers", || self.output(&["health"]).stdout.starts_with(b"me:"));
    }

    /// `health` and `doctor` fail, and they and `status` say this.
    #[track_caller]
    pub fn expect_alarm(&self, text: &str) {
        self.await_problem(text);
        for (command, succeeds) in [("health", false), ("doctor", false), ("status", true)] {
            let output = self.output(&[command]);
            let said = String::from_utf8_lossy(&output.stdout);
            assert!(
                said.contains(text) && output.status.success() == succeeds,
                "{command}: {said}"
            );
        }
    }

    /// Starts the daemon from a shell that first runs `setup`, such as a `ulimit`.
    pub fn spawn_after(&mut self, setup: &str) {
        let daemon = self.command(&["run"]);
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("{setup}; exec \"$@\""), "sh"])
            .arg(daemon.get_program())
            .args(daemon.get_args());
        self.spawn_command(shell);
    }

    /// The journal's records of one kind, oldest first.
    pub fn records(&self, kind: &str) -> Vec<Value> {
        let Value::Array(records) = self.json(&["log", "-n", "1000000"]) else {
            panic!("the log is a list")
        };
        records.into_iter().filter(|record| record["kind"] == kind).collect()
    }

    /// What each of the owner's lessons taught, without what it did to the rules.
    pub fn lessons(&self) -> Vec<String> {
        let taught = |record: &Value| {
            record["reason"].as_str().unwrap().split(';').next().unwrap().to_owned()
        };
        self.records("lesson").iter().map(taught).collect()
    }

    pub fn spawn(&mut self, arguments: &[&str]) {
        self.spawn_command(self.command(&[&["run"], arguments].concat()));
    }

    pub fn spawn_command(&mut self, mut command: Command) {
        let log = File::options().create(true).append(true).open(self.path("daemon.log")).unwrap();
        self.daemon = Some(command.stderr(log).spawn().unwrap());
    }

    /// Starts the daemon and waits until it is connected.
    #[track_caller]
    pub fn start(&mut self, arguments: &[&str]) {
        self.spawn(arguments);
        eventually("the daemon is healthy", || self.is_healthy());
    }

    pub fn is_healthy(&self) -> bool {
        self.output(&["health"]).status.success()
    }

    pub fn pid(&self) -> u32 {
        self.daemon.as_ref().expect("the daemon runs").id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_raw(self.pid() as i32).unwrap(), signal).unwrap();
    }

    pub fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.daemon.take().unwrap().wait().unwrap()
    }

    pub fn kill(&mut self) {
        if let Some(mut daemon) = self.daemon.take() {
            let _ = daemon.kill();
            daemon.wait().unwrap();
        }
    }

    /// Damages these parts of the models.
    pub fn lose_checkpoint(&self, parts: &[Part]) {
        let mut batch = Batch::default();
        for major in parts.iter().flat_map(|&part| [2 * part as u64, 2 * part as u64 + 1]) {
            batch.remove(Space::Checkpoint, (major, 0));
        }
        Store::open(&self.path("state/accounts/me")).unwrap().commit(batch).unwrap();
    }

    /// What is in the store. No daemon may be running.
    pub fn account(&self) -> Account {
        Account::open(&self.path("state/accounts/me"), &Default::default(), 0).unwrap()
    }

    /// What the models hold, weak lessons included: how many for each folder, and the spam filter's count.
    pub fn learned(&self) -> (BTreeMap<String, u64>, String) {
        let status = &self.json(&["status"])[0];
        let count = |folder: &Value| {
            Some((
                folder["name"].as_str()?.into(),
                folder["learned"].as_u64().filter(|&it| it > 0)?,
            ))
        };
        let spam = status["spam"].as_str().unwrap().split(';').next().unwrap().to_owned();
        (status["folders"].as_array().unwrap().iter().filter_map(count).collect(), spam)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("daemon.log")).unwrap_or_default()
    }

    #[track_caller]
    pub fn await_log(&self, text: &str) {
        eventually(&format!("the log says {text:?}"), || self.log().contains(text));
    }
}

impl Drop for Roost {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("The daemon's log:\n{}", self.log());
        } else if let Some((dovecot, user)) = self.server.take() {
            for store in fs::read_dir(self.path("state/accounts")).into_iter().flatten().flatten() {
                let name = store.file_name().into_string().unwrap();
                let listed = Binding::read(&store.path())
                    .filter(|it| it.is_listed && it.user.to_lowercase() == name);
                let Some(user) = listed.map(|it| it.user).or((name == "me").then(|| user.clone()))
                else {
                    continue;
                };
                let account = Account::open(&store.path(), &Default::default(), 0).unwrap();
                audit::against_itself(&account);
                if TcpStream::connect(("127.0.0.1", dovecot.port)).is_ok() {
                    audit::against_the_server(&account, &mut dovecot.owner(&user));
                }
            }
        }
    }
}
