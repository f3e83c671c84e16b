//! Any bytes give a bounded message, and broken mail gives whatever could be read.

use mailroost::message::{EXCERPT_BYTES, Identity, Kind, Message, TEXT_LIMIT, organisation};

fn parse(raw: impl AsRef<[u8]>) -> Message {
    Message::parse(raw.as_ref(), Identity(1), 1_700_000_000)
}

fn words(message: &Message) -> Vec<&str> {
    message.body_words.iter().map(|word| word.text).collect()
}

fn assert_bounded(message: &Message) {
    assert!(
        message.excerpts.header.len() <= EXCERPT_BYTES
            && message.excerpts.text.len() <= EXCERPT_BYTES
    );
    let stored = postcard::to_stdvec(message).unwrap();
    assert!(stored.len() < 40_000, "{} bytes", stored.len());
    assert_eq!(&postcard::from_bytes::<Message>(&stored).unwrap(), message);
}

const MULTIPART: &str = "From: \"News\" <news@example.org>\nTo: owner@example.org,\n sales@example.org\n\
    Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\nDate: Tue, 14 Nov 2023 22:00:00 +0000\n\
    Received: from out.example.org (out.example.org [203.0.113.5])\n\tby mx.example.net\n\
    Authentication-Results: mx.example.net; dmarc=fail (p=none)\n\
    Content-Type: multipart/mixed; boundary=b\n\n\
    --b\nContent-Transfer-Encoding: quoted-printable\n\nsoft=\nbreak\n\
    --b\nContent-Type: text/html\n\n<p>see <a href=\"https://www.example.org/a\">this</a>\n\
    --b\nContent-Type: image/png; name=a.png\nContent-Transfer-Encoding: base64\n\niVBORw0K\n--b--\n";

#[test]
fn ordinary_mail_is_read_in_full() {
    let message = parse(MULTIPART);
    assert_eq!((&*message.from.name, &*message.from.email), ("News", "news@example.org"));
    assert_eq!((message.to.len(), &*message.subject), (2, "Grüße"));
    assert_eq!(words(&message), ["softbreak", "see", "this"]);
    let signals = message.signals;
    assert!(
        signals.links_to_sender
            && signals.relayed_by_sender
            && !signals.html_only
            && !signals.misdated
    );
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    assert_eq!(parse(MULTIPART.replace('\n', "\r\n")), parse(MULTIPART));
    assert_eq!(parse(format!("\u{feff}{MULTIPART}")), parse(MULTIPART));
}

#[test]
fn what_clients_add_after_delivery_changes_nothing() {
    let added = "Status: RO\nX-Status: A\nX-Keywords: Junk\nX-UID: 7\nX-Mozilla-Status: 0001\n";
    assert_eq!(parse(format!("{added}{MULTIPART}")), parse(MULTIPART));
    assert_eq!(parse(MULTIPART.replacen("\n\n", &format!("\n{added}\n"), 1)), parse(MULTIPART));
}

#[test]
fn empty_mail_has_no_words() {
    for raw in ["", "\n", "\r\n\r\n", "Subject:", ":", " \n \n"] {
        let message = parse(raw);
        assert!(message.body_words.is_empty() && message.subject.is_empty(), "{raw:?}");
    }
}

#[test]
fn html_gives_only_the_text_that_it_shows() {
    let message = parse(
        "Content-Type: text/html\n\n<style>p{color:red}</style><p>caf&eacute; of<!-- x -->fer</p><script>run()</script>",
    );
    assert_eq!(words(&message), ["café", "offer"]);
    assert!(message.signals.html_only);
}

#[test]
fn an_image_alone_gives_form_but_no_words() {
    let message = parse("Content-Type: image/gif\nContent-Transfer-Encoding: base64\n\nR0lGODlh\n");
    assert!(message.body_words.is_empty() && !message.form_tokens.hashes().is_empty());
}

