//! Choosing among equal weights without breaking symmetry or opening a seam.
//!
//! The choice depends only on the row, the joints' names and the point's side. It never looks at
//! another point, so it holds across meshes and across separate prunes.

use crate::geometry::Plane;
use crate::rig::Rig;
use crate::{InfluenceIndex, PointIndex, Position, Row, Side, Skin, names};

/// Weights this close count as equal.
pub const TIE: f64 = 1e-6;

#[derive(Clone, Copy)]
struct Standing {
    /// By name, and the same for a joint and its mirror.
    rank: usize,
    /// +1 for the left member of a pair, -1 for the right, and 0 if unpaired.
    direction: i8,
    twin: Option<InfluenceIndex>,
}

pub(super) struct TieBreaker<'a> {
    standings: Vec<Standing>,
    points: Option<&'a [Position]>,
    plane: Plane,
    centre_line: f64,
}

/// A candidate: its slot in the row, and its weight.
type Candidate = (usize, f64);

impl<'a> TieBreaker<'a> {
    pub(super) fn new(skin: &'a Skin, rig: &Rig) -> Self {
        let key = |influence| {
            let joint = skin.joint(influence);
            let left =
                rig.mirror(joint).filter(|_| rig.side(joint) == Side::Right).unwrap_or(joint);
            let path = rig.skeleton[left].path.as_str();
            (names::bare(path), path)
        };
        let mut keys: Vec<_> = skin.influence_indices().map(key).collect();
        keys.sort_unstable();
        let twins = rig.mirrored_influences(skin, skin);
        let standing = |influence: InfluenceIndex| {
            let direction = match rig.side(skin.joint(influence)) {
                Side::Left => 1,
                Side::Right => -1,
                Side::Center | Side::None => 0,
            };
            let own = key(influence);
            Standing {
                rank: keys.partition_point(|each| *each < own),
                direction,
                twin: twins[influence.get()].filter(|&twin| twin != influence),
            }
        };
        let standings = skin.influence_indices().map(standing).collect();
        let (body, points) = (rig.body_of(skin), skin.points.as_deref().ok());
        Self { standings, points, plane: body.plane, centre_line: body.central_distance() }
    }

    /// The same rules, with every point taken to be on the centre line, wherever it lies.
    pub(super) fn for_centre_line(self) -> Self {
        Self { centre_line: f64::INFINITY, ..self }
    }

    /// `free`, with 0 in place of every weight that goes. At most `slots` stay, and none under
    /// `floor` but for the equal twin of one that stays.
    pub(super) fn choose(
        &self,
        point: PointIndex,
        row: Row,
        free: &[f64],
        slots: usize,
        floor: f64,
    ) -> Vec<f64> {
        let standing = |slot: usize| self.standings[row.influences[slot].get()];
        let x = self.points.map(|points| self.plane.side(&points[point.get()]));
        let lean = self.lean(row);
        // Where the points are not known, a row that is its own mirror image is on the centre line.
        let on_centre_line = x.map_or(lean == 0, |x| x.abs() <= self.centre_line);
        let favoured = match (lean, x) {
            (0, Some(x)) if x < -self.centre_line => -1,
            (0, _) => 1,
            _ => lean,
        };

        let mut order: Vec<Candidate> =
            free.iter().copied().enumerate().filter(|each| each.1 > 0.0).collect();
        order.sort_by(|a, b| b.1.total_cmp(&a.1));
        for equals in order.chunk_by_mut(|a, b| a.1 - b.1 <= TIE) {
            equals.sort_by_key(|&(slot, _)| {
                (standing(slot).rank, standing(slot).direction != favoured)
            });
        }
        let equal_twin = |&(slot, weight): &Candidate| {
            let twin = row.influences.binary_search(&standing(slot).twin?).ok()?;
            (on_centre_line && free[twin] > 0.0 && (free[twin] - weight).abs() <= TIE)
                .then_some(twin)
        };
        order.retain(|each| {
            each.1 >= floor || equal_twin(each).is_some_and(|twin| free[twin] >= floor)
        });

        let mut kept: Vec<usize> = order.iter().take(slots).map(|each| each.0).collect();
        let splits_pair =
            order.iter().take(slots).filter_map(equal_twin).any(|twin| !kept.contains(&twin));
        if splits_pair {
            let singles: Vec<usize> =
                order.iter().filter(|each| equal_twin(each).is_none()).map(|each| each.0).collect();
            let pairs: Vec<[usize; 2]> = order
                .iter()
                .filter(|each| standing(each.0).direction > 0)
                .filter_map(|each| Some([each.0, equal_twin(each)?]))
                .collect();
            // With one slot and nothing but pairs, a lopsided row still beats an empty one.
            kept = heaviest_whole_pairs(&singles, &pairs, free, slots).unwrap_or(kept);
        }
        let mut chosen = vec![0.0; free.len()];
        kept.into_iter().for_each(|slot| chosen[slot] = free[slot]);
        chosen
    }

    /// The side that outweighs the other at the first unequal pair, or 0 for a symmetric row.
    /// A row and its mirror image lean opposite ways.
    fn lean(&self, row: Row) -> i8 {
        let heavier = row.positive().filter_map(|(influence, weight)| {
            let standing = self.standings[influence.get()];
            let other = standing.twin.map_or(0.0, |twin| row.weight(twin));
            (standing.direction != 0 && weight - other > TIE)
                .then_some((standing.rank, standing.direction))
        });
        heavier.min().map_or(0, |first| first.1)
    }
}

/// The slots that keep the most weight without splitting a pair. Both lists are heaviest first.
fn heaviest_whole_pairs(
    singles: &[usize],
    pairs: &[[usize; 2]],
    weights: &[f64],
    slots: usize,
) -> Option<Vec<usize>> {
    let mut best: Option<(f64, Vec<usize>)> = None;
    for pair_count in 0..=pairs.len().min(slots / 2) {
        let paired = pairs[..pair_count].iter().flatten();
        let kept: Vec<usize> = paired.chain(singles).take(slots).copied().collect();
        let weight: f64 = kept.iter().map(|&slot| weights[slot]).sum();
        if !kept.is_empty() && best.as_ref().is_none_or(|best| weight > best.0 + TIE) {
            best = Some((weight, kept));
        }
    }
    best.map(|best| best.1)
}
