//! Asking for memory before it is needed.
//!
//! In a large mesh whose points are in no order, each face leads to a random place in every array
//! of points. Waiting for those in turn would take longer than the work.

use std::ops::Range;

use prefetch_index::prefetch_index;

/// Far enough for the memory to arrive, and near enough for it to stay in the cache.
pub(crate) const LEAD: usize = 96;
const BATCH: usize = 24;

/// For a loop that is now at `span` of `points`: asks for the values that it will meet later.
#[inline(always)]
pub(crate) fn values_ahead<T>(values: &[T], points: &[u32], span: Range<usize>) {
    for &point in points.get(span.start + LEAD..span.end + LEAD).unwrap_or_default() {
        prefetch_index(values, point as usize);
        if size_of::<T>() > align_of::<T>() {
            // It may end in the next cache line.
            prefetch_index(values, point as usize + 1);
        }
    }
}

/// Yields the items, and calls `prefetch` on each well before. It is called on several in a row,
/// so that any reads of its own overlap.
pub(crate) fn prefetched<T>(
    items: impl Iterator<Item = T> + Clone,
    prefetch: impl Fn(T),
) -> impl Iterator<Item = T> {
    let mut ahead = items.clone();
    ahead.by_ref().take(BATCH).for_each(&prefetch);
    items.enumerate().map(move |(index, item)| {
        if index % BATCH == 0 {
            ahead.by_ref().take(BATCH).for_each(&prefetch);
        }
        item
    })
}
