//! One edit of several files. A file that fails doesn't stop the others.

use std::fmt;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use skinsmith_commands::options::shared::DRY_RUN;
use skinsmith_commands::{EditOutcome, Host, HostError, Outcome};
use skinsmith_core::{Changes, Data, wording};

use crate::arguments::{Call, Format};
use crate::inputs::{self, Input};
use crate::{Status, output, run, workers};

#[derive(Serialize)]
struct Batch {
    version: u32,
    dry_run: bool,
    files: Vec<Edited>,
    total: Total,
}

/// It has an outcome, or an error, or was passed over.
#[derive(Default, Serialize)]
struct Edited {
    path: String,
    /// Where the result was written.
    output: Option<String>,
    outcome: Option<Box<EditOutcome>>,
    error: Option<String>,
    /// Found in a folder, with no skin of its own: a clip, a prop, a model or a shot.
    passed_over: bool,
    /// The files that a written scene references.
    #[serde(skip)]
    references: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Total {
    edited: usize,
    failed: usize,
    passed_over: usize,
    /// Points, and for a fix joints too.
    changed: usize,
}

pub fn is_batch(call: &Call) -> bool {
    !matches!(&call.files[..], [only] if !only.is_dir() && !inputs::is_pattern(only))
}

pub fn run(call: &Call) -> Result<Status, HostError> {
    if !call.operation.is_edit(&call.given) || call.format == Format::Html {
        return Err("A listing, or a heat map, is of one file. Name only that.".into());
    }
    let jobs = jobs(call)?;
    let mut files = workers::map_files(&jobs, |(input, output)| {
        let path = input.path.display().to_string();
        let failed =
            |error: HostError| Edited { error: Some(error.to_string()), ..Edited::default() };
        Edited { path, ..edit(call, input, output.as_deref()).unwrap_or_else(failed) }
    });
    let needed: FxHashSet<_> =
        files.iter().flat_map(|it| &it.references).map(|it| real(it)).collect();
    for (file, (input, output)) in files.iter_mut().zip(&jobs).filter(|it| it.0.passed_over) {
        let Some(output) = output.as_ref().filter(|_| needed.contains(&real(&input.path))) else {
            continue;
        };
        match copy_unchanged(call, &input.path, output) {
            Ok(()) => file.output = Some(output.display().to_string()),
            Err(error) => (file.error, file.passed_over) = (Some(error.to_string()), false),
        }
    }
    let outcomes = || files.iter().filter_map(|file| file.outcome.as_ref());
    let total = Total {
        edited: outcomes().count(),
        failed: files.iter().filter(|file| file.error.is_some()).count(),
        passed_over: files.iter().filter(|file| file.passed_over).count(),
        changed: outcomes().map(|outcome| outcome.changed).sum(),
    };
    let fails = total.failed > 0 || outcomes().any(|outcome| outcome.fails);
    let batch = Batch { version: 1, dry_run: call.given.has(&DRY_RUN), files, total };
    batch
        .files
        .iter()
        .filter_map(|file| file.error.as_ref())
        .for_each(|error| output::error(error));
    let printed =
        if call.format == Format::Json { output::json(&batch) } else { output::text(&batch) };
    match batch.total.edited {
        0 => Ok(Status::CouldNotRun),
        _ => run::status(printed, fails, !batch.dry_run),
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A rig in the output folder would not find its model otherwise.
fn copy_unchanged(call: &Call, file: &Path, output: &Path) -> Result<(), HostError> {
    let mut host = run::open(call, file, Some(output))?;
    host.makes_folders = true;
    let (character, changes) = (host.outline()?, Changes::default());
    host.prepare(&character, &changes)?;
    host.apply(&character, &changes)
}

/// Each input, with its place in the output folder. None may land on another, or on an input.
fn jobs(call: &Call) -> Result<Vec<(Input, Option<PathBuf>)>, HostError> {
    let (mut inputs, mut seen) = (inputs::expand(&call.files), FxHashSet::default());
    // Under two names, one file would be edited twice.
    inputs.retain(|input| seen.insert(real(&input.path)));
    let Some(folder) = &call.output else {
        return Ok(inputs.into_iter().map(|input| (input, None)).collect());
    };
    if folder.is_file() || (!folder.exists() && inputs::has_known_extension(folder)) {
        return Err(format!("{}: for several files, -o names a folder.", folder.display()).into());
    }
    // An output folder inside the searched one holds the last run's results.
    let is_searched = call.files.iter().any(|file| real(file).starts_with(real(folder)));
    inputs.retain(|input| {
        input.is_named || is_searched || !real(&input.path).starts_with(real(folder))
    });

    let mut takers: FxHashMap<String, &Path> = FxHashMap::default();
    let sources: FxHashSet<PathBuf> = inputs.iter().map(|input| real(&input.path)).collect();
    for input in inputs.iter().filter(|input| input.fault.is_none()) {
        let (output, path) = (folder.join(&input.relative), input.path.display());
        let way_out = "Choose another folder, or pass --in-place.";
        if sources.contains(&real(&output)) {
            return Err(format!(
                "{path} would be written over the input {}. {way_out}",
                output.display()
            )
            .into());
        }
        // Windows and macOS take names that differ only in case for one.
        if let Some(other) = takers.insert(output.to_string_lossy().to_lowercase(), &input.path) {
            let (other, output) = (other.display(), output.display());
            return Err(format!("{other} and {path} would both be written to {output}. Give the folder that holds them, or pass --in-place.").into());
        }
    }
    let with_output = |input: Input| {
        let output = folder.join(&input.relative);
        (input, Some(output))
    };
    Ok(inputs.into_iter().map(with_output).collect())
}

fn edit(call: &Call, input: &Input, output: Option<&Path>) -> Result<Edited, HostError> {
    let file = &input.path;
    if let Some(fault) = &input.fault {
        return Err(format!("{}: {fault}", file.display()).into());
    }
    let mut host = run::open(call, file, output)?;
    let can_bind = call.operation.needs(&call.given).contains(Data::UNSKINNED);
    if !input.is_named
        && (host.document().is_clip() || (!can_bind && host.has_no_skin_of_its_own()))
    {
        return Ok(Edited { passed_over: true, ..Edited::default() });
    }
    host.makes_folders = true;
    let outcome = run::operate(call, file, &mut host, |_, _| {});
    let Outcome::Edit(mut outcome) = outcome? else { return Ok(Edited::default()) };
    // Only a heat map needs each point's move, and a folder's worth would add up.
    outcome.forget_moves();
    let output = host.has_written().then(|| output.unwrap_or(file).display().to_string());
    let references = if host.has_written() { host.companions() } else { Vec::new() };
    Ok(Edited { output, outcome: Some(outcome), references, ..Edited::default() })
}

impl fmt::Display for Batch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Edited { path, output, outcome, .. } in &self.files {
            let Some(outcome) = outcome else {
                output
                    .iter()
                    .try_for_each(|to| writeln!(out, "Copied the referenced {path} to {to}"))?;
                continue;
            };
            writeln!(out, "{path}")?;
            outcome.to_string().lines().try_for_each(|line| writeln!(out, "  {line}"))?;
            output.iter().try_for_each(|output| writeln!(out, "  Wrote {output}"))?;
        }
        let Total { edited, failed, passed_over, changed } = self.total;
        let (files, changes) =
            (wording::count(edited, "file", "files"), wording::count(changed, "change", "changes"));
        write!(
            out,
            "{} {files}, with {changes}.",
            if self.dry_run { "Dry run of" } else { "Edited" }
        )?;
        let names = |is_meant: fn(&&Edited) -> bool| {
            wording::list(
                &Vec::from_iter(self.files.iter().filter(is_meant).map(|it| &*it.path)),
                "and",
            )
        };
        if failed > 0 {
            write!(out, " {failed} failed: {}.", names(|it| it.error.is_some()))?;
        }
        if passed_over > 0 {
            let files = wording::count(passed_over, "file", "files");
            write!(
                out,
                " Passed over {files} with no skin to edit: {}.",
                names(|it| it.passed_over)
            )?;
        }
        writeln!(out)
    }
}
