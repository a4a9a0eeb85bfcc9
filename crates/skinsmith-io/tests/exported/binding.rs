//! Adding influences, removing them and binding a mesh, in every format.

use std::path::{Path, PathBuf};

use serde_json::json;
use skinsmith_core::rig::{BindPose, share_bind_pose};
use skinsmith_core::skinning::current_points;
use skinsmith_core::{
    Changes, Character, Data, Edit, Influence, InfluenceIndex, Matrix, NewSkin, PointIndex,
    Position, Skin, Weights,
};
use skinsmith_io::Document;

use crate::gltf_builder::{Builder, F32, json_of};
use crate::support::{fixture, open, repository};

fn formats() -> Vec<PathBuf> {
    let folder = std::fs::read_dir(fixture("")).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> =
        folder.filter(|it| Document::open(it, Data::all()).is_ok()).collect();
    files.push(repository().join("fixtures/humanoid.ma"));
    files
}

/// Each weight, with its point and the path of its joint.
fn named_weights<'a>(character: &'a Character, skin: &Skin) -> Vec<(usize, &'a str, f64)> {
    let mut all = Vec::new();
    for (point, row) in skin.weights.rows().enumerate() {
        let path = |influence| character.skeleton[skin.joint(influence)].path.as_str();
        all.extend(row.positive().map(|(influence, weight)| (point, path(influence), weight)));
    }
    all.sort_by_key(|each| (each.0, each.1));
    all
}

fn assert_near(a: &[Position], b: &[Position], file: &Path) {
    let size = a.iter().map(|point| point.coords.amax()).fold(0.0, f64::max);
    let gap = a.iter().zip(b).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max);
    assert!(a.len() == b.len() && gap <= 1e-4 * size, "{}: {gap}", file.display());
}

/// Empties the first skin's second influence into its first and removes it. Then binds that joint
/// again, and gives it its weights back.
fn remove_and_restore(file: &Path) {
    let folder = tempfile::tempdir().unwrap();
    let [without, restored] =
        ["a", "b"].map(|name| folder.path().join(name).with_extension(file.extension().unwrap()));
    let (document, original) = open(file);
    let (skin, gone) = (&original.skins[0], InfluenceIndex(1));
    let renumbered = |number: &dyn Fn(InfluenceIndex) -> InfluenceIndex| {
        let mut edit = Edit::default();
        for (point, row) in (0..).map(PointIndex).zip(skin.weights.rows()) {
            edit.push(point, row.entries().map(|entry| (number(entry.0), entry.1)));
        }
        edit
    };
    let changes = Changes {
        weights: vec![(0, renumbered(&|it| if it == gone { InfluenceIndex(0) } else { it }))],
        removed_influences: vec![(0, vec![gone])],
        ..Changes::default()
    };
    document.write(&original, &changes, &without).unwrap();

    let (document, mut fewer) = Document::open(&without, Data::all() | Data::SPARE_JOINTS).unwrap();
    let last = skin.influences.len() - 1;
    assert_eq!(fewer.skins[0].influences.len(), last, "{}", file.display());
    assert_eq!(fewer.skins[0].stray_weights.len(), skin.stray_weights.len());
    share_bind_pose(&mut fewer, &[0]);
    let path = &original.skeleton[skin.joint(gone)].path;
    let joint = fewer.skeleton.indices().find(|&it| fewer.skeleton[it].path == *path).unwrap();
    let Ok(influence) = BindPose::of(&fewer, &fewer.skins[0]).influence(joint) else { return };
    let number = |it: InfluenceIndex| match it.get() {
        0 => it,
        1 => InfluenceIndex::new(last),
        later => InfluenceIndex::new(later - 1),
    };
    let changes = Changes {
        weights: vec![(0, renumbered(&number))],
        added_influences: vec![(0, vec![influence])],
        ..Changes::default()
    };
    document.write(&fewer, &changes, &restored).unwrap();

    let after = open(&restored).1;
    for (old, new) in original.skins.iter().zip(&after.skins) {
        assert_eq!(old.influences.len(), new.influences.len(), "{}", file.display());
        let (old, new) = (named_weights(&original, old), named_weights(&after, new));
        assert_eq!(old.len(), new.len(), "{}", file.display());
        for (a, b) in old.iter().zip(&new) {
            let is_same = (a.0, a.1) == (b.0, b.1) && (a.2 - b.2).abs() < 1e-6;
            assert!(is_same, "{}: {a:?} became {b:?}", file.display());
        }
    }
    let mut planned = changes.with_added_influences(0, &fewer.skins[0]).into_owned();
    planned.apply(&changes.weights[0].1);
    if let Ok(planned) = current_points(&planned, &fewer.skeleton) {
        assert_near(&planned, &current_points(&after.skins[0], &after.skeleton).unwrap(), file);
    }
}

