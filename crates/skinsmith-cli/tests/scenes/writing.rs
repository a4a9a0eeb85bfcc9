//! What we write opens, and nothing else is overwritten.

use std::fs;

use crate::stored::{self, clusters};
use crate::support::*;

fn base() -> String {
    fixture("faults/base.ma")
}

/// The scene with a statement added to the skin cluster, after its weights.
fn with_statement(statement: &str) -> String {
    replaced(&base(), "\tsetAttr \".pm[0]\"", &format!("\t{statement}\n\tsetAttr \".pm[0]\""))
}

/// The embedded tube as `hero.gltf`, with its buffer in `data.bin`.
fn put_gltf(desk: &Desk, folder: &str) {
    use base64::Engine;
    let mut gltf: serde_json::Value =
        serde_json::from_str(&fixture("formats/tube_embedded.gltf")).unwrap();
    let uri = std::mem::replace(&mut gltf["buffers"][0]["uri"], "data.bin".into());
    let digits = uri.as_str().unwrap().split_once(',').unwrap().1;
    fs::create_dir_all(desk.path(folder)).unwrap();
    desk.put(
        &format!("{folder}/data.bin"),
        base64::prelude::BASE64_STANDARD.decode(digits).unwrap(),
    );
    desk.put(&format!("{folder}/hero.gltf"), gltf.to_string());
}

/// tests/peers.rs has Blender itself open this file.
#[test]
fn a_compressed_fbx_array_holds_no_empty_stored_block() {
    const EMPTY_BLOCK: [u8; 4] = [0, 0, 0xff, 0xff];
    let desk = Desk::with_faults(&["deflated.fbx"]);
    assert!(desk.json("prune deflated.fbx -o out.fbx --max-influences 2")["changed"] != 0);
    let bytes = fs::read(desk.path("out.fbx")).unwrap();
    let number = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let mut compressed = 0;
    for start in 0..bytes.len() {
        // After an array's name and type come its count, its encoding and its length.
        let is_array = [b"Indexesi", b"Weightsd"].iter().any(|it| bytes[start..].starts_with(*it));
        if is_array && number(start + 12) == 1 {
            let stream = &bytes[start + 20..][..number(start + 16)];
            assert!(!stream.windows(4).any(|window| window == EMPTY_BLOCK));
            compressed += 1;
        }
    }
    assert!(compressed > 0);
}

#[test]
fn fbx_weights_on_vertices_that_the_mesh_lacks_are_kept() {
    let desk = Desk::with("");
    let tube = fixture("formats/tube_7500_ascii.fbx");
    desk.put("in.fbx", tube.replacen("a: 0,1,2,3,", "a: 2000000000,1,2,3,", 1));
    desk.json("prune in.fbx -o out.fbx --max-influences 1");
    let text = desk.text("out.fbx");
    assert!(text.contains("2000000000") && !text.contains("a: 2000000000,1,2,3,"));
}

/// Maya packs only a range of points. For one point it names the slots, or gives only a size.
#[track_caller]
fn assert_spelt_as_maya_would(scene: &str) {
    for statement in scene.split(';').filter(|statement| statement.contains("\".wl[")) {
        let [_, plug, values] = statement.split('"').collect::<Vec<_>>()[..] else { panic!() };
        let (is_range, is_packed) =
            (plug.split(']').next().unwrap().contains(':'), plug.ends_with(".w"));
        assert_eq!(is_range, is_packed && !values.trim().is_empty(), "{statement}");
    }
}

#[test]
fn a_lone_row_is_spelt_as_maya_would() {
    let desk = Desk::with(fixture("faults/lone-last-row.ma"));
    assert_eq!(desk.json("prune in.ma -o out.ma")["changed"], 126);
    assert_spelt_as_maya_would(&desk.text("out.ma"));
    let after = clusters(&desk.text("out.ma")).remove(0);
    assert!(after.rows.len() == 126 && after.rows.values().all(|row| *row == after.rows[&0]));

    // Rows 0 and 8 stand alone, beside rows with no weight.
    let (rows, gaps) = ("2 0 0.5 5 0.5\n", "0\n");
    let scene = base().replacen(rows, gaps, 1);
    let (head, tail) = scene.rsplit_once(rows).unwrap();
    desk.put("in.ma", [head, gaps, tail].concat());
    assert_eq!(desk.json("transfer in.ma -o out.ma --from root --to L_b")["changed"], 7);
    assert_spelt_as_maya_would(&desk.text("out.ma"));
    let after = clusters(&desk.text("out.ma")).remove(0);
    assert_eq!([after.weight(0, "L_b"), after.weight(8, "L_b")], [0.5; 2]);
}

fn block<'a>(scene: &'a str, joint: &str) -> &'a str {
    scene.split("createNode ").find(|it| it.starts_with(&format!("joint -n \"{joint}\""))).unwrap()
}

