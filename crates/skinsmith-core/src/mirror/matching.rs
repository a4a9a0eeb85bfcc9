//! Finding each point's side, and its counterpart: by position, and then by topology.

use rayon::prelude::*;

use crate::blocks::in_blocks;
use crate::surface::{Image, Part, Surface, TopologicalMirror};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Source,
    Centre,
    Destination,
}

/// A point's mirror image, and how it was found.
#[derive(Clone, Copy, Debug)]
pub(super) enum Counterpart {
    ByPosition(u32),
    ByTopology(u32),
}

impl Counterpart {
    pub(super) fn point(self) -> u32 {
        let (Self::ByPosition(point) | Self::ByTopology(point)) = self;
        point
    }
}

/// Where a point on the destination side takes its weights from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Match {
    Point(Counterpart),
    /// Points of one triangle, each with its share.
    Surface([(u32, f64); 3]),
}

pub(super) struct Matcher<'a> {
    surface: &'a Surface<'a>,
    topology: TopologicalMirror,
    tolerance: f64,
    pub places: Vec<Place>,
}

impl<'a> Matcher<'a> {
    /// `toward_source` is the sign of X on the source side.
    pub(super) fn new(surface: &'a Surface<'a>, tolerance: f64, toward_source: f64) -> Self {
        let topology = TopologicalMirror::new(surface, tolerance);
        let edges = &surface.half_edges;
        let x = |point: u32| surface.position(point).x * toward_source;
        // A point's faces show its side when it lies on the plane beside its twin.
        let lean = |point: u32| edges.neighbours(point).map(x).sum::<f64>();
        let place = |point: u32| {
            topology.prefetch_image_after(point, &surface.points);
            let welded = surface.welded(point);
            let offset = match topology.image_of_point(welded) {
                Some(image) if image == welded => 0.0,
                Some(image) if (x(point) - x(image)).abs() > 2.0 * tolerance => x(point) - x(image),
                Some(image) if lean(welded) < lean(image) => -1.0,
                Some(_) => 0.0,
                None if x(point).abs() > tolerance => x(point),
                None => 0.0,
            };
            match offset.partial_cmp(&0.0) {
                Some(std::cmp::Ordering::Less) => Place::Destination,
                Some(std::cmp::Ordering::Equal) if x(point).is_finite() => Place::Centre,
                _ => Place::Source,
            }
        };
        let places = (0..surface.points.len() as u32)
            .into_par_iter()
            .with_min_len(4096)
            .map(place)
            .collect();
        Self { surface, topology, tolerance, places }
    }

    fn can_give(&self, point: u32) -> bool {
        self.places[point as usize] != Place::Destination
    }

    /// For each of the part's points, its counterpart if it is on the destination side and has one.
    /// `is_partner` says which other parts may give to it.
    pub(super) fn counterparts(
        &self,
        part: &Part,
        is_partner: impl Fn(&Part) -> bool + Sync,
    ) -> Vec<Option<Counterpart>> {
        let images = self.surface.search(part.points.clone(), |found, point, position| {
            if self.can_give(point) {
                return Image::NONE;
            }
            self.surface.image(position, self.tolerance, 2, found)
        });
        let blocks = in_blocks(images.len(), |span| {
            let mut found = Vec::new();
            let counterpart = |local: usize| {
                let point =
                    Some(part.points.start + local as u32).filter(|&it| !self.can_give(it))?;
                self.counterpart(part, (point, images[local]), &is_partner, &mut found)
            };
            span.map(counterpart).collect::<Vec<_>>()
        });
        blocks.concat()
    }

    /// One in the same mesh comes first, since a body and its clothes may touch.
    fn counterpart(
        &self,
        part: &Part,
        (point, image): (u32, Image),
        is_partner: impl Fn(&Part) -> bool,
        found: &mut Vec<u32>,
    ) -> Option<Counterpart> {
        let surface = self.surface;
        let is_usable = |image: &u32| {
            self.can_give(*image)
                && (part.points.contains(image) || is_partner(surface.locate(*image).0))
        };
        let by_topology = self.topology.image_of_point(surface.welded(point)).filter(is_usable);
        surface.list_images(point, image, self.tolerance, found);
        found.retain(is_usable);
        let in_own_mesh = found.iter().copied().filter(|image| part.points.contains(image)).min();
        let by_position = by_topology.filter(|image| found.contains(image)).or(in_own_mesh);
        let in_another_mesh = found.iter().copied().min();
        (by_position.map(Counterpart::ByPosition))
            .or(by_topology.map(Counterpart::ByTopology))
            .or(in_another_mesh.map(Counterpart::ByPosition))
    }
}
