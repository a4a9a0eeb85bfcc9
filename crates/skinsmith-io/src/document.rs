//! An open file of any format.

use std::path::{Path, PathBuf};

use skinsmith_core::model::repeats::Repeats;
use skinsmith_core::{ChangeKinds, Changes, Character, Data, Poses};

use crate::atomic::Output;
use crate::{Error, Problem, destination, fbx, gltf, ma, saved};

/// The extensions to look for in a folder, in lower case.
pub const EXTENSIONS: [&str; 5] = ["ma", "fbx", "gltf", "glb", "vrm"];

/// What each format keeps of a file, to sample its animation and write an edit back.
pub(crate) trait Format {
    /// At most `limit` poses from all non-empty takes, for the skeleton that was read.
    fn poses(&self, character: &Character, limit: usize) -> Result<Option<Poses>, Problem>;

    /// `stage` gets no other kind of change.
    fn writable(&self) -> ChangeKinds;

    /// Refuses a file that no edit can be written to, so that a dry run promises none.
    fn check_editable(&self) -> Result<(), Problem> {
        Ok(())
    }

    /// The file with the changes made, ready to take its place at `to`.
    fn stage(&self, character: &Character, changes: &Changes, to: &Path)
    -> Result<Output, Problem>;

    /// The file as it was read.
    fn bytes(&self) -> &[u8];

    /// What the name of such content may end with, the usual ending first.
    fn extensions(&self) -> &'static [&'static str];

    /// Whether it has joints and no mesh.
    fn is_clip(&self) -> bool;

    /// The other files that it is made of.
    fn companions(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// A new export may differ only in its buffers, and the output would hide them.
    fn check_companions_unchanged(&self) -> Result<(), Problem> {
        Ok(())
    }
}

pub struct Document {
    path: PathBuf,
    format: Box<dyn Format>,
    repeats: Repeats,
}

/// An edited file that is not in its place yet. Dropping it leaves no trace.
pub struct PendingWrite {
    output: Output,
    to: PathBuf,
}

impl Document {
    /// Reads a file, telling its format by its content. Data outside `wanted` may be skipped.
    pub fn open(path: &Path, wanted: Data) -> Result<(Self, Character), Error> {
        Self::open_with(path, wanted, &[])
    }

    /// As [`Self::open`], with more folders in which to look for the files that a scene references.
    pub fn open_with(
        path: &Path,
        wanted: Data,
        reference_paths: &[PathBuf],
    ) -> Result<(Self, Character), Error> {
        let bytes = std::fs::read(path).map_err(|cause| Problem::from(cause).at(path))?;
        Self::new(path, bytes, wanted, reference_paths)
    }

    /// As [`Self::open`], for content that is already in memory.
    pub fn from_bytes(
        path: &Path,
        bytes: Vec<u8>,
        wanted: Data,
    ) -> Result<(Self, Character), Error> {
        Self::new(path, bytes, wanted, &[])
    }

    fn new(
        path: &Path,
        bytes: Vec<u8>,
        wanted: Data,
        reference_paths: &[PathBuf],
    ) -> Result<(Self, Character), Error> {
        let (format, mut character) =
            read(path, bytes, wanted, reference_paths).map_err(|problem| problem.at(path))?;
        let repeats = Repeats::merge(&mut character);
        Ok((Self { path: path.to_owned(), format, repeats }, character))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file has joints and no mesh, as an exported animation has.
    pub fn is_clip(&self) -> bool {
        self.format.is_clip()
    }

    /// The other files that this one is made of, such as a .gltf's buffers and images, or the
    /// scenes that a .ma references.
    pub fn companions(&self) -> Vec<PathBuf> {
        self.format.companions()
    }

    /// At most `limit` poses from the file's animation, if it has any.
    pub fn poses(&self, character: &Character, limit: usize) -> Result<Option<Poses>, Error> {
        self.format.poses(character, limit).map_err(|problem| problem.at(&self.path))
    }

    pub fn check_editable(&self) -> Result<(), Error> {
        self.format.check_editable().map_err(|problem| problem.at(&self.path))
    }

    pub fn writable(&self) -> ChangeKinds {
        self.format.writable()
    }

    /// Writes the file to `to` with the changes made. `character` is the one that was read.
    pub fn write(&self, character: &Character, changes: &Changes, to: &Path) -> Result<(), Error> {
        self.commit(self.stage(character, changes, to)?)
    }

    /// The first half of [`Self::write`], which leaves `to` as it is.
    pub fn stage(
        &self,
        character: &Character,
        changes: &Changes,
        to: &Path,
    ) -> Result<PendingWrite, Error> {
        let stage = || {
            if let Some(reason) = (changes.kinds() - self.writable()).refusal() {
                return Err(Problem::Uneditable(reason.to_owned()));
            }
            if !changes.is_empty() {
                self.format.check_editable()?;
            }
            destination::check_name(self.format.extensions(), &self.path, to)?;
            let (character, changes) = self.repeats.as_listed(character, changes);
            self.format.stage(&character, &changes, to)
        };
        let output = stage().map_err(|problem| self.blame(problem, to))?;
        Ok(PendingWrite { output, to: to.to_owned() })
    }

    pub fn commit(&self, PendingWrite { output, to }: PendingWrite) -> Result<(), Error> {
        let check_unchanged = || {
            if destination::is_same_place(&self.path, &to) {
                destination::check_unchanged(&to, self.format.bytes())?;
                self.format.check_companions_unchanged()?;
            }
            Ok(())
        };
        output.commit_if(check_unchanged).map_err(|problem| self.blame(problem, &to))
    }

    fn blame(&self, problem: Problem, output: &Path) -> Error {
        match problem {
            Problem::AtLine { .. } | Problem::Uneditable(_) => problem.at(&self.path),
            Problem::Io(_) | Problem::Content(_) => problem.at(output),
        }
    }
}

fn read(
    path: &Path,
    bytes: Vec<u8>,
    wanted: Data,
    reference_paths: &[PathBuf],
) -> Result<(Box<dyn Format>, Character), Problem> {
    if ma::recognises(&bytes) {
        return ma::read(path, bytes, wanted, reference_paths);
    }
    if let Some(kind) = saved::recognise(&bytes) {
        return saved::read(kind, &bytes);
    }
    if gltf::recognises(&bytes) {
        return gltf::read(path, bytes, wanted);
    }
    if fbx::recognises(&bytes) {
        return fbx::read(bytes, wanted);
    }
    Err(Problem::content("this is not a Maya ASCII, FBX or glTF file, nor saved weights."))
}

/// Text as some editors save it begins with a byte order mark.
pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
