//! The README's first command.

use std::process::Command;

#[test]
fn the_demo_learns_files_and_cleans_up() {
    let mut demo = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/demo"));
    let output = demo.env("MAILROOST", env!("CARGO_BIN_EXE_mailroost")).output().unwrap();
    let (shown, errors) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{shown}{errors}");
    for deed in [
        "filed in Newsletters",
        "filed in Receipts",
        "filed in Lists/beekeeping",
        "filed in Garden",
        "It comes back to INBOX on",
        "a reply came in its thread",
    ] {
        assert!(shown.contains(deed), "{shown}");
    }
    let directory =
        shown.split_whitespace().find(|word| word.starts_with("/tmp/mailroost")).unwrap();
    assert!(!std::path::Path::new(directory).exists());
}
