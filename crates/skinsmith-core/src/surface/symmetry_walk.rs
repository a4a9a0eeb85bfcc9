//! Matching each face to its mirror image by connectivity alone.
//!
//! The two faces at an edge on the YZ plane mirror each other. From such a pair, stepping across
//! matching edges gives the next pair, which is accepted if the faces have as many sides and no
//! point would get two images. A face that is never accepted has no mirror image.
//!
//! A shell with no edge on the plane, such as an eye, starts from any face whose image is found
//! by position, in its own mesh or another.

use std::collections::{BTreeMap, VecDeque};
use std::hash::BuildHasher;
use std::ops::ControlFlow;

use rayon::prelude::*;

use super::{HalfEdges, Surface, Twin};
use crate::blocks::find_all;
use crate::disjoint::DisjointSets;
use crate::spatial::mirrored;

const UNMATCHED: u32 = u32::MAX;
/// Bounds the search among coincident points and the faces around them.
const MOST_CANDIDATES: usize = 64;

pub struct TopologicalMirror {
    images: Vec<u32>,
    matched: Vec<bool>,
}

impl TopologicalMirror {
    /// `tolerance` is how far from the plane, or from a mirrored position, a start may be.
    pub fn new(surface: &Surface, tolerance: f64) -> Self {
        let starts = centre_edges(surface, tolerance);
        let mut walk = Walk::new(surface, tolerance);
        starts.iter().for_each(|&start| walk.spread(start));
        if walk.unmatched_faces().is_empty() {
            return walk.result;
        }

        let shells = Shells::new(surface);
        let images: Vec<Option<Pair>> = (0..surface.half_edges.mesh.face_count())
            .into_par_iter()
            .with_min_len(1024)
            .map(|face| walk.image_by_position(face))
            .collect();
        // Images in the same mesh go first, so that stacked copies of a mesh don't cross over.
        let mut by_position: Vec<Pair> = images.into_iter().flatten().collect();
        by_position.sort_by_key(|&pair| !walk.in_one_part(pair));
        let mut started = shells.touched(&walk.result);
        for &pair in &by_position {
            let shell_pair = [pair.0, pair.1].map(|corner| shells.of(walk.edges.face(corner)));
            if shell_pair.iter().all(|&shell| !started[shell]) {
                walk.spread(pair);
                shell_pair.iter().for_each(|&shell| started[shell] = true);
            }
        }
        let broken = shells.any_of(&walk.unmatched_faces());

        // After an extra edge loop the walk runs on out of step, and fails only at the limb's end.
        // Walking the broken shells again, from the faces that agree by position, finds the loop.
        walk.forget(|face| broken[shells.of(face)]);
        by_position.iter().for_each(|&pair| walk.accept(pair));
        walk.drain();
        starts.iter().for_each(|&start| walk.spread(start));
        shells.match_displaced_twins(surface, &mut walk.result);
        walk.result
    }

    pub fn has_image(&self, face: usize) -> bool {
        self.matched[face]
    }

    pub fn image_of_point(&self, point: u32) -> Option<u32> {
        Some(self.images[point as usize]).filter(|&image| image != UNMATCHED)
    }
}

/// A half-edge and its mirror image, which runs the other way.
type Pair = (u32, u32);

fn centre_edges(surface: &Surface, tolerance: f64) -> Vec<Pair> {
    let edges = &surface.half_edges;
    let on_plane = |point: u32| surface.position(point).x.abs() <= tolerance;
    let lean = |corner: u32| -> f64 {
        edges.mesh.face(edges.face(corner)).iter().map(|&point| surface.position(point).x).sum()
    };
    let points = find_all(surface.points.len(), |point| on_plane(point as u32));
    let spokes =
        points.iter().flat_map(|&point| edges.spokes(point)).filter(|spoke| on_plane(spoke.to));
    spokes
        .filter_map(|spoke| match edges.twin(spoke.corner) {
            Twin::Corner(twin) if lean(spoke.corner) > tolerance && lean(twin) < -tolerance => {
                Some((spoke.corner, twin))
            }
            _ => None,
        })
        .collect()
}

