//! Moves rows of weights to and from one skinCluster.

use skinsmith_core::{Edit, Entry, InfluenceIndex, PointIndex, Row, StrayWeight};

use crate::Result;
use crate::api::{Api, Grid, Node, Output, Plug};
use crate::progress::{POINTS_PER_UPDATE, Progress};

/// Maya's arrays are dense, so a chunk is bounded by its values: 8 MB of them.
const VALUES_PER_CHUNK: usize = 1 << 20;
/// Keeps Esc prompt on a cluster with few influences.
const ROWS_PER_CHUNK: usize = 16_384;
/// How far a weight that is read back may be from the one written.
const READ_BACK_TOLERANCE: f64 = 1e-6;

/// A point and its weights.
type PointRow<'a> = (PointIndex, Row<'a>);

#[derive(Clone, Debug)]
pub struct Cluster {
    pub node: Node,
    pub name: String,
    pub output: Output,
    /// The points that enter the cluster.
    pub grid: Grid,
    pub influences: Vec<Node>,
    /// Each influence's logical index.
    pub slots: Vec<u32>,
    /// Whether the shape numbers its points differently from the cluster. The bulk calls take
    /// the shape's components, so the weights then move one plug at a time.
    pub renumbered: bool,
}

impl Cluster {
    pub fn input(&self) -> Plug {
        input_of(self.node, self.output.index)
    }

    /// Fails unless the columns and points still mean what they did when the cluster was read.
    pub fn check_unchanged(&self, api: &dyn Api) -> Result<()> {
        if api.influences(self.node)? != self.influences || api.grid(&self.input())? != self.grid {
            return Err(format!("The influences or points of {} have changed.", self.name).into());
        }
        Ok(())
    }

    /// Hands `take` the non-zero weights of each of the points, which must ascend, in that order.
    pub fn read(
        &self,
        progress: Progress<'_>,
        points: &[PointIndex],
        mut take: impl FnMut(PointIndex, &[Entry]),
    ) -> Result<()> {
        let (api, width) = (progress.api, self.influences.len());
        let (mut dense, mut entries) = (Vec::new(), Vec::new());
        let label = format!("Reading {}", self.name);
        progress.in_chunks(&label, points, self.rows_per_chunk(), |chunk| {
            for batch in chunk.chunks(self.rows_per_call()) {
                dense.resize(batch.len() * width, 0.0);
                let order = self.get(api, batch, &mut dense)?;
                for (&point, row) in batch.iter().zip(order) {
                    let values = dense[row * width..][..width].iter().enumerate();
                    let stored = values.filter(|(_, value)| **value != 0.0);
                    entries.clear();
                    entries.extend(stored.map(|(at, &value)| (InfluenceIndex::new(at), value)));
                    take(point, &entries);
                }
            }
            Ok(())
        })
    }

    /// The present rows of the points that `edit` covers.
    pub fn read_rows_of(&self, progress: Progress<'_>, edit: &Edit) -> Result<Edit> {
        let mut rows = Edit::default();
        self.read(progress, &points_of(edit), |point, row| rows.push(point, row.iter().copied()))?;
        Ok(rows)
    }

    /// Writes the rows of `wanted` that differ from `present`, which has the same points. Each
    /// call carries only the influences that change in it.
    pub fn write(&self, progress: Progress<'_>, present: &Edit, wanted: &Edit) -> Result<()> {
        let mut pairs = present.rows().zip(wanted.rows());
        let (total, size) = (wanted.len(), self.rows_per_chunk());
        let label = format!("Writing {}", self.name);
        for start in (0..total).step_by(size) {
            if total > size {
                progress.update(&label, start, total)?;
            }
            let changed: Vec<_> = pairs
                .by_ref()
                .take(size)
                .filter(|(old, new)| differences(old.1, new.1).next().is_some())
                .collect();
            for batch in changed.chunks(self.rows_per_call()) {
                let columns = touched(self.influences.len(), batch.iter().copied());
                let rows: Vec<PointRow<'_>> = batch.iter().map(|pair| pair.1).collect();
                self.set(progress.api, &rows, &columns)?;
            }
        }
        Ok(())
    }

