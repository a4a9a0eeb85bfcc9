//! The copy command.

mod ends;
mod outcome;

use std::path::Path;

use rayon::prelude::*;
use skinsmith_core::ops::copy::{Copied, CopyError, CopyWeights, JointMap, Matching};
use skinsmith_core::rig::{Rigged, share_bind_pose};
use skinsmith_core::{Character, Data, Term, Voice, wording};

use crate::driver::{EditPlan, Plan};
use crate::error::refuse;
use crate::options::shared::{
    CLUSTER, IGNORE_LOCKS, MAX_INFLUENCES, PROFILE, TOLERANCE, VERTICES, WHOLE_SCENE,
};
use crate::options::{Kind, Opt};
use crate::profiles::cap_if_given;
use crate::scope::load_with_partners;
use crate::{Error, FileHost, Given, Host, Operation, Scope, Writes, profile_of};
pub(crate) use ends::Targets;

const SOURCE: Opt = Opt::new(
    Term::new("source"),
    "src",
    Kind::File,
    "Copy from the meshes of this .ma, FBX or glTF file, instead of the scene's own.",
);
const FROM: Opt = Opt::new(
    Term::new("from_meshes").on_command_line("from").labelled("From"),
    "fm",
    Kind::Names("MESH"),
    "The skinned meshes to copy from. The default is all the others, or the target's namesake in the source file.",
);
const TO: Opt = Opt::new(
    Term::new("to_meshes").on_command_line("to"),
    "tm",
    Kind::Names("MESH"),
    "The meshes to copy to. One that has no skin is bound.",
);
pub(crate) const MATCH: Opt = Opt::new(
    Term::new("match").labelled("Match"),
    "mt",
    Kind::Text("HOW"),
    "Match vertices by index, surface or uv. The default, auto, is by index where the topology is the same.",
);
pub(crate) const MAP: Opt = Opt::new(
    Term::new("joint_map").on_command_line("map").labelled("Joint map"),
    "jm",
    Kind::Names("OLD=NEW"),
    "Give a source joint's weight to this joint, where * is any text. Or a .toml file of such pairs.",
);
const CAP: Opt = MAX_INFLUENCES.about(
    "The most influences on one point, or 0 for no cap. The default is the target's maintained cap, or the most that the source has.",
);
/// What [`plan_for`] reads, beside the scope.
pub(crate) const OPTIONS: &[Opt] = &[MATCH, MAP, CAP, PROFILE, TOLERANCE];

pub const OPERATION: Operation = Operation {
    name: "copy",
    about: "Copy weights from skinned meshes to others, such as from a body to its clothes.",
    examples: "\
Examples:
  skinsmith copy hero.glb -o out.glb --from body --to jacket,boots
  skinsmith copy new.fbx -o out.fbx --source old.ma --to body --match uv
  skinsmith copy avatar.fbx -o out.fbx --source hero.fbx --to body --map 'Left*=L_*,Hips=pelvis'",
    options: &[&[SOURCE, FROM, TO], OPTIONS, &[CLUSTER, WHOLE_SCENE, VERTICES]],
    writes: Writes::Always,
    needs: needs_of_target,
    plan,
};

/// What a copy reads of both ends.
pub(crate) fn needs(given: &Given) -> Data {
    let by_uv = given.parsed(&MATCH).is_ok_and(|how| how == Some(Matching::Uv));
    let uvs = if by_uv { Data::UVS } else { Data::empty() };
    Data::WEIGHTS | Data::POINTS | Data::FACES | Data::LABELS | uvs
}

pub(crate) fn needs_of_target(given: &Given) -> Data {
    needs(given) | Data::UNSKINNED | Data::SPARE_JOINTS
}

fn plan(host: &mut dyn Host, given: &Given) -> Result<Plan, Error> {
    let mut scope = Scope::of(given)?;
    if given.has(&TO) {
        scope.meshes = given.names(&TO);
    }
    let source = given.path(&SOURCE).map(|path| FileHost::beside(host, path, needs(given), given));
    let source = source.map(|file| file?.outline()).transpose()?;
    let (character, selected) = open(host)?;
    let is_chosen = scope.is_narrowed(host, &character)? || !selected.is_empty();
    if !is_chosen && character.skins.is_empty() && !character.unskinned.is_empty() {
        let shapes = Vec::from_iter(character.unskinned.iter().map(|shape| &shape.name));
        let or_select = given.voice.by_flag_or_selection("", ", or select it");
        refuse!(
            "No mesh here has a skin yet. Name the one to bind with {}{or_select}: {}.",
            given.name(&TO),
            wording::list(&shapes, "or")
        );
    }
    let mut targets = Targets::find(host, given, &scope, &character, selected, source.is_some())?;
    let left = match &source {
        Some(source) if !is_chosen && !given.has(&FROM) => {
            targets.keep_namesakes(&character, source)
        }
        _ => Vec::new(),
    };
    let mut plan = plan_for(host, given, &scope, character, targets, source)?;
    if !left.is_empty() {
        plan.text += &format!(
            "Left alone, as the source has no mesh of the name: {}. To copy to them, name them with {}.\n",
            wording::list(&left, "and"),
            given.name(&TO)
        );
    }
    plan.fields["not_in_source"] = left.into();
    Ok(Plan::Edit(Box::new(plan)))
}

