//! The accounts that this process runs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::{Mutex, RwLock};

use super::Users;
use super::running::Running;
use super::threads::Threads;
use crate::api::status::Health;
use crate::api::{self, Answer, Request};
use crate::config::{AccountConfig, Config, account_name};
use crate::session::{Handle, Host, Mode, Progress};

const FILING_THREADS: usize = 20;
const OTHER_THREADS: usize = 10;
/// So many sleeping accounts stay in memory after a request, since another is likely to follow.
const KEPT_AFTER_REQUESTS: usize = 8;

pub struct Accounts {
    mode: Mode,
    running: RwLock<BTreeMap<String, Arc<Running>>>,
    /// Locked while accounts are being stopped and started.
    applied: Mutex<Applied>,
    /// What is wrong with the site's list of users.
    list_problem: Mutex<Option<String>>,
    clashes: Mutex<Vec<String>>,
    /// By account, a hash of the password that the site's list has for it.
    stamps: Mutex<HashMap<String, u64>>,
    lately_asked: Mutex<VecDeque<Arc<Running>>>,
    filing: Threads,
    aside: Threads,
}

#[derive(Default)]
struct Applied {
    config: Config,
    hosts: HashMap<String, Arc<Host>>,
    is_over: bool,
}

impl Accounts {
    pub fn new(mode: Mode) -> Result<Self> {
        Ok(Self {
            mode,
            running: RwLock::default(),
            applied: Mutex::default(),
            list_problem: Mutex::default(),
            clashes: Mutex::default(),
            stamps: Mutex::default(),
            lately_asked: Mutex::default(),
            filing: Threads::new("filing", FILING_THREADS)?,
            aside: Threads::new("chores", OTHER_THREADS)?,
        })
    }

    /// Starts, restarts and stops accounts to match `config`. An unchanged one is not disturbed.
    pub fn apply(&self, config: &Config) -> Result<()> {
        let mut applied = self.applied.lock();
        applied.config = config.clone();
        self.clashes.lock().clone_from(&config.clashes);
        let mut outdated = self.all();
        outdated.retain(|it| config.accounts.get(&it.handle.name) != Some(&it.handle.configured));
        self.replace(&mut applied, &outdated)
    }

    pub fn stop(&self) {
        let mut applied = self.applied.lock();
        applied.is_over = true;
        let _ = self.replace(&mut applied, &self.all());
    }

    /// Blocks until the answer is ready, so it must not be called on an async runtime's own thread.
    pub fn answer(&self, name: &str, request: Request) -> Result<Answer> {
        if let Request::Health = request {
            return Ok(Answer::Health(self.health()));
        }
        self.ask(&self.get(name)?, |handle| api::answer(handle, request))
    }

    pub fn health(&self) -> Health {
        let list_problem = self.list_problem.lock().clone();
        api::status::health(
            self.all().iter().map(|it| &it.handle),
            list_problem,
            self.clashes.lock().clone(),
        )
    }

    /// All that the account's own user may know.
    pub fn health_of(&self, name: &str) -> Result<Health> {
        Ok(api::status::own_health(&self.get(name)?.handle))
    }

    pub fn progress(&self, account: &str) -> Option<Progress> {
        self.running.read().get(account)?.handle.condition().progress
    }

    /// While this stays the same, so do the person behind the account and their password.
    pub fn tenure(&self, account: &str) -> Option<(u64, Option<u64>)> {
        let binding = self.running.read().get(account)?.handle.binding()?;
        Some((binding.tenure, self.stamps.lock().get(account).copied()))
    }

    /// Tells the accounts of this user that mail has come. Returns whether there are any.
    pub fn wake(&self, user: &str) -> bool {
        let accounts = self.of_user(user);
        accounts.iter().for_each(|account| account.handle.wake());
        !accounts.is_empty()
    }

