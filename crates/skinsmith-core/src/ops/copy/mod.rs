//! Copying weights from some skins to another, or to a shape that has none, in the bind pose.

mod donor;
mod error;
mod index;
mod inpaint;
mod joint_map;
mod joints;
mod limbs;
mod placement;
mod receiver;
mod shells;
mod suggestions;
mod surface;
mod uv;

use std::borrow::Cow;

use serde::Serialize;

use crate::geometry::diameter;
use crate::rig::Rigged;
use crate::surface::{Membrane, outward_triangles, weld};
use crate::{
    Changes, Edit, Influence, InfluenceIndex, JointIndex, NewSkin, PointIndex, Skin, Tolerances,
    Weights,
};
use donor::Donor;
pub use error::{CopyError, Unmatched};
pub use index::same_topology;
pub use joint_map::{JointMap, JointMapError};
pub use joints::{JointMatches, MatchJoints, MatchedBy};

/// How a point of the target finds its place on the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Matching {
    /// By index where the topology is the same, and by surface otherwise.
    #[default]
    Auto,
    Index,
    Surface,
    Uv,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("Vertices are matched by auto, index, surface or uv, not {0}.")]
pub struct UnknownMatching(String);

impl std::str::FromStr for Matching {
    type Err = UnknownMatching;

    fn from_str(text: &str) -> Result<Self, UnknownMatching> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "index" => Ok(Self::Index),
            "surface" => Ok(Self::Surface),
            "uv" => Ok(Self::Uv),
            _ => Err(UnknownMatching(text.to_owned())),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A position in [`crate::Character::skins`].
    Skin(usize),
    /// A position in [`crate::Character::unskinned`].
    Shape(usize),
}

/// A request to copy weights to one target. Both characters have been through `share_bind_pose`.
///
/// By index, with no locks, cap or selection, the target gets exactly the source's weights.
#[derive(Clone, Copy)]
pub struct CopyWeights<'a> {
    pub character: &'a Rigged<'a>,
    pub target: Target,
    /// The points to change, ascending, each with how much of the new weights it takes, up to 1.
    /// `None` is all of them. A shape with no skin is always bound whole.
    pub points: Option<&'a [(PointIndex, f64)]>,
    /// The same reference as `character` when the source is in the same scene.
    pub source: &'a Rigged<'a>,
    /// Positions in the source's skins.
    pub from: &'a [usize],
    pub matching: Matching,
    pub map: &'a JointMap,
    /// 0 is no cap. With none given, a copy by index is whole, and any other is cut to the cap that
    /// the target maintains, or else to the source's longest row within [`crate::Character::usual_cap`].
    pub max_influences: Option<usize>,
    pub ignore_locks: bool,
    pub tolerances: &'a Tolerances,
}

#[derive(Clone, Debug)]
pub struct Copied {
    pub target: Target,
    /// Never [`Matching::Auto`].
    pub matching: Matching,
    /// The sources that were looked at, by shape.
    pub from: Vec<String>,
    /// Only those that get weight. They are numbered after the target's own.
    pub added_influences: Vec<Influence>,
    /// The rows that change.
    pub edit: Edit,
    /// New shares of dual quaternion skinning, ascending.
    pub blend_weights: Vec<(PointIndex, f64)>,
    /// Each joint that gave weight: the source's, the target's, and what matched them.
    pub joints: Vec<(JointIndex, JointIndex, MatchedBy)>,
    /// The left sides of the map's rules that renamed no joint.
    pub idle_rules: Vec<String>,
    /// How many points were to get weights.
    pub points: usize,
    /// Those with no match to trust, whose weights follow from the points around them. Ascending.
    pub inferred: Vec<PointIndex>,
    /// Cut down to the cap.
    pub capped: usize,
    /// What that is. 0 is none.
    pub cap: usize,
    /// The most influences that the file had room for, if no cap was given and some point has more.
    pub outgrown: Option<usize>,
    /// Kept from the source's weights by locks, wholly or in part.
    pub held: usize,
    /// The locked joints that hold them.
    pub holders: Vec<JointIndex>,
    /// Left alone because of locked weights.
    pub blocked: usize,
    /// Left alone because the source's weights there are not finite.
    pub invalid: usize,
}

impl Copied {
    /// How many points get other weights, or another blend weight.
    pub fn changed(&self) -> usize {
        let only_blended = self.blend_weights.iter().filter(|it| self.edit.row(it.0).is_none());
        self.edit.len() + only_blended.count()
    }

    pub fn add_to(self, changes: &mut Changes) {
        let influences = self.added_influences;
        match self.target {
            Target::Shape(shape) => {
                let mut weights = Weights::default();
                weights.pad_to(self.points);
                let weights = weights.edited(&self.edit);
                changes.new_skins.push(NewSkin { shape, influences, weights });
            }
            Target::Skin(skin) => {
                changes.edit_skin(skin, self.edit);
                changes.blend_skin(skin, self.blend_weights);
                if !influences.is_empty() {
                    changes.added_influences.push((skin, influences));
                }
            }
        }
    }
}

/// What the source offers each point of the target, before joints are matched, locks and cap.
#[derive(Default)]
struct Wanted {
    /// Their influences are positions in the list of the source's joints.
    rows: Weights,
    /// Empty if the source has none.
    blend_weights: Vec<f64>,
    /// Ascending.
    inferred: Vec<PointIndex>,
    /// Whether the rows are the source's own, and are to stay as they are if they can.
    is_exact: bool,
}

