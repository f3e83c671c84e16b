//! OAuth2 between a provider on loopback and a Dovecot that checks tokens with it.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::endpoint::{Post, form, serve};
use crate::harness::Proxied;
use crate::harness::mail::news;
use crate::harness::proxy::Verdict;
use crate::setup::expect_one_line;

/// It rotates refresh tokens, and only the newest token of each kind works.
#[derive(Default)]
struct Provider {
    issued: u32,
    lifetime: u32,
    polls: u32,
    challenge: String,
    access_revoked: bool,
    consent_revoked: bool,
    mailbox_disabled: bool,
}

impl Provider {
    fn answer(&mut self, post: &Post) -> (u16, Value) {
        let fields = form(&post.body);
        let field = |name: &str| fields.get(name).map_or("", String::as_str);
        let good = match (post.path.as_str(), field("grant_type")) {
            ("/introspect", _) => {
                let active = field("token") == format!("access-secret-{}", self.issued)
                    && !(self.access_revoked || self.mailbox_disabled);
                return (200, json!({ "active": active, "email": "owner" }));
            }
            _ if (field("client_id"), field("client_secret")) != ("app", "client-secret-0") => {
                false
            }
            ("/device", _) => {
                let uri = "https://login.example.org/device";
                let ticket = json!({ "device_code": "d1", "user_code": "WDJB", "verification_uri": uri, "interval": 1 });
                return (200, ticket);
            }
            (_, "refresh_token") => {
                field("refresh_token") == format!("refresh-secret-{}", self.issued)
                    && !self.consent_revoked
            }
            (_, "authorization_code") => {
                let hash = openssl::sha::sha256(field("code_verifier").as_bytes());
                field("code") == "4/code" && URL_SAFE_NO_PAD.encode(hash) == self.challenge
            }
            _ if self.polls == 0 => {
                self.polls += 1;
                return (400, json!({ "error": "authorization_pending" }));
            }
            _ => field("device_code") == "d1",
        };
        if !good {
            let echo = format!("bad token {}", field("refresh_token"));
            return (400, json!({ "error": "invalid_grant", "error_description": echo }));
        }
        (self.issued, self.access_revoked, self.consent_revoked) = (self.issued + 1, false, false);
        let [access, refresh] =
            ["access", "refresh"].map(|kind| format!("{kind}-secret-{}", self.issued));
        (
            200,
            json!({ "access_token": access, "refresh_token": refresh, "expires_in": self.lifetime }),
        )
    }
}

fn with_provider(lifetime: u32) -> (Proxied, Arc<Mutex<Provider>>) {
    let provider = Arc::new(Mutex::new(Provider { lifetime, ..Provider::default() }));
    let shared = Arc::clone(&provider);
    let url = serve(move |post| shared.lock().answer(&post));
    let story = Proxied::new(&[&format!("oauth2={url}/introspect")]);
    story.roost.edit_config(|config| config.replace("password_file = \"password\"\n", ""));
    story.roost.configure(&format!(
        "[accounts.me.oauth]\nclient_id = \"app\"\nclient_secret = \"client-secret-0\"\n\
         token_url = \"{url}/token\"\nauth_url = \"{url}/auth\"\ndevice_url = \"{url}/device\""
    ));
    (story, provider)
}

/// Plays the browser, which ends at an address with `query` and the state. Returns what `login` said.
fn sign_in_by_browser(story: &Proxied, provider: &Mutex<Provider>, query: &str) -> (bool, String) {
    let mut command = story.roost.command(&["login", "--flow", "browser"]);
    let mut login =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(login.stderr.take().unwrap());
    let link =
        said.by_ref().lines().map(Result::unwrap).find(|line| line.starts_with("http")).unwrap();
    let asked = form(link.split_once('?').unwrap().1);
    provider.lock().challenge = asked["code_challenge"].clone();
    writeln!(
        login.stdin.take().unwrap(),
        "{}/?{query}&state={}",
        asked["redirect_uri"],
        asked["state"]
    )
    .unwrap();
    let mut rest = String::new();
    said.read_to_string(&mut rest).unwrap();
    (login.wait().unwrap().success(), rest)
}