    pub(super) fn of_user(&self, user: &str) -> Vec<Arc<Running>> {
        let (name, running) = (account_name(user), self.running.read());
        let is_theirs = |it: &AccountConfig| !it.is_listed && account_name(&it.username) == name;
        let listed = running.get(&name).filter(|it| it.handle.configured.is_listed);
        let tables = running.values().filter(|it| is_theirs(&it.handle.configured));
        listed.into_iter().chain(tables).cloned().collect()
    }

    pub(super) fn note_list(&self, users: &Users) {
        self.list_problem.lock().clone_from(&users.problem);
        if users.problem.is_none() {
            self.stamps.lock().clone_from(&users.stamps);
        }
    }

    pub(super) fn hosts(&self) -> Vec<Arc<Host>> {
        let mut hosts =
            Vec::from_iter(self.all().iter().map(|it| Arc::clone(&it.handle.login.host)));
        hosts.dedup_by(|a, b| Arc::ptr_eq(a, b));
        hosts
    }

    pub(super) fn running(&self, name: &str) -> Option<Arc<Running>> {
        self.running.read().get(name).cloned()
    }

    pub(super) fn all(&self) -> Vec<Arc<Running>> {
        self.running.read().values().cloned().collect()
    }

    /// For whatever may bring a sleeping account into memory.
    pub(super) fn ask<T>(&self, account: &Arc<Running>, ask: impl FnOnce(&Handle) -> T) -> T {
        let answer = ask(&account.handle);
        let mut asked = self.lately_asked.lock();
        asked.retain(|it| !Arc::ptr_eq(it, account) && !it.handle.is_stopping());
        asked.extend((!account.handle.is_stopping()).then(|| Arc::clone(account)));
        let spent = (asked.len() > KEPT_AFTER_REQUESTS).then(|| asked.pop_front()).flatten();
        drop(asked);
        // A write that fails has been reported to whoever made it.
        let _ = spent.map(|it| it.handle.unload());
        answer
    }

    pub(super) fn get(&self, name: &str) -> Result<Arc<Running>> {
        let find = || self.running.read().get(name).filter(|it| !it.handle.is_stopping()).cloned();
        let after_restart = || {
            let _settled = self.applied.lock();
            find()
        };
        let account = find().or_else(after_restart);
        account.with_context(|| format!("the daemon has no account `{name}`; reload or restart it"))
    }

    /// Stops these, and starts whichever accounts of the config are then missing.
    fn replace(&self, applied: &mut Applied, outdated: &[Arc<Running>]) -> Result<()> {
        outdated.iter().for_each(|account| account.handle.request_stop());
        outdated.iter().for_each(|account| account.join());
        self.lately_asked.lock().retain(|it| !it.handle.is_stopping());
        let Applied { config, hosts, is_over } = applied;
        let mut running = self.running.read().clone();
        running.retain(|_, it| !it.handle.is_stopping());
        let mut new = Vec::new();
        let wanted = config.accounts.iter().filter(|_| !*is_over);
        let mut by_host = HashMap::<_, Vec<_>>::new();
        wanted.for_each(|(name, it)| by_host.entry(it.host.to_lowercase()).or_default().push(name));
        for (host, names) in by_host {
            let limit = config.connections_per_host.into();
            let host = hosts.entry(host).or_insert_with(|| Host::new(limit));
            host.set_accounts(names.len());
            for name in names.into_iter().filter(|&name| !running.contains_key(name)) {
                new.push(Running::prepare(name, config, self.mode, Arc::clone(host))?);
            }
        }
        running.extend(new.iter().map(|it| (it.account.handle.name.clone(), it.account.clone())));
        *self.running.write() = running;
        // Those that were not asleep come first, and then the recently active. Equals are taken from all over the list,
        // since users whom the server refuses tend to stand together.
        let mut new = Vec::from_iter(new.into_iter().enumerate());
        new.sort_by_cached_key(|(at, it)| {
            (it.account.handle.sleep().map(|it| Reverse(it.last_active)), at.reverse_bits())
        });
        new.into_iter()
            .enumerate()
            .for_each(|(rank, (_, it))| it.start(rank, &self.filing, &self.aside));
        Ok(())
    }
}