impl CopyWeights<'_> {
    pub fn run(&self) -> Result<Copied, CopyError> {
        let target = self.target_skin()?;
        let (matching, sources) = self.choose_sources(&target)?;
        let mut joints: Vec<JointIndex> =
            sources.iter().flat_map(|skin| &skin.influences).map(|it| it.joint).collect();
        joints.sort_unstable();
        joints.dedup();

        let skin = match self.target {
            Target::Skin(skin) => Some(skin),
            Target::Shape(_) => None,
        };
        let source_rig = self.source.rig(self.from);
        let target_rig = self.character.rig(skin.as_slice());
        let matches = MatchJoints {
            source: &source_rig,
            joints: &joints,
            target: &target_rig,
            skin: skin.map(|_| &*target),
            map: self.map,
        };
        let matches = matches.run()?;
        let place = || placement::place(self, &sources, &target, &matches);
        let (wanted, is_present_pose) = if matching == Matching::Index {
            let is_present_pose = skin.is_none() && place().is_ok_and(|it| it.is_present_pose);
            (index::by_index(sources[0], &target, &joints), is_present_pose)
        } else {
            let placement = place()?;
            let donor = Donor::new(&sources, &joints, placement.points)?;
            (interpolate(&donor, &sources, &target, matching)?, placement.is_present_pose)
        };
        let offer = receiver::Offer {
            sources: &sources,
            joints: &joints,
            matching,
            wanted,
            is_present_pose,
        };
        receiver::receive(self, &target, &matches, offer)
    }

    /// A shape with no skin counts as one with no influences.
    fn target_skin(&self) -> Result<Cow<'_, Skin>, CopyError> {
        let shape = match self.target {
            Target::Skin(skin) => return Ok(Cow::Borrowed(&self.character.skins[skin])),
            Target::Shape(shape) => &self.character.unskinned[shape],
        };
        let no_points = |reason| CopyError::NoPoints { shape: shape.name.clone(), reason };
        let points = shape.points.clone().map_err(no_points)?;
        let mut weights = Weights::default();
        weights.pad_to(points.len());
        Ok(Cow::Owned(Skin {
            bind_matrix: shape.world.clone().unwrap_or_else(|_| crate::Matrix::identity()),
            points: Ok(points),
            mesh: shape.mesh.clone(),
            ..Skin::new(&shape.name, Vec::new(), weights)
        }))
    }

    fn choose_sources(&self, target: &Skin) -> Result<(Matching, Vec<&Skin>), CopyError> {
        let all: Vec<&Skin> = self.from.iter().map(|&skin| &self.source.skins[skin]).collect();
        let first = all.first().ok_or(CopyError::NoSource)?;
        if !all.iter().any(|skin| skin.weights.rows().any(|row| row.is_usable())) {
            return Err(CopyError::no_weights(&all));
        }
        let among = |test: &dyn Fn(&Skin) -> bool| {
            index::likeliest(all.iter().copied().filter(|skin| test(skin)), target)
        };
        // Among several, a mesh with the same faces may only be the other glove.
        let twin = among(&|skin| {
            index::same_topology(skin, target)
                && (all.len() == 1 || index::is_version(skin, target))
        });
        let as_many = || among(&|skin| skin.weights.len() == target.weights.len());
        match (self.matching, twin) {
            (Matching::Auto | Matching::Index, Some(twin)) => Ok((Matching::Index, vec![twin])),
            (Matching::Auto | Matching::Surface, _) => Ok((Matching::Surface, all)),
            (Matching::Uv, _) => Ok((Matching::Uv, all)),
            (Matching::Index, None) => {
                as_many().map(|it| (Matching::Index, vec![it])).ok_or_else(|| {
                    CopyError::OtherCount {
                        shape: target.shape.clone(),
                        points: target.weights.len(),
                        from: first.shape.clone(),
                        source_points: first.weights.len(),
                    }
                })
            }
        }
    }
}

/// What the source offers by surface or by UV.
fn interpolate(
    donor: &Donor,
    sources: &[&Skin],
    target: &Skin,
    matching: Matching,
) -> Result<Wanted, CopyError> {
    let points = placement::points_of(target)?;
    let garment = Membrane::new(points, outward_triangles(target), &weld(points));
    let size = diameter(&donor.points).max(f64::EPSILON);
    let shells = garment.regions(|_| true);
    let places = match matching {
        Matching::Uv => {
            let trusted = uv::matches(donor, sources, target, &garment, size)?;
            shells::Places { trusted, loose: Vec::new() }
        }
        _ => surface::matches(donor, &garment, &shells, size),
    };
    let (rows, is_inferred) = shells::complete(donor, &garment, shells, places, size);
    let mut wanted = Wanted::default();
    for (point, &site) in garment.sites.iter().enumerate() {
        let row = rows.row(PointIndex(site));
        wanted.rows.push_row(row.entries().filter(|entry| Some(entry.0) != donor.blend_column));
        wanted.blend_weights.extend(donor.blend_column.map(|it| row.weight(it).min(1.0)));
        wanted.inferred.extend(is_inferred[site as usize].then(|| PointIndex::new(point)));
    }
    Ok(wanted)
}

/// For each influence of a source, its joint's position in the ascending list of them all.
fn joint_columns(source: &Skin, joints: &[JointIndex]) -> Vec<InfluenceIndex> {
    let column = |it: &Influence| InfluenceIndex::new(joints.partition_point(|&j| j < it.joint));
    source.influences.iter().map(column).collect()
}
