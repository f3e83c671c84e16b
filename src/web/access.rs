//! Which requests the dashboard takes, and how much work each may cause.

use crate::api::Request;

/// The newest messages that a preview may replay, and the rows that a list may have.
const MOST_PREVIEWED: usize = 10_000;
const MOST_ROWS: usize = 5000;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    CommandLineOnly,
    /// It asks about every account, so a person is told only of their own.
    AllAccounts,
    OwnAccount,
    /// The same, and it takes seconds of work.
    Heavy,
    TooLarge(usize),
}

/// The match has no catch-all, so a new request does not compile until it is given a place here.
pub fn access(request: &Request) -> Access {
    use Request::*;
    let within =
        |limit: usize, most, access| if limit <= most { access } else { Access::TooLarge(most) };
    match request {
        Snapshot | Verify | Reinstate { .. } | Export { .. } => Access::CommandLineOnly,
        Health => Access::AllAccounts,
        Preview { limit } => within(*limit, MOST_PREVIEWED, Access::Heavy),
        Suggest | PlanSweep { .. } | TryClause { .. } | Map => Access::Heavy,
        Log(filter) => within(filter.limit, MOST_ROWS, Access::OwnAccount),
        Top { limit } | Waiting { limit } | Questions { limit } | Senders { limit } => {
            within(*limit, MOST_ROWS, Access::OwnAccount)
        }
        Status
        | Sync
        | Prefer(_)
        | Explain { .. }
        | Rate { .. }
        | Choose { .. }
        | Unsubscribe { .. }
        | Exit { .. }
        | Exited { .. }
        | Dismiss { .. }
        | Undo(_)
        | Correct { .. }
        | Rules { .. }
        | EditRule { .. }
        | Accept { .. }
        | Sweep { .. }
        | LastSweep
        | CountAged { .. }
        | Trends => Access::OwnAccount,
    }
}
