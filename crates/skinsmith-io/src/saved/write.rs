//! Writing a .skin file. Nothing in it depends on the time, the frame or the file's name.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::ser::Formatter;
use skinsmith_core::{Character, JointIndex, Mesh, Skin, UvSet};

use super::rows::NamedWeights;
use super::schema::{self, JointLabel, Up};
use crate::Problem;

pub(super) fn write(
    character: &Character,
    skins: &[usize],
    out: &mut dyn Write,
) -> Result<(), Problem> {
    let skins = || skins.iter().map(|&skin| &character.skins[skin]);
    let (skeleton, names) = (&character.skeleton, unique_names(character));
    let mut is_kept = vec![false; names.len()];
    skins().flat_map(|skin| &skin.influences).for_each(|it| is_kept[it.joint.get()] = true);
    for joint in skeleton.indices().rev() {
        if let Some(parent) = skeleton[joint].parent {
            is_kept[parent.get()] |= is_kept[joint.get()];
        }
    }
    let joint = |index: JointIndex| {
        let joint = &skeleton[index];
        schema::Joint {
            name: names[index.get()].clone(),
            path: joint.path.clone(),
            parent: joint.parent.map(|parent| names[parent.get()].clone()),
            label: joint.label.text().map(|_| JointLabel(joint.label.clone())),
        }
    };
    let file = schema::File {
        skinsmith_weights: schema::VERSION,
        centimetres_per_unit: character.centimetres_per_unit,
        up_axis: character.up_axis.clone().ok().map(Up),
        faces_minus_z: character.faces_minus_z,
        rounding: character.rounding,
        joints: skeleton.indices().filter(|it| is_kept[it.get()]).map(joint).collect(),
        skins: skins().map(|skin| describe(skin, &names)).collect(),
    };
    // Each bracket and comma would otherwise be a dynamic call.
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let mut json = serde_json::Serializer::with_formatter(&mut out, Lines::default());
    file.serialize(&mut json).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// glTF lets joints share a whole path.
fn unique_names(character: &Character) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let unique = |(number, joint): (usize, &skinsmith_core::Joint)| {
        let mut name = joint.name.clone();
        while !taken.insert(name.clone()) {
            name = format!("{name}#{number}");
        }
        name
    };
    character.skeleton.joints.iter().enumerate().map(unique).collect()
}

fn describe<'a>(skin: &'a Skin, names: &'a [String]) -> schema::Skin<'a> {
    let influence = |it: &skinsmith_core::Influence| schema::Influence {
        joint: names[it.joint.get()].clone(),
        inverse_bind: (it.inverse_bind.iter().find(|it| it.iter().all(|it| it.is_finite())))
            .map(|matrix| std::array::from_fn(|at| matrix[at])),
    };
    let blended = (0..).zip(&skin.blend_weights).filter(|each| *each.1 != 0.0);
    let points =
        skin.points.iter().find(|all| all.iter().flat_map(|it| it.iter()).all(|it| it.is_finite()));
    let mesh = skin.mesh.as_ref().ok();
    let is_usable = |set: &&UvSet| {
        !set.corners.is_empty() && set.uvs.as_flattened().iter().all(|it| it.is_finite())
    };
    let uv_set = mesh.and_then(|mesh| mesh.uv_sets.iter().find(is_usable));
    schema::Skin {
        shape: skin.shape.clone(),
        cluster: skin.cluster.clone(),
        paths: skin.paths.clone(),
        geometry: skin.geometry,
        method: skin.method,
        normalization: skin.normalization,
        weight_step: skin.weight_step,
        point_step: skin.point_step,
        split_at_seams: mesh.is_some_and(|mesh| mesh.split_at_seams),
        point_count: skin.weights.len(),
        influences: skin.influences.iter().map(influence).collect(),
        weights: NamedWeights {
            joints: skin
                .influences
                .iter()
                .map(|it| names[it.joint.get()].as_str().into())
                .collect(),
            weights: Cow::Borrowed(&skin.weights),
        },
        blend_weights: blended.map(|(point, &share)| (point, Some(share))).collect(),
        points: points.map(|all| all.iter().map(|&point| point.into()).collect()),
        faces: mesh.map(|mesh| mesh.faces().map(Cow::from).collect()),
        uv_set: uv_set.map(|set| set.name.clone()).unwrap_or_default(),
        uvs: uv_set.map(|set| set.uvs.clone()).unwrap_or_default(),
        uv_faces: mesh.zip(uv_set).map(|(mesh, set)| uv_faces(mesh, set)).unwrap_or_default(),
    }
}

fn uv_faces<'a>(mesh: &Mesh, set: &'a UvSet) -> Vec<Cow<'a, [u32]>> {
    let faces = (0..mesh.face_count()).map(|face| &set.corners[mesh.span(face)]);
    let is_mapped = |face: &[u32]| face.iter().all(|&uv| (uv as usize) < set.uvs.len());
    faces.map(|face| if is_mapped(face) { face } else { &[] }.into()).collect()
}

/// JSON with a line for each influence, point and face.
#[derive(Default)]
struct Lines {
    depth: usize,
    is_empty: bool,
}

impl Lines {
    /// That of the items in a skin's lists.
    const DEEPEST: usize = 4;

    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        (self.depth, self.is_empty) = (self.depth + 1, true);
        out.write_all(bracket)
    }

    fn item<W: Write + ?Sized>(&self, out: &mut W, is_first: bool) -> io::Result<()> {
        match self.depth <= Self::DEEPEST {
            true => out.write_all(&b",\n    "[usize::from(is_first)..2 + self.depth]),
            false => out.write_all(if is_first { b"" } else { b", " }),
        }
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        if self.depth < Self::DEEPEST && !self.is_empty {
            self.item(out, true)?;
        }
        self.is_empty = false;
        out.write_all(bracket)
    }
}

impl Formatter for Lines {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.is_empty = false;
        self.item(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }
}
