//! The points and faces of several skins as one surface, so that a question about space or
//! adjacency can reach from one mesh into another.

mod copies;
mod half_edges;
mod images;
mod seams;
mod shells;
mod symmetry_walk;

use std::borrow::Cow;
use std::ops::Range;

pub use half_edges::{HalfEdges, Twin};
pub use images::Image;
pub use seams::Seams;
pub use symmetry_walk::TopologicalMirror;

use crate::blocks::{find_all, in_blocks};
use crate::spatial::{BoxTree, Item};
use crate::{Character, Mesh, PointIndex, Position, Skin};
use copies::Copies;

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

/// Points and faces are numbered through all the parts.
pub struct Surface<'a> {
    pub parts: Vec<Part>,
    pub points: Cow<'a, [Position]>,
    /// Of all the points but the [repeats](Self::is_repeat).
    pub tree: BoxTree,
    /// Where a format splits vertices at seams, these faces use the first of the copies.
    pub half_edges: HalfEdges<'a>,
    copies: Copies,
}

impl<'a> Surface<'a> {
    /// The surface of those `skins`, given in ascending order, whose points or faces are
    /// known. Points that are not known are NaN, which leaves them out of the tree.
    pub fn new(character: &'a Character, skins: impl IntoIterator<Item = usize>) -> Self {
        let (parts, skins): (Vec<Part>, Vec<&Skin>) =
            parts(skins.into_iter().map(|skin| (skin, &character.skins[skin]))).unzip();
        let points = match skins[..] {
            [skin] => points_of(skin),
            _ => skins.iter().map(|skin| points_of(skin)).collect::<Vec<_>>().concat().into(),
        };
        let copies = Copies::find(&parts, &skins, &points);
        let (tree, half_edges) = rayon::join(
            || {
                let ids = (0..points.len() as u32).filter(|&id| !copies.is_repeat(id));
                let mut items = Vec::with_capacity(points.len() - copies.repeat_count());
                items.extend(ids.map(|id| Item { id, position: points[id as usize] }));
                BoxTree::of_items(items)
            },
            || HalfEdges::new(join_faces(&parts, &skins, &copies), points.len()),
        );
        Self { parts, points, tree, half_edges, copies }
    }

    pub fn part_of_skin(&self, skin: usize) -> Option<&Part> {
        self.parts
            .binary_search_by_key(&skin, |part| part.skin)
            .ok()
            .map(|index| &self.parts[index])
    }

    #[inline]
    pub fn locate(&self, point: u32) -> (&Part, PointIndex) {
        locate(&self.parts, point)
    }

    /// Frees the tree and the adjacency, which are several times the size of the rest.
    pub(crate) fn into_bare(self) -> BareSurface<'a> {
        BareSurface { parts: self.parts, points: self.points, mesh: self.half_edges.mesh }
    }

    #[inline]
    pub fn position(&self, point: u32) -> &Position {
        &self.points[point as usize]
    }

    /// The point that stands for this one in the faces: itself, unless it is a copy at a seam.
    #[inline]
    pub fn welded(&self, point: u32) -> u32 {
        self.copies.first(point)
    }

    /// Whether the point is a copy at a seam with the same weights as the first. What holds for
    /// that one holds for it, so it is never searched for or from.
    #[inline]
    pub fn is_repeat(&self, point: u32) -> bool {
        self.copies.is_repeat(point)
    }

    /// Some points of a part, by their numbers in its skin, and their repeats. All ascend.
    pub fn with_repeats(&self, part: &Part, points: Vec<u32>) -> Vec<u32> {
        if points.is_empty() || self.copies.repeat_count() == 0 {
            return points;
        }
        let mut is_listed = vec![false; part.points.len()];
        points.into_iter().for_each(|point| is_listed[point as usize] = true);
        let start = part.points.start;
        find_all(is_listed.len(), |at| {
            is_listed[(self.copies.original(start + at as u32) - start) as usize]
        })
    }

    /// What `find` gives for each of the points, which must be whole parts. It is meant to ask the
    /// tree. Each thread lends it working space of type `S`.
    pub fn search<S: Default, T: Copy + Default + Send>(
        &self,
        points: Range<u32>,
        find: impl Fn(&mut S, u32, &Position) -> T + Sync,
    ) -> Vec<T> {
        // In the tree's order each query follows much the same branches as the last.
        let by_tree = points.len() * 4 >= self.points.len();
        let items = self.tree.items();
        let item = |index: usize| match by_tree {
            true => Some(items[index]).filter(|item| points.contains(&item.id)),
            false => Some(points.start + index as u32)
                .filter(|&id| !self.is_repeat(id))
                .map(|id| Item { id, position: *self.position(id) }),
        };
        let blocks = in_blocks(if by_tree { items.len() } else { points.len() }, |span| {
            let mut scratch = S::default();
            let visit = |Item { id, position }| (id, find(&mut scratch, id, &position));
            span.filter_map(item).map(visit).collect::<Vec<_>>()
        });
        let mut found = vec![T::default(); points.len()];
        let at = |point: u32| (point - points.start) as usize;
        blocks.into_iter().flatten().for_each(|(point, value)| found[at(point)] = value);
        for point in points.clone().filter(|&point| self.is_repeat(point)) {
            found[at(point)] = found[at(self.welded(point))];
        }
        found
    }

    /// The points where a gap could open, ascending: those on a border, and copies at a seam.
    /// Repeats are left out.
    fn border_points(&self) -> Vec<u32> {
        let mut is_border = borders(&self.half_edges, &self.copies, self.points.len());
        for point in (0..is_border.len() as u32).filter(|&point| self.welded(point) != point) {
            is_border[point as usize] = true;
            is_border[self.welded(point) as usize] = true;
        }
        find_all(is_border.len(), |point| is_border[point] && !self.is_repeat(point as u32))
    }
}