#[test]
fn text_is_decoded_by_its_label_and_else_as_utf8() {
    let cases: [(&str, &[u8], &[&str]); 8] = [
        ("", "grüße".as_bytes(), &["grüße"]),
        ("; charset=ISO-8859-1", b"caf\xe9", &["café"]),
        ("; charset=ANSI_X3.4-1968", "grüße".as_bytes(), &["grüße"]),
        ("; charset=nonsense", b"plain", &["plain"]),
        ("; charset=utf-8", b"good \xff bytes", &["good", "bytes"]),
        ("; charset=koi8-r", b"\xf0\xd2\xc9\xd7\xc5\xd4", &["привет"]),
        ("; charset=gb2312", b"\xc4\xe3\xba\xc3\xc2\xf0", &["你好", "好吗"]),
        ("; charset=iso-2022-jp", b"\x1b$BF|K\\\x1b(B", &["日本"]),
    ];
    for (label, body, expected) in cases {
        let message =
            parse([format!("Content-Type: text/plain{label}\n\n").as_bytes(), body].concat());
        assert_eq!(words(&message), expected, "{label}");
    }
}

#[test]
fn base64_with_a_list_footer_still_decodes() {
    let message =
        parse("Content-Transfer-Encoding: base64\n\naGVsbG8gd29ybGQ=\n-- \nThe list's footer.\n");
    assert_eq!(words(&message), ["hello", "world"]);
}

#[test]
fn a_bad_header_line_costs_nothing_else() {
    let message = parse(
        " stray\nnot a header\nSubject: kept\nContent-Type: multipart/mixed; boundary=b\n\n\
         --b\n Content-Transfer-Encoding: base64\n\naGVsbG8gd29ybGQ=\n--b--\n",
    );
    assert_eq!(message.subject, "kept");
    assert_eq!(words(&message), ["hello", "world"]);
}

#[test]
fn an_unquoted_comma_in_a_name_keeps_name_and_address() {
    let from = parse("From: Desk, Help <Help@Example.org>\n\n").from;
    assert_eq!((&*from.name, &*from.email), ("Desk, Help", "help@example.org"));
}

#[test]
fn an_address_in_the_display_name_is_not_the_sender() {
    for name in ["billing@example.org", "\"billing@example.org\""] {
        assert_eq!(
            parse(format!("From: {name} <x@example.net>\n\n")).from.email,
            "x@example.net",
            "{name}"
        );
    }
}

#[test]
fn ten_thousand_recipients_give_the_first_few() {
    let recipients: Vec<_> = (0..10_000).map(|n| format!("user{n}@example.org")).collect();
    let message = parse(format!("From: news@example.org\nTo: {}\n\nbody", recipients.join(",\n ")));
    assert_eq!((message.to.len(), &*message.to[31].email), (32, "user31@example.org"));
    assert_bounded(&message);
}

#[test]
fn text_counts_up_to_its_limit() {
    let ending_after =
        |bytes: usize| parse(format!("Subject: big\n\n{}ending", "filler\n".repeat(bytes / 7)));
    assert_eq!(words(&ending_after(TEXT_LIMIT - 100)), ["filler", "ending"]);
    assert!(!words(&ending_after(TEXT_LIMIT)).contains(&"ending"));
}

#[test]
fn the_size_of_an_attachment_changes_nothing() {
    let with_image = |lines: usize| {
        let image = format!(
            "--b\nContent-Type: image/gif\n\n{}--b\nContent-Type: text/html",
            "R0lGODlh\n--\n".repeat(lines)
        );
        MULTIPART.replace("--b\nContent-Type: text/html", &image)
    };
    assert_eq!(words(&parse(with_image(100_000))), ["softbreak", "see", "this"]);
    assert_eq!(parse(with_image(100_000).replace('\n', "\r\n")), parse(with_image(1)));
}

#[test]
fn deep_nesting_still_gives_its_words() {
    let level = |n| format!("Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n");
    let message =
        parse(format!("Subject: deep\n{}\ninnermost\n", (0..300).map(level).collect::<String>()));
    assert!(words(&message).contains(&"innermost"));
}

