//! A tree of triangles that bounds their positions and their normals.
//!
//! A node holds its four children's bounds side by side, so that the compiler tests them at once.

use super::body::Triangle;
use crate::{Position, Vector};

const WIDTH: usize = 4;
/// Below this many triangles, building a branch on another thread costs more than it saves.
const PARALLEL_SIZE: usize = 4096;
/// A search that needs more nodes than this is among triangles that overlap, or are all about as
/// near. Visiting every one would take quadratic time.
const MOST_VISITED: usize = 256;

type Lanes = [f32; WIDTH];

/// By axis, and then by child.
#[derive(Clone, Copy)]
struct Boxes {
    low: [Lanes; 3],
    high: [Lanes; 3],
}

enum Child {
    None,
    Triangle(u32),
    Node(Box<Node>),
}

struct Node {
    positions: Boxes,
    normals: Boxes,
    children: [Child; WIDTH],
}

pub(super) struct Tree {
    root: Node,
    /// Positions are kept from here, where single precision is enough.
    origin: Position,
}

/// A place to search around, on the surface inflated by `offset`, and what a normal's difference
/// adds to a squared distance.
pub(super) struct Probe {
    pub position: Position,
    pub normal: Vector,
    pub offset: f64,
    /// Normals' squared difference is free up to this.
    pub slack: f64,
    /// For each unit of squared difference beyond that.
    pub turned: f64,
    /// For agreeing only with the opposite normal.
    pub flipped: f64,
}

impl Probe {
    pub fn penalty(&self, normal: &Vector) -> f64 {
        let turn = |gap: Vector| self.turned * (gap.norm_squared() - self.slack).max(0.0);
        turn(normal - self.normal).min(turn(normal + self.normal) + self.flipped)
    }
}

/// A triangle's number, and where it is sorted to.
type Key = (u32, [f32; 3]);

impl Tree {
    /// `lever` is how far apart opposite normals count, halved. There must be a triangle.
    pub fn new(triangles: &[Triangle], lever: f64) -> Self {
        let origin = triangles[0].positions[0];
        let key = |(id, it): (u32, &Triangle)| {
            let corner = |at: usize| it.positions[at] - origin + it.normals[at] * lever;
            (id, (corner(0) + corner(1) + corner(2)).cast().into())
        };
        let mut keys: Vec<Key> = (0..).zip(triangles).map(key).collect();
        Self { root: build(&mut keys, triangles, &origin), origin }
    }

    /// Offers `visit` each triangle that may cost less than the limit, which it may then lower.
    pub fn search(&self, probe: &Probe, mut limit: f64, mut visit: impl FnMut(u32) -> f64) {
        let probe = Probe { position: (probe.position - self.origin).into(), ..*probe };
        self.root.search(&probe, &mut limit, &mut { MOST_VISITED }, &mut visit);
    }
}

impl Node {
    fn search(
        &self,
        probe: &Probe,
        limit: &mut f64,
        budget: &mut usize,
        visit: &mut impl FnMut(u32) -> f64,
    ) {
        *budget -= 1;
        let mut floors = self.least_costs(probe);
        loop {
            let cheaper = |a: usize, b: usize| if floors[b] < floors[a] { b } else { a };
            let next = cheaper(cheaper(0, 1), cheaper(2, 3));
            match &self.children[next] {
                Child::Triangle(id) if f64::from(floors[next]) < *limit => *limit = visit(*id),
                Child::Node(node) if f64::from(floors[next]) < *limit && *budget > 0 => {
                    node.search(probe, limit, budget, visit);
                }
                _ => return,
            }
            floors[next] = f32::INFINITY;
        }
    }

