//! Fitting one row.

use super::separation::{Monomials, Motion, Pairs, Separation};
use super::subsets::{OPEN_SLOTS, Problem, Search};
use super::{FreeWeight, Share, SkinFit};
use crate::spatial::mirrored;
use crate::{PointIndex, Row};

/// How many of a row's heaviest influences compete for the open slots. Lighter ones still shape
/// the target.
const CONTENDERS: usize = 12;
/// How much the skeleton's own freedom counts against the animation, once both are scaled to the
/// same size at the point. It keeps the fit sound in poses that the animation never shows.
const JOINTED_WEIGHT: f64 = 0.25;
/// Animation that turns a point's joints by less than about this many radians is mostly noise,
/// and is not scaled up any further.
const FAINTEST_TURN: f64 = 0.01;
/// A pull towards the original weights, as a share of the mean separation. It settles the choice
/// between joints that move alike.
const RIDGE: f64 = 1e-3;
/// A smaller weight is not worth a slot.
const LEAST_WEIGHT: f64 = 1e-6;

/// Working space that one thread reuses from row to row, of one skin.
#[derive(Default)]
pub(super) struct RowFitter {
    pairs: Pairs,
    search: Search,
    /// Those that the plain prune keeps come first, and then the heaviest.
    free: Vec<FreeWeight>,
    /// A row for each contender, and a column for each of `free`.
    separations: Vec<Separation>,
    /// For each contender, its mean separation from the row's blend.
    reaches: Vec<f64>,
    /// Each is two positions in `free` that get equal weight, or one position twice.
    candidates: Vec<[usize; 2]>,
    sizes: Vec<usize>,
    gram: Vec<f64>,
}

impl RowFitter {
    /// Appends the shares of the point's unlocked weight, unless none beat the `plain` row's.
    pub(super) fn fit(
        &mut self,
        skin: &SkinFit,
        motion: &Motion,
        point: PointIndex,
        plain: Row,
        shares: &mut Vec<Share>,
    ) {
        let room = skin.split(point, &mut self.free);
        if room.slots == 0 || room.weight <= 0.0 {
            return;
        }
        let kept = |each: &FreeWeight| plain.weight(each.influence) / room.weight;
        self.free.iter_mut().for_each(|each| each.plain_share = kept(each));
        self.free.sort_unstable_by(|a, b| {
            let by_plain = b.plain_share.total_cmp(&a.plain_share);
            by_plain.then(b.share.total_cmp(&a.share)).then(a.joint.cmp(&b.joint))
        });
        let contenders = self.free.len().min(room.slots.saturating_sub(OPEN_SLOTS) + CONTENDERS);
        self.separate(skin, motion, point, contenders);
        let Some(mix) = Mix::balancing(&self.free, &self.separations) else { return };
        self.choose_candidates(skin, point, contenders);

        let width = self.free.len();
        let distance =
            |a: usize, b: usize| if a == b { 0.0 } else { mix.of(self.separations[a * width + b]) };
        self.reaches.clear();
        self.reaches.extend((0..contenders).map(|a| {
            self.free.iter().enumerate().map(|(b, each)| each.share * distance(a, b)).sum::<f64>()
        }));
        // The product of two offsets from the true posed point, plus a constant.
        let product =
            |a: usize, b: usize| (self.reaches[a] + self.reaches[b] - distance(a, b)) / 2.0;
        self.gram.clear();
        for &[a, b] in &self.candidates {
            self.gram.extend(self.candidates.iter().map(|&[c, d]| match a == b && c == d {
                true => product(a, c),
                false => (product(a, c) + product(a, d) + product(b, c) + product(b, d)) / 4.0,
            }));
        }
        let plain =
            || self.free.iter().map(|it| it.plain_share).take_while(|&it| it > 0.0).enumerate();
        let to_beat =
            plain().flat_map(|(a, v)| plain().map(move |(b, w)| v * w * product(a, b))).sum();

        let problem = Problem {
            gram: &self.gram,
            sizes: &self.sizes,
            slots: room.slots,
            least_share: skin.request.min_weight.max(LEAST_WEIGHT) / room.weight,
            to_beat,
        };
        for &(candidate, share) in self.search.run(&problem) {
            let members = &self.candidates[candidate][..self.sizes[candidate]];
            let share = share / members.len() as f64;
            shares.extend(members.iter().map(|&at| (self.free[at].joint, share)));
        }
    }

