//! Finding where each point's weights come from: by position, then by topology, then by the
//! closest point on the other side's surface.

use rayon::prelude::*;

use crate::spatial::{Bounds, BoxTree, Item, mirrored};
use crate::surface::{Image, Part, Surface, TopologicalMirror};
use crate::{Position, Vector};

/// A mesh that lies wholly on one side takes weights from another only if that one's mirror image
/// lies within this share of its size. A sword has no other half.
const PARTNER_SLACK: f64 = 0.25;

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

    /// For each of the part's points on the destination side, what lies at its mirrored position.
    pub(super) fn images(&self, part: &Part) -> Vec<Image> {
        self.surface.search(part.points.clone(), |found, point, position| {
            if self.can_give(point) {
                return Image::NONE;
            }
            self.surface.image(position, self.tolerance, 2, found)
        })
    }

    /// The point's own counterpart, if it has one. One in the same mesh comes first, since a body
    /// and its clothes may touch. `is_partner` says which other parts may give to it.
    pub(super) fn counterpart(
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

    /// The surface that a part's unmatched points take their weights from.
    pub(super) fn source_surface(
        &self,
        part: &Part,
        is_partner: impl Fn(&Part) -> bool,
    ) -> Option<SourceSurface<'_>> {
        let surface = self.surface;
        let has = |part: &Part, place: Place| {
            part.points.clone().any(|point| self.places[point as usize] == place)
        };
        let bounds =
            |part: &Part| Bounds::around(part.points.clone().map(|point| surface.position(point)));
        let giver = if has(part, Place::Source) {
            part
        } else {
            let own = bounds(part);
            let gap = |other: &Part| {
                let Bounds { low, high } = bounds(other);
                let image = Bounds::around(&[mirrored(&low), mirrored(&high)]);
                (image.low - own.low).norm().max((image.high - own.high).norm())
            };
            let one_sided = surface
                .parts
                .iter()
                .filter(|other| is_partner(other) && !has(other, Place::Destination));
            let nearest =
                one_sided.map(|other| (gap(other), other)).min_by(|a, b| a.0.total_cmp(&b.0));
            nearest.filter(|nearest| nearest.0 <= own.size() * PARTNER_SLACK)?.1
        };

        let fan = |face: usize| {
            let points = surface.half_edges.mesh.face(face);
            points.windows(2).skip(1).map(|side| [points[0], side[0], side[1]])
        };
        let mut triangles: Vec<[u32; 3]> = giver.faces.clone().flat_map(fan).collect();
        if triangles.is_empty() {
            triangles = giver.points.clone().map(|point| [point; 3]).collect();
        }
        // A corner across the plane is about to change, so another corner stands in for it.
        triangles.retain_mut(|corners| {
            let stand_in = corners.iter().copied().find(|&point| self.can_give(point));
            stand_in
                .map(|stand_in| {
                    *corners =
                        corners.map(|point| if self.can_give(point) { point } else { stand_in })
                })
                .is_some()
        });
        let positions = |id: u32| triangles[id as usize].map(|point| *surface.position(point));
        let centre = |id: u32| Item {
            id,
            position: Position::from(
                positions(id).iter().map(|corner| corner.coords).sum::<Vector>() / 3.0,
            ),
        };
        let tree = BoxTree::of_shapes((0..triangles.len() as u32).map(centre).collect(), |item| {
            Bounds::around(&positions(item.id))
        });
        Some(SourceSurface { surface, triangles, tree })
    }
}

pub(super) struct SourceSurface<'a> {
    surface: &'a Surface<'a>,
    triangles: Vec<[u32; 3]>,
    tree: BoxTree,
}

impl SourceSurface<'_> {
    pub(super) fn closest(&self, point: u32) -> Option<Match> {
        let target = mirrored(self.surface.position(point));
        let closest = |id: u32| {
            closest_on_triangle(
                self.triangles[id as usize].map(|corner| *self.surface.position(corner)),
                &target,
            )
        };
        let (id, _) = self.tree.nearest_by(&target, f64::INFINITY, |item| closest(item.id).1)?;
        let (corners, shares) = (self.triangles[id as usize], closest(id).0);
        Some(Match::Surface([0, 1, 2].map(|corner| (corners[corner], shares[corner]))))
    }
}

/// The barycentric coordinates of the triangle's point that is closest to `to`, and the squared
/// distance. The triangle may have no area.
fn closest_on_triangle(corners: [Position; 3], to: &Position) -> ([f64; 3], f64) {
    let measured = |shares: [f64; 3]| {
        let point: Vector =
            corners.iter().zip(shares).map(|(corner, share)| corner.coords * share).sum();
        (shares, (point - to.coords).norm_squared())
    };
    let normal = (corners[1] - corners[0]).cross(&(corners[2] - corners[0]));
    let facing = |corner: usize| {
        (corners[(corner + 1) % 3] - to).cross(&(corners[(corner + 2) % 3] - to)).dot(&normal)
    };
    let inside = [0, 1, 2].map(|corner| facing(corner) / normal.norm_squared());
    if inside.iter().all(|share| (0.0..=1.0).contains(share)) {
        return measured(inside);
    }
    let on_side = |from: usize| {
        let (next, mut shares) = ((from + 1) % 3, [0.0; 3]);
        let side = corners[next] - corners[from];
        let along = (to - corners[from]).dot(&side) / side.norm_squared().max(f64::MIN_POSITIVE);
        shares[next] = along.clamp(0.0, 1.0);
        shares[from] = 1.0 - shares[next];
        measured(shares)
    };
    [on_side(1), on_side(2)]
        .into_iter()
        .fold(on_side(0), |best, each| if each.1 < best.1 { each } else { best })
}
