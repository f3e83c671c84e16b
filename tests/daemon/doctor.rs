//! `doctor` on healthy and ailing setups.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::harness::{Proxied, Roost, Story};

/// What is not well, as lines of level, check and detail.
fn complaints(roost: &Roost) -> (bool, Vec<String>) {
    let output = roost.output(&["doctor", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    let lines = findings
        .filter(|finding| finding["level"] != "ok" && finding["check"] != "disk")
        .map(|finding| {
            ["level", "check", "detail"].map(|key| finding[key].as_str().unwrap()).join(" ")
        });
    (output.status.success(), lines.collect())
}

#[track_caller]
fn expect(roost: &Roost, passes: bool, start: &str, remedy: &str) {
    let (passed, lines) = complaints(roost);
    let found = lines.iter().any(|line| line.starts_with(start) && line.contains(remedy));
    assert!(passed == passes && found, "{lines:#?}");
}

#[test]
fn a_sound_setup_passes_and_each_fault_has_a_remedy() {
    let mut story = Story::trained();
    let roost = &mut story.roost;
    let set_mode = |path, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    set_mode(roost.path(""), 0o700);
    assert_eq!(complaints(roost), (true, Vec::new()));
    assert!(roost.run(&["doctor"]).contains("values are sound"));
    roost.stop();
    expect(roost, true, "warning daemon", "mailroost run");

    set_mode(roost.path(""), 0o755);
    set_mode(roost.path("password"), 0o644);
    expect(roost, true, "warning permissions", "chmod o-r");
    fs::write(roost.path("state/accounts/me/format"), "garbage").unwrap();
    expect(roost, false, "failure store", "mailroost restore");
    fs::write(roost.path("password"), "wrong").unwrap();
    expect(roost, false, "failure login", "password");
    roost.configure("tls_name = \"elsewhere.example\"");
    expect(roost, false, "failure connection", "tls_name");
    roost.configure("prot = 1");
    expect(roost, false, "failure config", "`port`");
    roost.skip_audit();
}

#[test]
fn a_poor_server_is_described_and_left_unchanged() {
    let mut story = Proxied::new(&[]);
    story.roost.configure("spam.folder = \"Quarantine\"");
    let before = story.owner.everything();
    story.proxy.hide(&["IDLE"]);
    expect(&story.roost, true, "warning capabilities", "poll_interval");
    expect(&story.roost, true, "warning folders", "Quarantine");
    story.proxy.hide(&["MOVE", "UIDPLUS"]);
    expect(&story.roost, false, "failure capabilities", "enable one");
    assert!(story.owner.everything() == before && !story.roost.path("state").exists());
}
