//! People who sign in with their own mail name and password. The password is shown only to the mail server,
//! and is kept in memory while the sign-in lasts, to find out when it has been changed.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::Json;
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, StatusCode};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::guard::{self, Refusal};
use super::token::Token;
use crate::config::{Config, PublicUrl, Secret};
use crate::daemon::{Accounts, Denial, Passwords};

const LIFETIME: Duration = Duration::from_secs(12 * 3600);
/// A further sign-in ends the account's oldest.
const MOST_PER_ACCOUNT: usize = 20;
/// A sign-in that is in use has its password checked again after this long.
const RECHECK: Duration = Duration::from_secs(30);
const LONGEST_NAME: usize = 320;

#[derive(Deserialize)]
struct Claim {
    name: String,
    password: Secret,
}

struct Ticket {
    token: Token,
    account: String,
    /// By the wall clock, which goes on while the machine is suspended.
    issued: SystemTime,
    checked: SystemTime,
    password: Secret,
    tenure: Option<(u64, Option<u64>)>,
}

pub struct SignIns {
    accounts: Arc<Accounts>,
    passwords: Passwords,
    site: Option<String>,
    is_offered: bool,
    /// Oldest first. They are in memory alone, so a restart ends them.
    tickets: Mutex<VecDeque<Ticket>>,
}

impl SignIns {
    pub fn new(config: &Config, accounts: Arc<Accounts>) -> Self {
        let site = config.site.as_ref().map(|site| site.common.host.clone());
        let is_offered =
            site.is_some() || config.accounts.values().any(|it| it.takes_sign_in(None));
        Self {
            accounts,
            passwords: Passwords::default(),
            site,
            is_offered,
            tickets: Mutex::default(),
        }
    }

    /// What the page needs to know before it asks for a password.
    pub fn offer(
        &self,
        headers: &HeaderMap,
        peer: IpAddr,
        public: Option<&PublicUrl>,
    ) -> Json<Value> {
        let refusal = guard::check_privacy(headers, peer, public).err().filter(|_| self.is_offered);
        let passwords = self.is_offered && refusal.is_none();
        Json(json!({ "passwords": passwords, "refusal": refusal.map(|(_, why)| why) }))
    }

    pub async fn begin(self: Arc<Self>, request: Request) -> Result<Json<Value>, Refusal> {
        // The parser's complaint may quote the password.
        let Json(Claim { name, password }) = Json::from_request(request, &())
            .await
            .ok()
            .filter(|claim: &Json<Claim>| claim.name.len() <= LONGEST_NAME)
            .ok_or((StatusCode::BAD_REQUEST, "send a name and a password"))?;
        let (own, kept) = (Arc::clone(&self), password.clone());
        // A task of its own, so that an attempt counts even if the browser hangs up.
        let check = tokio::spawn(async move {
            own.passwords.check(&own.accounts, own.site.as_deref(), name.trim(), password).await
        });
        let fault = (StatusCode::INTERNAL_SERVER_ERROR, "see the daemon's log");
        let account = check.await.or(Err(fault))?.map_err(in_words)?;
        let token = Token::random().or(Err(fault))?;
        let answer = json!({ "token": token.reveal(), "account": account });
        let mut tickets = self.tickets.lock();
        let theirs = || tickets.iter().enumerate().filter(|(_, it)| it.account == account);
        if let Some((oldest, _)) = theirs().next().filter(|_| theirs().count() >= MOST_PER_ACCOUNT)
        {
            tickets.remove(oldest);
        }
        let (now, tenure) = (SystemTime::now(), self.accounts.tenure(&account));
        tickets.push_back(Ticket {
            token,
            account,
            issued: now,
            checked: now,
            password: kept,
            tenure,
        });
        Ok(Json(answer))
    }

    /// The account that this token opens.
    pub async fn account(self: &Arc<Self>, offered: &[u8]) -> Option<String> {
        let (account, unchecked) = self.find(offered)?;
        let Some(password) = unchecked else { return Some(account) };
        let own = Arc::clone(self);
        // A task of its own, so that hanging up does not spare a sign-in its check.
        let check = tokio::spawn(async move {
            if own.passwords.is_outdated(&own.accounts, &account, password.clone()).await {
                own.tickets.lock().retain(|it| it.account != account || it.password != password);
            }
        });
        check.await.ok()?;
        Some(self.find(offered)?.0)
    }

    /// Also gives the password, if it is time to check that.
    fn find(&self, offered: &[u8]) -> Option<(String, Option<Secret>)> {
        let is_within = |since: SystemTime, span| since.elapsed().is_ok_and(|age| age < span);
        let mut tickets = self.tickets.lock();
        tickets.retain(|it| {
            is_within(it.issued, LIFETIME)
                && it.tenure.is_some()
                && it.tenure == self.accounts.tenure(&it.account)
        });
        let ticket = tickets.iter_mut().find(|it| it.token.admits(offered))?;
        let is_due = !is_within(ticket.checked, RECHECK);
        if is_due {
            ticket.checked = SystemTime::now();
        }
        Some((ticket.account.clone(), is_due.then(|| ticket.password.clone())))
    }

    pub fn end(&self, offered: &[u8]) {
        self.tickets.lock().retain(|it| !it.token.admits(offered));
    }
}

fn in_words(denial: Denial) -> Refusal {
    match denial {
        Denial::Wrong => (StatusCode::UNAUTHORIZED, "the name or the password is wrong"),
        Denial::TooMany => (
            StatusCode::TOO_MANY_REQUESTS,
            "there have been too many wrong tries; wait ten minutes",
        ),
        Denial::ServerAway => {
            (StatusCode::SERVICE_UNAVAILABLE, "the mail server cannot check passwords just now")
        }
    }
}
