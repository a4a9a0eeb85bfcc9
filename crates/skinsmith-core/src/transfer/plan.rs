//! A checked transfer, applied to one row at a time.

use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::{Distribution, Route, Transfer, Transferred, Visit};
use crate::{Entry, InfluenceIndex, PointIndex, Position, Row};

/// A target this close to a point, in centimetres, is at the point.
const COINCIDENT: f64 = 1e-9;

pub(super) struct Plan<'a> {
    pub transfer: &'a Transfer<'a>,
    pub routes: [&'a [Route]; 2],
    pub route_of: [Vec<Option<u16>>; 2],
    pub joint_positions: FxHashMap<InfluenceIndex, Position>,
    /// Of all the routes together.
    pub target_count: usize,
}

#[derive(Default)]
pub(super) struct Scratch {
    row: Draft,
    /// The weight taken for each route: its half, its number and the amount.
    taken: Vec<(usize, u16, f64)>,
    /// The slots that hold one half's sources, each with its route.
    sources: Vec<(usize, u16)>,
    shares: Vec<Entry>,
}

impl Plan<'_> {
    #[inline(never)]
    pub(super) fn move_row(
        &self,
        visit: Visit,
        before: Row,
        scratch: &mut Scratch,
        result: &mut Transferred,
    ) {
        let (point, softness, halves) = visit;
        let mut is_touched = false;
        for half in [0, 1].into_iter().filter(|&half| halves[half]) {
            scratch.sources.clear();
            let route_of = &self.route_of[half][..];
            for (slot, influence) in before.influences.iter().enumerate() {
                if let Some(route) = route_of[influence.get()] {
                    scratch.sources.push((slot, route));
                }
            }
            if scratch.sources.is_empty() {
                continue;
            }
            if !std::mem::replace(&mut is_touched, true) {
                scratch.row.reset(before, self.target_count);
                scratch.taken.clear();
            }
            self.take(before, softness.clamp(0.0, 1.0), half, halves[1 - half], scratch);
        }
        if is_touched {
            self.give(point, before, scratch, result);
        }
    }

    /// Takes from the scratch row what one half's sources give up.
    #[inline]
    fn take(&self, before: Row, softness: f64, half: usize, in_both: bool, scratch: &mut Scratch) {
        let weights = scratch.sources.iter().map(|source| before.values[source.0]);
        let total = || weights.filter(|&weight| weight > 0.0).sum();
        let fraction = self.transfer.amount.fraction(total, softness);
        for &(slot, route) in &scratch.sources {
            let shared =
                in_both && self.route_of[1 - half][before.influences[slot].get()].is_some();
            let amount = before.values[slot] * if shared { fraction / 2.0 } else { fraction };
            if amount > 0.0 {
                scratch.row.subtract(slot, amount);
                match scratch.taken.iter_mut().find(|taken| (taken.0, taken.1) == (half, route)) {
                    Some(taken) => taken.2 += amount,
                    None => scratch.taken.push((half, route, amount)),
                }
            }
        }
    }

    /// Hands what was taken to the targets, and records the row.
    #[inline]
    fn give(
        &self,
        point: PointIndex,
        before: Row,
        scratch: &mut Scratch,
        result: &mut Transferred,
    ) {
        let Scratch { row, taken, shares, .. } = scratch;
        let mut moved = 0.0;
        for &(half, route, amount) in taken.iter() {
            shares.clear();
            shares.extend(
                self.routes[half][usize::from(route)].targets.iter().map(|&target| (target, 1.0)),
            );
            self.weigh(point, before, shares);
            if let Some(cap) = self.transfer.cap.filter(|_| self.transfer.keep_cap) {
                let mut room = cap.saturating_sub(row.row().influence_count());
                shares.sort_by(|a, b| b.1.total_cmp(&a.1));
                shares.retain(|share| {
                    row.row().weight(share.0) > 0.0
                        || room.checked_sub(1).map(|left| room = left).is_some()
                });
                self.weigh(point, before, shares);
            }
            if shares.is_empty() {
                result.no_room += 1;
                return;
            }
            let total: f64 = shares.iter().map(|share| share.1).sum();
            for &(target, share) in shares.iter().filter(|share| share.1 != 0.0) {
                row.add(target, amount * (share / total));
            }
            moved += amount;
        }
        let is_plain = |all: bool, &value: &f64| all & (value > 0.0) & (value < f64::INFINITY);
        if !row.row().values.iter().fold(true, is_plain) {
            if !row.row().values.iter().all(|value| value.is_finite()) {
                result.invalid += 1;
                return;
            }
            row.drop_zeros();
        }
        if moved > 0.0 {
            let row = row.row();
            result.moved += moved;
            result.over_cap +=
                usize::from(self.transfer.cap.is_some_and(|cap| row.influence_count() > cap));
            result.edit.push_sorted(point, row);
        }
    }

    /// Sets each target's share. Shares are relative, and at least one is above 0.
    #[inline(always)]
    fn weigh(&self, point: PointIndex, before: Row, shares: &mut [Entry]) {
        match (self.transfer.distribution, &self.transfer.skin.points) {
            (Distribution::Proportional, _) => {
                shares.iter_mut().for_each(|share| share.1 = before.weight(share.0).max(0.0));
                if shares.iter().all(|share| share.1 == 0.0) {
                    shares.iter_mut().for_each(|share| share.1 = 1.0);
                }
            }
            (Distribution::Distance, Ok(points)) if shares.len() > 1 => {
                for share in shares.iter_mut() {
                    share.1 = (self.joint_positions[&share.0] - points[point.get()]).norm();
                }
                let any_coincide = shares.iter().any(|share| share.1 <= COINCIDENT);
                for share in shares {
                    share.1 =
                        if any_coincide { f64::from(share.1 <= COINCIDENT) } else { 1.0 / share.1 };
                }
            }
            _ => shares.iter_mut().for_each(|share| share.1 = 1.0),
        }
    }
}
