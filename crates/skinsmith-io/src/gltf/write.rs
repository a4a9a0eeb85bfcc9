//! Applies changes to the JSON and the buffers, and writes the result.

use std::collections::BTreeMap;
use std::path::Path;

use skinsmith_core::{Changes, Character, Row};

use super::companions::Companions;
use super::primitive::{Part, set_names};
use super::read::SkinnedMesh;
use super::sets::Sets;
use super::source::{Source, parse};
use super::storage::Storage;
use crate::Problem;
use crate::atomic::Staged;

/// New rows by point, ascending.
type Rows<'a> = Vec<(usize, Row<'a>)>;
/// The accessors of each set, for each part of a mesh.
type Attributes = Vec<Vec<[usize; 2]>>;

pub(super) fn write(
    source: &Source,
    meshes: &[SkinnedMesh],
    character: &Character,
    changes: &Changes,
    to: &Path,
) -> Result<(), Problem> {
    source.restart_count();
    let json: serde_json::Value = parse(source.container.json())?;
    check_objects(&json)?;
    let mut storage = Storage::new(source, json, meshes);
    let mut by_mesh: BTreeMap<usize, Vec<(&SkinnedMesh, Attributes)>> = BTreeMap::new();
    for (skinned, rows) in meshes.iter().zip(new_rows(character, changes)) {
        let stored = skinned.parts.iter().map(|part| store_part(source, part, &rows, &mut storage));
        let attributes = stored.collect::<Result<_, _>>()?;
        by_mesh.entry(skinned.mesh).or_default().push((skinned, attributes));
    }
    by_mesh.iter().for_each(|(&mesh, users)| update_mesh(mesh, users, &mut storage));

    let Storage { mut json, buffers, .. } = storage;
    let mut companions = Companions::new(source, to)?;
    let uris_changed = companions.arrange(&buffers, &mut json)?;
    let own_buffer = buffers.get(&0).filter(|_| source.root.buffers[0].uri.is_none());
    let main = Staged::new(to, |out| {
        if buffers.is_empty() && !uris_changed {
            return Ok(out.write_all(&source.container.bytes)?);
        }
        source.container.write(&json, own_buffer.map(Vec::as_slice), out)
    })?;
    // Companions only ever take new names, so the earlier output is whole until the last step.
    companions.commit()?;
    main.commit()
}

/// serde reads an array as a struct too, but we can only edit objects.
fn check_objects(json: &serde_json::Value) -> Result<(), Problem> {
    let items = |list| json[list].as_array().into_iter().flatten();
    let primitives = items("meshes").flat_map(|mesh| mesh["primitives"].as_array()).flatten();
    let lists = ["nodes", "meshes", "accessors", "buffers", "images"].into_iter().flat_map(items);
    if lists.chain(primitives).all(serde_json::Value::is_object) {
        return Ok(());
    }
    Err(Problem::Uneditable("its JSON has an array where glTF has an object.".into()))
}

/// For each skin, the rows to write. Writing a row again is what clears its stray weights.
fn new_rows<'a>(character: &'a Character, changes: &'a Changes) -> Vec<Rows<'a>> {
    let mut all = vec![Rows::new(); character.skins.len()];
    for (skin, edit) in &changes.weights {
        all[*skin] = edit.rows().map(|(point, row)| (point.get(), row)).collect();
    }
    for &index in &changes.cleared_strays {
        let (skin, rows) = (&character.skins[index], &mut all[index]);
        let points = skin.stray_weights.iter().map(|stray| stray.point);
        rows.extend(points.map(|point| (point.get(), skin.weights.row(point))));
        rows.sort_by_key(|row| row.0);
        rows.dedup_by_key(|row| row.0);
    }
    all
}

/// Stores those of the rows that are the part's, and returns the accessors of its sets.
fn store_part(
    source: &Source,
    part: &Part,
    rows: &Rows<'_>,
    storage: &mut Storage<'_>,
) -> Result<Vec<[usize; 2]>, Problem> {
    let first_from = |point: usize| rows.partition_point(|row| row.0 < point);
    let own = &rows[first_from(part.points.start)..first_from(part.points.end)];
    if own.is_empty() {
        return Ok(part.sets.clone());
    }
    let own = own.iter().map(|&(point, row)| (point - part.points.start, row));
    let encoded = Sets::read(source, part)?.edited(own).encode();
    let near = part.sets.first().map_or(part.positions, |set| set[1]);
    let store_set = |(set, [joints, weights]): (usize, [_; 2])| {
        let old = |which: usize| part.sets.get(set).map(|pair| pair[which]);
        Ok([storage.store(joints, old(0), near)?, storage.store(weights, old(1), near)?])
    };
    encoded.into_iter().enumerate().map(store_set).collect()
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
