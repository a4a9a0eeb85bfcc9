//! A short cut for the commonest row: short, over the cap, and with nothing close to a tie.
//!
//! Ranking all weights against each other takes more comparisons than sorting, but they have no
//! branches and run eight at a time.

use wide::{f32x8, i16x8};

use super::{Prune, Pruned, TIE};
use crate::edit_writer::EditWriter;
use crate::{InfluenceIndex, PointIndex, Row};

/// Ranks are compared in whole steps of a weight. Those within one step, which is far more than a
/// tie, are left to the exact rules.
const STEPS: f32 = 30_000.0;
const _: () = assert!(1.0 / STEPS as f64 > 10.0 * TIE);
/// So that counting steps can't overflow.
const LARGEST_SUM: f64 = 2.0;

/// Prunes `points` exactly as the full rules would with no lock, up to the first one that needs
/// those rules. It returns that one.
#[inline(never)]
pub(super) fn prune_while_clear<const CAP: usize>(
    request: &Prune,
    points: &mut impl Iterator<Item = PointIndex>,
    writer: &mut EditWriter,
    result: &mut Pruned,
) -> Option<PointIndex> {
    let (weights, min_weight) = (&*request.skin.weights, request.min_weight);
    for point in points {
        let row = weights.row(point);
        let Some(Winners { influences, values, sum }) = winners::<CAP>(row) else {
            return Some(point);
        };
        if min_weight > 0.0 && values.iter().any(|&value| value < min_weight * sum.max(1.0)) {
            return Some(point);
        }
        let kept_sum: f64 = values.iter().sum();
        let values = values.map(|value| value / kept_sum);
        writer.push(point, Row { influences: &influences, values: &values });
        result.note_loss((sum - kept_sum) / sum, point);
        result.were_over_cap += 1;
        result.most_before = result.most_before.max(row.values.len());
        result.most_after = result.most_after.max(CAP);
    }
    None
}

/// The weights that stay, not yet normalised.
struct Winners<const CAP: usize> {
    influences: [InfluenceIndex; CAP],
    values: [f64; CAP],
    /// Of the whole row.
    sum: f64,
}

/// The `CAP` largest of a row of positive weights, if they stand clear of the rest.
#[inline(always)]
fn winners<const CAP: usize>(row: Row) -> Option<Winners<CAP>> {
    match row.values.len() {
        length if length <= CAP => None,
        5 => ranked::<5, 1, CAP>(row),
        6 => ranked::<6, 1, CAP>(row),
        7 => ranked::<7, 1, CAP>(row),
        8 => ranked::<8, 1, CAP>(row),
        9 => ranked::<9, 2, CAP>(row),
        10 => ranked::<10, 2, CAP>(row),
        11 => ranked::<11, 2, CAP>(row),
        12 => ranked::<12, 2, CAP>(row),
        _ => None,
    }
}

/// `GROUPS` is how many groups of eight hold `LENGTH` weights.
#[inline(always)]
fn ranked<const LENGTH: usize, const GROUPS: usize, const CAP: usize>(
    row: Row,
) -> Option<Winners<CAP>> {
    let (values, influences) =
        (row.values.first_chunk::<LENGTH>()?, row.influences.first_chunk::<LENGTH>()?);
    let rough = |slot: usize| values.get(slot).map_or(0.0, |&value| value as f32);
    let (mut kept, mut positive) = (0, 0);
    let steps: [i16x8; GROUPS] = std::array::from_fn(|group| {
        let own = f32x8::from_array(std::array::from_fn(|lane| rough(group * 8 + lane)));
        positive |= own.simd_gt(f32x8::ZERO).to_bitmask() << (group * 8);
        i16x8::from_i32x8_saturate((own * STEPS).fast_trunc_int())
    });
    for (group, &own) in steps.iter().enumerate() {
        // A comparison that holds gives -1, and each weight is its own rival.
        let rival =
            |slot: usize| i16x8::splat(steps[slot / 8].as_array()[slot % 8]).simd_gt(own - 2);
        let rivals = (0..LENGTH).map(rival).reduce(|all, more| all + more)?;
        kept |= rivals.simd_gt(i16x8::splat(-1 - CAP as i16)).to_bitmask() << (group * 8);
    }
    let sum: f64 = values.iter().sum();
    if positive != (1 << LENGTH) - 1 || sum > LARGEST_SUM {
        return None;
    }
    let mut winners = Winners { influences: [InfluenceIndex(0); CAP], values: [0.0; CAP], sum };
    for place in 0..CAP {
        // With a tie at the cap there are too few bits, and the slot is then out of range.
        let slot = kept.trailing_zeros() as usize;
        (winners.influences[place], winners.values[place]) = (*influences.get(slot)?, values[slot]);
        kept &= kept - 1;
    }
    Some(winners)
}
