//! One linear SVM for each head, on features scaled by how well each tells its two sides apart (Wang and Manning 2012).

use std::array::from_fn;

use mailroost::message::Kind;
use mailroost::message::wording::{BUCKETS, HEADS, WORDED_KINDS, WordingModel, grams};

const COST: f32 = 0.3;
const PASSES: usize = 8;
const SMOOTHING: f32 = 4.0;

type Row = [f32; HEADS];

/// What is known of a message. A head learns nothing from one that leaves its question open.
#[derive(Clone, Copy, Default)]
pub struct Labels {
    pub kind: Option<Kind>,
    pub need: Option<bool>,
    pub action: Option<bool>,
    pub person: Option<bool>,
    /// It was written or gathered as an example of its kind, and so counts for more in that.
    pub is_typical: bool,
}

pub struct Case {
    /// 1, -1, or 0 where it is not known.
    signs: Row,
    costs: Row,
    /// Buckets and their values. The last is the bias.
    features: Vec<(u32, f32)>,
}

impl Case {
    pub fn new(labels: Labels, subject: &str, text: &str) -> Self {
        let kind = labels.kind.filter(|it| WORDED_KINDS.contains(it));
        let kinds = WORDED_KINDS.map(|head| kind.map(|it| it == head));
        let answers = [&kinds[..], &[labels.need, labels.action, labels.person]].concat();
        let groups = grams(subject, text).into_iter().chain([(vec![BUCKETS as u32], 1.0)]);
        let mut features = Vec::from_iter(
            groups.flat_map(|(buckets, value)| buckets.into_iter().map(move |it| (it, value))),
        );
        features.sort_by_key(|&(bucket, _)| bucket);
        let features = features
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, same.iter().map(|it| it.1).sum()));
        let of_kind = if labels.is_typical { 3.0 } else { 0.3 };
        let costs = from_fn(|head| if head < kinds.len() { COST * of_kind } else { COST });
        Self {
            costs,
            signs: from_fn(|head| answers[head].map_or(0.0, |yes| if yes { 1.0 } else { -1.0 })),
            features: features.collect(),
        }
    }

    fn sum(&self, rows: &[Row], of: fn(f32) -> f32) -> Row {
        let add = |sum: Row, &(bucket, value): &(u32, f32)| {
            from_fn(|head| sum[head] + rows[bucket as usize][head] * of(value))
        };
        self.features.iter().fold([0.0; HEADS], add)
    }
}

/// Dual coordinate descent on the squared hinge loss. Returns the weights as `WordingModel` reads them; the same cases
/// always give the same bytes.
pub fn fit(cases: &[&Case]) -> Vec<u8> {
    let scales = squared_scales(cases);
    let norms = Vec::from_iter(cases.iter().map(|case| case.sum(&scales, |value| value * value)));
    let (mut weights, mut duals) =
        (vec![[0.0; HEADS]; BUCKETS + 1], vec![[0.0_f32; HEADS]; cases.len()]);
    let (mut order, mut random) = (Vec::from_iter(0..cases.len()), fastrand::Rng::with_seed(1));
    for _ in 0..PASSES {
        random.shuffle(&mut order);
        for &at in &order {
            let (case, dual) = (cases[at], &mut duals[at]);
            let scores = case.sum(&weights, |value| value);
            let steps: Row = from_fn(|head| {
                let (sign, ridge) = (case.signs[head], 0.5 / case.costs[head]);
                let step = sign.abs()
                    * ((1.0 - sign * scores[head] - dual[head] * ridge)
                        / (norms[at][head] + ridge))
                        .max(-dual[head]);
                dual[head] += step;
                sign * step
            });
            for &(bucket, value) in &case.features {
                let (row, scale) = (&mut weights[bucket as usize], &scales[bucket as usize]);
                *row = from_fn(|head| row[head] + steps[head] * value * scale[head]);
            }
        }
    }
    weights
        .as_flattened()
        .iter()
        .map(|weight| (weight / WordingModel::UNIT).round() as i8 as u8)
        .collect()
}

fn squared_scales(cases: &[&Case]) -> Vec<Row> {
    let mut counts = vec![[[0.0_f32; HEADS]; 2]; BUCKETS + 1];
    for case in cases {
        let sides = [-1.0, 1.0].map(|side| case.signs.map(|sign| f32::from(sign == side)));
        for &(bucket, _) in &case.features {
            counts[bucket as usize]
                .as_flattened_mut()
                .iter_mut()
                .zip(sides.as_flattened())
                .for_each(|(count, one)| *count += one);
        }
    }
    // Every case has the bias.
    let totals = counts[BUCKETS];
    let scale = |counts: &[Row; 2]| {
        from_fn(|head| {
            let neutral = SMOOTHING / (totals[0][head] + totals[1][head]);
            let [no, yes] = [0, 1].map(|side| counts[side][head] / totals[side][head] + neutral);
            1.44 * (yes / no).ln().abs().powf(1.5)
        })
    };
    counts[..BUCKETS].iter().map(scale).chain([[1.0; HEADS]]).collect()
}
