//! The validate command.

use std::path::Path;

use rayon::prelude::*;
use skinsmith_commands::{HostError, Scope, validate_with};
use skinsmith_core::profile::Profile;
use skinsmith_core::validate::{FileReport, Report, needed_data};

use crate::arguments::{self, Format};
use crate::file_host::FileHost;
use crate::{Status, output, text_report};

pub fn run(arguments: arguments::Validate) -> Result<Status, HostError> {
    let profile = arguments.rules.options(arguments.checks).profile()?;
    let scope = arguments.shapes.scope(None);
    let report = Report::new(
        arguments.files.par_iter().map(|path| validate_file(path, &scope, &profile)).collect(),
    );
    match arguments.format {
        Format::Text => output::print(|out| text_report::write(out, &report))?,
        Format::Json => output::json(&report)?,
    }
    report
        .files
        .iter()
        .filter_map(|file| file.error.as_ref())
        .for_each(|error| output::error(error));
    let status = |file: &FileReport| match file.error {
        Some(_) => Status::CouldNotRun,
        None if file.fails(arguments.strict) => Status::Failed,
        None => Status::Fine,
    };
    Ok(report.files.iter().map(status).max().unwrap_or(Status::Fine))
}

fn validate_file(path: &Path, scope: &Scope, profile: &Profile) -> FileReport {
    let checked = FileHost::open(path, needed_data(profile), None).and_then(|mut host| {
        Ok(validate_with(&mut host, scope, profile)
            .map_err(|error| format!("{}: {error}", path.display()))?
            .0)
    });
    let report = checked.unwrap_or_else(|error| FileReport {
        error: Some(error.to_string()),
        ..FileReport::default()
    });
    FileReport { path: path.display().to_string(), ..report }
}
