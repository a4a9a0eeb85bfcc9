//! How every operation's time and memory grow with its input.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use skinsmith_commands::{
    self as commands, FrameRange, Host, HostError, MirrorOptions, PruneOptions, TransferOptions,
};
use skinsmith_core::{Changes, Character, Poses, Vector};

use super::files::build_command;
use super::synthetic::{Layout, Shape};
use super::{fastest, memory, peers, print_heading, print_ratio};
use crate::export::{fbx, gltf};
use crate::fixtures::figure::Figure;
use crate::fixtures::maya_ascii::{self, Year};

const RUNS: usize = 3;
/// The core alone, and the command on each format.
const INTERFACES: [&str; 4] = ["core", "ma", "fbx", "glb"];

struct Operation {
    name: &'static str,
    /// After the file. `OUT` stands for the output.
    arguments: &'static str,
    in_core: fn(&mut InMemory) -> Result<()>,
}

const OPERATIONS: [Operation; 7] = [
    Operation { name: "info", arguments: "", in_core: |host| done(commands::info(host)) },
    Operation {
        name: "transfer",
        arguments: "-o OUT --from joint4,joint14,joint24,joint34 --to-parent",
        in_core: |host| {
            let sources = ["joint4", "joint14", "joint24", "joint34"].map(str::to_owned).to_vec();
            done(commands::transfer(
                host,
                &TransferOptions { sources, to_parent: true, ..Default::default() },
            ))
        },
    },
    Operation {
        name: "prune",
        arguments: "-o OUT",
        in_core: |host| done(commands::prune(host, &Default::default())),
    },
    Operation {
        name: "prune --fit",
        arguments: "-o OUT",
        in_core: |host| {
            done(commands::prune(host, &PruneOptions { fit: true, ..Default::default() }))
        },
    },
    Operation {
        name: "validate",
        arguments: "--format json",
        in_core: |host| done(commands::validate(host, &Default::default())),
    },
    Operation {
        name: "mirror",
        arguments: "-o OUT --keep-unpaired",
        in_core: |host| {
            done(commands::mirror(
                host,
                &MirrorOptions { keep_unpaired: true, ..Default::default() },
            ))
        },
    },
    Operation {
        name: "fix",
        arguments: "-o OUT",
        in_core: |host| done(commands::fix(host, &Default::default())),
    },
];

fn done<T>(outcome: Result<T, commands::Error>) -> Result<()> {
    Ok(outcome.map(|outcome| drop(std::hint::black_box(outcome)))?)
}

/// A host with nothing to read or write.
struct InMemory(Option<Character>);

impl Host for InMemory {
    fn outline(&mut self) -> Result<Character, HostError> {
        Ok(self.0.take().ok_or("the character was taken")?)
    }

    fn poses(
        &mut self,
        _: &Character,
        _: Option<FrameRange>,
        _: usize,
    ) -> Result<Option<Poses>, HostError> {
        Ok(None)
    }

    fn apply(&mut self, _: &Character, _: &Changes) -> Result<(), HostError> {
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    bytes: f64,
}

impl Operation {
    fn cost_in_core(&self, character: &Character) -> Result<Cost> {
        let mut hosts: Vec<InMemory> =
            (0..RUNS).map(|_| InMemory(Some(character.clone()))).collect();
        let (seconds, result) =
            fastest(RUNS, || (self.in_core)(&mut hosts.pop().unwrap_or(InMemory(None))));
        let bytes =
            memory::of_work(|| drop((self.in_core)(&mut InMemory(Some(character.clone())))));
        result.map(|()| Cost { seconds, bytes })
    }

