//! Turning a row into its mirror image on one skin, within that skin's locks and cap.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Mirrored;
use crate::prune::{RowPruner, Scratch};
use crate::rig::Rig;
use crate::{Entry, InfluenceIndex, JointIndex, PointIndex, Row, Skin};

/// A skin that takes weights, and its rules.
pub(super) struct Taker<'a> {
    pub skin: &'a Skin,
    pub rig: &'a Rig<'a>,
    pub columns: FxHashMap<JointIndex, InfluenceIndex>,
    pub cap: usize,
    pub pruner: RowPruner<'a>,
}

impl Taker<'_> {
    /// Adds a share of a row's mirror image to `entries`. False if the row is empty or invalid.
    pub(super) fn add_mirrored(
        &self,
        entries: &mut Vec<Entry>,
        (giver, row): (&Skin, Row),
        share: f64,
        unpaired: &mut BTreeSet<JointIndex>,
    ) -> bool {
        if row.influence_count() == 0 || !row.sum().is_finite() {
            return false;
        }
        let (start, mut lost) = (entries.len(), 0.0);
        for (influence, weight) in row.positive() {
            let joint = giver.joint(influence);
            let column =
                self.rig.mirror(joint).and_then(|mirror| self.columns.get(&mirror)).or_else(|| {
                    unpaired.insert(joint);
                    self.columns.get(&joint)
                });
            match column {
                Some(&column) => entries.push((column, weight * share)),
                None => lost += weight,
            }
        }
        if lost > 0.0 {
            let total: f64 = row.positive().map(|entry| entry.1).sum();
            entries[start..].iter_mut().for_each(|entry| entry.1 *= total / (total - lost));
        }
        true
    }

    pub(super) fn keeps_locks(&self, before: Row, after: Row) -> bool {
        let is_locked = |entry: &Entry| self.pruner.is_locked(entry.0);
        before.positive().filter(is_locked).eq(after.positive().filter(is_locked))
    }

    /// Records a row, cut down to the cap if it is over.
    pub(super) fn finish(
        &self,
        point: PointIndex,
        row: Row,
        scratch: &mut Scratch,
        result: &mut Mirrored,
    ) {
        if row.influence_count() <= self.cap {
            self.record(point, row, result);
        } else if self.pruner.reduce(point, row, scratch).is_some() {
            result.tally.capped += 1;
            self.record(point, scratch.row(), result);
        } else {
            result.tally.blocked += 1;
        }
    }

    pub(super) fn record(&self, point: PointIndex, row: Row, result: &mut Mirrored) {
        let before = self.skin.weights.row(point);
        if !before.positive().eq(row.entries())
            || before.has_invalid_weight(self.pruner.weight_dust())
        {
            result.edit.push_sorted(point, row);
        }
    }
}
