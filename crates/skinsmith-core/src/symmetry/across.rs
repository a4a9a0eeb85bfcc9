//! Where a point with no twin falls on the other side's surface.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::nearby::{PENALTY, REACH};
use super::{MirrorMap, Place};
use crate::Vector;
use crate::geometry::{SurfacePoint, Triangles};

/// The surface may be this share of the character's size away, if that is more than a few edges.
const REACH_SHARE: f64 = 0.05;

/// Where some points fall on the other side.
pub struct Across<'a> {
    map: &'a MirrorMap<'a>,
    /// By site, since all its copies fall on one place.
    places: FxHashMap<u32, SurfacePoint>,
}

impl<'a> Across<'a> {
    /// Finds these `points` on the side that is `from`.
    pub fn new(map: &'a MirrorMap<'a>, from: Place, points: &[u32]) -> Self {
        let side = SourceSide::new(map, from, points);
        let mut sites: Vec<u32> = points.iter().filter_map(|&point| site_of(map, point)).collect();
        sites.par_sort_unstable();
        sites.dedup();
        let found = sites.into_par_iter().filter_map(|site| Some((site, side.closest(site)?)));
        Self { map, places: found.collect() }
    }

    pub fn closest(&self, point: u32) -> Option<SurfacePoint> {
        self.places.get(&site_of(self.map, point)?).copied()
    }
}

fn site_of(map: &MirrorMap, point: u32) -> Option<u32> {
    Some(map.uneven.as_ref()?.0.site(point))
}

/// One side's half of the shells that the other side's unmatched points need, with the triangles
/// that cross the plane.
struct SourceSide<'a> {
    map: &'a MirrorMap<'a>,
    from: Place,
    shells: FxHashMap<usize, Triangles<'a>>,
}

impl<'a> SourceSide<'a> {
    fn new(map: &'a MirrorMap<'a>, from: Place, points: &[u32]) -> Self {
        let cloud = map.halves.cloud;
        // A straightened surface is too rough to blend on.
        let is_wanted = !points.is_empty() && !map.is_straightened;
        let mut halves = FxHashMap::<usize, Vec<[u32; 3]>>::default();
        if let Some((fabric, partners)) = map.uneven.as_ref().filter(|_| is_wanted) {
            let needed = points.iter().filter_map(|&point| partners.of(fabric.shell(point)));
            halves.extend(needed.map(|shell| (shell, Vec::new())));
            let mut add = |corners: [u32; 3]| {
                let places = corners.map(|corner| map.place(corner));
                if let Some(own) = halves.get_mut(&fabric.shell(corners[0]))
                    && places.contains(&from)
                {
                    own.push(corners);
                }
            };
            for (part, skin) in cloud.parts.iter().zip(&cloud.skins) {
                match &skin.mesh {
                    Ok(mesh) => {
                        mesh.triangles().for_each(|it| add(it.map(|it| part.points.start + it)))
                    }
                    Err(_) => part.points.clone().for_each(|point| add([point; 3])),
                }
            }
        }
        let trees =
            halves.into_iter().map(|(shell, own)| (shell, Triangles::new(&cloud.points, own)));
        Self { map, from, shells: trees.collect() }
    }

    /// The closest place to the site's mirror image on its partner shell, unless that is far, or
    /// the point stands off a surface that is matched already, as a one-sided horn does, or the
    /// limb was bound in another pose than its mirror, so that what lies there is chance.
    fn closest(&self, site: u32) -> Option<SurfacePoint> {
        let (halves, (fabric, partners)) = (&self.map.halves, self.map.uneven.as_ref()?);
        let cloud = halves.cloud;
        let triangles = self.shells.get(&partners.of(fabric.shell(site))?)?;
        let (edge, _) = fabric.spacing(site);
        let reach = (REACH * edge).max(halves.rig.body_of(cloud.owner(site).0).size * REACH_SHARE);
        let found = triangles.closest(&halves.image(site), reach, |corners| {
            let normals = corners.map(|corner| *fabric.normal(fabric.site(corner)));
            let normal = normals.iter().sum::<Vector>() / 3.0;
            halves.disagreement(site, fabric.normal(site), &normal) * PENALTY * edge * edge
        })?;

        let twin = |&(corner, share): &(u32, f64)| {
            Some(cloud.position(self.map.mutual_twin(corner)?).coords * share)
        };
        let matched: Option<Vector> = found.iter().map(twin).sum();
        let stands_off = matched.is_some_and(|at| (at - cloud.position(site).coords).norm() > edge);
        let is_posed_alike = |&(corner, _): &(u32, f64)| {
            let (skin, row) = cloud.row(corner);
            let askew = row.positive().filter(|entry| halves.rig.is_askew(skin.joint(entry.0)));
            askew.map(|entry| entry.1).sum::<f64>() <= row.sum() / 2.0
        };
        let mut givers =
            found.iter().filter(|it| [self.from, Place::Centre].contains(&self.map.place(it.0)));
        (!stands_off && givers.all(is_posed_alike)).then_some(found)
    }
}