/// Binds every bare mesh to two joints as they stand, which must leave it where it is.
fn bind_in_place(file: &Path, output: &Path) -> usize {
    let (document, before) = open(file);
    let pose = BindPose::present(&before.skeleton);
    let new_skin = |(shape, bare): (usize, &skinsmith_core::Shape)| NewSkin {
        shape,
        influences: before
            .skeleton
            .indices()
            .take(2)
            .map(|it| pose.influence(it).unwrap())
            .collect(),
        weights: Weights::from_rows(bare.points.iter().flatten().map(|_| [(0, 0.25), (1, 0.75)])),
    };
    let new_skins = before.unskinned.iter().enumerate().map(new_skin).collect();
    document.write(&before, &Changes { new_skins, ..Changes::default() }, output).unwrap();
    let after = open(output).1;
    assert!(after.unskinned.is_empty());
    for bare in &before.unskinned {
        let skin = after.skins.iter().find(|skin| skin.paths == bare.paths).unwrap();
        assert!(skin.weights.rows().all(|row| row.values == [0.25, 0.75]));
        let points = current_points(skin, &after.skeleton).unwrap();
        assert_near(bare.points.as_ref().unwrap(), &points, file);
    }
    before.unskinned.len()
}

#[test]
fn an_influence_can_be_removed_and_bound_again() {
    let files = formats();
    assert!(files.len() > 3);
    files.iter().for_each(|file| remove_and_restore(file));
}

#[test]
fn a_gltf_prop_takes_the_bind_matrices_of_the_body_and_keeps_its_place() {
    let (mut builder, folder) = (Builder::rigid(), tempfile::tempdir().unwrap());
    let along_x = builder.accessor(F32, &[[1.0, 0.0, 0.0]; 3]);
    let tangents = builder.accessor(F32, &[[1.0, 0.0, 0.0, -1.0]; 3]);
    let attributes = json!({"POSITION": 0, "NORMAL": along_x, "TANGENT": tangents});
    let primitive = json!({"attributes": attributes, "targets": [{"POSITION": along_x}]});
    let mesh = builder.push("meshes", json!({"primitives": [primitive]}));
    let half_turn = [0, 0, 1, 0];
    let prop = json!({"name": "hat", "mesh": mesh, "translation": [0, 5, 0], "rotation": half_turn, "scale": [2, 2, 2]});
    let prop = builder.push("nodes", prop);
    builder.json["nodes"][1]["children"] = json!([2, prop]);
    let output = folder.path().join("out.gltf");
    assert_eq!(bind_in_place(&builder.save(folder.path()), &output), 1);

    let after = open(&output).1;
    assert_eq!(after.skins[1].bind_matrix, after.skins[0].bind_matrix);
    let json = json_of(&output);
    let primitive = &json["meshes"][mesh]["primitives"][0];
    let most = |it: &serde_json::Value| &json["accessors"][it.as_u64().unwrap() as usize]["max"];
    assert_eq!(*most(&primitive["attributes"]["POSITION"]), json!([0.0, 5.0, 0.0]));
    assert_eq!(*most(&primitive["attributes"]["NORMAL"]), json!([-1.0, 0.0, 0.0]));
    assert_eq!(*most(&primitive["attributes"]["TANGENT"]), json!([-1.0, 0.0, 0.0, -1.0]));
    assert_eq!(*most(&primitive["targets"][0]["POSITION"]), json!([-2.0, 0.0, 0.0]));
}

#[test]
#[ignore = "needs the corpus"]
fn every_corpus_file_takes_influences_and_new_skins() {
    let folders = ["corpus/fbx", "corpus/gltf", "corpus/gltf/Fox", "corpus/ma", "rigs"];
    let folders = folders.map(|it| std::fs::read_dir(repository().join("../shared").join(it)));
    let (mut rebound, mut bound) = (0, 0);
    for file in folders.into_iter().flat_map(Result::unwrap).map(|entry| entry.unwrap().path()) {
        let Ok((_, character)) = Document::open(&file, Data::all()) else { continue };
        let name = file.to_string_lossy();
        let is_read_only = ["_5000_", "_6100_", ".xml"].iter().any(|it| name.contains(it));
        let is_referenced = !character.supplied.contains(Data::LABELS) && name.ends_with(".ma");
        if is_read_only
            || is_referenced
            || character.skins.first().is_none_or(|it| it.influences.len() < 2)
        {
            continue;
        }
        remove_and_restore(&file);
        rebound += 1;
        let folder = tempfile::tempdir().unwrap();
        let output = folder.path().join("out").with_extension(file.extension().unwrap());
        bound += if name.ends_with(".ma") { 0 } else { bind_in_place(&file, &output) };
    }
    println!("{rebound} files rebound, {bound} meshes bound");
    assert!(rebound > 30 && bound > 5);
}

#[test]
fn a_gltf_bind_matrix_that_single_precision_cannot_hold_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = Builder::rigid().save(folder.path());
    let (document, character) = open(&path);
    let inverse_bind = Ok(Matrix::new_scaling(1e60));
    let added = vec![Influence { inverse_bind, ..character.skins[0].influences[0].clone() }];
    let changes = Changes { added_influences: vec![(0, added)], ..Changes::default() };
    let error = document.write(&character, &changes, &path).unwrap_err();
    assert!(error.to_string().contains("single precision"), "{error}");
}