#[test]
fn a_megabyte_of_any_one_thing_stays_bounded() {
    let starts = [
        "Subject: ",
        "To: ",
        "References: ",
        "Received: ",
        "Authentication-Results: ",
        "Content-Type: text/plain; ",
        "\n",
        "Content-Type: text/html\n\n",
        "Content-Type: multipart/mixed; boundary=b\n\n",
    ];
    let units = [
        "a",
        "<",
        "(",
        "=?",
        "=?utf-8?q?a?= ",
        "a@b,",
        "a*0=b;",
        "x: y\n",
        "--b\n",
        "\n--",
        "http://a",
        "<a href=http://a.b> ",
        "&#",
        "語",
        "\u{301}",
        "Content-Type: message/rfc822\n\n",
    ];
    for start in starts {
        for unit in units {
            let message = parse(format!(
                "From: news@example.org\n{start}{}",
                unit.repeat((1 << 20) / unit.len())
            ));
            assert_eq!(message.from.email, "news@example.org");
            assert_bounded(&message);
        }
    }
}

#[test]
fn damaged_mail_stays_bounded() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..3000 {
        let mut raw = MULTIPART.as_bytes().to_vec();
        for _ in 0..random.usize(1..12) {
            let at = random.usize(..raw.len());
            match random.u8(..3) {
                0 => raw[at] = random.u8(..),
                1 => raw.insert(at, b"\n\r \t:;=\"<>(@-\xc3"[random.usize(..14)]),
                _ => drop(raw.drain(at..(at + random.usize(..20)).min(raw.len()))),
            }
        }
        assert_bounded(&parse(raw));
    }
}

#[test]
fn a_retained_message_keeps_its_tokens_but_no_running_text() {
    let whole = parse(MULTIPART);
    let mut retained = whole.clone();
    retained.reduce_for_retention();
    assert_eq!(words(&retained), ["see", "softbreak", "this"]);
    assert_eq!(
        (retained.excerpts, retained.header_tokens),
        (Default::default(), whole.header_tokens)
    );
}

#[test]
fn a_link_is_deceptive_when_it_shows_another_site() {
    let deceives = |target: &str, shown: &str| {
        parse(format!("Content-Type: text/html\n\n<a href='{target}'>{shown}</a>"))
            .signals
            .deceptive_link
    };
    assert!(deceives("https://example.net/", "https://example.org/login"));
    assert!(deceives("https://example.org@example.net/", "<b>www.example.org</b>"));
    assert!(deceives("https://example.org.example.net/", "https://example.org"));
    assert!(!deceives("https://click.example.org/1", "www.Example.org."));
    assert!(!deceives("https://example.net/", "Read more"));
}

#[test]
fn an_organisation_is_the_registered_part_of_a_host() {
    assert_eq!(
        ["a.b.example.org", "mx.example.co.uk", "localhost", "www.one.github.io"].map(organisation),
        ["example.org", "example.co.uk", "localhost", "one.github.io"]
    );
}

#[test]
fn a_thread_keeps_its_root_however_long_it_grows() {
    let at_depth = |depth: usize| {
        let references: String =
            (0..depth).map(|number| format!(" <{number}@x.example>")).collect();
        let raw = format!("In-Reply-To: <{}@x.example>\nReferences:{references}\n\n", depth - 1);
        Message::parse(raw.as_bytes(), Identity(0), 0).ancestors
    };
    for depth in [2, 11, 12, 13, 200] {
        assert_eq!(at_depth(depth).last(), at_depth(1).last(), "{depth}");
        assert_eq!(at_depth(depth + 1)[2], at_depth(depth)[0], "the parents come first");
    }
}

const KEYS: &str = "From: Ann Lee <ann@home.example>\nTo: owner@example.org\nSubject: Keys\n";

