//! Filed mail on a plane, by PCA and then regularised LDA.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::collection::Collection;
use super::linear::{orthonormal, principal_axes, project, sparse_dot};
use super::vectors::{Scores, Vector, best};
use crate::learn::math::{add_scaled, dot};
use crate::lesson::FolderId;
use crate::message::Identity;

const MAX_TERMS: usize = 2000;
const COMPONENTS: usize = 48;
/// The components need only span the right space; the two axes of the plane must be the right ones.
const COMPONENT_ROUNDS: usize = 3;
const PLANE_ROUNDS: usize = 20;
/// Added to the variance within folders in every direction, as a share of the mean variance.
const REGULARISATION: f32 = 0.3;
/// Two folders differ along one axis only. This trace of the spread within them supplies another.
const WITHIN_TRACE: f32 = 0.05;
const MAX_CONFUSIONS: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FolderMap {
    pub points: Vec<Point>,
    /// The worst first.
    pub confusions: Vec<Confusion>,
}

/// `x` and `y` are between -1 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub id: Identity,
    pub folder: FolderId,
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confusion {
    pub folders: [FolderId; 2],
    /// Messages of either folder that are nearest to the other's centre, in all the components.
    pub messages: usize,
    /// The same as a share of both folders' mail.
    pub share: f32,
}

/// Each folder's mean and its number of messages.
type Centres = BTreeMap<FolderId, (Vec<f32>, f32)>;

impl Collection {
    pub fn folder_map(&self) -> FolderMap {
        let filed = self.select(|sketch| sketch.folder.is_some());
        let folders: Vec<_> = filed.iter().filter_map(|&at| self.sketches[at].folder).collect();
        let vectors = self.vectors();
        let components = principal_components(filed.iter().map(|&at| &vectors[at]));
        let whitened = whiten(&components, &folders);
        let centres = centres(&whitened, &folders);
        let place = |((&at, &folder), [x, y]): ((&usize, &FolderId), [f32; 2])| Point {
            id: self.sketches[at].id,
            folder,
            x,
            y,
        };
        FolderMap {
            points: filed
                .iter()
                .zip(&folders)
                .zip(plane(&whitened, &folders, &centres))
                .map(place)
                .collect(),
            confusions: confusions(&whitened, &folders, &centres),
        }
    }
}

fn principal_components<'a>(vectors: impl Iterator<Item = &'a Vector> + Clone) -> Vec<Vec<f32>> {
    let mut energy = Scores::default();
    vectors.clone().flatten().for_each(|&(term, weight)| energy.add(term, weight * weight));
    let columns: BTreeMap<u32, u32> =
        best(energy.take(), MAX_TERMS).iter().map(|it| it.0).zip(0..).collect();
    let narrow = |vector: &Vector| {
        vector.iter().filter_map(|(term, x)| Some((*columns.get(term)?, *x))).collect()
    };
    let rows: Vec<Vector> = vectors.map(narrow).collect();
    let axes = principal_axes(&rows, columns.len(), COMPONENTS, COMPONENT_ROUNDS);
    rows.iter().map(|row| axes.iter().map(|axis| sparse_dot(row, axis)).collect()).collect()
}

fn centres(points: &[Vec<f32>], folders: &[FolderId]) -> Centres {
    let mut centres = Centres::new();
    for (point, &folder) in points.iter().zip(folders) {
        let (mean, count) = centres.entry(folder).or_insert_with(|| (vec![0.0; point.len()], 0.0));
        *count += 1.0;
        let step = difference(point, mean);
        add_scaled(mean, 1.0 / *count, &step);
    }
    centres
}

fn difference(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(x, y)| x - y).collect()
}

/// Makes the spread within folders the same in every direction. LDA is then PCA of their centres.
fn whiten(points: &[Vec<f32>], folders: &[FolderId]) -> Vec<Vec<f32>> {
    let dimensions = points.first().map_or(0, Vec::len);
    let centres = centres(points, folders);
    let mut within = vec![vec![0.0; dimensions]; dimensions];
    for (point, folder) in points.iter().zip(folders) {
        let offset = difference(point, &centres[folder].0);
        for (row, x) in within.iter_mut().zip(&offset) {
            add_scaled(row, x / points.len() as f32, &offset);
        }
    }
    let variance =
        within.iter().enumerate().map(|(at, row)| row[at]).sum::<f32>() / dimensions as f32;
    let ridge = REGULARISATION * variance.max(1e-4);
    within.iter_mut().enumerate().for_each(|(at, row)| row[at] += ridge);
    let axes = orthonormal(within.iter().cloned(), |vector| project(vector, &within));
    points.iter().map(|point| project(point, &axes)).collect()
}

fn plane(points: &[Vec<f32>], folders: &[FolderId], centres: &Centres) -> Vec<[f32; 2]> {
    let near_centre = |(point, folder): (&Vec<f32>, &FolderId)| {
        let shrunk = centres[folder].0.iter().zip(point).map(|(c, x)| c + WITHIN_TRACE * (x - c));
        (0..).zip(shrunk).collect()
    };
    let rows: Vec<Vector> = points.iter().zip(folders).map(near_centre).collect();
    let axes = principal_axes(&rows, points.first().map_or(0, Vec::len), 2, PLANE_ROUNDS);
    let mut places = vec![[0.0; 2]; points.len()];
    for (number, axis) in axes.iter().enumerate() {
        let along = project(axis, points);
        let (low, high) =
            along.iter().fold((f32::MAX, f32::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        for (place, x) in places.iter_mut().zip(along) {
            place[number] = 2.0 * (x - low) / (high - low).max(f32::MIN_POSITIVE) - 1.0;
        }
    }
    places
}

fn confusions(points: &[Vec<f32>], folders: &[FolderId], centres: &Centres) -> Vec<Confusion> {
    let mut counts = BTreeMap::<[FolderId; 2], usize>::new();
    for (point, &own) in points.iter().zip(folders).filter(|(_, own)| centres[own].1 > 1.0) {
        let distances = centres.iter().map(|(&folder, (centre, count))| {
            let offset = difference(point, centre);
            // The distance to its own folder's centre as that would be without it.
            let scale = if folder == own { count / (count - 1.0) } else { 1.0 };
            (folder, dot(&offset, &offset) * scale * scale)
        });
        let nearest = distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(own, |nearest| nearest.0);
        if nearest != own {
            *counts.entry([own.min(nearest), own.max(nearest)]).or_default() += 1;
        }
    }
    let confusion = |(folders, messages): ([FolderId; 2], usize)| {
        let both: f32 = folders.iter().map(|folder| centres[folder].1).sum();
        Confusion { folders, messages, share: messages as f32 / both }
    };
    let mut confusions: Vec<_> = counts.into_iter().map(confusion).collect();
    // By both count and share, so that neither two tiny folders nor two huge ones lead by size alone.
    let severity = |confusion: &Confusion| confusion.messages as f32 * confusion.share;
    confusions.sort_by(|a, b| severity(b).total_cmp(&severity(a)));
    confusions.truncate(MAX_CONFUSIONS);
    confusions
}
