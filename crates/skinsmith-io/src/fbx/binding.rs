//! The deformers that added influences and new skins need, and those that removed ones leave.

use rustc_hash::FxHashSet;
use skinsmith_core::matrices::inverse;
use skinsmith_core::{
    Changes, Character, Edit, Influence, Known, Matrix, NewSkin, Skin, Unknown, Weights,
};
use ufbx::{Element, Scene};

use super::clusters::{Arrays, columns, shared, unusual_layout};
use super::graft::{Graft, NewRecord, Value};
use super::load::{self, matrix, number};
use super::{Fbx, mesh};
use crate::Problem;
use crate::exported::in_file_unit;

/// Autodesk's importer keeps lower ids for itself.
const FIRST_ID: i64 = 1_000_000;
/// Blender stores its armature's matrix in this child of each cluster.
const ASSOCIATE: &str = "TransformAssociateModel";

pub(super) fn graft(
    file: &Fbx,
    character: &Character,
    changes: &Changes,
) -> Result<Graft, Problem> {
    let scene = load::scene(&file.bytes, load::Part::Records)?;
    let taken = scene.elements.iter().filter_map(|element| id(element).ok()).collect();
    let (graft, next_id) = (Graft::default(), FIRST_ID);
    let mut binder = Binder { file, scene: &scene, character, taken, next_id, graft };
    for (index, skin) in character.skins.iter().enumerate() {
        if !changes.added_to(index).is_empty() || !changes.removed_from(index).is_empty() {
            binder.change_influences(index, skin, changes)?;
        }
    }
    changes.new_skins.iter().try_for_each(|new| binder.add_skin(new))?;
    Ok(binder.graft)
}

fn id(element: &Element) -> Result<i64, Problem> {
    let first = element.dom_node.as_ref().and_then(|record| record.values.first());
    first.map(|value| value.value_int).ok_or_else(unusual_layout)
}

struct Binder<'a> {
    file: &'a Fbx,
    scene: &'a Scene,
    character: &'a Character,
    taken: FxHashSet<i64>,
    next_id: i64,
    graft: Graft,
}

/// A skin deformer that gets clusters.
struct Deformer<'a> {
    id: i64,
    shape: &'a str,
    node: &'a ufbx::Node,
    /// The mesh's world matrix at bind time.
    bind_matrix: Matrix,
    /// From the space of the bind matrices to that of the influences.
    to_shared_pose: Matrix,
}

