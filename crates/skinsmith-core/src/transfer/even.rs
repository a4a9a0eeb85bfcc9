//! A short cut for the commonest transfer: one route whose targets share evenly, on a short row.

use super::{Amount, Distribution, Transfer, Transferred};
use crate::{InfluenceIndex, PointIndex, Row};

/// The longest row that can result. A power of two, so that a mask stands for a bounds check.
const ROOM: usize = 16;

pub(super) struct Even {
    amount: Amount,
    cap: Option<usize>,
    /// Ascending.
    targets: Vec<InfluenceIndex>,
    share: f64,
}

impl Even {
    pub(super) fn of(transfer: &Transfer) -> Option<Self> {
        let [route] = transfer.selected.routes else { return None };
        let mut targets = route.targets.clone();
        targets.sort_unstable();
        let is_plain = transfer.distribution == Distribution::Even
            && transfer.mirrored.is_none()
            && !transfer.keep_cap
            && !targets.is_empty();
        let share = 1.0 / targets.len() as f64;
        is_plain.then_some(Self { amount: transfer.amount, cap: transfer.cap, targets, share })
    }

    /// Gives exactly what [`super::plan::Plan::move_row`] would, or does nothing and returns false.
    #[inline]
    pub(super) fn move_row(
        &self,
        (point, softness): (PointIndex, f64),
        before: Row,
        is_source: &[bool; 1 << 16],
        result: &mut Transferred,
    ) -> bool {
        if before.values.len() + self.targets.len() > ROOM {
            return false;
        }
        let given = || before.positive().filter(|entry| is_source[entry.0.get()]).map(|it| it.1);
        let fraction = self.amount.fraction(|| given().sum(), softness.clamp(0.0, 1.0));
        let (mut influences, mut values) = ([InfluenceIndex(0); ROOM], [0.0; ROOM]);
        let (mut length, mut moved) = (0, 0.0);
        let (mut target_slots, mut placed) = ([0; ROOM], 0);
        let mut put = |influence, value| {
            (influences[length % ROOM], values[length % ROOM]) = (influence, value);
            length += 1;
            length - 1
        };
        for (influence, mut value) in before.entries() {
            while let Some(&target) = self.targets.get(placed).filter(|&&it| it < influence) {
                (target_slots[placed % ROOM], placed) = (put(target, 0.0), placed + 1);
            }
            if is_source[influence.get()] && value > 0.0 && value * fraction > 0.0 {
                moved += value * fraction;
                value -= value * fraction;
                if value == 0.0 {
                    continue;
                }
            }
            let slot = put(influence, value);
            if self.targets.get(placed) == Some(&influence) {
                (target_slots[placed % ROOM], placed) = (slot, placed + 1);
            }
        }
        for (&target, slot) in self.targets.iter().zip(&mut target_slots).skip(placed) {
            *slot = put(target, 0.0);
        }
        for slot in &target_slots[..self.targets.len()] {
            values[slot % ROOM] += moved * self.share;
        }

        let row = Row { influences: &influences[..length], values: &values[..length] };
        let is_plain = |all: bool, &value: &f64| all & (value > 0.0) & (value < f64::INFINITY);
        let is_done = moved > 0.0 && row.values.iter().fold(true, is_plain);
        if is_done {
            result.moved += moved;
            result.over_cap += usize::from(self.cap.is_some_and(|cap| length > cap));
            result.edit.push_sorted(point, row);
        }
        is_done
    }
}
