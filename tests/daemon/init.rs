//! `init`, with a name server of the test's own.

use std::fs;
use std::io::Write;
use std::net::UdpSocket;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use simple_dns::rdata::{MX, RData, SRV};
use simple_dns::{CLASS, Name, Packet, ResourceRecord};

use crate::harness::{Dovecot, Roost};

fn unconfigured() -> Roost {
    let mut roost = Roost::with_config("");
    fs::remove_file(roost.path("config.toml")).unwrap();
    roost.environment.push(("XDG_STATE_HOME".into(), roost.path("state").to_str().unwrap().into()));
    roost
}

/// Whether it succeeded, and all that it said.
fn init(roost: &Roost, arguments: &str, typed: &str) -> (bool, String) {
    let mut command = roost.command(&["init"]);
    command.args(arguments.split_whitespace()).stdin(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(typed.as_bytes());
    let output = child.wait_with_output().unwrap();
    (output.status.success(), String::from_utf8([output.stderr, output.stdout].concat()).unwrap())
}

fn config(roost: &Roost) -> String {
    fs::read_to_string(roost.path("config.toml")).unwrap_or_default()
}

/// Knows this one record. Returns the flag that names it.
fn name_server(name: &'static str, data: RData<'static>) -> String {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let flag = format!("--nameserver {}", socket.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut buffer = [0; 512];
        while let Ok((length, client)) = socket.recv_from(&mut buffer) {
            let mut reply = Packet::parse(&buffer[..length]).unwrap().into_reply();
            let question = reply.questions[0].clone();
            if name == question.qname.to_string() && question.qtype == data.type_code().into() {
                reply.answers.push(ResourceRecord::new(
                    question.qname,
                    CLASS::IN,
                    60,
                    data.clone(),
                ));
            }
            socket.send_to(&reply.build_bytes_vec().unwrap(), client).unwrap();
        }
    });
    flag
}

#[test]
fn a_discovered_server_gets_the_password_only_once_confirmed() {
    let dovecot = Dovecot::start(&[]);
    let target = Name::new("localhost").unwrap();
    let srv = RData::SRV(SRV { priority: 0, weight: 0, port: dovecot.port, target });
    let dns = name_server("_imap._tcp.example.org", srv);
    let roost = unconfigured();
    let (done, said) = init(&roost, &dns, "owner@example.org\n");
    assert!(!done && said.contains("not trusted") && said.contains("--host"), "{said}");

    let flags = format!("{dns} --ca-file {}", dovecot.certificate().display());
    let password = format!("--password-file {}", roost.path("password").display());
    let (done, said) = init(&roost, &format!("owner@example.org {flags} {password}"), "");
    assert!(!done && said.contains(&format!("Found localhost:{}", dovecot.port)), "{said}");
    assert!(!dovecot.log().contains("owner@") && config(&roost).is_empty());

    let (done, said) = init(&roost, &flags, "owner@example.org\ny\npass\n");
    assert!(done, "{said}");
    let written = config(&roost);
    assert!(
        written.contains("\"starttls\"") && written.contains("digest_at = \"07:00\""),
        "{written}"
    );
    assert_eq!(fs::metadata(roost.path("secrets/me")).unwrap().mode() & 0o777, 0o600);
    roost.sync();
}

#[test]
fn flags_alone_do_and_nothing_is_overwritten() {
    let dovecot = Dovecot::start(&[]);
    let roost = unconfigured();
    let server = format!("--host 127.0.0.1 --port {} --security plain", dovecot.port);
    let (done, said) = init(&roost, &format!("owner {server}"), "wrong\n");
    assert!(!done && said.contains("refused the login"), "{said}");
    assert!(!roost.path("config.toml").exists() && !roost.path("secrets").exists());

    let flags = format!("{server} --password-file {}", roost.path("password").display());
    assert!(init(&roost, &format!("owner {flags}"), "").0);
    let first = config(&roost);
    let (done, said) = init(&roost, &format!("other {flags}"), "");
    assert!(!done && said.contains("--account") && config(&roost) == first, "{said}");

    assert!(init(&roost, &format!("other {flags} --account other@example.org"), "").0);
    assert!(config(&roost).starts_with(&first));
    assert_eq!(roost.json(&["sync"]).as_array().unwrap().len(), 2);
}

/// Neither makes a connection: one is declined, and the other waits for `login`.
#[test]
fn providers_are_known_by_domain_or_by_exchanger() {
    let exchange = Name::new("example-org.mail.protection.outlook.com").unwrap();
    let dns = name_server("example.org", RData::MX(MX { preference: 0, exchange }));
    let roost = unconfigured();
    let (done, said) = init(&roost, &format!("postmaster@gmail.com {dns}"), "n\n");
    assert!(!done && said.contains("Found imap.gmail.com:993"), "{said}");

    let (done, said) = init(&roost, &format!("owner@example.org {dns}"), "y\napp-id\n");
    assert!(done && said.contains("login"), "{said}");
    let written = config(&roost);
    for line in
        ["outlook.office365.com", "oauth.provider = \"microsoft\"", "oauth.client_id = \"app-id\""]
    {
        assert!(written.contains(line), "{written}");
    }
}
