//! Writes that happen whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use tempfile::NamedTempFile;

use crate::Problem;

/// A complete file beside its destination, not yet in its place. Dropping it removes it.
pub(crate) struct Staged {
    file: NamedTempFile,
    destination: PathBuf,
    /// Waiting for the disk takes no CPU, so other work can go on meanwhile.
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl Staged {
    /// Writes the content. An existing destination keeps its permissions, and a link to it stays
    /// a link.
    pub(crate) fn new(
        destination: &Path,
        content: impl FnOnce(&mut dyn Write) -> Result<(), Problem>,
    ) -> Result<Self, Problem> {
        let destination = behind_links(destination)?;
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
        let written = out.into_inner().map_err(io::IntoInnerError::into_error)?.try_clone()?;
        let syncing = thread::Builder::new().spawn(move || written.sync_all())?;
        Ok(Self { file, destination, syncing: Some(syncing) })
    }

    fn wait_for_disk(&mut self) -> io::Result<()> {
        self.syncing.take().map_or(Ok(()), |it| it.join().expect("syncing doesn't panic"))
    }

    fn commit(self) -> Result<(), Problem> {
        match self.file.persist(&self.destination).map_err(|failure| failure.error) {
            // All that Windows says of a file that another program holds is "Access is denied".
            Err(cause) if cfg!(windows) && cause.kind() == io::ErrorKind::PermissionDenied => {
                Err(Problem::content(format!(
                    "it can't be replaced: {cause}. Close it in any program that has it open."
                )))
            }
            placed => Ok(placed.map(drop)?),
        }
    }
}

/// Where a write to this path lands, whether or not a file is there yet.
pub(crate) fn behind_links(path: &Path) -> io::Result<PathBuf> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let target = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(std::path::absolute(path)?), target);
    Ok(chain.take(MOST_LINKS).last().unwrap_or_default())
}

/// An output, and the new files that it refers to. Dropping it leaves no trace of any.
pub(crate) struct Output {
    pub(crate) main: Staged,
    pub(crate) additions: Additions,
}

impl From<Staged> for Output {
    fn from(main: Staged) -> Self {
        Self { main, additions: Additions::default() }
    }
}

impl Output {
    /// `check` runs at the last moment. Additions only ever take new names, so the earlier output
    /// is whole until the last step.
    pub(crate) fn commit_if(
        self,
        check: impl FnOnce() -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let Self { mut main, mut additions } = self;
        additions.staged.iter_mut().chain([&mut main]).try_for_each(Staged::wait_for_disk)?;
        check()?;
        while let Some(file) = additions.staged.pop() {
            let path = file.destination.clone();
            file.commit()?;
            additions.files.push(path);
        }
        main.commit()?;
        additions.files.clear();
        additions.folders.clear();
        Ok(())
    }
}

/// Files and folders under names that were free. Dropping this removes them again.
#[derive(Default)]
pub(crate) struct Additions {
    staged: Vec<Staged>,
    files: Vec<PathBuf>,
    /// Outermost first.
    folders: Vec<PathBuf>,
}

impl Additions {
    pub(crate) fn add_file(&mut self, path: &Path, data: &[u8]) -> Result<(), Problem> {
        let missing = path.ancestors().skip(1).take_while(|folder| !folder.exists());
        for folder in missing.collect::<Vec<_>>().into_iter().rev() {
            fs::create_dir(folder)?;
            self.folders.push(folder.to_owned());
        }
        self.staged.push(Staged::new(path, |out| Ok(out.write_all(data)?))?);
        Ok(())
    }
}

impl Drop for Additions {
    fn drop(&mut self) {
        self.staged.clear();
        // The failure that led here is the one to report.
        self.files.iter().for_each(|file| _ = fs::remove_file(file));
        self.folders.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}
