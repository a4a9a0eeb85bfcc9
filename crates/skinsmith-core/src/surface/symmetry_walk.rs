//! Matching each face to its mirror image by connectivity alone.
//!
//! The two faces at an edge on the YZ plane mirror each other. From such a pair, stepping across
//! matching edges gives the next pair, which is accepted if the faces have as many sides and no
//! point would get two images. A face that is never accepted has no mirror image.
//!
//! A shell with no edge on the plane, such as an eye, starts from any face whose image is found
//! by position, in its own mesh or another. Failing that, it starts from its best fit to a shell of
//! the same build on the other side.

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::shells::{Shell, Shells};
use super::{HalfEdges, Surface, Twin};
use crate::base::blocks::find_all;
use crate::geometry::mirrored;

const UNMATCHED: u32 = u32::MAX;
/// Bounds the search among coincident points and the faces around them.
const MOST_CANDIDATES: usize = 64;
/// How many faces of a displaced shell are tried as its start.
const TRIAL_FACES: usize = 4;

pub struct TopologicalMirror {
    matched: Vec<bool>,
}

impl TopologicalMirror {
    /// `tolerance` is how far from the plane, or from a mirrored position, a start may be.
    pub fn new(surface: &Surface, tolerance: f64) -> Self {
        let starts = centre_edges(surface, tolerance);
        let mut walk = Walk::new(surface, tolerance);
        starts.iter().for_each(|&start| walk.spread(start));
        if walk.unmatched_faces().is_empty() {
            return walk.finish();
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
        let mut started = walk.touched(&shells);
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
        walk.trusts_positions = true;
        walk.drain();
        starts.iter().for_each(|&start| walk.spread(start));
        walk.trusts_positions = false;
        walk.match_displaced_shells(&shells, &starts);
        walk.finish()
    }

    pub fn has_image(&self, face: usize) -> bool {
        self.matched[face]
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
    let spokes = points
        .iter()
        .flat_map(|&point| edges.spokes(point))
        .filter(|&&spoke| on_plane(edges.ends(spoke)[1]));
    spokes
        .filter_map(|&spoke| match edges.twin(spoke) {
            Twin::Corner(twin) if lean(spoke) > tolerance && lean(twin) < -tolerance => {
                Some((spoke, twin))
            }
            _ => None,
        })
        .collect()
}

struct Walk<'a> {
    surface: &'a Surface<'a>,
    edges: &'a HalfEdges<'a>,
    tolerance: f64,
    /// For each point, by its rank.
    images: Vec<u32>,
    matched: Vec<bool>,
    queue: Vec<Pair>,
    /// Whether a point that has an image by position may take no other.
    trusts_positions: bool,
}

impl<'a> Walk<'a> {
    fn new(surface: &'a Surface<'a>, tolerance: f64) -> Self {
        let edges = &surface.half_edges;
        Self {
            surface,
            edges,
            tolerance,
            images: vec![UNMATCHED; edges.rank_count()],
            matched: (0..edges.mesh.face_count()).map(|face| edges.is_collapsed(face)).collect(),
            queue: Vec::new(),
            trusts_positions: false,
        }
    }

    fn finish(self) -> TopologicalMirror {
        TopologicalMirror { matched: self.matched }
    }

    fn spread(&mut self, start: Pair) {
        self.accept(start);
        self.drain();
    }

