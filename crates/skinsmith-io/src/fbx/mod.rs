//! FBX. ufbx reads it. An edit replaces the arrays of the clusters that changed, adds or removes
//! whole deformers, and carries every other byte over.

mod animation;
mod ascii;
mod ascii_graft;
mod binary;
mod binary_graft;
mod binding;
mod blend_weights;
mod clusters;
mod graft;
mod load;
mod mesh;
mod read;
mod skin;
mod unskinned;

use std::borrow::Cow;
use std::path::Path;

use skinsmith_core::{ChangeKinds, Changes, Character, Data, Poses};

use self::clusters::Class;
use crate::Problem;
use crate::atomic::{Output, Staged};
use crate::document::Format;
use crate::exported::Joints;

const FIRST_VERSION_WITH_CONNECTIONS: u32 = 6000;
const FIRST_WRITABLE_VERSION: u32 = 7000;

pub(crate) fn recognises(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(4096)];
    bytes.starts_with(binary::MAGIC)
        || crate::document::without_bom(head).starts_with(b"; FBX")
        || memchr::memmem::find(head, b"FBXHeaderExtension:").is_some()
}

pub(crate) fn read(bytes: Vec<u8>, wanted: Data) -> Result<(Box<dyn Format>, Character), Problem> {
    // ufbx would take it all for one comment, and read an empty scene.
    if bytes.starts_with(b";") && memchr::memchr(b'\n', &bytes).is_none() {
        return Err(Problem::content("the FBX text has no line feeds. Save it with LF or CRLF."));
    }
    let scene = load::scene(&bytes, load::Part::Geometry)?;
    // ufbx reads what it can of text that ends between two records, and then finds no skins.
    let has_connections = scene.metadata.version >= FIRST_VERSION_WITH_CONNECTIONS;
    if scene.metadata.ascii && has_connections && !ascii::is_whole(&bytes) {
        return Err(load::cut_short());
    }
    let (character, joints, layout) = read::character(&scene, wanted)?;
    // Some tools export joints as plain nodes, and only the animation shows what they are.
    let has_joints = !scene.bones.is_empty() || !scene.anim_curves.is_empty();
    let is_clip = has_joints && scene.meshes.is_empty() && scene.skin_deformers.is_empty();
    let version = scene.metadata.version;
    Ok((Box::new(Fbx { bytes, version, is_clip, joints, layout }), character))
}

struct Fbx {
    bytes: Vec<u8>,
    version: u32,
    is_clip: bool,
    joints: Joints,
    layout: clusters::Layout,
}

impl Format for Fbx {
    fn writable(&self) -> ChangeKinds {
        ChangeKinds::WEIGHTS | ChangeKinds::INFLUENCES | ChangeKinds::NEW_SKINS
    }

    fn poses(&self, character: &Character, limit: usize) -> Result<Option<Poses>, Problem> {
        let scene = load::scene(&self.bytes, load::Part::Animation)?;
        animation::poses(&scene, character, &self.joints, limit)
    }

    fn stage(
        &self,
        character: &Character,
        changes: &Changes,
        to: &Path,
    ) -> Result<Output, Problem> {
        if self.version < FIRST_WRITABLE_VERSION {
            return Err(Problem::Uneditable(format!(
                "this is FBX {}.{}, and versions before 7 are read-only. \
                 Export it again as FBX 2011 or later.",
                self.version / 1000,
                self.version % 1000 / 100
            )));
        }
        let clusters = self.layout.rewrite(character, changes)?;
        let skins = self.layout.blend_weights.rewrite(character, changes)?;
        let is_binary = self.bytes.starts_with(binary::MAGIC);
        let splice = if is_binary { binary::splice } else { ascii::splice };
        let mut bytes = Cow::from(&self.bytes);
        for (class, deformers) in [(Class::CLUSTER, clusters), (Class::SKIN, skins)] {
            if deformers.iter().any(|deformer| deformer.replacement.is_some()) {
                bytes = splice(&bytes, class, &deformers)?.into();
            }
        }
        if changes.kinds().intersects(ChangeKinds::INFLUENCES | ChangeKinds::NEW_SKINS) {
            let apply = if is_binary { binary_graft::apply } else { ascii_graft::apply };
            let graft = binding::graft(self, character, changes)?;
            bytes = apply(&bytes, &graft).ok_or_else(clusters::unusual_layout)?.into();
            // The graft goes by lines, and text that was edited by hand may not.
            if !is_binary && load::scene(&bytes, load::Part::Geometry).is_err() {
                return Err(clusters::unusual_layout());
            }
        }
        Ok(Staged::new(to, |out| Ok(out.write_all(&bytes)?))?.into())
    }

    fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["fbx"]
    }

    fn is_clip(&self) -> bool {
        self.is_clip
    }
}