#[test]
fn a_fix_leaves_a_locked_label_alone_and_says_so() {
    let scene = fixture("faults/locked-label.ma");
    let long = replaced(&scene, "-l on \".typ\"", "-lock true \".type\"");
    for scene in [scene, long] {
        let desk = Desk::with(&scene);
        let ran = desk.run("fix in.ma -o out.ma");
        assert!(ran.out.contains("locked attributes in the label of L_a"), "{}", ran.out);
        assert!(!ran.out.contains("--ignore-locks"), "{}", ran.out);
        let after = desk.text("out.ma");
        assert_eq!(block(&after, "L_a"), block(&scene, "L_a"));
        assert!(block(&after, "L_b").contains("\".typ\" 18"));
        assert!(desk.checks("out.ma").iter().all(|check| desk.checks("in.ma").contains(check)));
    }
}

#[test]
fn a_locked_weight_is_not_set_and_stays_locked() {
    for lock in ["setAttr -l on \".wl[2].w[0]\";", "setAttr -l on \".wl[2].w[0]\" 0.5;"] {
        let desk = Desk::with(with_statement(lock));
        desk.refuses(
            "transfer in.ma -o out.ma --from root --to L_b --ignore-locks",
            "A locked attribute holds a weight of vertex 2",
        );
        desk.json("transfer in.ma -o out.ma --from root --to L_b --vertices 0-1,3-8");
        let after = desk.text("out.ma");
        let last = after.split(';').rfind(|statement| statement.contains("\".wl[")).unwrap();
        assert_eq!(last.trim(), "setAttr -l on \".wl[2].w[0]\"");
        assert_eq!(stored::without_weights(&after), stored::without_weights(&base()));

        let ran = desk.run("fix in.ma -o out.ma --only max-influences --max-influences 1");
        assert!(ran.status == 1 && ran.out.contains("locked attributes"), "{}", ran.out);
        let rows = clusters(&desk.text("out.ma")).remove(0).rows;
        assert!(rows.iter().all(|(&point, row)| row.len() == if point == 2 { 2 } else { 1 }));
    }
}

#[cfg(unix)]
#[test]
fn a_gltf_written_through_a_link_keeps_its_buffer_beside_it() {
    let desk = Desk::with("");
    put_gltf(&desk, "source");
    fs::create_dir(desk.path("published")).unwrap();
    std::os::unix::fs::symlink("published/v2.gltf", desk.path("latest.gltf")).unwrap();
    for (line, cap) in [("source/hero.gltf -o latest.gltf", 2), ("latest.gltf --in-place", 1)] {
        desk.json(&format!("prune {line} --max-influences {cap}"));
        assert!(desk.path("latest.gltf").is_symlink());
        assert_eq!(desk.files(), ["in.ma", "latest.gltf", "published", "source"]);
        for name in ["latest.gltf", "published/v2.gltf"] {
            assert_eq!(desk.rows(name).iter().map(Row::len).max(), Some(cap));
        }
    }
}

#[test]
fn a_file_that_changed_since_it_was_read_is_not_overwritten() {
    use skinsmith_core::{Changes, Data};
    let desk = Desk::with(base());
    put_gltf(&desk, ".");
    type Save = fn(&mut Vec<u8>);
    let saves: [(_, _, Save); 4] = [
        ("in.ma", "in.ma", |bytes| bytes.push(b'\n')),
        ("in.ma", "in.ma", |bytes| _ = bytes.pop()),
        ("in.ma", "in.ma", |bytes| *bytes.last_mut().unwrap() ^= 1),
        ("hero.gltf", "data.bin", |bytes| *bytes.last_mut().unwrap() ^= 1),
    ];
    for (file, changed, save) in saves {
        let path = desk.path(file);
        let (document, character) = skinsmith_io::Document::open(&path, Data::WEIGHTS).unwrap();
        let mut newer = fs::read(desk.path(changed)).unwrap();
        save(&mut newer);
        desk.put(changed, &newer);
        let error = document.write(&character, &Changes::default(), &path).unwrap_err();
        assert!(error.to_string().contains("changed since it was read"), "{error}");
        assert_eq!(fs::read(desk.path(changed)).unwrap(), newer);
        assert_eq!(desk.files(), ["data.bin", "hero.gltf", "in.ma"]);
    }
}

