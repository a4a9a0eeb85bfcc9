//! Scenes that reference others.

use std::fs;

use serde_json::json;

use crate::support::*;

/// With the rig as `in.ma` and as `rig.ma`, and the model in `folder`.
fn project(folder: &str) -> Desk {
    let desk = Desk::with(fixture("references/rig.ma"));
    fs::create_dir_all(desk.path(folder)).unwrap();
    desk.put("rig.ma", fixture("references/rig.ma"));
    desk.put("shot.ma", fixture("references/shot.ma"));
    desk.put(&format!("{folder}/model.ma"), fixture("references/model.ma"));
    desk
}

fn is_all_checked(desk: &Desk, arguments: &str) -> bool {
    desk.json(&format!("validate {arguments}"))["files"][0]["not_checked"] == json!([])
}

#[test]
fn a_rig_and_its_shot_get_every_check_and_find_the_models_fault() {
    let desk = project(".");
    for file in ["rig.ma", "shot.ma"] {
        assert!(is_all_checked(&desk, file), "{}", desk.run(&format!("validate {file}")).out);
        let checks = desk.checks(file);
        assert!(checks.contains(&"weight-symmetry".into()));
        assert!(!checks.contains(&"degenerate-edges".into()));
    }
    desk.put("model.ma", replaced(&desk.text("model.ma"), "-2 0 0 0 0 0", "0 0 0 0 0 0"));
    for file in ["rig.ma", "shot.ma"] {
        assert!(desk.checks(file).contains(&"degenerate-edges".into()));
    }
}

#[test]
fn a_model_is_found_through_a_reference_path_or_a_variable() {
    let desk = project("library");
    assert!(!is_all_checked(&desk, "shot.ma"));
    assert!(is_all_checked(&desk, "shot.ma --reference-path . --reference-path library"));
    let uses = &desk.json("info in.ma --reference-path library")["uses"];
    assert!(uses[0].as_str().unwrap().replace('\\', "/").ends_with("library/model.ma"), "{uses}");
    assert!(desk.json("info in.ma")["uses"].is_null());
    desk.refuses("info in.ma --reference-path nowhere", "takes a folder");
    desk.refuses("mirror in.ma -o out.ma", "model:bodyShape");
    desk.json("copy in.ma -o out.ma --source shot.ma --reference-path library");

    desk.put("in.ma", replaced(&desk.text("in.ma"), "P:/show//assets/hero", "$MODELS"));
    let mut mirror = desk.command("mirror in.ma -o out.ma");
    assert!(mirror.env("MODELS", desk.path("library")).output().unwrap().status.success());
    assert_eq!(desk.rows("out.ma")[0]["arm_R"], 0.75);
}

#[test]
fn a_referenced_file_is_never_written_to() {
    let desk = project(".");
    desk.refuses("mirror in.ma -o model.ma", "can't be the output");
    for edit in ["mirror", "fix", "prune", "transfer --from hero:arm_L --to-parent"] {
        desk.refuses(&format!("{edit} shot.ma --dry-run"), "rig.ma instead");
    }
    let labels = desk.findings("shot.ma --only joint-labels").remove(0);
    assert!(labels["message"].as_str().unwrap().contains("rig.ma, which this scene references"));
    assert_eq!(desk.text("model.ma"), fixture("references/model.ma"));
}

#[test]
fn an_edit_covers_the_scenes_own_skins_and_names_the_file_of_the_others() {
    let desk = project(".");
    let prop = "file -r -ns \"prop\" -rfn \"propRN\" \"rig.ma\";\nrequires";
    desk.put("in.ma", replaced(&desk.text("in.ma"), "requires", prop));
    let ran = desk.run("prune in.ma -o out.ma --max-influences 1");
    assert!(ran.status == 0 && ran.out.contains("rig.ma. Edit that file"), "{}", ran.out);
    let counts: Vec<usize> = desk.all_rows("out.ma").iter().map(|row| row.len()).collect();
    assert_eq!(counts, [2, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1]);
    desk.refuses("prune in.ma --dry-run --mesh prop:bodyShapeDeformed", "rig.ma instead");
    let reduced = desk.json("reduce in.ma -o out.ma --remove arm_L");
    assert_eq!(reduced["skins"].as_array().unwrap().len(), 1);
    desk.json("fix in.ma --in-place");
    assert_eq!(desk.text("rig.ma"), fixture("references/rig.ma"));
}

#[test]
fn a_backup_loads_and_compares_whatever_became_of_a_referenced_rig() {
    let desk = project(".");
    let prop = "file -r -ns \"prop\" -rfn \"propRN\" \"rig.ma\";\nrequires";
    desk.put("in.ma", replaced(&desk.text("in.ma"), "requires", prop));
    desk.json("save in.ma -o all.skin");
    desk.json("prune rig.ma --in-place --max-influences 1");
    desk.json("prune in.ma -o pruned.ma --max-influences 1");
    desk.json("load pruned.ma --in-place --weights all.skin");
    assert_eq!(desk.all_rows("pruned.ma"), desk.all_rows("in.ma"));

    desk.put("lost.ma", replaced(&desk.text("in.ma"), "\"rig.ma\"", "\"gone.ma\""));
    assert_eq!(desk.run("compare in.ma lost.ma").status, 0);
    desk.put("alone.ma", fixture("references/rig.ma"));
    assert_eq!(desk.run("compare in.ma alone.ma").status, 1);
}

#[test]
fn an_output_folder_gets_the_model_that_its_rig_references_and_no_other() {
    let desk = project("art");
    desk.put("art/rig.ma", fixture("references/rig.ma"));
    desk.put("art/prop.ma", fixture("references/model.ma"));
    desk.json("prune art -o game/out --max-influences 1");
    assert_eq!(desk.text("game/out/model.ma"), fixture("references/model.ma"));
    assert!(!desk.path("game/out/prop.ma").exists());
}

#[test]
#[ignore = "needs the corpus"]
fn real_skins_behind_correctives_and_other_skins_are_mirrored_and_fitted() {
    for rig in ["rigs/correctives.ma", "rigs/stacked_clusters.ma"] {
        let (desk, name) = Desk::with_shared(rig);
        desk.json(&format!("mirror {name} -o in.ma --ignore-locks"));
        assert_eq!(desk.json("mirror in.ma --dry-run --ignore-locks")["changed"], 0);
        desk.json("prune in.ma --in-place --fit --max-influences 1 --ignore-locks");
        assert!(desk.all_rows("in.ma").iter().all(|row| row.len() == 1));
    }
}

#[test]
fn a_model_that_no_longer_has_the_rigs_mesh_fails_a_strict_run() {
    let desk = project(".");
    let line = "validate rig.ma --strict --only weight-sums";
    assert!(
        desk.run(line).status == 0 && !desk.checks("rig.ma").contains(&"history-meshes".into())
    );
    desk.put("model.ma", replaced(&desk.text("model.ma"), "bodyShape", "torsoShape"));
    assert_eq!(desk.run(line).status, 1);
}
