//! The heat equation on a mesh, for each joint's weight.
//!
//! A Chebyshev series gives the exponential of the Laplacian, as in Hammond et al. 2011, "Wavelets
//! on graphs via spectral graph theory". A blur that is n edges wide then takes about 5n passes,
//! where repeated averaging takes n squared.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::sheet::Sheet;
use crate::base::blocks::in_blocks;
use crate::{InfluenceIndex, PointIndex, Weights};

/// The series stops at terms under this, and smaller weights are left out.
const NEGLIGIBLE: f64 = 1e-4;
/// Weight is followed this many standard deviations from where it was.
const REACH: f64 = 4.0;
/// The smallest faces would need many more passes than the rest, so they are slowed to its pace:
/// slivers, this share of a joint's other sites...
const SLOWED_SHARE: f32 = 0.02;
/// ...and any with a higher rate than this: their edges are about a hundredth of the blur's width.
const FASTEST_RATE: f32 = 20_000.0;

/// How fast weight flows into each site from its neighbours, over the whole time.
#[derive(Default)]
struct Flows {
    /// A row for each site: neighbours and rates. It is empty for a site that stays as it is.
    offsets: Vec<u32>,
    links: Vec<(u32, f32)>,
    /// By site: the sum of its links' rates.
    rates: Vec<f32>,
    /// By site: its [`Self::due_rate`].
    due_rates: Vec<f32>,
}

/// The sheet's rows after `time`, in which the blur's variance is the widths squared for each unit.
pub(super) fn diffuse(sheet: &Sheet, time: f64) -> Weights {
    let flows = Flows::new(sheet, time);
    let mut holders = vec![Vec::new(); sheet.joints.len()];
    for (site, row) in (0_u32..).zip(sheet.rows.rows()) {
        row.entries().for_each(|(joint, weight)| holders[joint.get()].push((site, weight as f32)));
    }
    let spread = |places: &mut Vec<u32>, holders: &Vec<(u32, f32)>| {
        let patch = Patch::around(holders, sheet, &flows, REACH * time.sqrt(), places);
        patch.sites.iter().copied().zip(patch.blurred(holders)).collect::<Vec<_>>()
    };
    let no_places = || vec![OUTSIDE; sheet.rows.len()];
    let spreads: Vec<Vec<(u32, f32)>> = holders.par_iter().map_init(no_places, spread).collect();

    let is_kept = |entry: &&(u32, f32)| f64::from(entry.1) > NEGLIGIBLE;
    let mut ends = vec![0; sheet.rows.len() + 1];
    spreads.iter().flatten().filter(is_kept).for_each(|it| ends[it.0 as usize + 1] += 1);
    (1..ends.len()).for_each(|site| ends[site] += ends[site - 1]);
    let mut entries = vec![(InfluenceIndex(0), 0.0); ends[sheet.rows.len()]];
    for (joint, spread) in spreads.iter().enumerate() {
        for &(site, weight) in spread.iter().filter(is_kept) {
            entries[ends[site as usize]] = (InfluenceIndex::new(joint), weight);
            ends[site as usize] += 1;
        }
    }
    let (mut rows, mut start) = (Weights::with_capacity(ends.len(), entries.len()), 0);
    for &end in &ends[..sheet.rows.len()] {
        rows.push_row(entries[start..end].iter().map(|it| (it.0, f64::from(it.1))));
        start = end;
    }
    rows
}

impl Flows {
    fn new(sheet: &Sheet, time: f64) -> Self {
        let has_weights = |site: u32| !sheet.rows.row(PointIndex(site)).values.is_empty();
        let blocks = in_blocks(sheet.rows.len(), |span| {
            let (mut counts, mut all, mut links) = (Vec::new(), Vec::new(), Vec::new());
            for site in span.map(|site| site as u32) {
                links.clear();
                if sheet.shares[site as usize] > 0.0 && has_weights(site) {
                    sheet.membrane.links(site, &mut links);
                    links.retain(|link| has_weights(link.0));
                    let variance = time * sheet.widths[site as usize].powi(2);
                    let pace = (variance / 2.0 / sheet.membrane.area(site))
                        .min(f64::from(FASTEST_RATE).powi(2));
                    all.extend(links.iter().map(|link| (link.0, (link.1 * pace) as f32)));
                }
                counts.push(links.len() as u32);
            }
            (counts, all)
        });
        let mut flows = Self { offsets: vec![0], ..Self::default() };
        for (counts, links) in blocks {
            let mut end = flows.links.len() as u32;
            flows.offsets.extend(counts.iter().map(|count| {
                end += count;
                end
            }));
            flows.links.extend(links);
        }
        let rate = |site: u32| flows.links[flows.span(site)].iter().map(|link| link.1).sum();
        flows.rates = (0..sheet.rows.len() as u32).map(rate).collect();
        let sites = (0..sheet.rows.len() as u32).into_par_iter();
        flows.due_rates = sites.map(|site| flows.due_rate(site)).collect();
        flows
    }

    fn span(&self, site: u32) -> std::ops::Range<usize> {
        self.offsets[site as usize] as usize..self.offsets[site as usize + 1] as usize
    }

