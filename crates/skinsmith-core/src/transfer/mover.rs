//! Applying a transfer to a span of rows.

use std::ops::Range;

use super::Transferred;
use super::draft::Draft;
use super::layout::{Layouts, Place};
use super::plan::Plan;
use super::visits::{Visit, find_visits};
use crate::edit_writer::EditWriter;
use crate::prefetch::prefetched;

/// Rows are found this many at a time, so that their weights can be prefetched.
const BATCH: usize = 1024;

pub(super) fn move_rows(plan: &Plan, span: Range<usize>) -> Transferred {
    let skin = plan.transfer.skin;
    let typical_row = skin.weights.entry_count() / skin.weights.len().max(1) + 2;
    let mut mover = Mover {
        plan,
        weights: vec![0.0; skin.influences.len()],
        shares: vec![0.0; skin.influences.len()],
        taken: vec![0.0; plan.halves.iter().map(|half| half.routes.len()).sum()],
        fitting: Vec::new(),
        writer: EditWriter::with_capacity(span.len(), span.len() * typical_row),
        result: Transferred::default(),
    };
    let (mut layouts, mut visits) = (Layouts::default(), Vec::new());
    for start in span.clone().step_by(BATCH) {
        layouts.forget_if_many();
        find_visits(plan, start..span.end.min(start + BATCH), &mut layouts, &mut visits);
        for &visit in prefetched(visits.iter(), |visit| skin.weights.row(visit.point).prefetch()) {
            mover.move_row(visit, &layouts);
        }
    }
    Transferred { edit: mover.writer.finish(), ..mover.result }
}

struct Mover<'a> {
    plan: &'a Plan<'a>,
    /// A draft's, which are all 0 between rows.
    weights: Vec<f64>,
    shares: Vec<f64>,
    /// For each of a row's legs.
    taken: Vec<f64>,
    fitting: Vec<Place>,
    writer: EditWriter,
    result: Transferred,
}

impl Mover<'_> {
    #[inline(always)]
    fn move_row(&mut self, Visit { point, layout, softness }: Visit, layouts: &Layouts) {
        let (plan, (places, legs)) = (self.plan, layouts.get(layout));
        let before = plan.transfer.skin.weights.row(point);
        let (weights, shares) =
            (&mut self.weights[..places.len()], &mut self.shares[..places.len()]);
        weights[..before.values.len()].copy_from_slice(before.values);
        let mut draft = Draft { plan, layouts, point, before, weights, shares };

        // The same code twice, so that the usual case is compiled without its loops.
        let (moved, has_room) = match legs {
            [leg] => {
                draft.travel(std::slice::from_ref(leg), softness, &mut [0.0], &mut self.fitting)
            }
            _ => draft.travel(legs, softness, &mut self.taken, &mut self.fitting),
        };
        let (influences, values) = self.writer.space(places.len());
        let (length, sum) = draft.finish(places, (influences, values));

        if !has_room {
            self.result.no_room += 1;
        } else if !sum.is_finite() {
            self.result.invalid += usize::from(!legs.is_empty());
        } else if moved > 0.0 {
            let count = || values[..length].iter().filter(|&&value| value > 0.0).count();
            let is_over = |cap| length > cap && count() > cap;
            self.result.over_cap += usize::from(plan.transfer.cap.is_some_and(is_over));
            self.result.moved += moved;
            self.writer.keep(point, length);
        }
    }
}
