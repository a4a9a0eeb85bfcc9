//! Adjacency for any polygon mesh, manifold or not.
//!
//! A corner stands for the half-edge that runs from its point to the next point of its face.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::Mesh;
use crate::blocks::find_all;
use crate::prefetch::values_ahead;

const BORDER: u32 = u32::MAX;
const TANGLED: u32 = u32::MAX - 1;
const COLLAPSED: u32 = u32::MAX - 2;
const GRAIN: usize = 16_384;
/// Up to this many half-edges at a point, scanning them beats sorting them.
const SCAN_LIMIT: usize = 16;

/// What lies across a half-edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twin {
    /// One other face, wound the same way.
    Corner(u32),
    Border,
    /// Two or more other faces, or one whose normal is opposite.
    Tangled,
    /// The face repeats a point, so it has no place in the surface.
    Collapsed,
}

/// A half-edge as seen from the point where it starts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spoke {
    pub to: u32,
    pub corner: u32,
}

pub struct HalfEdges<'a> {
    pub mesh: Cow<'a, Mesh>,
    faces: Vec<u32>,
    twins: Vec<u32>,
    /// For each point, its place in the order in which the faces meet them, from 1. Neighbours'
    /// spokes then lie together however the points are numbered. Place 0 has no spokes.
    places: Vec<u32>,
    /// By place.
    spoke_offsets: Vec<u32>,
    /// Sorted by `to` at a point that has more than `SCAN_LIMIT`.
    spokes: Vec<Spoke>,
}

/// Each corner of a face, with its point and the next.
#[inline]
fn sides(mesh: &Mesh, face: usize) -> impl Iterator<Item = (usize, u32, u32)> {
    let span = mesh.span(face);
    let (start, end) = (span.start, span.end);
    span.map(move |corner| {
        let next = if corner + 1 == end { start } else { corner + 1 };
        (corner, mesh.corners[corner], mesh.corners[next])
    })
}

impl<'a> HalfEdges<'a> {
    pub fn new(mesh: Cow<'a, Mesh>, point_count: usize) -> Self {
        let is_whole = |face: &usize| {
            mesh.span(*face).len() > 2 && sides(&mesh, *face).all(|(_, from, to)| from != to)
        };
        let mut faces = Vec::with_capacity(mesh.corners.len());
        let mut twins = vec![0; mesh.corners.len()];
        let (mut places, mut last_place) = (vec![0_u32; point_count], 0);
        // Counts start two places up, so that filling the spokes leaves the offsets in place.
        let mut spoke_offsets = vec![0_u32; point_count + 3];
        for face in 0..mesh.face_count() {
            values_ahead(&places, &mesh.corners, mesh.span(face));
            faces.resize(mesh.span(face).end, face as u32);
            if !is_whole(&face) {
                twins[mesh.span(face)].fill(COLLAPSED);
                continue;
            }
            for &point in mesh.face(face) {
                let place = &mut places[point as usize];
                if *place == 0 {
                    last_place += 1;
                    *place = last_place;
                }
                spoke_offsets[*place as usize + 2] += 1;
            }
        }
        let mut crowded = Vec::new();
        for place in 0..=last_place as usize {
            if spoke_offsets[place + 2] as usize > SCAN_LIMIT {
                crowded.push(place);
            }
            spoke_offsets[place + 2] += spoke_offsets[place + 1];
        }
        let mut spokes = vec![Spoke::default(); spoke_offsets[last_place as usize + 2] as usize];
        for face in (0..mesh.face_count()).filter(is_whole) {
            values_ahead(&places, &mesh.corners, mesh.span(face));
            for (corner, from, to) in sides(&mesh, face) {
                let slot = &mut spoke_offsets[places[from as usize] as usize + 1];
                spokes[*slot as usize] = Spoke { to, corner: corner as u32 };
                *slot += 1;
            }
        }
        for place in crowded {
            let span = spoke_offsets[place] as usize..spoke_offsets[place + 1] as usize;
            spokes[span].sort_by_key(|spoke| spoke.to);
        }

        let mut half_edges = Self { mesh, faces, twins: Vec::new(), places, spoke_offsets, spokes };
        twins.par_chunks_mut(GRAIN).enumerate().for_each(|(chunk, twins)| {
            let corners = (chunk * GRAIN) as u32..(chunk * GRAIN + twins.len()) as u32;
            for (corner, twin) in corners.zip(twins).filter(|each| *each.1 != COLLAPSED) {
                half_edges.prefetch_after(corner);
                let [from, to] = half_edges.ends(corner);
                *twin = match (half_edges.between(from, to).0, half_edges.between(to, from)) {
                    (1, (0, _)) => BORDER,
                    (1, (1, opposite)) => opposite,
                    _ => TANGLED,
                };
            }
        });
        half_edges.twins = twins;
        half_edges
    }

