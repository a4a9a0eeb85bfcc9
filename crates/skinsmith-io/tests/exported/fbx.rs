//! What is particular to FBX.

use std::fs;
use std::path::PathBuf;

use approx::assert_abs_diff_eq;
use skinsmith_core::{Changes, Character, PointIndex, Position, UpAxis};
use tempfile::TempDir;

use crate::support::{assert_round_trip, fixture, new_rows, open, open_bytes, refusal};

const ASCII: &str = "tube_7500_ascii.fbx";

/// The ASCII tube with the first `from` replaced.
fn altered(from: &str, to: &str) -> String {
    let text = fs::read_to_string(fixture(ASCII)).unwrap();
    assert!(text.contains(from), "{from}");
    text.replacen(from, to, 1)
}

fn read(text: String) -> Character {
    open_bytes(text).unwrap().1
}

fn saved(text: String) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tube.fbx");
    fs::write(&path, text).unwrap();
    (folder, path)
}

#[test]
fn only_the_arrays_of_changed_clusters_differ() {
    let (_folder, output) = saved(String::new());
    let row = open(&fixture(ASCII)).1.skins[0].weights.clone();
    let mut row: Vec<_> = row.row(PointIndex(0)).entries().map(|(at, w)| (at.0, w)).collect();
    (row[0].1, row[1].1) = (row[1].1, row[0].1);
    assert_round_trip(&fixture(ASCII), &output, &new_rows([row]), 0.0);
    let [before, after] = [fixture(ASCII), output].map(|path| fs::read_to_string(path).unwrap());
    let kept: Vec<&str> = after.lines().collect();
    let lost: Vec<&str> = before.lines().filter(|line| !kept.contains(line)).collect();
    assert!(lost.len() == 2 && lost.iter().all(|line| line.starts_with("\t\t\ta: 0.")), "{lost:?}");
}

#[test]
fn clusters_gain_and_lose_their_arrays() {
    let (_folder, output) = saved(String::new());
    for name in [ASCII, "tube_7400_binary.fbx", "tube_7500_binary.fbx"] {
        assert_round_trip(&fixture(name), &output, &new_rows([[(6, 1.0)]; 104]), 0.0);
        let bytes = fs::read(&output).unwrap();
        assert_eq!(memchr::memmem::find_iter(&bytes, b"Indexes").count(), 2, "{name}");
    }
}

#[test]
fn a_strict_parser_accepts_an_edited_binary_file_down_to_its_footer() {
    use fbxcel::tree::any::AnyTree;
    let (_folder, output) = saved(String::new());
    for name in ["tube_7400_binary.fbx", "tube_7500_binary.fbx"] {
        for rows in 1..20 {
            assert_round_trip(&fixture(name), &output, &new_rows(vec![[(6, 1.0)]; rows]), 0.0);
            let bytes = fs::read(&output).unwrap();
            let Ok(AnyTree::V7400(_, _, footer)) =
                AnyTree::from_seekable_reader(std::io::Cursor::new(&bytes))
            else {
                panic!("{name} with {rows} new rows")
            };
            let (body, tail) = bytes.split_at(bytes.len() - 140);
            assert!(fs::read(fixture(name)).unwrap().ends_with(tail));
            // Autodesk's exporters write 5 to 20 zeros before the tail. fbxcel reads up to 19.
            let zeros = body.iter().rev().take_while(|&&byte| byte == 0).count();
            assert!((5..=20).contains(&zeros) && footer.is_ok() == (zeros < 20), "{zeros}");
            let length = |path| fs::metadata(path).unwrap().len();
            assert_eq!(length(&output) % 16, length(&fixture(name)) % 16);
        }
    }
}

#[test]
fn braces_in_names_and_comments_do_not_mislead_the_writer() {
    let text =
        altered("Model::bone1", "Model::} Deformer: {;").replace("Objects:", "; \" {\nObjects:");
    let (_folder, path) = saved(text);
    let after = assert_round_trip(&path, &path, &new_rows([[(1, 1.0)]]), 0.0);
    assert_eq!(after.skeleton.joints[1].name, "} Deformer: {;");
}

#[test]
fn the_files_unit_axis_and_locks_are_honoured() {
    let metres = read(altered("\"Number\", \"\", 1\n", "\"Number\", \"\", 100\n"));
    assert_abs_diff_eq!(metres.centimetres_per_unit, 100.0, epsilon = 1e-9);
    let point = metres.skins[0].points.as_ref().unwrap()[0];
    assert_abs_diff_eq!(point, Position::new(0.0, 0.0, 400.0), epsilon = 1e-9);
    assert_abs_diff_eq!(
        metres.skeleton.joints[1].world.clone().unwrap().m24,
        1000.0,
        epsilon = 1e-9
    );

    let axis = |name: &str, number: u8| format!("\"{name}\", \"int\", \"Integer\", \"\", {number}");
    let z_up = altered(&axis("UpAxis", 1), &axis("UpAxis", 2));
    let z_up = z_up.replace(&axis("FrontAxis", 2), &axis("FrontAxis", 1));
    assert_eq!(read(z_up).up_axis, Ok(UpAxis::Z));

    let lock = "P: \"lockInfluenceWeights\", \"Bool\", \"\", \"A+U\",1\nP: \"RotationActive\"";
    let influences = &read(altered("P: \"RotationActive\"", lock)).skins[0].influences;
    assert!(influences[0].locked && !influences[1].locked);
}

