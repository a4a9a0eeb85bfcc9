//! Moving weight from some influences to others.

mod draft;
mod even;
mod plan;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::blocks::in_blocks;
use crate::rig::{inverse, origin};
use crate::{Edit, InfluenceIndex, PointIndex, Position, Skeleton, Skin, Unknown};
use even::Even;
use plan::{Plan, Scratch};

/// A value this close to the sources' total takes all of it, so that rounding leaves no dust.
const DUST: f64 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    /// Of the sources' total, from 0 to 100.
    Percent(f64),
    /// From 0 to 1, and never more than the sources' total.
    Value(f64),
}

impl Default for Amount {
    fn default() -> Self {
        Self::Percent(100.0)
    }
}

/// How several targets share the weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Distribution {
    #[default]
    Even,
    /// By the weights that they already have, or evenly if they have none.
    Proportional,
    /// By inverse distance from the point to each joint, in the bind pose.
    Distance,
}

impl std::str::FromStr for Distribution {
    type Err = TransferError;

    fn from_str(text: &str) -> Result<Self, TransferError> {
        match text.to_ascii_lowercase().as_str() {
            "even" => Ok(Self::Even),
            "proportional" => Ok(Self::Proportional),
            "distance" => Ok(Self::Distance),
            _ => Err(TransferError::UnknownDistribution(text.to_owned())),
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TransferError {
    #[error("The percentage must be from 0 to 100, not {0}.")]
    PercentOutOfRange(f64),
    #[error("The value must be from 0 to 1, not {0}.")]
    ValueOutOfRange(f64),
    #[error("The distribution must be even, proportional or distance, not {0}.")]
    UnknownDistribution(String),
    #[error("{0} is both a source and a target. Take it out of one list.")]
    SourceIsTarget(String),
    #[error("{0} is locked. Unlock it, or pass --ignore-locks.")]
    Locked(String),
    #[error("Distances to {name} are not known: {reason}. Use another distribution.")]
    NoDistances { name: String, reason: Unknown },
}

impl Amount {
    pub fn check(self) -> Result<(), TransferError> {
        match self {
            Self::Percent(percent) if !(0.0..=100.0).contains(&percent) => {
                Err(TransferError::PercentOutOfRange(percent))
            }
            Self::Value(value) if !(0.0..=1.0).contains(&value) => {
                Err(TransferError::ValueOutOfRange(value))
            }
            _ => Ok(()),
        }
    }

    /// The share of the sources' `total` that moves at a point with this soft selection weight.
    #[inline]
    fn fraction(self, total: impl FnOnce() -> f64, softness: f64) -> f64 {
        match self {
            Self::Percent(percent) => percent / 100.0 * softness,
            Self::Value(value) if value * softness == 0.0 => 0.0,
            Self::Value(value) => {
                let total = total();
                if value * softness >= total - DUST { 1.0 } else { value * softness / total }
            }
        }
    }
}

/// Sources, and the targets that share their weight. No influence is listed twice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    pub sources: Vec<InfluenceIndex>,
    /// When the cap leaves room for only some of several equal targets, the earlier ones win.
    pub targets: Vec<InfluenceIndex>,
}

/// Routes, and the points that they apply to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Half<'a> {
    /// An amount is measured against the sources of all of these together.
    pub routes: &'a [Route],
    /// Ascending, each with its soft selection weight. `None` is every point, in full.
    pub points: Option<&'a [(PointIndex, f64)]>,
}

/// A request to move weight on one skin. Only sources and targets change, and rows keep their
/// sums.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub skin: &'a Skin,
    pub skeleton: &'a Skeleton,
    pub selected: Half<'a>,
    /// The half that symmetry adds. A point in both halves gets both at once, and a source that
    /// both name gives half of its share to each.
    pub mirrored: Option<Half<'a>>,
    pub amount: Amount,
    pub distribution: Distribution,
    /// Rows that end up with more influences than this are counted.
    pub cap: Option<usize>,
    /// Whether only the targets that fit under `cap` get weight.
    pub keep_cap: bool,
    pub ignore_locks: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Transferred {
    pub edit: Edit,
    /// The total weight that changed hands.
    pub moved: f64,
    /// Changed rows that exceed the cap.
    pub over_cap: usize,
    /// Rows left alone because no target fitted under the cap.
    pub no_room: usize,
    /// Rows left alone because a weight or a distance is not finite.
    pub invalid: usize,
}

/// A point to visit, with its soft selection weight and the halves that it is in.
type Visit = (PointIndex, f64, [bool; 2]);

impl Transfer<'_> {
    pub fn run(&self) -> Result<Transferred, TransferError> {
        self.amount.check()?;
        let halves =
            [self.selected, self.mirrored.unwrap_or(Half { routes: &[], points: Some(&[]) })];
        let plan = Plan {
            transfer: self,
            routes: halves.map(|half| half.routes),
            route_of: [self.routes_by_source(halves[0])?, self.routes_by_source(halves[1])?],
            joint_positions: self.joint_positions(&halves)?,
            target_count: halves
                .iter()
                .flat_map(|half| half.routes)
                .map(|route| route.targets.len())
                .sum(),
        };
        // Indexing by a 16-bit number needs no bounds check.
        let mut is_source = Box::new([false; 1 << 16]);
        let sources = halves.iter().flat_map(|half| half.routes).flat_map(|route| &route.sources);
        sources.for_each(|source| is_source[source.get()] = true);
        let visits = halves[0].points.map(|points| merge(points, halves[1].points.unwrap_or(&[])));
        let length = visits.as_ref().map_or(self.skin.weights.len(), Vec::len);
        let even = Even::of(self);
        let blocks = in_blocks(length, |span| {
            let mut result = Transferred::default();
            let mut scratch = Scratch::default();
            let entries = self.skin.weights.entry_count() / self.skin.weights.len().max(1) + 2;
            result.edit = Edit::with_capacity(span.len(), span.len() * entries);
            let mut visit = |visit: Visit| {
                let before = self.skin.weights.row(visit.0);
                let has_source = |any, each: &InfluenceIndex| any | is_source[each.get()];
                let move_evenly = |even: &Even| {
                    even.move_row((visit.0, visit.1), before, &is_source, &mut result)
                };
                if before.influences.iter().fold(false, has_source)
                    && !even.as_ref().is_some_and(move_evenly)
                {
                    plan.move_row(visit, before, &mut scratch, &mut result);
                }
            };
            match &visits {
                Some(visits) => visits[span].iter().copied().for_each(visit),
                None => span.for_each(|point| visit((PointIndex::new(point), 1.0, [true, false]))),
            }
            result
        });
        Ok(blocks.into_iter().fold(Transferred::default(), |mut all, block| {
            all.edit.append(block.edit);
            all.moved += block.moved;
            all.over_cap += block.over_cap;
            all.no_room += block.no_room;
            all.invalid += block.invalid;
            all
        }))
    }

