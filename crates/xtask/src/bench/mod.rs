//! Benchmarks. docs/performance.md has the method and the current figures.

mod arithmetic;
mod arrays;
mod files;
mod fit;
mod garments;
mod memory;
mod peers;
mod scaling;
mod subdivide;
mod synthetic;

use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub enum Suite {
    /// The whole command on FBX and glTF beside gltfpack, Blender and Khronos's validator
    Files,
    /// The core's prune, transfer and mesh checks beside numpy, scipy and Blender
    Core,
    /// The fitted prune's error beside the plain one's, on the corpus
    Fit,
    /// The same without the frames and poses that `fit` scores, for choosing the fit's constants
    FitTuning,
    /// Reduce's error beside that of handing the lightest joints to their parents, on the corpus
    Reduce,
    /// The same without the frames and poses that `reduce` scores
    ReduceTuning,
    /// What the fit, reduce and the damage report cost
    FitSpeed,
    /// A copy's error beside closest point's and weight inpainting's, on the corpus
    Copy,
    /// Copy and smooth on 200,000 vertices, beside libigl with scipy, and Blender
    CopySpeed,
    /// Every operation in the core and on each format, from 1,000 to 1,000,000 points
    Sizes,
    /// Every operation on scenes of awkward shapes, each at two sizes
    Shapes,
    /// The Maya commands and their Python functions, on the stand-in
    Maya,
    /// The same on the scenes of awkward shapes
    MayaShapes,
}

pub fn run(suites: &[Suite], only: &[String]) -> Result<()> {
    if cfg!(debug_assertions) {
        // `cargo xtask` builds without optimisation, which suits every task but this one.
        let mut again = Command::new(env!("CARGO"));
        again
            .args(["run", "--release", "--quiet", "--bin", "xtask", "--"])
            .args(std::env::args_os().skip(1));
        ensure!(again.current_dir(crate::root()).status()?.success(), "The benchmark failed.");
        return Ok(());
    }
    for suite in if suites.is_empty() { Suite::value_variants() } else { suites } {
        match suite {
            Suite::Core => arithmetic::run()?,
            Suite::Fit => fit::quality::print(fit::Trial::Scoring)?,
            Suite::Reduce => fit::reduce::print(fit::Trial::Scoring)?,
            Suite::FitTuning => fit::quality::print(fit::Trial::Tuning)?,
            Suite::ReduceTuning => fit::reduce::print(fit::Trial::Tuning)?,
            Suite::FitSpeed => fit::speed::run()?,
            Suite::Copy => garments::run("copy_quality.py", "Error in thousandths of the height")?,
            Suite::CopySpeed => garments::run("copy_speed.py", "The whole command")?,
            Suite::Sizes => scaling::sizes(only)?,
            Suite::Shapes => scaling::shapes(only)?,
            Suite::MayaShapes => scaling::shapes_in_maya(only)?,
            Suite::Maya => crate::plugin::stand_in::bench()?,
            Suite::Files => files::run()?,
        }
    }
    Ok(())
}

/// Short jobs repeat for this long, or one slow spell of the machine would cover all their runs.
const LEAST_SPAN: Duration = Duration::from_millis(500);

/// The shortest of `runs` runs or more, in seconds, and the last result. Freeing it is not timed.
fn fastest<T>(runs: usize, mut work: impl FnMut() -> T) -> (f64, T) {
    let (began, mut best, mut done) = (Instant::now(), f64::INFINITY, 0);
    loop {
        let start = Instant::now();
        let result = black_box(work());
        (best, done) = (best.min(start.elapsed().as_secs_f64()), done + 1);
        if done >= runs && began.elapsed() >= LEAST_SPAN {
            return (best, result);
        }
    }
}

fn print_heading(title: &str) {
    println!(
        "\n## {title}\n\n| Job | skinsmith | Peer | Peer's time | Ratio |\n|---|--:|---|--:|--:|"
    );
}

/// A row under [`print_heading`]. Times are in seconds.
fn print_ratio(job: &str, ours: f64, peer: &str, theirs: f64) {
    println!(
        "| {job} | {:.1} ms | {peer} | {:.1} ms | {:.1}x |",
        ours * 1e3,
        theirs * 1e3,
        theirs / ours
    );
}