    fn drain(&mut self) {
        // Taking the newest first keeps the walk among faces that are close in memory.
        while let Some(pair) = self.queue.pop() {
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
        let Self { images, matched, .. } = &*self;
        if matched[face]
            || matched[other]
            || edges.corners(face).len() != edges.corners(other).len()
        {
            return;
        }
        let allows = |corner: u32, image: u32| {
            let (point, image) = (edges.point(corner), edges.point(image));
            match images[edges.rank(corner)] {
                UNMATCHED => {
                    !self.trusts_positions
                        || self.lies_mirrored((point, image))
                        || !self.has_image_by_position(point)
                }
                known => known == image,
            }
        };
        let corners = self.around((pair.0, edges.next(pair.1)));
        if !corners.clone().all(|(corner, image)| allows(corner, image) && allows(image, corner)) {
            return;
        }
        for (corner, image) in corners {
            self.images[edges.rank(corner)] = edges.point(image);
            self.images[edges.rank(image)] = edges.point(corner);
        }
        self.matched[face] = true;
        self.matched[other] = true;
        let first = self.queue.len();
        for (corner, image) in self.around(pair) {
            if let (Twin::Corner(across), Twin::Corner(image)) =
                (edges.twin(corner), edges.twin(image))
                && !self.matched[edges.face(across)]
            {
                self.queue.push((across, image));
            }
        }
        // The neighbour that is closest in memory goes next. That would change which faces of a
        // broken shell match, so the walk that decides those keeps to the faces' own order.
        let (new, last) = (first..self.queue.len(), self.queue.len().wrapping_sub(1));
        if !self.trusts_positions
            && let Some(closest) = new.min_by_key(|&at| self.queue[at].0.abs_diff(pair.0))
        {
            self.queue.swap(closest, last);
        }
    }

    fn unmatched_faces(&self) -> Vec<u32> {
        find_all(self.matched.len(), |face| !self.matched[face])
    }

    /// Undoes the matches of some faces, and of their images.
    fn forget(&mut self, is_forgotten: impl Fn(usize) -> bool) {
        let (edges, images) = (self.edges, &mut self.images);
        let faces = (0..edges.mesh.face_count()).filter(|&face| is_forgotten(face));
        for &point in faces.flat_map(|face| edges.mesh.face(face)) {
            let image = std::mem::replace(&mut images[edges.rank_of_point(point)], UNMATCHED);
            if image != UNMATCHED {
                images[edges.rank_of_point(image)] = UNMATCHED;
            }
        }
        for (face, matched) in self.matched.iter_mut().enumerate() {
            *matched &= edges.is_collapsed(face)
                || edges.corners(face).all(|corner| images[edges.rank(corner)] != UNMATCHED);
        }
    }

    /// For each shell, whether any of its faces has an image.
    fn touched(&self, shells: &Shells) -> Vec<bool> {
        let matched = &self.matched;
        shells.any_of(&find_all(matched.len(), |face| {
            matched[face] && !self.edges.is_collapsed(face)
        }))
    }

    fn match_displaced_shells(&mut self, shells: &Shells, centre_edges: &[Pair]) {
        let mut touched = self.touched(shells);
        centre_edges.iter().for_each(|start| touched[shells.of(self.edges.face(start.0))] = true);
        for (shell, twin) in shells.likely_twins(self.surface, |shell| !touched[shell]) {
            if let Some(start) = self.best_fit(&shell, &twin) {
                self.spread(start);
            }
            if shell.faces.iter().all(|&face| self.matched[face]) {
                continue;
            }
            // The start was wrong, so its images are too. Two shells of one build still agree.
            let are_two = shell.faces != twin.faces;
            for &face in shell.faces.iter().chain(&twin.faces) {
                self.matched[face] = are_two;
                self.edges
                    .corners(face)
                    .for_each(|it| self.images[self.edges.rank(it)] = UNMATCHED);
            }
        }
    }

    /// The pair of faces that come closest to mirroring each other once the shells are centred.
    fn best_fit(&self, shell: &Shell, twin: &Shell) -> Option<Pair> {
        let (edges, shift) = (self.edges, twin.centre - mirrored(&shell.centre));
        let gap = |(point, image): (u32, u32)| {
            (mirrored(self.surface.position(point)) + shift - self.surface.position(image))
                .norm_squared()
        };
        let trials = shell.faces.iter().step_by(shell.faces.len().div_ceil(TRIAL_FACES));
        let pairs = trials.filter(|&&face| edges.corners(face).len() <= MOST_CANDIDATES).flat_map(
            |&face| {
                let alike = twin
                    .faces
                    .iter()
                    .filter(move |&&other| edges.corners(other).len() == edges.corners(face).len());
                alike
                    .flat_map(|&other| edges.corners(other))
                    .map(move |image| (edges.corners(face).start, image))
            },
        );
        let costs = pairs.map(|pair| (self.point_pairs(pair).map(gap).sum::<f64>(), pair));
        costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }

    fn lies_mirrored(&self, (point, image): (u32, u32)) -> bool {
        (mirrored(self.surface.position(point)) - self.surface.position(image)).norm()
            <= self.tolerance
    }

    fn has_image_by_position(&self, point: u32) -> bool {
        self.surface.tree.any_within(
            &mirrored(self.surface.position(point)),
            self.tolerance,
            |_| true,
        )
    }

    fn in_one_part(&self, (corner, image): Pair) -> bool {
        self.surface.locate(self.edges.point(corner)).0.points.contains(&self.edges.point(image))
    }

    /// A face whose points all lie at the mirrored positions of this one's.
    fn image_by_position(&self, face: usize) -> Option<Pair> {
        let (edges, surface) = (self.edges, self.surface);
        let corner = edges
            .corners(face)
            .min_by_key(|&corner| edges.spokes_by_rank(edges.rank(corner)).len())?;
        let mut found = None;
        let mut budget = MOST_CANDIDATES;
        let target = mirrored(surface.position(edges.point(corner)));
        let _ = surface.tree.within(&target, self.tolerance, |item| {
            for &spoke in edges.spokes(item.id).iter().take(budget) {
                let pair = (corner, edges.previous(spoke));
                let same_size = edges.corners(edges.face(spoke)).len() == edges.corners(face).len();
                if same_size && self.point_pairs(pair).all(|points| self.lies_mirrored(points)) {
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
