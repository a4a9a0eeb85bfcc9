//! Running an operation on one file.

use std::path::Path;

use skinsmith_commands::ops::save;
use skinsmith_commands::options::shared::{DRY_RUN, NO_DAMAGE};
use skinsmith_commands::{EditOutcome, Error, FileHost, Host, HostError, Outcome, Writes};
use skinsmith_core::Character;

use crate::arguments::{Call, Format};
use crate::{Status, heat_map, output};

/// Refuses a call whose output makes no sense, whatever its files hold.
pub fn check(call: &Call) -> Result<(), &'static str> {
    let is_edit = call.operation.is_edit(&call.given);
    let is_measured = is_edit || matches!(call.operation.writes, Writes::Hypothetically);
    match (is_edit, call.output.is_some() || call.in_place) {
        _ if call.format == Format::Html && (call.given.has(&NO_DAMAGE) || !is_measured) => Err(
            "The heat map shows an edit's damage, and none would be measured. Leave out --no-damage, or --format html.",
        ),
        _ if call.output.as_deref() == Some(Path::new("-")) => {
            Err("An edit can't go to standard output. Give -o a file name.")
        }
        (true, false) if !call.given.has(&DRY_RUN) => {
            Err("Say where the result goes: -o OUT, --in-place or --dry-run.")
        }
        (false, true) => Err("This call changes nothing, so there is no file to write."),
        _ => Ok(()),
    }
}

/// Reads a file, to be written to `output` or else in place if the call says so.
pub fn open(call: &Call, file: &Path, output: Option<&Path>) -> Result<FileHost, HostError> {
    let saved = call.given.path(&save::OUTPUT);
    let destination = output.or(saved).or(call.in_place.then_some(file)).map(Path::to_owned);
    let host = FileHost::open(file, call.operation.needs(&call.given), &call.given, destination)?;
    if output.is_some() && host.protect(file).is_err() {
        let cause = "the output is the input. Pass --in-place instead of -o to overwrite it.";
        return Err(format!("{}: {cause}", file.display()).into());
    }
    if call.operation.is_edit(&call.given) {
        host.document().check_editable()?;
    }
    saved.iter().try_for_each(|_| host.protect(file))?;
    host.companions().iter().try_for_each(|companion| host.protect(companion))?;
    Ok(host)
}

/// Its errors name the file.
pub fn operate(
    call: &Call,
    file: &Path,
    host: &mut FileHost,
    show: impl FnOnce(&EditOutcome, &Character),
) -> Result<Outcome, HostError> {
    call.operation.run_and_show(host, &call.given, show).map_err(|error| match error {
        Error::Host(_) | Error::Profile { .. } => error.into(),
        _ => format!("{}: {error}", file.display()).into(),
    })
}

pub fn on_file(call: &Call) -> Result<Status, HostError> {
    let (file, mut page) = (&call.files[0], None);
    let in_folder = |output: &Path| output.join(file.file_name().unwrap_or_default());
    let output =
        call.output.as_deref().map(|it| if it.is_dir() { in_folder(it) } else { it.into() });
    let mut host = open(call, file, output.as_deref())?;
    let outcome = operate(call, file, &mut host, |outcome, character| {
        let draw = || heat_map::page(call.operation, file, outcome, character);
        page = (call.format == Format::Html).then(draw);
    })?;
    let printed = match (&outcome, page, call.format) {
        (_, Some(page), _) => output::text(page),
        (Outcome::Answer(answer), _, Format::Json) => output::json_text(&answer.json),
        (Outcome::Answer(answer), ..) => output::text(&answer.text),
        (Outcome::Edit(edit), _, Format::Json) => output::json(edit),
        (Outcome::Edit(edit), ..) if !call.operation.writes.is_possible() => output::text(edit),
        (Outcome::Edit(edit), ..) if edit.dry_run => {
            output::text(format_args!("{edit}Dry run: nothing was written.\n"))
        }
        (Outcome::Edit(edit), ..) => output::text(format_args!(
            "{edit}Wrote {}\n",
            output.as_ref().unwrap_or(file).display()
        )),
    };
    let fails = match outcome {
        Outcome::Answer(answer) => answer.fails,
        Outcome::Edit(edit) => edit.fails,
    };
    status(printed, fails, host.has_written())
}

/// Scripts rely on status 2 to mean that nothing was written.
pub fn status(
    printed: std::io::Result<()>,
    fails: bool,
    has_written: bool,
) -> Result<Status, HostError> {
    match printed {
        Ok(()) => Ok(if fails { Status::Failed } else { Status::Fine }),
        Err(error) if has_written => {
            output::error(&format_args!("the edit was written, but its report was not: {error}"));
            Ok(Status::Failed)
        }
        Err(error) => Err(error.into()),
    }
}
