//! The ways in which glTF can store a skin.

use std::f64::consts::FRAC_1_SQRT_2;

use approx::assert_abs_diff_eq;
use serde_json::{Value, json};
use skinsmith_core::{
    Changes, Character, Edit, InfluenceIndex, Matrix, PointIndex, Position, Skin, Vector,
};

use crate::gltf_builder::{Builder, F32, U8, U16, json_of};
use crate::support::{assert_round_trip, new_rows, open_bytes, refusal};

fn read(builder: &Builder) -> Character {
    open_bytes(builder.text()).unwrap().1
}

/// The JSON and the first skin after an edit that must come back within one step of a byte.
fn edited(builder: &Builder, changes: &Changes) -> (Value, Skin) {
    let folder = tempfile::tempdir().unwrap();
    let path = builder.save(folder.path());
    let mut after = assert_round_trip(&path, &path, changes, 1.0 / 255.0);
    (json_of(&path), after.skins.swap_remove(0))
}

fn first_row(skin: &Skin) -> &[f64] {
    skin.weights.row(PointIndex(0)).values
}

fn attribute_names(json: &Value) -> Vec<&String> {
    json["meshes"][0]["primitives"][0]["attributes"].as_object().unwrap().keys().collect()
}

#[test]
fn sums_are_judged_by_the_formats_own_rule() {
    let cases = [
        (F32, [0.333333, 0.333333, 0.333333, 0.0], 3),
        (F32, [0.5, 0.4999999, 0.0, 0.0], 0),
        (F32, [0.5, 0.48, 0.0, 0.0], 3),
        (F32, [0.5, f64::NAN, 0.0, 0.0], 3),
        (U8, [128.0, 127.0, 0.0, 0.0], 0),
        (U8, [128.0, 128.0, 0.0, 0.0], 3),
        (U16, [65534.0, 1.0, 0.0, 0.0], 0),
        (U16, [65534.0, 0.0, 0.0, 0.0], 3),
    ];
    for (component, weights, faults) in cases {
        let character = read(&Builder::weighted(component, weights));
        assert_eq!(
            character.skins[0].format_sum_faults.as_ref().unwrap().len(),
            faults,
            "{weights:?}"
        );
    }
}

#[test]
fn quantised_weights_stay_quantised_and_add_up_exactly() {
    let builder = Builder::weighted(U8, [255.0, 0.0, 0.0, 0.0]);
    let rows: [&[_]; 2] = [&[(0, 0.5), (1, 0.5)], &[(0, 0.1), (1, 0.1), (2, 0.1), (3, 0.7)]];
    let (json, skin) = edited(&builder, &new_rows(rows));
    assert_eq!(first_row(&skin), [128.0 / 255.0, 127.0 / 255.0]);
    assert_abs_diff_eq!(skin.weights.row(PointIndex(1)).sum() * 255.0, 255.0, epsilon = 1e-9);
    assert_eq!(json["accessors"], builder.json["accessors"]);
}

#[test]
fn merging_weights_does_not_turn_a_tolerated_sum_into_a_fault() {
    let builder = Builder::weighted(F32, [0.25, 0.25, 0.25, 0.2499993]);
    assert_eq!(first_row(&edited(&builder, &new_rows([[(0, 0.9999993)]])).1), [1.0]);
}

#[test]
fn a_set_is_dropped_once_no_vertex_needs_it_and_added_when_one_does() {
    let mut builder = Builder::weighted(F32, [0.5, 0.0, 0.0, 0.0]);
    builder.set(1, U16, [0.0, 0.0, 0.0, 9.0], [0.0, 0.0, 0.0, 32767.5]);
    let (json, _) = edited(&builder, &new_rows([[(4, 1.0)]]));
    assert_eq!(attribute_names(&json), ["POSITION", "JOINTS_0", "WEIGHTS_0"]);

    let nine: Vec<_> = (0..9).map(|joint| (joint, 1.0 / 9.0)).collect();
    assert_eq!(attribute_names(&edited(&Builder::rigid(), &new_rows([nine])).0).len(), 7);
    assert_eq!(attribute_names(&edited(&Builder::bare(2), &new_rows([[(1, 1.0)]])).0).len(), 3);
}

