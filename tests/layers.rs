//! Imports point one way: each module may name only those below it. `docs/architecture.md` has the map.

use std::path::Path;

use walkdir::WalkDir;

const TOP_TO_BOTTOM: &str = "main cli web setup daemon words api backup session replay account actions \
    policy export learn people clause mailbox managesieve oauth imap private_file store prompt config message \
    lesson role flags fitted http allocator bounded_map text time";

/// Crates and modules of the standard library, each with the only module that may use it.
const EXCLUSIVE: [(&str, &str); 2] = [("sled::", "store"), ("async_imap::", "imap")];
const PURE: [&str; 5] = ["policy", "learn", "people", "clause", "mailbox"];
const IMPURE: [&str; 6] = ["std::fs", "tokio", "time::now", "Instant", "SystemTime", "store::"];

/// The top-level modules that `code` names by way of `crate::`.
fn named(code: &str) -> impl Iterator<Item = &str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(|path| path.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap())
}

#[test]
fn imports_point_down_and_decisions_do_no_io() {
    let order: Vec<_> = TOP_TO_BOTTOM.split_whitespace().collect();
    let level = |module: &str| order.iter().position(|&known| known == module);
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for file in WalkDir::new(&root).into_iter().map(|file| file.unwrap().into_path()) {
        let path = file.strip_prefix(&root).unwrap();
        if path.extension().is_none_or(|ending| ending != "rs") || path == "lib.rs" {
            continue;
        }
        let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = level(module).unwrap_or_else(|| panic!("{module} has no place in the order"));
        let code = std::fs::read_to_string(&file).unwrap();
        let upwards = named(&code).filter(|other| level(other).is_some_and(|other| other < own));
        let reserved =
            EXCLUSIVE.iter().filter(|(name, user)| module != *user && code.contains(name));
        let impure =
            IMPURE.into_iter().filter(|name| PURE.contains(&module) && code.contains(name));
        let all = upwards.chain(reserved.map(|&(name, _)| name)).chain(impure);
        faults.extend(all.map(|name| format!("{} uses {name}", path.display())));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn every_form_of_import_is_seen() {
    let code = "use crate::{cli, web::{self, x}};\nuse crate::api::Answer; crate::daemon::run()";
    assert_eq!(named(code).collect::<Vec<_>>(), ["cli", "web", "x", "api", "daemon"]);
}
