//! The scene's skin clusters, without their bulk data.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use skinsmith_core::{
    HistoryNode, Influence, JointIndex, Method, Normalization, PointIndex, Skin, Unknown, Weights,
    limits,
};

use super::history::{Chain, ShapePlugs};
use super::{SkinNodes, Unreadable, matrix, parent_path};
use crate::Result;
use crate::api::{Api, Class, Node, NodeInfo, Output};
use crate::cluster::{Cluster, input_of};

#[derive(Default)]
pub struct Found {
    pub skins: Vec<(SkinNodes, Skin)>,
    pub unreadable: Vec<Unreadable>,
}

/// The influences' joint indices are left for [`link_influences`], and their matrices for
/// [`read_binds`].
pub fn find(api: &dyn Api) -> Result<Found> {
    let mut found = Found::default();
    for cluster in api.nodes(Class::SkinCluster)? {
        let name = api.describe(cluster)?.name;
        let mut paths = Vec::new();
        let read = api.output(cluster).and_then(|output| {
            let Some(output) = output else { return Ok(None) };
            let shape = api.describe(output.shape)?;
            paths.extend(
                shape.paths.iter().flat_map(|path| [path.clone(), parent_path(path).into()]),
            );
            let (nodes, mut skin) = read_skin(api, cluster, &name, output, &shape)?;
            skin.paths = paths.clone();
            Ok(Some((nodes, skin)))
        });
        match read {
            Ok(skin) => found.skins.extend(skin),
            Err(reason) => {
                let reason = reason.to_string();
                found.unreadable.push(Unreadable { cluster, name, reason, paths });
            }
        }
    }
    Ok(found)
}

pub fn link_influences(skins: &mut [(SkinNodes, Skin)], joints: &[Node]) {
    let indices: FxHashMap<Node, usize> = joints.iter().copied().zip(0..).collect();
    for (nodes, skin) in skins {
        for (influence, node) in skin.influences.iter_mut().zip(&nodes.cluster.influences) {
            influence.joint = JointIndex::new(indices[node]);
        }
    }
}

/// The points that the cluster deforms, when that isn't all of them.
pub fn members(api: &dyn Api, cluster: &Cluster) -> Option<Vec<PointIndex>> {
    let grid = &cluster.grid;
    // Maya may have no component to give under component tags. A point that is wrongly taken for
    // a member has no weights to move.
    let listed = api.members(cluster.node, cluster.output.index).ok().filter(|component| {
        component.part == grid.part && !component.complete && !component.elements.is_empty()
    });
    let Some(component) = listed else {
        return grid.is_periodic().then(|| grid.distinct_points());
    };
    let elements = (0..component.element_count()).map(|at| component.element(at));
    let mut points: Vec<_> = elements.filter_map(|element| grid.point_at(element)).collect();
    points.sort_unstable();
    points.dedup();
    (points.len() < grid.point_count()).then_some(points)
}

