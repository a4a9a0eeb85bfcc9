//! The points that a format repeats along UV and normal seams.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::Part;
use crate::blocks::in_blocks;
use crate::prefetch::prefetched;
use crate::{PointIndex, Position, Skin};

/// Both are empty when no part is split at seams.
#[derive(Default)]
pub(super) struct Copies {
    /// For each point, the first one of its mesh at exactly its position.
    firsts: Vec<u32>,
    /// For each point, whether it comes after that one and has the same weights.
    repeats: Vec<bool>,
    repeat_count: usize,
}

impl Copies {
    pub(super) fn find(parts: &[Part], skins: &[&Skin], points: &[Position]) -> Self {
        let is_split = |skin: &Skin| skin.mesh.as_ref().is_ok_and(|mesh| mesh.split_at_seams);
        if !skins.iter().copied().any(is_split) {
            return Self::default();
        }
        let of_part = |(part, &skin): (&Part, &&Skin)| {
            let own = &points[part.points.start as usize..part.points.end as usize];
            let firsts = if is_split(skin) { weld(own) } else { (0..own.len() as u32).collect() };
            (repeats(skin, &firsts), firsts)
        };
        let found: Vec<_> = parts.par_iter().zip(skins).map(of_part).collect();
        let mut copies = Self::default();
        for (part, (repeats, firsts)) in parts.iter().zip(found) {
            copies.repeat_count += repeats.iter().filter(|&&is_repeat| is_repeat).count();
            copies.repeats.extend(repeats);
            copies.firsts.extend(firsts.into_iter().map(|first| part.points.start + first));
        }
        copies
    }

    #[inline]
    pub(super) fn first(&self, point: u32) -> u32 {
        self.firsts.get(point as usize).copied().unwrap_or(point)
    }

    #[inline]
    pub(super) fn is_repeat(&self, point: u32) -> bool {
        self.repeats.get(point as usize) == Some(&true)
    }

    /// The point that this one repeats, or else itself.
    #[inline]
    pub(super) fn original(&self, point: u32) -> u32 {
        if self.is_repeat(point) { self.first(point) } else { point }
    }

    pub(super) fn repeat_count(&self) -> usize {
        self.repeat_count
    }
}

/// For each point, the first at its position.
fn weld(points: &[Position]) -> Vec<u32> {
    // Adding 0 turns -0 into 0, so that equal positions have equal bits.
    let bits = |at: u32| points[at as usize].coords.map(|value| (value + 0.0).to_bits()).data.0;
    let hash = |at: &u32| FxBuildHasher.hash_one(bits(*at));
    // It holds only numbers, which keeps it small enough for the cache.
    let mut firsts = HashTable::with_capacity(points.len());
    let first = |point: u32| {
        let entry = firsts.entry(hash(&point), |&first| bits(first) == bits(point), hash);
        *entry.or_insert(point).get()
    };
    (0..points.len() as u32).map(first).collect()
}

fn repeats(skin: &Skin, firsts: &[u32]) -> Vec<bool> {
    let row = |point: u32| skin.weights.row(PointIndex(point));
    let in_span = |span: Range<usize>| {
        let points = prefetched(span, |point| row(firsts[point]).prefetch());
        let is_repeat = |point: usize| {
            firsts[point] as usize != point && row(firsts[point]) == row(point as u32)
        };
        points.map(is_repeat).collect::<Vec<_>>()
    };
    in_blocks(firsts.len(), in_span).concat()
}
