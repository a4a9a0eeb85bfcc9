//! An open file as a character.

use rustc_hash::FxHashMap;
use skinsmith_core::{
    Character, Data, Influence, Matrix, Origin, Skeleton, Skin, Unknown, UpAxis, Weights,
};

use super::accessor::{Component, Elements, damaged};
use super::primitive::{self, Part};
use super::sets::Sets;
use super::source::Source;
use super::{CENTIMETRES_PER_METRE, bind, draco, item, nodes, schema};
use crate::Problem;
use crate::exported::{BindSpace, Joints, ROUNDING, Tree, check_size, in_centimetres};

/// What an influence counts as in the limit on decoded data: the numbers of its matrix.
const NUMBERS_PER_INFLUENCE: usize = 16;
/// Optimisers round positions to 14 bits by default, and store them in 16.
const USUAL_GRID_STEPS: f64 = 16383.0;

/// One set of JOINTS and WEIGHTS, which is all that a viewer must read.
const USUAL_CAP: usize = 4;

/// One mesh under one skin, and the nodes that pair them.
pub(super) struct SkinnedMesh {
    pub(super) mesh: usize,
    pub(super) nodes: Vec<usize>,
    pub(super) parts: Vec<Part>,
    /// The joint number that stands for no joint.
    pub(super) neutral_bone: Option<u16>,
    pub(super) skin: usize,
}

pub(super) fn character(
    source: &Source,
    tree: &Tree,
    skeleton: Skeleton,
    joints: &Joints,
    wanted: Data,
) -> Result<(Character, Vec<SkinnedMesh>), Problem> {
    let mut meshes = skinned_meshes(&source.root);
    let shapes = tree.short_names(&meshes.iter().map(|mesh| mesh.nodes[0]).collect::<Vec<_>>());
    let worlds = nodes::worlds(tree, &nodes::rest_locals(&source.root));
    let reader = Reader { source, tree, joints, worlds, wanted };
    let skins = meshes.iter_mut().zip(&shapes).map(|(mesh, shape)| reader.skin(mesh, shape));
    let character = Character {
        unskinned: Vec::new(),
        skins: skins.collect::<Result<_, _>>()?,
        skeleton,
        up_axis: Ok(UpAxis::Y),
        faces_minus_z: false,
        origin: Origin::of_exporter(source.root.asset.generator.as_deref().unwrap_or_default()),
        unskinned_weights: tree.short_names(&weighted_without_skin(&source.root)),
        centimetres_per_unit: CENTIMETRES_PER_METRE,
        supplied: Data::WEIGHTS | Data::STRAY_WEIGHTS | Data::POINTS | Data::FACES | Data::UVS,
        rounding: ROUNDING,
        unread: Vec::new(),
        usual_cap: Some(USUAL_CAP),
    };
    Ok((character, meshes))
}

fn skinned_meshes(root: &schema::Root) -> Vec<SkinnedMesh> {
    let mut meshes: Vec<SkinnedMesh> = Vec::new();
    let mut by_pair = FxHashMap::default();
    for (index, node) in root.nodes.iter().enumerate() {
        let (Some(mesh), Some(skin)) = (node.mesh, node.skin) else { continue };
        let at = *by_pair.entry((mesh, skin)).or_insert(meshes.len());
        if at == meshes.len() {
            let (nodes, parts, neutral_bone) = (Vec::new(), Vec::new(), neutral_bone(root, skin));
            meshes.push(SkinnedMesh { mesh, skin, nodes, parts, neutral_bone });
        }
        meshes[at].nodes.push(index);
    }
    meshes
}

/// The nodes that show a mesh with weights, which no node shows under a skin.
fn weighted_without_skin(root: &schema::Root) -> Vec<usize> {
    let has_weights = |it: &schema::Primitive| it.attributes.contains_key("WEIGHTS_0");
    let mut is_left: Vec<bool> =
        root.meshes.iter().map(|mesh| mesh.primitives.iter().any(has_weights)).collect();
    for mesh in root.nodes.iter().filter_map(|node| node.skin.and(node.mesh)) {
        is_left.get_mut(mesh).into_iter().for_each(|is_left| *is_left = false);
    }
    let shows_one =
        |node: &usize| root.nodes[*node].mesh.and_then(|it| is_left.get(it)) == Some(&true);
    (0..root.nodes.len()).filter(shows_one).collect()
}

/// glTF allows no vertex without weight, so Blender adds a joint and gives such vertices to it.
fn neutral_bone(root: &schema::Root, skin: usize) -> Option<u16> {
    let is_neutral = |node: &schema::Node| {
        // After a round trip through Blender, the name may have a number.
        let stem = node.name.as_deref().and_then(|name| name.split('.').next());
        stem == Some("neutral_bone") && node.children.is_empty()
    };
    let mut joints = root.skins.get(skin)?.joints.iter();
    joints.rposition(|&node| root.nodes.get(node).is_some_and(is_neutral))?.try_into().ok()
}

struct Reader<'a> {
    source: &'a Source,
    tree: &'a Tree,
    joints: &'a Joints,
    /// Of every node, in metres.
    worlds: Vec<Matrix>,
    wanted: Data,
}

