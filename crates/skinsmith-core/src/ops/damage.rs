//! How far an edit moves the skin, under linear skinning.
//!
//! Both sides are taken as normalised: what a wrong sum does depends on the program that plays it.

use std::ops::Range;

use rayon::prelude::*;

use crate::base::blocks::{BLOCK, find_all, in_blocks};
use crate::{
    Edit, InfluenceIndex, Known, Mesh, PointIndex, Pose, Position, Row, Skeleton, Skin, Unknown,
    skinning,
};

/// In centimetres. A smaller move is the rounding of the joints' matrices.
pub const NOTICEABLE: f64 = 1e-5;
/// Poses are measured this many at a time, which fills vector registers and bounds the memory.
const LANES: usize = 4;
/// The top three rows of a skinning matrix, in each of [`LANES`] poses.
type Carriers = [[[f64; LANES]; 4]; 3];
/// Where a point goes from where it was, in each of [`LANES`] poses.
type Shifts = [[f32; LANES]; 3];

/// Lengths are in centimetres, and a pose is a position in the poses that were measured.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Damage {
    /// The changed points, ascending.
    pub points: Vec<PointIndex>,
    /// For each of `points`, the furthest that it moves in any pose.
    pub distances: Vec<f32>,
    pub worst: Worst<PointIndex>,
    /// Over the changed points and all the poses.
    pub rms: f64,
    /// The furthest that one end of an edge moves against the other. `None` without faces.
    pub worst_step: Option<Worst<[PointIndex; 2]>>,
    /// From [`Self::with_steep_edges`], ascending.
    pub steep_edges: Vec<[PointIndex; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Worst<Place> {
    pub distance: f64,
    pub place: Place,
    pub pose: usize,
}

impl<Place: Copy> Worst<Place> {
    /// The earlier one wins a tie.
    fn or_worse(self, later: Self) -> Self {
        if later.distance > self.distance { later } else { self }
    }

    /// Takes in the squared distances of one place in the poses from `first_pose` on.
    #[inline]
    fn note(&mut self, squares: [f64; LANES], place: Place, first_pose: usize) {
        for (lane, square) in squares.into_iter().enumerate() {
            if square > self.distance * self.distance {
                let distance = square.sqrt();
                *self = self.or_worse(Self { distance, place, pose: first_pose + lane });
            }
        }
    }
}

impl Damage {
    /// Compares the skin as it is with the skin after `edit`, in each of `poses`.
    pub fn measure(skin: &Skin, skeleton: &Skeleton, edit: &Edit, poses: &[Pose]) -> Known<Self> {
        Self::with_steep_edges(skin, skeleton, edit, poses, f64::INFINITY)
    }

    /// As [`Self::measure`], and lists the edges whose step is over `steep`.
    pub(crate) fn with_steep_edges(
        skin: &Skin,
        skeleton: &Skeleton,
        edit: &Edit,
        poses: &[Pose],
        steep: f64,
    ) -> Known<Self> {
        let positions = skin.points.as_ref().map_err(Clone::clone)?;
        // A point that had no valid weights had no place to be moved from.
        let is_measurable = |(point, after): &(PointIndex, Row)| {
            after.is_usable() && skin.weights.row(*point).is_usable()
        };
        if !edit.rows().all(|row| is_measurable(&row)) {
            let mut measurable = Edit::default();
            edit.rows()
                .filter(is_measurable)
                .for_each(|(point, row)| measurable.push_sorted(point, row));
            return Self::with_steep_edges(skin, skeleton, &measurable, poses, steep);
        }
        let points: Vec<PointIndex> = edit.rows().map(|(point, _)| point).collect();
        if points.is_empty() || poses.is_empty() {
            return Ok(Self::default());
        }
        let involved = involved_influences(skin, edit);
        for influence in &involved {
            skinning::check_bind(&skin.influences[influence.get()], skeleton)?;
        }
        let neighbours = skin.mesh.as_ref().ok().and_then(|mesh| Edges::new(mesh, skin, &points));
        let mut damage = Self { distances: vec![0.0; points.len()], ..Self::default() };
        damage.worst.place = points[0];
        // One more than the changed points: the last stands for every point that stays put.
        let mut shifts = vec![Shifts::default(); points.len() + 1];
        let mut sum_of_squares = 0.0;

        for (batch, poses) in poses.chunks(LANES).enumerate() {
            let carriers = carriers(skin, skeleton, &involved, poses)?;
            let pass = Pass { skin, positions, edit, carriers, first_pose: batch * LANES };
            let blocks: Vec<_> = (points.par_chunks(BLOCK).zip(shifts.par_chunks_mut(BLOCK)))
                .zip(damage.distances.par_chunks_mut(BLOCK))
                .map(|((points, shifts), distances)| {
                    run_widely(&pass, points[0], shifts, distances)
                })
                .collect();
            for (worst, sum) in blocks {
                damage.worst = damage.worst.or_worse(worst);
                sum_of_squares += sum;
            }
            if let Some(edges) = &neighbours {
                let step = edges.worst(&shifts, pass.first_pose, steep, &mut damage.steep_edges);
                damage.worst_step = Some(damage.worst_step.map_or(step, |it| it.or_worse(step)));
            }
        }
        if !sum_of_squares.is_finite() {
            return Err(Unknown::because("some of its points are not finite"));
        }
        damage.rms = (sum_of_squares / (points.len() * poses.len()) as f64).sqrt();
        Ok(Self { points, ..damage })
    }

    /// Up to `most` of the points that move furthest, if they move at least `least`. Ascending.
    pub fn worst_points(&self, least: f64, most: usize) -> Vec<PointIndex> {
        let mut far: Vec<(PointIndex, f32)> = (self.points.iter().copied())
            .zip(self.distances.iter().copied())
            .filter(|each| each.1 > 0.0 && each.1 >= least as f32)
            .collect();
        if far.len() > most {
            far.select_nth_unstable_by(most, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            far.truncate(most);
        }
        far.sort_by_key(|each| each.0);
        far.into_iter().map(|each| each.0).collect()
    }
}

/// Those with weight on a changed point, before or after. No other needs a known bind pose.
fn involved_influences(skin: &Skin, edit: &Edit) -> Vec<InfluenceIndex> {
    let mut is_involved = vec![false; skin.influences.len()];
    for (point, after) in edit.rows() {
        for row in [skin.weights.row(point), after] {
            row.entries().for_each(|(i, weight)| is_involved[i.get()] |= weight != 0.0);
        }
    }
    skin.influence_indices().filter(|influence| is_involved[influence.get()]).collect()
}

/// Lanes with no pose stay 0, so nothing moves in them.
fn carriers(
    skin: &Skin,
    skeleton: &Skeleton,
    involved: &[InfluenceIndex],
    poses: &[Pose],
) -> Known<Vec<Carriers>> {
    let mut carriers = vec![Carriers::default(); skin.influences.len()];
    for influence in involved {
        for (lane, pose) in poses.iter().enumerate() {
            let matrix = skinning::in_pose(&skin.influences[influence.get()], skeleton, pose)?;
            for (axis, row) in carriers[influence.get()].iter_mut().enumerate() {
                (0..4).for_each(|column| row[column][lane] = matrix[(axis, column)]);
            }
        }
    }
    Ok(carriers)
}

/// The measurement of every changed point in one batch of poses.
struct Pass<'a> {
    skin: &'a Skin,
    positions: &'a [Position],
    edit: &'a Edit,
    carriers: Vec<Carriers>,
    first_pose: usize,
}

impl Pass<'_> {
    /// Measures the changed points from `first` on. Returns the worst, and the sum of squares.
    #[inline(always)]
    fn run(
        &self,
        first: PointIndex,
        shifts: &mut [Shifts],
        distances: &mut [f32],
    ) -> (Worst<PointIndex>, f64) {
        let (mut worst, mut sum) = (Worst::default(), 0.0);
        let mut gains = vec![0.0; self.carriers.len()];
        let outputs = shifts.iter_mut().zip(distances);
        for ((point, after), (shifts, distance)) in self.edit.rows_from(first).zip(outputs) {
            let shift = self.shift(point, after, &mut gains);
            let mut squares = [0.0; LANES];
            for axis in 0..3 {
                for lane in 0..LANES {
                    squares[lane] += shift[axis][lane] * shift[axis][lane];
                    shifts[axis][lane] = shift[axis][lane] as f32;
                }
            }
            let largest = squares.into_iter().fold(0.0, |a, b| if b > a { b } else { a });
            *distance = distance.max(largest.sqrt() as f32);
            sum += squares.iter().sum::<f64>();
            worst.note(squares, point, self.first_pose);
        }
        (worst, sum)
    }

    /// `gains` is all 0 before and after. Going through it spares a merge of the two rows.
    #[inline(always)]
    fn shift(&self, point: PointIndex, after: Row, gains: &mut [f64]) -> [[f64; LANES]; 3] {
        let before = self.skin.weights.row(point);
        let (from, to) = (1.0 / before.sum(), 1.0 / after.sum());
        let position = &self.positions[point.get()];
        let mut shift = [[0.0; LANES]; 3];
        after.entries().for_each(|(influence, weight)| gains[influence.get()] = weight * to);
        for (influence, weight) in before.entries() {
            let gain = std::mem::take(&mut gains[influence.get()]) - weight * from;
            shift = add_carried(shift, &self.carriers[influence.get()], position, gain);
        }
        for influence in after.influences {
            let gain = std::mem::take(&mut gains[influence.get()]);
            if gain != 0.0 {
                shift = add_carried(shift, &self.carriers[influence.get()], position, gain);
            }
        }
        shift
    }
}

