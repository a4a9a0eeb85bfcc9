use std::process::Stdio;

use crate::stored::{self, Cluster, clusters};
use crate::support::*;

/// The arm's joints from the tip down, each with its height, its axis and its bend in degrees.
const BENT_POSE: [(&str, f64, usize, f64); 6] = [
    ("gripper", 2.7, 1, 60.0),
    ("wrist", 2.4, 0, -40.0),
    ("forearm", 1.7, 0, 55.0),
    ("upper_arm", 0.8, 0, 30.0),
    ("turret", 0.3, 1, 35.0),
    ("root", 0.0, 1, 0.0),
];

fn bent(cluster: &Cluster, point: u32, rest: [f64; 3]) -> [f64; 3] {
    let mut posed = [0.0; 3];
    for (index, (joint, ..)) in BENT_POSE.iter().enumerate() {
        let carried =
            BENT_POSE[index..].iter().fold(rest, |mut at, &(_, height, axis, degrees)| {
                let ((sine, cosine), a, b) =
                    (f64::to_radians(degrees).sin_cos(), (axis + 1) % 3, (axis + 2) % 3);
                at[1] -= height;
                (at[a], at[b]) = (at[a] * cosine - at[b] * sine, at[a] * sine + at[b] * cosine);
                at[1] += height;
                at
            });
        (0..3).for_each(|axis| posed[axis] += cluster.weight(point, joint) * carried[axis]);
    }
    posed
}

#[test]
fn pruning_the_arm_meets_the_weight_limit() {
    let desk = Desk::with(fixture("robot_arm.ma"));
    assert_eq!(
        (desk.run("validate in.ma").status, desk.checks("in.ma")),
        (1, vec!["max-influences".to_owned()])
    );
    assert_eq!(desk.run("prune in.ma -o out.ma").status, 0);
    assert_eq!(desk.run("validate out.ma --strict").status, 0);

    let [before, after] = ["in.ma", "out.ma"].map(|name| clusters(&desk.text(name)).remove(0));
    assert_eq!(
        [&before, &after].map(|cluster| cluster.rows.values().map(|row| row.len()).max()),
        [Some(5), Some(4)]
    );
    let worst_sum =
        after.rows.values().map(|row| (row.values().sum::<f64>() - 1.0).abs()).fold(0.0, f64::max);
    let (mut furthest, mut plinth_points) = (0.0_f64, 0);
    for (point, rest) in (0..).zip(stored::points(&desk.text("out.ma"))) {
        let [was, is] = [&before, &after].map(|cluster| bent(cluster, point, rest));
        furthest =
            furthest.max((0..3).map(|axis| (was[axis] - is[axis]).powi(2)).sum::<f64>().sqrt());
        if before.weight(point, "root") > 0.0 {
            assert_eq!([was, is], [rest, rest]);
            plinth_points += 1;
        }
    }
    println!("sums within {worst_sum:e}; moved by {furthest}");
    assert!(worst_sum <= 1e-12 && furthest > 0.0 && furthest < 0.05 && plinth_points == 16);
    assert_eq!(
        stored::without_weights(&desk.text("out.ma")),
        stored::without_weights(&desk.text("in.ma"))
    );
}

#[test]
fn a_transfer_covers_every_mesh_that_has_the_source() {
    let desk = Desk::with(fixture("humanoid.ma"));
    let outcome = desk.json(
        "transfer in.ma -o out.ma --from L_wrist_twist1,L_wrist_twist1, --to L_wrist --percent 50",
    );
    assert_eq!(outcome["skins"].as_array().unwrap().len(), 2);
    for (before, after) in
        clusters(&desk.text("in.ma")).iter().zip(clusters(&desk.text("out.ma"))).take(2)
    {
        for &point in before.rows.keys() {
            let half = before.weight(point, "L_wrist_twist1") / 2.0;
            assert_eq!(
                [after.weight(point, "L_wrist_twist1"), after.weight(point, "L_wrist")],
                [half, before.weight(point, "L_wrist") + half]
            );
        }
    }
}

