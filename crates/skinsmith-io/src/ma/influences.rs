//! Adding a cluster's influences and removing them, in the statements that Maya saves for that.

use std::collections::BTreeSet;

use skinsmith_core::{Changes, Skin};

use super::attributes::{Attributes, Setting};
use super::scene::{Connection, NodeId, Scene};
use super::weight_text::push_weight;
use super::write::{Splice, remove};
use super::{Fault, MayaAscii, Parsed};

/// What Maya connects from a joint to its slot. The colour is missing from old scenes.
const LINKS: [(&str, &str); 3] = [("wm", "ma"), ("liw", "lw"), ("obcc", "ifcl")];
/// The cluster's arrays that have an element for each slot.
const BY_SLOT: [&str; 7] = ["ma", "lw", "ifcl", "pm", "dpf", "drp", "bsp"];
const DEFAULT_DROPOFF: u32 = 4;
const LOCK_DECLARATION: &str =
    r#"addAttr -ci true -sn "liw" -ln "lockInfluenceWeights" -min 0 -max 1 -at "bool";"#;

/// Returns the slot of each influence, the added ones too, or `None` for one that is removed.
pub(super) fn rebind(
    file: &MayaAscii,
    index: usize,
    skin: &Skin,
    changes: &Changes,
    splices: &mut Vec<Splice<'_>>,
) -> Parsed<Vec<Option<u32>>> {
    let (added, removed) = (changes.added_to(index), changes.removed_from(index));
    let (scene, cluster) = (&file.scene, &file.clusters[index]);
    let mut slots: Vec<Option<u32>> = cluster.slots.iter().copied().map(Some).collect();
    if added.is_empty() && removed.is_empty() {
        return Ok(slots);
    }
    let (node, newline) = (cluster.node, scene.newline());
    let refuse = |cause: String| Fault::at(scene[node].block_end, cause);
    let joints = added.iter().chain(removed.iter().map(|it| &skin.influences[it.get()]));
    let mut joints = joints.map(|influence| file.hierarchy.joints[influence.joint.get()]);
    let is_outside = |node: NodeId| scene[node].is_unread() || scene.file_of(node).is_some();
    // A joint that needs its path has another one until Maya has applied the reference edits.
    let is_out_of_reach = |&joint: &NodeId| {
        let needs_path = file.hierarchy.names[&joint] != scene[joint].name;
        is_outside(joint) || (needs_path && scene.lineage(joint).any(is_outside))
    };
    if let Some(joint) = joints.find(is_out_of_reach) {
        let (joint, cluster) = (&scene[joint].name, &skin.cluster);
        return Err(refuse(format!(
            "{joint} is in a referenced file. Change the influences of {cluster} in Maya."
        )));
    }

    let freed: Vec<u32> = removed.iter().filter_map(|it| slots[it.get()].take()).collect();
    let cut = cut_links(scene, node, &freed);
    let mut statements: Vec<_> = cut.iter().map(|link| link.statement.clone()).collect();
    statements.sort_by_key(|statement| statement.start);
    // One at a time, so that a new statement can follow any of them.
    statements.chunks(1).for_each(|statement| remove(scene, statement, splices));

    let parse = |statement: &std::ops::Range<usize>| {
        Setting::parse(scene.source_at(statement.start), statement.clone())
    };
    let mut settings: Vec<Setting> =
        scene[node].settings.iter().map(parse).collect::<Parsed<_>>()?;
    settings.retain(|setting| is_by_slot(&setting.plug));
    let last_link = |name: &str| scene.inputs(node).filter(|it| it.plug.is(&[name])).last();
    let after_setting = |name: &str| {
        let last = settings.iter().rfind(|setting| setting.plug.is(&[name]));
        last.map_or(usize::MAX, |it| it.statement.end + 1).min(scene[node].block_end)
    };
    let first = first_free_slot(scene, node, &settings, skin);
    let mut insert = |at: usize, text: String| splices.push(Splice::text(scene, at..at, &text));
    for (slot, influence) in (first..).zip(added) {
        let slot =
            u32::try_from(slot).map_err(|_| refuse("the cluster has no free slot.".into()))?;
        slots.push(Some(slot));
        let matrix = skin.own_inverse_bind(influence);
        let matrix = matrix
            .map_err(|why| refuse(format!("{} can't be bound, because {why}.", skin.shape)))?;
        let mut text = format!("{newline}\tsetAttr \".pm[{slot}]\" -type \"matrix\"");
        matrix.iter().for_each(|&value| push_weight(&mut text, value));
        insert(after_setting("pm"), text + ";");
        let dropoff = format!("{newline}\tsetAttr \".dpf[{slot}]\"  {DEFAULT_DROPOFF};");
        insert(after_setting("dpf"), dropoff);

        let joint = file.hierarchy.joints[influence.joint.get()];
        let is_unique = file.hierarchy.names[&joint] == scene[joint].name;
        let name = if is_unique { scene[joint].name.clone() } else { scene.path(joint) };
        let ends = [(&name, joint), (&scene[node].name, node)];
        if let Some((name, _)) = ends.into_iter().find(|end| scene.graph.find(end.0) != Some(end.1))
        {
            return Err(refuse(format!("two nodes are called {name}. Rename one of them.")));
        }
        for (from, to) in LINKS.into_iter().filter(|it| it.1 != "ifcl" || last_link(it.1).is_some())
        {
            // The joint may be created after the cluster's other connections.
            let after = last_link(to).or_else(|| scene.inputs(node).last());
            let at =
                after.map(|link| link.statement.end + 1).filter(|&at| at >= scene[joint].block_end);
            let plug = format!("{}.{to}[{slot}]", scene[node].name);
            let text = format!("{newline}connectAttr \"{name}.{from}\" \"{plug}\";");
            insert(at.unwrap_or(scene.own_text().trim_ascii_end().len()), text);
        }
    }
    for setting in &settings {
        let is_linked = LINKS.iter().any(|link| setting.plug.is(&[link.1]));
        let lost = cut.iter().filter(|it| is_linked && it.plug.last() == setting.plug.last());
        let is_ours = is_linked || setting.plug.is(&["pm"]) || setting.plug.is(&["dpf"]);
        let gained = if is_ours { added.len() } else { 0 };
        splices.extend(resized(scene, setting, gained, lost.count()));
    }
    Ok(slots)
}