/// [`Pass::run`], with all lanes in one register where the CPU has such. The results are the same.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn run_widely(
    pass: &Pass<'_>,
    first: PointIndex,
    shifts: &mut [Shifts],
    distances: &mut [f32],
) -> (Worst<PointIndex>, f64) {
    pass.run(first, shifts, distances)
}

/// Adds where the carriers take a point, times `weight`.
#[inline(always)]
fn add_carried(
    mut sums: [[f64; LANES]; 3],
    carriers: &Carriers,
    point: &Position,
    weight: f64,
) -> [[f64; LANES]; 3] {
    let (x, y, z) = (point.x * weight, point.y * weight, point.z * weight);
    for (sums, row) in sums.iter_mut().zip(carriers) {
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum +=
                (row[0][lane] * x + row[1][lane] * y) + (row[2][lane] * z + row[3][lane] * weight);
        }
    }
    sums
}

/// The sides of a mesh's faces, as a way from each point to its shifts.
struct Edges<'a> {
    mesh: &'a Mesh,
    slots: Vec<u32>,
    /// The faces that have a changed point.
    faces: Vec<u32>,
}

impl<'a> Edges<'a> {
    fn new(mesh: &'a Mesh, skin: &Skin, changed: &[PointIndex]) -> Option<Self> {
        let mut slots = vec![changed.len() as u32; skin.weights.len()];
        changed.iter().zip(0..).for_each(|(point, slot)| slots[point.get()] = slot);
        let is_changed = |&point: &u32| (slots[point as usize] as usize) < changed.len();
        let faces = find_all(mesh.face_count(), |face| mesh.face(face).iter().any(is_changed));
        (!faces.is_empty()).then_some(Self { mesh, slots, faces })
    }

