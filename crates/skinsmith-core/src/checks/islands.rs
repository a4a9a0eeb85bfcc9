//! Small patches of a mesh that have weight on a joint which the vertices around them lack.
//!
//! Each vertex is compared with just one neighbour that comes before it. No island can be without a
//! vertex whose earlier neighbour lies outside it, or that has none, so only those start a search.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::blocks::{BLOCK, find_all};
use crate::surface::{MOST_COINCIDENT, Part, Surface, Twin};
use crate::{InfluenceIndex, PointIndex, Row, Skin};

/// A vertex lacks a joint on which it has less than this...
const FAINT: f64 = 0.002;
/// ...or, beside a weight of at least `CLEAR`, less than this.
const FAINT_BESIDE_CLEAR: f64 = 0.01;
const CLEAR: f64 = 0.04;
/// A small island has at most one in this many of the mesh's vertices, within these bounds.
const SMALL: (usize, [usize; 2]) = (100, [24, 500]);
/// The same for any island, such as a dab of a brush leaves.
const LARGE: (usize, [usize; 2]) = (10, [24, 1000]);

/// Points are numbered as in the skin. Repeats at seams are left out.
pub(super) struct Island {
    pub influence: InfluenceIndex,
    pub points: Vec<u32>,
    /// The weighted points around it. A whole shell has none, and is no island.
    pub shore: Vec<u32>,
    pub is_large: bool,
}

fn most_points(part: &Part, (one_in, [least, most]): (usize, [usize; 2])) -> usize {
    (part.points.len() / one_in).clamp(least, most)
}

/// Islands may overlap, or come twice.
pub(super) fn find(surface: &Surface, part: &Part, skin: &Skin) -> Vec<Island> {
    let (edges, start) = (&surface.half_edges, part.points.start);
    let mut points = find_all(skin.weights.len().min(part.points.len()), |point| {
        !surface.is_repeat(start + point as u32)
    });
    // Neighbours then share a block however the points are numbered, and what one search has shown
    // to be mainland stops the next.
    points.par_sort_by_key(|point| edges.rank_of_point(surface.welded(start + point)));
    let in_block = |search: &mut Search, points: &[u32]| {
        search.found.clear();
        for &point in points {
            let rank = edges.rank_of_point(start + point);
            let is_earlier = |other: &u32| edges.rank_of_point(*other) < rank;
            let earlier = edges.neighbours(start + point).find(is_earlier);
            let beside = earlier.map(|other| search.row(other - start));
            for (influence, weight) in search.row(point).entries().filter(|it| it.1 >= FAINT) {
                let floor = if weight >= CLEAR { FAINT_BESIDE_CLEAR } else { FAINT };
                if beside.is_none_or(|row| row.weight(influence) < floor) {
                    search.spread(point, influence, floor);
                }
            }
        }
        std::mem::take(&mut search.islands)
    };
    let blocks = points.par_chunks(BLOCK).map_init(|| Search::new(surface, part, skin), in_block);
    blocks.flatten_iter().collect()
}

struct Search<'a> {
    surface: &'a Surface<'a>,
    part: &'a Part,
    skin: &'a Skin,
    most: usize,
    islands: Vec<Island>,
    /// The highest floor at which a weight is known to be on no island.
    mainland: FxHashMap<(u32, InfluenceIndex), f64>,
    /// The weights that are on `islands`, each with the bits of its floor.
    found: FxHashSet<(u32, InfluenceIndex, u64)>,
    /// By point: whether it is in `points`.
    is_seen: Vec<bool>,
    points: Vec<u32>,
    shore: Vec<u32>,
}

impl<'a> Search<'a> {
    fn new(surface: &'a Surface<'a>, part: &'a Part, skin: &'a Skin) -> Self {
        Self {
            surface,
            part,
            skin,
            most: most_points(part, LARGE),
            islands: Vec::new(),
            mainland: FxHashMap::default(),
            found: FxHashSet::default(),
            is_seen: vec![false; part.points.len()],
            points: Vec::new(),
            shore: Vec::new(),
        }
    }

    fn row(&self, point: u32) -> Row<'a> {
        self.skin.weights.row(PointIndex(point))
    }

    fn spread(&mut self, seed: u32, influence: InfluenceIndex, floor: f64) {
        if self.found.contains(&(seed, influence, floor.to_bits())) {
            return;
        }
        if self.is_enclosed(seed, influence, floor) && !self.shore.is_empty() {
            self.found.extend(self.points.iter().map(|&it| (it, influence, floor.to_bits())));
            let (points, shore) = (self.points.clone(), self.shore.clone());
            let is_large = points.len() > most_points(self.part, SMALL);
            self.islands.push(Island { influence, points, shore, is_large });
        } else {
            for &point in &self.points {
                let known = self.mainland.entry((point, influence)).or_default();
                *known = known.max(floor);
            }
        }
    }

    /// Fills `points` and `shore`, until it is plain that the patch is a large one.
    fn is_enclosed(&mut self, seed: u32, influence: InfluenceIndex, floor: f64) -> bool {
        let (surface, start) = (self.surface, self.part.points.start);
        self.points.drain(..).for_each(|point| self.is_seen[point as usize] = false);
        self.shore.clear();
        self.points.push(seed);
        self.is_seen[seed as usize] = true;
        let mut next = 0;
        while let Some(&point) = self.points.get(next) {
            next += 1;
            let around = surface.half_edges.neighbours(surface.welded(start + point));
            let across = self.across_border(start + point).into_iter().map(|it| (it, false));
            for (other, is_joined) in around.map(|it| (it, true)).chain(across) {
                let other = other - start;
                if self.is_seen[other as usize] {
                    continue;
                }
                let row = self.row(other);
                if row.weight(influence) < floor || !row.is_usable() {
                    self.shore.extend((is_joined && row.is_usable()).then_some(other));
                } else {
                    let known = self.mainland.get(&(other, influence));
                    if self.points.len() == self.most || known.is_some_and(|&it| it >= floor) {
                        return false;
                    }
                    self.points.push(other);
                    self.is_seen[other as usize] = true;
                }
            }
        }
        true
    }

    /// The mesh's points at a border point's place. A mesh that came through glTF keeps its splits.
    fn across_border(&self, point: u32) -> Vec<u32> {
        let (surface, mut found) = (self.surface, Vec::new());
        let is_open = |&spoke: &u32| surface.half_edges.twin(spoke) == Twin::Border;
        if self.skin.mesh.as_ref().is_ok_and(|mesh| !mesh.split_at_seams)
            && surface.half_edges.spokes(point).iter().any(is_open)
        {
            surface.tree.gather(surface.position(point), 0.0, MOST_COINCIDENT, &mut found);
            found.retain(|other| self.part.points.contains(other));
        }
        found
    }
}
