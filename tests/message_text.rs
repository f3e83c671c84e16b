//! A pinned clause finds what a reader of the message sees.

use mailroost::clause::Clause;
use mailroost::message::{Identity, Message, Words};

fn parse(raw: &str) -> Message {
    Message::parse(raw.as_bytes(), Identity(1), 0)
}

fn holds(clause: &str, raw: &str) -> bool {
    let stored = Clause::typed(clause).unwrap().to_string();
    stored.parse::<Clause>().unwrap().matches(&parse(raw))
}

fn words(words: &Words) -> String {
    words.iter().map(|word| word.text).collect::<Vec<_>>().join(" ")
}

fn recipients(list: &str) -> Vec<String> {
    let to = parse(&format!("To: {list}\n\n")).to;
    to.iter().map(|address| format!("{}|{}", address.name, address.email)).collect()
}

#[test]
fn encoded_words_are_read_however_they_are_cut() {
    for subject in [
        "=?UTF-8?Q?Geb=C3?= =?UTF-8?Q?=BChr?=",
        "=?UTF-8?B?R2Viww==?=\n =?utf-8?b?vGhy?=",
        "[Tag]=?UTF-8?Q?Geb=C3=BChr?=",
        "=?UTF-8?B?R2Viw7xocg?=",
        "Geb=?ISO-8859-1?Q?=FC?=hr:",
        "=?utf-8*de?Q?Die Geb=C3=BChr?=",
        "=?UTF-8?Q?Gebu=CC=88hr?=",
        "Ge\u{ad}bühr",
    ] {
        let raw = format!("Subject: {subject}\n\n");
        assert!(holds("subject has Gebühr", &raw), "{subject}");
        assert!(holds("subject contains Gebu\u{308}hr", &raw), "{subject}");
    }
}

#[test]
fn markup_parts_words_only_where_a_browser_does() {
    for (html, expected) in [
        ("<span>in</span><span>voice</span>", "invoice"),
        ("<b>I</b>n<o:p></o:p><wbr><a href=x>voice</a>", "invoice"),
        ("Rech&shy;nung Rech&#8203;ner Rech&zwnj;te", "rechnung rechner rechte"),
        ("<td>one</td>two<br>three<p>four</p>five", "one two three four five"),
        ("<a href=x>Home</a><a href=y>Shop</a>", "home shop"),
        ("one<span style='color:red; display: block'>two</span>", "one two"),
    ] {
        let message = parse(&format!("Content-Type: text/html\n\n{html}"));
        assert_eq!(words(&message.body_words), expected, "{html}");
    }
}

#[test]
fn a_body_is_read_without_padding_and_across_flowed_lines() {
    assert!(holds("body has Gebühr", "Content-Transfer-Encoding: base64\n\nR2Vi\nw7xocg\n"));
    let flowed = "Content-Type: text/plain; format=flowed; DelSp=yes\n\nan in \nvoice  \ntoday\n";
    assert_eq!(words(&parse(flowed).body_words), "an invoice today");
}

#[test]
fn a_forwarded_message_gives_its_words_and_nothing_else() {
    let message = parse(
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee this.\n\
         --b\nContent-Type: message/rfc822\nContent-Disposition: attachment\n\n\
         From: shop@example.org\nSubject: =?utf-8?q?Geb=C3=BChr?=\nContent-Type: text/html\n\
         Content-Transfer-Encoding: quoted-printable\n\n<a href=3Dhttp://a.example>www.b.example</a> in=\nvoice\n--b--\n",
    );
    assert_eq!(words(&message.body_words), "see this gebühr www example invoice");
    assert!(!message.signals.deceptive_link);
    assert_eq!(message.excerpts.text, "See this.");
}

#[test]
fn words_keep_their_marks() {
    for word in ["हिन्दी", "अंतर्राष्ट्रीय", "ज़रूरी", "விலைப்பட்டியல்", "высококвалифицированный"]
    {
        assert!(holds(&format!("body has {word}"), &format!("\n({word})।")), "{word}");
    }
    assert!(!holds("body has हिन", "\nहिन्दी"));
    assert!(
        holds("body has Gebühr", "\nGebu\u{308}hr") && holds("body has Gebu\u{308}hr", "\nGebühr")
    );
    assert!(holds("body has счета", "\nсчета\u{301}ми или счета\u{301}"));
}

/// Stored models hold their hashes.
#[test]
fn ordinary_words_are_split_as_in_the_first_release() {
    let text = "Don't re-send a_b 3.14 shop.example Größe nº m² Счёт İade 請求書です。ใบแจ้ง 청구서 Go™ ❤️it";
    assert_eq!(
        words(&Words::of(text)),
        "don re send 14 shop example größe nº m² счёт iade 請求 求書 書で です ใบ บแ แจ จ้ ้ง 청구서 go it"
    );
}

#[test]
fn one_odd_address_costs_its_list_nothing() {
    let cases: [(&str, &[&str]); 8] = [
        (
            "Doe, Jo <j@x.example>, Roe, Al <a@x.example>",
            &["Doe, Jo|j@x.example", "Roe, Al|a@x.example"],
        ),
        ("Jo <j@x.example>; Al <a@x.example>", &["Jo|j@x.example", "Al|a@x.example"]),
        ("j@x.example (Jo Doe),, <>, a@x.example,", &["Jo Doe|j@x.example", "|a@x.example"]),
        ("Team: j@x.example;, nobody:;", &["|j@x.example"]),
        (
            "\"jo doe\"@x.example, <@relay.example:a@x.example>",
            &["|jo doe@x.example", "|a@x.example"],
        ),
        ("=?utf-8?q?M=C3?=\n =?utf-8?q?=BCller,_Jo?= <j@x.example>", &["Müller, Jo|j@x.example"]),
        ("=?utf-8?q?<boss@x.example>,?= <a@y.example>", &["<boss@x.example>,|a@y.example"]),
        ("j@x.example\nTo: a@x.example", &["|j@x.example", "|a@x.example"]),
    ];
    for (list, expected) in cases {
        assert_eq!(recipients(list), expected, "{list}");
    }
}

#[test]
fn an_international_domain_is_the_same_in_every_spelling() {
    let spellings = ["bücher.example", "BU\u{308}CHER.example", "xn--bcher-kva.example"];
    for sent in spellings {
        let raw =
            format!("From: info@{sent}\nList-Id: <news.{sent}>\n\nhttps://www.bücher.example/");
        assert!(parse(&raw).signals.links_to_sender, "{sent}");
        for typed in spellings {
            let clause =
                format!("from is info@{typed} and domain is {typed} and list is news.{typed}");
            assert!(holds(&clause, &raw), "{sent}: {clause}");
            assert!(clause.parse::<Clause>().unwrap().matches(&parse(&raw)), "stored: {clause}");
        }
    }
}
