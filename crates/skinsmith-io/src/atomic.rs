//! Writes that happen whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Problem;

/// A complete file beside its destination, not yet in its place. Dropping it removes it.
pub(crate) struct Staged {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Staged {
    /// Writes the content. An existing destination keeps its permissions, and a link to it stays
    /// a link.
    pub(crate) fn new(
        destination: &Path,
        content: impl FnOnce(&mut dyn Write) -> Result<(), Problem>,
    ) -> Result<Self, Problem> {
        let destination =
            fs::canonicalize(destination).or_else(|_| std::path::absolute(destination))?;
        let existing = fs::metadata(&destination).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Err(Problem::content("this is not a regular file. Give a file name to write."));
        }
        // Version control marks files read-only until they are checked out; a rename would not notice.
        if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
            return Err(Problem::content("the file is read-only. Make it writable first."));
        }
        let folder = destination.parent().unwrap_or(Path::new("."));
        // Opened plainly, a new file gets the user's usual permissions and not a private mode.
        let file = tempfile::Builder::new()
            .prefix(".skinsmith-")
            .suffix(".tmp")
            .make_in(folder, |path| fs::File::create_new(path))
            .map_err(|cause| {
                Problem::content(format!("its folder can't be written to: {cause}"))
            })?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        let mut out = BufWriter::with_capacity(1 << 16, file.as_file());
        content(&mut out)?;
        out.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
        Ok(Self { file, destination })
    }

    pub(crate) fn commit(self) -> Result<(), Problem> {
        self.file.persist(&self.destination).map_err(|failure| failure.error)?;
        Ok(())
    }
}
