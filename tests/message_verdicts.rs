//! Verdicts count where the owner's server wrote them, and forged ones gain nothing.

use mailroost::message::Witness;
use mailroost::message::{Identity, Message, Signals};

const DELIVERY: &str = "Received: from mx.example.net by store with LMTP id 1\n";
const BORDER: &str = "Received: from out.example.org (out.example.org [203.0.113.5])\n\tby mx.example.net (Postfix)\n";
const UPSTREAM: &str = "Received: from laptop ([198.51.100.7]) by out.example.org\n";
const AUTHORED: &str = "From: news@example.org\nSubject: Hello\n";
const OWN_FAILURE: &str =
    "Authentication-Results: mx.example.net;\n\tdmarc=fail header.from=example.org\n";

fn parse(fields: &[&str]) -> Message {
    Message::parse(format!("{}\nbody\n", fields.concat()).as_bytes(), Identity(1), 0)
}

fn signals(fields: &[&str]) -> Signals {
    parse(fields).signals
}

#[test]
fn the_owners_server_is_believed_above_and_below_its_received() {
    assert!(
        signals(&[DELIVERY, "Authentication-Results: any; dmarc=fail\n", BORDER, AUTHORED])
            .sender_forged
    );
    assert!(signals(&[DELIVERY, BORDER, OWN_FAILURE, UPSTREAM, AUTHORED]).sender_forged);
    assert!(signals(&[DELIVERY, BORDER, UPSTREAM, AUTHORED, OWN_FAILURE]).sender_forged);
}

#[test]
fn gmail_and_microsoft_are_believed_where_they_write() {
    let gmail = "Received: by 2002:a05:6000::1 with SMTP id x\n\
        Received: from out.example.org (out.example.org. [203.0.113.5]) by mx.google.com with ESMTPS\n\
        Authentication-Results: mx.google.com; spf=softfail (google.com: no); dmarc=fail (p=NONE)\n";
    let microsoft = "Received: from A.prod.outlook.com (2603:10b6::1) by B.prod.outlook.com with HTTPS\n\
        Authentication-Results: spf=fail (sender IP is 203.0.113.5) smtp.mailfrom=example.org;dmarc=fail action=none\n";
    for server in [gmail, microsoft] {
        let signals = signals(&[server, UPSTREAM, AUTHORED]);
        assert!(signals.sender_forged && signals.spf_failed, "{server}");
    }
}

#[test]
fn another_servers_complaints_are_ignored() {
    let complaints = "Authentication-Results: out.example.org; dmarc=fail\nX-Spam-Flag: YES\n";
    assert_eq!(
        parse(&[DELIVERY, BORDER, complaints, UPSTREAM, AUTHORED]),
        parse(&[DELIVERY, BORDER, UPSTREAM, AUTHORED])
    );
}

#[test]
fn spam_verdicts_count_when_prepended_or_appended() {
    for verdict in [
        "X-Spam-Flag: YES\n",
        "X-Spam: Yes\n",
        "X-Spam-Status: Yes, score=9\n",
        "X-Spamd-Result: default: True [9 / 15]\n",
        "X-MS-Exchange-Organization-SCL: 6\n",
    ] {
        assert!(signals(&[verdict, BORDER, AUTHORED]).server_says_spam, "{verdict}");
        assert!(signals(&[BORDER, AUTHORED, verdict]).server_says_spam, "{verdict}");
    }
}

#[test]
fn forged_good_news_changes_nothing_wherever_it_stands() {
    let forged = "Authentication-Results: mx.example.net; spf=pass; dkim=pass; dmarc=pass\n\
        Received-SPF: pass\nX-Spam-Flag: NO\nX-Spam-Status: No, score=-9\nX-Rspamd-Action: no action\n\
        X-MS-Exchange-Organization-SCL: -1\nX-Virus-Scanned: clean\n";
    let honest = ["X-Spam-Flag: YES\n", BORDER, OWN_FAILURE, UPSTREAM, AUTHORED];
    for place in 0..=honest.len() {
        let mut fields = honest.to_vec();
        fields.insert(place, forged);
        assert_eq!(parse(&fields), parse(&honest), "at {place}");
    }
}

