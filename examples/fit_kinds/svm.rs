//! One linear SVM for each kind against the rest, on features scaled by how well each tells the two
//! apart (Wang and Manning 2012).

use mailroost::message::{BUCKETS, Kind, KindModel, MODELLED, grams};

const COST: f32 = 1.0;
const PASSES: usize = 25;
const SMOOTHING: f32 = 4.0;

pub struct Case {
    kind: Kind,
    /// Buckets and their values. The last is the bias.
    features: Vec<(usize, f32)>,
}

impl Case {
    pub fn new(kind: Kind, subject: &str, text: &str) -> Self {
        let mut values = std::collections::BTreeMap::from([(BUCKETS, 1.0)]);
        for (buckets, value) in grams(subject, text) {
            buckets
                .into_iter()
                .for_each(|bucket| *values.entry(bucket as usize).or_default() += value);
        }
        Self { kind, features: values.into_iter().collect() }
    }
}

/// The weights as `KindModel` reads them. The same cases always give the same bytes.
pub fn fit(cases: &[&Case]) -> Vec<u8> {
    let columns = MODELLED.map(|kind| fit_one(cases, kind));
    let byte = |weight: f32| (weight / KindModel::UNIT).round() as i8 as u8;
    (0..=BUCKETS)
        .flat_map(|bucket| columns.iter().map(move |column| byte(column[bucket])))
        .collect()
}

/// Dual coordinate descent on the squared hinge loss.
fn fit_one(cases: &[&Case], kind: Kind) -> Vec<f32> {
    let scales = scales(cases, kind);
    let (mut weights, mut duals) = (vec![0.0; BUCKETS + 1], vec![0.0_f32; cases.len()]);
    let (mut order, mut random) =
        ((0..cases.len()).collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
    for _ in 0..PASSES {
        random.shuffle(&mut order);
        for &at in &order {
            let sign = if cases[at].kind == kind { 1.0 } else { -1.0 };
            let inputs = || {
                cases[at].features.iter().map(|&(bucket, value)| (bucket, value * scales[bucket]))
            };
            let (score, norm) =
                inputs().fold((0.0, 0.5 / COST), |(score, norm), (bucket, value)| {
                    (score + weights[bucket] * value, norm + value * value)
                });
            let step = ((1.0 - sign * score - duals[at] * 0.5 / COST) / norm).max(-duals[at]);
            duals[at] += step;
            inputs().for_each(|(bucket, value)| weights[bucket] += sign * step * value);
        }
    }
    weights.iter().zip(scales).map(|(weight, scale)| weight * scale).collect()
}

fn scales(cases: &[&Case], kind: Kind) -> Vec<f32> {
    let (mut counts, mut totals) = (vec![[0.0_f32; 2]; BUCKETS + 1], [0.0; 2]);
    for case in cases {
        let side = usize::from(case.kind == kind);
        totals[side] += 1.0;
        case.features.iter().for_each(|&(bucket, _)| counts[bucket][side] += 1.0);
    }
    let neutral = SMOOTHING / cases.len() as f32;
    let scale = |counts: &[f32; 2]| {
        let [rest, own] = [0, 1].map(|side| counts[side] / totals[side] + neutral);
        1.2 * (own / rest).ln().abs().sqrt()
    };
    counts[..BUCKETS].iter().map(scale).chain([1.0]).collect()
}
