//! A scripted proxy in front of Dovecot, for faults and for other servers' quirks.
//!
//! It passes on a pipeline's commands one at a time, so that a script sees each with its own responses.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parking_lot::{Condvar, Mutex};

/// One client line or one whole server response, on its way through.
pub struct Traffic<'a> {
    pub from_client: bool,
    pub text: &'a str,
    /// The latest command on this connection, without its tag.
    pub command: &'a str,
    pub tag: &'a str,
    /// The client has already sent more.
    pub is_pipelined: bool,
}

impl Traffic<'_> {
    pub fn asks(&self, start: &str) -> bool {
        self.from_client && self.text.starts_with(self.tag) && self.command.starts_with(start)
    }

    /// It is the tagged response to a command that starts so.
    pub fn completes(&self, start: &str) -> bool {
        !self.from_client
            && self.command.starts_with(start)
            && self.text.starts_with(&format!("{} ", self.tag))
    }

    /// Replaces text in a response.
    pub fn rewrite(&self, from: &str, to: &str) -> Verdict {
        if self.from_client { Verdict::Pass } else { Verdict::Replace(self.text.replace(from, to)) }
    }

    /// Answers the command in the server's place.
    pub fn answer(&self, status: &str) -> Verdict {
        Verdict::Reply(format!("{} {status}\r\n", self.tag))
    }
}

pub enum Verdict {
    Pass,
    /// Sends this on instead; nothing if it is empty.
    Replace(String),
    /// Sends this back to where the traffic came from instead.
    Reply(String),
    Cut,
    /// The server carries out this command and those sent with it, but the client is cut off with no answer.
    CutUnanswered,
}

type Script = Box<dyn FnMut(&Traffic) -> Verdict + Send>;

struct Shared {
    script: Mutex<Script>,
    commands: Mutex<Vec<String>>,
    hidden: Mutex<Vec<String>>,
    open: AtomicUsize,
    most_open: AtomicUsize,
    stopped: AtomicBool,
    sockets: Mutex<Vec<TcpStream>>,
}

/// One connection's latest command.
#[derive(Clone, Default)]
struct Latest {
    tag: String,
    command: String,
    is_unanswered: bool,
    server_is_gone: bool,
    client_is_deaf: bool,
}

pub struct Proxy {
    pub port: u16,
    shared: Arc<Shared>,
}

impl Proxy {
    pub fn to(server_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(Shared {
            script: Mutex::new(Box::new(|_| Verdict::Pass)),
            commands: Mutex::default(),
            hidden: Mutex::default(),
            open: AtomicUsize::new(0),
            most_open: AtomicUsize::new(0),
            stopped: AtomicBool::new(false),
            sockets: Mutex::default(),
        });
        let proxy =
            Self { port: listener.local_addr().unwrap().port(), shared: Arc::clone(&shared) };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| !shared.stopped.load(SeqCst))
            {
                if let Ok(server) = TcpStream::connect(("127.0.0.1", server_port)) {
                    let shared = Arc::clone(&shared);
                    std::thread::spawn(move || shared.relay_both(&client, &server));
                }
            }
        });
        proxy
    }

    pub fn script(&self, script: impl FnMut(&Traffic) -> Verdict + Send + 'static) {
        *self.shared.script.lock() = Box::new(script);
    }

    pub fn pass_everything(&self) {
        self.script(|_| Verdict::Pass);
    }

    /// Takes these out of the server's capabilities. They still work, so tests must check `commands`.
    pub fn hide(&self, capabilities: &[&str]) {
        *self.shared.hidden.lock() = capabilities.iter().map(ToString::to_string).collect();
    }

    /// Every command so far, without its tag.
    pub fn commands(&self) -> Vec<String> {
        self.shared.commands.lock().clone()
    }

    pub fn count(&self, start: &str) -> usize {
        self.commands().iter().filter(|command| command.starts_with(start)).count()
    }

    pub fn open_connections(&self) -> usize {
        self.shared.open.load(SeqCst)
    }

    pub fn most_connections(&self) -> usize {
        self.shared.most_open.load(SeqCst)
    }

    pub fn cut_all(&self) {
        for socket in self.shared.sockets.lock().drain(..) {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }
}

/// Whatever a test was about, mailroost must never have sent these.
impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.stopped.store(true, SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
        self.cut_all();
        let forbidden = |command: &&String| {
            ["EXPUNGE", "CLOSE", "DELETE", "RENAME"].iter().any(|verb| command.starts_with(verb))
                || command.contains("BODY[")
                || (["UID MOVE", "UID COPY"].iter().any(|verb| command.starts_with(verb))
                    && command.ends_with("Trash\""))
        };
        if !std::thread::panicking() {
            assert_eq!(self.commands().iter().find(forbidden), None);
        }
    }
}