struct Walk<'a> {
    surface: &'a Surface<'a>,
    edges: &'a HalfEdges<'a>,
    tolerance: f64,
    result: TopologicalMirror,
    queue: VecDeque<Pair>,
}

impl<'a> Walk<'a> {
    fn new(surface: &'a Surface<'a>, tolerance: f64) -> Self {
        let edges = &surface.half_edges;
        let result = TopologicalMirror {
            images: vec![UNMATCHED; surface.points.len()],
            matched: (0..edges.mesh.face_count()).map(|face| edges.is_collapsed(face)).collect(),
        };
        Self { surface, edges, tolerance, result, queue: VecDeque::new() }
    }

    fn spread(&mut self, start: Pair) {
        self.accept(start);
        self.drain();
    }

    fn drain(&mut self) {
        // Taking the newest first keeps the walk among faces that are close in memory.
        while let Some(pair) = self.queue.pop_back() {
            self.accept(pair);
        }
    }

    /// The corners of a face, each with its image, starting from a known pair.
    #[inline]
    fn around(&self, (corner, image): Pair) -> impl Iterator<Item = Pair> + Clone + use<> {
        let here = self.edges.corners(self.edges.face(corner));
        let there = self.edges.corners(self.edges.face(image));
        let step = move |&(corner, image): &Pair| {
            let next = if corner + 1 == here.end { here.start } else { corner + 1 };
            Some((next, (if image == there.start { there.end } else { image }) - 1))
        };
        let sides = self.edges.corners(self.edges.face(corner)).len();
        std::iter::successors(Some((corner, image)), step).take(sides)
    }