    fn name(&self, influence: InfluenceIndex) -> String {
        self.skeleton[self.skin.joint(influence)].name.clone()
    }

    /// For each influence, the route that it is a source of.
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

    /// Where each target that competes by distance was bound.
    fn joint_positions(
        &self,
        halves: &[Half],
    ) -> Result<FxHashMap<InfluenceIndex, Position>, TransferError> {
        let mut positions = FxHashMap::default();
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
                positions.insert(target, origin(&bind.map_err(unknown)?));
            }
        }
        Ok(positions)
    }
}

fn merge(selected: &[(PointIndex, f64)], mirrored: &[(PointIndex, f64)]) -> Vec<Visit> {
    let mut visits: Vec<Visit> = Vec::with_capacity(selected.len() + mirrored.len());
    visits.extend(selected.iter().map(|&(point, softness)| (point, softness, [true, false])));
    visits.extend(mirrored.iter().map(|&(point, softness)| (point, softness, [false, true])));
    visits.sort_by_key(|visit| visit.0);
    visits.dedup_by(|later, kept| {
        let same = later.0 == kept.0;
        if same {
            *kept =
                (kept.0, kept.1.max(later.1), [kept.2[0] || later.2[0], kept.2[1] || later.2[1]]);
        }
        same
    });
    visits
}

/// A route from each source to its nearest ancestor that is an influence, is no source, and is
/// `allowed`. Also the sources that have no such ancestor.
pub fn routes_to_ancestors(
    skin: &Skin,
    skeleton: &Skeleton,
    sources: &[InfluenceIndex],
    allowed: impl Fn(InfluenceIndex) -> bool,
) -> (Vec<Route>, Vec<InfluenceIndex>) {
    let mut takers = skin.influences_by_joint();
    for &source in sources {
        takers.remove(&skin.joint(source));
    }
    let (mut routes, mut stranded) = (Vec::new(), Vec::new());
    for &source in sources {
        let above = skeleton.ancestors(skin.joint(source)).filter_map(|joint| takers.get(&joint));
        match above.copied().find(|&taker| allowed(taker)) {
            Some(target) => routes.push(Route { sources: vec![source], targets: vec![target] }),
            None => stranded.push(source),
        }
    }
    (routes, stranded)
}
