use html5gum::{Token, Tokenizer};
use mailroost::clause::Template;
use mailroost::export::Format;

use crate::{clause, hostile_text, pinned, write};

/// The value of each `apps:property` called `name`.
fn properties(xml: &str, name: &str) -> Vec<String> {
    let value = |token| {
        let Token::StartTag(tag) = token else { return None };
        let attribute = |key: &str| {
            Some(String::from_utf8_lossy(tag.attributes.get(key.as_bytes())?).into_owned())
        };
        attribute("value").filter(|_| attribute("name").as_deref() == Some(name))
    };
    Tokenizer::new(xml).flatten().filter_map(value).collect()
}

#[test]
fn later_filters_exclude_the_earlier_ones_that_could_match_too() {
    let folders = [
        pinned("INBOX", "list is a and not recipient is b@x"),
        pinned("Lists/a", "list is a"),
        pinned("Lists/b", "list is b"),
    ];
    let xml = write(Format::Gmail, &folders).text;
    assert_eq!(
        properties(&xml, "hasTheWord"),
        [r#"list:"a" -(list:"a" -{to:"b@x" cc:"b@x"})"#, r#"list:"b""#]
    );
    assert_eq!(properties(&xml, "label"), ["Lists/a", "Lists/b"]);
    assert_eq!(properties(&xml, "shouldArchive"), ["true"; 2]);
}

#[test]
fn a_query_that_grows_too_long_is_left_out() {
    let mut folders: Vec<_> =
        (0..80).map(|n| pinned("A", &format!("from is desk{n}@example.org"))).collect();
    folders.push(pinned("B", "list is b"));
    let export = write(Format::Gmail, &folders);
    assert_eq!((export.exported.len(), &*export.left_out[0].folder), (80, "B"));
}

#[test]
fn hostile_text_stays_text() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let name = hostile_text(&mut random);
        let injection =
            clause(Template::FromIs, &format!("{}\" OR \"b", hostile_text(&mut random)));
        let export = write(Format::Gmail, &[pinned(&name, "list is a"), pinned("B", &injection)]);
        assert_eq!(properties(&export.text, "label"), [name]);
        assert_eq!(export.left_out[0].clause, injection);
    }
}
