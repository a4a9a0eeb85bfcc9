//! A short cut for the commonest row: short, over the cap, and with nothing close to a tie.
//!
//! Ranking all weights against each other takes more comparisons than sorting, but they have no
//! branches and run several at a time.

use wide::f32x4;

use super::TIE;
use crate::{InfluenceIndex, Row};

/// Ranks are compared in single precision, whose error on weights up to `LARGEST` is well within
/// this. Anything closer is left to the exact rules.
const MARGIN: f32 = 2.0 * TIE as f32;
const LARGEST: f64 = 2.0;

/// The weights that stay, not yet normalised.
pub(super) struct Winners<const CAP: usize> {
    pub influences: [InfluenceIndex; CAP],
    pub values: [f64; CAP],
    /// Of the whole row.
    pub sum: f64,
}

/// The `CAP` largest of a row of positive weights, if they stand clear of the rest.
#[inline(always)]
pub(super) fn winners<const CAP: usize>(row: Row) -> Option<Winners<CAP>> {
    match row.values.len() {
        5 => ranked::<5, 2, CAP>(row),
        6 => ranked::<6, 2, CAP>(row),
        7 => ranked::<7, 2, CAP>(row),
        8 => ranked::<8, 2, CAP>(row),
        9 => ranked::<9, 3, CAP>(row),
        10 => ranked::<10, 3, CAP>(row),
        11 => ranked::<11, 3, CAP>(row),
        12 => ranked::<12, 3, CAP>(row),
        _ => None,
    }
}

/// `QUADS` is how many groups of four hold `LENGTH` weights.
#[inline(always)]
fn ranked<const LENGTH: usize, const QUADS: usize, const CAP: usize>(
    row: Row,
) -> Option<Winners<CAP>> {
    let (values, influences) =
        (row.values.first_chunk::<LENGTH>()?, row.influences.first_chunk::<LENGTH>()?);
    let rough = |slot: usize| values.get(slot).map_or(0.0, |&value| value as f32);
    let (mut kept, mut positive) = (0, 0);
    for quad in 0..QUADS {
        let own = f32x4::from_array([0, 1, 2, 3].map(|lane| rough(quad * 4 + lane)));
        let lowered = own - MARGIN;
        let rivals =
            (0..LENGTH).map(|slot| f32x4::splat(rough(slot)).simd_ge(lowered) & f32x4::ONE);
        let rivals = rivals.reduce(|all, more| all + more)?;
        kept |= rivals.simd_le(f32x4::splat(CAP as f32)).to_bitmask() << (quad * 4);
        positive |= own.simd_gt(f32x4::ZERO).to_bitmask() << (quad * 4);
    }
    let sum: f64 = values.iter().sum();
    if LENGTH <= CAP || positive != (1 << LENGTH) - 1 || sum > LARGEST {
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
