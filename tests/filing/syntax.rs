//! The rule syntax, as an owner types it.

use mailroost::clause::{Clause, Predicate, Template};
use mailroost::message::{Identity, Message};
use mailroost::text::printable;

fn random_text(random: &mut fastrand::Rng, pieces: &[&str]) -> String {
    (0..random.usize(1..9)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

#[test]
fn every_template_tests_its_own_part_of_the_message() {
    let raw = "From: Billing Desk <billing@shop.example.org>\nTo: Owner <me@example.org>\n\
        Cc: audit@example.net\nDelivered-To: me+shop@example.org\nList-Id: News <news.example.org>\n\
        Subject: [Shop] Your invoices\n\nPlease pay.\n";
    let message = Message::parse(raw.as_bytes(), Identity(1), 0);
    for (clause, expected) in [
        ("FROM IS Billing@Shop.example.org", true),
        ("domain is shop.example.org and list is news.example.org", true),
        ("domain is example.org", false),
        ("delivered-to is me+shop@example.org and to is me@example.org", true),
        ("cc is audit@example.net and recipient is audit@example.net", true),
        ("to is audit@example.net", false),
        ("from has desk and to has owner and cc has audit and recipient has net", true),
        ("subject has invoice", false),
        (r#"subject contains "[shop] your invoice""#, true),
        ("body has pay and not subject has invoices", false),
    ] {
        assert_eq!(clause.parse::<Clause>().unwrap().matches(&message), expected, "{clause}");
    }
}

#[test]
fn an_error_points_at_its_place() {
    for (text, column) in [
        ("", 1),
        ("form is a@example.org", 1),
        ("body is pay", 6),
        ("from is \"ü\" or to is b", 13),
        ("from is \"open", 9),
        ("from is \"a\\q\"", 11),
        ("body has \"two words\"", 10),
        ("from is a and", 14),
        ("not from is a", 1),
    ] {
        assert_eq!(text.parse::<Clause>().unwrap_err().column, column, "{text}");
    }
    let shown = "body is pay".parse::<Clause>().unwrap_err().to_string();
    assert_eq!(shown, "expected `has` at column 6\n  body is pay\n       ^");
    let wide = Clause::typed("subject contains 請求 or x").unwrap_err().to_string();
    assert!(wide.ends_with(&format!("\n  {}^", " ".repeat(22))), "{wide}");
}

#[test]
fn any_text_is_shown_safely_and_read_back() {
    let pieces =
        ["\"", "\\", " ", "\n", "\x1b[2", "\u{202e}", "\u{fffd}", "ü", "請", " and ", "u{"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let text = random_text(&mut random, &pieces);
        let clause = Clause::from(Predicate { template: Template::ListIs, text });
        let shown = clause.to_string();
        assert_eq!(printable(&shown), shown);
        assert_eq!(shown.parse(), Ok(clause));
    }
}

#[test]
fn whatever_is_typed_parses_stably_or_is_refused() {
    let pieces = ["from is ", "body has ", "not ", " and ", "\"", "\\", "\\u{", "Üb", "İx", "}"];
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let text = random_text(&mut random, &pieces);
        match text.parse::<Clause>() {
            Ok(clause) => assert_eq!(clause.to_string().parse(), Ok(clause)),
            Err(error) => assert!(error.column <= text.chars().count() + 1),
        }
    }
}

#[test]
fn what_is_typed_is_taken_as_it_was_meant_or_refused() {
    for (typed, meant) in [
        ("from is “A@b.example”", r#"from is "a@b.example""#),
        (
            "from is 'o'neill@b.example' and kind is Receipts",
            r#"from is "o'neill@b.example" and kind is "receipt""#,
        ),
        ("from is <a@b.example>", r#"from is "a@b.example""#),
        (r#"to is "Full Name <a@b.example>""#, r#"to is "a@b.example""#),
        (r#"from is "Full Name""#, r#"from has "full" and from has "name""#),
        ("from is *@b.example", r#"domain is "b.example""#),
        (r#"domain is "@b.example""#, r#"domain is "b.example""#),
        ("domain is *.org", r#"domain under "org""#),
        (r#"list is "<dev.example.org>""#, r#"list is "dev.example.org""#),
        (r#"subject has "e-ticket""#, r#"subject contains "e-ticket""#),
        (r#"header has "X-Reason:Push""#, r#"header has "x-reason: push""#),
    ] {
        assert_eq!(Clause::typed(typed).unwrap().to_string(), meant);
        assert_eq!(meant.parse::<Clause>().unwrap().to_string(), meant);
    }
    for (typed, problem) in [
        ("domain is a@b.example", "this is an address"),
        ("body has e-ticket", "one word"),
        ("kind is advert", "newsletter"),
        ("from is 'a@b.example", "never closed"),
        ("header has Subject", "does not see"),
    ] {
        assert!(Clause::typed(typed).unwrap_err().problem.contains(problem), "{typed}");
    }
}