#[test]
fn an_edit_that_cannot_be_measured_leaves_no_file() {
    let desk = Desk::with(base());
    desk.put("arm.ma", fixture("robot_arm.ma").replace("root", "pedestal"));
    desk.refuses("prune in.ma -o out.ma --max-influences 1 --poses arm.ma", "can't be used");
    desk.refuses("prune in.ma -o -", "standard output");
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_leaves_the_file_as_it_was_or_wholly_edited() {
    let desk = Desk::with(fixture("humanoid.ma"));
    desk.json("prune in.ma -o out.ma --max-influences 1");
    let (before, after) = (desk.text("in.ma"), desk.text("out.ma"));
    let mut caps_in_kilobytes = (3..).map(|step| 1000 << step).take(12);
    let succeeds = |cap: u32| {
        let line =
            format!("ulimit -c 0 -v {cap}; \"$0\" prune in.ma --in-place --max-influences 1");
        let mut shell = std::process::Command::new("bash");
        shell.current_dir(&desk.0).args(["-c", &line, env!("CARGO_BIN_EXE_skinsmith")]);
        let is_done = shell.output().unwrap().status.success();
        assert!(desk.text("in.ma") == *if is_done { &after } else { &before }, "under {cap} kB");
        is_done
    };
    assert!(caps_in_kilobytes.position(succeeds).unwrap() > 0);
}

#[test]
fn no_other_input_of_the_command_is_overwritten() {
    let desk = Desk::with(fixture("humanoid.ma"));
    put_gltf(&desk, ".");
    desk.put("poses.ma", fixture("humanoid.ma"));
    desk.put("studio.toml", "version = 1");
    desk.put("show.toml", "version = 1\nextends = 'studio.toml'");
    fs::hard_link(desk.path("poses.ma"), desk.path("alias.ma")).unwrap();
    for line in [
        "prune in.ma --poses poses.ma -o poses.ma",
        "prune in.ma --poses poses.ma -o alias.ma",
        "prune in.ma --profile show.toml -o show.toml",
        "mirror in.ma --profile show.toml -o studio.toml",
        "fix in.ma --profile show.toml -o ./studio.toml",
        "prune hero.gltf -o data.bin",
        "prune in.ma --poses hero.gltf -o data.bin",
    ] {
        desk.refuses(line, "this command reads it");
    }
}

#[test]
fn an_fbx_connection_that_shares_its_line_is_not_removed() {
    let desk = Desk::with("");
    let (fbx, link) = (fixture("faults/two-bind-spaces.fbx"), "\tC: \"OO\",2010,2002");
    let line = "reduce in.fbx -o out.fbx --max-joints 1";
    for odd in [format!("\tC: \"OO\",101,100{link}"), format!("{link}\tC\n: \"OO\",101,100")] {
        desk.put("in.fbx", replaced(&fbx, link, &odd));
        desk.refuses(line, "can't be edited safely");
    }
    desk.put("in.fbx", replaced(&fbx, link, &format!("\t;Model::a, Cluster::b\n{link} ; a: b")));
    desk.json(line);
}

#[test]
fn a_joint_whose_lock_is_damaged_is_not_bound() {
    let spare =
        |lock| format!("{}createNode joint -n \"spare\";\n\tsetAttr \".liw\" {lock};\n", base());
    Desk::with(spare("no")).json("influences in.ma -o out.ma --add spare");
    Desk::with(spare("\"x\"")).refuses("influences in.ma -o out.ma --add spare", "not a number");
}

#[test]
fn a_joint_that_shares_its_name_with_the_cluster_is_not_bound() {
    let desk =
        Desk::with(base().replacen("createNode", "createNode joint -n \"skin\";\ncreateNode", 1));
    desk.refuses("influences in.ma -o out.ma --add skin", "two nodes are called");
}

#[test]
fn a_name_of_another_format_is_refused() {
    let desk = Desk::with(base());
    put_gltf(&desk, ".");
    for line in ["in.ma -o a.mb", "in.ma -o a.FBX", "in.ma -o a.blend", "hero.gltf -o a.glb"] {
        desk.refuses(&format!("prune {line}"), "doesn't convert between formats");
    }
    for name in ["OUT.MA", "out.ma.new", "out"] {
        assert_eq!(desk.run(&format!("prune in.ma -o {name}")).status, 0);
    }
}

#[test]
fn a_refused_gltf_leaves_no_buffer_behind() {
    let desk = Desk::with("");
    put_gltf(&desk, "source");
    desk.put("out.gltf", "");
    let mut permissions = fs::metadata(desk.path("out.gltf")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(desk.path("out.gltf"), permissions).unwrap();
    desk.refuses("prune source/hero.gltf -o out.gltf --max-influences 1", "read-only");
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_whose_report_is_lost_does_not_exit_with_two() {
    let desk = Desk::with(fixture("robot_arm.ma"));
    for (flags, status, files) in [("--dry-run", 2, 1), ("-o out.ma", 1, 2)] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let ran = desk.command(&format!("prune in.ma {flags}")).stdout(full).output().unwrap();
        assert_eq!((ran.status.code(), desk.files().len()), (Some(status), files));
    }
}
