//! Servers that say "later": how to tell, and how long to leave them alone.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::grammar::Status;

/// However long the server asks for.
const LONGEST_SUGGESTION: Duration = Duration::from_secs(15 * 60);
/// The most commands that await their answers at once.
const DEEPEST_PIPELINE: usize = 256;
/// For this long after a server has mishandled a pipeline, it gets one command at a time.
const SUSPENSION: Duration = Duration::from_secs(3600);

/// Codes that blame the server's state (RFC 5530 §3).
const PASSING: [&str; 3] = ["UNAVAILABLE", "LIMIT", "INUSE"];
/// Codes that blame the credentials.
pub(super) const WRONG_CREDENTIALS: [&str; 3] =
    ["AUTHENTICATIONFAILED", "AUTHORIZATIONFAILED", "EXPIRED"];
/// Microsoft 365 and Gmail say it only in words.
const OVERLOAD: [&str; 11] = [
    "throttl",
    "backoff",
    "rate limit",
    "bandwidth limit",
    "too many simultaneous",
    "too many concurrent",
    "too many connections",
    "too many requests",
    "too many commands",
    "number of connections",
    "connection limit",
];
const OUTAGE: [&str; 2] = ["server unavailable", "server busy"];
/// A wrong password may get these too, so they count only after the login.
const VAGUE: [&str; 2] = ["try again later", "temporar"];

/// What a "later" is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// The account asks too much.
    Account,
    /// Perhaps only one message or folder, and perhaps for good: Yahoo has such messages.
    Request,
}

impl Scope {
    /// Nothing for a plain refusal.
    pub(super) fn of(refusal: &Status, command: &str, logged_in: bool) -> Option<Self> {
        // A refusal may repeat a folder's name, which can be anything.
        let names = command.split('"').skip(1).step_by(2).filter(|name| name.len() > 3);
        let text = names.fold(refusal.text.clone(), |text, name| text.replace(name, ""));
        let text = text.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        if refusal.has_code_among(&WRONG_CREDENTIALS) {
            None
        } else if says(&OVERLOAD) {
            Some(Self::Account)
        } else {
            let passing =
                if logged_in { says(&VAGUE) } else { refusal.code("SERVERBUG").is_some() };
            (passing || says(&OUTAGE) || refusal.has_code_among(&PASSING)).then_some(Self::Request)
        }
    }

    /// How many refusals in a row it takes before a command is given up.
    fn tries(self) -> u32 {
        match self {
            Self::Account => 5,
            Self::Request => 3,
        }
    }

    fn pause_after(self, refusals: u32) -> Duration {
        let (first, longest) = match self {
            Self::Account => (1000, 120_000),
            Self::Request => (500, 8000),
        };
        Duration::from_millis(longest.min(first << refusals.min(10)))
    }
}

/// When an account may send its next command. Its connections share this, and it outlives them.
#[derive(Clone, Default)]
pub struct Pace(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// When the latest pause ends, and what the server said.
    pause: Option<(Instant, String)>,
    refusals_in_a_row: u32,
    /// How much shallower than the deepest a pipeline is, since the latest "later".
    caution: usize,
    pipelining_resumes: Option<Instant>,
    is_unordered: bool,
}

impl Pace {
    /// What the server said, while it is being left alone.
    pub fn reason(&self) -> Option<String> {
        let pause = self.0.lock().pause.clone();
        pause.filter(|(until, _)| *until > Instant::now()).map(|(_, reply)| reply)
    }

    pub fn has_paused_since(&self, then: Instant) -> bool {
        self.until().is_some_and(|until| until > then)
    }

    pub async fn wait(&self) {
        while let Some(until) = self.until().filter(|&until| until > Instant::now()) {
            tokio::time::sleep_until(until).await;
        }
    }

    pub(super) fn refusals_in_a_row(&self) -> u32 {
        self.0.lock().refusals_in_a_row
    }

    pub(super) fn may_retry(&self, scope: Scope) -> bool {
        self.refusals_in_a_row() < scope.tries()
    }

