//! Which point of a character mirrors which, in the bind pose.
//!
//! Position decides. Shells, normals and neighbours only choose among points that lie near the
//! mirror image, so triangulation, seams and the order of the points make no difference.

mod across;
mod coincident;
mod nearby;
pub(crate) mod planes;
mod shells;
mod straight;

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

pub use across::Across;

use crate::base::blocks::find_all;
use crate::geometry::{Plane, diameter};
use crate::rig::Rig;
use crate::rows::Comparer;
use crate::surface::{Cloud, Fabric, MOST_COINCIDENT};
use crate::{Character, Position, Vector};
use nearby::UNMISTAKABLE;
use shells::Partners;
use straight::Straightening;

/// How many points at a mirror image are looked at, those of other characters included.
const MOST_SEEN: usize = 8 * MOST_COINCIDENT;

/// Points this share of a character's size apart are at one place, as far as a modeller can tell.
const SAME_PLACE: f64 = 5e-5;

/// If this share of the points have twins, the bind pose is symmetric whatever the joints say.
const MOSTLY: f64 = 0.8;

/// Where a point lies, as its character sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Left,
    /// It is its own mirror image.
    Centre,
    Right,
}

/// A point's counterpart on the other side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twin {
    ByPosition(u32),
    /// It lies a little way off, among the twins of the point's neighbours.
    ByTopology(u32),
}

impl Twin {
    pub fn point(self) -> u32 {
        let (Self::ByPosition(point) | Self::ByTopology(point)) = self;
        point
    }

    fn with(self, point: u32) -> Self {
        match self {
            Self::ByPosition(_) => Self::ByPosition(point),
            Self::ByTopology(_) => Self::ByTopology(point),
        }
    }
}

pub struct MirrorMap<'a> {
    halves: Halves<'a>,
    twins: Vec<Option<Twin>>,
    places: Vec<Place>,
    /// Worked out only if some point has nothing at its mirror image.
    uneven: Option<(Fabric<'a>, Partners)>,
    is_straightened: bool,
}

/// The points, and the plane that each part mirrors across.
struct Halves<'a> {
    cloud: &'a Cloud<'a>,
    rig: &'a Rig<'a>,
    /// These two are by part.
    planes: Vec<Plane>,
    groups: Vec<Option<usize>>,
    tolerance: f64,
}

