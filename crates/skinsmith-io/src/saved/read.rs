//! Reading a .skin file.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use skinsmith_core::limits::{MAX_DEPTH, MAX_INFLUENCES, MAX_POINTS};
use skinsmith_core::matrices::inverse;
use skinsmith_core::{
    Character, Data, Influence, InfluenceIndex, Joint, JointIndex, Matrix, Mesh, Method, Skeleton,
    Skin, Unknown, UvSet, Weights,
};

use super::schema::{self, Header, VERSION};
use super::{checked_mesh, damaged};
use crate::Problem;

type JointsByName<'a> = FxHashMap<&'a str, JointIndex>;

pub(super) fn character(text: &str) -> Result<Character, Problem> {
    let file = serde_json::from_str::<schema::File<'_>>(text);
    let version = match &file {
        Ok(file) => file.skinsmith_weights,
        Err(_) => serde_json::from_str::<Header>(text).map_or(VERSION, |it| it.skinsmith_weights),
    };
    if version != VERSION {
        return Err(Problem::content(format!(
            "these weights are saved in version {version}, and this skinsmith reads version \
             {VERSION}. Update skinsmith."
        )));
    }
    let file = file.map_err(damaged)?;
    if file.centimetres_per_unit <= 0.0 {
        return Err(damaged("its unit is not above 0"));
    }
    let (mut skeleton, joints) = skeleton(&file.joints)?;
    let skins = file.skins.into_iter().map(|saved| skin(saved, &joints));
    let skins: Vec<Skin> = skins.collect::<Result<_, _>>()?;
    // The file holds no pose, so each joint stands where it was bound.
    for influence in skins.iter().rev().flat_map(|skin| &skin.influences) {
        if let Some(world) = influence.inverse_bind.as_ref().ok().and_then(inverse) {
            skeleton.joints[influence.joint.get()].world = Ok(world);
        }
    }
    Ok(Character {
        skeleton,
        skins,
        up_axis: file.up_axis.map(|up| up.0).ok_or_else(not_saved),
        faces_minus_z: file.faces_minus_z,
        centimetres_per_unit: file.centimetres_per_unit,
        supplied: Data::WEIGHTS | Data::POINTS | Data::FACES | Data::LABELS,
        rounding: share(file.rounding)?,
        ..Character::default()
    })
}

fn not_saved() -> Unknown {
    Unknown::because("the saved weights lack that")
}

fn share(value: f64) -> Result<f64, Problem> {
    let is_share = (0.0..=1.0).contains(&value);
    is_share.then_some(value).ok_or_else(|| damaged(format!("{value} is no step of rounding")))
}

/// A joint of which only the name is known.
pub(super) fn bare_joint(name: &str) -> Joint {
    let unknown = Unknown::because("the saved weights hold no pose");
    Joint {
        world: Err(unknown.clone()),
        rotation: Err(unknown.clone()),
        orient: Err(unknown.clone()),
        scale: Err(unknown),
        ..Joint::new(name, Matrix::identity())
    }
}

fn skeleton(saved: &[schema::Joint]) -> Result<(Skeleton, JointsByName<'_>), Problem> {
    let (mut skeleton, mut by_name) = (Skeleton::default(), JointsByName::default());
    let mut depths: Vec<usize> = Vec::new();
    for schema::Joint { name, path, parent, label } in saved {
        let parent = parent.as_deref().map(|parent| find(&by_name, parent)).transpose()?;
        depths.push(parent.map_or(0, |parent| depths[parent.get()] + 1));
        if depths.last() > Some(&MAX_DEPTH) {
            return Err(Problem::content(format!("its joints are over {MAX_DEPTH} deep.")));
        }
        if by_name.insert(name, JointIndex::new(skeleton.joints.len())).is_some() {
            return Err(damaged(format!("it lists the joint {name} twice")));
        }
        parent.iter().for_each(|parent| skeleton.joints[parent.get()].has_children = true);
        let label = label.as_ref().map(|it| it.0.clone()).unwrap_or_default();
        skeleton.joints.push(Joint { path: path.clone(), parent, label, ..bare_joint(name) });
    }
    Ok((skeleton, by_name))
}

fn find(joints: &JointsByName<'_>, name: &str) -> Result<JointIndex, Problem> {
    joints.get(name).copied().ok_or_else(|| damaged(format!("{name} is not among its joints")))
}

