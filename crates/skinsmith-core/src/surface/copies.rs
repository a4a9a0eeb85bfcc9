//! The points that a format repeats along UV and normal seams.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::Part;
use crate::{PointIndex, Position, Skin};

/// Both are empty when no part is split at seams.
#[derive(Clone, Default)]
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
pub(crate) fn weld(points: &[Position]) -> Vec<u32> {
    // Adding 0 turns -0 into 0, so that equal positions have equal bits.
    let bits = |point: &Position| [point.x, point.y, point.z].map(|it| (it + 0.0).to_bits());
    let hash = |&point: &u32| FxBuildHasher.hash_one(bits(&points[point as usize]));
    // A map would hold each position again, at eight times the memory.
    let mut firsts = HashTable::with_capacity(points.len());
    let first = |point: u32| {
        let is_here = |&other: &u32| bits(&points[other as usize]) == bits(&points[point as usize]);
        *firsts.entry(hash(&point), is_here, hash).or_insert(point).get()
    };
    (0..points.len() as u32).map(first).collect()
}

fn repeats(skin: &Skin, firsts: &[u32]) -> Vec<bool> {
    let row = |point: usize| skin.weights.row(PointIndex::new(point));
    let is_repeat = |(point, &first): (usize, &u32)| {
        first as usize != point && row(first as usize) == row(point)
    };
    firsts.par_iter().enumerate().map(is_repeat).collect()
}
