//! glTF 2.0, as .gltf, .glb and .vrm.
//!
//! Reading parses only the parts that a skin needs. Writing edits the whole JSON as a tree and
//! renumbers nothing, so whatever we don't know still refers to what it did.

mod accessor;
mod animation;
mod bake;
mod bind;
mod companions;
mod container;
mod draco;
mod meshopt;
mod new_sets;
mod nodes;
mod patched;
mod primitive;
mod read;
mod schema;
mod sets;
mod skins;
mod source;
mod storage;
mod unskinned;
mod uri;
mod vrm;
mod write;

use std::path::{Path, PathBuf};

use skinsmith_core::{ChangeKinds, Changes, Character, Data, Poses};

use crate::Problem;
use crate::atomic::Output;
use crate::destination::check_unchanged;
use crate::document::{Format, without_bom};
use crate::exported::{Joints, Tree};

const CENTIMETRES_PER_METRE: f64 = 100.0;

pub(crate) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(container::MAGIC) || without_bom(bytes).trim_ascii_start().starts_with(b"{")
}

pub(crate) fn read(
    path: &Path,
    bytes: Vec<u8>,
    wanted: Data,
) -> Result<(Box<dyn Format>, Character), Problem> {
    let source = source::Source::new(path, bytes)?;
    let tree = nodes::tree(&source.root)?;
    let (skeleton, joints) = nodes::skeleton(&source.root, &tree, wanted)?;
    let (mut character, meshes) = read::character(&source, &tree, skeleton, &joints, wanted)?;
    vrm::describe(source.container.json(), &joints, &mut character);
    if wanted.contains(Data::UNSKINNED) {
        character.unskinned = unskinned::read(&source, &tree, &meshes, wanted);
    }
    Ok((Box::new(Gltf { source, tree, joints, meshes }), character))
}

struct Gltf {
    source: source::Source,
    tree: Tree,
    joints: Joints,
    /// One for each of the character's skins.
    meshes: Vec<read::SkinnedMesh>,
}

impl Format for Gltf {
    fn writable(&self) -> ChangeKinds {
        ChangeKinds::WEIGHTS | ChangeKinds::INFLUENCES | ChangeKinds::NEW_SKINS
    }

    fn check_editable(&self) -> Result<(), Problem> {
        let mut primitives = self.source.root.meshes.iter().flat_map(|mesh| &mesh.primitives);
        if primitives.all(|it| it.extensions.draco.is_none()) {
            return Ok(());
        }
        Err(Problem::Uneditable(
            "a file that is compressed with Draco can be checked, but not edited. Edit it before the compression step.".into(),
        ))
    }

    fn poses(&self, _: &Character, limit: usize) -> Result<Option<Poses>, Problem> {
        animation::poses(&self.source, &self.tree, &self.joints, limit)
    }

    fn stage(
        &self,
        character: &Character,
        changes: &Changes,
        to: &Path,
    ) -> Result<Output, Problem> {
        write::stage(self, character, changes, to)
    }

    fn bytes(&self) -> &[u8] {
        &self.source.container.bytes
    }

    fn extensions(&self) -> &'static [&'static str] {
        if self.bytes().starts_with(container::MAGIC) { &["glb", "vrm"] } else { &["gltf"] }
    }

    fn is_clip(&self) -> bool {
        let root = &self.source.root;
        // Without a skin, only the animation shows that the nodes are joints.
        root.meshes.is_empty() && !(root.skins.is_empty() && root.animations.is_empty())
    }

    fn companions(&self) -> Vec<PathBuf> {
        let root = &self.source.root;
        let paths = uri::relative_paths(&root.buffers).chain(uri::relative_paths(&root.images));
        paths.map(|path| self.source.folder.join(path)).collect()
    }

    fn check_companions_unchanged(&self) -> Result<(), Problem> {
        self.source.files_read().try_for_each(|(file, read)| check_unchanged(&file, read))
    }
}

/// The item that the file refers to by number.
fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T, Problem> {
    list.get(index).ok_or_else(|| {
        Problem::content(format!("the file refers to {kind} {index}, which it doesn't have."))
    })
}