impl Shared {
    fn relay_both(&self, client: &TcpStream, server: &TcpStream) {
        self.most_open.fetch_max(self.open.fetch_add(1, SeqCst) + 1, SeqCst);
        self.sockets.lock().push(client.try_clone().unwrap());
        let (latest, answered) = (Mutex::<Latest>::default(), Condvar::new());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                self.relay(server, client, false, &latest, &answered);
                latest.lock().server_is_gone = true;
                answered.notify_all();
            });
            self.relay(client, server, true, &latest, &answered);
        });
        self.sockets.lock().retain(|socket| socket.peer_addr().is_ok());
        self.open.fetch_sub(1, SeqCst);
    }

    fn relay(
        &self,
        mut source: &TcpStream,
        mut sink: &TcpStream,
        from_client: bool,
        latest: &Mutex<Latest>,
        answered: &Condvar,
    ) {
        let _ = sink.set_nodelay(true);
        let mut reader = BufReader::new(source);
        while let Some(bytes) = read_piece(&mut reader, !from_client) {
            let mut text = String::from_utf8_lossy(&bytes).into_owned();
            if let Some((tag, command)) =
                text.trim_end().split_once(' ').filter(|(tag, _)| from_client && is_tag(tag))
            {
                let mut latest = latest.lock();
                answered.wait_while(&mut latest, |it| it.is_unanswered && !it.server_is_gone);
                if latest.server_is_gone {
                    break;
                }
                (latest.tag, latest.command, latest.is_unanswered) =
                    (tag.into(), command.into(), true);
                self.commands.lock().push(command.to_owned());
            }
            let lists_capabilities = !from_client
                && text.lines().next().is_some_and(|line| line.contains("CAPABILITY "));
            if lists_capabilities {
                for hidden in self.hidden.lock().iter() {
                    text = [" ", "]", "\r"]
                        .iter()
                        .fold(text, |text, end| text.replace(&format!(" {hidden}{end}"), end));
                }
            }
            let Latest { tag, command, client_is_deaf, .. } = latest.lock().clone();
            let is_pipelined = from_client && !reader.buffer().is_empty();
            let traffic =
                Traffic { from_client, text: &text, command: &command, tag: &tag, is_pipelined };
            let verdict = match (client_is_deaf, from_client) {
                (false, _) => self.script.lock()(&traffic),
                (true, true) => Verdict::CutUnanswered,
                (true, false) => Verdict::Replace(String::new()),
            };
            let is_withheld = match &verdict {
                Verdict::Replace(text) => text.is_empty(),
                verdict => matches!(verdict, Verdict::Reply(_)),
            };
            let ends_command = traffic.completes("") || (from_client && is_withheld);
            // A sink that has gone shows up as the end of the other direction.
            let _ = match verdict {
                Verdict::Pass => {
                    sink.write_all(if lists_capabilities { text.as_bytes() } else { &bytes })
                }
                Verdict::Replace(text) => sink.write_all(text.as_bytes()),
                Verdict::Reply(text) => source.write_all(text.as_bytes()),
                Verdict::CutUnanswered => {
                    let mut latest = latest.lock();
                    latest.client_is_deaf = true;
                    let sent = sink.write_all(&bytes);
                    if !is_pipelined {
                        answered
                            .wait_while(&mut latest, |it| it.is_unanswered && !it.server_is_gone);
                        let _ = source.shutdown(Shutdown::Both);
                        break;
                    }
                    sent
                }
                Verdict::Cut => {
                    let _ = source.shutdown(Shutdown::Both);
                    break;
                }
            };
            if ends_command {
                latest.lock().is_unanswered = false;
                answered.notify_all();
            }
        }
        // The server may still finish the command in hand, as it would behind a real network.
        let _ = sink.shutdown(if from_client { Shutdown::Write } else { Shutdown::Both });
    }
}

fn is_tag(word: &str) -> bool {
    word.strip_prefix('m').is_some_and(|number| number.parse::<u64>().is_ok())
}

pub(super) fn read_piece(reader: &mut impl BufRead, with_literals: bool) -> Option<Vec<u8>> {
    let mut piece = Vec::new();
    loop {
        reader.read_until(b'\n', &mut piece).ok().filter(|&read| read > 0)?;
        let announced =
            piece.strip_suffix(b"}\r\n").and_then(|line| line.rsplit(|&byte| byte == b'{').next());
        match announced.and_then(|digits| String::from_utf8_lossy(digits).parse().ok()) {
            Some(length) if with_literals => reader.take(length).read_to_end(&mut piece).ok()?,
            _ => return Some(piece),
        };
    }
}