/// The link from the first bone to the tube's first cluster.
const FIRST_BONE_LINK: &str = "C: \"OO\", 1000, 1017";

#[test]
fn a_cluster_with_no_bone_holds_stray_weights_that_can_be_cleared() {
    let (_folder, path) = saved(altered(FIRST_BONE_LINK, ""));
    let skin = &open(&path).1.skins[0];
    assert_eq!((skin.influences.len(), skin.stray_weights.len()), (6, 104));
    let changes = Changes { cleared_strays: vec![0], ..Changes::default() };
    assert_eq!(assert_round_trip(&path, &path, &changes, 0.0).skins[0].stray_weights, []);
}

#[test]
fn a_skin_on_two_meshes_is_not_edited_behind_ones_back() {
    let link = format!("{FIRST_BONE_LINK}\nC: \"OO\", 1016, 1025");
    let (_folder, path) = saved(altered(FIRST_BONE_LINK, &link));
    let (document, character) = open(&path);
    let error = document.write(&character, &new_rows([[(0, 1.0)]]), &path).unwrap_err();
    assert!(error.to_string().contains("shares its weights"), "{error}");
}

#[test]
fn a_weight_on_a_vertex_that_the_mesh_lacks_is_reported() {
    let character = read(altered("a: 0,1,2,3,", "a: 2000000000,1,2,3,"));
    assert_eq!(character.skins[0].renumbered_by.as_deref(), Some("tube"));
    assert!(character.unread[0].1.to_string().contains("vertex 2000000000"));
}

#[test]
fn a_weight_that_is_not_a_number_survives_an_edit_to_its_cluster() {
    let (_folder, path) = saved(altered("Weights: *8 {\n\t\t\ta: 1,1", "Weights: *8 {\na: 1,nan"));
    let (document, character) = open(&path);
    let mut changes = new_rows([[(1, 1.0)]]);
    changes.weights[0].0 = 1;
    document.write(&character, &changes, &path).unwrap();
    assert!(open(&path).1.skins[1].weights.row(PointIndex(1)).values[0].is_nan());
}

#[test]
fn damage_is_refused_with_its_cause() {
    let cases = [
        ("Vertices: *312 {\n\t\t\ta: 0,", "Vertices: *312 {\na: nan,", "vertex 0 of tube"),
        ("Transform: *16 {\n\t\t\ta: 1,", "Transform: *16 {\na: inf,", "not a finite number"),
        ("a: 0,1,9,", "a: 0,1,999,", "wrong count, index or value"),
        ("C: \"OO\", 1000, 0", "C: \"OO\", 1000, 1004", "cyclic"),
        ("\"Number\", \"\", 1\n", "\"Number\", \"\", 0\n", "UnitScaleFactor"),
    ];
    for (from, to, cause) in cases {
        let message = refusal(altered(from, to));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_array_that_claims_gigabytes_is_refused() {
    let mut bytes = fs::read(fixture("tube_7500_binary.fbx")).unwrap();
    let count = memchr::memmem::find(&bytes, b"Verticesd").unwrap() + 9;
    bytes[count..count + 4].copy_from_slice(&400_000_000_u32.to_le_bytes());
    assert!(refusal(bytes).contains("more memory"));
}

#[test]
fn a_file_that_ends_just_before_its_connections_is_refused() {
    for (name, header) in [(ASCII, 0), ("tube_7400_binary.fbx", 13)] {
        let bytes = fs::read(fixture(name)).unwrap();
        let end = memchr::memmem::find(&bytes, b"Connections").unwrap() - header;
        assert!(refusal(&bytes[..end]).contains("export the file again"), "{name}");
    }
}

#[test]
fn a_wrong_offset_that_ufbx_overlooks_stops_an_edit() {
    let mut bytes = fs::read(fixture("tube_7400_binary.fbx")).unwrap();
    let end_offset = memchr::memmem::rfind(&bytes, b"KeyVer").unwrap() - 13;
    bytes[end_offset..end_offset + 4].fill(0);
    let (_folder, output) = saved(String::new());
    let (document, character) = open_bytes(bytes).unwrap();
    let error = document.write(&character, &new_rows([[(6, 1.0)]]), &output).unwrap_err();
    assert!(error.to_string().contains("can't be edited safely"), "{error}");
    assert_ne!(error.path, output, "the fault is the input's");
}

#[test]
fn lines_that_end_in_a_bare_return_are_not_read_as_an_empty_scene() {
    let text = fs::read_to_string(fixture(ASCII)).unwrap();
    assert!(refusal(text.replace('\n', "\r")).contains("no line feeds"));
}
