//! The reduce command.

mod budgets;
mod outcome;

use skinsmith_core::ops::reduce::{Budget, Reduce, ReduceError};
use skinsmith_core::profile::{JointClass, Profile};
use skinsmith_core::rig::{Rig, share_bind_pose};
use skinsmith_core::{Data, JointIndex, Skeleton, Skin, Term, Voice, names};

use crate::driver::{EditPlan, Plan, SkinPlan};
use crate::error::refuse;
use crate::options::shared::{
    DRY_RUN, IGNORE_LOCKS, MAX_INFLUENCES, NO_DAMAGE, PROFILE, RULES, SCOPE,
};
use crate::options::{Kind, Opt};
use crate::poses::{self, MOST_POSES};
use crate::{Error, Given, Host, Operation, Scope, Writes, profile_of};

const MAX_JOINTS: Opt = Opt::new(
    Term::MAX_JOINTS,
    "mj",
    Kind::Count("N"),
    "The most joints that a character's meshes are bound to, between them. The default is the profile's limit for each mesh.",
);
const REMOVE: Opt = Opt::new(
    Term::new("remove").labelled("Remove"),
    "rm",
    Kind::Names("JOINT"),
    "Retire these joints, and their mirror images.",
);
const KEEP: Opt = Opt::new(
    Term::new("keep").labelled("Keep"),
    "k",
    Kind::Names("JOINT"),
    "Never retire these joints, nor their mirror images.",
);

const NEEDS: Data = Data::WEIGHTS.union(Data::POINTS).union(Data::FACES);

pub const OPERATION: Operation = Operation {
    name: "reduce",
    about: "Unbind the joints whose loss moves the skin least, and fit it to the rest.",
    examples: "\
Examples:
  skinsmith reduce hero.fbx --dry-run
  skinsmith reduce hero.fbx -o hero_lod1.fbx --max-joints 40 --keep head,jaw --poses run.fbx
  skinsmith reduce hero.ma -o out.ma --remove L_wrist_twist1,L_wrist_twist2
  skinsmith reduce hero.glb --in-place --profile second-life",
    options: &[&[MAX_JOINTS, REMOVE, KEEP], RULES, SCOPE],
    writes: Writes::Always,
    needs: |_| NEEDS,
    plan,
};

fn plan(host: &mut dyn Host, given: &Given) -> Result<Plan, Error> {
    let (scope, profile) = (Scope::of(given)?, profile_of(given, Some(host))?);
    let budget = budget(given, &profile)?;
    let mut character = host.outline()?;
    // A joint leaves a whole skin, so components stand for their shape.
    let coverage = scope.cover_editable(host, &character, false)?;
    let chosen = coverage.skins();
    chosen.iter().try_for_each(|&skin| host.load(&mut character, skin, NEEDS, None))?;
    share_bind_pose(&mut character, &chosen);

    let (rig, skeleton) = (Rig::new(&character, &chosen), &character.skeleton);
    let skins: Vec<&Skin> = chosen.iter().map(|&skin| &character.skins[skin]).collect();
    let mut keep = find_joints(&given.names(&KEEP), skeleton, &skins)?;
    let is_required =
        |it: &JointIndex| profile.joints.required.contains(names::bare(&skeleton[*it].path));
    keep.extend(skeleton.indices().filter(is_required));
    let mut remove = Vec::new();
    for name in given.names(&REMOVE) {
        // A pattern such as `L_hand...` may take in a joint that is kept.
        let is_kept = |it: &JointIndex| {
            keep.contains(it) || rig.mirror(*it).is_some_and(|it| keep.contains(&it))
        };
        let is_pattern = names::is_pattern(&name);
        let found = find_joints(&[name], skeleton, &skins)?;
        remove.extend(found.into_iter().filter(|joint| !(is_pattern && is_kept(joint))));
    }
    let is_barred = |it: &JointIndex| profile.class(&skeleton[*it]) != JointClass::Allowed;
    let request = Reduce {
        character: &character,
        rig: &rig,
        skins: &chosen,
        remove: &remove,
        budget,
        keep: &keep,
        barred: &Vec::from_iter(skeleton.indices().filter(is_barred)),
        max_influences: profile.limits.max_influences,
        keeps_maintained_caps: !given.has(&MAX_INFLUENCES),
        ignore_locks: given.has(&IGNORE_LOCKS),
        tolerances: &profile.tolerances,
    };
    let used = poses::sample(given, host, &character, &rig, &skins, MOST_POSES)?;
    let reduced = host.compute(|| request.run(used.animation()))?;
    let shows_budgets = given.has(&DRY_RUN) && !given.has(&NO_DAMAGE);
    let budgets = if shows_budgets {
        host.compute(|| budgets::compare(&request, &used))?
    } else {
        Vec::new()
    };

    let summary = outcome::Summary::new(&request, &reduced, budgets);
    let mut plan = EditPlan {
        fields: serde_json::to_value(&summary)?,
        text: summary.describe(given, &request, &used),
        skipped: coverage.skipped,
        poses: Some(used),
        is_fitted: true,
        plain_name: Some("to parents"),
        ..EditPlan::default()
    };
    for (&skin, result) in chosen.iter().zip(reduced.skins) {
        let report = outcome::SkinSummary::new(&character, skin, &result);
        plan.skins.push(SkinPlan {
            skin,
            changed: result.edit.len(),
            fields: serde_json::to_value(&report)?,
            text: report.describe(given, &character.skins[skin], result.edit.len()),
            plain: Some(result.plain),
        });
        let changes = &mut plan.changes;
        changes.edit_skin(skin, result.edit);
        changes.added_influences.extend(Some((skin, result.added)).filter(|it| !it.1.is_empty()));
        changes
            .removed_influences
            .extend(Some((skin, result.removed)).filter(|it| !it.1.is_empty()));
    }
    Ok(Plan::Edit(Box::new(EditPlan { character, ..plan })))
}

