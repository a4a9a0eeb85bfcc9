//! Mirroring characters as they really come: triangulated, off centre, turned and in company.

use crate::stored::clusters;
use crate::support::*;

const SYMMETRY: &str = "--only weight-symmetry";

fn furthest_apart(a: &[Row], b: &[Row]) -> f64 {
    let from = |own: &Row, other: &Row| {
        own.iter().map(|it| (it.1 - other.get(it.0).unwrap_or(&0.0)).abs()).fold(0.0, f64::max)
    };
    a.iter().zip(b).map(|(a, b)| from(a, b).max(from(b, a))).fold(0.0, f64::max)
}

#[test]
fn symmetric_weights_stay_as_they_are() {
    for name in [
        "one-way-diagonals.glb",
        "sculpted-side.fbx",
        "slightly-off-centre.glb",
        "turned.fbx",
        "far-off-centre.fbx",
        "two-characters.fbx",
        "over-its-own-cap.ma",
    ] {
        let desk = Desk::with_faults(&[name]);
        for side in ["left", "right"] {
            let outcome = desk.json(&format!("mirror {name} --dry-run --from {side}"));
            assert!(outcome["changed"] == 0 && outcome["skins"][0]["unmatched"] == 0, "{name}");
        }
        let report = desk.json(&format!("validate {name} {SYMMETRY}"));
        assert!(
            report["files"][0]["passed"].as_array().unwrap().contains(&"weight-symmetry".into())
        );
    }
}

#[test]
fn a_wrecked_hand_is_found_and_restored_wherever_the_character_stands() {
    for name in ["far-off-centre.fbx", "turned.fbx", "sculpted-side.fbx"] {
        let desk = Desk::with_faults(&[name]);
        desk.json(&format!("transfer {name} -o wrecked.fbx --from hand.R --to head"));
        let findings = desk.findings(&format!("wrecked.fbx {SYMMETRY}"));
        assert!(findings[0]["message"].as_str().unwrap().contains("100% of the shape compared"));
        desk.json("mirror wrecked.fbx -o out.fbx");
        assert!(furthest_apart(&desk.rows("out.fbx"), &desk.rows(name)) < 1e-6, "{name}");
    }
}

#[test]
fn a_forced_plane_replaces_the_characters_own() {
    let desk = Desk::with_faults(&["far-off-centre.fbx", "sculpted-side.fbx"]);
    desk.refuses(
        "mirror far-off-centre.fbx --dry-run --plane yz",
        "does not lie between the left and right joints of Body",
    );
    desk.refuses("mirror sculpted-side.fbx --dry-run --plane xy", "does not lie between");
    desk.refuses("mirror sculpted-side.fbx --dry-run --plane zz", "yz, xy or xz");
    assert_eq!(desk.json("mirror sculpted-side.fbx --dry-run --plane YZ")["changed"], 0);
}

#[test]
fn a_cap_cuts_both_sides() {
    let desk = Desk::with_faults(&["over-its-own-cap.ma"]);
    desk.json("mirror over-its-own-cap.ma -o out.ma --max-influences 3");
    assert!(desk.rows("out.ma").iter().all(|row| row.len() <= 3));
    assert!(desk.checks("out.ma --only weight-symmetry,weight-sums").is_empty());
}

#[test]
fn blend_weights_are_checked_and_mirrored() {
    let desk = Desk::with_faults(&["blend-weights.ma"]);
    let findings = desk.findings(&format!("blend-weights.ma {SYMMETRY}"));
    assert!(findings[0]["message"].as_str().unwrap().contains("blend weights"));
    for edit in ["mirror", "fix --only weight-symmetry"] {
        assert_eq!(desk.json(&format!("{edit} blend-weights.ma -o out.ma"))["changed"], 1);
        assert!(desk.checks(&format!("out.ma {SYMMETRY}")).is_empty());
    }
}