    /// A site's rate, unless its neighbours' show that it is only a sliver's.
    fn due_rate(&self, site: u32) -> f32 {
        let around = self.links[self.span(site)].iter().map(|link| self.rates[link.0 as usize]);
        let moving = around.filter(|&rate| rate > 0.0);
        moving.fold(self.rates[site as usize], |due, rate| due.min(2.0 * rate))
    }

    /// The rate that the fastest of these sites are slowed to.
    fn limit(&self, sites: &[u32]) -> f32 {
        let mut rates: Vec<f32> = sites.iter().map(|&it| self.due_rates[it as usize]).collect();
        rates.retain(|&rate| rate > 0.0);
        let rank = (rates.len() as f32 * SLOWED_SHARE) as usize;
        rates.push(0.0);
        rates.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1.clamp(1.0, FASTEST_RATE)
    }
}

/// The Chebyshev coefficients of exp(rate (x - 1)), for x from -1 to 1.
fn exponential_series(rate: f64) -> Vec<f32> {
    let nodes = 16 + 8 * rate.sqrt() as usize;
    // At each node: its place, and the function times the last two polynomials.
    let node = |node: usize| {
        let x = (PI * (node as f64 + 0.5) / nodes as f64).cos();
        let value = (rate * (x - 1.0)).exp() / nodes as f64;
        (x, value * x, value)
    };
    let mut terms: Vec<(f64, f64, f64)> = (0..nodes).map(node).collect();
    let (mut series, mut sum) = (Vec::new(), 0.0);
    while 1.0 - sum > 2.0 * NEGLIGIBLE && series.len() < nodes {
        let factor = if series.is_empty() { 1.0 } else { 2.0 };
        series.push(factor * terms.iter().map(|term| term.2).sum::<f64>());
        sum += series[series.len() - 1];
        terms.iter_mut().for_each(|it| *it = (it.0, it.2, 2.0 * it.0 * it.2 - it.1));
    }
    // They sum to 1, so that an even weight stays as it is.
    series.into_iter().map(|it| (it / sum) as f32).collect()
}

const OUTSIDE: u32 = u32::MAX;

/// The sites that one joint's weight can reach, and the flows among them.
struct Patch {
    /// Those that hold its weight come first.
    sites: Vec<u32>,
    /// For each site, the share that it keeps in one pass, and where its links end.
    rows: Vec<(f32, u32)>,
    links: Vec<(u32, f32)>,
    /// The unit of the links' rates. Those of one site sum to at most 1.
    fastest: f32,
}

impl Patch {
    /// `reach` is in widths. `places` is by site, and is all [`OUTSIDE`] before and after.
    fn around(
        holders: &[(u32, f32)],
        sheet: &Sheet,
        flows: &Flows,
        reach: f64,
        places: &mut [u32],
    ) -> Self {
        let mut sites: Vec<u32> = holders.iter().map(|it| it.0).collect();
        (0..).zip(&sites).for_each(|(place, &site)| places[site as usize] = place);
        // For each site, the holder that it was reached from.
        let (mut origins, mut next) = (sites.clone(), 0);
        while let Some(&site) = sites.get(next) {
            let (origin, membrane) = (origins[next], &sheet.membrane);
            let distance = (membrane.position(site) - membrane.position(origin)).norm();
            if distance <= reach * sheet.widths[site as usize] {
                for other in membrane.fan(site).flatten() {
                    if places[other as usize] == OUTSIDE && !flows.span(other).is_empty() {
                        places[other as usize] = sites.len() as u32;
                        sites.push(other);
                        origins.push(origin);
                    }
                }
            }
            next += 1;
        }
        let (mut rows, mut links) = (Vec::with_capacity(sites.len()), Vec::new());
        let fastest = flows.limit(&sites);
        for &site in &sites {
            let (own, rate) = (&flows.links[flows.span(site)], flows.rates[site as usize]);
            let unit = rate.max(fastest);
            let inside = own.iter().map(|link| (places[link.0 as usize], link.1 / unit));
            links.extend(inside.filter(|link| link.0 != OUTSIDE));
            rows.push((1.0 - rate / unit, links.len() as u32));
        }
        sites.iter().for_each(|&site| places[site as usize] = OUTSIDE);
        Self { sites, rows, links, fastest }
    }

    /// By Clenshaw's recurrence.
    fn blurred(&self, holders: &[(u32, f32)]) -> Vec<f32> {
        let (mut last, mut earlier) = (vec![0.0; self.sites.len()], vec![0.0; self.sites.len()]);
        for (degree, coefficient) in
            exponential_series(self.fastest.into()).iter().enumerate().rev()
        {
            let (factor, mut start) = (if degree == 0 { 1.0 } else { 2.0 }, 0);
            for ((&(kept, end), own), value) in self.rows.iter().zip(&last).zip(&mut earlier) {
                let links = self.links[start..end as usize].iter();
                let averaged = links.fold(kept * own, |sum, it| sum + it.1 * last[it.0 as usize]);
                (*value, start) = (factor * averaged - *value, end as usize);
            }
            earlier.iter_mut().zip(holders).for_each(|(value, it)| *value += coefficient * it.1);
            std::mem::swap(&mut last, &mut earlier);
        }
        last
    }
}