    /// The worst step. The edges of those over `steep` join `steep_edges`.
    fn worst(
        &self,
        shifts: &[Shifts],
        first_pose: usize,
        steep: f64,
        steep_edges: &mut Vec<[PointIndex; 2]>,
    ) -> Worst<[PointIndex; 2]> {
        let steep = steep.powi(2) as f32;
        let shift = |point: u32| &shifts[self.slots[point as usize] as usize];
        let in_faces = |span: Range<usize>| {
            let (mut worst, mut found) = (Worst::default(), Vec::new());
            let mut threshold = -1.0;
            for &face in &self.faces[span] {
                let face = self.mesh.face(face as usize);
                let Some(mut from) = face.last().copied() else { continue };
                for &to in face {
                    let (a, b) = (shift(from), shift(to));
                    let mut squares = [0.0_f32; LANES];
                    for (a, b) in a.iter().zip(b) {
                        for lane in 0..LANES {
                            squares[lane] += (a[lane] - b[lane]).powi(2);
                        }
                    }
                    if squares.iter().fold(false, |any, &square| any | (square > threshold)) {
                        let ends = [from.min(to), from.max(to)].map(PointIndex);
                        worst.note(squares.map(f64::from), ends, first_pose);
                        let largest = squares.into_iter().fold(threshold, f32::max);
                        found.extend((largest > steep).then_some(ends));
                        threshold = largest.min(steep);
                    }
                    from = to;
                }
            }
            (worst, found)
        };
        let blocks = in_blocks(self.faces.len(), in_faces);
        steep_edges.extend(blocks.iter().flat_map(|block| &block.1));
        steep_edges.sort_unstable();
        steep_edges.dedup();
        blocks.into_iter().map(|block| block.0).fold(Worst::default(), Worst::or_worse)
    }
}