/// A [`Surface`] that can't be searched.
pub(crate) struct BareSurface<'a> {
    pub parts: Vec<Part>,
    pub points: Cow<'a, [Position]>,
    pub mesh: Cow<'a, Mesh>,
}

/// The part that holds a point, and the point's number in its own skin.
#[inline]
pub(crate) fn locate(parts: &[Part], point: u32) -> (&Part, PointIndex) {
    let part = &parts[parts.partition_point(|part| part.points.end <= point)];
    (part, PointIndex(point - part.points.start))
}

/// For each of a skin's points, whether it is an end of an edge that has only one face.
pub(crate) fn open_borders(skin: &Skin) -> Vec<bool> {
    let (parts, skins): (Vec<Part>, Vec<&Skin>) = parts([(0, skin)]).unzip();
    let points = points_of(skin);
    let copies = Copies::find(&parts, &skins, &points);
    borders(
        &HalfEdges::new(join_faces(&parts, &skins, &copies), points.len()),
        &copies,
        points.len(),
    )
}

fn borders(half_edges: &HalfEdges, copies: &Copies, point_count: usize) -> Vec<bool> {
    let mut is_border = vec![false; point_count];
    for corner in half_edges.corners_where(|twin| twin == Twin::Border) {
        half_edges.ends(corner).iter().for_each(|&point| is_border[point as usize] = true);
    }
    (0..point_count as u32).map(|point| is_border[copies.first(point) as usize]).collect()
}

/// Numbers the points and faces of those skins that have either.
fn parts<'a>(
    skins: impl IntoIterator<Item = (usize, &'a Skin)>,
) -> impl Iterator<Item = (Part, &'a Skin)> {
    let (mut point, mut face) = (0, 0);
    let known = skins.into_iter().filter(|(_, skin)| skin.points.is_ok() || skin.mesh.is_ok());
    known.map(move |(index, skin)| {
        let starts = (point, face);
        point += skin.points.as_ref().map_or(skin.weights.len(), Vec::len) as u32;
        face += skin.mesh.as_ref().map_or(0, Mesh::face_count);
        (Part { skin: index, points: starts.0..point, faces: starts.1..face }, skin)
    })
}

fn points_of(skin: &Skin) -> Cow<'_, [Position]> {
    let unknown = |_| vec![[f64::NAN; 3].into(); skin.weights.len()].into();
    skin.points.as_deref().map_or_else(unknown, Cow::Borrowed)
}

fn join_faces<'a>(parts: &[Part], skins: &[&'a Skin], copies: &Copies) -> Cow<'a, Mesh> {
    if let [Skin { mesh: Ok(mesh), .. }] = skins
        && !mesh.split_at_seams
    {
        return Cow::Borrowed(mesh);
    }
    let mut joined = Mesh::default();
    for (part, skin) in parts.iter().zip(skins) {
        let Ok(mesh) = &skin.mesh else { continue };
        let base = joined.corners.len() as u32;
        joined.face_offsets.extend(mesh.face_offsets[1..].iter().map(|offset| base + offset));
        let points = mesh.corners.iter().map(|point| part.points.start + point);
        joined.corners.extend(points.map(|point| copies.first(point)));
    }
    Cow::Owned(joined)
}
