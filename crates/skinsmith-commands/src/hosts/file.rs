//! A file as a [`Host`].

use std::path::{Path, PathBuf};

use skinsmith_core::{ChangeKinds, Changes, Character, Data, Poses};
use skinsmith_io::{Document, PendingWrite};

use crate::options::shared::REFERENCE_PATH;
use crate::{FrameRange, Given, Host, HostError};

pub struct FileHost {
    document: Document,
    /// Until the command takes it.
    character: Option<Character>,
    destination: Option<PathBuf>,
    /// Whether the destination's folder is made, once there is something to put in it.
    pub makes_folders: bool,
    pending: Option<PendingWrite>,
    has_written: bool,
}

impl FileHost {
    /// Reads `wanted` of every skin. An edit is written to `destination`.
    pub fn open(
        path: &Path,
        wanted: Data,
        given: &Given,
        destination: Option<PathBuf>,
    ) -> Result<Self, HostError> {
        let folders = given.paths(&REFERENCE_PATH);
        if let Some(folder) = folders.iter().find(|folder| !folder.is_dir()) {
            let option = given.name(&REFERENCE_PATH);
            return Err(
                format!("{option} takes a folder, and {} is none.", folder.display()).into()
            );
        }
        let (document, character) = Document::open_with(path, wanted, &folders)?;
        let character = Some(character);
        Ok(Self {
            document,
            character,
            destination,
            makes_folders: false,
            pending: None,
            has_written: false,
        })
    }

    /// Opens a file that a command on `host` reads as well, such as a source of weights or poses.
    pub(crate) fn beside(
        host: &dyn Host,
        path: &Path,
        wanted: Data,
        given: &Given,
    ) -> Result<Self, HostError> {
        host.protect(path)?;
        let other = Self::open(path, wanted, given, None)?;
        other.companions().iter().try_for_each(|file| host.protect(file))?;
        Ok(other)
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// As read, and nothing is left unread that could be one.
    pub fn has_no_skin_of_its_own(&self) -> bool {
        self.character.as_ref().is_some_and(|character| {
            let is_referenced = |skin: &skinsmith_core::Skin| skin.referenced_file.is_some();
            character.unread.is_empty() && character.skins.iter().all(is_referenced)
        })
    }

    pub fn has_written(&self) -> bool {
        self.has_written
    }
}

impl Host for FileHost {
    fn outline(&mut self) -> Result<Character, HostError> {
        self.character.take().ok_or_else(|| "a file is opened for one command only".into())
    }

    fn poses(
        &mut self,
        character: &Character,
        _: Option<FrameRange>,
        limit: usize,
    ) -> Result<Option<Poses>, HostError> {
        Ok(self.document.poses(character, limit)?)
    }

    fn file(&self) -> Result<Option<PathBuf>, HostError> {
        Ok(Some(std::path::absolute(self.document.path())?))
    }

    fn companions(&self) -> Vec<PathBuf> {
        self.document.companions()
    }

    fn protect(&self, input: &Path) -> Result<(), HostError> {
        let is_output = |output: &PathBuf| same_file::is_same_file(output, input).unwrap_or(false);
        if self.destination.as_ref().is_some_and(is_output) {
            let cause = "this command reads it, so it can't be the output. Choose another name.";
            return Err(format!("{}: {cause}", input.display()).into());
        }
        Ok(())
    }

    fn writable(&self) -> ChangeKinds {
        self.document.writable()
    }

    fn prepare(&mut self, character: &Character, changes: &Changes) -> Result<(), HostError> {
        let destination = self.destination.as_ref().ok_or("there is no file to write to")?;
        if let Some(folder) = destination.parent().filter(|_| self.makes_folders) {
            std::fs::create_dir_all(folder).map_err(|it| format!("{}: {it}", folder.display()))?;
        }
        self.pending = Some(self.document.stage(character, changes, destination)?);
        Ok(())
    }

    fn apply(&mut self, _: &Character, _: &Changes) -> Result<(), HostError> {
        self.document.commit(self.pending.take().ok_or("no edit was prepared")?)?;
        self.has_written = true;
        Ok(())
    }
}