    #[inline]
    pub fn face(&self, corner: u32) -> usize {
        self.faces[corner as usize] as usize
    }

    #[inline]
    pub fn point(&self, corner: u32) -> u32 {
        self.mesh.corners[corner as usize]
    }

    #[inline]
    pub fn next(&self, corner: u32) -> u32 {
        let face = self.face(corner);
        if corner + 1 == self.mesh.face_offsets[face + 1] {
            self.mesh.face_offsets[face]
        } else {
            corner + 1
        }
    }

    #[inline]
    pub fn previous(&self, corner: u32) -> u32 {
        let face = self.face(corner);
        (if corner == self.mesh.face_offsets[face] {
            self.mesh.face_offsets[face + 1]
        } else {
            corner
        }) - 1
    }

    /// The points where the half-edge starts and ends.
    #[inline]
    pub fn ends(&self, corner: u32) -> [u32; 2] {
        [self.point(corner), self.point(self.next(corner))]
    }

    #[inline]
    pub fn twin(&self, corner: u32) -> Twin {
        match self.twins[corner as usize] {
            BORDER => Twin::Border,
            TANGLED => Twin::Tangled,
            COLLAPSED => Twin::Collapsed,
            opposite => Twin::Corner(opposite),
        }
    }

    /// The corners of a face.
    #[inline]
    pub fn corners(&self, face: usize) -> std::ops::Range<u32> {
        self.mesh.face_offsets[face]..self.mesh.face_offsets[face + 1]
    }

    pub fn is_collapsed(&self, face: usize) -> bool {
        self.corners(face).next().is_none_or(|corner| self.twin(corner) == Twin::Collapsed)
    }

    pub fn corners_where(&self, test: impl Fn(Twin) -> bool + Sync) -> Vec<u32> {
        find_all(self.twins.len(), |corner| test(self.twin(corner as u32)))
    }

    /// The half-edges that start at a point: one for each face around it.
    #[inline]
    pub fn spokes(&self, point: u32) -> &[Spoke] {
        let place = self.places[point as usize] as usize;
        &self.spokes[self.spoke_offsets[place] as usize..self.spoke_offsets[place + 1] as usize]
    }

    /// For a loop over the corners that asks for their points' spokes.
    #[inline]
    pub(crate) fn prefetch_after(&self, corner: u32) {
        values_ahead(&self.places, &self.mesh.corners, corner as usize..corner as usize + 1);
    }

    /// The points that share an edge with this one. One may come twice.
    pub fn neighbours(&self, point: u32) -> impl Iterator<Item = u32> + '_ {
        self.spokes(point)
            .iter()
            .flat_map(|spoke| [spoke.to, self.point(self.previous(spoke.corner))])
    }

    /// How many half-edges run from one point to another, and one of them if any does.
    #[inline]
    pub fn between(&self, from: u32, to: u32) -> (usize, u32) {
        let spokes = self.spokes(from);
        if spokes.len() > SCAN_LIMIT {
            let start = spokes.partition_point(|spoke| spoke.to < to);
            let count = spokes[start..].partition_point(|spoke| spoke.to == to);
            return (count, spokes.get(start).map_or(0, |spoke| spoke.corner));
        }
        spokes.iter().fold((0, 0), |(count, corner), spoke| {
            if spoke.to == to { (count + 1, spoke.corner) } else { (count, corner) }
        })
    }
}
