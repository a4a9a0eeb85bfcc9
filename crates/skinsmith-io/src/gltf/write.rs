//! Applies changes to the JSON and the buffers, and writes the result.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;
use skinsmith_core::{Changes, Character, Edit, NewSkin, PointIndex, Row, Skin, StrayWeight};

use super::bake::bake;
use super::companions::Companions;
use super::new_sets::{self, Numbering};
use super::primitive::{self, Part, is_skin_attribute, set_names};
use super::read::SkinnedMesh;
use super::sets::Sets;
use super::source::{Source, parse};
use super::storage::Storage;
use super::{Gltf, skins, unskinned};
use crate::Problem;
use crate::atomic::{Output, Staged};

/// The accessors of each set, for each part of a mesh.
type Attributes = Vec<Vec<[usize; 2]>>;

pub(super) fn stage(
    file: &Gltf,
    character: &Character,
    changes: &Changes,
    to: &Path,
) -> Result<Output, Problem> {
    let Gltf { source, meshes, .. } = file;
    source.restart_count();
    let json: serde_json::Value = parse(source.container.json())?;
    check_objects(&json)?;
    let mut storage = Storage::new(source, json, meshes);
    let mut by_mesh: BTreeMap<usize, Vec<(&SkinnedMesh, Attributes)>> = BTreeMap::new();
    let edits: FxHashMap<usize, &Edit> = changes.weights.iter().map(|it| (it.0, &it.1)).collect();
    let unchanged = Edit::default();
    for (index, (skinned, skin)) in meshes.iter().zip(&character.skins).enumerate() {
        let edit = edits.get(&index).copied().unwrap_or(&unchanged);
        let strays =
            if changes.cleared_strays.contains(&index) { &skin.stray_weights[..] } else { &[] };
        let (added, removed) = (changes.added_to(index).len(), changes.removed_from(index));
        let numbering = Numbering {
            length: skin.influences.len(),
            added,
            removed,
            neutral_bone: skinned.neutral_bone,
            shifts: !removed.is_empty() || (added > 0 && !skin.stray_weights.is_empty()),
        };
        let stored = skinned.parts.iter().map(|part| {
            let rows = |points| new_rows(points, skin, strays, edit);
            store_part(source, part, rows, &numbering, &mut storage)
        });
        let attributes = stored.collect::<Result<_, _>>()?;
        by_mesh.entry(skinned.mesh).or_default().push((skinned, attributes));
    }
    by_mesh.iter().for_each(|(&mesh, users)| update_mesh(mesh, users, &mut storage));
    skins::update(file, character, changes, &mut storage)?;
    for new in &changes.new_skins {
        bind(file, character, new, &mut storage)?;
    }

    storage.compress_views()?;
    let Storage { mut json, buffers, .. } = storage;
    let mut companions = Companions::new(source, to)?;
    let uris_changed = companions.arrange(&buffers, &mut json)?;
    let own_buffer = buffers.get(&0).filter(|_| source.root.buffers[0].uri.is_none());
    let main = Staged::new(to, |out| {
        if buffers.is_empty() && !uris_changed {
            return Ok(out.write_all(&source.container.bytes)?);
        }
        source.container.write(&json, own_buffer, out)
    })?;
    Ok(Output { main, additions: companions.additions })
}

/// serde reads an array as a struct too, but we can only edit objects.
fn check_objects(json: &serde_json::Value) -> Result<(), Problem> {
    let items = |list| json[list].as_array().into_iter().flatten();
    let primitives = items("meshes").flat_map(|mesh| mesh["primitives"].as_array()).flatten();
    let lists = ["nodes", "meshes", "skins", "accessors", "bufferViews", "buffers", "images"];
    let lists = lists.into_iter().flat_map(items);
    if lists.chain(primitives).all(serde_json::Value::is_object) {
        return Ok(());
    }
    Err(Problem::Uneditable("its JSON has an array where glTF has an object.".into()))
}

/// The rows to write for some points. Writing a row again is what clears its stray weights.
fn new_rows<'a>(
    Range { start, end }: Range<usize>,
    skin: &'a Skin,
    strays: &'a [StrayWeight],
    edit: &'a Edit,
) -> impl Iterator<Item = (usize, Row<'a>)> {
    let first_from = |point: usize| strays.partition_point(|stray| stray.point.get() < point);
    let cleared = strays[first_from(start)..first_from(end)].iter();
    let changed = edit.rows_from(PointIndex::new(start)).take_while(move |row| row.0.get() < end);
    let rows = cleared.map(|stray| (stray.point, skin.weights.row(stray.point))).chain(changed);
    rows.map(|(point, row)| (point.get(), row))
}