    /// Reads whole rows back, since Maya may also have changed the influences that were not
    /// written.
    pub fn verify(&self, progress: Progress<'_>, wanted: &Edit) -> Result<()> {
        let mut expected = wanted.rows();
        let mut fault = None;
        let (mut influences, mut values) = (Vec::new(), Vec::new());
        self.read(progress, &points_of(wanted), |point, entries| {
            influences.clear();
            values.clear();
            for &(influence, value) in entries {
                influences.push(influence);
                values.push(value);
            }
            let found = Row { influences: &influences, values: &values };
            let Some((_, row)) = expected.next() else { return };
            let pairs = differences(row, found).map(|at| (row.weight(at), found.weight(at)));
            let close = |pair: &(f64, f64)| (pair.0 - pair.1).abs() <= READ_BACK_TOLERANCE;
            fault = fault.or(pairs.filter(|pair| !close(pair)).map(|pair| (point, pair)).next());
        })?;
        match fault {
            None => Ok(()),
            Some((point, (written, found))) => Err(format!(
                "{} did not keep the weights as written: point {} has {found} in place of \
                 {written}.",
                self.name, point.0
            )
            .into()),
        }
    }

    /// Weights on logical indices that have no influence. The bulk calls never show them.
    pub fn strays(&self, progress: Progress<'_>) -> Result<Vec<StrayWeight>> {
        let api = progress.api;
        let mut connected = self.slots.clone();
        connected.sort_unstable();
        let mut points = api.indices(&self.node.plug("weightList"))?;
        points.retain(|&point| (point as usize) < self.grid.point_count());
        points.sort_unstable();
        let mut strays = Vec::new();
        let label = format!("Checking {}", self.name);
        progress.in_chunks(&label, &points, POINTS_PER_UPDATE, |chunk| {
            for point in chunk.iter().map(|&point| PointIndex(point as u32)) {
                let row = self.row_plug(point);
                for slot in api.indices(&row)?.into_iter().map(|slot| slot as u32) {
                    if connected.binary_search(&slot).is_err() {
                        let value = api.number(&row.element(slot))?;
                        strays.extend((value != 0.0).then_some(StrayWeight { point, slot, value }));
                    }
                }
            }
            Ok(())
        })?;
        Ok(strays)
    }

    pub fn row_plug(&self, point: PointIndex) -> Plug {
        self.node.plug(format!("weightList[{}].weights", point.0))
    }

    /// The plug to set for locking an influence: usually the joint's own, which drives the
    /// cluster's. `None` if the influence is not locked.
    pub fn lock_of(&self, api: &dyn Api, slot: u32, lock_slots: &[i32]) -> Result<Option<Plug>> {
        let lock = self.node.plug("lockWeights").element(slot);
        if !lock_slots.contains(&(slot as i32)) || !api.flag(&lock)? {
            return Ok(None);
        }
        Ok(Some(api.source(&lock)?.map_or(lock, |source| source.node.plug(source.attribute))))
    }

    fn rows_per_chunk(&self) -> usize {
        let most = if self.rows_per_call() == 1 { POINTS_PER_UPDATE } else { ROWS_PER_CHUNK };
        (VALUES_PER_CHUNK / self.influences.len().max(1)).clamp(1, most)
    }

    /// Maya doesn't document the order of the rows for surface CVs and lattice points, and with
    /// one point in each call it doesn't matter.
    fn rows_per_call(&self) -> usize {
        if self.grid.part.dimensions() > 1 || self.renumbered { 1 } else { ROWS_PER_CHUNK }
    }

    /// Returns the row in Maya's arrays for each of the points.
    fn aim(&self, api: &dyn Api, points: &[PointIndex]) -> Result<Vec<usize>> {
        let elements = self.grid.elements(points);
        let component = api.aim(self.node, self.output.index, self.grid.part, &elements)?;
        let mut rows: Vec<_> = (0..component.element_count())
            .map(|row| (self.grid.point_at(component.element(row)), row))
            .collect();
        rows.sort_unstable();
        if !rows.iter().map(|row| row.0).eq(points.iter().copied().map(Some)) {
            return Err(format!("Maya did not accept the points of {}.", self.name).into());
        }
        Ok(rows.into_iter().map(|row| row.1).collect())
    }