#[test]
fn a_set_that_one_vertex_of_a_long_mesh_needs_is_empty_for_the_others() {
    const VERTICES: usize = 40_000;
    let mut builder = Builder::bare(6);
    let joints = Vec::from_iter((0..VERTICES).map(|vertex| [(vertex % 5) as f64, 5.0, 0.0, 0.0]));
    let attributes = json!({
        "POSITION": builder.accessor(F32, &vec![[0.0; 3]; VERTICES]),
        "JOINTS_0": builder.accessor(U8, &joints),
        "WEIGHTS_0": builder.accessor(F32, &vec![[0.25, 0.75, 0.0, 0.0]; VERTICES]),
    });
    builder.primitive()["attributes"] = attributes;
    let mut edit = Edit::default();
    edit.push(PointIndex(20_000), (0..5).map(|joint| (InfluenceIndex(joint), 0.2)));
    let (json, _) = edited(&builder, &Changes { weights: vec![(0, edit)], ..Changes::default() });
    assert_eq!(attribute_names(&json).len(), 5);
}

#[test]
fn byte_joints_widen_for_a_joint_beyond_255() {
    let (json, _) = edited(&Builder::rigid(), &new_rows([[(299, 1.0)]]));
    assert_eq!(json["accessors"][3]["componentType"], U16);
}

#[test]
fn interleaved_weights_are_edited_in_place_with_their_bounds() {
    let mut builder = Builder::rigid();
    let vertex = |x: f64, y: f64| [x, y, 0.0, 0.75, 0.25, 0.0, 0.0];
    let view =
        builder.view(F32, [vertex(0.0, 0.0), vertex(2.0, 0.0), vertex(0.0, 2.0)].as_flattened());
    builder.json["bufferViews"][view]["byteStride"] = 28.into();
    builder.json["accessors"][0]["bufferView"] = view.into();
    builder.json["accessors"][2] = json!({"bufferView": view, "byteOffset": 12, "componentType": F32,
        "count": 3, "type": "VEC4", "max": [0.75, 0.25, 0.0, 0.0]});
    let (json, skin) = edited(&builder, &new_rows([[(2, 1.0)]]));
    assert_eq!(skin.points.unwrap()[1], Position::new(200.0, 0.0, 0.0));
    assert_eq!(json["bufferViews"], builder.json["bufferViews"]);
    assert_eq!(json["accessors"][2]["max"], json!([1.0, 0.25, 0.0, 0.0]));
}

#[test]
fn sparse_weights_are_read_with_or_without_a_base() {
    let mut builder = Builder::rigid();
    let (indices, values) = (builder.view(U16, &[1.0]), builder.view(F32, &[0.0, 0.5, 0.5, 0.0]));
    builder.json["accessors"][2]["sparse"] = json!({"count": 1,
        "indices": {"bufferView": indices, "componentType": U16}, "values": {"bufferView": values}});
    let counts = |skin: &Skin| Vec::from_iter(skin.weights.rows().map(|row| row.influence_count()));
    assert_eq!(counts(&edited(&builder, &new_rows([[(5, 1.0)]])).1), [1, 2, 1]);
    builder.json["accessors"][2].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(counts(&edited(&builder, &new_rows([[(5, 1.0)]])).1), [1, 2, 0]);
}

#[test]
fn primitives_that_share_vertices_share_points() {
    let mut builder = Builder::rigid();
    let shared = builder.primitive().clone();
    let mut own = shared.clone();
    own["attributes"]["POSITION"] = builder.accessor(F32, &[[0.0, 0.0, 1.0]; 3]).into();
    builder.json["meshes"][0]["primitives"] = json!([shared, own, shared]);
    let (_, skin) = edited(&builder, &new_rows([[(5, 1.0)]]));
    assert_eq!(skin.mesh.unwrap().corners, [0, 1, 2, 0, 1, 2, 3, 4, 5]);
}