    fn cost_on_file(&self, skinsmith: &Path, input: &Path) -> Result<Cost> {
        let output =
            input.with_file_name("out").with_extension(input.extension().unwrap_or_default());
        let mut command = Command::new(skinsmith);
        command.args(self.name.split(' ')).arg(input).stdout(Stdio::null());
        for word in self.arguments.split_whitespace() {
            command.arg(if word == "OUT" { output.as_os_str() } else { word.as_ref() });
        }
        let (seconds, status) = fastest(RUNS, || command.status());
        ensure!(matches!(status?.code(), Some(0 | 1)), "{command:?} failed.");
        Ok(Cost { seconds, bytes: memory::of_process(&command)? })
    }
}

fn tube(points: usize) -> Shape {
    Shape { is_sided: true, ..Shape::tube(points) }
}

fn save(figure: &Figure, folder: &Path, extension: &str) -> Result<PathBuf> {
    let content = match extension {
        "ma" => maya_ascii::scene(figure, "in.ma", Year(2024))?.into_bytes(),
        "fbx" => fbx::export(&figure.character, &figure.clip(), fbx::Encoding::Binary7500)?,
        _ => gltf::export(&figure.character, &figure.clip())?.glb(),
    };
    let path = folder.join("in").with_extension(extension);
    std::fs::write(&path, content)?;
    Ok(path)
}

/// The cell for an operation at its last size: its cost, and its growth since the size before.
fn growth(costs: &[Cost]) -> String {
    let (before, last) = (costs[costs.len() - 2], costs[costs.len() - 1]);
    format!(
        "{:.0} MB | {:.1}x | {:.1}x",
        last.bytes / 1e6,
        last.seconds / before.seconds,
        last.bytes / before.bytes
    )
}

fn print_row(labels: &[&str], costs: &[Cost]) {
    let times: Vec<String> =
        costs.iter().map(|cost| format!("{:.1}", cost.seconds * 1e3)).collect();
    println!("| {} | {} | {} |", labels.join(" | "), times.join(" | "), growth(costs));
}

/// A row for each operation on each interface, with a time for each figure. The last figure's
/// files are left in `folder`.
fn print_rows(
    labels: &[&str],
    figures: impl IntoIterator<Item = Figure>,
    skinsmith: &Path,
    folder: &Path,
) -> Result<()> {
    let mut costs = vec![vec![Vec::new(); INTERFACES.len()]; OPERATIONS.len()];
    for figure in figures {
        for (column, interface) in INTERFACES.into_iter().enumerate() {
            let input =
                (interface != "core").then(|| save(&figure, folder, interface)).transpose()?;
            for (operation, costs) in OPERATIONS.iter().zip(&mut costs) {
                costs[column].push(match &input {
                    Some(input) => operation.cost_on_file(skinsmith, input)?,
                    None => operation.cost_in_core(&figure.character)?,
                });
            }
        }
    }
    for (operation, costs) in OPERATIONS.iter().zip(&costs) {
        for (interface, costs) in INTERFACES.into_iter().zip(costs) {
            print_row(&[labels, &[operation.name, interface]].concat(), costs);
        }
    }
    Ok(())
}

pub fn sizes() -> Result<()> {
    let (skinsmith, folder) = (build_command()?, tempfile::tempdir()?);
    println!("\n## Every operation, by the number of points\n");
    println!(
        "| Operation | On | ms at 1,000 | 100,000 | 1,000,000 | Peak there | Time grew | Memory grew |\n|---|---|--:|--:|--:|--:|--:|--:|"
    );
    let figures = [1_000, 100_000, 1_000_000].into_iter().map(|points| tube(points).figure());
    print_rows(&[], figures, &skinsmith, folder.path())?;

    let scene = folder.path().join("in.ma");
    let (size, prune) =
        (scene.metadata()?.len() as f64, OPERATIONS[2].cost_on_file(&skinsmith, &scene)?);
    let python = peers::run_python("split_numbers.py", [&scene])?["seconds"]
        .as_f64()
        .context("The peer gave no time.")?;
    print_heading(&format!("A .ma of 1,000,000 points and {:.0} MB", size / 1e6));
    let job = format!("Prune, with a peak of {:.1} times the file's size", prune.bytes / size);
    print_ratio(&job, prune.seconds, "Python: split and float() its numbers", python);
    Ok(())
}

/// A small character whose joints are keyed on so many frames.
fn animated(frames: usize) -> Figure {
    let (mut figure, mut random) = (tube(1_000).figure(), fastrand::Rng::with_seed(1));
    let mut keys = |_| (0..frames).map(|_| Vector::from_fn(|_, _| random.f64() * 20.0)).collect();
    figure.keys = figure.character.skeleton.indices().map(|joint| (joint, keys(joint))).collect();
    figure
}

pub fn shapes() -> Result<()> {
    /// Each is given 1, and then 10.
    type Family = (&'static str, fn(usize) -> Figure);
    const FAMILIES: [Family; 8] = [
        ("1,000,000 rows of 2", |scale| {
            Shape { weights_per_row: 2, ..tube(100_000 * scale) }.figure()
        }),
        ("300,000 rows of 30", |scale| {
            Shape { weights_per_row: 30, ..tube(30_000 * scale) }.figure()
        }),
        ("1,000 joints, 200,000 points", |scale| {
            Shape { joints: 100 * scale, ..tube(20_000 * scale) }.figure()
        }),
        ("500 meshes of 400", |scale| {
            Shape { layout: Layout::Pieces(400), ..tube(20_000 * scale) }.figure()
        }),
        ("1,000,000 shuffled", |scale| {
            Shape { layout: Layout::Shuffled, ..tube(100_000 * scale) }.figure()
        }),
        ("A fan of 100,000", |scale| {
            Shape { layout: Layout::Fan, ..tube(10_000 * scale) }.figure()
        }),
        ("1,000,000 at one position", |scale| {
            Shape { layout: Layout::Collapsed, ..tube(100_000 * scale) }.figure()
        }),
        ("200 MB of animation", |scale| animated(1_400 * scale)),
    ];
    let (skinsmith, folder) = (build_command()?, tempfile::tempdir()?);
    println!("\n## Every operation, on awkward scenes\n");
    println!(
        "| Scene | Operation | On | ms at a tenth | ms | Peak | Time grew | Memory grew |\n|---|---|---|--:|--:|--:|--:|--:|"
    );
    for (name, make) in FAMILIES {
        print_rows(&[name], [1, 10].into_iter().map(make), &skinsmith, folder.path())?;
    }

    let (library, validate) = (folder.path().join("library"), &OPERATIONS[4]);
    std::fs::create_dir(&library)?;
    let mut costs = Vec::new();
    for files in [100, 1_000] {
        for number in 0..files {
            let name = [
                "humanoid.ma",
                "humanoid.glb",
                "humanoid_with_faults.ma",
                "formats/tube_7500_binary.fbx",
            ][number % 4];
            std::fs::copy(
                crate::root().join("fixtures").join(name),
                library.join(format!("{number}{}", name.replace('/', "_"))),
            )?;
        }
        costs.push(validate.cost_on_file(&skinsmith, &library)?);
    }
    print_row(&["A folder of 1,000 files", validate.name, "all"], &costs);
    Ok(())
}