    /// Fills `dense`, and returns the row in it for each of the points.
    fn get(&self, api: &dyn Api, points: &[PointIndex], dense: &mut [f64]) -> Result<Vec<usize>> {
        if !self.renumbered {
            let order = self.aim(api, points)?;
            api.get_weights(dense)?;
            return Ok(order);
        }
        dense.fill(0.0);
        let row = self.row_plug(points[0]);
        for slot in api.indices(&row)? {
            if let Some(column) = self.slots.iter().position(|&each| each as i32 == slot) {
                dense[column] = api.number(&row.element(slot))?;
            }
        }
        Ok(vec![0])
    }

    fn set(&self, api: &dyn Api, rows: &[PointRow<'_>], columns: &[InfluenceIndex]) -> Result<()> {
        if self.renumbered {
            let (point, row) = rows[0];
            let plug =
                |column: InfluenceIndex| self.row_plug(point).element(self.slots[column.get()]);
            return columns.iter().try_for_each(|&at| api.set_number(&plug(at), row.weight(at)));
        }
        let order = self.aim(api, &rows.iter().map(|row| row.0).collect::<Vec<_>>())?;
        let mut dense = vec![0.0; rows.len() * columns.len()];
        for (&(_, row), position) in rows.iter().zip(order) {
            for (influence, value) in row.entries() {
                if let Ok(column) = columns.binary_search(&influence) {
                    dense[position * columns.len() + column] = value;
                }
            }
        }
        let columns: Vec<i32> = columns.iter().map(|column| i32::from(column.0)).collect();
        api.set_weights(&columns, &dense)
    }
}

/// The geometry that enters a deformer.
pub fn input_of(deformer: Node, index: u32) -> Plug {
    deformer.plug(format!("input[{index}].inputGeometry"))
}

fn points_of(edit: &Edit) -> Vec<PointIndex> {
    edit.rows().map(|row| row.0).collect()
}

/// The influences whose weights are not the same bits in both rows. One may come twice.
fn differences<'a>(old: Row<'a>, new: Row<'a>) -> impl Iterator<Item = InfluenceIndex> + 'a {
    let unlike = |row: Row<'a>, other: Row<'a>| {
        row.entries().filter(move |&(at, value)| {
            let theirs = other.weight(at);
            value != theirs && value.to_bits() != theirs.to_bits()
        })
    };
    unlike(old, new).chain(unlike(new, old)).map(|entry| entry.0)
}

/// The influences that change in any of the pairs of rows, ascending.
pub fn touched<'a>(
    influence_count: usize,
    pairs: impl Iterator<Item = (PointRow<'a>, PointRow<'a>)>,
) -> Vec<InfluenceIndex> {
    let mut changes = vec![false; influence_count];
    for influence in pairs.flat_map(|(old, new)| differences(old.1, new.1)) {
        changes[influence.get()] = true;
    }
    (0..influence_count).filter(|&at| changes[at]).map(InfluenceIndex::new).collect()
}

#[cfg(test)]
mod tests {
    use skinsmith_core::Weights;

    use super::*;

    fn touched_between(old: &[(u16, f64)], new: &[(u16, f64)]) -> Vec<u16> {
        let rows = Weights::from_rows([old, new]);
        let row = |number| (PointIndex(0), rows.row(PointIndex(number)));
        touched(8, [(row(0), row(1))].into_iter()).iter().map(|influence| influence.0).collect()
    }

    #[test]
    fn a_stored_zero_and_an_unchanged_nan_are_not_written() {
        let old = [(0, 0.0), (1, f64::NAN), (2, 0.5)];
        assert_eq!(touched_between(&old, &[(1, f64::NAN), (3, 0.5)]), [2, 3]);
    }

    #[test]
    fn touched_influences_are_those_whose_dense_values_differ() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let mut dense = || -> Vec<f64> { (0..8).map(|_| f64::from(random.u8(0..3))).collect() };
            let (old, new) = (dense(), dense());
            let sparse = |row: &[f64]| -> Vec<_> {
                (0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0).collect()
            };
            let expected: Vec<u16> =
                (0..8).filter(|&at| old[at as usize] != new[at as usize]).collect();
            assert_eq!(touched_between(&sparse(&old), &sparse(&new)), expected);
        }
    }
}
