//! A site's users, who sign in with their own passwords.

use serde_json::{Value, json};
use ureq::http::Response;

use crate::client::{Dashboard, JSON};
use crate::harness::mail::list;
use crate::harness::proxy::Verdict;
use crate::harness::{MASTER_PASSWORD, Site, eventually};

fn sign_in(
    web: &Dashboard,
    name: &str,
    password: &str,
    headers: &[(&str, &str)],
) -> Response<String> {
    let claim = json!({ "name": name, "password": password }).to_string();
    web.send("POST", "/sign-in", &[&[JSON], headers].concat(), &claim)
}

fn token_of(web: &Dashboard, name: &str) -> String {
    let answer: Value = serde_json::from_str(sign_in(web, name, "pass", &[]).body()).unwrap();
    answer["token"].as_str().unwrap().to_owned()
}

fn ask(web: &Dashboard, token: &str, account: &str, request: &Value) -> Response<String> {
    let question = json!({ "account": account, "request": request }).to_string();
    web.send("POST", "/api", &[JSON, ("x-mailroost-token", token)], &question)
}

#[test]
fn a_person_steers_their_own_account_and_no_other() {
    let mut site = Site::new(&["ann@x.org", "bob@x.org"]);
    let (mut ann, mut bob) = (site.tidy_owner("ann@x.org"), site.tidy_owner("bob@x.org"));
    let web = Dashboard::start(&mut site.roost, "");
    site.roost.sync();
    let token = token_of(&web, " Ann@X.org");
    for request in [json!("health"), json!({ "health": null })] {
        for account in ["ann@x.org", "bob@x.org"] {
            let health = ask(&web, &token, account, &request);
            assert!(health.body().contains("ann@x.org") && !health.body().contains("bob"));
        }
    }

    let requests = json!([
        "status", "sync", "trends", "map", "suggest", "snapshot", "verify",
        { "prefer": { "on": true } }, { "log": { "limit": 1, "scope": {} } }, { "explain": { "query": "" } },
        { "top": { "limit": 1 } }, { "waiting": { "limit": 1 } }, { "questions": { "limit": 1 } },
        { "reinstate": { "entry": "x" } }, { "rate": { "key": "1", "important": true } }, "last_sweep", { "status": null }, { "senders": { "limit": 1 } },
        { "choose": { "sender": "a@b.c", "choice": "block" } }, { "unsubscribe": { "sender": "a@b.c" } },
        { "undo": { "actions": [1], "scope": {} } }, { "correct": { "record": 1, "folder": "Rust" } },
        { "rules": { "all": true } }, { "edit_rule": { "folder": "Rust", "edit": { "Pin": "from is \"a@b.c\"" } } },
        { "try_clause": { "clause": "from is \"a@b.c\"" } }, { "preview": { "limit": 1 } },
        { "export": { "format": "sieve", "upload": true } }, { "accept": { "folder": "X", "clauses": [] } },
        { "exit": { "sender": "a@b.c" } }, { "exited": { "sender": "a@b.c" } }, { "dismiss": { "key": "1", "on": true } },
        { "count_aged": { "folder": "Rust", "days": 1 } }, { "plan_sweep": {} }, { "sweep": { "plan": 1 } },
    ]);
    // The refusal of an unknown request names all that there are, so none can be left out here.
    let unknown = ask(&web, &token, "ann@x.org", &json!("?"));
    for name in unknown.body().split('`').skip(3).step_by(2).filter(|&it| it != "health") {
        assert!(requests.to_string().contains(&format!("\"{name}\"")), "{name} is not tried");
    }
    let too_much =
        ask(&web, &token, "ann@x.org", &json!({ "preview": { "limit": 1_000_000_000 } }));
    assert!(too_much.status() == 422 && too_much.body().contains("10000"));
    for request in requests.as_array().unwrap() {
        for account in ["bob@x.org", "BOB@x.org", "", "nobody", "ann@x.org/../bob@x.org"] {
            let answer = ask(&web, &token, account, request);
            assert_eq!(answer.status(), 403, "{request} for {account:?}: {}", answer.body());
        }
    }

    let prefer = |what: Value| ask(&web, &token, "ann@x.org", &json!({ "prefer": what }));
    assert_eq!(prefer(json!({ "digest_at": "noon" })).status(), 422);
    assert_eq!(prefer(json!({ "mark": "\\Deleted" })).status(), 422);
    prefer(json!({ "digest_at": "07:30", "mark": "\\Flagged" }));
    let status: Value = serde_json::from_str(prefer(json!({ "on": true })).body()).unwrap();
    assert_eq!(
        json!([status["on"], status["digest_at"], status["mark"]]),
        json!([true, "07:30", "\\Flagged"])
    );
    assert_eq!(
        ask(&web, &token, "ann@x.org", &json!({ "preview": { "limit": 50 } })).status(),
        200
    );
    [&mut ann, &mut bob].into_iter().for_each(|owner| owner.deliver(&list("rust", 30)));
    site.roost.sync();
    ann.expect(&list("rust", 30), "Rust");
    bob.expect(&list("rust", 30), "INBOX");

    assert_eq!(ask(&web, &web.token, "bob@x.org", &json!("status")).status(), 200);
    web.send("POST", "/sign-out", &[("x-mailroost-token", &token)], "{}");
    assert_eq!(ask(&web, &token, "ann@x.org", &json!("status")).status(), 401);
}

