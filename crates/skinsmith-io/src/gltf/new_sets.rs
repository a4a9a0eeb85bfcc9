//! A part's JOINTS and WEIGHTS after an edit, in as few sets as will hold them.

use std::ops::Range;

use skinsmith_core::base::blocks::in_blocks;
use skinsmith_core::{InfluenceIndex, Row};

use super::accessor::Component;
use super::sets::{SLOTS_PER_SET, SUM_TOLERANCE, Sets, Slot};

/// A new row whose sum is this close to 1 is meant to be 1. Merging weights narrows glTF's
/// tolerance, so a sum that passed before may not pass as it is.
const NEARLY_ONE: f64 = 1e-5;

/// One attribute, ready for a buffer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Encoded {
    pub(super) component: Component,
    pub(super) normalized: bool,
    pub(super) bytes: Vec<u8>,
}

/// How a skin's list of joints changes.
#[derive(Default)]
pub(super) struct Numbering<'a> {
    /// How long it is now.
    pub(super) length: usize,
    pub(super) added: usize,
    pub(super) removed: &'a [InfluenceIndex],
    pub(super) neutral_bone: Option<u16>,
    /// Whether a stored number means another joint afterwards.
    pub(super) shifts: bool,
}

impl Numbering<'_> {
    /// A stray weight must stay beyond the list, or an added joint would get it.
    fn after_adding(&self, stored: u16) -> u16 {
        let is_listed = usize::from(stored) < self.length;
        if is_listed { stored } else { stored.saturating_add(self.added as u16) }
    }

    fn after_removing(&self, joint: u16) -> u16 {
        match self.removed.binary_search(&InfluenceIndex(joint)) {
            Ok(_) => 0,
            Err(removed_before) => joint - removed_before as u16,
        }
    }
}

/// Some consecutive vertices: by set, and then by vertex. Unused slots come last, and are zero.
struct Block {
    vertices: usize,
    joints: Vec<Vec<[u16; SLOTS_PER_SET]>>,
    weights: Vec<Vec<[f32; SLOTS_PER_SET]>>,
}

/// The JOINTS and the WEIGHTS of each set. `new_rows` gives those of a span of the skin's points,
/// each with its point. Of two for one point, the later counts.
pub(super) fn encode<'a, Rows: Iterator<Item = (usize, Row<'a>)>>(
    old: &Sets<'_>,
    numbering: &Numbering<'_>,
    new_rows: impl Fn(Range<usize>) -> Rows + Sync,
) -> Vec<[Encoded; 2]> {
    let blocks = in_blocks(old.points.len(), |span| {
        let start = old.points.start + span.start;
        let rows = new_rows(start..start + span.len()).map(|(point, row)| (point - start, row));
        Block::new(old, span, numbering, rows)
    });
    let joints = blocks.iter().flat_map(|block| &block.joints);
    let fit_bytes = joints.flat_map(|set| set.as_flattened()).all(|&it| it <= u8::MAX.into());
    let joint_component = if fit_bytes { old.joint_component } else { Component::U16 };
    let of_set = |set: usize| {
        let joints = blocks.iter().map(|block| (block.vertices, block.joints.get(set)));
        let weights = blocks.iter().map(|block| (block.vertices, block.weights.get(set)));
        let quantised = old.weight_component != Component::F32;
        [
            Encoded::new(joints, joint_component, false),
            Encoded::new(weights, old.weight_component, quantised),
        ]
    };
    let set_count = blocks.iter().map(|block| block.joints.len()).fold(1, usize::max);
    (0..set_count).map(of_set).collect()
}

impl Block {
    fn new<'a>(
        old: &Sets<'_>,
        span: Range<usize>,
        numbering: &Numbering<'_>,
        rows: impl Iterator<Item = (usize, Row<'a>)>,
    ) -> Self {
        let mut block = Self { vertices: span.len(), joints: Vec::new(), weights: Vec::new() };
        let (mut new_rows, mut slots) = (vec![None; span.len()], Vec::new());
        rows.for_each(|(at, row)| new_rows[at] = Some(row));
        for (at, new_row) in new_rows.into_iter().enumerate() {
            slots.clear();
            if let Some(row) = new_row {
                push_stored(row, old.weight_component, &mut slots);
                let neutral_bone = numbering.neutral_bone.filter(|_| slots.is_empty());
                slots.extend(neutral_bone.map(|joint| (joint, old.weight_component.one() as f32)));
            } else {
                old.each_slot(span.start + at, |(joint, weight)| {
                    if weight != 0.0 {
                        slots.push((numbering.after_adding(joint), weight));
                    }
                });
            }
            for (set, slots) in slots.chunks(SLOTS_PER_SET).enumerate() {
                if set == block.joints.len() {
                    block.joints.push(vec![[0; SLOTS_PER_SET]; span.len()]);
                    block.weights.push(vec![[0.0; SLOTS_PER_SET]; span.len()]);
                }
                let places = block.joints[set][at].iter_mut().zip(&mut block.weights[set][at]);
                for ((joint, weight), slot) in places.zip(slots) {
                    (*joint, *weight) = (numbering.after_removing(slot.0), slot.1);
                }
            }
        }
        block
    }
}