impl Binder<'_> {
    fn change_influences(
        &mut self,
        index: usize,
        skin: &Skin,
        changes: &Changes,
    ) -> Result<(), Problem> {
        let (scene, skins) = (self.scene, &self.file.layout.skins);
        let own = &skins[index];
        let removed = changes.removed_from(index).iter().flat_map(|it| &own.influences[it.get()]);
        let removed: FxHashSet<usize> = removed.copied().collect();
        let mut others = skins[..index].iter().chain(&skins[index + 1..]);
        if others.any(|other| {
            let mut clusters = other.influences.iter().flatten();
            other.deformer == own.deformer || clusters.any(|it| removed.contains(it))
        }) {
            return Err(shared(skin));
        }
        for cluster in removed {
            self.graft.removed.insert(id(&scene.skin_clusters[cluster].element)?);
        }

        let deformer = Deformer {
            id: id(&scene.skin_deformers[own.deformer].element)?,
            shape: &skin.shape,
            node: &scene.nodes[own.node],
            bind_matrix: skin.bind_matrix,
            to_shared_pose: skin.to_shared_pose,
        };
        let (added, first) = (changes.added_to(index), skin.influences.len());
        let unchanged = Edit::default();
        let edit = changes.edit_of(index).unwrap_or(&unchanged);
        let columns = columns(&skin.weights, first + added.len(), edit).split_off(first);
        added
            .iter()
            .zip(columns)
            .try_for_each(|(it, column)| self.add_cluster(&deformer, it, column))
    }

    fn add_skin(&mut self, new: &NewSkin) -> Result<(), Problem> {
        let (scene, character) = (self.scene, self.character);
        let shape = &character.unskinned[new.shape];
        let (node, mesh) = mesh::shown(scene, false).nth(new.shape).ok_or_else(unusual_layout)?;
        if mesh.element.instances.len() > 1 {
            return Err(Problem::Uneditable(format!(
                "{} is instanced, and a skin would move all its instances to one place. \
                 Give it a mesh of its own and export again.",
                shape.name
            )));
        }
        let settings = [
            NewRecord::new("Version", [Value::Integer(101)]),
            NewRecord::new("Link_DeformAcuracy", [Value::Number(50.0)]),
            NewRecord::new("SkinningType", [Value::Text("Linear")]),
        ];
        let own = self.add_deformer("Deformer", "Skin", settings.into());
        self.connect(own, id(&mesh.element)?);

        // Importers give a bone one rest pose, so the new clusters state the one that others do.
        let overlap = |skin: &&Skin| {
            new.influences.iter().filter(|it| skin.influence_of(it.joint).is_some()).count()
        };
        let peer = character.skins.iter().filter(|skin| overlap(skin) > 0).max_by_key(overlap);
        let to_shared_pose = peer.map_or_else(Matrix::identity, |skin| skin.to_shared_pose);
        let world = shape.world.clone().and_then(|world| Ok(inverted(&to_shared_pose)? * world));
        let bind_matrix = world.map_err(Problem::cant_bind(&shape.name))?;
        let deformer = Deformer { id: own, shape: &shape.name, node, bind_matrix, to_shared_pose };

        let mut empty = Weights::default();
        empty.pad_to(new.weights.len());
        let columns = columns(&empty, new.influences.len(), &empty.difference(&new.weights));
        let mut clusters = new.influences.iter().zip(columns);
        clusters.try_for_each(|(it, column)| self.add_cluster(&deformer, it, column))
    }

    fn add_cluster(
        &mut self,
        deformer: &Deformer<'_>,
        influence: &Influence,
        column: Option<Arrays>,
    ) -> Result<(), Problem> {
        let unit = self.character.centimetres_per_unit;
        let matrices = influence.inverse_bind.clone().and_then(|shared| {
            let own = shared * deformer.to_shared_pose;
            let geometry_to_bone = in_file_unit(own * deformer.bind_matrix, unit);
            let node_to_geometry = inverted(&matrix(&deformer.node.geometry_to_node))?;
            Ok([geometry_to_bone * node_to_geometry, in_file_unit(inverted(&own)?, unit)])
        });
        let [node_to_bone, bone_to_world] = matrices.map_err(Problem::cant_bind(deformer.shape))?;
        let numbers = |name, values: &[f64]| NewRecord::new(name, [Value::Numbers(values.into())]);
        let bone = &self.scene.nodes[self.file.joints.nodes[influence.joint.get()]];

        let mut children = vec![
            NewRecord::new("Version", [Value::Integer(100)]),
            NewRecord::new("UserData", [Value::Text(""), Value::Text("")]),
        ];
        if let Some(Arrays { indexes, weights }) = column.filter(|it| !it.indexes.is_empty()) {
            children.push(NewRecord::new("Indexes", [Value::Indexes(indexes)]));
            children.push(numbers("Weights", &weights));
        }
        children.push(numbers("Transform", node_to_bone.as_slice()));
        children.push(numbers("TransformLink", bone_to_world.as_slice()));
        children.extend(self.armature_matrix(bone).map(|values| numbers(ASSOCIATE, values)));
        let cluster = self.add_deformer("SubDeformer", "Cluster", children);
        self.connect(cluster, deformer.id);
        self.connect(id(&bone.element)?, cluster);
        Ok(())
    }

    /// As another cluster of the same skeleton has it.
    fn armature_matrix(&self, bone: &ufbx::Node) -> Option<&[f64]> {
        let top = |node: &ufbx::Node| {
            let lineage = std::iter::successors(Some(node), |node| node.parent.as_deref());
            lineage.filter(|node| !node.is_root).last().map(|node| number(&node.element))
        };
        let is_related = |cluster: &&ufbx::SkinCluster| {
            cluster.bone_node.as_ref().is_some_and(|other| top(other) == top(bone))
        };
        let cluster = self.scene.skin_clusters.into_iter().find(is_related)?;
        let record = ufbx::dom_find(cluster.element.dom_node.as_ref()?, ASSOCIATE)?;
        Some(ufbx::dom_as_double_list(record)).filter(|values| values.len() == 16)
    }

    fn add_deformer(
        &mut self,
        class: &'static str,
        kind: &'static str,
        children: Vec<NewRecord>,
    ) -> i64 {
        while !self.taken.insert(self.next_id) {
            self.next_id += 1;
        }
        let values = [Value::Id(self.next_id), Value::Unnamed(class), Value::Text(kind)];
        self.graft.deformers.push(NewRecord::new("Deformer", values).with(children));
        self.next_id
    }

    fn connect(&mut self, child: i64, parent: i64) {
        let values = [Value::Text("OO"), Value::Id(child), Value::Id(parent)];
        self.graft.connections.push(NewRecord::new("C", values));
    }
}

fn inverted(matrix: &Matrix) -> Known<Matrix> {
    inverse(matrix).ok_or_else(|| Unknown::because("it or a joint is scaled to nothing"))
}