#[test]
fn a_sign_in_ends_with_its_time_or_its_user() {
    let mut site = Site::new(&["ann", "bob"]);
    let set_clock = site.roost.fake_clock();
    let web = Dashboard::start(&mut site.roost, "");
    let (ann, bob) = (token_of(&web, "ann"), token_of(&web, "bob"));
    let status = |token: &str| ask(&web, token, "", &json!("health")).status();
    site.list(&["ann"]);
    eventually("the user who has left is signed out", || status(&bob) == 401);
    site.list(&["ann", "bob"]);
    eventually("the name is served again", || site.accounts_that_are("connected").len() == 2);
    assert_eq!(status(&bob), 401);
    set_clock("+11h");
    assert_eq!(status(&ann), 200);
    set_clock("+13h");
    assert_eq!(status(&ann), 401);
}

#[test]
fn guessing_is_stopped_before_the_server_would_ban_the_host() {
    let mut site = Site::new(&["ann", "bob", "cy", "dee"]);
    let web = Dashboard::start(&mut site.roost, "");
    let guess_at_once = |claims: &[(&str, &str)]| {
        let mut statuses: Vec<u16> = std::thread::scope(|scope| {
            let guess = |&(name, password)| {
                let web = &web;
                scope.spawn(move || sign_in(web, name, password, &[]).status().as_u16())
            };
            Vec::from_iter(claims.iter().map(guess))
                .into_iter()
                .map(|it| it.join().unwrap())
                .collect()
        });
        statuses.sort();
        statuses
    };
    // None of these reaches the server.
    assert_eq!(
        guess_at_once(&[("ann*admin", MASTER_PASSWORD), ("admin", "x"), ("dee", "")]),
        [401; 3]
    );
    assert_eq!(guess_at_once(&[("stranger", "x"); 4]), [401, 401, 401, 429]);
    assert_eq!(site.refusals(), 0);

    assert_eq!(guess_at_once(&[("ann", MASTER_PASSWORD); 6]), [401, 401, 401, 429, 429, 429]);
    assert_eq!(sign_in(&web, "ANN", "pass", &[]).status(), 429);
    assert_eq!(sign_in(&web, "bob", "pass", &[]).status(), 200);
    assert_eq!(guess_at_once(&[("bob", "guess-1"), ("cy", "guess-2")]), [401, 429]);
    assert_eq!(guess_at_once(&[("dee", "pass"), ("nobody", "x")]), [429; 2], "names look alike");
    eventually("Dovecot has logged them", || site.refusals() >= 4);
    assert_eq!(site.refusals(), 4);
    assert!(site.roost.is_healthy() && !site.roost.log().contains("guess-"));
}

#[test]
fn no_password_is_taken_from_a_page_on_plain_http() {
    let mut site = Site::new(&["ann"]);
    let web = Dashboard::start(&mut site.roost, "url = \"https://mail.example.org/roost/\"");
    let (elsewhere, proxy) = (("host", "192.0.2.1:8143"), ("x-forwarded-for", "192.0.2.7"));
    let secure_page = ("origin", "https://mail.example.org");
    let status = |headers: &[(&str, &str)]| sign_in(&web, "ann", "pass", headers).status();
    assert_eq!(status(&[elsewhere, ("origin", "http://192.0.2.1:8143")]), 403);
    assert_eq!(status(&[proxy]), 403);
    assert_eq!(status(&[proxy, secure_page, ("x-forwarded-proto", "http")]), 403);
    assert_eq!(status(&[proxy, secure_page]), 200);
    let offer = web.send("GET", "/sign-in", &[elsewhere], "");
    assert!(offer.body().contains("\"passwords\":false") && offer.body().contains("not encrypted"));
    assert!(web.send("GET", "/sign-in", &[], "").body().contains("\"passwords\":true"));
}

#[test]
fn a_sign_in_ends_when_the_password_changes_in_the_list_or_on_the_server() {
    let mut site = Site::new(&["ann", "bob"]);
    let set_clock = site.roost.fake_clock();
    let proxy = site.refusing("nobody");
    let web = Dashboard::start(&mut site.roost, "");
    let (ann, bob) = (token_of(&web, "ann"), token_of(&web, "bob"));
    let status = |token: &str| ask(&web, token, "", &json!("health")).status();
    std::fs::write(site.roost.path("users"), "ann:{PLAIN}new::\nbob:{PLAIN}pass:7:7\n").unwrap();
    eventually("she is signed out", || status(&ann) == 401);
    assert_eq!(status(&bob), 200);
    proxy.script(|it| if it.asks("LOGIN \"bob\"") { it.answer("NO wrong") } else { Verdict::Pass });
    set_clock("+1m");
    assert_eq!(status(&bob), 401);
}

#[test]
fn users_whom_the_server_refuses_lock_nobody_out() {
    let mut site = Site::new(&["ann", "x1", "x2", "x3", "x4"]);
    let proxy = site.refusing("x");
    let web = Dashboard::start(&mut site.roost, "");
    eventually("all four are refused", || proxy.count("LOGIN \"x") == 4);
    assert_eq!(sign_in(&web, "ann", "pass", &[]).status(), 200);
}