impl Halves<'_> {
    fn plane(&self, point: u32) -> &Plane {
        &self.planes[self.cloud.part_number(point)]
    }

    fn image(&self, point: u32) -> Position {
        self.plane(point).reflect(self.cloud.position(point))
    }

    /// Whether two points are of one skin, or of two shapes of one character.
    #[inline]
    fn may_pair(&self, point: u32, other: u32) -> bool {
        let [a, b] = [point, other].map(|point| self.cloud.part_number(point));
        let skins = &self.cloud.skins;
        a == b || (self.groups[a] == self.groups[b] && skins[a].paths != skins[b].paths)
    }

    /// Puts in `found` the points at `position` that may pair with `point`.
    fn gather(&self, point: u32, position: &Position, found: &mut Vec<u32>) {
        found.clear();
        let mut seen = 0;
        let _ = self.cloud.tree.within(position, self.tolerance, |item| {
            found.extend(self.may_pair(point, item.id).then_some(item.id));
            seen += 1;
            if seen < MOST_SEEN { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
    }

    /// From 0, where one normal is the other's mirror image but for what a triangulation does to
    /// it, to nearly 1 where they oppose.
    fn disagreement(&self, point: u32, normal: &Vector, other: &Vector) -> f64 {
        /// About 45 degrees.
        const HARMLESS: f64 = 0.15;
        let difference = self.plane(point).reflect_vector(normal) - other;
        (difference.norm_squared() / 4.0 - HARMLESS).max(0.0)
    }
}

impl<'a> MirrorMap<'a> {
    /// Gives `work` the map of the character's cloud. If that was bound in a pose, the points are
    /// matched in a symmetric one.
    pub fn with<T>(
        character: &Character,
        cloud: &'a Cloud<'a>,
        rig: &'a Rig<'a>,
        work: impl FnOnce(&MirrorMap) -> T,
    ) -> T {
        let as_bound = Self::new(character, cloud, rig);
        let matched = |map: &MirrorMap| {
            find_all(map.twins.len(), |point| map.mutual_twin(point as u32).is_some()).len() as f64
        };
        let is_lopsided =
            as_bound.uneven.is_some() && matched(&as_bound) < cloud.points.len() as f64 * MOSTLY;
        let Some(straightening) = is_lopsided.then(|| Straightening::new(cloud, rig)).flatten()
        else {
            return work(&as_bound);
        };
        let moved = cloud.moved_to(straightening.points(cloud));
        let mut straight =
            MirrorMap { is_straightened: true, ..MirrorMap::new(character, &moved, rig) };
        straight.drop_chance_twins(cloud, &straightening);
        work(if matched(&straight) > matched(&as_bound) { &straight } else { &as_bound })
    }

    /// The weights carried the points here, so two whose weights disagree may have met by chance.
    /// They stay twins only if the other's weights would bring each right to the other's image.
    fn drop_chance_twins(&mut self, as_bound: &Cloud, straightening: &Straightening) {
        const SLIGHT_DIFFERENCE: f64 = 0.1;
        let (Some((fabric, _)), halves) = (&self.uneven, &self.halves) else { return };
        let mirror = |joint| halves.rig.mirror(joint).unwrap_or(joint);
        let mut comparer = Comparer::default();
        for (point, twin) in (0..).zip(&mut self.twins) {
            twin.take_if(|twin| {
                let (image, theirs) = (halves.image(twin.point()), as_bound.row(twin.point()));
                let difference = comparer.gap(theirs, as_bound.row(point), |it| Some(mirror(it)));
                let miss = || straightening.carry(as_bound.position(point), theirs, mirror) - image;
                difference.is_some_and(|it| it > SLIGHT_DIFFERENCE)
                    && miss().norm() > UNMISTAKABLE * fabric.spacing(fabric.site(point)).1
            });
        }
    }

    /// Whether the match relies on the weights, which carried the points to a symmetric pose.
    pub fn is_straightened(&self) -> bool {
        self.is_straightened
    }

    fn new(character: &Character, cloud: &'a Cloud<'a>, rig: &'a Rig<'a>) -> Self {
        let groups: Vec<_> = cloud.skins.iter().map(|skin| rig.group_of(skin)).collect();
        let tolerance =
            character.widened(smallest_size(cloud, &groups) * SAME_PLACE, cloud.extent());
        let planes = planes::of_parts(cloud, rig, &groups, tolerance);
        let halves = Halves { cloud, rig, planes, groups, tolerance };

        let found = cloud.search(0..cloud.points.len() as u32, |found, point, _| {
            halves.gather(point, &halves.image(point), found);
            let own = &cloud.locate(point).0.points;
            let twin = found.iter().min_by_key(|&other| (!own.contains(other), other));
            (twin.copied().map(Twin::ByPosition), found.len() > 1)
        });
        // A level of detail may have points in common with another, which is no other half of it.
        let is_returned = |point: u32, twin: &Twin| {
            let own = &cloud.locate(point).0.points;
            let back = || found[twin.point() as usize].0.map(Twin::point);
            own.contains(&twin.point()) || back().is_some_and(|back| own.contains(&back))
        };
        // At a wrist, the other glove's point lies with the body's, which has a twin of its own.
        let in_other_half = |point: u32| {
            let looks_away = |&other: &u32| {
                let twin = found[other as usize].0;
                twin.is_some_and(|it| cloud.part_number(it.point()) != cloud.part_number(other))
            };
            let mut others = Vec::new();
            halves.gather(point, &halves.image(point), &mut others);
            others.into_iter().filter(looks_away).min().map(Twin::ByPosition)
        };
        let exact = (0..).zip(&found).map(|(point, it)| {
            it.0.and_then(|twin| {
                Some(twin).filter(|it| is_returned(point, it)).or_else(|| in_other_half(point))
            })
        });
        let mut twins: Vec<Option<Twin>> = exact.collect();

        let is_finite = |point: usize| cloud.points[point].coords.sum().is_finite();
        let is_loose =
            |twins: &[Option<Twin>], point: usize| twins[point].is_none() && is_finite(point);
        let mut doubtful = find_all(twins.len(), |point| twins[point].is_some() && found[point].1);
        let uneven = (0..twins.len()).any(|point| is_loose(&twins, point)).then(|| {
            let fabric = Fabric::welded(cloud);
            let partners = Partners::new(&halves, &fabric, &twins);
            // Where shells touch, a point of another may lie at the image and the true twin beside it.
            for (point, twin) in (0..).zip(&mut twins).filter(|each| !found[each.0 as usize].1) {
                let shell = fabric.shell(point);
                twin.take_if(|twin| {
                    partners.of(shell).is_some()
                        && !partners.join(shell, fabric.shell(twin.point()))
                });
            }
            let loose = find_all(twins.len(), |point| is_loose(&twins, point));
            nearby::match_loose(&halves, &fabric, &partners, &loose, &mut twins);
            doubtful.extend(loose.iter().filter(|&&point| twins[point as usize].is_some()));
            (fabric, partners)
        });
        let leanings = coincident::choose(&halves, &doubtful, &mut twins);

        let mut map = Self { halves, twins, places: Vec::new(), uneven, is_straightened: false };
        map.places =
            (0..cloud.points.len() as u32).map(|point| map.place_by_position(point)).collect();
        leanings.into_iter().for_each(|(point, place)| map.places[point as usize] = place);
        map
    }

    /// Comparing a point with its twin, and not with the plane, keeps a wavering centre line and
    /// limbs that cross it apart.
    fn place_by_position(&self, point: u32) -> Place {
        let side = |of: u32| self.halves.plane(point).side(self.halves.cloud.position(of));
        let gap = |of: u32| (self.halves.cloud.position(of) - self.halves.image(point)).norm();
        let twin = self.twins[point as usize].map(Twin::point);
        let is_own_nearest = || twin.is_none_or(|twin| gap(point) < gap(twin));
        let leftward = match twin {
            _ if self.uneven.is_some() && is_own_nearest() && self.is_nearly_on_plane(point) => 0.0,
            Some(twin) => side(point) - side(twin),
            None => side(point),
        };
        Place::at(leftward, self.halves.tolerance)
    }

    /// A centre line that was sculpted or decimated wavers by a small part of an edge.
    fn is_nearly_on_plane(&self, point: u32) -> bool {
        const SHARE_OF_EDGE: f64 = 0.1;
        self.uneven.as_ref().is_some_and(|(fabric, partners)| {
            let (shell, site) = (fabric.shell(point), fabric.site(point));
            let distance = self.distance_to_plane(point);
            partners.of(shell) == Some(shell) && distance <= fabric.spacing(site).1 * SHARE_OF_EDGE
        })
    }

    pub fn distance_to_plane(&self, point: u32) -> f64 {
        self.halves.plane(point).side(self.halves.cloud.position(point)).abs()
    }

    pub fn place(&self, point: u32) -> Place {
        self.places[point as usize]
    }

    /// A point on the centre line is its own.
    pub fn twin(&self, point: u32) -> Option<Twin> {
        match self.place(point) {
            Place::Centre => Some(Twin::ByPosition(point)),
            own => self.twins[point as usize]
                .filter(|twin| ![own, Place::Centre].contains(&self.place(twin.point()))),
        }
    }

    /// The twin, if its own twin is this point or one at the same position.
    pub fn mutual_twin(&self, point: u32) -> Option<u32> {
        let (cloud, twin) = (self.halves.cloud, self.twin(point)?.point());
        let back = self.twin(twin)?.point();
        let is_here =
            || (cloud.position(back) - cloud.position(point)).norm() <= self.halves.tolerance;
        (back == point || is_here()).then_some(twin)
    }
}

/// Of any character in the cloud.
fn smallest_size(cloud: &Cloud, groups: &[Option<usize>]) -> f64 {
    let mut sizes = FxHashMap::<_, f64>::default();
    for (skin, group) in cloud.skins.iter().zip(groups) {
        let size = sizes.entry(group).or_default();
        *size = size.max(skin.points.as_ref().map_or(0.0, diameter));
    }
    sizes.into_values().filter(|&size| size > 0.0).reduce(f64::min).unwrap_or(0.0)
}

impl Place {
    fn at(leftward: f64, tolerance: f64) -> Self {
        match leftward {
            _ if leftward.abs() <= tolerance => Self::Centre,
            0.0.. => Self::Left,
            _ => Self::Right,
        }
    }
}
