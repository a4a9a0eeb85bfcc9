//! A row that is being changed.

use crate::{InfluenceIndex, Row};

/// Its vectors only grow, and hold it in their first `length` places.
#[derive(Default)]
pub(super) struct Draft {
    influences: Vec<InfluenceIndex>,
    values: Vec<f64>,
    length: usize,
}

impl Draft {
    /// Starts from `row`, with room for `most_added` more influences.
    #[inline]
    pub(super) fn reset(&mut self, row: Row, most_added: usize) {
        self.length = row.values.len();
        if self.values.len() < self.length + most_added {
            self.influences.resize(self.length + most_added, InfluenceIndex(0));
            self.values.resize(self.length + most_added, 0.0);
        }
        self.influences[..self.length].copy_from_slice(row.influences);
        self.values[..self.length].copy_from_slice(row.values);
    }

    #[inline]
    pub(super) fn row(&self) -> Row<'_> {
        Row { influences: &self.influences[..self.length], values: &self.values[..self.length] }
    }

    #[inline]
    pub(super) fn subtract(&mut self, slot: usize, loss: f64) {
        self.values[slot] -= loss;
    }

    #[inline]
    pub(super) fn add(&mut self, influence: InfluenceIndex, gain: f64) {
        let (influences, values) =
            (&mut self.influences[..=self.length], &mut self.values[..=self.length]);
        let mut slot = self.length;
        while slot > 0 && influences[slot - 1] > influence {
            slot -= 1;
        }
        if slot > 0 && influences[slot - 1] == influence {
            values[slot - 1] += gain;
            return;
        }
        let mut carried = (influence, gain);
        for (influence, value) in influences[slot..].iter_mut().zip(&mut values[slot..]) {
            carried =
                (std::mem::replace(influence, carried.0), std::mem::replace(value, carried.1));
        }
        self.length += 1;
    }

    #[inline]
    pub(super) fn drop_zeros(&mut self) {
        let mut kept = 0;
        for slot in 0..self.length {
            let (influence, value) = (self.influences[slot], self.values[slot]);
            (self.influences[kept], self.values[kept]) = (influence, value);
            kept += usize::from(value != 0.0);
        }
        self.length = kept;
    }
}
