//! Who is let in, and what is served.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::client::{Dashboard, JSON};
use crate::harness::Story;

const HEALTH: &str = r#"{"request":"health"}"#;

fn served(settings: &str) -> (Story, Dashboard) {
    let mut story = Story::new();
    story.roost.environment.push(("RUST_LOG".into(), "trace".into()));
    let dashboard = Dashboard::start(&mut story.roost, settings);
    (story, dashboard)
}

#[test]
fn nothing_is_answered_without_the_token_in_its_header() {
    let (_story, dashboard) = served("");
    let token = &dashboard.token;
    let status = |path: &str, header: (&str, &str)| {
        dashboard.send("POST", path, &[JSON, header], HEALTH).status()
    };
    assert_eq!(status("/api", ("x-mailroost-token", token)), 200);

    let near_miss = format!("{}{}", if token.starts_with('A') { 'B' } else { 'A' }, &token[1..]);
    for wrong in ["", &near_miss, &token[1..], &format!("{token}A")] {
        assert_eq!(status("/api", ("x-mailroost-token", wrong)), 401, "{wrong:?}");
    }
    let cookie = format!("token={token}");
    assert_eq!(status(&format!("/api?token={token}"), ("cookie", &cookie)), 401);
}

#[test]
fn the_token_is_private_lasting_and_never_logged() {
    let (Story { mut roost, owner: _owner, dovecot: _server }, dashboard) = served("");
    dashboard.ask(json!("status"));
    let file = roost.path("state/dashboard-token");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    roost.stop();
    roost.start(&[]);
    dashboard.ask(json!("status"));
    assert!(!roost.log().contains(&dashboard.token));

    roost.stop();
    fs::remove_file(&file).unwrap();
    assert!(roost.fails(&["dashboard"]).contains("start the daemon"));
    assert!(!file.exists(), "only the daemon writes it, so it has the daemon's owner");

    fs::write(&file, "").unwrap();
    roost.start(&[]);
    assert_eq!(dashboard.post("/api", &[], json!("health")).status(), 401);
    assert_ne!(roost.run(&["dashboard"]).trim(), dashboard.link);
}

#[test]
fn other_sites_and_other_host_names_are_refused_even_with_the_token() {
    let (_story, dashboard) = served("");
    let status = |header| dashboard.post("/api", &[header], json!("health")).status();
    let [own, other_port] =
        [dashboard.port, dashboard.port + 1].map(|port| format!("http://127.0.0.1:{port}"));
    assert_eq!(status(("origin", &own)), 200);
    for origin in [&other_port, "https://stranger.example", "null"] {
        assert_eq!(status(("origin", origin)), 403, "{origin}");
    }
    for host in ["localhost:9000", "[::1]:9000"] {
        assert_eq!(status(("host", host)), 200, "{host}");
    }
    for host in ["stranger.example", "127.0.0.1.stranger.example", "localhost.stranger.example"] {
        assert_eq!(status(("host", host)), 421, "{host}");
        assert_eq!(dashboard.send("GET", "/", &[("host", host)], "").status(), 421, "{host}");
    }
    let preflight = dashboard.send("OPTIONS", "/api", &[("origin", &other_port)], "");
    assert!(!preflight.headers().contains_key("access-control-allow-origin"));
}

#[test]
fn only_listed_well_formed_and_small_requests_are_answered() {
    let (_story, dashboard) = served("");
    let status = |request| dashboard.post("/api", &[], request).status();
    assert_eq!(status(json!("snapshot")), 403);
    assert_eq!(status(json!({ "export": { "format": "sieve", "upload": true } })), 403);
    assert_eq!(status(json!("no such request")), 422);
    assert_eq!(status(json!({ "explain": { "query": "x".repeat(66_000) } })), 413);
    assert_eq!(dashboard.send("GET", "/api", &[], "").status(), 404);
    assert_eq!(dashboard.send("GET", "/../dashboard-token", &[], "").status(), 404);
}

#[test]
fn every_asset_is_served_under_a_strict_policy() {
    let (_story, dashboard) = served("");
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/web/assets");
    let entries = walkdir::WalkDir::new(&assets).into_iter().map(Result::unwrap);
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let path = format!("/{}", file.path().strip_prefix(&assets).unwrap().display());
        let response = dashboard.send("GET", &path, &[], "");
        assert_eq!(*response.body(), fs::read_to_string(file.path()).unwrap(), "{path}");
    }
    for response in [
        dashboard.send("GET", "/", &[], ""),
        dashboard.send("GET", "/missing", &[], ""),
        dashboard.post("/api", &[], json!("status")),
    ] {
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
        assert_eq!(response.headers()["cache-control"], "no-store");
    }
}

#[test]
fn a_proxy_may_keep_or_strip_its_sub_path_and_host() {
    let (_story, dashboard) = served("url = \"https://home.example/mail\"");
    assert!(dashboard.link.starts_with("https://home.example/mail/#token="));
    let (host, origin) = (("host", "home.example"), ("origin", "https://home.example"));
    for base in ["/mail/", "/"] {
        assert!(dashboard.send("GET", base, &[host], "").body().contains("<title>mailroost"));
        for headers in [&[host, origin][..], &[origin]] {
            assert_eq!(
                dashboard.post(&format!("{base}api"), headers, json!("health")).status(),
                200
            );
        }
    }
    assert_eq!(dashboard.send("GET", "/mail", &[host], "").headers()["location"], "/mail/");
}

#[test]
fn a_dashboard_that_is_off_or_cannot_listen_says_so_in_one_line() {
    let story = Story::new();
    assert!(story.roost.fails(&["dashboard"]).contains("\"enabled = true\""));
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    story.roost.configure(&format!("[dashboard]\nlisten = \"{address}\""));
    let complaint = story.roost.fails(&["run"]);
    assert_eq!(complaint.lines().count(), 1, "{complaint}");
    assert!(complaint.contains(&format!("cannot listen on {address}")), "{complaint}");
}
