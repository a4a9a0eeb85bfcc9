//! Which meshes a copy goes to, and which it takes from for each.

use skinsmith_core::ops::copy::Target;
use skinsmith_core::rig::Rigged;
use skinsmith_core::{Character, Geometry, Skin};

use super::{FROM, SOURCE, TO};
use crate::error::refuse;
use crate::scope::{Coverage, find_shapes, namesakes};
use crate::{Error, Given, Host, Scope, Selected, Selection};

pub(crate) struct Targets {
    pub coverage: Coverage,
    /// Positions in [`Character::unskinned`].
    pub shapes: Vec<usize>,
}

/// One target.
pub(super) struct End {
    pub target: Target,
    pub points: Option<Selection>,
    /// Positions in the source's skins.
    pub from: Vec<usize>,
}

impl Targets {
    pub fn everything(character: &Character) -> Self {
        let parts = (0..character.skins.len()).map(|skin| Selected { skin, ..Selected::default() });
        let coverage = Coverage { parts: parts.collect(), skipped: Vec::new() };
        Self { coverage, shapes: (0..character.unskinned.len()).collect() }
    }

    /// `selected` are meshes with no skin. With nothing chosen, a second character's weights go to
    /// every skinned mesh.
    pub fn find(
        host: &mut dyn Host,
        given: &Given,
        scope: &Scope,
        character: &Character,
        selected: Vec<usize>,
        has_other_source: bool,
    ) -> Result<Self, Error> {
        let (mut skinned, mut shapes) = (scope.clone(), Vec::new());
        skinned.meshes.clear();
        let skins = character.skins.iter().map(|skin| &skin.paths[..]);
        let all = skins.chain(character.unskinned.iter().map(|shape| &shape.paths[..]));
        for name in &scope.meshes {
            for path in find_shapes("mesh", name, all.clone())? {
                match character.unskinned.iter().position(|shape| shape.paths[0] == path) {
                    Some(shape) => shapes.push(shape),
                    None => skinned.meshes.push(path.to_owned()),
                }
            }
        }
        let mut is_only_unskinned = skinned.meshes.is_empty() && !shapes.is_empty();
        if scope.meshes.is_empty() && scope.cluster.is_none() && !selected.is_empty() {
            // Skinned meshes that are selected beside them are sources, unless there are others.
            let has_sources = has_other_source || given.has(&FROM);
            is_only_unskinned =
                !has_sources || host.selection(character, false)?.is_none_or(|it| it.is_empty());
            shapes = selected;
        }
        shapes.sort_unstable();
        shapes.dedup();
        if let Some(&shape) = shapes.first().filter(|_| scope.has_vertices()) {
            let name = &character.unskinned[shape].name;
            refuse!("{name} has no skin yet, so it is bound whole. Leave out the vertices.");
        }

        let coverage = match is_only_unskinned {
            true => Coverage { parts: Vec::new(), skipped: Vec::new() },
            false => skinned.cover_editable(host, character, true)?,
        };
        if !has_other_source && !scope.is_narrowed(host, character)? {
            let or_select = given.voice.by_flag_or_selection("", ", or select them");
            let (to, source) = (given.name(&TO), given.name(&SOURCE));
            refuse!(
                "Name the meshes to copy to with {to}{or_select}. Or name a file with {source}."
            );
        }
        Ok(Self { coverage, shapes })
    }

    /// If the source has namesakes of some skins, it is a version of those and says nothing about
    /// the others. Those are dropped, and their names returned.
    pub(super) fn keep_namesakes(
        &mut self,
        character: &Character,
        source: &Character,
    ) -> Vec<String> {
        let has_namesake = |part: &Selected| {
            let name = namesakes::named(&character.skins[part.skin]);
            source.skins.iter().any(|skin| namesakes::merit(name, skin).is_some())
        };
        if !self.coverage.parts.iter().any(has_namesake) {
            return Vec::new();
        }
        let left = self.coverage.parts.extract_if(.., |part| !has_namesake(part));
        left.map(|part| character.skins[part.skin].shape.clone()).collect()
    }

    /// The skins must be loaded. `named` are the sources that the user chose, if any.
    pub(super) fn with_sources(
        &mut self,
        scope: &Scope,
        character: &Rigged,
        other: Option<&Character>,
        named: &[usize],
    ) -> Result<Vec<End>, Error> {
        scope.pick_and_check(character, &mut self.coverage.parts)?;
        let mut ends = Vec::new();
        for part in &self.coverage.parts {
            let (target, points) = (Target::Skin(part.skin), part.shares());
            ends.push(End { target, points, from: Vec::new() });
        }
        let whole = |&shape| End { target: Target::Shape(shape), points: None, from: Vec::new() };
        ends.extend(self.shapes.iter().map(whole));

        let targets = self.coverage.skins();
        for end in &mut ends {
            end.from = match (other, end.target) {
                (None, Target::Skin(skin)) if named.contains(&skin) => {
                    // A selection may hold the source too, which is no reason to stop.
                    if targets.len() == 1 || !scope.meshes.is_empty() {
                        refuse!("{} can't be copied to itself.", character.skins[skin].shape);
                    }
                    continue;
                }
                _ if !named.is_empty() => named.to_vec(),
                (Some(other), target) => in_other_file(character, target, other),
                (None, target) => in_same_scene(character, target, &targets),
            };
            if end.from.is_empty() {
                return Err(skinsmith_core::ops::copy::CopyError::NoSource.into());
            }
        }
        ends.retain(|end| !end.from.is_empty());
        Ok(ends)
    }
}

pub(super) fn named_sources(given: &Given, source: &Character) -> Result<Vec<usize>, Error> {
    let all = source.skins.iter().map(|skin| &skin.paths[..]);
    let mut skins = Vec::new();
    for name in given.names(&FROM) {
        let paths = find_shapes("skinned shape", &name, all.clone())?;
        skins.extend(skins_where(source, |skin| paths.contains(&skin.paths[0].as_str())));
    }
    skins.sort_unstable();
    skins.dedup();
    Ok(skins)
}

fn skins_where(character: &Character, test: impl Fn(&Skin) -> bool) -> Vec<usize> {
    (0..character.skins.len()).filter(|&skin| test(&character.skins[skin])).collect()
}

/// The target's namesake, or else every mesh.
fn in_other_file(character: &Character, target: Target, other: &Character) -> Vec<usize> {
    let name = match target {
        Target::Skin(skin) => namesakes::named(&character.skins[skin]),
        Target::Shape(shape) => (&character.unskinned[shape].paths[..], None),
    };
    let merit = |skin: &Skin| namesakes::merit(name, skin);
    match other.skins.iter().filter_map(merit).max() {
        Some(best) => skins_where(other, |skin| merit(skin) == Some(best)),
        None => other.meshes_and(&[]).collect(),
    }
}

/// The meshes that are no targets: those of the target's own character, if it has any.
fn in_same_scene(character: &Rigged, target: Target, targets: &[usize]) -> Vec<usize> {
    let is_target = |skin: &Skin| targets.iter().any(|&it| character.skins[it].paths == skin.paths);
    let others = skins_where(character, |it| it.geometry == Geometry::Mesh && !is_target(it));
    let Target::Skin(own) = target else { return others };
    let rig = character.rig(&[own]);
    let group = |skin: usize| rig.group_of(&character.skins[skin]);
    let kin: Vec<usize> = others.iter().copied().filter(|&it| group(it) == group(own)).collect();
    if kin.is_empty() { others } else { kin }
}