#[test]
fn comments_and_quoted_strings_hold_no_results() {
    let results = |text: &str| {
        signals(&[&format!("Authentication-Results: mx.example.net; {text}\n"), BORDER])
    };
    assert!(!results("arc=pass (i=1; dmarc=fail ); dmarc=pass").sender_forged);
    assert!(results("spf=fail smtp.mailfrom=\"; dmarc=pass (\"@example.org").spf_failed);
    assert!(results("spf=none (a ( b); dmarc=fail").sender_forged);
}

#[test]
fn forwarded_mail_that_passes_dmarc_has_not_failed() {
    let forwarded = "Authentication-Results: mx.example.net; spf=fail; dkim=pass; dmarc=pass\n";
    let expected = Signals {
        authenticated: true,
        witness: Some(Witness::Results),
        ..signals(&[BORDER, AUTHORED])
    };
    assert_eq!(signals(&[forwarded, BORDER, AUTHORED]), expected);
}

#[test]
fn stalwart_opendmarc_and_a_relay_in_shared_address_space_are_understood() {
    let stalwart = |policy| {
        format!(
            "Authentication-Results: mx.example.net; dmarc=none header.from=example.org policy.dmarc={policy}\n"
        )
    };
    assert!(signals(&[&stalwart("reject"), BORDER, AUTHORED]).sender_forged);
    assert!(!signals(&[&stalwart("none"), BORDER, AUTHORED]).sender_forged);
    for name in ["OpenDMARC", "filter.example.com"] {
        let failure = format!("Authentication-Results: {name}; dmarc=fail (p=reject)\n");
        assert!(signals(&[DELIVERY, BORDER, &failure, UPSTREAM, AUTHORED]).sender_forged);
        let pass = failure.replace("=fail", "=pass");
        assert!(!signals(&[DELIVERY, BORDER, &pass, UPSTREAM, AUTHORED]).authenticated);
    }
    let relay = "Received: from vps (vps [100.101.2.3]) by home.example.com (Postfix)\n";
    assert!(signals(&[relay, BORDER, OWN_FAILURE, UPSTREAM, AUTHORED]).sender_forged);
}

/// `scripts/chains` has had real servers write these.
#[test]
fn real_chains_come_to_what_one_clean_header_would() {
    let cases = [
        ("signed", true, false),
        ("signed-and-forwarded", true, false),
        ("signed-without-policy", true, false),
        ("unsigned", false, false),
        ("unsigned-with-claims", false, false),
        ("forged", false, true),
        ("forged-with-claims", false, true),
    ];
    for chain in ["rspamd", "opendmarc", "fetchmail", "getmail"] {
        for (name, authenticated, forged) in cases {
            let file = format!("{}/tests/chains/{chain}/{name}.eml", env!("CARGO_MANIFEST_DIR"));
            let it = Message::parse(&std::fs::read(file).unwrap(), Identity(1), 0).signals;
            assert_eq!(
                (it.authenticated, it.sender_forged),
                (authenticated, forged),
                "{chain} {name}"
            );
            assert!(it.witness.is_some() && !it.local, "{chain} {name}");
        }
    }
}

#[test]
fn mail_is_local_only_if_it_never_crossed_the_internet() {
    let lan =
        "Received: from nas.lan (nas.lan [192.168.1.20]) by mx.example.net (Postfix) with ESMTP\n";
    let login = "Received: from phone ([198.51.100.7]) by mx.example.net (Postfix) with ESMTPSA\n";
    let cases: [(&[&str], bool); 5] = [
        (&[lan], true),
        (&[login], true),
        (&[lan, BORDER], false),
        (&[BORDER, lan], false),
        (&[BORDER, login], false),
    ];
    for (hops, local) in cases {
        assert_eq!(signals(&[DELIVERY, &hops.concat(), AUTHORED]).local, local, "{hops:?}");
    }
}
