//! A transfer that has been checked, with what it needs to know of each influence.

use super::{Distribution, Half, Route, Transfer, TransferError};
use crate::rig::{inverse, origin};
use crate::{InfluenceIndex, Position, Unknown};

pub(super) struct Plan<'a> {
    pub transfer: &'a Transfer<'a>,
    pub halves: [Half<'a>; 2],
    /// The most influences that giving may leave a row with.
    pub kept_cap: usize,
    /// In each half, the route that an influence is a source of.
    pub route_of: [Vec<Option<u16>>; 2],
    /// In either half. Indexing by a 16-bit number needs no bounds check.
    pub is_source: Box<[bool; 1 << 16]>,
    /// Where each target that competes by distance was bound.
    pub joint_positions: Vec<Position>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(transfer: &'a Transfer<'a>) -> Result<Self, TransferError> {
        transfer.amount.check()?;
        let nothing = Half { routes: &[], points: Some(&[]) };
        let halves = [transfer.selected, transfer.mirrored.unwrap_or(nothing)];
        debug_assert!(
            halves
                .iter()
                .filter_map(|half| half.points)
                .all(|points| points.is_sorted_by(|a, b| a.0 < b.0))
        );
        let mut is_source = Box::new([false; 1 << 16]);
        let sources = halves.iter().flat_map(|half| half.routes).flat_map(|route| &route.sources);
        sources.for_each(|source| is_source[source.get()] = true);
        Ok(Self {
            transfer,
            halves,
            kept_cap: transfer.cap.filter(|_| transfer.keep_cap).unwrap_or(usize::MAX),
            route_of: [
                transfer.routes_by_source(halves[0])?,
                transfer.routes_by_source(halves[1])?,
            ],
            is_source,
            joint_positions: transfer.joint_positions(&halves)?,
        })
    }

    #[inline(always)]
    pub(super) fn has_source(&self, held: &[InfluenceIndex]) -> bool {
        held.iter().fold(false, |any, each| any | self.is_source[each.get()])
    }
}

impl Transfer<'_> {
    fn name(&self, influence: InfluenceIndex) -> String {
        self.skeleton[self.skin.joint(influence)].name.clone()
    }

    fn routes_by_source(&self, half: Half) -> Result<Vec<Option<u16>>, TransferError> {
        let mut route_of = vec![None; self.skin.influences.len()];
        for (index, route) in half.routes.iter().enumerate() {
            route.sources.iter().for_each(|source| route_of[source.get()] = Some(index as u16));
        }
        for route in half.routes {
            if let Some(&both) =
                route.targets.iter().find(|target| route_of[target.get()].is_some())
            {
                return Err(TransferError::SourceIsTarget(self.name(both)));
            }
            let is_locked = |each: &&InfluenceIndex| self.skin.influences[each.get()].locked;
            let locked = route.sources.iter().chain(&route.targets).find(is_locked);
            if let Some(&locked) = locked.filter(|_| !self.ignore_locks) {
                return Err(TransferError::Locked(self.name(locked)));
            }
        }
        Ok(route_of)
    }

    fn joint_positions(&self, halves: &[Half]) -> Result<Vec<Position>, TransferError> {
        let mut positions = vec![Position::origin(); self.skin.influences.len()];
        let by_distance =
            |route: &&Route| self.distribution == Distribution::Distance && route.targets.len() > 1;
        for route in halves.iter().flat_map(|half| half.routes).filter(by_distance) {
            if let Err(reason) = &self.skin.points {
                let name = format!("the points of {}", self.skin.shape);
                return Err(TransferError::NoDistances { name, reason: reason.clone() });
            }
            for &target in &route.targets {
                let bind =
                    self.skin.influences[target.get()].inverse_bind.clone().and_then(|matrix| {
                        inverse(&matrix)
                            .ok_or_else(|| Unknown::because("its bind matrix is singular"))
                    });
                let unknown =
                    |reason| TransferError::NoDistances { name: self.name(target), reason };
                positions[target.get()] = origin(&bind.map_err(unknown)?);
            }
        }
        Ok(positions)
    }
}
