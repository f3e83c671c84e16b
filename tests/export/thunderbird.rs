use mailroost::clause::Template;
use mailroost::export::{Account, Folder, Format, export};

use crate::{account, clause, hostile_text, pinned, write};

/// The values of `key` after the opening spam filter, by the rules of `nsMsgFilterList::LoadValue`.
fn values(file: &str, key: &str) -> Vec<String> {
    let lines = file.lines().skip(7).filter_map(|line| line.strip_prefix(key)?.strip_prefix("=\""));
    let read = |mut rest: &str| {
        let mut value = String::new();
        while rest != "\"" {
            assert!(!rest.starts_with('"'), "the value ends early in {file}");
            if let Some(after) = rest.strip_prefix("\\\\") {
                value.push('\\');
                rest = after;
            } else if rest.starts_with("\\\"") {
                rest = &rest[1..];
            }
            let next = rest.chars().next().expect("a closing quote");
            value.push(next);
            rest = &rest[next.len_utf8()..];
        }
        value
    };
    lines.map(read).collect()
}

#[test]
fn a_clause_becomes_a_filter() {
    let export =
        write(Format::Thunderbird, &[pinned("Shop", "domain is example.net and not list is a")]);
    let (_, filter) = export.text.split_at(export.text.rfind("name=").unwrap());
    assert_eq!(
        filter,
        r#"name="mailroost: Shop: domain is \"example.net\" and not list is \"a\""
enabled="yes"
type="17"
action="AddTag"
actionValue="$mailroostsieve"
action="Move to folder"
actionValue="imap://owner%40example.org@mail.example.org/Shop"
condition="AND (from,ends with,@example.net) AND (\"List-Id\",doesn't contain,<a>) AND (\"Authentication-Results\",doesn't contain,dmarc=fail)"
"#
    );
}

#[test]
fn a_choice_of_headers_becomes_two_filters() {
    let export = write(Format::Thunderbird, &[pinned("A", "delivered-to is a@x and cc is b@x")]);
    assert_eq!(
        values(&export.text, "condition"),
        [
            "AND (\"Delivered-To\",is,a@x) AND (cc,is,b@x)",
            "AND (\"X-Original-To\",is,a@x) AND (cc,is,b@x)"
        ]
    );
}

#[test]
fn folders_go_by_the_name_that_thunderbird_hears_from_the_server() {
    let folders = [Folder {
        server_name: "INBOX.Büro 1".into(),
        wire_name: "INBOX.B&APw-ro 1".into(),
        delimiter: Some('.'),
        ..pinned("Büro 1", "list is a")
    }];
    for (utf8_names, path) in [(false, ".org/INBOX/B&APw-ro 1"), (true, ".org/INBOX/Büro 1")] {
        let export = export(Format::Thunderbird, &Account { utf8_names, ..account() }, &folders);
        assert!(values(&export.text, "actionValue")[1].ends_with(path));
    }
}

#[test]
fn hostile_text_stays_text() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let (name, text) = (hostile_text(&mut random), hostile_text(&mut random));
        let export =
            write(Format::Thunderbird, &[pinned(&name, &clause(Template::SubjectContains, &text))]);
        if export.exported.is_empty() {
            assert!(name.ends_with('\\') || text.ends_with('\\'));
            continue;
        }
        assert_eq!(values(&export.text, "name").len(), 1);
        assert!(values(&export.text, "actionValue")[1].ends_with(&format!(".org/{name}")));
        let condition = &values(&export.text, "condition")[0];
        let value =
            condition.strip_prefix("AND (subject,contains,").unwrap().strip_suffix(')').unwrap();
        let quoted = value.strip_prefix('"').and_then(|inner| inner.strip_suffix('"'));
        assert!(quoted.is_some() || !value.contains(')'), "{condition}");
        let value = quoted.unwrap_or(value);
        assert!(!value.replace("\\\"", "").contains('"'), "{condition}");
        assert_eq!(value.replace("\\\"", "\""), text);
    }
}