/// Stores the part with these new rows, and returns the accessors of its sets.
fn store_part<'a, Rows: Iterator<Item = (usize, Row<'a>)>>(
    source: &Source,
    part: &Part,
    rows: impl Fn(Range<usize>) -> Rows + Sync,
    numbering: &Numbering<'_>,
    storage: &mut Storage<'_>,
) -> Result<Vec<[usize; 2]>, Problem> {
    if rows(part.points.clone()).next().is_none() && !numbering.shifts {
        return Ok(part.sets.clone());
    }
    let sets = new_sets::encode(&Sets::new(source, part)?, numbering, rows);
    let near = part.sets.first().map_or(part.positions, |set| set[1]);
    let store_set = |(set, [joints, weights]): (usize, [_; 2])| {
        let old = |which: usize| part.sets.get(set).map(|pair| pair[which]);
        Ok([storage.store(joints, old(0), near)?, storage.store(weights, old(1), near)?])
    };
    sets.into_iter().enumerate().map(store_set).collect()
}

/// Gives a node's mesh weights and a skin. Other nodes that show the mesh keep it as it was.
fn bind(
    file: &Gltf,
    character: &Character,
    new: &NewSkin,
    storage: &mut Storage<'_>,
) -> Result<(), Problem> {
    let (source, root) = (&file.source, &file.source.root);
    let (shape, space) = (&character.unskinned[new.shape], skins::MeshSpace::of(character, new)?);
    let (node, mesh) = unskinned::places(root).nth(new.shape).expect("the shape was listed");
    let mut parts = primitive::parts(source, &root.meshes[mesh], &shape.name)?;
    parts.iter_mut().for_each(|part| part.sets.clear());
    let stored = parts.iter().map(|part| {
        let row = |point| (point, new.weights.row(PointIndex::new(point)));
        store_part(source, part, |points| points.map(row), &Numbering::default(), storage)
    });
    let attributes = stored.collect::<Result<_, _>>()?;
    let mut json = storage.json["meshes"][mesh].clone();
    let primitives = json["primitives"].as_array_mut().into_iter().flatten();
    let tables = primitives.filter_map(|primitive| primitive["attributes"].as_object_mut());
    tables.for_each(|table| table.retain(|name, _| !is_skin_attribute(name)));
    set_attributes(&mut json, &parts, &attributes);
    if let Some(step) = &space.step {
        bake(source, &mut json, step, skins::buffer_of(file, &parts), storage)?;
    }
    let users = storage.json["nodes"].as_array().into_iter().flatten();
    if users.filter(|user| user["mesh"] == mesh).count() > 1 {
        storage.json["nodes"][node]["mesh"] = storage.push("meshes", json).into();
    } else {
        storage.json["meshes"][mesh] = json;
    }
    let skin = skins::create(file, new, shape, &space, &parts, storage)?;
    storage.json["nodes"][node]["skin"] = skin.into();
    Ok(())
}

/// Points a mesh's primitives at their new accessors. If its skins now need different weights,
/// the first keeps the mesh and the others get copies.
fn update_mesh(mesh: usize, users: &[(&SkinnedMesh, Attributes)], storage: &mut Storage<'_>) {
    let (first, first_attributes) = &users[0];
    for (skinned, attributes) in users.iter().filter(|user| user.1 != *first_attributes) {
        let mut copy = storage.json["meshes"][mesh].clone();
        set_attributes(&mut copy, &skinned.parts, attributes);
        let copy = storage.push("meshes", copy);
        skinned.nodes.iter().for_each(|&node| storage.json["nodes"][node]["mesh"] = copy.into());
    }
    set_attributes(&mut storage.json["meshes"][mesh], &first.parts, first_attributes);
}

fn set_attributes(mesh: &mut serde_json::Value, parts: &[Part], attributes: &Attributes) {
    for (part, sets) in parts.iter().zip(attributes) {
        for &primitive in &part.primitives {
            let Some(table) = mesh["primitives"][primitive]["attributes"].as_object_mut() else {
                continue;
            };
            for (set, &accessors) in sets.iter().enumerate() {
                table.extend(set_names(set).into_iter().zip(accessors.map(Into::into)));
            }
            for name in (sets.len()..part.sets.len()).flat_map(set_names) {
                table.shift_remove(&name);
            }
        }
    }
}