fn skin(saved: schema::Skin<'_>, joints: &JointsByName<'_>) -> Result<Skin, Problem> {
    let (shape, count) = (&saved.shape, saved.point_count);
    if count > MAX_POINTS || saved.influences.len() > MAX_INFLUENCES {
        let limits = format!("{MAX_POINTS} points or {MAX_INFLUENCES} influences");
        return Err(Problem::content(format!("{shape} has over {limits}.")));
    }
    let influence = |it: &schema::Influence| {
        let inverse_bind = it.inverse_bind.map(|values| Matrix::from_column_slice(&values));
        let (joint, inverse_bind) = (find(joints, &it.joint)?, inverse_bind.ok_or_else(not_saved));
        Ok(Influence { joint, locked: false, inverse_bind })
    };
    let influences = saved.influences.iter().map(influence).collect::<Result<_, Problem>>()?;
    let mut skin = Skin::new(shape, influences, weights(&saved)?);
    if saved.method == Method::Blended {
        skin.blend_weights = vec![0.0; count];
        for &(point, share) in &saved.blend_weights {
            let lacking = || damaged(format!("{shape} has no point {point} to blend"));
            *skin.blend_weights.get_mut(point as usize).ok_or_else(lacking)? =
                share.unwrap_or(f64::NAN);
        }
    }
    if saved.paths.is_empty() || saved.points.as_ref().is_some_and(|all| all.len() != count) {
        return Err(damaged(format!("{shape} lacks its paths, or has other than {count} points")));
    }
    Ok(Skin {
        mesh: mesh(&saved)?.ok_or_else(not_saved),
        points: saved
            .points
            .map(|all| all.into_iter().map(Into::into).collect())
            .ok_or_else(not_saved),
        weight_step: share(saved.weight_step)?,
        point_step: share(saved.point_step)?,
        cluster: saved.cluster,
        paths: saved.paths,
        geometry: saved.geometry,
        method: saved.method,
        normalization: saved.normalization,
        ..skin
    })
}

fn weights(saved: &schema::Skin<'_>) -> Result<Weights, Problem> {
    let names = saved.influences.iter().map(|it| it.joint.as_str());
    let columns: FxHashMap<&str, InfluenceIndex> = names.zip((0..).map(InfluenceIndex)).collect();
    let (named, shape) = (&saved.weights, &saved.shape);
    let column = |name: &Cow<'_, str>| {
        let unbound = || damaged(format!("{name} is not an influence of {shape}"));
        columns.get(&**name).copied().ok_or_else(unbound)
    };
    let columns: Vec<InfluenceIndex> = named.joints.iter().map(column).collect::<Result<_, _>>()?;
    let mut weights = Weights::with_capacity(named.weights.len(), named.weights.entry_count());
    let mut entries = Vec::new();
    for row in named.weights.rows() {
        entries.extend(row.entries().map(|(joint, weight)| (columns[joint.get()], weight)));
        entries.sort_by_key(|entry| entry.0);
        weights.push_row(entries.drain(..));
    }
    if weights.len() != saved.point_count {
        let (found, count) = (weights.len(), saved.point_count);
        return Err(damaged(format!("{shape} has weights for {found} of its {count} points")));
    }
    Ok(weights)
}

fn mesh(saved: &schema::Skin<'_>) -> Result<Option<Mesh>, Problem> {
    let Some(faces) = &saved.faces else { return Ok(None) };
    let mut mesh = checked_mesh(faces.iter().map(|it| &**it), saved.point_count, &saved.shape)?;
    mesh.split_at_seams = saved.split_at_seams;
    if saved.uv_faces.is_empty() {
        return Ok(Some(mesh));
    }
    let mut corners = Vec::with_capacity(mesh.corners.len());
    let mut fits = saved.uv_faces.len() == faces.len();
    for (face, uvs) in faces.iter().zip(&saved.uv_faces) {
        fits &= uvs.is_empty() || uvs.len() == face.len();
        fits &= uvs.iter().all(|&uv| (uv as usize) < saved.uvs.len());
        corners.extend((0..face.len()).map(|at| uvs.get(at).copied().unwrap_or(UvSet::UNMAPPED)));
    }
    if !fits {
        return Err(damaged(format!("the UVs of {} don't fit its faces", saved.shape)));
    }
    mesh.uv_sets.push(UvSet { name: saved.uv_set.clone(), uvs: saved.uvs.clone(), corners });
    Ok(Some(mesh))
}
