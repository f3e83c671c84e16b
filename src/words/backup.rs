//! What a restore did.

use std::fmt;

use crate::backup::{Restoration, Restored};
use crate::text::printable;
use crate::time;

impl fmt::Display for Restoration {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Restored { account, taken, previous } in &self.restored {
            writeln!(out, "{account}: restored as of {}", time::local(*taken))?;
            if let Some(previous) = previous {
                writeln!(out, "  The store that it replaces is kept as {}", previous.display())?;
            }
        }
        self.skipped.iter().try_for_each(|name| writeln!(out, "Skipped {}", printable(name)))
    }
}
