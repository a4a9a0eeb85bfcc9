//! Several files at once, and names that stand for several nodes.

use std::fs;

use crate::stored::clusters;
use crate::support::*;

fn library() -> Desk {
    let desk = Desk::with("");
    fs::create_dir_all(desk.path("art/robots")).unwrap();
    desk.put("art/arm.ma", fixture("robot_arm.ma"));
    desk.put("art/broken.fbx", "not a file of any kind");
    desk.put("art/robots/arm.ma", fixture("robot_arm.ma"));
    desk.put("art/walk.ma", "createNode joint -n \"hips\";\n");
    desk
}

#[test]
fn a_folder_is_edited_into_another_and_one_bad_file_stops_nothing() {
    let desk = library();
    desk.json("prune art/arm.ma -o alone.ma");
    // The second run must not take the first one's results for inputs.
    for _ in 0..2 {
        let ran = desk.run("prune art -o art/out");
        assert!(ran.status == 1 && ran.error.contains("broken.fbx"), "{}", ran.error);
        let total = ran.out.lines().last().unwrap();
        assert!(
            total.starts_with("Edited 2 files")
                && total.contains("1 failed")
                && total.contains("1 file with no skin")
        );
    }
    assert!(
        ["art/out/arm.ma", "art/out/robots/arm.ma"]
            .iter()
            .all(|it| desk.text(it) == desk.text("alone.ma"))
    );
    assert!(desk.text("art/arm.ma") == fixture("robot_arm.ma"));
}

#[test]
fn a_maya_binary_scene_in_a_folder_is_named_as_passed_over() {
    let desk = library();
    assert_eq!(desk.run("validate art/robots").error, "");
    desk.put("art/robots/leg.MB", "FOR8");
    assert!(desk.run("validate art/robots").error.contains("leg.MB is passed over"));
}

#[test]
fn a_file_that_is_named_twice_is_edited_once_in_place() {
    let desk = library();
    let edit = "--from forearm --to wrist --percent 50";
    desk.json(&format!("transfer art/arm.ma -o alone.ma {edit}"));
    let batch = desk
        .json(&format!("transfer art/arm.ma art/robots/../arm.ma art/robots --in-place {edit}"));
    assert_eq!((&batch["total"]["edited"], &batch["total"]["failed"]), (&2.into(), &0.into()));
    assert!(desk.text("art/arm.ma") == desk.text("alone.ma"));
}

#[test]
fn a_batch_that_would_lose_a_file_is_refused_whole() {
    let desk = library();
    desk.refuses("prune art/arm.ma art/robots/arm.ma -o out", "would both be written");
    desk.refuses("prune art -o art", "over the input");
    desk.refuses("prune art/robots -o out.ma", "names a folder");
    desk.refuses("prune art/broken.fbx art/missing.ma -o out", "missing.ma");
    assert_eq!(desk.json("prune art/robots -o out --dry-run")["total"]["edited"], 1);
    assert!(!desk.path("out").exists());
}

#[test]
fn wildcards_and_three_dots_stand_for_several_nodes() {
    let desk = Desk::with(fixture("humanoid.ma"));
    let changed =
        |line: &str| desk.json(&format!("transfer in.ma --dry-run {line}"))["changed"].take();
    assert_eq!(
        changed("--from ?_elbow --to head --mesh b*"),
        changed("--from L_elbow,R_elbow --to head --mesh body")
    );
    desk.json("transfer in.ma -o out.ma --from L_shoulder... --to L_shoulder --mesh body");
    let [before, after] = ["in.ma", "out.ma"].map(|name| clusters(&desk.text(name)).remove(0));
    let on_wrist =
        |it: &crate::stored::Cluster| it.rows.keys().any(|&at| it.weight(at, "L_wrist") > 0.0);
    assert!(on_wrist(&before) && !on_wrist(&after));
    desk.refuses("transfer in.ma --dry-run --from tail* --to head", "no influence called tail*");
}

#[test]
fn a_comma_in_a_name_follows_a_backslash() {
    let desk = Desk::with(fixture("robot_arm.ma").replace("\"wrist", "\"wrist,left"));
    assert!(desk.json("transfer in.ma --dry-run --from wrist\\,left --to forearm")["changed"] != 0);
}
