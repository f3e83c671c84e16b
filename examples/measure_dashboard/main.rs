//! Times the dashboard's requests over HTTP, against a store with 100,000 logged actions.

mod fill;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use mailroost::api::Request;
use mailroost::config::{AccountConfig, Config};
use mailroost::daemon::Accounts;
use mailroost::session::{self, Mode};
use mailroost::{account, web};
use serde_json::{Value, json};

const ROUNDS: usize = 21;

fn main() -> Result<()> {
    let directory = tempfile::tempdir()?;
    let mut config = Config { state_dir: directory.path().into(), ..Config::default() };
    config.accounts.insert("me".into(), AccountConfig::default());
    fill::fill(&account::directory(&config.state_dir, "me"))?;
    config.dashboard.listen = Some(TcpListener::bind("127.0.0.1:0")?.local_addr()?);

    // In this mode an account connects only when asked to, so no server is needed.
    let accounts = Arc::new(Accounts::new(Mode::Command)?);
    accounts.apply(&config)?;
    accounts.answer("me", Request::Status)?;
    let outcome = session::runtime()?.block_on(async {
        web::start(&config, Arc::clone(&accounts)).await?;
        let link = web::address(&config)?;
        tokio::task::spawn_blocking(move || measure(&link)).await?
    });
    accounts.stop();
    outcome
}

fn measure(link: &str) -> Result<()> {
    let (base, token) = link.split_once("#token=").context("the link has no token")?;
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let time = |request: &Value| -> Result<(f64, usize)> {
        let start = Instant::now();
        let answer = agent
            .post(format!("{base}api"))
            .header("x-mailroost-token", token)
            .content_type("application/json")
            .send(json!({ "account": "me", "request": request }).to_string())?
            .body_mut()
            .read_to_vec()?;
        Ok((start.elapsed().as_secs_f64() * 1000.0, answer.len()))
    };
    let search = |text: &str| json!({ "log": { "limit": 50, "search": text, "scope": {} } });
    println!("{:<34}{:>10}{:>10}{:>10}{:>10}", "ms", "first", "best", "median", "bytes");
    for (name, request) in [
        ("activity", search("")),
        ("activity, oldest page", json!({ "log": { "limit": 50, "before": 60, "scope": {} } })),
        ("search, common word", search("invoice")),
        ("search, one old match", search("no. 1234 ")),
        ("search, no match", search("harvest festival")),
        ("search, no match, Cyrillic", search("счета нет")),
        ("reason, newest action", json!({ "explain": { "query": fill::ACTIONS.to_string() } })),
        ("reason, oldest action", json!({ "explain": { "query": "1" } })),
        ("priority", json!({ "top": { "limit": 50 } })),
        ("rules", json!({ "rules": { "all": true } })),
        ("live count", json!({ "try_clause": { "clause": "subject has invoice" } })),
        ("status", json!("status")),
        ("trends", json!("trends")),
        ("folder map", json!("map")),
    ] {
        let mut times = (0..ROUNDS).map(|_| time(&request)).collect::<Result<Vec<_>>>()?;
        let (first, bytes) = times[0];
        times.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (best, median) = (times[0].0, times[ROUNDS / 2].0);
        println!("{name:<34}{first:>10.1}{best:>10.1}{median:>10.1}{bytes:>10}");
    }
    Ok(())
}