#[test]
fn vertices_and_a_soft_radius_limit_a_transfer() {
    let desk = Desk::with(fixture("robot_arm.ma"));
    let moved = |extra: &str| {
        desk.json(&format!(
            "transfer in.ma -o out.ma --from root --to turret --vertices 0,9-10 {extra}"
        ));
        let after = clusters(&desk.text("out.ma")).remove(0);
        (0..16).map(|point| after.weight(point, "turret")).collect::<Vec<_>>()
    };
    assert_eq!(
        moved("").iter().enumerate().filter(|each| *each.1 > 0.0).collect::<Vec<_>>(),
        [(0, &1.0), (9, &1.0), (10, &1.0)]
    );
    // Vertex 8 is 0.28 above vertex 0, and vertex 4 is across the plinth.
    let soft = moved("--soft-radius 0.56");
    assert!(soft[0] == 1.0 && (soft[8] - 0.5).abs() < 1e-12 && soft[5] == 0.0, "{soft:?}");
}

#[test]
fn to_parent_passes_over_other_sources() {
    let desk = Desk::with(fixture("robot_arm.ma"));
    desk.json("transfer in.ma -o out.ma --from gripper,wrist,upper_arm --to-parent");
    let after = clusters(&desk.text("out.ma")).remove(0);
    assert_eq!(
        [after.weight(95, "forearm"), after.weight(70, "forearm"), after.weight(40, "turret")],
        [1.0; 3]
    );
    desk.refuses("transfer in.ma -o new.ma --from root --to-parent", "No joint above root");
}

#[test]
fn the_clusters_own_cap_is_reported_or_kept() {
    let desk = Desk::with(fixture("humanoid.ma"));
    let line = "transfer in.ma --dry-run --from pelvis --to head --percent 10";
    let (loose, kept) = (desk.json(line), desk.json(&format!("{line} --keep-cap")));
    assert!(loose["skins"][0]["over_cap"].as_u64() > Some(0));
    assert_eq!(
        (&kept["skins"][0]["over_cap"], &kept["skins"][0]["no_room"]),
        (&0.into(), &loose["skins"][0]["over_cap"])
    );
    assert_eq!(desk.files(), ["in.ma"]);
}

#[test]
fn nurbs_and_lattices_are_edited_when_named_and_each_cv_once() {
    let desk = Desk::with(fixture("nurbs_and_lattice.ma"));
    assert!(desk.run("prune in.ma -o out.ma").out.contains("--all-skins"));
    assert_eq!(desk.text("out.ma"), desk.text("in.ma"));
    assert_eq!(desk.json("prune in.ma --dry-run --mesh sleeve")["changed"], 24);
    desk.json("prune in.ma -o out.ma --all-skins");
    desk.json("transfer out.ma --in-place --all-skins --from joint3 --to joint2,joint4 --distribution distance");
    for (before, after) in clusters(&desk.text("in.ma")).iter().zip(clusters(&desk.text("out.ma")))
    {
        assert!(before.rows.keys().eq(after.rows.keys()));
        assert!(after.rows.values().all(|row| !row.contains_key(&2) && (row.values().sum::<f64>() - 1.0).abs() < 1e-12));
    }
    desk.refuses(
        "transfer in.ma -o new.ma --mesh sleeve --vertices 6 --from joint1 --to joint2",
        "doesn't deform CV 6",
    );
}

