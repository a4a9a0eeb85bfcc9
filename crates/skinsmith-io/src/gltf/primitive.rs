//! A mesh's primitives as one list of points and faces.

use std::ops::Range;

use rustc_hash::FxHashMap;
use skinsmith_core::{Mesh, UvSet};

use super::accessor::{Elements, damaged};
use super::item;
use super::schema::{self, Primitive};
use super::source::Source;
use crate::Problem;

const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;
/// What a primitive counts as in the limit on decoded data, each time that a skin uses it.
const NUMBERS_PER_PRIMITIVE: usize = 16;

/// Vertices that one or more primitives share.
pub(super) struct Part {
    pub(super) primitives: Vec<usize>,
    pub(super) positions: usize,
    /// The JOINTS and WEIGHTS accessors of each set.
    pub(super) sets: Vec<[usize; 2]>,
    /// Their numbers among the skin's points.
    pub(super) points: Range<usize>,
}

pub(super) fn set_names(set: usize) -> [String; 2] {
    [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")]
}

pub(super) fn is_skin_attribute(name: &str) -> bool {
    name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_")
}

pub(super) fn parts(
    source: &Source,
    mesh: &schema::Mesh,
    shape: &str,
) -> Result<Vec<Part>, Problem> {
    let mut parts: Vec<Part> = Vec::new();
    let mut by_accessors = FxHashMap::default();
    for (index, primitive) in mesh.primitives.iter().enumerate() {
        source.count_numbers(NUMBERS_PER_PRIMITIVE + primitive.attributes.len())?;
        let Some(&positions) = primitive.attributes.get("POSITION") else { continue };
        let sets = sets(primitive, shape)?;
        let part = *by_accessors.entry((positions, sets.clone())).or_insert(parts.len());
        if part == parts.len() {
            let start = parts.last().map_or(0, |last| last.points.end);
            let stated = item(&source.root.accessors, positions, "accessor")?.count;
            let count = source.draco.point_count(source, positions)?.unwrap_or(stated);
            let points = start..start.saturating_add(count);
            parts.push(Part { primitives: Vec::new(), positions, sets, points });
        }
        parts[part].primitives.push(index);
    }
    Ok(parts)
}

fn sets(primitive: &Primitive, shape: &str) -> Result<Vec<[usize; 2]>, Problem> {
    let set = |number| {
        let [joints, weights] = set_names(number).map(|name| primitive.attributes.get(&name));
        Some([*joints?, *weights?])
    };
    let sets: Vec<[usize; 2]> = (0..).map_while(set).collect();
    if primitive.attributes.keys().filter(|name| is_skin_attribute(name)).count() != 2 * sets.len()
    {
        return Err(Problem::content(format!(
            "the JOINTS and WEIGHTS attributes of {shape} are not in pairs numbered from 0."
        )));
    }
    Ok(sets)
}

impl Part {
    /// An accessor that has an element for each of the part's vertices.
    pub(super) fn attribute<'a, const N: usize>(
        &self,
        source: &'a Source,
        accessor: usize,
    ) -> Result<Elements<'a, N>, Problem> {
        let elements = Elements::new(source, accessor)?;
        if elements.count != self.points.len() {
            return Err(damaged(accessor, "and its primitive's positions differ in count"));
        }
        Ok(elements)
    }
}

/// The triangles of all primitives. Points and lines have none.
pub(super) fn faces(
    source: &Source,
    stored: &schema::Mesh,
    parts: &[Part],
    with_uvs: bool,
) -> Result<Mesh, Problem> {
    let mut mesh = Mesh { split_at_seams: true, ..Mesh::default() };
    for part in parts {
        let mut uv_starts = FxHashMap::default();
        for primitive in part.primitives.iter().map(|&index| &stored.primitives[index]) {
            let first_corner = mesh.corners.len();
            push_triangles(source, primitive, part, &mut mesh.corners)?;
            let uv_accessor = |set| primitive.attributes.get(&format!("TEXCOORD_{set}"));
            for (set, &accessor) in (0..).map_while(uv_accessor).enumerate().filter(|_| with_uvs) {
                if set == mesh.uv_sets.len() {
                    mesh.uv_sets
                        .push(UvSet { name: format!("TEXCOORD_{set}"), ..UvSet::default() });
                }
                let UvSet { uvs, corners, .. } = &mut mesh.uv_sets[set];
                let start = *uv_starts.entry((set, accessor)).or_insert(uvs.len());
                if start == uvs.len() {
                    let stored = part.attribute::<2>(source, accessor)?;
                    uvs.extend(stored.iter().map(|uv| uv.map(|value| value as f32)));
                }
                source.count_numbers(mesh.corners.len() - corners.len())?;
                corners.resize(first_corner, UvSet::UNMAPPED);
                let uv_of = |&point: &u32| (point as usize - part.points.start + start) as u32;
                corners.extend(mesh.corners[first_corner..].iter().map(uv_of));
            }
        }
    }
    for set in &mut mesh.uv_sets {
        source.count_numbers(mesh.corners.len() - set.corners.len())?;
        set.corners.resize(mesh.corners.len(), UvSet::UNMAPPED);
    }
    mesh.face_offsets = (0..=mesh.corners.len() as u32).step_by(3).collect();
    Ok(mesh)
}

fn push_triangles(
    source: &Source,
    primitive: &Primitive,
    part: &Part,
    corners: &mut Vec<u32>,
) -> Result<(), Problem> {
    let start = corners.len();
    if let Some(accessor) = primitive.indices {
        let indices = Elements::<1>::new(source, accessor)?;
        let point = |at| indices.whole(at)[0].saturating_add(part.points.start as u32);
        corners.extend((0..indices.count).map(point));
        if corners[start..].iter().copied().max().is_some_and(|it| it as usize >= part.points.end) {
            return Err(damaged(accessor, "names a vertex that its primitive doesn't have"));
        }
    } else {
        source.count_numbers(part.points.len())?;
        corners.extend(part.points.start as u32..part.points.end as u32);
    }
    match primitive.mode.unwrap_or(TRIANGLES) {
        TRIANGLES => corners.truncate(corners.len() / 3 * 3),
        mode @ (TRIANGLE_STRIP | TRIANGLE_FAN) => {
            let run = corners.split_off(start);
            let triangle = |at: usize| match mode {
                TRIANGLE_FAN => [run[at + 1], run[at + 2], run[0]],
                _ => [run[at], run[at + 1 + at % 2], run[at + 2 - at % 2]],
            };
            // Strips are joined by triangles that repeat a vertex, which are not faces.
            let is_face = |[a, b, c]: &[u32; 3]| a != b && b != c && a != c;
            corners
                .extend((0..run.len().saturating_sub(2)).map(triangle).filter(is_face).flatten());
        }
        _ => corners.truncate(start),
    }
    Ok(())
}
