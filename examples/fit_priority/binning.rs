//! Cuts a continuous measure into binary features by information gain.

/// Neither side of a cut may hold a smaller share of the mail than this.
const MIN_SHARE: f32 = 0.015;

/// At most `2^depth - 1` cuts, ascending. A reading reaches a cut when it is at least as large.
pub(super) fn by_information_gain(mut samples: Vec<(f32, bool)>, depth: u32) -> Vec<f32> {
    samples.sort_by(|a, b| a.0.total_cmp(&b.0));
    split(&samples, depth, (samples.len() as f32 * MIN_SHARE) as usize)
}

fn split(sorted: &[(f32, bool)], depth: u32, min_side: usize) -> Vec<f32> {
    if depth == 0 {
        return Vec::new();
    }
    let positives = sorted.iter().filter(|sample| sample.1).count();
    let (mut best, mut least_entropy) = (None, entropy(positives, sorted.len()));
    let mut below = 0;
    for at in 1..sorted.len() {
        below += usize::from(sorted[at - 1].1);
        if sorted[at - 1].0 == sorted[at].0 || at.min(sorted.len() - at) < min_side {
            continue;
        }
        let left = entropy(below, at) + entropy(positives - below, sorted.len() - at);
        if left < least_entropy {
            (best, least_entropy) = (Some(at), left);
        }
    }
    let Some(at) = best else { return Vec::new() };
    let side = |samples| split(samples, depth - 1, min_side);
    [side(&sorted[..at]), vec![sorted[at].0], side(&sorted[at..])].concat()
}

/// Of all the labels together, in nats.
fn entropy(positives: usize, total: usize) -> f64 {
    let counts = [positives, total - positives].into_iter().filter(|&count| count > 0);
    counts.map(|count| count as f64 * (total as f64 / count as f64).ln()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_fall_where_the_label_changes_and_nowhere_else() {
        let samples = (0..100u8).map(|x| (f32::from(x), (30..80).contains(&x))).collect();
        assert_eq!(by_information_gain(samples, 3), [30.0, 80.0]);
    }
}
