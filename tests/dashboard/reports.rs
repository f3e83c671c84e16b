//! The figures behind the pages.

use serde_json::{Value, json};

use crate::client::Dashboard;
use crate::harness::mail::{letter, list, news, receipt};
use crate::harness::{Story, train};

#[test]
fn trends_count_drags_moves_and_corrections_and_follow_a_rename() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    owner.deliver_all((4..=7).map(news));
    roost.sync();
    owner.drag(&news(4), "News", "INBOX");
    roost.sync();
    owner.rename("News", "Garden");
    roost.sync();

    let trends = dashboard.ask(json!("trends"));
    let expected =
        json!({ "moved": 4, "wrong": 1, "dragged": 3, "precision": 0.75, "coverage": 0.5 });
    assert_eq!(trends["folders"]["Garden"]["total"], expected);
    assert_eq!(trends["overall"]["total"], expected);
    assert_eq!(dashboard.ask(json!({ "rules": { "all": false } })), roost.json(&["rules"]));
}

#[test]
fn the_map_shows_mail_where_it_now_belongs_and_names_the_folders_that_look_alike() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    ["Bees", "Receipts", "Orders"].into_iter().for_each(|folder| owner.create(folder));
    owner.append_all("Bees", "", 9, (0..20).map(|number| list("bees", number)));
    owner.append_all("Receipts", "", 9, (0..20).map(receipt));
    owner.append_all("Orders", "", 9, (20..40).map(receipt));
    let dashboard = Dashboard::start(&mut roost, "");
    roost.sync();
    owner.drag(&receipt(0), "Receipts", "Orders");
    owner.drag(&receipt(1), "Receipts", "INBOX");
    roost.sync();

    let map = dashboard.ask(json!("map"));
    let folders = map["folders"].as_object().unwrap().iter();
    let sizes: Vec<_> =
        folders.map(|(name, dots)| (name.as_str(), dots.as_array().unwrap().len())).collect();
    assert_eq!(sizes, [("Bees", 20), ("Orders", 21), ("Receipts", 18)]);
    let pair = map["confusions"][0]["folders"].as_array().unwrap();
    assert!(pair.contains(&json!("Orders")) && pair.contains(&json!("Receipts")), "{pair:?}");
}

#[test]
fn search_finds_words_in_any_order_case_and_script() {
    let Story { mut roost, mut owner, dovecot: _server } = Story::new();
    let dashboard = Dashboard::start(&mut roost, "");
    train(&mut owner, &roost);
    roost.run(&["rules", "pin", "News", "from is letter@garden.example"]);
    let subject =
        &*format!("Garden Weekly: Весенние РАБОТЫ, Äpfel, 庭の便り {}end", "la ".repeat(60));
    owner.deliver_all([
        letter("spring", "Old Adam <letter@garden.example>", subject, "", "compost"),
        news(4),
    ]);
    roost.sync();

    let found = |text: &str| -> Vec<Value> {
        let log = dashboard.ask(json!({ "log": { "limit": 50, "search": text, "scope": {} } }));
        log.as_array().unwrap().iter().map(|record| record["subject"].clone()).collect()
    };
    for text in
        ["весенние работы", "ВЕСЕННИЕ", "WEEKLY: в", "äPFEL", "庭の", "adam", "end äpfel adam"]
    {
        assert_eq!(found(text), [subject], "{text}");
    }
    assert!(found("весенние заботы").is_empty());
}