#[test]
fn bad_requests_are_refused_and_write_nothing() {
    let desk = Desk::with(locked(&fixture("humanoid.ma"), "L_elbow"));
    for (arguments, words) in [
        (
            "--from L_elbow --to L_wrist",
            "in.ma: L_elbow is locked. Unlock it, or pass --ignore-locks.",
        ),
        ("--from L_elbw --to L_wrist", "Did you mean L_elbow"),
        ("--from neck --to root", "root is not an influence"),
        ("--from L_wrist --to head", "head is not an influence of L_gloveSkin"),
        ("--from neck --to head,neck", "neck is both a source and a target"),
        ("--from neck --to head --percent 101", "from 0 to 100"),
        ("--from neck --to head --value -0.5", "from 0 to 1"),
        ("--from neck --to head --mesh bdy", "Did you mean body"),
        ("--from neck --to head --vertices 0-4000000000", "doesn't deform vertex 4000000000"),
        ("--from L_wrist --to L_wrist_twist1 --vertices 3", "Name one with --mesh"),
    ] {
        desk.refuses(&format!("transfer in.ma -o out.ma {arguments}"), words);
    }
    desk.refuses("prune in.ma -o ./in.ma", "--in-place");
    desk.refuses("prune in.ma", "--output");
    desk.refuses("prune in.ma -o out.ma --min-weight 2", "from 0 to 1");
    desk.refuses("prune in.ma -o missing/out.ma", "out.ma");
    desk.refuses("prune absent.ma -o out.ma", "absent.ma");
    assert_eq!(
        desk.run("transfer in.ma -o out.ma --from L_elbow --to L_wrist --ignore-locks").status,
        0
    );
}

#[test]
fn skin_layers_need_force() {
    let desk = Desk::with(
        fixture("robot_arm.ma")
            + "createNode ngSkinLayerData -n \"layers\"; connectAttr \"armSkin.msg\" \"layers.sc\";",
    );
    desk.refuses("prune in.ma --in-place", "has skin layers");
    assert_eq!(desk.json("prune in.ma --in-place --force")["changed"], 288);
}

#[test]
fn component_numbers_are_refused_after_a_topology_change() {
    let deleted = "createNode deleteComponent -n \"delete1\"; connectAttr \"armSkin.og[0]\" \"delete1.ig\"; connectAttr \"delete1.og\"";
    let desk =
        Desk::with(replaced(&fixture("robot_arm.ma"), "connectAttr \"armSkin.og[0]\"", deleted));
    desk.refuses(
        "transfer in.ma -o out.ma --from root --to turret --vertices 5",
        "changes after armSkin, at delete1",
    );
    assert_eq!(desk.json("transfer in.ma -o out.ma --from root --to turret")["changed"], 16);
}

#[test]
fn rows_that_locks_keep_over_the_cap_give_one_message_and_status_one() {
    let desk = Desk::with(
        BENT_POSE.iter().fold(fixture("robot_arm.ma"), |scene, joint| locked(&scene, joint.0)),
    );
    let ran = desk.run("prune in.ma -o out.ma");
    assert_eq!((ran.status, ran.out.matches("Locked weights block 288 vertices").count()), (1, 1));
    assert_eq!(desk.text("out.ma"), desk.text("in.ma"));
}

#[test]
fn a_read_only_file_or_a_missing_folder_is_refused() {
    let desk = Desk::with(fixture("robot_arm.ma"));
    let mut permissions = desk.path("in.ma").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(desk.path("in.ma"), permissions).unwrap();
    desk.refuses("prune in.ma --in-place", "read-only");
    desk.refuses("prune in.ma -o absent/out.ma", "out.ma: its folder can't be written to");
}

/// A file size limit makes a write fail part of the way through, as a full disk does, or kills
/// the process there.
#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_leaves_the_earlier_output() {
    for (signal, status) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        let desk = Desk::with(fixture("robot_arm.ma"));
        desk.put("out.ma", "earlier");
        let script =
            format!("{signal} ulimit -c 0; ulimit -f 8; exec \"$0\" prune in.ma -o out.ma");
        let mut shell = std::process::Command::new("sh");
        let output = shell
            .current_dir(&desk.0)
            .args(["-c", &script, env!("CARGO_BIN_EXE_skinsmith")])
            .output()
            .unwrap();
        assert_eq!((output.status.code(), desk.text("out.ma")), (status, "earlier".to_owned()));
        assert!(status.is_none() || desk.files() == ["in.ma", "out.ma"]);
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (desk, (reader, writer)) = (Desk::with(fixture("humanoid.ma")), std::io::pipe().unwrap());
    drop(reader);
    let output = desk.command("info in.ma").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
