//! The character's meshes as one surface, closed at its seams.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Smooth;
use crate::base::disjoint::DisjointSets;
use crate::geometry::{Bounds, BoxTree, Item, diameter};
use crate::rows::Comparer;
use crate::surface::{MOST_COINCIDENT, Membrane, outward_triangles};
use crate::{InfluenceIndex, JointIndex, PointIndex, Position, Skin, Vector, Weights};

/// The blur's standard deviation, as a share of the distance to the second nearest joint.
const WIDTH_BY_JOINTS: f64 = 0.2;
/// Its bounds, as shares of the character's size.
const WIDTHS: [f64; 2] = [0.002, 0.05];
/// Two sides of a seam may be this share of the character's size apart.
const SEAM_GAP: f64 = 1e-5;
/// Borders whose normals' cosine is under this face each other, as lips do.
const FACING: f64 = -0.5;
/// Two meshes lie side by side if they lead away from a point by more than this angle apart.
const SIDE_BY_SIDE: f64 = std::f64::consts::FRAC_PI_4;

pub(super) struct Sheet<'a> {
    /// Each skin's position in the character, its first point's number, and itself.
    parts: Vec<(usize, usize, &'a Skin)>,
    pub membrane: Membrane,
    /// The joints that any of the skins bind, ascending. `rows` are on positions in this.
    pub joints: Vec<JointIndex>,
    /// By site: the mean of its points' normalised rows. It is empty if none is usable.
    pub rows: Weights,
    pub longest_row: usize,
    /// By site: how much it is to be smoothed.
    pub shares: Vec<f64>,
    /// By site: the blur's standard deviation, for one iteration.
    pub widths: Vec<f64>,
    /// The parts that meet at each site where several do.
    meetings: FxHashMap<u32, Vec<usize>>,
}

