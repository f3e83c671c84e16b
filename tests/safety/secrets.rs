//! The password reaches the server under TLS, and nowhere else.

use std::fs;

use crate::harness::mail::news;
use crate::harness::proxy::{Traffic, Verdict};
use crate::harness::{Proxied, Roost};

#[test]
fn no_secret_and_no_mail_text_reaches_the_log_at_any_level() {
    const PASSWORD: &str = "correct-horse-battery";
    for hidden in [&[][..], &["AUTH=PLAIN"]] {
        let mut story = Proxied::new(&[&format!(
            "passdb {{\n driver = static\n args = password={PASSWORD}\n}}"
        )]);
        fs::write(story.roost.path("password"), PASSWORD).unwrap();
        story.roost.environment.push(("RUST_LOG".into(), "trace,async_imap=trace".into()));
        story.proxy.hide(hidden);
        let mut story = story.train();
        story.proxy.script(|traffic| match traffic.completes("UID FETCH") {
            true => Verdict::Replace(format!(
                "* 1 FETCH (unparsable compost Garden Weekly\r\n{}",
                traffic.text
            )),
            false => Verdict::Pass,
        });
        story.expect_filing(4);
        // A server that quotes the login back.
        story.proxy.script(|traffic| {
            match traffic.asks("LOGIN") || (traffic.from_client && !traffic.asks("")) {
                true => {
                    traffic.answer(&format!("BAD I do not understand {}", traffic.text.trim_end()))
                }
                false => Verdict::Pass,
            }
        });
        story.proxy.cut_all();
        story.roost.await_log("I do not understand");

        let log = story.roost.log();
        assert!(log.contains("sending UID MOVE"), "trace lines are on");
        for private in
            [PASSWORD, "AG93bmVyAGNvcnJlY3QtaG9yc2UtYmF0dGVyeQ", "Garden Weekly", "compost"]
        {
            assert!(!log.contains(private), "{private} is in the log");
        }
        story.owner.expect(&news(4), "News");
    }
}

#[test]
fn starttls_cannot_be_stripped_or_have_data_slipped_in() {
    type Attack = fn(&Traffic) -> Option<String>;
    let attacks: [(Attack, &str); 4] = [
        (
            |traffic| {
                traffic.completes("STARTTLS").then(|| format!("{} NO Not today\r\n", traffic.tag))
            },
            "refused STARTTLS",
        ),
        (
            |traffic| traffic.command.is_empty().then(|| "* PREAUTH Come in\r\n".into()),
            "did not greet",
        ),
        (
            |traffic| {
                traffic
                    .completes("STARTTLS")
                    .then(|| format!("{}* OK [CAPABILITY IMAP4rev1] x\r\n", traffic.text))
            },
            "slipped in",
        ),
        // The OK is passed on, but what follows it is not TLS.
        (
            |traffic| {
                (traffic.from_client && !traffic.asks("")).then(|| "* OK plain\r\n".repeat(9))
            },
            "TLS",
        ),
    ];
    for (attack, complaint) in attacks {
        let Proxied { proxy, dovecot, .. } = Proxied::new(&[]);
        proxy.hide(&["STARTTLS"]);
        proxy.script(move |traffic| attack(traffic).map_or(Verdict::Pass, Verdict::Replace));
        let roost = Roost::with_config(&Roost::plain_account("me", proxy.port, "owner"));
        roost.configure(&format!(
            "security = \"starttls\"\ntimeout = \"3s\"\nca_file = {:?}",
            dovecot.certificate()
        ));
        let error = roost.fails(&["sync"]);
        assert!(error.contains(complaint), "{error}");
        assert!(
            proxy.commands().iter().all(|command| command == "STARTTLS"),
            "{:?}",
            proxy.commands()
        );
    }
}
