//! A long wire to a server. It delays whatever passes, and counts it.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::proxy::read_piece;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub commands: usize,
    /// The longest chain of commands in which each was sent after the answer to the one before.
    pub round_trips: usize,
    /// In both directions.
    pub bytes: usize,
}

#[derive(Default)]
struct Shared {
    delay: Duration,
    cost: Mutex<Cost>,
    /// 0 for never.
    cut_after: AtomicUsize,
    idling: AtomicBool,
    stopped: AtomicBool,
}

/// Where one connection's commands stand in their chains.
#[derive(Default)]
struct Chains {
    unanswered: HashMap<Vec<u8>, usize>,
    longest_answered: usize,
    longest: usize,
    commands: usize,
}

pub struct Link {
    pub port: u16,
    shared: Arc<Shared>,
}

impl Link {
    pub fn to(server_port: u16, round_trip: Duration) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let shared = Arc::new(Shared { delay: round_trip / 2, ..Shared::default() });
        let link =
            Self { port: listener.local_addr().unwrap().port(), shared: Arc::clone(&shared) };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| !shared.stopped.load(SeqCst))
            {
                let server = TcpStream::connect(("127.0.0.1", server_port)).unwrap();
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || {
                    let chains = Mutex::default();
                    std::thread::scope(|scope| {
                        scope.spawn(|| shared.carry(&server, &client, false, &chains));
                        shared.carry(&client, &server, true, &chains);
                    });
                });
            }
        });
        link
    }

    /// Since this was last asked.
    pub fn take_cost(&self) -> Cost {
        std::mem::take(&mut self.shared.cost.lock())
    }

    /// Every connection ends when it has carried so many commands.
    pub fn cut_after(&self, commands: usize) {
        self.shared.cut_after.store(commands, SeqCst);
    }

    pub fn is_idling(&self) -> bool {
        self.shared.idling.load(SeqCst)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.shared.stopped.store(true, SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

impl Shared {
    fn carry(
        &self,
        source: &TcpStream,
        mut sink: &TcpStream,
        from_client: bool,
        chains: &Mutex<Chains>,
    ) {
        let _ = sink.set_nodelay(true);
        let (wire, far_end) = mpsc::channel::<(Instant, Vec<u8>)>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                for (due, piece) in far_end {
                    std::thread::sleep(due.saturating_duration_since(Instant::now()));
                    if !from_client {
                        chains.lock().note_response(&piece);
                    }
                    let _ = sink.write_all(&piece);
                }
                let _ = sink.shutdown(if from_client { Shutdown::Write } else { Shutdown::Both });
            });
            let mut reader = BufReader::with_capacity(1 << 16, source);
            while let Some(piece) = read_piece(&mut reader, !from_client) {
                self.cost.lock().bytes += piece.len();
                if from_client && !self.note_request(&piece, &mut chains.lock()) {
                    break;
                }
                let _ = wire.send((Instant::now() + self.delay, piece));
            }
            drop(wire);
        });
    }

    /// Returns whether the connection goes on.
    fn note_request(&self, line: &[u8], chains: &mut Chains) -> bool {
        self.idling.store(line.ends_with(b" IDLE\r\n"), SeqCst);
        let Some(tag) = tag_of(line) else { return true };
        let (length, mut cost) = (chains.longest_answered + 1, self.cost.lock());
        chains.unanswered.insert(tag.to_vec(), length);
        cost.commands += 1;
        cost.round_trips += length.saturating_sub(chains.longest);
        chains.longest = chains.longest.max(length);
        chains.commands += 1;
        !(1..chains.commands).contains(&self.cut_after.load(SeqCst))
    }
}

impl Chains {
    fn note_response(&mut self, line: &[u8]) {
        let length = tag_of(line).and_then(|tag| self.unanswered.remove(tag));
        self.longest_answered = self.longest_answered.max(length.unwrap_or(0));
    }
}

fn tag_of(line: &[u8]) -> Option<&[u8]> {
    line.iter().position(|&byte| byte == b' ').map(|end| &line[..end])
}