    /// Where the row's joints all have mirror images, the other side's motion counts as well. A
    /// point and its mirror image then see the same problem, however one-sided the animation is.
    fn separate(&mut self, skin: &SkinFit, motion: &Motion, point: PointIndex, contenders: usize) {
        let position = skin.position(point);
        let (here, across) = (Monomials::of(position), Monomials::of(&mirrored(position)));
        let mirror = |each: &FreeWeight| skin.true_mirrors[each.joint.get()];
        let is_two_sided = self.free.iter().all(|each| mirror(each).is_some());
        let width = self.free.len();
        self.separations.clear();
        self.separations.resize(contenders * width, Separation::default());
        for (row, a) in self.free[..contenders].iter().enumerate() {
            for (column, b) in self.free.iter().enumerate().skip(row + 1) {
                let mut sum = self.pairs.separation(motion, [a.joint, b.joint], &here);
                if is_two_sided && let (Some(a), Some(b)) = (mirror(a), mirror(b)) {
                    let other = self.pairs.separation(motion, [a, b], &across);
                    sum.animated += other.animated;
                    sum.jointed += other.jointed;
                }
                self.separations[row * width + column] = sum;
                if column < contenders {
                    self.separations[column * width + row] = sum;
                }
            }
        }
    }

    /// On the centre line, an equal left and right pair stays or goes as one.
    fn choose_candidates(&mut self, skin: &SkinFit, point: PointIndex, contenders: usize) {
        let tolerances = skin.request.tolerances;
        let on_centre_line = skin.position(point).x.abs() <= tolerances.symmetry;
        self.candidates.clear();
        for (at, each) in self.free[..contenders].iter().enumerate() {
            let twin = skin.request.rig.mirror(each.joint).filter(|_| on_centre_line);
            let twin_at = twin.and_then(|twin| self.free.iter().position(|it| it.joint == twin));
            let twin_share = twin_at.map_or(0.0, |twin| self.free[twin].share);
            if twin.is_none() || (each.share - twin_share).abs() > tolerances.weight_difference {
                self.candidates.push([at, at]);
            } else if let Some(twin) = twin_at.filter(|twin| (at..contenders).contains(twin)) {
                self.candidates.push([at, twin]);
            }
        }
        self.sizes.clear();
        self.sizes.extend(self.candidates.iter().map(|[a, b]| 1 + usize::from(a != b)));
    }
}

/// How the two models of motion add up at one point.
#[derive(Clone, Copy)]
struct Mix {
    animated: f64,
    jointed: f64,
}

impl Mix {
    /// `None` if the joints can't part at this point, or something is not finite.
    fn balancing(free: &[FreeWeight], separations: &[Separation]) -> Option<Self> {
        let (mut animated, mut jointed) = (0.0, 0.0);
        for (a, row) in free.iter().zip(separations.chunks(free.len().max(1))) {
            for (b, separation) in free.iter().zip(row) {
                let w = a.share * b.share;
                animated += w * separation.animated;
                jointed += w * separation.jointed;
            }
        }
        let animated = animated + jointed * FAINTEST_TURN.powi(2);
        let mix = Self { animated: 1.0 / animated, jointed: JOINTED_WEIGHT / jointed };
        (jointed > 0.0 && animated.is_finite()).then_some(mix)
    }

    #[inline]
    fn of(self, separation: Separation) -> f64 {
        self.animated * separation.animated + self.jointed * separation.jointed + RIDGE
    }
}