impl Reader<'_> {
    fn skin(&self, skinned: &mut SkinnedMesh, shape: &str) -> Result<Skin, Problem> {
        let source = self.source;
        let stored = item(&source.root.skins, skinned.skin, "skin")?;
        let mesh = item(&source.root.meshes, skinned.mesh, "mesh")?;
        skinned.parts = primitive::parts(source, mesh, shape)?;
        let point_count = skinned.parts.last().map_or(0, |last| last.points.end);
        check_size(shape, point_count, stored.joints.len(), 0)?;
        let slots = skinned.parts.iter().map(|part| part.points.len() * part.sets.len() * 4).sum();
        check_size(shape, 0, 0, slots)?;

        let mesh_to_joints = self.mesh_to_joints(stored, shape)?;
        let space = self.bind_space(stored, &mesh_to_joints, skinned.nodes[0], shape)?;
        let (mut points, mut point_step) = (Vec::new(), 0.0_f64);
        for part in &skinned.parts {
            let positions = part.attribute(source, part.positions)?;
            space.place(positions.iter(), shape, &mut points)?;
            if positions.component != Component::F32 {
                point_step = point_step.max(1.0 / positions.component.one().min(USUAL_GRID_STEPS));
            } else if source.draco.holds(part.positions) {
                point_step = point_step.max(draco::grid(&Vec::from_iter(positions.iter())).0);
            }
        }
        let influences =
            stored.joints.iter().zip(&mesh_to_joints).map(|(&node, matrix)| Influence {
                joint: self.joints.of(node),
                locked: false,
                inverse_bind: Ok(space.inverse_bind(matrix)),
            });
        let sets = skinned.parts.iter().map(|part| Sets::new(source, part));
        let sets: Vec<Sets> = sets.collect::<Result<_, _>>()?;
        let name = stored.name.clone().filter(|name| !name.is_empty());
        let mut skin = Skin {
            cluster: name.unwrap_or_else(|| format!("skin{}", skinned.skin)),
            paths: skinned.nodes.iter().map(|&node| self.tree.paths[node].clone()).collect(),
            instances: skinned.nodes.len(),
            bind_matrix: space.to_world,
            world: Ok(space.to_world),
            points: Ok(points),
            point_step,
            history: Err(Unknown::because("glTF holds no history")),
            ..Skin::new(shape, influences.collect(), Weights::default())
        };
        Sets::fill(&sets, &mut skin, skinned.neutral_bone);
        let is_needed = |_: &u16| skin.weights.rows().any(|row| row.values.is_empty());
        let neutral_bone = skinned.neutral_bone.filter(is_needed);
        skin.neutral_joint = neutral_bone.map(|bone| skin.influences[usize::from(bone)].joint);
        if self.wanted.intersects(Data::FACES | Data::UVS) {
            let with_uvs = self.wanted.contains(Data::UVS);
            let faces = primitive::faces(source, mesh, &skinned.parts, with_uvs)?;
            check_size(shape, 0, 0, faces.corners.len())?;
            skin.mesh = Ok(faces);
        }
        Ok(skin)
    }

    /// The inverse bind matrices, which are identities when the skin has none.
    fn mesh_to_joints(&self, skin: &schema::Skin, shape: &str) -> Result<Vec<Matrix>, Problem> {
        let count = skin.joints.len();
        let Some(accessor) = skin.inverse_bind_matrices else {
            self.source.count_numbers(count * NUMBERS_PER_INFLUENCE)?;
            return Ok(vec![Matrix::identity(); count]);
        };
        let stored = Elements::<16>::new(self.source, accessor)?;
        if stored.count < count {
            return Err(damaged(accessor, "has fewer matrices than its skin has joints"));
        }
        let convert = |numbers: [f64; 16]| {
            in_centimetres(Matrix::from_column_slice(&numbers), CENTIMETRES_PER_METRE, shape)
        };
        stored.iter().take(count).map(convert).collect()
    }

    fn bind_space(
        &self,
        skin: &schema::Skin,
        mesh_to_joints: &[Matrix],
        mesh_node: usize,
        shape: &str,
    ) -> Result<BindSpace, Problem> {
        let world = |node: usize| in_centimetres(self.worlds[node], CENTIMETRES_PER_METRE, shape);
        let mut top_down: Vec<_> = skin.joints.iter().copied().zip(mesh_to_joints).collect();
        top_down.sort_by_key(|&(node, _)| self.joints.of(node));
        let carried = top_down.iter().map(|&(node, matrix)| Ok(world(node)? * matrix));
        let carried: Vec<Matrix> = carried.collect::<Result<_, Problem>>()?;
        let above = |&node: &usize| self.tree.parents[node];
        let mut above_root: Vec<usize> =
            std::iter::successors(top_down.first().and_then(|top| above(&top.0)), above).collect();
        above_root.reverse();
        let mut frames = vec![Matrix::identity()];
        for node in above_root.into_iter().chain([mesh_node]) {
            frames.push(world(node)?);
        }
        Ok(BindSpace::new([bind::mesh_to_world(&carried, &frames)], CENTIMETRES_PER_METRE))
    }
}
