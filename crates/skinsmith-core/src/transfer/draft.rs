//! A transfer's arithmetic on one row.

use super::Distribution;
use super::layout::{Layouts, Leg, Place};
use super::plan::Plan;
use crate::{InfluenceIndex, PointIndex, Row};

/// A target this close to a point, in centimetres, is at the point.
const COINCIDENT: f64 = 1e-9;

/// A row that is being changed.
pub(super) struct Draft<'a> {
    pub plan: &'a Plan<'a>,
    pub layouts: &'a Layouts<'a>,
    pub point: PointIndex,
    pub before: Row<'a>,
    /// By slot.
    pub weights: &'a mut [f64],
    /// Of the targets that are being given to, by slot.
    pub shares: &'a mut [f64],
}

impl Draft<'_> {
    /// Moves weight along the legs. Returns how much, and whether each had a target that fits.
    #[inline(always)]
    pub(super) fn travel(
        &mut self,
        legs: &[Leg],
        softness: f64,
        taken: &mut [f64],
        fitting: &mut Vec<Place>,
    ) -> (f64, bool) {
        // All is taken before any is given, since a source that empties makes room under the cap.
        for (leg, taken) in legs.iter().zip(&mut *taken) {
            *taken = self.take(leg, legs, softness);
        }
        let (mut moved, mut has_room) = (0.0, true);
        for (leg, &amount) in legs.iter().zip(&*taken).filter(|each| *each.1 > 0.0) {
            // The same code thrice, so that the usual counts are compiled without loops.
            has_room &= match *self.layouts.targets(leg) {
                [a] => self.give(amount, &[a], fitting),
                [a, b] => self.give(amount, &[a, b], fitting),
                ref targets => self.give(amount, targets, fitting),
            };
            moved += amount;
        }
        (moved, has_room)
    }

    /// Takes from the sources of one of the row's `legs`, and returns how much.
    #[inline(always)]
    fn take(&mut self, leg: &Leg, legs: &[Leg], softness: f64) -> f64 {
        let total = || {
            let half = legs.iter().filter(|each| each.half == leg.half);
            let sources = half.flat_map(|each| self.layouts.sources(each));
            sources.map(|source| self.before.values[usize::from(source.slot)].max(0.0)).sum()
        };
        let (fraction, mut taken) = (self.plan.transfer.amount.fraction(total, softness), 0.0);
        for source in self.layouts.sources(leg) {
            let slot = usize::from(source.slot);
            let own = if source.is_shared { fraction / 2.0 } else { fraction };
            let amount = self.before.values[slot] * own;
            if amount > 0.0 {
                self.weights[slot] -= amount;
                taken += amount;
            }
        }
        taken
    }

    /// Shares `amount` among the targets, or those that fit. False if none does.
    #[inline(always)]
    fn give(&mut self, amount: f64, targets: &[Place], fitting: &mut Vec<Place>) -> bool {
        if self.plan.kept_cap < self.weights.len() {
            self.choose_fitting(targets, fitting);
            self.share(amount, fitting);
            return !fitting.is_empty();
        }
        self.share(amount, targets);
        !targets.is_empty()
    }

    #[inline(always)]
    fn share(&mut self, amount: f64, targets: &[Place]) {
        let total = self.weigh(targets);
        for target in targets {
            self.weights[target.slot()] += amount * (self.shares[target.slot()] / total);
        }
    }

    /// Moves out the weights that are not 0, leaving all 0. Returns their count and sum.
    #[inline(always)]
    pub(super) fn finish(
        self,
        places: &[Place],
        (influences, values): (&mut [InfluenceIndex], &mut [f64]),
    ) -> (usize, f64) {
        let (mut length, mut sum) = (0, 0.0);
        for place in places {
            let weight = std::mem::take(&mut self.weights[place.slot()]);
            // Writing every entry and stepping over the kept ones avoids unpredictable branches.
            (influences[length], values[length]) = (place.influence(), weight);
            length += usize::from(weight != 0.0);
            sum += weight;
        }
        (length, sum)
    }

    /// The targets that the row has, and as many others as there is room for, largest share first.
    #[inline(always)]
    fn choose_fitting(&mut self, targets: &[Place], fitting: &mut Vec<Place>) {
        self.weigh(targets);
        let held = self.weights.iter().filter(|&&weight| weight > 0.0).count();
        let mut room = self.plan.kept_cap.saturating_sub(held);
        fitting.clear();
        fitting.extend_from_slice(targets);
        fitting.sort_by(|a, b| self.shares[b.slot()].total_cmp(&self.shares[a.slot()]));
        fitting.retain(|target| {
            self.weights[target.slot()] > 0.0
                || room.checked_sub(1).map(|left| room = left).is_some()
        });
    }

    /// Sets each target's share, and returns their total.
    #[inline(always)]
    fn weigh(&mut self, targets: &[Place]) -> f64 {
        let (plan, point, before) = (self.plan, self.point, self.before);
        match (plan.transfer.distribution, &plan.transfer.skin.points) {
            (Distribution::Proportional, _) => {
                let held =
                    |target: Place| before.values.get(target.slot()).unwrap_or(&0.0).max(0.0);
                let total = self.set_shares(targets, held);
                if total != 0.0 {
                    return total;
                }
            }
            (Distribution::Distance, Ok(points)) if targets.len() > 1 => {
                let distance = |target: Place| {
                    (plan.joint_positions[target.influence().get()] - points[point.get()]).norm()
                };
                let coincides = |target: Place| distance(target) <= COINCIDENT;
                let total = self.set_shares(targets, |target| 1.0 / distance(target));
                // A smaller total rules that out without measuring again.
                if total >= 1.0 / COINCIDENT && targets.iter().copied().any(coincides) {
                    return self.set_shares(targets, |target| coincides(target).into());
                }
                return total;
            }
            _ => {}
        }
        self.set_shares(targets, |_| 1.0)
    }

    #[inline(always)]
    fn set_shares(&mut self, targets: &[Place], share: impl Fn(Place) -> f64) -> f64 {
        let mut total = 0.0;
        for &target in targets {
            self.shares[target.slot()] = share(target);
            total += self.shares[target.slot()];
        }
        total
    }
}
