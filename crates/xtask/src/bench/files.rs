//! The command on FBX and glTF beside gltfpack, Blender and Khronos's validator, as whole processes.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use skinsmith_figures::export::fbx::{self, Encoding};
use skinsmith_figures::export::gltf;

use super::subdivide::dense_humanoid;
use super::{fastest, peers, print_heading, print_ratio};

const POINTS: usize = 200_000;
const OUR_RUNS: usize = 15;
const PEER_RUNS: usize = 3;

pub fn run() -> Result<()> {
    let skinsmith = build_command()?;
    let figure = dense_humanoid(POINTS);
    let (character, clip) = (&figure.character, figure.clip());
    let folder = tempfile::tempdir()?;
    let [glb, fbx] = ["in.glb", "in.fbx"].map(|name| folder.path().join(name));
    std::fs::write(&glb, gltf::export(character, &clip)?.glb())?;
    std::fs::write(&fbx, fbx::export(character, &clip, Encoding::Binary7400)?)?;
    let points: usize = character.skins.iter().map(|skin| skin.weights.len()).sum();
    let script = |name: &str| crate::root().join("tests/peers").join(name);
    print_heading(&format!("The whole command, on an animated humanoid of {points} vertices"));

    for (job, input) in [("Prune a .glb to 4", &glb), ("Prune a binary .fbx to 4", &fbx)] {
        let output =
            folder.path().join("out").with_extension(input.extension().unwrap_or_default());
        let mut ours = Command::new(&skinsmith);
        ours.arg("prune").arg(input).arg("-o").arg(&output);
        let ours = seconds(OUR_RUNS, &mut ours, 0)?;
        // The input is over the cap, as the next job shows, so this proves that there was work.
        seconds(1, Command::new(&skinsmith).arg("validate").arg(&output), 0)?;
        if input == &glb {
            let mut gltfpack = Command::new("gltfpack");
            gltfpack.arg("-noq").arg("-i").arg(input).arg("-o").arg(&output);
            print_ratio(job, ours, "gltfpack -noq", seconds(OUR_RUNS, &mut gltfpack, 0)?);
        }
        let mut blender = Command::new(peers::python()?);
        blender.arg(script("blender_files.py")).args(["prune", "4"]).args([input, &output]);
        let theirs = seconds(PEER_RUNS, &mut blender, 0)?;
        print_ratio(job, ours, "Blender: import, limit, normalise, export", theirs);
    }

    let small = crate::root().join("fixtures/humanoid.glb");
    for (job, input, status) in [("Validate a .glb", &glb, 1), ("Validate humanoid.glb", &small, 0)]
    {
        let ours = seconds(OUR_RUNS, Command::new(&skinsmith).arg("validate").arg(input), status)?;
        let mut khronos = Command::new("node");
        let theirs = seconds(OUR_RUNS, khronos.arg(script("khronos.cjs")).arg(input), 0)?;
        print_ratio(job, ours, "Khronos's gltf-validator", theirs);
    }
    Ok(())
}

/// The release build of `skinsmith`, which lands beside this program's own.
pub fn build_command() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--quiet", "--bin", "skinsmith"]);
    crate::run(cargo.current_dir(crate::root()))?;
    let name = Path::new("skinsmith").with_extension(std::env::consts::EXE_EXTENSION);
    Ok(std::env::current_exe()?.with_file_name(name))
}

/// The shortest run of a program that must end with this exit status.
pub fn seconds(runs: usize, command: &mut Command, expected: i32) -> Result<f64> {
    let (time, status) = fastest(runs, || command.stdout(Stdio::null()).status());
    let status = status?;
    ensure!(status.code() == Some(expected), "{command:?} ended with {status}.");
    Ok(time)
}
