//! The info command: the skins, their joints, and how many influences their points have.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use skinsmith_core::model::affected::affected_influences;
use skinsmith_core::{Character, Data, Geometry, Method, Skin, wording};

use crate::driver::Plan;
use crate::options::shared::{CLUSTER, MESH, WHOLE_SCENE};
use crate::outcome::SkinName;
use crate::{Answer, Error, Given, Host, OUTCOME_VERSION, Operation, Scope, Writes};

const NEEDS: Data = Data::WEIGHTS.union(Data::FACES);

pub const OPERATION: Operation = Operation {
    name: "info",
    about: "List the skinned shapes, their joints and their influence counts.",
    examples: "Example:\n  skinsmith info hero.ma",
    options: &[&[MESH, CLUSTER, WHOLE_SCENE]],
    writes: Writes::Never,
    needs: |_| NEEDS | Data::UNSKINNED,
    plan: |host, given| Ok(Plan::Answer(Answer::of(&info(host, given)?)?)),
};

#[derive(Clone, Debug, Serialize)]
pub struct InfoOutcome {
    pub version: u32,
    pub centimetres_per_unit: f64,
    /// All the joints in the file, bound or not.
    pub joints: usize,
    pub skins: Vec<SkinInfo>,
    /// A file's polygon meshes that have no skin.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unskinned: Vec<String>,
    /// The scenes that a .ma references, where they were found, or a .gltf's buffers and images.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<String>,
    /// Parts of the scene that could not be read, each with the reason.
    pub unread: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SkinInfo {
    #[serde(flatten)]
    pub name: SkinName,
    pub geometry: &'static str,
    pub points: usize,
    /// Over all instances.
    pub triangles: Option<usize>,
    pub instances: usize,
    pub method: &'static str,
    pub maintained_cap: Option<usize>,
    pub layers: Option<String>,
    /// The most influences on any point.
    pub max_influences: usize,
    /// How many points have 0 influences, 1, 2 and so on.
    pub points_by_influence_count: Vec<usize>,
    pub influences: Vec<InfluenceInfo>,
}

#[derive(Clone, Debug, Serialize)]
pub struct InfluenceInfo {
    pub name: String,
    pub locked: bool,
    /// How many points it has weight on.
    pub points: usize,
    /// The sum of its weights.
    pub weight: f64,
}

fn info(host: &mut dyn Host, given: &Given) -> Result<InfoOutcome, Error> {
    let mut character = host.outline()?;
    let mut scope = Scope::of(given)?;
    scope.all_skins = true;
    let chosen = scope.cover(host, &character, false)?.skins();
    for &skin in &chosen {
        host.load(&mut character, skin, NEEDS, None)?;
    }
    let uses: BTreeSet<_> = host.companions().iter().map(|it| it.display().to_string()).collect();
    Ok(InfoOutcome {
        version: OUTCOME_VERSION,
        centimetres_per_unit: character.centimetres_per_unit,
        joints: character.skeleton.joints.iter().filter(|joint| joint.is_joint).count(),
        skins: host.compute(|| {
            chosen.iter().map(|&skin| SkinInfo::new(&character, &character.skins[skin])).collect()
        }),
        unskinned: character.unskinned.iter().map(|shape| shape.name.clone()).collect(),
        uses: uses.into_iter().collect(),
        unread: character.unread.iter().map(|(node, reason)| format!("{node}: {reason}")).collect(),
    })
}

impl SkinInfo {
    fn new(character: &Character, skin: &Skin) -> Self {
        let mut histogram = vec![skin.member_count()];
        for count in skin.weights.rows().map(|row| row.influence_count()).filter(|&count| count > 0)
        {
            histogram.resize(histogram.len().max(count + 1), 0);
            histogram[count] += 1;
            histogram[0] = histogram[0].saturating_sub(1);
        }
        let mut influences: Vec<InfluenceInfo> = skin
            .influences
            .iter()
            .map(|each| InfluenceInfo {
                name: character.skeleton[each.joint].name.clone(),
                locked: each.locked,
                points: 0,
                weight: 0.0,
            })
            .collect();
        for affected in affected_influences(skin, None) {
            let entry = &mut influences[affected.influence.get()];
            (entry.points, entry.weight) = (affected.points, affected.total);
        }
        Self {
            name: SkinName::of(skin),
            geometry: match skin.geometry {
                Geometry::Mesh => "mesh",
                Geometry::Curve => "curve",
                Geometry::Surface { .. } => "surface",
                Geometry::Lattice { .. } => "lattice",
            },
            points: skin.member_count(),
            triangles: skin.mesh.as_ref().ok().map(|mesh| mesh.triangle_count() * skin.instances),
            instances: skin.instances,
            method: match skin.method {
                Method::Linear => "linear",
                Method::DualQuaternion => "dual-quaternion",
                Method::Blended => "blended",
            },
            maintained_cap: skin.maintained_cap,
            layers: skin.layers.clone(),
            max_influences: histogram.len() - 1,
            points_by_influence_count: histogram,
            influences,
        }
    }
}

impl fmt::Display for InfoOutcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "{}, {}",
            wording::count(self.skins.len(), "skin", "skins"),
            wording::count(self.joints, "joint", "joints")
        )?;
        for skin in &self.skins {
            let (name, influences) =
                (&skin.name, wording::count(skin.influences.len(), "influence", "influences"));
            write!(
                out,
                "\n{} ({}): {} of {}",
                name.shape,
                name.cluster,
                skin.geometry,
                name.points(skin.points)
            )?;
            if let Some(triangles) = skin.triangles {
                write!(out, " and {}", wording::count(triangles, "triangle", "triangles"))?;
                if skin.instances > 1 {
                    write!(out, " over {} instances", skin.instances)?;
                }
            }
            writeln!(out, ", {influences}, {} skinning", skin.method)?;
            if let Some(layers) = &skin.layers {
                writeln!(out, "  Skin layers: {layers}")?;
            }
            let counts =
                skin.points_by_influence_count.iter().enumerate().filter(|each| *each.1 > 0);
            let counts: Vec<String> =
                counts.map(|(influences, points)| format!("{influences} on {points}")).collect();
            writeln!(
                out,
                "  Influences for each {}: {}",
                name.component_kind.singular(),
                counts.join(", ")
            )?;
            let width = skin
                .influences
                .iter()
                .map(|each| each.name.chars().count())
                .max()
                .unwrap_or(0)
                .min(60);
            for each in &skin.influences {
                writeln!(
                    out,
                    "  {:width$}  {}{}",
                    each.name,
                    name.points(each.points),
                    if each.locked { ", locked" } else { "" }
                )?;
            }
        }
        if !self.unskinned.is_empty() {
            writeln!(out, "\nWith no skin: {}.", self.unskinned.join(", "))?;
        }
        if !self.uses.is_empty() {
            writeln!(out, "\nIt uses:\n  {}", self.uses.join("\n  "))?;
        }
        self.unread.iter().try_for_each(|unread| writeln!(out, "\nNot read: {unread}."))
    }
}
