//! The damage report, the fit and the heat map.

use std::fs;

use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::support::*;

const PRUNE: &str = "prune in.ma --max-influences 2";

/// The humanoid as `in.ma`, beside its FBX and glTF exports.
fn humanoid(change: impl Fn(&str) -> String) -> Desk {
    let desk = Desk::with(change(&fixture("humanoid.ma")));
    for name in ["humanoid.fbx", "humanoid.glb", "formats/tube.glb"] {
        desk.put(
            name.trim_start_matches("formats/"),
            fs::read(repository().join("fixtures").join(name)).unwrap(),
        );
    }
    desk
}

fn without_animation(scene: &str) -> String {
    let is_keyed = |line: &&str| {
        line.starts_with("connectAttr") && line.contains(".o\" ") && !line.contains("Shape")
    };
    scene.lines().filter(|line| !is_keyed(line)).flat_map(|line| [line, "\n"]).collect()
}

/// The body's worst move, RMS move and worst step.
fn figures(outcome: &Value, report: &str) -> [f64; 3] {
    let damage = &outcome["skins"][0][report];
    [&damage["worst"]["distance"], &damage["rms"], &damage["worst_step"]["distance"]]
        .map(|it| it.as_f64().unwrap())
}

#[test]
fn every_format_and_every_source_of_poses_gives_the_same_figures_in_its_own_unit() {
    let expected = figures(&humanoid(str::to_owned).json(&format!("{PRUNE} --dry-run")), "damage");
    let desk = humanoid(without_animation);
    for (arguments, unit, centimetres) in [
        ("humanoid.fbx", "cm", 1.0),
        ("humanoid.glb", "m", 100.0),
        ("in.ma --poses humanoid.fbx", "cm", 1.0),
        ("in.ma --poses humanoid.glb", "cm", 1.0),
    ] {
        let outcome = desk.json(&format!("prune {arguments} --max-influences 2 --dry-run"));
        assert_eq!([&outcome["unit"], &outcome["poses"]["kind"]], [unit, "animation"]);
        let found = figures(&outcome, "damage");
        // glTF repeats the vertices on UV seams, so its RMS is over other points.
        for figure in if arguments == "humanoid.glb" { &[0, 2][..] } else { &[0, 1, 2] } {
            assert_relative_eq!(
                found[*figure] * centimetres,
                expected[*figure],
                max_relative = 1e-4
            );
        }
    }
}

#[test]
fn without_animation_a_symmetric_range_of_motion_is_used_and_named() {
    let desk = humanoid(without_animation);
    let outcome = desk.json(&format!("{PRUNE} --dry-run"));
    let [left, right] =
        [1, 2].map(|glove| outcome["skins"][glove]["damage"]["rms"].as_f64().unwrap());
    assert!(left > 0.01 && (left - right).abs() < 1e-6, "{left} {right}");
    assert!(
        desk.run(&format!("{PRUNE} --dry-run"))
            .out
            .contains("12 poses from the built-in range of motion")
    );
    assert_eq!(desk.json(&format!("{PRUNE} --dry-run --no-damage"))["poses"], Value::Null);
}

#[test]
fn a_fit_to_a_one_sided_clip_does_less_damage_and_leaves_nothing_to_find() {
    let desk = humanoid(str::to_owned);
    let plain = desk.json(&format!("{PRUNE} --dry-run"));
    assert_eq!(plain["skins"][2]["damage"]["selection"], json!([]), "the right hand holds still");
    let fitted = desk.json(&format!("{PRUNE} --fit -o out.ma"));
    assert_eq!(fitted["skins"][0]["plain_damage"], plain["skins"][0]["damage"]);
    for (fitted, plain) in figures(&fitted, "damage").into_iter().zip(figures(&plain, "damage")) {
        assert!(fitted < plain / 1.5, "{fitted} {plain}");
    }
    assert_eq!(desk.checks("out.ma --max-influences 2"), [""; 0]);
    assert_eq!(desk.json("prune out.ma --max-influences 2 --fit --dry-run")["changed"], 0);
}

#[test]
fn a_skin_that_is_not_linear_is_said_to_be_measured_as_if_it_were() {
    let desk = humanoid(|scene| format!("{scene}setAttr \"bodySkin.skm\" 1;\n"));
    let text = desk.run(&format!("{PRUNE} --dry-run")).out;
    assert_eq!(text.matches("The figures assume linear skinning.").count(), 1, "{text}");
}

#[test]
fn points_that_history_builds_are_pruned_unmeasured_and_never_fitted() {
    let cube = "createNode polyCube -n \"cube\";\nconnectAttr \"cube.out\" \"bodyShapeOrig.i\";\n";
    let desk = humanoid(|scene| format!("{scene}{cube}"));
    desk.refuses(&format!("{PRUNE} --fit -o out.ma"), "bodyShape can't be fitted, because cube");
    let outcome = desk.json(&format!("{PRUNE} -o out.ma"));
    let [body, glove] = [0, 1].map(|skin| &outcome["skins"][skin]);
    assert!(body["not_measured"].as_str().unwrap().contains("cube") && body["damage"].is_null());
    assert!(body["changed"].as_u64() > Some(0) && glove["damage"].is_object());
}

#[test]
fn poses_that_cannot_be_used_are_refused() {
    let desk = humanoid(str::to_owned);
    desk.put("still.ma", without_animation(&desk.text("in.ma")));
    for (file, words) in [
        ("missing.fbx", "missing.fbx"),
        ("still.ma", "still.ma has no animated joints"),
        ("tube.glb", "The poses of tube.glb can't be used: it has no joint named like"),
    ] {
        desk.refuses(&format!("{PRUNE} -o out.ma --fit --poses {file}"), words);
    }
}

#[test]
fn the_heat_map_shows_both_prunes_and_keeps_names_as_text() {
    let desk = humanoid(|scene| replaced(scene, "bodyShape", "<script>body"));
    let page = desk.run(&format!("{PRUNE} --fit -o out.ma --format html")).out;
    let pictures: Vec<&str> =
        page.split("data:image/png").skip(1).map(|it| it.split('"').next().unwrap()).collect();
    assert!(pictures.len() == 4 && pictures[0] != pictures[2]);
    assert!(page.contains("script&#62;body") && !page.contains("<script"));
    assert!(page.trim_end().ends_with("</html>") && desk.path("out.ma").exists());
}
