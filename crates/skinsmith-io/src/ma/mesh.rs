//! A stored mesh's faces, edges and UVs.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use skinsmith_core::{Mesh, UvSet};

use super::attributes::{Attributes, Setting};
use super::tokens::Tokens;
use super::{Fault, Parsed};

/// Each set costs memory for every corner, whether it maps it or not.
const MOST_UV_SETS: usize = 256;

/// The faces of one statement.
#[derive(Default)]
struct Faces {
    mesh: Mesh,
    /// By UV set. A list stops after the last face that the set maps.
    uvs: BTreeMap<u32, Vec<u32>>,
}

pub(super) fn read_mesh<'a>(
    attributes: &'a Attributes<'a>,
    point_count: usize,
    with_uvs: bool,
) -> Parsed<Mesh> {
    let edges = attributes.array(attributes.named(&["ed"]), 0, |values| {
        let ends = [point(values, point_count)?, point(values, point_count)?];
        values.integer()?;
        Ok(ends)
    })?;
    let mut sets = if with_uvs { read_uv_sets(attributes)? } else { BTreeMap::new() };
    let mut settings: Vec<&Setting> = attributes.named(&["fc"]).collect();
    settings.sort_by_key(|setting| setting.plug.index(0));
    let pieces: Vec<Parsed<Faces>> =
        settings.par_iter().map(|setting| read_faces(setting, &edges, &sets)).collect();

    let mut mesh = Mesh::default();
    mesh.corners.reserve_exact(pieces.iter().flatten().map(|piece| piece.mesh.corners.len()).sum());
    for (setting, piece) in settings.iter().zip(pieces) {
        let (piece, base) = (piece?, mesh.corners.len());
        if setting.elements(0)? != (mesh.face_count()..mesh.face_count() + piece.mesh.face_count())
        {
            return Err(Fault::at(
                setting.statement.start,
                "the faces don't match the range that is declared for them.",
            ));
        }
        mesh.face_offsets
            .extend(piece.mesh.face_offsets[1..].iter().map(|offset| base as u32 + offset));
        mesh.corners.extend(piece.mesh.corners);
        for (index, uvs) in piece.uvs {
            if let Some(set) = sets.get_mut(&index) {
                set.corners.resize(base, UvSet::UNMAPPED);
                set.corners.extend(uvs);
            }
        }
    }
    for set in sets.values_mut().filter(|set| !set.corners.is_empty()) {
        set.corners.resize(mesh.corners.len(), UvSet::UNMAPPED);
    }
    Ok(Mesh { edges, uv_sets: sets.into_values().collect(), ..mesh })
}

#[inline]
fn point(values: &mut Tokens, point_count: usize) -> Parsed<u32> {
    match values.index()? {
        point if (point as usize) < point_count => Ok(point),
        point => Err(values.fault(format!("an edge uses vertex {point}, which the mesh lacks."))),
    }
}

fn read_uv_sets<'a>(attributes: &'a Attributes<'a>) -> Parsed<BTreeMap<u32, UvSet>> {
    let mut indices = BTreeSet::new();
    for setting in attributes.named(&["uvst", "uvsn"]).chain(attributes.named(&["uvst", "uvsp"])) {
        indices.insert(setting.plug.index(0));
        if indices.len() > MOST_UV_SETS {
            return Err(Fault::at(
                setting.statement.start,
                format!("the mesh has over {MOST_UV_SETS} UV sets."),
            ));
        }
    }
    let read = |index: u32| {
        let in_set = move |setting: &&Setting| setting.plug.index(0) == index;
        let name = attributes
            .named(&["uvst", "uvsn"])
            .rfind(in_set)
            .and_then(|setting| setting.values.clone().text());
        let uvs =
            attributes.array(attributes.named(&["uvst", "uvsp"]).filter(in_set), 1, |values| {
                Ok(values.numbers::<2>()?.map(|value| value as f32))
            })?;
        // A new mesh node already has its first set.
        let name = name.unwrap_or_else(|| if index == 0 { "map1" } else { "" }.to_owned());
        Ok((index, UvSet { name, uvs, corners: Vec::new() }))
    };
    indices.into_iter().map(read).collect()
}

/// Holes, colours and the UVs of holes are passed over.
fn read_faces(setting: &Setting, edges: &[[u32; 2]], sets: &BTreeMap<u32, UvSet>) -> Parsed<Faces> {
    let mut faces = Faces::default();
    let mut values = setting.values;
    while let Some(record) = values.token() {
        let set = match record.bytes {
            b"mu" | b"mc" => values.index()?,
            b"f" | b"h" | b"mf" | b"mh" | b"fc" => 0,
            _ => {
                return Err(Fault::at(
                    record.span.start,
                    "a face has more values than it declares, or an unknown record.",
                ));
            }
        };
        let mut count = values.index()? as usize;
        if record.bytes == b"f" {
            for _ in 0..std::mem::take(&mut count) {
                // A negative number is the edge `-number - 1`, run backwards.
                let number = values.integer()?;
                let edge = edges.get(if number < 0 { !number } else { number } as usize);
                let edge = edge.ok_or_else(|| {
                    values.fault(format!("a face uses edge {number}, which the mesh lacks."))
                })?;
                faces.mesh.corners.push(edge[usize::from(number < 0)]);
            }
            faces.mesh.push_face([]);
        } else if let (b"mu" | b"mf", Some(uv_set), Some(face)) =
            (record.bytes, sets.get(&set), faces.mesh.face_count().checked_sub(1))
        {
            let span = faces.mesh.span(face);
            let corners = faces.uvs.entry(set).or_default();
            corners.resize(span.end, UvSet::UNMAPPED);
            for corner in corners[span].iter_mut().take(count) {
                let uv =
                    usize::try_from(values.integer()?).ok().filter(|&uv| uv < uv_set.uvs.len());
                *corner = uv.map_or(UvSet::UNMAPPED, |uv| uv as u32);
                count -= 1;
            }
        }
        for _ in 0..count {
            values.integer()?;
        }
    }
    Ok(faces)
}
