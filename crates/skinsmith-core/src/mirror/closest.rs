//! The closest place on the other side's surface, for a point that has no counterpart.

use super::matching::{Match, Place};
use crate::spatial::{Bounds, BoxTree, Item, mirrored};
use crate::surface::{BareSurface, Part};
use crate::{Position, Vector};

/// A mesh that lies wholly on one side takes weights from another only if that one's mirror image
/// lies within this share of its size. A sword has no other half.
const PARTNER_SLACK: f64 = 0.25;

pub(super) struct SourceSurface<'a> {
    surface: &'a BareSurface<'a>,
    triangles: Vec<[u32; 3]>,
    tree: BoxTree,
}

impl<'a> SourceSurface<'a> {
    /// The surface that a part's unmatched points take their weights from.
    pub(super) fn new(
        surface: &'a BareSurface<'a>,
        places: &[Place],
        part: &Part,
        is_partner: impl Fn(&Part) -> bool,
    ) -> Option<Self> {
        let can_give = |point: u32| places[point as usize] != Place::Destination;
        let has = |part: &Part, place: Place| {
            part.points.clone().any(|point| places[point as usize] == place)
        };
        let bounds = |part: &Part| {
            Bounds::around(part.points.clone().map(|point| &surface.points[point as usize]))
        };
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
            let points = surface.mesh.face(face);
            points.windows(2).skip(1).map(|side| [points[0], side[0], side[1]])
        };
        let mut triangles: Vec<[u32; 3]> = giver.faces.clone().flat_map(fan).collect();
        if triangles.is_empty() {
            triangles = giver.points.clone().map(|point| [point; 3]).collect();
        }
        // A corner across the plane is about to change, so another corner stands in for it.
        triangles.retain_mut(|corners| {
            let stand_in = corners.iter().copied().find(|&point| can_give(point));
            stand_in
                .map(|stand_in| {
                    *corners = corners.map(|point| if can_give(point) { point } else { stand_in })
                })
                .is_some()
        });
        let positions =
            |id: u32| triangles[id as usize].map(|point| surface.points[point as usize]);
        let centre = |id: u32| Item {
            id,
            position: Position::from(
                positions(id).iter().map(|corner| corner.coords).sum::<Vector>() / 3.0,
            ),
        };
        let tree = BoxTree::of_shapes((0..triangles.len() as u32).map(centre).collect(), |item| {
            Bounds::around(&positions(item.id))
        });
        Some(Self { surface, triangles, tree })
    }

    pub(super) fn closest(&self, point: u32) -> Option<Match> {
        let target = mirrored(&self.surface.points[point as usize]);
        let closest = |id: u32| {
            closest_on_triangle(
                self.triangles[id as usize].map(|corner| self.surface.points[corner as usize]),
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