#[test]
fn editing_one_user_of_shared_data_leaves_the_others_alone() {
    let second_user = |mesh: usize, skin: usize| {
        let mut builder = Builder::rigid();
        builder.push("meshes", builder.json["meshes"][0].clone());
        builder.push("skins", builder.json["skins"][0].clone());
        builder.push("nodes", json!({"name": "twin", "mesh": mesh, "skin": skin}));
        builder
    };
    let mut aliased = second_user(1, 0);
    for (name, accessor) in [("JOINTS_0", 1), ("WEIGHTS_0", 2)] {
        let alias = aliased.push("accessors", aliased.json["accessors"][accessor].clone());
        aliased.json["meshes"][1]["primitives"][0]["attributes"][name] = alias.into();
    }
    let mut changes = new_rows([[(5, 0.5), (6, 0.5)]]);
    for builder in [second_user(1, 0), second_user(0, 1), aliased] {
        assert_eq!(first_row(&edited(&builder, &changes).1), [0.5, 0.5]);
    }
    changes.weights.push((1, changes.weights[0].1.clone()));
    let (json, _) = edited(&second_user(0, 1), &changes);
    assert_eq!(json["nodes"], second_user(0, 1).json["nodes"], "edited alike, they still share");
}

#[test]
fn unknown_extensions_and_extras_are_kept() {
    let mut builder = Builder::rigid();
    builder.json["extensions"] = json!({"STUDIO_rig": {"z": [1, 0.1, u64::MAX], "a": "é"}});
    builder.primitive()["extras"] = json!({"accessor": 2});
    let (mut json, _) = edited(&builder, &new_rows([[(5, 1.0)]]));
    json.as_object_mut().unwrap().shift_remove("buffers");
    assert_eq!(json.to_string(), builder.json.to_string());
}

#[test]
fn a_weight_on_a_joint_that_the_skin_lacks_is_a_stray() {
    let mut builder = Builder::bare(2);
    builder.set(0, F32, [0.0, 200.0, 77.0, 0.0], [0.5, 0.5, 0.0, 0.0]);
    let strays = &read(&builder).skins[0].stray_weights;
    let strays = Vec::from_iter(strays.iter().map(|stray| (stray.slot, stray.value)));
    assert_eq!(strays, [(200, 0.5), (77, 0.0)].repeat(3));
    let changes = Changes { cleared_strays: vec![0], ..Changes::default() };
    assert_eq!(edited(&builder, &changes).1.stray_weights, []);
}

#[test]
fn strips_and_fans_become_triangles_and_lines_none() {
    let cases: [(u32, &[u32]); 3] = [(5, &[0, 1, 2, 1, 0, 2]), (6, &[1, 2, 0]), (1, &[])];
    for (mode, corners) in cases {
        let mut builder = Builder::rigid();
        let indices = builder.accessor(U8, &[[0.0], [1.0], [2.0], [0.0], [0.0]]);
        builder.primitive()["indices"] = indices.into();
        builder.primitive()["mode"] = mode.into();
        assert_eq!(read(&builder).skins[0].mesh.as_ref().unwrap().corners, corners);
    }
}

#[test]
fn a_posed_skeleton_under_a_z_up_root_is_still_bound_upright() {
    let mut builder = Builder::bare(2);
    let stand_up = [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2];
    builder.push("nodes", json!({"children": [1], "rotation": stand_up}));
    builder.json["nodes"][1] =
        json!({"children": [2], "translation": [3, 0, 0], "rotation": [0.1, 0, 0, 0.995]});
    builder.json["nodes"][2]["rotation"] = json!([0, 0.6, 0, 0.8]);
    let point = read(&builder).skins[0].points.as_ref().unwrap()[2];
    assert_abs_diff_eq!(point, Position::new(0.0, 0.0, -100.0), epsilon = 1e-9);
}