fn read_skin(
    api: &dyn Api,
    node: Node,
    name: &str,
    output: Output,
    shape: &NodeInfo,
) -> Result<(SkinNodes, Skin)> {
    let grid = api.grid(&input_of(node, output.index))?;
    let (Some(geometry), Some(plugs)) = (grid.geometry(), ShapePlugs::of(&shape.kind)) else {
        return Err(format!("{} is not a mesh, a NURBS shape or a lattice", shape.name).into());
    };
    if api.flag(&output.shape.plug("intermediateObject"))? {
        return Err(format!("its shape {} is an intermediate object", shape.name).into());
    }
    if grid.point_count() > limits::MAX_POINTS {
        return Err(format!("it has over {} points", limits::MAX_POINTS).into());
    }
    check_matrix_inputs(api, node)?;
    let chain = Chain::read(api, output.shape, plugs)?;
    let renumbered_by = match chain.topology_change_after(node) {
        Some(changer) => Some(changer.name.clone()),
        None if api.grid(&chain.output_geometry())? != grid => Some(shape.name.clone()),
        None => None,
    };
    let cluster = Cluster {
        node,
        name: name.into(),
        output,
        grid,
        influences: api.influences(node)?,
        slots: api.slots(node)?,
        renumbered: renumbered_by.is_some(),
    };
    let integer = |name| api.integer(&node.plug(name));
    let mut weights = Weights::default();
    weights.pad_to(grid.point_count());
    let skin = Skin {
        cluster: name.into(),
        geometry,
        normalization: match integer("normalizeWeights")? {
            0 => Normalization::None,
            2 => Normalization::Post,
            _ => Normalization::Interactive,
        },
        method: match integer("skinningMethod")? {
            1 => Method::DualQuaternion,
            2 => Method::Blended,
            _ => Method::Linear,
        },
        maintained_cap: match api.flag(&node.plug("maintainMaxInfluences"))? {
            true => usize::try_from(integer("maxInfluences")?).ok(),
            false => None,
        },
        renumbered_by,
        bind_matrix: matrix(api, &node.plug("geomMatrix"))?,
        world: Ok(matrix(api, &output.shape.plug("worldMatrix").element(output.instance))?),
        ..Skin::new(&shape.name, influences(api, &cluster)?, weights)
    };
    Ok((SkinNodes { cluster: Rc::new(cluster), chain }, skin))
}

/// MFnSkinCluster can crash on an input that is not a transform's world matrix.
fn check_matrix_inputs(api: &dyn Api, cluster: Node) -> Result<()> {
    let matrices = cluster.plug("matrix");
    let slots = api.indices(&matrices)?;
    if slots.len() > limits::MAX_INFLUENCES {
        return Err(format!("it has over {} influences", limits::MAX_INFLUENCES).into());
    }
    for slot in slots {
        let Some(source) = api.source(&matrices.element(slot))? else { continue };
        if source.attribute != "worldMatrix" || !api.has_attribute(source.node, "rotateOrder")? {
            let (node, attribute) = (api.describe(source.node)?.name, source.attribute);
            return Err(format!(
                "matrix[{slot}] comes from {node}.{attribute}, not from a transform's worldMatrix"
            )
            .into());
        }
    }
    Ok(())
}

fn influences(api: &dyn Api, cluster: &Cluster) -> Result<Vec<Influence>> {
    let lock_slots = api.indices(&cluster.node.plug("lockWeights"))?;
    let influence = |&slot: &u32| {
        let locked = cluster.lock_of(api, slot, &lock_slots)?.is_some();
        Ok(Influence {
            joint: JointIndex::default(),
            locked,
            inverse_bind: Err(Unknown::not_read()),
        })
    };
    cluster.slots.iter().map(influence).collect()
}

pub fn read_binds(api: &dyn Api, cluster: &Cluster, skin: &mut Skin) -> Result<()> {
    let binds = cluster.node.plug("bindPreMatrix");
    let bind_slots = api.indices(&binds)?;
    for (influence, &slot) in skin.influences.iter_mut().zip(&cluster.slots) {
        influence.inverse_bind = if bind_slots.contains(&(slot as i32)) {
            Ok(matrix(api, &binds.element(slot))?)
        } else {
            Err(Unknown::because(format!("{} has no bindPreMatrix[{slot}]", cluster.name)))
        };
    }
    Ok(())
}

/// The name of a node that keeps skin layers for the cluster.
pub fn layers(api: &dyn Api, cluster: &Cluster) -> Result<Option<String>> {
    let mut seen: FxHashSet<Node> = cluster.influences.iter().copied().collect();
    for neighbour in api.neighbours(cluster.node)?.into_iter().filter(|&node| seen.insert(node)) {
        let info = api.describe(neighbour)?;
        if HistoryNode::is_skin_layers(&info.kind) {
            return Ok(Some(info.name));
        }
    }
    Ok(None)
}
