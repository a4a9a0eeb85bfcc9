//! Finding the chosen rows that have a source.

use std::ops::Range;

use super::Half;
use super::layout::Layouts;
use super::plan::Plan;
use crate::{InfluenceIndex, PointIndex};

#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub point: PointIndex,
    pub layout: u32,
    /// The soft selection weight, from 0 to 1.
    pub softness: f64,
}

/// The halves that a point is in: 0 is the selected one, and 1 the mirrored.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Halves(u8);

impl Halves {
    #[inline(always)]
    pub(super) fn has(self, half: usize) -> bool {
        self.0 >> half & 1 != 0
    }
}

/// Replaces `visits` with those in `span`, ascending.
#[inline(never)]
pub(super) fn find_visits<'a>(
    plan: &Plan<'a>,
    span: Range<usize>,
    layouts: &mut Layouts<'a>,
    visits: &mut Vec<Visit>,
) {
    let (weights, bytes) = (&*plan.transfer.skin.weights, bytemuck::cast_slice::<_, u8>);
    let (mut last, mut layout): ((Halves, &[InfluenceIndex]), _) = Default::default();
    visits.clear();
    for_each_point(
        &plan.halves,
        span,
        #[inline(always)]
        |point, softness, halves| {
            let held = weights.row(point).influences;
            // Neighbours are mostly alike, and the first influence tells most others apart.
            if (halves, held.first()) != (last.0, last.1.first()) || bytes(held) != bytes(last.1) {
                last = (halves, held);
                layout = plan.has_source(held).then(|| layouts.number(plan, held, halves));
            }
            visits.extend(layout.map(|layout| Visit { point, layout, softness }));
        },
    );
}

/// Visits each chosen point in `span` once, ascending, with its greater soft selection weight.
#[inline(always)]
fn for_each_point(
    halves: &[Half; 2],
    span: Range<usize>,
    mut visit: impl FnMut(PointIndex, f64, Halves),
) {
    if halves[0].points.is_none() {
        return span.for_each(|point| visit(PointIndex::new(point), 1.0, Halves(1)));
    }
    let [mut selected, mut mirrored] = halves.map(|half| {
        let points = half.points.unwrap_or_default();
        let first_from = |point| points.partition_point(|each| each.0.get() < point);
        &points[first_from(span.start)..first_from(span.end)]
    });
    let head = |half: &[(PointIndex, f64)]| *half.first().unwrap_or(&(PointIndex(u32::MAX), 0.0));
    while !(selected.is_empty() && mirrored.is_empty()) {
        let (a, b) = (head(selected), head(mirrored));
        let (in_a, in_b) = (u8::from(a.0 <= b.0), u8::from(b.0 <= a.0));
        let softness = (a.1 * f64::from(in_a)).max(b.1 * f64::from(in_b));
        visit(a.0.min(b.0), softness.clamp(0.0, 1.0), Halves(in_a | in_b << 1));
        (selected, mirrored) = (&selected[in_a.into()..], &mirrored[in_b.into()..]);
    }
}
