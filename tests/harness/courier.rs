//! A throw-away Courier, as a third real server. Its login needs a daemon at a fixed place in the system,
//! so the harness takes the login itself and hands the connection to `imapd`, as `imaplogin` does.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::Owner;

/// Where `scripts/test` unpacks it.
const UNPACKED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/courier");

pub struct Courier {
    pub port: u16,
    home: TempDir,
}

impl Courier {
    pub fn start() -> Self {
        assert!(Path::new(UNPACKED).exists(), "there is no Courier; run the tests by scripts/test");
        let (home, listener) = (TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
        for part in ["cur", "new", "tmp"] {
            fs::create_dir_all(home.path().join("Maildir").join(part)).unwrap();
        }
        let (port, directory) = (listener.local_addr().unwrap().port(), home.path().to_owned());
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let directory = directory.clone();
                std::thread::spawn(move || serve(client, &directory));
            }
        });
        Self { port, home }
    }

    /// It has no LMTP, so mail comes by `deliver`.
    pub fn owner(&self) -> Owner {
        Owner::log_in(self.port, 0, "owner")
    }

    pub fn deliver(&self, mail: &str) {
        let name = format!("{}.{}.test", mailroost::time::now(), fastrand::u64(..));
        let [draft, delivered] =
            ["tmp", "new"].map(|it| self.home.path().join("Maildir").join(it).join(&name));
        fs::write(&draft, mail.replace("\r\n", "\n")).unwrap();
        fs::rename(draft, delivered).unwrap();
    }
}

fn serve(mut client: TcpStream, home: &Path) -> Option<()> {
    client.set_nodelay(true).ok()?;
    client.write_all(b"* OK [CAPABILITY IMAP4rev1] Ready\r\n").ok()?;
    let (mut login, mut byte) = (String::new(), [0]);
    while byte != *b"\n" {
        client.read_exact(&mut byte).ok()?;
        login.push(byte[0].into());
    }
    let (tag, _) = login.split_once(" LOGIN ")?;
    let shipped = fs::read_to_string(format!("{UNPACKED}/etc/courier/imapd")).unwrap();
    let settings = shipped.lines().filter(|line| line.starts_with("IMAP_"));
    let settings = settings.filter_map(|line| line.split_once('='));
    let libraries = format!("{UNPACKED}/usr/lib:{UNPACKED}/usr/lib/courier-authlib");
    let mut imapd = Command::new(format!("{UNPACKED}/usr/bin/imapd"));
    imapd.envs(settings.map(|(name, value)| (name, value.trim_matches('"'))));
    imapd.envs([
        ("IMAPLOGINTAG", tag),
        ("AUTHENTICATED", "owner"),
        ("LD_LIBRARY_PATH", &libraries),
    ]);
    imapd.envs([("MAILDIR", "Maildir"), ("TCPREMOTEIP", "127.0.0.1"), ("TCPREMOTEPORT", "1")]);
    imapd.stdin(OwnedFd::from(client.try_clone().ok()?)).stdout(OwnedFd::from(client));
    imapd.arg("Maildir").current_dir(home).stderr(Stdio::null()).status().ok().map(drop)
}
