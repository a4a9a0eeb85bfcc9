//! The points and faces of several skins as one surface, so that a question about space or
//! adjacency can reach from one mesh into another.

mod half_edges;
mod seams;
mod shells;
mod symmetry_walk;

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use half_edges::{HalfEdges, Twin};
pub use seams::Seams;
pub use symmetry_walk::TopologicalMirror;

use crate::blocks::{find_all, in_blocks};
use crate::spatial::BoxTree;
use crate::{Character, Mesh, PointIndex, Position, Skin};

/// How many points at one position are compared with each other. It keeps a mesh that has
/// collapsed to a point from taking quadratic time.
pub const MOST_COINCIDENT: usize = 32;

/// Where one skin lies in a [`Surface`].
#[derive(Clone, Debug)]
pub struct Part {
    /// A position in [`Character::skins`].
    pub skin: usize,
    pub points: Range<u32>,
    /// Empty when the faces are not known.
    pub faces: Range<usize>,
}

type Piece<'a> = (Cow<'a, [Position]>, Option<&'a Mesh>);

/// Points and faces are numbered through all the parts.
pub struct Surface<'a> {
    pub parts: Vec<Part>,
    pub points: Cow<'a, [Position]>,
    pub tree: BoxTree,
    /// Where a format splits vertices at seams, these faces use the first of the copies.
    pub half_edges: HalfEdges<'a>,
    /// For each point, the first of its copies. Empty when no part is split at seams.
    welded: Vec<u32>,
}

impl<'a> Surface<'a> {
    /// The surface of those `skins`, given in ascending order, whose points or faces are
    /// known. Points that are not known are NaN, which leaves them out of the tree.
    pub fn new(character: &'a Character, skins: impl IntoIterator<Item = usize>) -> Self {
        Self::of(skins.into_iter().map(|skin| (skin, &character.skins[skin])))
    }

