//! An edit beside the rows that it changes.

use skinsmith_core::{Edit, InfluenceIndex, PointIndex, Row, Weights};

/// What an edit means for the influences that one of its rows doesn't list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unlisted {
    /// The edit holds whole rows.
    Cleared,
    /// The edit holds only what changes, zeros included.
    Kept,
}

#[derive(Clone, Copy)]
pub struct Rewrite<'a> {
    /// The present rows of at least the edit's points.
    pub before: &'a Weights,
    pub edit: &'a Edit,
    pub unlisted: Unlisted,
}

#[derive(Clone, Copy)]
pub struct RowRewrite<'a> {
    pub point: PointIndex,
    before: Row<'a>,
    listed: Row<'a>,
    unlisted: Unlisted,
}

impl<'a> Rewrite<'a> {
    pub fn rows(self) -> impl Iterator<Item = RowRewrite<'a>> {
        let Self { before, edit, unlisted } = self;
        edit.rows().map(move |(point, listed)| RowRewrite {
            point,
            before: before.row(point),
            listed,
            unlisted,
        })
    }

    /// The present values of the weights that change, for use with [`Unlisted::Kept`].
    pub fn inverse(self) -> Edit {
        let mut inverse = Edit::default();
        for row in self.rows() {
            inverse.push(row.point, row.changes().map(|at| (at, row.before.weight(at))));
        }
        inverse
    }
}

impl<'a> RowRewrite<'a> {
    /// The weight that an influence is to have.
    pub fn weight(self, influence: InfluenceIndex) -> f64 {
        match (self.listed.influences.binary_search(&influence), self.unlisted) {
            (Ok(at), _) => self.listed.values[at],
            (Err(_), Unlisted::Kept) => self.before.weight(influence),
            (Err(_), Unlisted::Cleared) => 0.0,
        }
    }

    /// Each influence that may have weight before or after, once.
    pub fn influences(self) -> impl Iterator<Item = InfluenceIndex> + 'a {
        let is_new = move |at: &&InfluenceIndex| self.before.influences.binary_search(at).is_err();
        self.before.influences.iter().chain(self.listed.influences.iter().filter(is_new)).copied()
    }

    pub fn changes(self) -> impl Iterator<Item = InfluenceIndex> + 'a {
        self.influences().filter(move |&at| differ(self.before.weight(at), self.weight(at)))
    }
}

/// A NaN is the same as itself, and 0 as -0.
pub fn differ(first: f64, second: f64) -> bool {
    first != second && first.to_bits() != second.to_bits()
}

/// The influences that change in any of the rows, ascending.
pub fn touched<'a>(
    influence_count: usize,
    rows: impl Iterator<Item = RowRewrite<'a>>,
) -> Vec<InfluenceIndex> {
    let mut changes = vec![false; influence_count];
    for influence in rows.flat_map(RowRewrite::changes) {
        changes[influence.get()] = true;
    }
    (0..influence_count).filter(|&at| changes[at]).map(InfluenceIndex::new).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: usize = 8;

    fn one_row(entries: &[(u16, f64)]) -> (Weights, Edit) {
        let (weights, mut edit) = (Weights::from_rows([entries]), Edit::default());
        edit.push_sorted(PointIndex(0), weights.row(PointIndex(0)));
        (weights, edit)
    }

    fn touched_by(rewrite: Rewrite<'_>) -> Vec<usize> {
        touched(WIDTH, rewrite.rows()).iter().map(|influence| influence.get()).collect()
    }

    #[test]
    fn a_stored_zero_and_an_unchanged_nan_are_not_written() {
        let before = &one_row(&[(0, 0.0), (1, f64::NAN), (2, 0.5)]).0;
        let edit = &one_row(&[(1, f64::NAN), (3, 0.5)]).1;
        assert_eq!(touched_by(Rewrite { before, edit, unlisted: Unlisted::Cleared }), [2, 3]);
    }

    #[test]
    fn the_inverse_holds_only_what_differs_and_brings_the_row_back() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let mut dense = || [(); WIDTH].map(|()| f64::from(random.u8(0..3)));
            let (old, new) = (dense(), dense());
            let sparse = |row: [f64; WIDTH]| {
                one_row(&(0..).zip(row).filter(|entry| entry.1 != 0.0).collect::<Vec<_>>())
            };
            let ((before, _), (after, edit)) = (&sparse(old), &sparse(new));
            let forward = Rewrite { before, edit, unlisted: Unlisted::Cleared };
            let differing: Vec<_> = (0..WIDTH).filter(|&at| old[at] != new[at]).collect();
            assert_eq!(touched_by(forward), differing);

            let edit = &forward.inverse();
            let back = Rewrite { before: after, edit, unlisted: Unlisted::Kept };
            let row = back.rows().next().unwrap();
            assert_eq!(row.listed.values.len(), differing.len());
            assert_eq!(std::array::from_fn(|at| row.weight(InfluenceIndex::new(at))), old);
        }
    }
}
