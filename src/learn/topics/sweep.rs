//! Which of the backlog belongs in existing folders: label propagation (Zhu, Ghahramani and
//! Lafferty 2003), checked against the gate's verdicts.
//!
//! The harmonic solution gives the chance that a random walk from a message, along edges to its
//! neighbours, ends at an example of each folder. Here every step may also end the walk at "stays",
//! so that mail unlike any example gets no folder instead of the least bad one.

use serde::{Deserialize, Serialize};

use super::collection::Collection;
use super::neighbours::Index;
use super::vectors::{Scores, best};
use crate::lesson::FolderId;
use crate::message::Identity;

const FILED_NEIGHBOURS: usize = 8;
const BACKLOG_NEIGHBOURS: usize = 6;
/// An edge's weight is its cosine to this power.
const SHARPNESS: i32 = 2;
/// "Stays" pulls as hard as one neighbour at this cosine.
const STAYS_COSINE: f32 = 0.28;
const MIN_CONFIDENCE: f32 = 0.9;
/// Each message keeps only its likeliest folders, so that many folders cost no more than few.
const FOLDERS_KEPT: usize = 3;
const MAX_ROUNDS: usize = 40;
const SETTLED: f32 = 0.005;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    /// The daemon would move it if it arrived now, and its neighbours or a pinned clause agree.
    Gate,
    /// It is close to the folder's examples, or to mail that is.
    Neighbours,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub id: Identity,
    pub folder: FolderId,
    pub confidence: f32,
    pub ground: Ground,
}

/// Folder numbers with their chances, the likeliest first.
type Belief = Vec<(u32, f32)>;

struct Node {
    message: usize,
    edges: Vec<(u32, f32)>,
}

impl Collection {
    /// The backlog messages worth offering to move, in arrival order.
    pub fn sweep(&self) -> Vec<Placement> {
        let mut folders: Vec<FolderId> =
            self.sketches.iter().filter_map(|sketch| sketch.folder).collect();
        folders.sort_unstable();
        folders.dedup();
        let known = |folder| Some((folders.binary_search(&folder?).ok()? as u32, 1.0));
        let mut beliefs: Vec<Belief> =
            self.sketches.iter().map(|sketch| known(sketch.folder).into_iter().collect()).collect();
        let graph = self.graph();
        propagate(&graph, &mut beliefs);

        let place = |node: &Node| {
            let sketch = &self.sketches[node.message];
            let likeliest = beliefs[node.message].first().filter(|it| it.1 >= MIN_CONFIDENCE);
            let likeliest = likeliest.map(|&(number, chance)| (folders[number as usize], chance));
            let (folder, confidence, ground) = match sketch.gate {
                // The gate earned its threshold on new mail, and is overconfident about a backlog
                // full of kinds that it was never taught.
                Some(gate) if !gate.pinned && gate.folder != likeliest?.0 => return None,
                Some(gate) => (gate.folder, gate.confidence, Ground::Gate),
                None => likeliest.map(|(folder, chance)| (folder, chance, Ground::Neighbours))?,
            };
            (folder != FolderId::INBOX).then_some(Placement {
                id: sketch.id,
                folder,
                confidence,
                ground,
            })
        };
        graph.iter().filter_map(place).collect()
    }

    /// Examples are searched apart, or a few of them would be lost among thousands of their like.
    fn graph(&self) -> Vec<Node> {
        let vectors = self.vectors();
        let mut ranks = vec![0; vectors.len()];
        self.select(|_| true)
            .into_iter()
            .zip(0..)
            .for_each(|(message, rank)| ranks[message] = rank);
        let filed = self.select(|sketch| sketch.folder.is_some());
        let backlog = self.select(|sketch| sketch.folder.is_none());
        let mut among_filed = Index::new(&filed, &vectors, &ranks, self.terms.len());
        let mut among_backlog = Index::new(&backlog, &vectors, &ranks, self.terms.len());
        let node = |&message: &usize| {
            let mut edges = among_filed.nearest(message, FILED_NEIGHBOURS);
            edges.extend(among_backlog.nearest(message, BACKLOG_NEIGHBOURS));
            edges.iter_mut().for_each(|(_, weight)| *weight = weight.powi(SHARPNESS));
            Node { message, edges }
        };
        backlog.iter().map(node).collect()
    }
}

/// Gauss-Seidel rounds. Chances only grow from 0, so stopping early errs towards "stays".
fn propagate(graph: &[Node], beliefs: &mut [Belief]) {
    let stays = STAYS_COSINE.powi(SHARPNESS);
    let mut votes = Scores::default();
    for _ in 0..MAX_ROUNDS {
        let mut largest_change: f32 = 0.0;
        for Node { message, edges } in graph {
            let total = stays + edges.iter().map(|edge| edge.1).sum::<f32>();
            for &(other, weight) in edges {
                for &(folder, chance) in &beliefs[other as usize] {
                    votes.add(folder, chance * weight / total);
                }
            }
            let belief = best(votes.take(), FOLDERS_KEPT);
            let top = |belief: &Belief| belief.first().map_or(0.0, |first| first.1);
            largest_change = largest_change.max(top(&belief) - top(&beliefs[*message]));
            beliefs[*message] = belief;
        }
        if largest_change < SETTLED {
            break;
        }
    }
}