    /// As [`Self::new`], given each skin beside its number.
    pub(crate) fn of(skins: impl IntoIterator<Item = (usize, &'a Skin)>) -> Self {
        let mut parts: Vec<Part> = Vec::new();
        let mut pieces: Vec<Piece> = Vec::new();
        for (skin, Skin { points, mesh, weights, .. }) in skins {
            let mesh = mesh.as_ref().ok();
            let points = match (points, mesh) {
                (Ok(points), _) => Cow::Borrowed(points.as_slice()),
                (Err(_), Some(_)) => Cow::Owned(vec![[f64::NAN; 3].into(); weights.len()]),
                (Err(_), None) => continue,
            };
            let (point, face) =
                parts.last().map_or((0, 0), |last| (last.points.end, last.faces.end));
            let faces = face..face + mesh.map_or(0, Mesh::face_count);
            parts.push(Part { skin, points: point..point + points.len() as u32, faces });
            pieces.push((points, mesh));
        }
        let points = match &pieces[..] {
            [(points, _)] => points.clone(),
            _ => pieces.iter().flat_map(|piece| piece.0.iter()).copied().collect(),
        };
        let (tree, (half_edges, welded)) = rayon::join(
            || BoxTree::of_points(&points),
            || {
                let welded = weld(&parts, &pieces);
                (HalfEdges::new(join_faces(&parts, &pieces, &welded), points.len()), welded)
            },
        );
        Self { parts, points, tree, half_edges, welded }
    }

    pub fn part_of_skin(&self, skin: usize) -> Option<&Part> {
        self.parts
            .binary_search_by_key(&skin, |part| part.skin)
            .ok()
            .map(|index| &self.parts[index])
    }

    /// The part that holds a point, and the point's number in its own skin.
    #[inline]
    pub fn locate(&self, point: u32) -> (&Part, PointIndex) {
        let part = &self.parts[self.parts.partition_point(|part| part.points.end <= point)];
        (part, PointIndex(point - part.points.start))
    }

    #[inline]
    pub fn position(&self, point: u32) -> &Position {
        &self.points[point as usize]
    }

    /// The point that stands for this one in the faces: itself, unless it is a copy at a seam.
    #[inline]
    pub fn welded(&self, point: u32) -> u32 {
        self.welded.get(point as usize).copied().unwrap_or(point)
    }

    /// The points of a part for which `find` gives something, by their numbers in the skin,
    /// ascending. Each thread lends it working space of type `S`.
    pub fn find_points<S: Default, T: Copy + Send>(
        &self,
        part: &Part,
        find: impl Fn(&mut S, u32, &Position) -> Option<T> + Sync,
    ) -> Vec<(u32, T)> {
        let items = self.tree.items();
        // In the tree's order each query follows much the same branches as the last.
        let by_tree = items.len() == self.points.len() && part.points.len() * 4 >= items.len();
        let blocks = in_blocks(if by_tree { items.len() } else { part.points.len() }, |span| {
            let mut scratch = S::default();
            let visit = |index: usize| {
                let (point, position) = if by_tree {
                    (items[index].id, &items[index].position)
                } else {
                    let point = part.points.start + index as u32;
                    (point, self.position(point))
                };
                let found =
                    part.points.contains(&point).then(|| find(&mut scratch, point, position));
                Some((point.wrapping_sub(part.points.start), found??))
            };
            span.filter_map(visit).collect::<Vec<_>>()
        });
        let mut found = blocks.concat();
        found.par_sort_unstable_by_key(|each| each.0);
        found
    }

    /// As [`Self::find_points`], for the points that pass `test`.
    pub fn points_where(
        &self,
        part: &Part,
        test: impl Fn(u32, &Position) -> bool + Sync,
    ) -> Vec<u32> {
        let found =
            self.find_points(part, |(), point, position| test(point, position).then_some(()));
        found.into_iter().map(|each| each.0).collect()
    }

    /// For each point, whether it is an end of an edge that has only one face.
    pub fn open_borders(&self) -> Vec<bool> {
        let mut is_border = vec![false; self.points.len()];
        for corner in self.half_edges.corners_where(|twin| twin == Twin::Border) {
            self.half_edges.ends(corner).iter().for_each(|&point| is_border[point as usize] = true);
        }
        (0..is_border.len() as u32).map(|point| is_border[self.welded(point) as usize]).collect()
    }

    /// The points where a gap could open, ascending: those on a border, and copies at a seam.
    fn border_points(&self) -> Vec<u32> {
        let mut is_border = self.open_borders();
        for (point, &first) in
            self.welded.iter().enumerate().filter(|each| each.0 != *each.1 as usize)
        {
            is_border[point] = true;
            is_border[first as usize] = true;
        }
        find_all(is_border.len(), |point| is_border[point])
    }
}

fn weld(parts: &[Part], pieces: &[Piece]) -> Vec<u32> {
    let is_split = |mesh: &Option<&Mesh>| mesh.is_some_and(|mesh| mesh.split_at_seams);
    if !pieces.iter().any(|piece| is_split(&piece.1)) {
        return Vec::new();
    }
    let mut welded = Vec::new();
    for (part, (points, mesh)) in parts.iter().zip(pieces) {
        if !is_split(mesh) {
            welded.extend(part.points.clone());
            continue;
        }
        let mut firsts = FxHashMap::with_capacity_and_hasher(points.len(), Default::default());
        // Adding 0 turns -0 into 0, so that equal positions have equal bits.
        let bits =
            |point: &Position| [point.x, point.y, point.z].map(|value| (value + 0.0).to_bits());
        welded.extend(
            part.points
                .clone()
                .zip(points.iter())
                .map(|(id, point)| *firsts.entry(bits(point)).or_insert(id)),
        );
    }
    welded
}

fn join_faces<'a>(parts: &[Part], pieces: &[Piece<'a>], welded: &[u32]) -> Cow<'a, Mesh> {
    if let ([(_, Some(mesh))], []) = (pieces, welded) {
        return Cow::Borrowed(mesh);
    }
    let mut joined = Mesh::default();
    for (part, mesh) in parts.iter().zip(pieces).filter_map(|(part, piece)| Some((part, piece.1?)))
    {
        let base = joined.corners.len() as u32;
        joined.face_offsets.extend(mesh.face_offsets[1..].iter().map(|offset| base + offset));
        let points = mesh.corners.iter().map(|point| part.points.start + point);
        joined
            .corners
            .extend(points.map(|point| welded.get(point as usize).copied().unwrap_or(point)));
    }
    Cow::Owned(joined)
}