impl<'a> Sheet<'a> {
    pub fn new(request: &Smooth<'a>) -> Self {
        let (mut parts, mut points, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for (index, skin) in request.character.skins.iter().enumerate() {
            if let (Ok(own), Ok(_)) = (&skin.points, &skin.mesh) {
                let start = points.len();
                parts.push((index, start, skin));
                triangles.extend(outward_triangles(skin).map(|it| it.map(|at| start as u32 + at)));
                points.extend_from_slice(own);
            }
        }
        let influences = parts.iter().flat_map(|part| &part.2.influences);
        let mut joints: Vec<JointIndex> = influences.map(|it| it.joint).collect();
        joints.sort_unstable();
        joints.dedup();
        let apart: Vec<u32> = (0..points.len() as u32).collect();
        let mut sheet = Self {
            membrane: Membrane::new(&points, triangles.iter().copied(), &apart),
            parts,
            joints,
            rows: Weights::default(),
            longest_row: 0,
            shares: Vec::new(),
            widths: Vec::new(),
            meetings: FxHashMap::default(),
        };
        for between_meshes in [false, true].into_iter().take(sheet.parts.len()) {
            if let Some(firsts) = sheet.seams(request, between_meshes) {
                sheet.membrane = Membrane::new(&points, triangles.iter().copied(), &firsts);
            }
        }
        sheet.choose(request);
        sheet.gather_rows();
        sheet.widths = sheet.widths(request);
        sheet
    }

    /// The site of each of a skin's points.
    pub fn sites_of(&self, skin: usize) -> &[u32] {
        let (_, start, skin) = self.parts[self.parts.partition_point(|part| part.0 < skin)];
        &self.membrane.sites[start..start + skin.weights.len()]
    }

    /// Whether weight on a joint would leave a seam between meshes closed, if there is one here.
    pub fn all_bind(&self, site: u32, column: InfluenceIndex) -> bool {
        let binds = |&part: &usize| self.parts[part].2.influence_of(self.joints[column.get()]);
        self.meetings.get(&site).is_none_or(|parts| parts.iter().all(|it| binds(it).is_some()))
    }

    fn part_of(&self, point: u32) -> usize {
        self.parts.partition_point(|part| part.1 <= point as usize) - 1
    }

    fn owner(&self, point: u32) -> (&'a Skin, PointIndex) {
        let (_, start, skin) = self.parts[self.part_of(point)];
        (skin, PointIndex(point - start as u32))
    }

    /// For each point, the lowest that it is one with once more seams are closed, if there are any.
    ///
    /// Only open borders form seams, and those that face each other only if they already move as
    /// one. Two meshes must also lie side by side, and not one over the other.
    fn seams(&self, request: &Smooth, between_meshes: bool) -> Option<Vec<u32>> {
        let open = &self.membrane;
        let mut points = vec![0; open.site_count()];
        open.sites.iter().enumerate().rev().for_each(|it| points[*it.1 as usize] = it.0 as u32);
        let gap = Skin::grid_gap(self.parts.iter().map(|part| part.2))
            .max(SEAM_GAP * diameter(&open.positions));
        let sites = (0..open.site_count() as u32).into_par_iter();
        let border = sites.filter(|&site| open.is_border(site));
        let tree =
            BoxTree::of_items(border.map(|id| Item { id, position: *open.position(id) }).collect());
        let normals = open.normals();
        let inwards = |site: u32| -> Vector {
            let arm = |other: u32| (open.position(other) - open.position(site)).normalize();
            open.fan(site).flatten().map(arm).sum()
        };
        let is_seam = |a: u32, b: u32, comparer: &mut Comparer| {
            let [(one, at), (other, other_at)] = [a, b].map(|it| self.owner(points[it as usize]));
            let may_meet = match between_meshes {
                false => std::ptr::eq(one, other),
                true => {
                    request.rig.group_of(one) == request.rig.group_of(other)
                        && one.paths != other.paths
                        && inwards(a).angle(&inwards(b)) > SIDE_BY_SIDE
                }
            };
            let rows = [(one, one.weights.row(at)), (other, other.weights.row(other_at))];
            may_meet
                && (normals[a as usize].direction.dot(&normals[b as usize].direction) > FACING
                    || comparer.gap(rows[0], rows[1], Some).is_some_and(|gap| gap < 1e-3))
        };
        let pairs_in = |items: &[Item]| {
            let (mut pairs, mut near, mut comparer) = (Vec::new(), Vec::new(), Comparer::default());
            for item in items {
                tree.gather(&item.position, gap, MOST_COINCIDENT, &mut near);
                // A crowd with no area is a collapsed mesh, whose points would share every joint.
                let has_area = normals[item.id as usize].direction != Vector::zeros();
                if near.len() == MOST_COINCIDENT && !has_area {
                    continue;
                }
                near.retain(|&other| other < item.id && is_seam(item.id, other, &mut comparer));
                pairs.extend(near.iter().map(|&other| (item.id, other)));
            }
            pairs
        };
        let pairs: Vec<_> = tree.items().par_chunks(4096).map(pairs_in).collect();
        pairs.iter().flatten().next()?;
        let mut sets = DisjointSets::new(open.site_count());
        pairs.into_iter().flatten().for_each(|(a, b)| sets.join(a as usize, b as usize));
        Some(open.sites.iter().map(|&site| points[sets.root(site as usize)]).collect())
    }

    /// A site moves as its most chosen point does, unless a point of it can't be changed.
    fn choose(&mut self, request: &Smooth) {
        let mut shares = vec![0.0_f64; self.membrane.site_count()];
        for (skin, points) in request.chosen {
            let sites = self.sites_of(*skin);
            let all = sites.iter().filter(|_| points.is_none()).map(|&site| (site, 1.0));
            let some = points.iter().flatten().map(|&(point, share)| (sites[point.get()], share));
            for (site, share) in all.chain(some) {
                shares[site as usize] = shares[site as usize].max(share);
            }
        }
        let (mut firsts, mut meetings) = (vec![None; shares.len()], FxHashMap::default());
        for (part, &(index, _, skin)) in self.parts.iter().enumerate() {
            // On a mesh that has collapsed to a point, every joint would reach every vertex.
            let has_size = Bounds::around(skin.points.iter().flatten()).size() > 0.0;
            let is_chosen = has_size && request.chosen.iter().any(|it| it.0 == index);
            for (point, &site) in self.sites_of(index).iter().enumerate() {
                if !is_chosen || !skin.is_member(PointIndex::new(point)) {
                    shares[site as usize] = 0.0;
                }
                let first = *firsts[site as usize].get_or_insert(part);
                if first != part {
                    meetings.entry(site).or_insert_with(|| vec![first]).push(part);
                }
            }
            if is_chosen {
                self.longest_row = self.longest_row.max(skin.weights.longest_row());
            }
        }
        (self.shares, self.meetings) = (shares, meetings);
    }

    fn gather_rows(&mut self) {
        let sites = &self.membrane.sites;
        let mut points: Vec<u32> = (0..sites.len() as u32).collect();
        points.sort_by_key(|&point| sites[point as usize]);
        let column = |it: &crate::Influence| self.joints.partition_point(|&joint| joint < it.joint);
        let columns_of = |skin: &Skin| skin.influences.iter().map(column).collect::<Vec<_>>();
        let columns: Vec<_> = self.parts.iter().map(|part| columns_of(part.2)).collect();
        let mut rows = Weights::default();
        for copies in points.chunk_by(|a, b| sites[*a as usize] == sites[*b as usize]) {
            let own = copies.iter().map(|&point| {
                let (skin, at) = self.owner(point);
                (&columns[self.part_of(point)], skin.weights.row(at))
            });
            let usable = own.filter(|it| it.1.is_usable());
            let count = usable.clone().count() as f64;
            rows.push_row(usable.flat_map(|(columns, row)| {
                let total = count * row.positive().map(|it| it.1).sum::<f64>();
                let own = move |it: InfluenceIndex| InfluenceIndex::new(columns[it.get()]);
                row.positive().map(move |(influence, weight)| (own(influence), weight / total))
            }));
        }
        self.rows = rows;
    }

    fn widths(&self, request: &Smooth) -> Vec<f64> {
        let mut widths = vec![0.0; self.membrane.site_count()];
        for &(index, _) in request.chosen {
            let skin = &request.character.skins[index];
            let is_own =
                |it: &JointIndex| Some(request.rig.group(*it)) == request.rig.group_of(skin);
            let own = self.joints.iter().copied().filter(is_own);
            let places: Vec<Position> =
                own.filter_map(|it| request.rig.rest_position(it)).collect();
            let size = diameter(&places).max(diameter(skin.points.iter().flatten()));
            let [least, most] = WIDTHS.map(|share| share * size);
            let items = (0..).zip(&places).map(|(id, &position)| Item { id, position });
            let tree = BoxTree::of_items(items.collect());
            // Unlike the distance to the nearest joint, this is nowhere zero.
            let spacing = |at: &Position| {
                let nearest = places[tree.nearest(at, f64::INFINITY)?.0 as usize];
                tree.nearest_by(at, f64::INFINITY, |it| {
                    match (it.position - nearest).norm() > least {
                        true => (it.position - at).norm_squared(),
                        false => f64::INFINITY,
                    }
                })
            };
            let width = |&site: &u32| {
                let spacing = spacing(self.membrane.position(site)).map_or(size, |it| it.1);
                (site, (WIDTH_BY_JOINTS * spacing).max(least).min(most))
            };
            let sites =
                self.sites_of(index).par_iter().filter(|it| self.shares[**it as usize] > 0.0);
            let found: Vec<(u32, f64)> = sites.map(width).collect();
            found.into_iter().for_each(|(site, width)| widths[site as usize] = width);
        }
        widths
    }
}
