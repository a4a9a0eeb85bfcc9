//! Splitting rows among threads.

use std::hint::black_box;
use std::ops::Range;

use rayon::prelude::*;

/// Fixed, so that sums come out the same with any number of threads.
pub(crate) const BLOCK: usize = 16_384;

/// Runs `work` on consecutive spans of `0..length`, in parallel, and returns the results in order.
pub fn in_blocks<T: Send>(length: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    if length <= BLOCK {
        return vec![work(0..length)];
    }
    let span = |block: usize| block * BLOCK..length.min((block + 1) * BLOCK);
    (0..length.div_ceil(BLOCK)).into_par_iter().map(|block| work(span(block))).collect()
}

/// The numbers in `0..length` that pass `test`, ascending.
pub fn find_all(length: usize, test: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
    let passing =
        |span: Range<usize>| span.filter(|&index| test(index)).map(|index| index as u32).collect();
    in_blocks::<Vec<u32>>(length, passing).concat()
}

/// As [`find_all`], for a test that reads what `touch` does. See [`prefetched`].
pub(crate) fn find_all_prefetched(
    length: usize,
    touch: impl Fn(usize) -> u64 + Sync,
    test: impl Fn(usize) -> bool + Sync,
) -> Vec<u32> {
    let passing = |span: Range<usize>| {
        prefetched(span, &touch).filter(|&index| test(index)).map(|index| index as u32).collect()
    };
    in_blocks::<Vec<u32>>(length, passing).concat()
}

/// Yields the items, but first calls `touch` on several ahead. Where each item leads to a random
/// place in memory, as in a mesh whose points are in no order, the waits then overlap.
pub(crate) fn prefetched<T>(
    items: impl Iterator<Item = T> + Clone,
    touch: impl Fn(T) -> u64,
) -> impl Iterator<Item = T> {
    const BATCH: usize = 64;
    let mut ahead = items.clone();
    items.enumerate().map(move |(index, item)| {
        if index % BATCH == 0 {
            black_box(ahead.by_ref().take(BATCH).map(&touch).fold(0, u64::wrapping_add));
        }
        item
    })
}