/// Gives each added joint the attribute that locks it, unless it has it.
pub(super) fn declare_locks(
    file: &MayaAscii,
    changes: &Changes,
    splices: &mut Vec<Splice<'_>>,
) -> Parsed<()> {
    let added = changes.added_influences.iter().flat_map(|each| &each.1);
    let joints: BTreeSet<NodeId> = added.map(|it| file.hierarchy.joints[it.joint.get()]).collect();
    let (scene, newline) = (&file.scene, file.scene.newline());
    for joint in joints {
        // Only a bound joint's lock is read, so a damaged one would first show in the result.
        Attributes::of(scene, joint)?.flag("liw", false)?;
        if !scene[joint].has_influence_lock {
            let at = scene[joint].declarations_end;
            splices.push(Splice::text(scene, at..at, &format!("{newline}\t{LOCK_DECLARATION}")));
        }
    }
    Ok(())
}

fn is_by_slot(plug: &super::plug::Plug<'_>) -> bool {
    BY_SLOT.iter().any(|name| plug.is(&[name]))
}

/// The connections into these slots, and the one that makes one of their joints the painted one.
fn cut_links<'a>(scene: &'a Scene, cluster: NodeId, slots: &[u32]) -> Vec<Connection<'a>> {
    let is_freed =
        |link: &Connection| is_by_slot(&link.plug) && slots.contains(&link.plug.index(0));
    let mut cut: Vec<Connection> = scene.inputs(cluster).filter(is_freed).collect();
    let mut painted = scene.inputs(cluster).filter(|link| link.plug.is(&["ptt"]));
    cut.extend(painted.find(|painted| cut.iter().any(|link| link.other == painted.other)));
    cut
}

/// The first beyond all that a joint has ever had, since weights and matrices outlive their joints.
fn first_free_slot(scene: &Scene, cluster: NodeId, settings: &[Setting], skin: &Skin) -> u64 {
    let linked = scene.inputs(cluster).map(|link| link.plug).filter(is_by_slot);
    let plugs = settings.iter().map(|setting| setting.plug).chain(linked);
    let slots = plugs.filter_map(|plug| Some(*plug.range(0)?.end()));
    let last = slots.chain(skin.stray_weights.iter().map(|stray| stray.slot)).max();
    last.map_or(0, |last| u64::from(last) + 1)
}

/// The size that a statement gives its array, brought up to date.
fn resized<'a>(scene: &Scene, setting: &Setting, gained: usize, lost: usize) -> Option<Splice<'a>> {
    let size = setting.size.filter(|_| gained != lost)?;
    let (flags, old) = (setting.statement.start..setting.target.span.start, format!(" {size} "));
    let at = flags.start + memchr::memmem::find(&scene.text[flags], old.as_bytes())?;
    let size = (size as usize + gained).saturating_sub(lost);
    Some(Splice::text(scene, at..at + old.len(), &format!(" {size} ")))
}
