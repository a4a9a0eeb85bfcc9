//! The files that a list of files and folders stands for.

use std::path::{Path, PathBuf};

use glob::MatchOptions;
use skinsmith_io::EXTENSIONS;
use walkdir::{DirEntry, WalkDir};

use crate::output;

pub struct Input {
    pub path: PathBuf,
    /// Whether it was given by its own name, and not only found in a folder.
    pub is_named: bool,
    /// Its path from the folder that it was found in, or else its name.
    pub relative: PathBuf,
    /// Why there is nothing to read there. It is reported as an unreadable file would be.
    pub fault: Option<String>,
}

impl Input {
    fn named(path: &Path, fault: Option<String>) -> Self {
        let relative = path.file_name().unwrap_or_default().into();
        Self { path: path.to_owned(), is_named: true, relative, fault }
    }
}

/// In the order given, with each folder's files by name. A path that comes up twice counts once.
pub fn expand(paths: &[PathBuf]) -> Vec<Input> {
    let paths: &[PathBuf] = &paths.iter().flat_map(|path| with_wildcards(path)).collect::<Vec<_>>();
    let mut inputs = Vec::new();
    for path in paths {
        if path.is_dir() {
            inputs.extend(in_folder(path));
        } else {
            inputs.push(Input::named(path, None));
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    inputs.retain(|input| seen.insert(input.path.clone()));
    let named: rustc_hash::FxHashSet<&PathBuf> = paths.iter().collect();
    inputs.iter_mut().for_each(|input| input.is_named |= named.contains(&input.path));
    inputs
}

/// Windows' shells leave `*` and `?` to the program. A pattern that matches nothing stays, to be
/// reported. Brackets are no wildcard there, so `hero[1].ma` never stands for `hero1.ma`.
fn with_wildcards(path: &Path) -> Vec<PathBuf> {
    let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    let matches = path.to_str().filter(|_| is_pattern(path)).and_then(|pattern| {
        let found = glob::glob_with(&pattern.replace('[', "[[]"), options).ok()?;
        Some(found.map(|each| each.unwrap_or_else(|error| error.path().into())).collect::<Vec<_>>())
    });
    matches.filter(|found| !found.is_empty()).unwrap_or_else(|| vec![path.into()])
}

pub fn is_pattern(path: &Path) -> bool {
    cfg!(windows) && path.to_string_lossy().contains(['*', '?']) && !path.exists()
}

fn in_folder(folder: &Path) -> Vec<Input> {
    // Hidden names are version control's copies, Maya's swatches and macOS's `._` files.
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut inputs = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible) {
        match entry {
            Ok(entry) if is_character(entry.path()) => {
                let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path()).into();
                inputs.push(Input {
                    path: entry.into_path(),
                    is_named: false,
                    relative,
                    fault: None,
                });
            }
            Ok(entry)
                if entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("mb")) =>
            {
                let path = entry.path().display();
                output::note(&format_args!("{path} is passed over. Save it as Maya ASCII."));
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                inputs.push(Input::named(&path, Some(std::io::Error::from(error).to_string())));
            }
        }
    }
    // A job that checks nothing must not pass.
    if inputs.is_empty() {
        let fault = format!("there is no .{} file in this folder.", EXTENSIONS.join(", ."));
        inputs.push(Input::named(folder, Some(fault)));
    }
    inputs
}

/// A broken link counts, so that it gets reported. A folder or a pipe doesn't.
fn is_character(path: &Path) -> bool {
    has_known_extension(path) && (path.is_file() || !path.exists())
}

pub fn has_known_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