    /// No triangle under each child costs less.
    #[inline(always)]
    fn least_costs(&self, probe: &Probe) -> Lanes {
        #[inline(always)]
        fn most(a: f32, b: f32) -> f32 {
            if a > b { a } else { b }
        }
        #[inline(always)]
        fn squared_gap(low: f32, high: f32, at: f32) -> f32 {
            let gap = most(most(low - at, at - high), 0.0);
            gap * gap
        }
        let (offset, Boxes { low, high }) = (probe.offset as f32, &self.normals);
        let (back, front) = if offset < 0.0 { (high, low) } else { (low, high) };
        let [mut costs, mut same, mut opposite] = [[0.0; WIDTH]; 3];
        for axis in 0..3 {
            let (at, normal) = (probe.position[axis] as f32, probe.normal[axis] as f32);
            for lane in 0..WIDTH {
                let from = self.positions.low[axis][lane] + back[axis][lane] * offset;
                let to = self.positions.high[axis][lane] + front[axis][lane] * offset;
                costs[lane] += squared_gap(from, to, at);
                same[lane] += squared_gap(low[axis][lane], high[axis][lane], normal);
                opposite[lane] += squared_gap(low[axis][lane], high[axis][lane], -normal);
            }
        }
        let turn = |squared: f32| probe.turned as f32 * most(squared - probe.slack as f32, 0.0);
        for lane in 0..WIDTH {
            costs[lane] -= most(-turn(same[lane]), -turn(opposite[lane]) - probe.flipped as f32);
        }
        costs
    }
}

impl Boxes {
    /// Too far off for any search, and yet finite when squared.
    const NOWHERE: f32 = 1e15;

    fn widen(&mut self, lane: usize, axis: usize, low: f32, high: f32) {
        self.low[axis][lane] = self.low[axis][lane].min(low);
        self.high[axis][lane] = self.high[axis][lane].max(high);
    }

    fn add_point(&mut self, lane: usize, point: Vector) {
        (0..3).for_each(|axis| self.widen(lane, axis, point[axis] as f32, point[axis] as f32));
    }

    fn add_all(&mut self, lane: usize, other: &Self) {
        for (axis, at) in (0..3).flat_map(|axis| (0..WIDTH).map(move |at| (axis, at))) {
            self.widen(lane, axis, other.low[axis][at], other.high[axis][at]);
        }
    }
}

fn build(keys: &mut [Key], triangles: &[Triangle], origin: &Position) -> Node {
    let is_large = keys.len() > PARALLEL_SIZE;
    let child = |keys: &mut [Key]| match keys {
        [] => Child::None,
        [only] => Child::Triangle(only.0),
        _ => Child::Node(Box::new(build(keys, triangles, origin))),
    };
    let pair = |half: &mut [Key]| halves(half).map(child);
    let [left, right] = halves(keys);
    let ([a, b], [c, d]) = match is_large {
        true => rayon::join(|| pair(left), || pair(right)),
        false => (pair(left), pair(right)),
    };
    // An empty box of normals is inside out too, but so little that no offset rights the positions'.
    let empty = |far: f32| Boxes { low: [[far; WIDTH]; 3], high: [[-far; WIDTH]; 3] };
    let (mut positions, mut normals, children) = (empty(Boxes::NOWHERE), empty(1.0), [a, b, c, d]);
    for (lane, child) in children.iter().enumerate() {
        match child {
            Child::None => {}
            Child::Triangle(id) => {
                let triangle = &triangles[*id as usize];
                triangle.positions.iter().for_each(|it| positions.add_point(lane, it - origin));
                triangle.normals.iter().for_each(|it| normals.add_point(lane, *it));
            }
            Child::Node(node) => {
                positions.add_all(lane, &node.positions);
                normals.add_all(lane, &node.normals);
            }
        }
    }
    Node { positions, normals, children }
}

/// Divided at the median of the widest axis.
fn halves(keys: &mut [Key]) -> [&mut [Key]; 2] {
    let middle = keys.len() / 2;
    if keys.len() > 2 {
        let spread = |axis: &usize| {
            let sample = keys.iter().step_by(keys.len().div_ceil(32)).map(|key| key.1[*axis]);
            (sample.clone().fold(f32::MIN, f32::max) - sample.fold(f32::MAX, f32::min)).to_bits()
        };
        let axis = (0..3).max_by_key(spread).unwrap_or(0);
        keys.select_nth_unstable_by(middle, |a, b| a.1[axis].total_cmp(&b.1[axis]));
    }
    keys.split_at_mut(middle).into()
}