    /// The points of a face, each with its image.
    #[inline]
    fn point_pairs(
        &self,
        (corner, image): Pair,
    ) -> impl Iterator<Item = (u32, u32)> + Clone + use<'a> {
        let edges = self.edges;
        self.around((corner, edges.next(image))).map(|(a, b)| (edges.point(a), edges.point(b)))
    }

    #[inline]
    fn accept(&mut self, pair: Pair) {
        let edges = self.edges;
        let (face, other) = (edges.face(pair.0), edges.face(pair.1));
        let TopologicalMirror { images, matched } = &self.result;
        if matched[face]
            || matched[other]
            || edges.corners(face).len() != edges.corners(other).len()
        {
            return;
        }
        let allows = |point: u32, image: u32| [UNMATCHED, image].contains(&images[point as usize]);
        let points = self.point_pairs(pair);
        if !points.clone().all(|(point, image)| allows(point, image) && allows(image, point)) {
            return;
        }
        for (point, image) in points {
            self.result.images[point as usize] = image;
            self.result.images[image as usize] = point;
        }
        self.result.matched[face] = true;
        self.result.matched[other] = true;
        for (corner, image) in self.around(pair) {
            if let (Twin::Corner(across), Twin::Corner(image)) =
                (edges.twin(corner), edges.twin(image))
                && !self.result.matched[edges.face(across)]
            {
                self.queue.push_back((across, image));
            }
        }
    }

    fn unmatched_faces(&self) -> Vec<u32> {
        find_all(self.result.matched.len(), |face| !self.result.matched[face])
    }

    /// Undoes the matches of some faces, and of their images.
    fn forget(&mut self, is_forgotten: impl Fn(usize) -> bool) {
        let mesh = &self.edges.mesh;
        let images = &mut self.result.images;
        for &point in (0..mesh.face_count())
            .filter(|&face| is_forgotten(face))
            .flat_map(|face| mesh.face(face))
        {
            let image = std::mem::replace(&mut images[point as usize], UNMATCHED);
            if let Some(back) = images.get_mut(image as usize) {
                *back = UNMATCHED;
            }
        }
        for (face, matched) in self.result.matched.iter_mut().enumerate() {
            *matched &= self.edges.is_collapsed(face)
                || mesh.face(face).iter().all(|&point| images[point as usize] != UNMATCHED);
        }
    }

    fn in_one_part(&self, (corner, image): Pair) -> bool {
        self.surface.locate(self.edges.point(corner)).0.points.contains(&self.edges.point(image))
    }

    /// A face whose points all lie at the mirrored positions of this one's.
    fn image_by_position(&self, face: usize) -> Option<Pair> {
        let (edges, surface) = (self.edges, self.surface);
        let corner =
            edges.corners(face).min_by_key(|&corner| edges.spokes(edges.point(corner)).len())?;
        let lies_mirrored = |(point, image): (u32, u32)| {
            (mirrored(surface.position(point)) - surface.position(image)).norm() <= self.tolerance
        };
        let mut found = None;
        let mut budget = MOST_CANDIDATES;
        let target = mirrored(surface.position(edges.point(corner)));
        let _ = surface.tree.within(&target, self.tolerance, |item| {
            for spoke in edges.spokes(item.id).iter().take(budget) {
                let pair = (corner, edges.previous(spoke.corner));
                let same_size =
                    edges.corners(edges.face(spoke.corner)).len() == edges.corners(face).len();
                if same_size && self.point_pairs(pair).all(lies_mirrored) {
                    found = Some(pair);
                    if self.in_one_part(pair) {
                        return ControlFlow::Break(());
                    }
                }
            }
            budget = budget.saturating_sub(edges.spokes(item.id).len().max(1));
            if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }
}

/// Sets of faces that are joined through their points. A shell is named by its lowest point.
struct Shells {
    of_face: Vec<u32>,
    point_count: usize,
    collapsed: Vec<bool>,
}

impl Shells {
    fn new(surface: &Surface) -> Self {
        let mesh = &surface.half_edges.mesh;
        let mut sets = DisjointSets::new(surface.points.len());
        for pair in mesh.faces().flat_map(|face| face.windows(2)) {
            sets.join(pair[0] as usize, pair[1] as usize);
        }
        let shell =
            |face: &[u32]| face.first().map_or(0, |&point| sets.root(point as usize) as u32);
        Self {
            of_face: mesh.faces().map(shell).collect(),
            point_count: surface.points.len().max(1),
            collapsed: (0..mesh.face_count())
                .map(|face| surface.half_edges.is_collapsed(face))
                .collect(),
        }
    }

    fn of(&self, face: usize) -> usize {
        self.of_face[face] as usize
    }

    /// For each shell, whether it holds one of these faces.
    fn any_of(&self, faces: &[u32]) -> Vec<bool> {
        let mut holds = vec![false; self.point_count];
        faces.iter().for_each(|&face| holds[self.of(face as usize)] = true);
        holds
    }

    fn touched(&self, mirror: &TopologicalMirror) -> Vec<bool> {
        self.any_of(&find_all(self.of_face.len(), |face| {
            mirror.matched[face] && !self.collapsed[face]
        }))
    }

    /// Pairs untouched shells on opposite sides that have the same sizes of faces with the same
    /// numbers of faces around their points. Their topology agrees, though their positions don't.
    fn match_displaced_twins(&self, surface: &Surface, mirror: &mut TopologicalMirror) {
        let edges = &surface.half_edges;
        let touched = self.touched(mirror);
        let mut summaries: BTreeMap<usize, (u64, f64)> = BTreeMap::new();
        for (face, points) in
            edges.mesh.faces().enumerate().filter(|each| !touched[self.of(each.0)])
        {
            let around: usize = points.iter().map(|&point| edges.spokes(point).len().pow(2)).sum();
            let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();
            let (signature, lean) = summaries.entry(self.of(face)).or_default();
            *signature = signature.wrapping_add(hasher.hash_one((points.len(), around)));
            *lean += points.iter().map(|&point| surface.position(point).x).sum::<f64>();
        }
        let mut sides: BTreeMap<u64, [Vec<usize>; 2]> = BTreeMap::new();
        for (shell, (signature, lean)) in summaries {
            sides.entry(signature).or_default()[usize::from(lean > 0.0)].push(shell);
        }
        let mut has_twin = vec![false; self.point_count];
        for (&right, &left) in sides.values().flat_map(|[right, left]| right.iter().zip(left)) {
            (has_twin[right], has_twin[left]) = (true, true);
        }
        for (face, matched) in mirror.matched.iter_mut().enumerate() {
            *matched |= has_twin[self.of(face)];
        }
    }
}
