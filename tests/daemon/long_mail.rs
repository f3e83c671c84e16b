//! The text of long messages, read from real servers without their attachments.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use crate::harness::mail::letter;
use crate::harness::proxy::{Proxy, Verdict};
use crate::harness::{Cyrus, Owner, Proxied, Roost};

const MIXED: &str = "MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=";
const WANTED: &str = "\r\nAbout the zeppelin.";

fn attachment() -> String {
    let lines = format!("{}\r\n", "QUJD".repeat(19)).repeat(14_000);
    format!("Content-Type: application/pdf\r\nContent-Transfer-Encoding: base64\r\n\r\n{lines}")
}

fn parts(boundary: &str, parts: &[&str]) -> String {
    let each = parts.iter().map(|part| format!("--{boundary}\r\n{part}\r\n"));
    each.collect::<String>() + &format!("--{boundary}--")
}

fn mixed(id: &str, contents: &[&str]) -> String {
    letter(
        id,
        "office@example.org",
        "Papers",
        &format!("{MIXED}outer\r\n"),
        &parts("outer", contents),
    )
}

fn pin_the_word(roost: &mut Roost, owner: &mut Owner) {
    owner.create("Airships");
    roost.start(&[]);
    roost.sync();
    roost.run(&["rules", "pin", "Airships", "body has zeppelin"]);
}

fn expect_text_found_without_attachments(roost: &mut Roost, owner: &mut Owner, proxy: &Proxy) {
    pin_the_word(roost, owner);
    let downloaded = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&downloaded);
    proxy.script(move |traffic| {
        counter.fetch_add(traffic.text.len(), SeqCst);
        Verdict::Pass
    });
    let (pdf, forward) = (attachment(), "Content-Type: message/rfc822\r\n");
    let inner = format!("Subject: Old\r\n{MIXED}inner\r\n\r\n{}", parts("inner", &[&pdf, WANTED]));
    let markup = format!("{}zeppelin", "<div></div>\r\n".repeat(8000));
    let found = [
        mixed("after", &[&pdf, WANTED]),
        mixed("between", &["\r\nHello.", &pdf, "\r\n", WANTED, &pdf]),
        mixed("forwarded", &[&format!("{forward}\r\n{inner}")]),
        mixed("forwarded-plain", &[&pdf, &format!("{forward}\r\nSubject: Old\r\n{WANTED}")]),
        letter(
            "only-forward",
            "office@example.org",
            "Papers",
            &format!("MIME-Version: 1.0\r\n{forward}"),
            &inner,
        ),
        letter("markup", "office@example.org", "Papers", "Content-Type: text/html\r\n", &markup),
    ];
    let attached =
        mixed("attached", &[&pdf, &format!("Content-Disposition: attachment\r\n{WANTED}")]);
    found.iter().chain([&attached]).for_each(|mail| owner.append("INBOX", "", mail));
    roost.sync();
    found.iter().for_each(|mail| owner.expect(mail, "Airships"));
    owner.expect(&attached, "INBOX");
    assert!(downloaded.load(SeqCst) < pdf.len(), "{downloaded:?} bytes for seven attachments");
}

#[test]
fn text_is_found_wherever_it_lies_on_dovecot() {
    let Proxied { mut roost, mut owner, proxy, dovecot: _server } = Proxied::new(&[]);
    expect_text_found_without_attachments(&mut roost, &mut owner, &proxy);
}

#[test]
fn text_is_found_wherever_it_lies_on_cyrus() {
    let cyrus = Cyrus::start(false);
    let proxy = Proxy::to(cyrus.port);
    let (mut roost, mut owner) = (Roost::over_plain(proxy.port, "owner"), cyrus.owner("owner"));
    expect_text_found_without_attachments(&mut roost, &mut owner, &proxy);
}

#[test]
fn the_opening_does_where_the_server_cannot_describe_the_parts() {
    let Proxied { mut roost, mut owner, proxy, dovecot: _server } = Proxied::new(&[]);
    pin_the_word(&mut roost, &mut owner);
    for fault in ["refuses", "hangs-up", "nests"] {
        proxy.script(move |traffic| match fault {
            _ if !(traffic.asks("UID FETCH") && traffic.command.contains("BODYSTRUCTURE")) => {
                Verdict::Pass
            }
            "refuses" => traffic.answer("NO cannot"),
            "hangs-up" => Verdict::Cut,
            _ => Verdict::Reply(format!(
                "* 1 FETCH (UID 1 BODYSTRUCTURE {}\r\n{} OK done\r\n",
                "(".repeat(100_000),
                traffic.tag
            )),
        });
        let mail = mixed(fault, &[WANTED, &attachment()]);
        owner.append("INBOX", "", &mail);
        roost.sync_eventually();
        owner.await_in(&mail, "Airships");
    }
}