#[test]
fn no_stamp_of_a_provider_or_forwarder_makes_a_letter_a_machines() {
    let stamps = [
        "Feedback-ID: i1:provider\n",
        "List-Unsubscribe: <https://alias.example/off>\n",
        "Precedence: bulk\n",
    ];
    for stamp in stamps {
        let letter = parse(format!(
            "{KEYS}{stamp}\nI left the keys with the neighbour. Ring me when you land."
        ));
        assert_eq!(letter.kind, Kind::Personal, "{stamp}");
    }
    let answer = "From: Gwen Price <billing@builders.example>\nIn-Reply-To: <1@example.org>\nSubject: Re: Roof\n\n\
                  Hi, sorry about that. I checked, and you are right. I will send you a new one tomorrow.\nGwen";
    assert_eq!(parse(answer).kind, Kind::Personal);
    assert!(parse("From: Uptime <uptime@home.lan>\nSubject: [nas] Down\n\n[nas] Down: connect ECONNREFUSED 192.168.1.4:443").is_automatic());
}

#[test]
fn quoted_history_and_an_inherited_subject_ask_nothing() {
    let question = "Have you got the keys?";
    let replies = [
        format!("Content-Type: text/html\n\nAll done.<blockquote>{question}</blockquote>"),
        format!("\nAll done.\n\nAm 3. Mai schrieb Bo <bo@home.example>:\n> {question}"),
        format!("\nAll done.\n\n-----Message d'origine-----\n{question}"),
        format!(
            "\nAll done.\n\nVan: Bo <bo@home.example>\nVerzonden: 3 mei\nOnderwerp: Keys\n\n{question}"
        ),
    ];
    for reply in replies {
        assert_eq!(
            parse(format!("Subject: Re: Walk on Sunday?\n{reply}")).questions(),
            0,
            "{reply}"
        );
    }
    assert_eq!(parse(format!("Subject: Re: Walk\n\n> All done.\n{question}")).questions(), 1);
}

#[test]
fn replies_and_receipts_are_known_however_they_are_marked() {
    let ancestors = |id: &str| parse(format!("In-Reply-To: {id}\n\n")).ancestors;
    assert_eq!(ancestors("one@host.example"), ancestors("<one@host.example>"));
    let is_automatic = |header: &str| parse(format!("{KEYS}{header}\n\n")).signals.generated;
    assert!(is_automatic(
        "Content-Type: multipart/report; report-type=disposition-notification; boundary=b"
    ));
    assert!(!is_automatic("Auto-Submitted: no (sent by hand)"));
}

#[test]
fn what_is_signed_or_wrapped_is_read_and_what_is_encrypted_is_known_for_it() {
    let wrapped = [
        "Content-Type: multipart/signed; boundary=b\n\n--b\n\nhello world\n--b\nContent-Type: application/pgp-signature\n\nAAAA\n--b--\n",
        "\n-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nhello world\n-----BEGIN PGP SIGNATURE-----\n\nAAAA\n",
        "Content-Type: message/rfc822\n\nSubject: Keys\n\nhello world\n",
    ];
    for rest in wrapped {
        let message = parse(format!("{KEYS}{rest}"));
        assert_eq!((&*message.excerpts.text, message.signals.encrypted), ("hello world", false));
    }
    assert!(parse(format!("{KEYS}\n-----BEGIN PGP MESSAGE-----\n\nAAAA\n")).signals.encrypted);
}

#[test]
fn a_forwarders_address_stands_for_each_sender_behind_it() {
    let sender = |from: &str, reply_to: &str| {
        parse(format!("From: {from}\nReply-To: {reply_to}\n\n")).sender().to_owned()
    };
    assert_eq!(
        sender("Garden Weekly <no-reply@forwarder.example>", "letter@gw.example"),
        "garden weekly via no-reply@forwarder.example"
    );
    assert_eq!(
        sender("Outfitter <no-reply@outfitter.example>", "reply-81@mailer.example"),
        "no-reply@outfitter.example"
    );
    assert_eq!(
        sender("Ann <notifications@forge.example>", "reply+81@reply.forge.example"),
        "notifications@forge.example"
    );
    assert_eq!(sender("Ann Lee <ann@work.example>", "ann@home.example"), "ann@work.example");
}
