//! Where a transfer's sources and targets lie in a row.
//!
//! That depends only on which influences the row has. A mesh has far fewer such sets than points,
//! so each is worked out once.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::visits::Halves;
use crate::InfluenceIndex;

/// More layouts than this would not stay in the processor's cache.
const MOST_KEPT: usize = 1024;

/// Where an influence's weight is while a row is being changed. The row's own weights keep their
/// slots, and targets that it lacks come after them.
#[derive(Clone, Copy)]
pub(super) struct Place(u32);

impl Place {
    /// The influence is the high half, so that places sort by it.
    #[inline(always)]
    fn new(influence: InfluenceIndex, slot: usize) -> Self {
        Self(u32::from(influence.0) << 16 | slot as u32)
    }

    #[inline(always)]
    pub(super) fn influence(self) -> InfluenceIndex {
        InfluenceIndex((self.0 >> 16) as u16)
    }

    #[inline(always)]
    pub(super) fn slot(self) -> usize {
        usize::from(self.0 as u16)
    }
}

/// The influence's place in the row that starts at `first`. It is added if the row lacks it.
#[inline(always)]
fn place_of(influence: InfluenceIndex, places: &mut Vec<Place>, first: usize) -> Place {
    let row = &mut places[first..];
    if let Some(&known) = row.iter().find(|each| each.influence() == influence) {
        return known;
    }
    let added = Place::new(influence, row.len());
    // An insertion made of minima and maxima has no unpredictable branch.
    let mut carried = added.0;
    for place in row {
        (place.0, carried) = (place.0.min(carried), place.0.max(carried));
    }
    places.push(Place(carried));
    added
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    pub slot: u16,
    route: u16,
    /// Whether the other half takes from it too.
    pub is_shared: bool,
}

/// The part of one route that a row takes.
pub(super) struct Leg {
    pub half: usize,
    sources: Range<usize>,
    targets: Range<usize>,
}

/// Layouts share their arrays, so that a new one allocates nothing.
#[derive(Default)]
pub(super) struct Layouts<'a> {
    numbers: FxHashMap<(&'a [u8], Halves), u32>,
    /// For each layout, its spans of `places` and `legs`.
    spans: Vec<[Range<usize>; 2]>,
    places: Vec<Place>,
    legs: Vec<Leg>,
    sources: Vec<Source>,
    targets: Vec<Place>,
    /// Working space: the slots of a row's sources.
    found: Vec<usize>,
}

impl<'a> Layouts<'a> {
    /// The number of the layout for a row that holds these influences and is in these halves.
    #[inline(always)]
    pub(super) fn number(
        &mut self,
        plan: &Plan,
        held: &'a [InfluenceIndex],
        halves: Halves,
    ) -> u32 {
        match self.numbers.entry((bytemuck::cast_slice(held), halves)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let number = *new.insert(self.spans.len() as u32);
                self.add(plan, held, halves);
                number
            }
        }
    }

    /// No number given out before is valid after this.
    pub(super) fn forget_if_many(&mut self) {
        if self.spans.len() > MOST_KEPT {
            self.numbers.clear();
            self.spans.clear();
            self.places.clear();
            self.legs.clear();
            self.sources.clear();
            self.targets.clear();
        }
    }

    /// A layout's places, by ascending influence, and its legs.
    #[inline(always)]
    pub(super) fn get(&self, number: u32) -> (&[Place], &[Leg]) {
        let [places, legs] = self.spans[number as usize].clone();
        (&self.places[places], &self.legs[legs])
    }

    #[inline(always)]
    pub(super) fn sources(&self, leg: &Leg) -> &[Source] {
        &self.sources[leg.sources.clone()]
    }

    #[inline(always)]
    pub(super) fn targets(&self, leg: &Leg) -> &[Place] {
        &self.targets[leg.targets.clone()]
    }

    #[inline(never)]
    fn add(&mut self, plan: &Plan, held: &[InfluenceIndex], halves: Halves) {
        let Self { spans, places, legs, sources, targets, found, .. } = self;
        let (first_place, first_leg) = (places.len(), legs.len());
        let own = |(slot, &influence)| Place::new(influence, slot);
        places.extend(held.iter().enumerate().map(own));
        // Writing every slot and stepping over the sources' avoids unpredictable branches.
        found.resize(held.len(), 0);
        let mut count = 0;
        for (slot, &influence) in held.iter().enumerate() {
            found[count] = slot;
            count += usize::from(plan.is_source[influence.get()]);
        }
        for half in [0, 1].into_iter().filter(|&half| halves.has(half)) {
            let mut next_source = sources.len();
            for &slot in &found[..count] {
                let route_of = |half: usize| plan.route_of[half][held[slot].get()];
                let Some(route) = route_of(half) else { continue };
                let is_shared = halves.has(1 - half) && route_of(1 - half).is_some();
                sources.push(Source { slot: slot as u16, route, is_shared });
            }
            sources[next_source..].sort_by_key(|source| source.route);
            for leg in sources[next_source..].chunk_by(|a, b| a.route == b.route) {
                let first_target = targets.len();
                for &influence in &plan.halves[half].routes[usize::from(leg[0].route)].targets {
                    targets.push(place_of(influence, places, first_place));
                }
                let sources = next_source..next_source + leg.len();
                next_source = sources.end;
                legs.push(Leg { half, sources, targets: first_target..targets.len() });
            }
        }
        spans.push([first_place..places.len(), first_leg..legs.len()]);
    }
}
