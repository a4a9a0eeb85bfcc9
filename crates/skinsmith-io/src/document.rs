//! An open file of any format.

use std::path::{Path, PathBuf};

use skinsmith_core::{Changes, Character, Data, Poses};

use crate::{Error, Problem, fbx, gltf, ma};

/// The extensions to look for in a folder, in lower case.
pub const EXTENSIONS: [&str; 5] = ["ma", "fbx", "gltf", "glb", "vrm"];

/// What each format keeps of a file, to sample its animation and write an edit back.
pub(crate) trait Format {
    /// At most `limit` poses from all non-empty takes, for the skeleton that was read.
    fn poses(&self, character: &Character, limit: usize) -> Result<Option<Poses>, Problem>;

    /// Writes the file with the changes made, through [`crate::atomic::Staged`].
    fn write(&self, character: &Character, changes: &Changes, to: &Path) -> Result<(), Problem>;
}

pub struct Document {
    path: PathBuf,
    format: Box<dyn Format>,
}

impl Document {
    /// Reads a file, telling its format by its content. Data outside `wanted` may be skipped.
    pub fn open(path: &Path, wanted: Data) -> Result<(Self, Character), Error> {
        let bytes = std::fs::read(path).map_err(|cause| Problem::from(cause).at(path))?;
        Self::from_bytes(path, bytes, wanted)
    }

    /// As [`Self::open`], for content that is already in memory.
    pub fn from_bytes(
        path: &Path,
        bytes: Vec<u8>,
        wanted: Data,
    ) -> Result<(Self, Character), Error> {
        let (format, character) = read(path, bytes, wanted).map_err(|problem| problem.at(path))?;
        Ok((Self { path: path.to_owned(), format }, character))
    }

    /// At most `limit` poses from the file's animation, if it has any.
    pub fn poses(&self, character: &Character, limit: usize) -> Result<Option<Poses>, Error> {
        self.format.poses(character, limit).map_err(|problem| problem.at(&self.path))
    }

    /// Writes the file to `to` with the changes made. `character` is the one that was read.
    pub fn write(&self, character: &Character, changes: &Changes, to: &Path) -> Result<(), Error> {
        check_same_kind(&self.path, to)
            .and_then(|()| self.format.write(character, changes, to))
            .map_err(|problem| match problem {
                Problem::AtLine { .. } | Problem::Uneditable(_) => problem.at(&self.path),
                Problem::Io(_) | Problem::Content(_) => problem.at(to),
            })
    }
}

fn read(
    path: &Path,
    bytes: Vec<u8>,
    wanted: Data,
) -> Result<(Box<dyn Format>, Character), Problem> {
    if ma::recognises(&bytes) {
        return ma::read(bytes, wanted);
    }
    if gltf::recognises(&bytes) {
        return gltf::read(path, bytes, wanted);
    }
    if fbx::recognises(&bytes) {
        return fbx::read(bytes, wanted);
    }
    Err(Problem::content("this is not a Maya ASCII, FBX or glTF file."))
}

/// Text as some editors save it begins with a byte order mark.
pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// An output is always of its input's kind, so a name that promises another would mislead.
fn check_same_kind(from: &Path, to: &Path) -> Result<(), Problem> {
    let kind = |path: &Path| {
        let extension = path.extension()?;
        let known = EXTENSIONS.into_iter().find(|known| extension.eq_ignore_ascii_case(known))?;
        Some((known, if known == "vrm" { "glb" } else { known }))
    };
    match (kind(from), kind(to)) {
        (Some((extension, input)), Some((_, output))) if input != output => Err(Problem::content(
            format!("skinsmith doesn't convert between formats. End the name with .{extension}."),
        )),
        _ => Ok(()),
    }
}
