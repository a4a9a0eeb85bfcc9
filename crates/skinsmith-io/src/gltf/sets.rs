//! The JOINTS and WEIGHTS attributes of a part, and glTF's rules for them.

use std::ops::Range;
use std::sync::Arc;

use skinsmith_core::base::blocks::in_blocks;
use skinsmith_core::{Entry, InfluenceIndex, PointIndex, Skin, StrayWeight, Weights};

use super::accessor::{Component, Elements, damaged};
use super::draco;
use super::primitive::Part;
use super::source::Source;
use crate::Problem;

pub(super) const SLOTS_PER_SET: usize = 4;
/// How far a sum of floats may be from 1, for each weight that isn't zero.
pub(super) const SUM_TOLERANCE: f64 = 2e-7;

/// A joint's number and its weight, which is a whole number unless the component is a float.
pub(super) type Slot = (u16, f32);

/// A part's sets, where they lie in the file.
pub(super) struct Sets<'a> {
    stored: Vec<[Elements<'a, SLOTS_PER_SET>; 2]>,
    pub(super) points: Range<usize>,
    pub(super) joint_component: Component,
    pub(super) weight_component: Component,
    /// What Draco rounded float weights to, each by itself. Otherwise 0.
    rounding: f64,
}

/// The weights of some vertices, and those that break glTF's rules.
struct Decoded {
    weights: Weights,
    strays: Vec<StrayWeight>,
    faults: Vec<PointIndex>,
}

impl<'a> Sets<'a> {
    pub(super) fn new(source: &'a Source, part: &Part) -> Result<Self, Problem> {
        use Component::{F32, U8, U16};
        let mut stored = Vec::new();
        for &[joints_at, weights_at] in &part.sets {
            let joints = part.attribute::<SLOTS_PER_SET>(source, joints_at)?;
            let weights = part.attribute::<SLOTS_PER_SET>(source, weights_at)?;
            // Float joints are not allowed, but old exporters wrote them and engines read them.
            if !matches!(joints.component, U8 | U16 | F32) {
                return Err(damaged(joints_at, "has the wrong type for joints"));
            }
            if !matches!(weights.component, U8 | U16 | F32) {
                return Err(damaged(weights_at, "has the wrong type for weights"));
            }
            stored.push([joints, weights]);
        }
        let weight_component = [U8, U16]
            .into_iter()
            .find(|&kind| !stored.is_empty() && stored.iter().all(|set| set[1].component == kind))
            .unwrap_or(F32);
        let joint_component =
            if stored.iter().all(|set| set[0].component == U8) { U8 } else { U16 };
        let rounded = part.sets.iter().zip(&stored).filter(|set| source.draco.holds(set.0[1]));
        let grids = rounded.map(|(_, set)| draco::grid(&Vec::from_iter(set[1].iter())));
        let rounding = grids.map(|(step, range)| step * range).fold(0.0, f64::max);
        let points = part.points.clone();
        Ok(Self { stored, points, joint_component, weight_component, rounding })
    }

    /// Visits all of a vertex's slots, used or not.
    #[inline(always)]
    pub(super) fn each_slot(&self, vertex: usize, mut visit: impl FnMut(Slot)) {
        for [joints, weights] in &self.stored {
            let (joints, mut values) = (joints.whole(vertex), weights.floats(vertex));
            if weights.component != self.weight_component {
                values = values.map(|value| value / weights.component.one() as f32);
            }
            for (joint, value) in joints.into_iter().zip(values) {
                visit((joint.min(u16::MAX.into()) as u16, value));
            }
        }
    }

    /// Gives the skin the weights of all its parts, and notes the vertices that break glTF's rules.
    pub(super) fn fill(parts: &[Self], skin: &mut Skin, neutral_bone: Option<u16>) {
        let joint_count = skin.influences.len();
        let mut blocks = Vec::new();
        for sets in parts {
            if sets.weight_component != Component::F32 {
                skin.weight_step = skin.weight_step.max(1.0 / sets.weight_component.one());
            }
            skin.weight_step = skin.weight_step.max(sets.rounding);
            let decode = |vertices| sets.decode(vertices, joint_count, neutral_bone);
            blocks.extend(in_blocks(sets.points.len(), decode));
        }
        let total = |count: fn(&Weights) -> usize| blocks.iter().map(|it| count(&it.weights)).sum();
        let mut weights = Weights::with_capacity(total(Weights::len), total(Weights::entry_count));
        let faults = skin.format_sum_faults.get_or_insert_default();
        for block in blocks {
            weights.append(&block.weights);
            skin.stray_weights.extend(block.strays);
            faults.extend(block.faults);
        }
        skin.weights = Arc::new(weights);
    }

    /// A vertex that has only the `neutral_bone` has no weight.
    fn decode(
        &self,
        vertices: Range<usize>,
        joint_count: usize,
        neutral_bone: Option<u16>,
    ) -> Decoded {
        let (one, width) = (self.weight_component.one(), self.stored.len() * SLOTS_PER_SET);
        let mut weights = Weights::with_capacity(vertices.len(), vertices.len() * width);
        let (mut strays, mut faults, mut entries) = (Vec::new(), Vec::new(), Vec::<Entry>::new());
        for vertex in vertices {
            let point = PointIndex::new(self.points.start + vertex);
            let (mut sum, mut used) = (0.0, 0);
            entries.clear();
            self.each_slot(vertex, |(joint, stored)| {
                (sum, used) = (sum + stored, used + u32::from(stored != 0.0));
                // Importers look up the joint of an unused slot too.
                if usize::from(joint) >= joint_count {
                    let value = f64::from(stored) / one;
                    strays.push(StrayWeight { point, slot: joint.into(), value });
                } else if stored != 0.0 {
                    entries.push((InfluenceIndex(joint), f64::from(stored) / one));
                }
            });
            if matches!(entries[..], [(joint, _)] if Some(joint.0) == neutral_bone) {
                entries.clear();
            }
            entries.sort_by_key(|entry| entry.0);
            let before = weights.entry_count();
            weights.push_row(entries.iter().copied());
            let repeats_a_joint = weights.entry_count() - before < entries.len();
            let rounded = self.rounding * width as f64 / 2.0;
            if repeats_a_joint || !sums_to_one(sum, used, self.weight_component, rounded) {
                faults.push(point);
            }
        }
        Decoded { weights, strays, faults }
    }
}

/// A vertex with no weight at all is another kind of fault, so it passes here.
#[inline]
pub(super) fn sums_to_one(sum: f32, used: u32, component: Component, rounded: f64) -> bool {
    let is_float = component == Component::F32;
    let tolerance = if is_float { SUM_TOLERANCE * f64::from(used) + rounded } else { 0.0 };
    used == 0 || (f64::from(sum) - component.one()).abs() <= tolerance
}
