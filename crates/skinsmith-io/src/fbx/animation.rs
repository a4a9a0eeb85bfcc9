//! Samples a file's takes.

use skinsmith_core::{Character, Pose, Poses};
use ufbx::{AnimStack, ElementType, Scene};

use super::load::{matrix, number, problem};
use crate::Problem;
use crate::exported::{Joints, Take, in_centimetres, sample};

/// For files that state no usable rate.
const DEFAULT_FRAMES_PER_SECOND: f64 = 30.0;

pub(super) fn poses(
    scene: &Scene,
    character: &Character,
    joints: &Joints,
    limit: usize,
) -> Result<Option<Poses>, Problem> {
    if scene.nodes.len() != joints.moves_skeleton.len() {
        return Err(Problem::content("the file's animation doesn't match its nodes."));
    }
    let stated = Some(scene.settings.frames_per_second).filter(|rate| (1.0..1e4).contains(rate));
    let rate = stated.unwrap_or(DEFAULT_FRAMES_PER_SECOND);
    let with_take = |stack| {
        let (start, end) = keyed_range(stack, joints)?;
        Some((stack, Take::between(start, end, rate)))
    };
    let (stacks, takes): (Vec<&AnimStack>, Vec<Take>) =
        scene.anim_stacks.into_iter().filter_map(with_take).unzip();

    let pose = |stack: &AnimStack, frame: f64| {
        let posed = ufbx::evaluate_scene(scene, &stack.anim, frame / rate, Default::default())
            .map_err(|error| problem(&error))?;
        let name = format!("{}, frame {frame}", stack.element.name);
        let world = |&node: &usize| {
            let world = matrix(&posed.nodes[node].node_to_world);
            in_centimetres(world, character.centimetres_per_unit, &name)
        };
        Ok(Pose { worlds: joints.nodes.iter().map(world).collect::<Result<_, _>>()?, name })
    };
    sample(&takes, limit, |take, frames| frames.iter().map(|&at| pose(stacks[take], at)).collect())
}

/// The seconds of a take in which the skeleton moves: one instant if it is keyed but still, and
/// `None` if it has no keys at all.
fn keyed_range(stack: &AnimStack, joints: &Joints) -> Option<(f64, f64)> {
    let on_skeleton = |property: &&ufbx::AnimProp| {
        property.element.type_ == ElementType::Node
            && property.prop_name.starts_with("Lcl ")
            && joints.moves_skeleton[number(&property.element)]
    };
    let properties = stack.layers.iter().flat_map(|layer| layer.anim_props.iter());
    let curves = properties.filter(on_skeleton).flat_map(|each| each.anim_value.curves.iter());
    let mut keyed = curves.flatten().filter(|curve| !curve.keyframes.is_empty()).peekable();
    let instant = keyed.peek()?.min_time;
    let (start, end) = keyed
        .filter(|curve| curve.min_value < curve.max_value)
        .map(|curve| (curve.min_time, curve.max_time))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((instant, instant));
    // A take may be cut from longer curves.
    let cut = (start.max(stack.time_begin), end.min(stack.time_end));
    Some(if cut.0 < cut.1 { cut } else { (start, end) })
}
