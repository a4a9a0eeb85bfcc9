//! An FBX file's dual quaternion blend weights and constraints.

use std::fs;
use std::path::Path;

use skinsmith_core::{Changes, Method, PointIndex};
use skinsmith_figures::export::fbx::{Encoding, export};
use skinsmith_figures::humanoid;

use crate::support::{assert_round_trip, fixture, new_rows, open, open_bytes};

fn ascii_tube() -> String {
    fs::read_to_string(fixture("tube_7500_ascii.fbx")).unwrap()
}

fn with_shares(changed: &[(u32, f64)]) -> Changes {
    let changed = changed.iter().map(|&(point, share)| (PointIndex(point), share)).collect();
    Changes { blend_weights: vec![(0, changed)], ..new_rows([[(1, 1.0)]]) }
}

/// Edits the weights and the blend weights together, in place.
pub fn assert_shares_change(path: &Path) {
    let mut expected = open(path).1.skins.remove(0).blend_weights;
    (expected[1], expected[7]) = (0.0, 0.3);
    let after = assert_round_trip(path, path, &with_shares(&[(1, 0.0), (7, 0.3)]), 0.0);
    assert_eq!(
        (after.skins[0].method, &after.skins[0].blend_weights),
        (Method::Blended, &expected)
    );
}

#[test]
fn blend_weights_are_read_and_written_in_text() {
    let arrays = "\"Blend\"\n\t\tIndexes: *3 {\n\t\t\ta: 1,2,500\n\t\t}\n\
                  \t\tBlendWeights: *3 {\n\t\t\ta: 1,0.5,0.75\n\t\t}";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tube.fbx");
    fs::write(&path, ascii_tube().replace("\"Linear\"", arrays)).unwrap();
    let shares = open(&path).1.skins.remove(0).blend_weights;
    assert_eq!((shares.len(), &shares[..4]), (104, &[0.0, 1.0, 0.5, 0.0][..]));
    assert_shares_change(&path);
    // The mesh has no vertex 500.
    assert!(fs::read_to_string(&path).unwrap().contains("a: 1,2,7,500\n"));
    assert!(open_bytes(ascii_tube()).unwrap().1.skins[0].blend_weights.is_empty());
}

#[test]
fn blend_weights_are_read_and_written_in_binary() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tube.fbx");
    let mut character = humanoid::trousers().character;
    let skin = &mut character.skins[0];
    skin.blend_weights = (0..skin.weights.len()).map(|point| (point % 3) as f64 / 2.0).collect();
    for encoding in [Encoding::Binary7400, Encoding::Binary7500] {
        fs::write(&path, export(&character, &[], encoding).unwrap()).unwrap();
        assert_eq!(open(&path).1.skins[0].blend_weights, character.skins[0].blend_weights);
        assert_shares_change(&path);
        fbxcel::tree::any::AnyTree::from_seekable_reader(fs::File::open(&path).unwrap()).unwrap();
    }
}

#[test]
fn a_joint_that_a_constraint_follows_drives_nodes() {
    let constraint = "\tConstraint: 77, \"Constraint::follow\", \"Parent-Child\" {\n\
                      \t\tType: \"Parent-Child\"\n\t}\n\tModel:";
    let links = "\tC: \"OP\",1002,77, \"Source (Parent)\"\n\
                 \tC: \"OP\",1008,77, \"Constrained object (Child)\"\n\tC:";
    let drivers = |text: String| {
        let joints = open_bytes(text).unwrap().1.skeleton.joints.into_iter();
        joints.filter(|joint| joint.drives_nodes).map(|joint| joint.name).collect::<Vec<_>>()
    };
    assert!(drivers(ascii_tube()).is_empty());
    let text = ascii_tube().replacen("\tModel:", constraint, 1).replacen("\tC:", links, 1);
    assert_eq!(drivers(text), ["bone1"]);
}

#[test]
fn indexes_whose_heading_is_broken_over_two_lines_are_not_written_around() {
    let text = ascii_tube().replace("Indexes: *", "Indexes: *\n");
    let (document, character) = open_bytes(text).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let written = document.write(&character, &new_rows([[(1, 1.0)]]), &folder.path().join("a.fbx"));
    assert!(written.unwrap_err().to_string().contains("laid out"));
}
