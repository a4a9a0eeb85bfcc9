//! Sparse skin weights: one flat array, with an offset for each point.

use crate::{Edit, InfluenceIndex, PointIndex};

pub type Entry = (InfluenceIndex, f64);

/// One row for each point. Within a row, influences ascend and appear once. Values are as the
/// host stored them: they may be zero, negative or not finite, and need not sum to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    offsets: Vec<u32>,
    influences: Vec<InfluenceIndex>,
    values: Vec<f64>,
}

/// The weights of one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row<'a> {
    pub influences: &'a [InfluenceIndex],
    pub values: &'a [f64],
}

impl<'a> Row<'a> {
    /// Everything stored, zeros and invalid values included.
    #[inline]
    pub fn entries(self) -> impl ExactSizeIterator<Item = Entry> + Clone + 'a {
        self.influences.iter().copied().zip(self.values.iter().copied())
    }

    /// The weights above 0: the ones that count as influences.
    #[inline]
    pub fn positive(self) -> impl Iterator<Item = Entry> + Clone + 'a {
        self.entries().filter(|entry| entry.1 > 0.0)
    }

    #[inline]
    pub fn influence_count(self) -> usize {
        self.values.iter().filter(|&&value| value > 0.0).count()
    }

    #[inline]
    pub fn sum(self) -> f64 {
        self.values.iter().sum()
    }

    /// Whether it has some weight, and none that is not finite.
    #[inline]
    pub fn is_usable(self) -> bool {
        self.influence_count() > 0 && self.sum().is_finite()
    }

    /// Whether a weight is not finite, or negative by more than `dust`.
    #[inline]
    pub fn has_invalid_weight(self, dust: f64) -> bool {
        self.values.iter().any(|value| !(-dust..f64::INFINITY).contains(value))
    }

    #[inline]
    pub fn weight(self, influence: InfluenceIndex) -> f64 {
        self.influences.binary_search(&influence).map_or(0.0, |slot| self.values[slot])
    }
}

impl From<Row<'_>> for Weights {
    /// A copy of one row.
    fn from(row: Row<'_>) -> Self {
        let mut weights = Self::default();
        weights.push_sorted(row);
        weights
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl Weights {
    pub fn with_capacity(rows: usize, entries: usize) -> Self {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Self {
            offsets,
            influences: Vec::with_capacity(entries),
            values: Vec::with_capacity(entries),
        }
    }

    /// Builds rows from plain (influence, weight) pairs.
    pub fn from_rows<R: AsRef<[(u16, f64)]>>(rows: impl IntoIterator<Item = R>) -> Self {
        let mut weights = Self::default();
        for row in rows {
            weights.push_row(row.as_ref().iter().map(|&(i, value)| (InfluenceIndex(i), value)));
        }
        weights
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn entry_count(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn row(&self, point: PointIndex) -> Row<'_> {
        let span = self.offsets[point.get()] as usize..self.offsets[point.get() + 1] as usize;
        Row { influences: &self.influences[span.clone()], values: &self.values[span] }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.len()).map(|point| self.row(PointIndex::new(point)))
    }

    /// The most influences that any point has.
    pub fn longest_row(&self) -> usize {
        self.rows().map(Row::influence_count).max().unwrap_or(0)
    }

    /// Appends a row given in any order. Weights on a repeated influence are added up.
    #[inline]
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = Entry>) {
        let start = self.values.len();
        for (influence, value) in entries {
            self.influences.push(influence);
            self.values.push(value);
        }
        if !self.influences[start..].is_sorted_by(|a, b| a < b) {
            self.sort_tail(start);
        }
        self.offsets.push(self.values.len() as u32);
    }

    /// Makes these weights one row, given as for [`Self::push_row`]. It reuses their memory.
    pub fn only_row(&mut self, entries: &[Entry]) -> Row<'_> {
        self.offsets.truncate(1);
        self.influences.clear();
        self.values.clear();
        self.push_row(entries.iter().copied());
        self.row(PointIndex(0))
    }

    /// Appends a row whose influences already ascend.
    #[inline(always)]
    pub fn push_sorted(&mut self, row: Row<'_>) {
        debug_assert!(row.influences.is_sorted_by(|a, b| a < b));
        self.influences.extend_from_slice(row.influences);
        self.values.extend_from_slice(row.values);
        self.offsets.push(self.values.len() as u32);
    }

    /// Appends empty rows until there are `rows` of them.
    pub fn pad_to(&mut self, rows: usize) {
        self.offsets.resize(self.offsets.len().max(rows + 1), self.values.len() as u32);
    }

    /// Appends all the rows of `other`.
    pub fn append(&mut self, other: &Weights) {
        let base = self.values.len() as u32;
        self.offsets.extend(other.offsets[1..].iter().map(|offset| base + offset));
        self.influences.extend_from_slice(&other.influences);
        self.values.extend_from_slice(&other.values);
    }

    /// These weights with the edit's rows in place of their own.
    pub fn edited(&self, edit: &Edit) -> Weights {
        let mut result = Weights::with_capacity(self.len(), self.entry_count());
        let mut changed = edit.rows().peekable();
        for (point, row) in self.rows().enumerate() {
            let replacement = changed.next_if(|(changed, _)| changed.get() == point);
            result.push_sorted(replacement.map_or(row, |(_, row)| row));
        }
        result
    }

    /// The edit that turns these weights into `other`, which has as many rows.
    pub fn difference(&self, other: &Weights) -> Edit {
        let mut edit = Edit::default();
        for (point, (before, after)) in self.rows().zip(other.rows()).enumerate() {
            let bits = |(influence, value): Entry| (influence, value.to_bits());
            if !before.entries().map(bits).eq(after.entries().map(bits)) {
                edit.push_sorted(PointIndex::new(point), after);
            }
        }
        edit
    }

    fn sort_tail(&mut self, start: usize) {
        let mut tail: Vec<Entry> =
            self.influences.drain(start..).zip(self.values.drain(start..)).collect();
        // Sorting by value too makes a repeated influence's sum independent of the stored order.
        tail.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for run in tail.chunk_by(|a, b| a.0 == b.0) {
            self.influences.push(run[0].0);
            self.values.push(run.iter().map(|entry| entry.1).sum());
        }
    }
}