impl Encoded {
    /// Each block has a number of vertices, and their values unless all are zero.
    fn new<'a, T: Copy + Into<f32> + 'a>(
        blocks: impl Iterator<Item = (usize, Option<&'a Vec<[T; SLOTS_PER_SET]>>)> + Clone,
        component: Component,
        normalized: bool,
    ) -> Self {
        let size = |vertices: usize| vertices * SLOTS_PER_SET * component.size();
        let mut bytes = Vec::with_capacity(blocks.clone().map(|block| size(block.0)).sum());
        for (vertices, values) in blocks {
            let end = bytes.len() + size(vertices);
            let values = values.map_or(&[][..], |it| it.as_flattened()).iter().map(|&it| it.into());
            match component {
                Component::U8 => bytes.extend(values.map(|it: f32| it as u8)),
                Component::U16 => bytes.extend(values.flat_map(|it| (it as u16).to_le_bytes())),
                _ => bytes.extend(values.flat_map(f32::to_le_bytes)),
            }
            bytes.resize(end, 0);
        }
        Self { component, normalized, bytes }
    }
}

/// Appends a row as it is to be stored: largest first, since some engines read only one set.
fn push_stored(row: Row<'_>, component: Component, slots: &mut Vec<Slot>) {
    let start = slots.len();
    if component == Component::F32 {
        let sum = row.sum();
        let scale = if (sum - 1.0).abs() < NEARLY_ONE && !is_storable(row) { sum } else { 1.0 };
        slots.extend(row.entries().map(|(joint, weight)| (joint.0, (weight / scale) as f32)));
    } else {
        push_quantised(row, component.one(), slots);
    }
    slots[start..].sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    while slots.len() > start && slots[slots.len() - 1].1 == 0.0 {
        slots.pop();
    }
}

/// Whether the row is valid floats as it is, as one that comes back from a saved file will be.
fn is_storable(row: Row<'_>) -> bool {
    let mut floats: Vec<f32> = Vec::new();
    for (_, weight) in row.positive() {
        if f64::from(weight as f32) != weight {
            return false;
        }
        floats.push(weight as f32);
    }
    floats.sort_by(|a, b| b.total_cmp(a));
    (f64::from(floats.iter().sum::<f32>()) - 1.0).abs() <= SUM_TOLERANCE * floats.len() as f64
}

/// Whole numbers that add up to exactly `total`, by the largest remainder method.
fn push_quantised(row: Row<'_>, total: f64, slots: &mut Vec<Slot>) {
    let start = slots.len();
    let sum: f64 = row.positive().map(|entry| entry.1).sum();
    let exact = |weight: f64| weight / sum * total;
    slots.extend(row.positive().map(|(joint, weight)| (joint.0, exact(weight).fract() as f32)));
    let new = &mut slots[start..];
    new.sort_by(|a, b| b.1.total_cmp(&a.1));
    let spare = total - row.positive().map(|entry| exact(entry.1).floor()).sum::<f64>();
    for (rank, slot) in new.iter_mut().enumerate() {
        let whole = exact(row.weight(InfluenceIndex(slot.0))).floor();
        slot.1 = (whole + f64::from((rank as f64) < spare)) as f32;
    }
}

#[cfg(test)]
mod tests {
    use skinsmith_core::{PointIndex, Weights};

    use super::super::sets::sums_to_one;
    use super::*;

    fn stored(values: &[f64], component: Component) -> Vec<Slot> {
        let row: Vec<(u16, f64)> = (0..).zip(values.iter().copied()).collect();
        let mut slots = Vec::new();
        push_stored(Weights::from_rows([row]).row(PointIndex(0)), component, &mut slots);
        slots
    }

    #[test]
    fn quantised_weights_meet_their_total() {
        assert_eq!(stored(&[0.5, 0.5], Component::U8), [(0, 128.0), (1, 127.0)]);
        let four = stored(&[0.1, 0.1, 0.1, 0.7], Component::U8);
        assert_eq!(four.iter().map(|slot| slot.1).sum::<f32>(), 255.0);
    }

    #[test]
    fn any_normalised_row_is_stored_within_one_step_and_obeys_the_sum_rule() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..3000 {
            let mut values: Vec<f64> =
                (0..random.usize(1..14)).map(|_| random.f64().powi(4)).collect();
            let sum: f64 = values.iter().sum();
            values.iter_mut().for_each(|value| *value /= sum);
            for component in [Component::U8, Component::U16, Component::F32] {
                let (joints, weights): (Vec<_>, Vec<_>) =
                    stored(&values, component).into_iter().unzip();
                let step = if component == Component::F32 { 1e-7 } else { 1.0 };
                for (&joint, &weight) in joints.iter().zip(&weights) {
                    let exact = values[usize::from(joint)] * component.one();
                    assert!(weight > 0.0 && (f64::from(weight) - exact).abs() < step);
                }
                let (sum, used) = (weights.iter().sum(), weights.len() as u32);
                assert!(sums_to_one(sum, used, component, 0.0), "{values:?} as {component:?}");
            }
        }
    }
}
