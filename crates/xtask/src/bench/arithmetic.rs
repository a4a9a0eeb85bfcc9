//! The core beside numpy, scipy and Blender, on the same arrays.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use skinsmith_core::profile::Profile;
use skinsmith_core::prune::Prune;
use skinsmith_core::rig::Rig;
use skinsmith_core::transfer::{Amount, Distribution, Half, Route, Transfer};
use skinsmith_core::validate::{Group, find_check, validate};
use skinsmith_core::{Character, Edit, InfluenceIndex, Skin};

use super::synthetic::Shape;
use super::{fastest, peers, print_heading, print_ratio};
use crate::fixtures::figure::known;

const POINTS: usize = 1_000_000;
const RUNS: usize = 7;

pub fn run() -> Result<()> {
    let character = Shape::tube(POINTS).figure().character;
    let (skin, profile) = (&character.skins[0], Profile::default());
    let folder = tempfile::tempdir()?;
    save_arrays(skin, folder.path())?;
    let peer = |job: &str, extra: &[String]| -> Result<(f64, f64)> {
        let arguments = [job.to_owned(), folder.path().display().to_string()];
        let result = peers::run_python("arrays.py", arguments.iter().chain(extra))?;
        result["seconds"]
            .as_f64()
            .zip(result["checksum"].as_f64())
            .context("The peer gave no figures.")
    };
    let agree = |ours: f64, theirs: f64| {
        // Weights that tie within 1e-6 may fall either way, and Blender holds floats.
        ensure!(
            (ours - theirs).abs() <= 1e-5 * ours.abs(),
            "The peer's result differs: {theirs} against {ours}."
        );
        Ok(())
    };
    print_heading("The core, on 1,000,000 points with 8 weights each and 200 joints");

    let (ours, pruned) = fastest(RUNS, || {
        let rig = Rig::new(&character, &[0]);
        let tolerances = &profile.tolerances;
        Prune {
            skin,
            rig: &rig,
            points: None,
            max_influences: 4,
            min_weight: 0.0,
            ignore_locks: false,
            tolerances,
        }
        .run()
    });
    let pruned = checksum(&pruned?.edit);
    for (job, name) in
        [("numpy-prune", "numpy"), ("blender-prune", "Blender: Limit Total, Normalize All")]
    {
        let (theirs, sum) = peer(job, &[])?;
        agree(pruned, sum)?;
        print_ratio("Prune to 4", ours, name, theirs);
    }

    for (job, sources) in [
        ("Transfer, 2 joints to 2", vec![100, 101]),
        ("Transfer, 20 joints to 2", (5..200).step_by(10).collect()),
    ] {
        let targets = [98, 103];
        let (ours, moved) = fastest(RUNS, || transfer(&character, &sources, &targets));
        let listed =
            |joints: &[u16]| joints.iter().map(u16::to_string).collect::<Vec<_>>().join(",");
        let (theirs, sum) = peer("numpy-transfer", &[listed(&sources), listed(&targets)])?;
        let moved = moved?;
        agree(checksum(&moved), sum)?;
        print_ratio(
            &format!("{job}, changing {}% of rows", moved.len() * 100 / POINTS),
            ours,
            "numpy",
            theirs,
        );
    }

    let mesh_checks = profile.keeping(|id| find_check(id).is_ok_and(|it| it.group == Group::Mesh));
    let (ours, report) = fastest(RUNS, || validate(&character, &[0], &mesh_checks));
    ensure!(
        report.findings.is_empty() && report.not_checked.is_empty(),
        "The tube should be clean: {:?}",
        report.findings.first().map(|first| &first.message)
    );
    let name = "scipy: symmetry, overlap; Blender: bmesh, non-manifold";
    print_ratio(
        &format!("All {} mesh checks", report.passed.len()),
        ours,
        name,
        peer("mesh-checks", &[])?.0,
    );
    Ok(())
}

fn transfer(character: &Character, sources: &[u16], targets: &[u16]) -> Result<Edit> {
    let influences = |joints: &[u16]| joints.iter().copied().map(InfluenceIndex).collect();
    let routes = [Route { sources: influences(sources), targets: influences(targets) }];
    let request = Transfer {
        skin: &character.skins[0],
        skeleton: &character.skeleton,
        selected: Half { routes: &routes, points: None },
        mirrored: None,
        amount: Amount::Percent(50.0),
        distribution: Distribution::Even,
        cap: None,
        keep_cap: false,
        ignore_locks: false,
    };
    Ok(request.run()?.edit)
}

/// The sum of each changed weight squared, times its influence's number.
fn checksum(edit: &Edit) -> f64 {
    edit.rows()
        .flat_map(|(_, row)| row.entries())
        .map(|(influence, weight)| f64::from(influence.0) * weight * weight)
        .sum()
}

pub fn save_arrays(skin: &Skin, folder: &Path) -> Result<()> {
    let entries = || skin.weights.rows().flat_map(|row| row.entries());
    let coordinates = known(&skin.points).iter().flat_map(|point| [point.x, point.y, point.z]);
    let save = |name: &str, bytes: Vec<u8>| std::fs::write(folder.join(name), bytes);
    save("influences", entries().flat_map(|entry| entry.0.0.to_le_bytes()).collect())?;
    save("values", entries().flat_map(|entry| entry.1.to_le_bytes()).collect())?;
    save("points", coordinates.flat_map(f64::to_le_bytes).collect())?;
    Ok(save(
        "quads",
        known(&skin.mesh).corners.iter().flat_map(|point| point.to_le_bytes()).collect(),
    )?)
}