#[test]
fn each_kind_of_interpolation_is_sampled_in_a_file_with_no_skin() {
    let flat = [0.0; 3];
    let cases: [(&str, &[[f64; 3]], f64); 3] = [
        ("STEP", &[flat, [1.0, 0.0, 0.0]], 0.0),
        ("LINEAR", &[flat, [1.0, 0.0, 0.0]], 50.0),
        ("CUBICSPLINE", &[flat, flat, [1.0, 0.0, 0.0], flat, [1.0, 0.0, 0.0], flat], 75.0),
    ];
    for (interpolation, values, halfway) in cases {
        let mut builder = Builder::bare(1);
        builder.json["skins"] = json!([]);
        builder.json["nodes"][0] = json!({"children": [1]});
        let (input, output) =
            (builder.accessor(F32, &[[0.0], [2.0]]), builder.accessor(F32, values));
        builder.json["animations"] = json!([{
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
        }]);
        let (document, character) = open_bytes(builder.text()).unwrap();
        let poses = document.poses(&character, 3).unwrap().unwrap().poses;
        for (pose, x) in poses.iter().zip([0.0, halfway, 100.0]) {
            assert_abs_diff_eq!(pose.worlds[1], Matrix::new_translation(&(Vector::x() * x)));
        }
    }
}

#[test]
fn damage_is_refused_with_its_cause() {
    let meshopt =
        json!({"buffer": 0, "byteLength": 12, "byteStride": 4, "count": 3, "mode": "ATTRIBUTES"});
    let compressed =
        json!({"buffer": 0, "byteLength": 12, "extensions": {"EXT_meshopt_compression": meshopt}});
    let zeros = json!({"componentType": F32, "count": 15_000_000, "type": "VEC3"});
    let cases = [
        ("/accessors/0/count", json!(4), "accessor 0 reaches beyond"),
        ("/accessors/0/count", json!(u64::MAX), "The limit is 16000000"),
        ("/accessors/0/count", json!(-1), "JSON is not valid"),
        ("/accessors/0", zeros, "far more data"),
        ("/accessors/2/count", json!(2), "differ in count"),
        ("/accessors/2/type", json!("VEC3"), "wrong type"),
        ("/bufferViews/1/byteOffset", json!(u64::MAX), "reaches beyond buffer 0"),
        ("/bufferViews/1/buffer", json!(7), "buffer 7"),
        ("/bufferViews/1", compressed, "meshopt data in buffer view 1 is damaged"),
        (
            "/meshes/0/primitives/0/attributes",
            json!({"POSITION": 0, "JOINTS_0": 1}),
            "not in pairs",
        ),
        ("/skins/0/joints/0", json!(4_000_000_000_u64), "node 4000000000"),
        ("/nodes/0/skin", json!(1), "skin 1"),
        ("/nodes/1", json!({"children": [1]}), "cycle"),
        ("/nodes/1", json!({"translation": [1e308, 0, 0]}), "not a finite number"),
        ("/asset/version", json!("1.0"), "Export it as glTF 2.0"),
    ];
    for (pointer, value, cause) in cases {
        let mut builder = Builder::rigid();
        *builder.json.pointer_mut(pointer).unwrap() = value;
        let message = refusal(builder.text());
        assert!(message.contains(cause), "{pointer}: {message}");
    }
}

#[test]
fn many_skins_on_many_primitives_do_not_multiply_the_work() {
    let mut builder = Builder::bare(1);
    builder.json["meshes"][0]["primitives"] = vec![json!({"attributes": {}}); 2000].into();
    for _ in 0..2000 {
        let skin = builder.push("skins", json!({"joints": []}));
        builder.push("nodes", json!({"mesh": 0, "skin": skin}));
    }
    assert!(refusal(builder.text()).contains("far more data"));
}
