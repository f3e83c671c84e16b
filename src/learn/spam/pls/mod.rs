//! PLS-SVM (Bu, Xia and Zheng): a batch method, refitted from the sample set.

mod genetic;
mod kernel_svm;
mod projection;

use kernel_svm::KernelSvm;
use projection::{Point, Projection};
use serde::{Deserialize, Serialize};

use super::samples::{Sample, Samples};
use super::sign;

const FOLDS: usize = 3;
const MIN_OF_EACH_CLASS: usize = 6;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct PlsSvm {
    fitted: Option<(Projection, KernelSvm)>,
    /// `Samples::changes` at the last fit.
    fitted_at: u64,
}

/// One split for cross-validation, projected without sight of the held-out part.
struct Fold {
    training: Vec<(Point, bool)>,
    held_out: Vec<(Point, bool)>,
}

impl PlsSvm {
    pub fn vote(&self, tokens: &[u32]) -> f32 {
        self.fitted.as_ref().map_or(0.0, |(projection, svm)| svm.output(&projection.apply(tokens)))
    }

    /// Drops a fit that rests on a lesson which was taken back, so that a refit is due.
    pub fn discard(&mut self) {
        *self = Self::default();
    }

    /// A refit is due when a quarter of the samples have changed.
    pub fn refit_if_due(&mut self, samples: &Samples) {
        if (samples.changes - self.fitted_at) * 4 <= samples.kept.len() as u64 {
            return;
        }
        let spam = samples.kept.iter().filter(|sample| sample.spam).count();
        if spam.min(samples.kept.len() - spam) < MIN_OF_EACH_CLASS {
            return;
        }
        let all: Vec<_> = samples.kept.iter().collect();
        let folds: Vec<_> = (0..FOLDS).map(|fold| Fold::new(&all, fold)).collect();
        let components = genetic::search(samples.changes, |subset| {
            folds.iter().map(|fold| fold.fitness(subset)).sum()
        });
        let projection = Projection::fit(&all);
        let svm = KernelSvm::fit(&project(&projection, &all), components);
        self.fitted = Some((projection, svm));
        self.fitted_at = samples.changes;
    }
}

impl Fold {
    fn new(samples: &[&Sample], fold: usize) -> Self {
        let part = |held_out: bool| -> Vec<_> {
            (0..samples.len())
                .filter(|place| (place % FOLDS == fold) == held_out)
                .map(|place| samples[place])
                .collect()
        };
        let training = part(false);
        let projection = Projection::fit(&training);
        Self {
            training: project(&projection, &training),
            held_out: project(&projection, &part(true)),
        }
    }

    /// Held-out accuracy, with narrow decisions counted in part so that ties are rare.
    fn fitness(&self, components: genetic::Subset) -> f32 {
        let svm = KernelSvm::fit(&self.training, components);
        self.held_out
            .iter()
            .map(|(point, spam)| (4.0 * sign(*spam) * svm.output(point)).tanh())
            .sum()
    }
}

fn project(projection: &Projection, samples: &[&Sample]) -> Vec<(Point, bool)> {
    samples.iter().map(|sample| (projection.apply(&sample.tokens), sample.spam)).collect()
}
