//! Writing the joints of skins, and their inverse bind matrices.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use skinsmith_core::matrices::inverse;
use skinsmith_core::{
    Changes, Character, Influence, InfluenceIndex, Known, Matrix, NewSkin, Shape, Skin, Unknown,
};

use super::accessor::{Elements, Span};
use super::primitive::Part;
use super::storage::Storage;
use super::{CENTIMETRES_PER_METRE, Gltf};
use crate::Problem;
use crate::exported::in_file_unit;

/// A joint's node and its inverse bind matrix, as they are stored.
type Binding = (usize, [f32; 16]);

/// Gives each mesh the joints that it is to have. Meshes that share a skin go on sharing one for as
/// long as their joints are the same.
pub(super) fn update(
    file: &Gltf,
    character: &Character,
    changes: &Changes,
    storage: &mut Storage<'_>,
) -> Result<(), Problem> {
    let mut by_skin: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    (0..).zip(&file.meshes).for_each(|(index, it)| by_skin.entry(it.skin).or_default().push(index));
    let is_kept =
        |&user: &usize| changes.added_to(user).is_empty() && changes.removed_from(user).is_empty();
    for (skin, users) in by_skin.into_iter().filter(|each| !each.1.iter().all(is_kept)) {
        let (stored, original) = (stored(file, skin)?, storage.json["skins"][skin].clone());
        // Each list of joints, with the skin that has it.
        let mut lists: Vec<(Vec<Binding>, usize)> = Vec::new();
        if users.iter().any(is_kept) {
            lists.push((stored.clone(), skin));
        }
        for user in users {
            let (own, mesh) = (&character.skins[user], &file.meshes[user]);
            let mut list = stored.clone();
            for influence in changes.added_to(user) {
                let matrix = own.own_inverse_bind(influence).map(|it| it * own.bind_matrix);
                list.push(binding(file, influence, matrix, &own.shape)?);
            }
            let removed = changes.removed_from(user);
            let mut numbers = (0..).map(InfluenceIndex);
            list.retain(|_| numbers.next().is_some_and(|it| removed.binary_search(&it).is_err()));

            let mut index = lists.iter().find(|each| each.0 == list).map(|each| each.1);
            if index.is_none() {
                let mut json = original.clone();
                describe(file, &list, &mesh.parts, &own.shape, storage, &mut json)?;
                if lists.is_empty() {
                    storage.json["skins"][skin] = json;
                    index = Some(skin);
                } else {
                    index = Some(storage.push("skins", json));
                }
                lists.extend(index.map(|index| (list, index)));
            }
            mesh.nodes.iter().for_each(|&node| storage.json["nodes"][node]["skin"] = index.into());
        }
    }
    Ok(())
}

/// The space that a new skin's vertices are stored in.
///
/// Blender takes one rest pose from all the skins of a skeleton, so they must agree on each joint's
/// inverse bind matrix. A prop's own offset therefore goes into its vertices.
pub(super) struct MeshSpace {
    to_world: Matrix,
    /// From the shape's present space, in metres. `None` if that is the same one.
    pub step: Option<Matrix>,
}

impl MeshSpace {
    /// That of the skin with most of the same joints, or else the world.
    pub(super) fn of(character: &Character, new: &NewSkin) -> Result<Self, Problem> {
        const ROUNDING: f64 = 1e-5;
        let shape = &character.unskinned[new.shape];
        let own = shape.world.clone().map_err(Problem::cant_bind(&shape.name))?;
        let shared = |skin: &&Skin| {
            new.influences.iter().filter(|it| skin.influence_of(it.joint).is_some()).count()
        };
        let kin = character.skins.iter().rev().max_by_key(shared);
        let to_world = kin.map_or_else(Matrix::identity, |it| it.to_shared_pose * it.bind_matrix);
        let step = inverse(&to_world).map(|it| in_file_unit(it * own, CENTIMETRES_PER_METRE));
        let step = step.filter(|step| (step - Matrix::identity()).amax() > ROUNDING);
        Ok(Self { to_world: if step.is_some() { to_world } else { own }, step })
    }
}

