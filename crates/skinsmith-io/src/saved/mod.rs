//! Files that hold weights and no scene: our own .skin, and Maya's Export Weights as XML or JSON.
//! Each is read as a character, and can't be edited.

mod maya;
mod maya_xml;
mod read;
mod rows;
mod schema;
mod write;

use std::path::Path;

use memchr::memmem;
use skinsmith_core::{ChangeKinds, Changes, Character, Mesh, Poses};

use crate::atomic::{Output, Staged};
use crate::document::Format;
use crate::{Error, Problem};

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Own,
    MayaXml,
    MayaJson,
}

/// Writes these skins of the character in the format that the name's ending asks for.
pub fn save_weights(character: &Character, skins: &[usize], to: &Path) -> Result<(), Error> {
    let save = || {
        let write = match to.extension().map(|it| it.to_ascii_lowercase()) {
            Some(ending) if ending == "skin" => write::write,
            Some(ending) if ending == "xml" => maya_xml::write,
            _ => {
                return Err(Problem::content(
                    "end the name with .skin, or with .xml for Maya's Import Weights.",
                ));
            }
        };
        Output::from(Staged::new(to, |out| write(character, skins, out))?).commit_if(|| Ok(()))
    };
    save().map_err(|problem| problem.at(to))
}

pub(crate) fn recognise(bytes: &[u8]) -> Option<Kind> {
    let head = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(1024)]).0;
    let has = |word: &str| memmem::find(head.as_bytes(), word.as_bytes()).is_some();
    match head.trim_start().chars().next()? {
        '{' if has("\"skinsmith_weights\"") => Some(Kind::Own),
        '{' if has("\"deformerWeight\"") => Some(Kind::MayaJson),
        '<' if has("<deformerWeight") => Some(Kind::MayaXml),
        _ => None,
    }
}

pub(crate) fn read(kind: Kind, bytes: &[u8]) -> Result<(Box<dyn Format>, Character), Problem> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let character = match kind {
        Kind::Own => read::character(&text),
        Kind::MayaXml => maya_xml::read(&text)?.character(),
        Kind::MayaJson => maya::Export::from_json(&text)?.character(),
    };
    Ok((Box::new(Saved), character?))
}

fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::content(format!("the weights file is damaged: {cause}. Save it again."))
}

fn checked_mesh<'a>(
    faces: impl Iterator<Item = &'a [u32]>,
    point_count: usize,
    shape: &str,
) -> Result<Mesh, Problem> {
    let mesh = Mesh::from_faces(faces);
    let is_outside = |&corner: &u32| corner as usize >= point_count;
    if mesh.corners.iter().any(is_outside) || mesh.faces().any(<[_]>::is_empty) {
        return Err(damaged(format!("a face of {shape} is on vertices that it lacks")));
    }
    Ok(mesh)
}

struct Saved;

impl Format for Saved {
    fn poses(&self, _: &Character, _: usize) -> Result<Option<Poses>, Problem> {
        Ok(None)
    }

    fn writable(&self) -> ChangeKinds {
        ChangeKinds::empty()
    }

    fn stage(&self, _: &Character, _: &Changes, _: &Path) -> Result<Output, Problem> {
        Err(Problem::Uneditable("saved weights can't be edited. Load them first.".to_owned()))
    }

    fn bytes(&self) -> &[u8] {
        &[]
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["skin", "xml", "json"]
    }

    fn is_clip(&self) -> bool {
        false
    }
}
