//! Building an edit's rows where they will stay, since copying a row just after writing it stalls
//! the processor.

use crate::{Edit, InfluenceIndex, PointIndex, Row, Weights};

/// How many entries are made ready at a time: few enough to be in the cache when they are used.
const STRIDE: usize = 1024;

pub(crate) struct EditWriter {
    points: Vec<PointIndex>,
    offsets: Vec<u32>,
    /// The kept rows are the first `used` of these.
    influences: Vec<InfluenceIndex>,
    values: Vec<f64>,
    used: usize,
}

impl EditWriter {
    pub(crate) fn with_capacity(rows: usize, entries: usize) -> Self {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Self {
            points: Vec::with_capacity(rows),
            offsets,
            influences: Vec::with_capacity(entries),
            values: Vec::with_capacity(entries),
            used: 0,
        }
    }

    /// Space for the next row, holding anything.
    #[inline(always)]
    pub(crate) fn space(&mut self, length: usize) -> (&mut [InfluenceIndex], &mut [f64]) {
        let span = self.used..self.used + length;
        if self.values.len() < span.end {
            self.grow(span.end);
        }
        (&mut self.influences[span.clone()], &mut self.values[span])
    }

    /// Keeps the start of the last space, whose influences must ascend, as the row of `point`.
    #[inline(always)]
    pub(crate) fn keep(&mut self, point: PointIndex, length: usize) {
        self.used += length;
        self.points.push(point);
        self.offsets.push(self.used as u32);
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, point: PointIndex, row: Row) {
        let (influences, values) = self.space(row.values.len());
        influences.copy_from_slice(row.influences);
        values.copy_from_slice(row.values);
        self.keep(point, row.values.len());
    }

    pub(crate) fn finish(mut self) -> Edit {
        self.influences.truncate(self.used);
        self.values.truncate(self.used);
        // Room was set aside for every row, and an edit can live long in an undo queue.
        if self.used < self.values.capacity() / 2 {
            self.influences.shrink_to_fit();
            self.values.shrink_to_fit();
            self.points.shrink_to_fit();
            self.offsets.shrink_to_fit();
        }
        Edit::of_rows(self.points, Weights::from_parts(self.offsets, self.influences, self.values))
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        let length = (needed + STRIDE).min(self.values.capacity()).max(needed);
        self.influences.resize(length, InfluenceIndex(0));
        self.values.resize(length, 0.0);
    }
}