#[test]
fn a_shape_with_no_partner_is_not_checked() {
    let desk = Desk::with(fixture("humanoid.ma"));
    let scene = desk.text("in.ma") + "setAttr \"R_gloveShapeOrig.pt[3]\" -type \"float3\" 0 60 0;";
    desk.put("out.ma", scene);
    let report = desk.json(&format!("validate out.ma {SYMMETRY}"))["files"][0].take();
    assert!(report["not_checked"][0]["reason"].as_str().unwrap().contains("% was compared"));
    assert!(!report["passed"].as_array().unwrap().contains(&"weight-symmetry".into()));
}

#[test]
fn a_vrm_faces_as_its_specification_says() {
    let desk = Desk::with_faults(&["vrm0.vrm"]);
    let report = desk.json("validate vrm0.vrm --only facing");
    assert!(report["files"][0]["passed"].as_array().unwrap().contains(&"facing".into()));
}

#[test]
#[ignore = "needs the corpus"]
fn a_thigh_takes_no_weight_from_an_arm() {
    let (desk, name) = Desk::with_shared("corpus/fbx/ozz_arnaud.fbx");
    desk.json(&format!("mirror {name} -o out.fbx"));
    assert!(desk.rows("out.fbx")[2346].keys().all(|joint| !joint.contains("Arm")));
    assert!(furthest_apart(&desk.rows("out.fbx"), &desk.rows(&name)) < 0.25);
}

#[test]
#[ignore = "needs the corpus"]
fn rigid_shells_that_touch_keep_their_own_joints() {
    let (desk, name) = Desk::with_shared("corpus/ma/nlol_rig_unreal.ma");
    desk.json(&format!("mirror {name} -o out.ma"));
    let body =
        clusters(&desk.text("out.ma")).into_iter().find(|it| it.name == "puppet_skinCluster");
    let body = body.unwrap();
    assert!((592..=596).all(|point| body.weight(point, "spine_04") == 1.0));
}

#[test]
#[ignore = "needs the corpus and Blender"]
fn numpy_finds_every_mirrored_character_symmetric() {
    // The penguin was bound in mid-stride, so its body is not symmetric.
    let paths = SHARED_CHARACTERS.into_iter().filter(|path| !path.contains("Penguin"));
    let desks: Vec<_> = paths.map(Desk::with_shared).collect();
    let mirrored = desks.iter().map(|(desk, name)| {
        desk.json(&format!("mirror {name} --in-place"));
        desk.path(name)
    });
    let (python, result) =
        (std::env::var_os("SKINSMITH_PEER_PYTHON").unwrap(), desks[0].0.path("result"));
    let mut command = std::process::Command::new(python);
    command.arg(repository().join("tests/peers/symmetry.py")).arg(&result).args(mirrored);
    assert!(command.output().unwrap().status.success());
    let results: Vec<Row> = serde_json::from_slice(&std::fs::read(result).unwrap()).unwrap();
    for ((_, name), result) in desks.iter().zip(results) {
        assert!(
            result["compared"] > 0.85 * result["vertices"] && result["worst"] < 1e-3,
            "{name}: {result:?}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_character_mirrors_and_twice_is_once() {
    for path in SHARED_CHARACTERS {
        let (desk, name) = Desk::with_shared(path);
        for side in ["left", "right"] {
            desk.json(&format!("mirror {name} -o once-{name} --from {side}"));
            let again = desk.json(&format!("mirror once-{name} --dry-run --from {side}"));
            assert_eq!(again["changed"], 0, "{name}");
            assert_eq!(desk.checks(&format!("once-{name} {SYMMETRY}")), [""; 0], "{name}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn vertices_that_meet_by_chance_in_a_straightened_pose_keep_their_weights() {
    let (desk, name) = Desk::with_shared("corpus/gltf/Penguin/penguin.gltf");
    assert_ne!(desk.json(&format!("mirror {name} -o out.gltf"))["changed"], 0);
    for (before, after) in desk.rows(&name).iter().zip(desk.rows("out.gltf")) {
        let change = |(joint, weight): (_, &f64)| (after.get(joint).unwrap_or(&0.0) - weight).abs();
        assert!(before.iter().map(change).all(|it| it < 0.2), "{before:?} became {after:?}");
    }
}
