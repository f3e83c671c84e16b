//! The export formats. The Sieve tests need Dovecot's `sievec` and `sieve-test`.

mod gmail;
mod pigeonhole;
mod sieve;
mod thunderbird;

use mailroost::clause::{Clause, Predicate, Template};
use mailroost::export::{Account, Export, Folder, Format, export};
use mailroost::learn::filing::{ClauseReport, ClauseState};

const FORMATS: [Format; 3] = [Format::Sieve, Format::Thunderbird, Format::Gmail];
const HOSTILE_PIECES: [&str; 22] = [
    "\"", "\\", "*", "?", "(", ")", "[", "]", "${1}", "{", "|", ".", "^", "+", "#", ";", "'",
    "<&>", ",", "é", "日", "a b",
];

fn hostile_text(random: &mut fastrand::Rng) -> String {
    (0..random.usize(1..6)).filter_map(|_| random.choice(HOSTILE_PIECES)).collect()
}

fn clause(template: Template, text: &str) -> String {
    Clause::from(Predicate { template, text: text.into() }).to_string()
}

fn report(text: &str, state: ClauseState, right: u32, wrong: u32) -> ClauseReport {
    ClauseReport { text: text.into(), state, right, wrong }
}

fn folder(name: &str, clauses: Vec<ClauseReport>) -> Folder {
    let [name, server_name, wire_name] = [name; 3].map(String::from);
    Folder { name, server_name, wire_name, delimiter: Some('/'), precision: 0.95, clauses }
}

fn pinned(name: &str, clause: &str) -> Folder {
    folder(name, vec![report(clause, ClauseState::Pinned, 0, 0)])
}

fn account() -> Account {
    Account {
        username: "owner@example.org".into(),
        host: "mail.example.org".into(),
        utf8_names: false,
    }
}

fn write(format: Format, folders: &[Folder]) -> Export {
    export(format, &account(), folders)
}

#[test]
fn only_pinned_and_precise_clauses_go_out_and_the_most_trusted_first() {
    use ClauseState::*;
    let folders = [
        folder(
            "A",
            vec![
                report("list is good", Proven, 19, 1),
                report("list is poor", Proven, 18, 2),
                report("list is untried", Proven, 0, 0),
                report("list is trial", Trial, 2, 0),
                report("list is disabled", Disabled, 99, 0),
                report("list is wide", Pinned, 0, 9),
            ],
        ),
        folder(
            "B",
            vec![
                report("list is best", Proven, 50, 0),
                report("list is wide and cc is b", Pinned, 0, 0),
            ],
        ),
    ];
    for format in FORMATS {
        let export = write(format, &folders);
        let exported: Vec<_> = export.exported.iter().map(|it| &it.clause).collect();
        assert_eq!(
            exported,
            ["list is wide and cc is b", "list is wide", "list is best", "list is good"]
        );
        let left_out: Vec<_> = export.left_out.iter().map(|it| &it.clause).collect();
        assert_eq!(left_out, ["list is poor", "list is untried"]);
        assert_eq!(export.left_out[0].why, "right 18 of 20 times, short of precision 0.95");
    }
}

#[test]
fn what_a_format_cannot_say_is_named_and_leaves_no_trace() {
    let folders = [
        pinned("Body", "body has invoice and list is a"),
        pinned("Broken", "subject ~ x"),
        pinned("Two\r\nlines", "list is a"),
        pinned("Text", &clause(Template::FromIs, "a\ndiscard;")),
    ];
    for format in FORMATS {
        let export = write(format, &folders);
        assert_eq!(export.left_out.len(), folders.len());
        assert_eq!(export.text, write(format, &[]).text);
    }
}
