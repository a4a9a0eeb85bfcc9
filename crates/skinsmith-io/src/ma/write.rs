//! Writing changes into a scene's text. Every byte outside the changed statements stays.

use std::io::{self, Write};
use std::ops::Range;

use skinsmith_core::{Changes, Character, JointLocks, Label};

use super::attributes::Attributes;
use super::scene::{NodeId, Scene};
use super::weight_text::WeightText;
use super::{Fault, MayaAscii, Parsed, blend_weights, influences};

/// A span of the file, and what takes its place.
pub(super) struct Splice<'a> {
    span: Range<usize>,
    content: Content<'a>,
}

impl Splice<'_> {
    /// In the scene's own encoding.
    pub(super) fn text(scene: &Scene, span: Range<usize>, text: &str) -> Self {
        Self { span, content: Content::Bytes(scene.parts[0].encoding.encode(text).0.into_owned()) }
    }
}

enum Content<'a> {
    Bytes(Vec<u8>),
    Weights(WeightText<'a>),
}

pub(super) fn splices<'a>(
    file: &'a MayaAscii,
    character: &'a Character,
    changes: &'a Changes,
) -> Parsed<Vec<Splice<'a>>> {
    let scene = &file.scene;
    let mut splices = Vec::new();
    for (index, (skin, cluster)) in character.skins.iter().zip(&file.clusters).enumerate() {
        let edit = changes.edit_of(index);
        let (added, removed) = (changes.added_to(index), changes.removed_from(index));
        let clears_strays = changes.cleared_strays.contains(&index);
        if edit.is_some() || clears_strays || !added.is_empty() || !removed.is_empty() {
            check_own(scene, cluster.node)?;
        }
        let slots = influences::rebind(file, index, skin, changes, &mut splices)?;
        // Zeros left on a slot with no joint would be stray weights.
        let mut stored = skin.weights.rows().flat_map(|row| row.influences);
        let leaves_zeros = slots.contains(&None) && stored.any(|it| slots[it.get()].is_none());
        if edit.is_some() || clears_strays || leaves_zeros {
            let strays = if clears_strays { &[] } else { skin.stray_weights.as_slice() };
            let text = Content::Weights(WeightText::new(scene, cluster, skin, edit, strays, slots));
            replace(scene, cluster.node, &cluster.spelling.statements, text, &mut splices);
        }
    }
    influences::declare_locks(file, changes, &mut splices)?;
    for (index, changed) in &changes.blend_weights {
        let (node, skin) = (file.clusters[*index].node, &character.skins[*index]);
        check_own(scene, node)?;
        let (statements, text) = blend_weights::rewrite(scene, node, skin, changed)?;
        replace(scene, node, &statements, Content::Bytes(text.into()), &mut splices);
    }
    for (joint, label @ Label { side, kind, other }) in &changes.labels {
        let (node, old) = (file.hierarchy.joints[joint.get()], &character.skeleton[*joint]);
        let differing = JointLocks::between(&old.label, label);
        check_unlocked(scene, node, old.locks & differing, "label")?;
        let escaped = other.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        let values = [
            (JointLocks::SIDE, "sd", "", (*side as i32).to_string()),
            (JointLocks::TYPE, "typ", "", kind.to_string()),
            (JointLocks::OTHER_TYPE, "otp", "-type \"string\" ", format!("\"{escaped}\"")),
        ];
        for (_, name, flags, value) in values.iter().filter(|each| differing.contains(each.0)) {
            set(scene, node, name, flags, value, &mut splices)?;
        }
    }
    for joint in &changes.zeroed_orients {
        let node = file.hierarchy.joints[joint.get()];
        check_unlocked(
            scene,
            node,
            character.skeleton[*joint].locks & JointLocks::ORIENT,
            "joint orient",
        )?;
        for setting in &Attributes::of(scene, node)?.settings {
            let zeros = match setting.plug.last() {
                b"jo" => "0 0 0 ",
                b"jox" | b"joy" | b"joz" => "0",
                _ => continue,
            };
            splices.push(Splice {
                span: setting.values.rest(),
                content: Content::Bytes(zeros.into()),
            });
        }
    }
    splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
    Ok(splices)
}

/// A referenced file is never written to.
fn check_own(scene: &Scene, node: NodeId) -> Parsed<()> {
    let place = match scene.file_of(node) {
        _ if scene[node].is_unread() => "a referenced file".to_owned(),
        Some(file) => file.display().to_string(),
        None => return Ok(()),
    };
    Err(Fault::at(0, format!("{} is in {place}. Change it there.", scene[node].name)))
}

fn check_unlocked(scene: &Scene, node: NodeId, in_the_way: JointLocks, what: &str) -> Parsed<()> {
    check_own(scene, node)?;
    if in_the_way.is_empty() {
        return Ok(());
    }
    let cause = format!("the {what} of {} is locked. Unlock it in Maya.", scene[node].name);
    Err(Fault::at(scene[node].block_end, cause))
}

/// Gives an attribute a value, in its own statement if it has one.
fn set(
    scene: &Scene,
    node: NodeId,
    name: &str,
    flags: &str,
    value: &str,
    splices: &mut Vec<Splice>,
) -> Parsed<()> {
    let end = scene[node].block_end;
    let (span, text) = match Attributes::of(scene, node)?.last(name) {
        Some(setting) => (setting.values.rest(), value.to_owned()),
        None => (end..end, format!("{}\tsetAttr \".{name}\" {flags}{value};", scene.newline())),
    };
    splices.push(Splice::text(scene, span, &text));
    Ok(())
}

/// Removes the old statements, and puts the new ones in the place of the first, or with the
/// cluster's other statements if that lies elsewhere.
fn replace<'a>(
    scene: &Scene,
    cluster: NodeId,
    statements: &[Range<usize>],
    content: Content<'a>,
    splices: &mut Vec<Splice<'a>>,
) {
    let block_end = scene[cluster].block_end;
    let first = splices.len();
    remove(scene, statements, splices);
    match splices.get_mut(first).filter(|splice| splice.span.end <= block_end) {
        Some(splice) => splice.content = content,
        None => splices.push(Splice { span: block_end..block_end, content }),
    }
}

/// Takes statements out, each with the line break before it.
pub(super) fn remove(scene: &Scene, statements: &[Range<usize>], splices: &mut Vec<Splice<'_>>) {
    let first = splices.len();
    for statement in statements {
        let before = &scene.text[..statement.start];
        let blank_start = before.trim_ascii_end().len();
        // After a comment, the line break has to stay to end it.
        let line = || {
            &before[memchr::memrchr2(b'\n', b'\r', &before[..blank_start]).map_or(0, |at| at + 1)
                ..blank_start]
        };
        let start = match splices[first..].last() {
            Some(last) if last.span.end == blank_start => blank_start,
            _ if line().contains(&b'/') => statement.start,
            _ => blank_start,
        };
        match splices[first..].last_mut() {
            Some(last) if last.span.end == start => last.span.end = statement.end + 1,
            _ => splices.push(Splice {
                span: start..statement.end + 1,
                content: Content::Bytes(Vec::new()),
            }),
        }
    }
}

pub(super) fn write_spliced(
    text: &[u8],
    splices: &[Splice],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut copied = 0;
    for Splice { span, content } in splices {
        out.write_all(&text[copied..span.start])?;
        match content {
            Content::Bytes(bytes) => out.write_all(bytes)?,
            Content::Weights(weights) => weights.write(out)?,
        }
        copied = span.end;
    }
    out.write_all(&text[copied..])
}
