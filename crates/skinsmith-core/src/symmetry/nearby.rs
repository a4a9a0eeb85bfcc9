//! Twins for the points that have nothing at exactly their mirror image.

use rayon::prelude::*;

use super::shells::Partners;
use super::{Halves, Twin};
use crate::surface::Fabric;

/// A twin lies within this many local edge lengths of the mirror image.
pub(super) const REACH: f64 = 3.0;
/// Within this share of a point's shortest edge, no other point of its shell can be meant.
pub(super) const UNMISTAKABLE: f64 = 0.15;
/// What another shell, or an opposite normal, adds to a squared distance in edge lengths.
pub(super) const PENALTY: f64 = 0.5;
/// Twins share this much of their neighbours: quads that are split the other way leave four of six.
const SUPPORTED: f64 = 0.66;
/// How many rings of neighbours the twins spread through.
const ROUNDS: usize = 4;
/// Keeps a fan of thousands of triangles from taking quadratic time.
const MOST_NEIGHBOURS: usize = 32;

/// Fills in `twins` for those of the `loose` points that have one. Each is the first of its site.
pub(super) fn match_loose(
    halves: &Halves,
    fabric: &Fabric,
    partners: &Partners,
    loose: &[u32],
    twins: &mut [Option<Twin>],
) {
    let search = Search { halves, fabric, partners };
    let mut open: Vec<u32> = loose.iter().copied().filter(|&it| fabric.site(it) == it).collect();
    // By site.
    let mut matches: Vec<Option<u32>> =
        twins.iter().map(|twin| twin.map(|twin| fabric.site(twin.point()))).collect();
    let record = |matches: &mut [Option<u32>], sites: &[u32], found: Vec<Option<u32>>| {
        sites.iter().zip(found).for_each(|(&site, found)| matches[site as usize] = found);
    };

    record(&mut matches, &open, open.par_iter().map(|&site| search.nearest(site)).collect());
    let trusted = open.par_iter().map(|&site| search.if_trusted(site, &matches)).collect();
    record(&mut matches, &open, trusted);
    open.retain(|&site| matches[site as usize].is_none());

    let mut is_taken = vec![false; matches.len()];
    for _ in 0..ROUNDS {
        matches.iter().flatten().for_each(|&site| is_taken[site as usize] = true);
        let vote = |&site: &u32| {
            matches[site as usize].or_else(|| search.by_neighbours(site, &matches, &is_taken))
        };
        let voted = open.par_iter().map(vote).collect();
        record(&mut matches, &open, voted);
    }
    let confirm = |&site: &u32| {
        let twin = matches[site as usize].filter(|&twin| matches[twin as usize] == Some(site));
        twin.filter(|&twin| search.support(site, twin, &matches) >= SUPPORTED)
    };
    let confirmed = open.par_iter().map(confirm).collect();
    record(&mut matches, &open, confirmed);

    for &point in loose {
        let site = fabric.site(point);
        let kind =
            if open.binary_search(&site).is_ok() { Twin::ByTopology } else { Twin::ByPosition };
        twins[point as usize] = matches[site as usize].map(kind);
    }
}

struct Search<'a> {
    halves: &'a Halves<'a>,
    fabric: &'a Fabric<'a>,
    partners: &'a Partners,
}

impl Search<'_> {
    fn is_partner(&self, site: u32, other: u32) -> bool {
        self.partners.join(self.fabric.shell(site), self.fabric.shell(other))
    }

    fn gap(&self, site: u32, other: u32) -> f64 {
        (self.halves.image(site) - self.halves.cloud.position(other)).norm()
    }

    fn around(&self, site: u32) -> &[u32] {
        let all = self.fabric.neighbours(site);
        &all[..all.len().min(MOST_NEIGHBOURS)]
    }

    /// The site nearest to the mirror image, favouring the partner shell and an agreeing normal.
    fn nearest(&self, site: u32) -> Option<u32> {
        let Self { halves, fabric, .. } = self;
        let (image, (edge, _)) = (halves.image(site), fabric.spacing(site));
        let (twin, _) = halves.cloud.tree.nearest_by(&image, REACH * edge, |item| {
            if !halves.may_pair(site, item.id) {
                return f64::INFINITY;
            }
            let other = fabric.site(item.id);
            let faults = halves.disagreement(site, fabric.normal(site), fabric.normal(other))
                + f64::from(!self.is_partner(site, other));
            (item.position - image).norm_squared() + faults * PENALTY * edge * edge
        })?;
        Some(fabric.site(twin))
    }

    fn if_trusted(&self, site: u32, guesses: &[Option<u32>]) -> Option<u32> {
        guesses[site as usize].filter(|&twin| {
            let is_unmistakable = twin != site
                && self.is_partner(site, twin)
                && self.gap(site, twin) <= UNMISTAKABLE * self.fabric.spacing(site).1;
            // Where two surfaces merely cross, a point can be close by chance, but not its neighbours.
            let support = self.support(site, twin, guesses);
            let is_mutual = guesses[twin as usize] == Some(site);
            (is_unmistakable && support >= SUPPORTED / 2.0) || (is_mutual && support >= SUPPORTED)
        })
    }

    /// The share of the neighbours whose twins are the twin's neighbours.
    fn support(&self, site: u32, twin: u32, matches: &[Option<u32>]) -> f64 {
        let (own, theirs) = (self.around(site), self.fabric.neighbours(twin));
        let images = own.iter().filter_map(|&neighbour| matches[neighbour as usize]);
        let agreeing = images.filter(|image| theirs.binary_search(image).is_ok()).count();
        match own.len().min(theirs.len()) {
            0 => 1.0,
            most => agreeing as f64 / most as f64,
        }
    }

    /// The free site that most of the neighbours' twins touch, if at least two do.
    fn by_neighbours(&self, site: u32, matches: &[Option<u32>], is_taken: &[bool]) -> Option<u32> {
        let images = self.around(site).iter().filter_map(|&neighbour| matches[neighbour as usize]);
        let touched = images.flat_map(|image| self.around(image)).copied();
        let mut votes: Vec<u32> = touched.filter(|&other| !is_taken[other as usize]).collect();
        votes.sort_unstable();
        let reach = REACH * self.fabric.spacing(site).0;
        let candidates = votes.chunk_by(|a, b| a == b).filter(|votes| votes.len() >= 2);
        let scored = candidates.map(|votes| (votes.len(), self.gap(site, votes[0]), votes[0]));
        let within = scored.filter(|candidate| candidate.1 <= reach);
        within.max_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1))).map(|best| best.2)
    }
}