fn budget(given: &Given, profile: &Profile) -> Result<Option<Budget>, Error> {
    let (joints, counts_unweighted) =
        (profile.limits.joints_per_mesh, profile.limits.count_unweighted_joints);
    let [most, remove] = [MAX_JOINTS, REMOVE].map(|option| given.name(&option));
    match given.count(&MAX_JOINTS) {
        Some(0) => refuse!("{most} must be at least 1, since a skin needs a joint."),
        Some(joints) => Ok(Some(Budget::PerCharacter(joints))),
        None if joints > 0 => Ok(Some(Budget::PerMesh { joints, counts_unweighted })),
        None if given.has(&DRY_RUN) || !given.names(&REMOVE).is_empty() => Ok(None),
        None if given.has(&PROFILE) => {
            refuse!("The profile {} has no limit on joints. Give {most} or {remove}.", profile.name)
        }
        None => refuse!(
            "Give {most} or {remove}. A dry run without them shows what several budgets would cost."
        ),
    }
}

/// A name means an influence of the skins before it means any other joint.
fn find_joints(
    typed: &[String],
    skeleton: &Skeleton,
    skins: &[&Skin],
) -> Result<Vec<JointIndex>, Error> {
    let path = |joint: JointIndex| skeleton[joint].path.as_str();
    let bound = skins.iter().flat_map(|skin| &skin.influences).map(|it| path(it.joint));
    let mut joints = Vec::new();
    for name in typed {
        let among_all =
            |error| names::find_all("joint", name, skeleton.indices().map(path)).or(Err(error));
        let found = names::find_all("joint", name, bound.clone()).or_else(among_all)?;
        joints.extend(skeleton.indices().filter(|&joint| found.contains(&path(joint))));
    }
    Ok(joints)
}

pub(crate) fn way_out(error: &ReduceError, voice: Voice) -> String {
    let [most, remove, keep] = [MAX_JOINTS, REMOVE, KEEP].map(|option| voice.name(option.term));
    match error {
        ReduceError::Locked(_) => format!("Unlock it, or {}.", voice.switch_on(Term::IGNORE_LOCKS)),
        ReduceError::Driven(_) => "Break the connection in Maya first.".to_owned(),
        ReduceError::NotBound(_) => format!("Leave it out of {remove}."),
        ReduceError::NoHeir(_) => "Remove fewer joints, or unlock one.".to_owned(),
        ReduceError::Kept(_) => format!(
            "A joint goes with its mirror image, and {keep} or the profile's `required` list protects both."
        ),
        ReduceError::OutOfReach { held: 0, .. } => format!("Raise {most}."),
        ReduceError::OutOfReach { .. } => format!("Raise {most}, or keep or lock fewer joints."),
        ReduceError::NotFinite { .. } => format!("Run {} first.", voice.command("fix")),
        ReduceError::CantBind { .. } | ReduceError::Fit(_) => voice
            .by_flag_or_selection(
                "Name the other shapes with --mesh.",
                "Select only the other shapes.",
            )
            .to_owned(),
    }
}