/// Adds a skin for a shape that has none, and returns its number.
pub(super) fn create(
    file: &Gltf,
    new: &NewSkin,
    shape: &Shape,
    space: &MeshSpace,
    parts: &[Part],
    storage: &mut Storage<'_>,
) -> Result<usize, Problem> {
    let bind = |influence: &Influence| {
        let matrix = influence.inverse_bind.clone().map(|it| it * space.to_world);
        binding(file, influence, matrix, &shape.name)
    };
    let list: Vec<Binding> = new.influences.iter().map(bind).collect::<Result<_, _>>()?;
    let mut json = json!({ "name": shape.name });
    describe(file, &list, parts, &shape.name, storage, &mut json)?;
    Ok(storage.push("skins", json))
}

pub(super) fn buffer_of(file: &Gltf, parts: &[Part]) -> usize {
    let root = &file.source.root;
    let span = parts.first().and_then(|part| Span::of(root, &root.accessors[part.positions]));
    span.map_or(0, |span| span.buffer)
}

fn stored(file: &Gltf, skin: usize) -> Result<Vec<Binding>, Problem> {
    let skin = &file.source.root.skins[skin];
    let matrices = skin.inverse_bind_matrices.map(|it| Elements::<16>::new(&file.source, it));
    let matrices = matrices.transpose()?;
    let matrix = |place| {
        let stored = matrices.as_ref().map(|all| Matrix::from_column_slice(&all.get(place)));
        single_precision(&stored.unwrap_or_else(Matrix::identity))
    };
    Ok(skin.joints.iter().enumerate().map(|(place, &node)| (node, matrix(place))).collect())
}

fn binding(
    file: &Gltf,
    influence: &Influence,
    mesh_to_joint: Known<Matrix>,
    shape: &str,
) -> Result<Binding, Problem> {
    let matrix = mesh_to_joint.map_err(Problem::cant_bind(shape))?;
    let matrix = single_precision(&in_file_unit(matrix, CENTIMETRES_PER_METRE));
    if !matrix.iter().all(|value| value.is_finite()) {
        let reason = Unknown::because("a joint's matrix is too large for single precision");
        return Err(Problem::cant_bind(shape)(reason));
    }
    Ok((file.joints.nodes[influence.joint.get()], matrix))
}

fn single_precision(matrix: &Matrix) -> [f32; 16] {
    std::array::from_fn(|at| matrix[at] as f32)
}

/// Puts these joints into a skin's JSON, and their matrices into the buffer of its mesh's `parts`.
fn describe(
    file: &Gltf,
    list: &[Binding],
    parts: &[Part],
    shape: &str,
    storage: &mut Storage<'_>,
    skin: &mut Value,
) -> Result<(), Problem> {
    let lineage = |node: usize| std::iter::successors(Some(node), |&it| file.tree.parents[it]);
    let is_above = |top: usize, node: usize| lineage(node).any(|above| above == top);
    let common_root = |nodes: &mut dyn Iterator<Item = usize>| {
        let first = nodes.next();
        nodes.fold(first, |top, node| lineage(top?).find(|&top| is_above(top, node)))
    };
    let root = common_root(&mut list.iter().map(|each| each.0));
    let before = skin["joints"].as_array().into_iter().flatten();
    let mut before = before.filter_map(Value::as_u64).map(|node| node as usize).peekable();
    let was_valid = before.peek().is_none() || common_root(&mut before).is_some();
    if root.is_none() && was_valid {
        return Err(Problem::Uneditable(format!(
            "the joints of {shape} would have no common root, which glTF requires. \
             Put them under one node and export again."
        )));
    }
    let stated = skin["skeleton"].as_u64().map(|node| node as usize);
    if let (Some(stated), Some(root)) = (stated, root)
        && !is_above(stated, root)
    {
        skin["skeleton"] = root.into();
    }
    let bytes: Vec<u8> = list.iter().flat_map(|each| each.1).flat_map(f32::to_le_bytes).collect();
    skin["inverseBindMatrices"] = storage.append_matrices(&bytes, buffer_of(file, parts))?.into();
    skin["joints"] = list.iter().map(|each| each.0).collect();
    Ok(())
}