/// The character with every joint and mesh that could be bound, and which such meshes are selected.
pub(crate) fn open(host: &mut dyn Host) -> Result<(Character, Vec<usize>), Error> {
    let mut character = host.outline()?;
    host.load_spare_joints(&mut character)?;
    let selected = host.list_unskinned(&mut character)?;
    Ok((character, selected))
}

/// Copies from a second character, as its file gave it, or else from the scene's own meshes.
pub(crate) fn plan_for(
    host: &mut dyn Host,
    given: &Given,
    scope: &Scope,
    mut character: Character,
    mut targets: Targets,
    mut other: Option<Character>,
) -> Result<EditPlan, Error> {
    let (profile, map) = (profile_of(given, Some(host))?, joint_map(given, host)?);
    let matching: Matching = given.parsed(&MATCH)?.unwrap_or_default();
    for &shape in &targets.shapes {
        host.load_shape(&mut character, shape, needs(given))?;
    }
    let named = ends::named_sources(given, other.as_ref().unwrap_or(&character))?;
    let skins = targets.coverage.skins();
    let loaded: Vec<usize> = match &mut other {
        Some(other) => {
            share_bind_pose(other, &Vec::from_iter(0..other.skins.len()));
            skins
        }
        None if named.is_empty() => character.meshes_and(&skins).collect(),
        None => [skins, named.clone()].concat(),
    };
    load_with_partners(host, &mut character, &loaded, needs(given))?;
    let (here, there) = (Rigged::new(&character), other.as_ref().map(Rigged::new));
    let ends = targets.with_sources(scope, &here, other.as_ref(), &named)?;

    let source = there.as_ref().unwrap_or(&here);
    let copy = |end: &ends::End| {
        let request = CopyWeights {
            character: &here,
            target: end.target,
            points: end.points.as_deref(),
            source,
            from: &end.from,
            matching,
            map: &map,
            max_influences: cap_if_given(given, &profile),
            ignore_locks: given.has(&IGNORE_LOCKS),
            tolerances: &profile.tolerances,
        };
        request.run()
    };
    // Collected in two steps, so that the error is the first target's on any number of threads.
    let copies: Vec<_> = host.compute(|| ends.par_iter().map(copy).collect());
    let copies: Vec<Copied> = copies.into_iter().collect::<Result<_, _>>()?;
    let mut plan = outcome::plan(given, &character, source, copies);
    (plan.character, plan.skipped) = (character, targets.coverage.skipped);
    Ok(plan)
}

pub(crate) fn joint_map(given: &Given, host: &dyn Host) -> Result<JointMap, Error> {
    const MOST_BYTES: u64 = 1 << 20;
    let is_file = |text: &&str| text.to_lowercase().ends_with(".toml");
    let Some(file) = given.text(&MAP).filter(is_file) else {
        return JointMap::from_pairs(&given.names(&MAP)).or_else(|cause| refuse!("{cause}"));
    };
    if given.names(&MAP).len() > file.split(',').count() {
        refuse!("{} takes pairs or one file, but not both.", given.name(&MAP));
    }
    let path = Path::new(file);
    host.protect(path)?;
    if path.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
        refuse!("{file}: a joint map can be at most 1 MB.");
    }
    let text = std::fs::read_to_string(path).or_else(|cause| refuse!("{file}: {cause}"))?;
    JointMap::from_toml(&text).or_else(|cause| refuse!("{file}: {cause}"))
}

pub(crate) fn way_out(error: &CopyError, voice: Voice) -> String {
    let match_by = |how: &str| format!("Set {} to {how}.", voice.name(MATCH.term));
    match error {
        CopyError::Unmatched { .. } => {
            let (map, pairs) = (voice.name(MAP.term), error.suggested_map().join(","));
            let such_as = if pairs.is_empty() { "OLD=NEW" } else { &pairs };
            format!("Say where that weight goes with {map}, such as \"{such_as}\".")
        }
        CopyError::OtherCount { .. } | CopyError::NoUvs { .. } => match_by("surface"),
        CopyError::NoPoints { .. } => {
            voice.by_flag_or_selection("Copy it in Maya, or match by index.", "").to_owned()
        }
        CopyError::NoSkeleton { .. } => voice
            .by_flag_or_selection("Export the mesh together with one.", "Import one first.")
            .to_owned(),
        CopyError::CantBind { .. } => "Add that influence in Maya first.".to_owned(),
        CopyError::NoSource | CopyError::Map(_) | CopyError::NoWeights(_) => String::new(),
    }
}
