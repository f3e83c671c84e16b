//! The release build beside bogofilter, ifile, imapfilter and mbsync, on the same work in the same run.
//!
//! `scripts/bench CORPORA [PART...]`; docs/performance.md describes each part.

#[path = "../../tests/harness/mod.rs"]
mod harness;

mod corpus;
mod distant;
mod growth;
#[path = "../../examples/filing/ifile.rs"]
mod ifile;
mod large;
mod latency;
mod lessons;
mod light;
mod live;
mod measure;
mod replay;
mod site;

use std::path::Path;

type Part = (&'static str, fn(&Path));

const USUAL: [Part; 10] = [
    ("spam", replay::spam),
    ("folders", replay::folders),
    ("message", lessons::one_message),
    ("live", live::lists),
    ("latency", latency::all),
    ("small", |corpora| large::account(corpora, 2000, 10)),
    ("large", |corpora| large::account(corpora, 100_000, 200)),
    ("accounts", light::fifty_accounts),
    ("quiet", light::quiet_hour),
    ("snoozed", light::snoozed),
];
/// These take many minutes, and run only by name.
const LONG: [Part; 2] = [
    ("million", |corpora| large::account(corpora, 1_000_000, 200)),
    ("lessons", lessons::a_million),
];
/// `growth` names them all.
const GROWTH: [Part; 3] =
    [("growth-held", growth::held), ("growth-woken", growth::woken), ("growth-aged", growth::aged)];

/// `site` names them all.
const SITE: [Part; 3] =
    [("site-1000", site::thousand), ("site-turns", site::turns), ("site-woken", site::woken)];
/// `distant` names them all.
const DISTANT: [Part; 9] = [
    ("distant-mbsync", distant::beside_mbsync),
    ("distant-200", |_| distant::first_start(200)),
    ("distant-1000", |_| distant::first_start(1000)),
    ("distant-cut", distant::cut),
    ("distant-ahead", distant::ahead),
    ("distant-neighbours", distant::neighbours),
    ("distant-deliveries", distant::deliveries),
    ("distant-expunge", distant::expunge),
    ("distant-idle", distant::idle),
];

fn main() {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let corpora = arguments.next().expect("give the directory of the unpacked corpora");
    let names: Vec<_> = arguments.collect();
    let named = |name: &String| {
        let is_named = |(known, _): &&Part| known == name || known.split('-').next() == Some(name);
        let parts: Vec<_> = USUAL
            .iter()
            .chain(&LONG)
            .chain(&GROWTH)
            .chain(&SITE)
            .chain(&DISTANT)
            .filter(is_named)
            .copied()
            .collect();
        assert!(!parts.is_empty(), "no part is named {name}");
        parts
    };
    for (name, part) in
        if names.is_empty() { USUAL.to_vec() } else { names.iter().flat_map(named).collect() }
    {
        println!("== {name}");
        part(corpora.as_ref());
    }
}
