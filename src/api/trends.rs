//! Precision and coverage, week by week and folder by folder.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::actions::Tally;
use crate::lesson::FolderId;
use crate::session::Handle;
use crate::time::Timestamp;

#[derive(Default, Serialize, Deserialize)]
pub struct Trends {
    pub overall: Series,
    pub folders: BTreeMap<String, Series>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Series {
    pub total: Figures,
    /// By each week's start. A week in which nothing moved is left out.
    pub weeks: BTreeMap<Timestamp, Figures>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Figures {
    #[serde(flatten)]
    pub tally: Tally,
    /// The share of mailroost's moves that the owner let stand.
    pub precision: Option<f64>,
    /// The share of the mail that ended up in the folder that the owner did not have to move.
    pub coverage: Option<f64>,
}

pub fn trends(handle: &Handle) -> Result<Trends> {
    let account = handle.account()?;
    let folders = &account.folders();
    let mut trends = Trends::default();
    for (week, id, tally) in account.actions().tallies() {
        // A drag back to INBOX is counted already, as another folder's wrong move.
        if let Some(folder) = folders.get(id).filter(|it| id != FolderId::INBOX && it.is_watched())
        {
            trends.overall.add(week, tally);
            trends.folders.entry(folder.name.clone()).or_default().add(week, tally);
        }
    }
    Ok(trends)
}

impl Series {
    fn add(&mut self, week: Timestamp, tally: Tally) {
        self.total.add(tally);
        self.weeks.entry(week).or_default().add(tally);
    }
}

impl Figures {
    fn add(&mut self, more: Tally) {
        let tally = &mut self.tally;
        tally.moved += more.moved;
        tally.wrong += more.wrong;
        tally.dragged += more.dragged;
        let right = tally.moved.saturating_sub(tally.wrong);
        let share = |whole: u32| (whole > 0).then(|| f64::from(right) / f64::from(whole));
        (self.precision, self.coverage) = (share(tally.moved), share(right + tally.dragged));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_move_counts_against_precision_and_not_towards_coverage() {
        let mut series = Series::default();
        series.add(0, Tally { moved: 0, wrong: 0, dragged: 3 });
        series.add(7, Tally { moved: 10, wrong: 1, dragged: 0 });
        let shares = |figures: &Figures| (figures.precision, figures.coverage);
        assert_eq!(shares(&series.weeks[&0]), (None, Some(0.0)));
        assert_eq!(shares(&series.weeks[&7]), (Some(0.9), Some(1.0)));
        assert_eq!(shares(&series.total), (Some(0.9), Some(0.75)));
    }
}
