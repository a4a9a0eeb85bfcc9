//! Scenes that other people saved. They lie in ../shared/corpus, beside the checkout.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use skinsmith_core::rig::{Rig, sided_name};
use skinsmith_core::{Data, Joint, Label, Side, names};
use skinsmith_io::Document;

use crate::repairs::{assert_fix_closes_the_loop, labels, unlabelled};
use crate::stored::{self, clusters};
use crate::support::*;

fn corpus() -> PathBuf {
    repository().join("../shared/corpus")
}

fn manifest() -> Vec<Vec<String>> {
    let text = fs::read_to_string(corpus().join("MANIFEST.tsv")).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

fn scenes() -> Vec<(Vec<String>, Desk)> {
    let rows: Vec<_> = manifest().into_iter().filter(|row| row[0].starts_with("ma/")).collect();
    assert_eq!(rows.len(), 18);
    rows.into_iter()
        .map(|row| (row.clone(), Desk::with(fs::read(corpus().join(&row[0])).unwrap())))
        .collect()
}

#[test]
#[ignore = "needs the corpus"]
fn every_scene_has_the_manifests_counts() {
    for (row, desk) in scenes() {
        let skins = desk.json("info in.ma")["skins"].as_array().unwrap().clone();
        let numbers = |key: &'static str| skins.iter().map(move |skin| skin[key].as_u64().unwrap());
        let influences: BTreeSet<String> = skins
            .iter()
            .flat_map(|skin| skin["influences"].as_array().unwrap())
            .map(|each| each["name"].to_string())
            .collect();
        let counts = [
            numbers("points").sum(),
            influences.len() as u64,
            numbers("max_influences").max().unwrap(),
        ];
        assert_eq!(counts.map(|count| count.to_string()), row[7..10], "{}", row[0]);

        let over: u64 = skins
            .iter()
            .flat_map(|skin| skin["points_by_influence_count"].as_array().unwrap().iter().skip(5))
            .map(|count| count.as_u64().unwrap())
            .sum();
        // The manifest also counts vertex 1116 there, whose other 16 weights are -7e-32.
        let over = over + u64::from(row[0].ends_with("omtk_rig_example01.ma"));
        assert!(
            row[11].contains(&format!("skinClusters={};", skins.len()))
                && row[11].contains(&format!("over 4 influences={over} ")),
            "{}",
            row[0]
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_scene_is_pruned_and_read_back_right() {
    for (row, desk) in scenes() {
        let line = "prune in.ma -o out.ma --max-influences 2 --all-skins --ignore-locks";
        if row[0].ends_with("omtk_tongue.ma") {
            desk.refuses(line, "skin layers");
        }
        desk.json(&format!("{line} --force"));
        let (old, new) = (desk.text("in.ma"), desk.text("out.ma"));
        assert!(stored::without_weights(&old) == stored::without_weights(&new), "{}", row[0]);
        for (before, after) in clusters(&old).iter().zip(clusters(&new)) {
            assert!(before.rows.keys().eq(after.rows.keys()));
            for (was, is) in before.rows.values().zip(after.rows.values()) {
                if was.len() <= 2 && (was.values().sum::<f64>() - 1.0).abs() <= 1e-5 {
                    assert_eq!(was, is);
                    continue;
                }
                let kept: f64 = is.keys().map(|slot| was[slot]).sum();
                assert!(
                    is.len() <= 2
                        && is
                            .iter()
                            .all(|(slot, weight)| (weight - was[slot] / kept).abs() < 1e-15),
                    "{}",
                    row[0]
                );
                // Only an equal left and right pair may be passed over for a lighter weight.
                let lightest = is.keys().map(|slot| was[slot]).fold(1.0, f64::min);
                let has_equal = |slot: &u32| {
                    was.iter()
                        .any(|(other, weight)| other != slot && (weight - was[slot]).abs() <= 1e-6)
                };
                assert!(
                    was.keys().all(|slot| is.contains_key(slot)
                        || was[slot] <= lightest + 1e-6
                        || has_equal(slot)),
                    "{}: {was:?} {is:?}",
                    row[0]
                );
            }
        }
        desk.json("prune out.ma -o again.ma --max-influences 2 --all-skins --ignore-locks");
        assert!(desk.text("again.ma") == new, "{}", row[0]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_scene_takes_a_transfer_and_one_of_nothing_leaves_it_identical() {
    let mut transferred = 0;
    for (row, desk) in scenes() {
        let old = desk.text("in.ma");
        let Some((index, before)) =
            clusters(&old).into_iter().enumerate().find(|each| each.1.joints.len() > 1)
        else {
            desk.json("prune in.ma -o out.ma");
            assert!(desk.text("out.ma") == old);
            continue;
        };
        let source = &before.joints[before.rows.values().next().unwrap().keys().next().unwrap()];
        let target = before.joints.values().find(|joint| *joint != source).unwrap();
        let line = format!(
            "transfer in.ma -o out.ma --cluster {} --from {source} --to {target} --force --ignore-locks",
            before.name
        );
        desk.json(&format!("{line} --percent 0"));
        assert!(desk.text("out.ma") == old, "{}", row[0]);

        desk.json(&format!("{line} --percent 25"));
        let new = desk.text("out.ma");
        assert!(
            new != old && stored::without_weights(&old) == stored::without_weights(&new),
            "{}",
            row[0]
        );
        let after = clusters(&new).remove(index);
        for (&point, joint) in before
            .rows
            .keys()
            .flat_map(|point| before.joints.values().map(move |joint| (point, joint)))
        {
            let quarter = before.weight(point, source) / 4.0;
            let change = if joint == source {
                -quarter
            } else if joint == target {
                quarter
            } else {
                0.0
            };
            assert!(
                (after.weight(point, joint) - before.weight(point, joint) - change).abs() < 1e-12,
                "{} {point}",
                row[0]
            );
        }
        transferred += 1;
    }
    // The other two have one influence in each cluster.
    assert_eq!(transferred, 16);
}

/// Its pairs by node number, read off the hierarchy. It is bound sideways, along Z.
const CESIUM_PAIRS: [[u32; 2]; 7] = [[13, 16], [14, 17], [15, 18], [3, 7], [4, 8], [5, 9], [6, 10]];

fn full_characters() -> Vec<PathBuf> {
    manifest()
        .into_iter()
        .filter(|row| row[11].contains("full character"))
        .map(|row| corpus().join(&row[0]))
        .collect()
}

#[test]
#[ignore = "needs the corpus"]
fn fix_closes_the_loop_on_every_full_character() {
    for path in full_characters().into_iter().chain([corpus().join("ma/omtk_face.ma")]) {
        let desk = Desk::with("");
        let is_own = |file: &PathBuf| {
            *file == path || path.extension().is_some_and(|extension| extension == "gltf")
        };
        for file in fs::read_dir(path.parent().unwrap())
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(is_own)
        {
            desk.put(file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
        let name = path.file_name().unwrap().to_str().unwrap();
        println!("{name}: {:?}", assert_fix_closes_the_loop(&desk, name, ""));
        if name == "nlol_rig_unreal.ma" {
            stored::assert_same_rows(
                &clusters(&desk.text("once.ma"))[0],
                &clusters(&desk.text(name))[0],
                0.0,
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn automatic_labels_pair_each_of_greydudes_joints_with_its_twin() {
    let desk =
        Desk::with(unlabelled(&fs::read_to_string(corpus().join("ma/meta_greydude.ma")).unwrap()));
    assert_fix_closes_the_loop(&desk, "in.ma", "");
    let labels = labels(&desk, "once.ma");
    let lefts: Vec<_> = labels.iter().filter(|joint| joint.0.starts_with("b_l_")).collect();
    let twins = lefts.iter().filter_map(|left| {
        Some((left, labels.iter().find(|joint| joint.0 == left.0.replace("b_l_", "b_r_"))?))
    });
    let paired = twins.inspect(|(left, right)| {
        assert_eq!(
            Some(left.1.replace("Left ", "Right ")),
            left.1.starts_with("Left ").then(|| right.1.clone())
        )
    });
    assert!(paired.count() >= 28);
}

#[test]
#[ignore = "needs the corpus"]
fn pairing_is_right_on_every_humanoid_with_and_without_names() {
    let others = ["gltf/vrm0_sphere.vrm", "ma/omtk_face.ma"].map(|name| corpus().join(name));
    for path in full_characters().into_iter().chain(others) {
        let mut character = Document::open(&path, Data::empty()).unwrap().1;
        let side_and_key = |joint: &Joint| {
            // Arnaud's left hand is misspelt, and CesiumMan's joints have only numbers.
            let name = names::bare(&joint.path)
                .replace("Lefthand", "LeftHand")
                .replace("RingPinky", "Pinky");
            let cesium = CESIUM_PAIRS.iter().find_map(|pair| {
                let side = pair.iter().position(|number| name == format!("node{number}"))?;
                Some(format!("{}_{}", ["L", "R"][side], pair[0]))
            });
            sided_name(&cesium.unwrap_or(name))
                .map(|sided| (sided.side, sided.key, joint.path.matches('|').count()))
        };
        let named: Vec<_> = character.skeleton.joints.iter().map(side_and_key).collect();
        // The penguin is no humanoid, and was bound in mid-stride: only its names show its sides.
        let needs_names = path.ends_with("penguin.gltf");
        for is_renamed in [false, !needs_names] {
            for (index, joint) in
                character.skeleton.joints.iter_mut().enumerate().filter(|_| is_renamed)
            {
                (joint.path, joint.label) = (format!("|joint{}", index + 1), Label::default());
            }
            let rig = Rig::new(&character, &[]);
            let (mut right, mut wrong) = (0, Vec::new());
            for joint in rig.covered().filter(|&joint| rig.rest(joint).is_some()) {
                let twin = named[joint.get()].as_ref().and_then(|(side, key, depth)| {
                    rig.related().find(|other| {
                        named[other.get()] == Some((side.opposite().unwrap(), key.clone(), *depth))
                    })
                });
                let found = rig.mirror(joint).filter(|_| rig.side(joint) != Side::Center);
                // With no names, left is +X, and a VRM 0 character faces backwards.
                let is_turned = is_renamed && path.ends_with("vrm0_sphere.vrm");
                let side = named[joint.get()].as_ref().map(|each| each.0);
                if found == twin
                    && twin.is_none_or(|_| (Some(rig.side(joint)) == side) != is_turned)
                {
                    right += usize::from(twin.is_some());
                } else {
                    wrong.push((
                        &character.skeleton[joint].name,
                        found.map(|found| &character.skeleton[found].name),
                    ));
                }
            }
            println!(
                "{}: renamed {is_renamed}, {} pairs right, wrong: {wrong:?}",
                path.display(),
                right / 2
            );
            assert!(wrong.is_empty() && right > 0);
        }
    }
}