#[test]
fn the_browser_flow_takes_only_its_own_answer() {
    let (story, provider) = with_provider(3600);
    expect_one_line(&story.roost, "sync", &["not signed in", "mailroost login"]);
    for (query, complaint) in [
        ("error=access_denied", "access_denied"),
        ("code=4%2Fcode&state=other", "another sign-in"),
        ("nothing=here", "whole address"),
    ] {
        let (succeeded, said) = sign_in_by_browser(&story, &provider, query);
        assert!(!succeeded && said.contains(complaint), "{said}");
    }
    let (succeeded, said) = sign_in_by_browser(&story, &provider, "code=4%2Fcode");
    assert!(succeeded, "{said}");
    story.proxy.hide(&["AUTH=OAUTHBEARER"]);
    story.roost.sync();
    assert_eq!(story.proxy.count("AUTHENTICATE OAUTHBEARER"), 1);
    assert_eq!(story.proxy.count("AUTHENTICATE XOAUTH2"), 1);
    assert_eq!(provider.lock().issued, 1, "a good token is used again");
    assert_eq!(
        fs::metadata(story.roost.path("state/tokens/me.json")).unwrap().mode() & 0o777,
        0o600
    );

    story.roost.edit_config(|config| config.replace("/token", "/elsewhere"));
    expect_one_line(&story.roost, "sync", &["not signed in"]);
}

#[test]
fn tokens_are_refreshed_and_rotated_as_they_run_out() {
    let (story, provider) = with_provider(0);
    let output = story.roost.output(&["login"]);
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("WDJB"));
    let before = provider.lock().issued;
    (0..3).for_each(|_| story.roost.sync());
    assert_eq!(provider.lock().issued, before + 3);

    provider.lock().consent_revoked = true;
    expect_one_line(
        &story.roost,
        "sync",
        &["invalid_grant", "bad token <secret>", "mailroost login"],
    );
}

#[test]
fn filing_goes_on_after_the_server_hangs_up_on_a_stale_token() {
    let (mut story, provider) = with_provider(3600);
    story.roost.environment.push(("RUST_LOG".into(), "trace".into()));
    story.roost.run(&["login"]);
    let mut story = story.train();
    provider.lock().access_revoked = true;
    let mut expired =
        Some(Verdict::Replace("* BYE Session invalidated - AccessTokenExpired\r\n".into()));
    story
        .proxy
        .script(move |traffic| expired.take_if(|_| !traffic.from_client).unwrap_or(Verdict::Pass));
    story.expect_filing(4);
    assert_eq!(provider.lock().issued, 2);
    let log = story.roost.log();
    assert!(log.contains("AccessTokenExpired") && !log.contains("-secret-"), "{log}");
}

#[test]
fn withdrawn_consent_costs_one_login_and_asks_for_a_new_sign_in() {
    let (story, provider) = with_provider(3600);
    story.roost.run(&["login"]);
    provider.lock().access_revoked = true;
    provider.lock().consent_revoked = true;
    (0..3).for_each(|_| expect_one_line(&story.roost, "sync", &["mailroost login"]));
    assert_eq!(story.proxy.count("AUTHENTICATE"), 2, "`login`, and the revoked token");
}

#[test]
fn a_mailbox_that_refuses_every_token_is_not_hammered() {
    let (mut story, provider) = with_provider(0);
    story.roost.run(&["login"]);
    provider.lock().mailbox_disabled = true;
    story.roost.spawn(&[]);
    story.roost.await_log("refused the token");
    (0..3).for_each(|_| assert!(story.roost.fails(&["sync"]).contains("refused the token")));
    assert_eq!(story.proxy.count("AUTHENTICATE"), 3, "`login`, and two tokens");

    provider.lock().mailbox_disabled = false;
    story.roost.run(&["login"]);
    story.roost.sync_eventually();
}

#[test]
fn a_command_can_supply_the_token() {
    let (mut story, _provider) = with_provider(3600);
    story.roost.edit_config(|config| {
        config.split("[accounts.me.oauth]").next().unwrap().to_owned()
            + "token_command = \"echo access-secret-0\"\n"
    });
    story.owner.deliver(&news(1));
    assert_eq!(story.roost.json(&["sync"])[0]["messages"], 1);

    story.roost.edit_config(|config| config.replace("secret-0", "secret-0; false"));
    expect_one_line(&story.roost, "sync", &["\"token_command\" failed"]);
    assert!(!story.roost.fails(&["sync"]).contains("secret-0"));
}