    /// How many commands may await their answers at once.
    pub(super) fn depth(&self) -> usize {
        let state = self.0.lock();
        let suspended = state.pipelining_resumes.is_some_and(|at| at > Instant::now());
        if suspended { 1 } else { DEEPEST_PIPELINE - state.caution }
    }

    /// The server finishes commands in an order of its own, as Stalwart does.
    pub fn is_unordered(&self) -> bool {
        self.0.lock().is_unordered
    }

    pub fn note_unordered(&self) {
        self.0.lock().is_unordered = true;
    }

    pub(super) fn suspend_pipelining(&self) {
        self.0.lock().pipelining_resumes = Some(Instant::now() + SUSPENSION);
    }

    pub(super) fn slow_down(&self, scope: Scope, reply: &str) {
        let earlier = self.until();
        let mut state = self.0.lock();
        let pause = scope.pause_after(state.refusals_in_a_row).max(suggested_pause(reply));
        let until = Instant::now() + pause;
        state.pause = Some((until.max(earlier.unwrap_or(until)), reply.to_owned()));
        state.refusals_in_a_row = state.refusals_in_a_row.saturating_add(1);
        state.caution = DEEPEST_PIPELINE - 1;
    }

    pub(super) fn note_success(&self) {
        let mut state = self.0.lock();
        (state.refusals_in_a_row, state.caution) = (0, state.caution.saturating_sub(1));
    }

    fn until(&self) -> Option<Instant> {
        self.0.lock().pause.as_ref().map(|(until, _)| *until)
    }
}

/// As in Microsoft's "Suggested Backoff Time: 5000 milliseconds".
fn suggested_pause(reply: &str) -> Duration {
    let words: Vec<_> = reply.split(|c: char| !c.is_alphanumeric()).collect();
    let span = |pair: &[&str]| {
        let amount = u64::from(pair[0].parse::<u32>().ok()?);
        match pair[1].to_lowercase().trim_end_matches('s') {
            "millisecond" => Some(Duration::from_millis(amount)),
            "second" => Some(Duration::from_secs(amount)),
            "minute" => Some(Duration::from_secs(amount * 60)),
            _ => None,
        }
    };
    words.windows(2).find_map(span).unwrap_or_default().min(LONGEST_SUGGESTION)
}

#[cfg(test)]
mod tests {
    use super::*;

    const THROTTLED: &str = "Request is throttled. Suggested Backoff Time: 5000 milliseconds";

    fn scope(text: &str, command: &str) -> Option<Scope> {
        let refusal = Status { tag: "m1".into(), word: "NO", text: text.into() };
        Scope::of(&refusal, command, !command.starts_with("LOGIN"))
    }

    #[test]
    fn later_is_told_from_no() {
        assert_eq!(scope(THROTTLED, "NOOP"), Some(Scope::Account));
        assert_eq!(
            scope("[ALERT] Too many simultaneous connections.", "LOGIN"),
            Some(Scope::Account)
        );
        assert_eq!(scope("[limit] Slow down", "NOOP"), Some(Scope::Request));
        assert_eq!(scope("Try again later", "NOOP"), Some(Scope::Request));
        assert_eq!(scope("Login failed. Try again later", "LOGIN"), None);
        assert_eq!(scope("[AUTHENTICATIONFAILED] Rate limit on failures", "LOGIN"), None);
        assert_eq!(
            scope("No such folder: Throttle parts", "STATUS \"Throttle parts\" (UNSEEN)"),
            None
        );
    }

    #[test]
    fn pauses_grow_and_heed_the_server_within_bounds() {
        let seconds = [0, 1, 2, 99].map(|refusals| Scope::Account.pause_after(refusals).as_secs());
        assert_eq!(seconds, [1, 2, 4, 120]);
        assert_eq!(suggested_pause(THROTTLED), Duration::from_secs(5));
        assert_eq!(suggested_pause("Retry in 4000000000 minutes"), LONGEST_SUGGESTION);
        assert_eq!(suggested_pause("Done (0.001 + 0.000 secs)"), Duration::ZERO);
    }
}
