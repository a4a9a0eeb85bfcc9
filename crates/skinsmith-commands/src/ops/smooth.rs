//! The smooth command.

use serde_json::json;
use skinsmith_core::ops::smooth::{Chosen, Smooth, Smoothed};
use skinsmith_core::rig::Rig;
use skinsmith_core::{Data, Term};

use crate::driver::{EditPlan, Plan, SkinPlan};
use crate::options::shared::{
    DRY_RUN, IGNORE_LOCKS, MAX_INFLUENCES, PROFILE, SCOPE, TOLERANCE, VERTICES,
};
use crate::options::{Kind, Opt};
use crate::outcome::{SkinName, blocked_by_locks, left_not_finite};
use crate::profiles::cap_if_given;
use crate::scope::load_with_partners;
use crate::{Error, Given, Host, Operation, Scope, Writes, profile_of};

const ITERATIONS: Opt = Opt::new(
    Term::new("iterations").labelled("Iterations"),
    "it",
    Kind::Count("N"),
    "From 1 (the default) to 100. Four times as many blur twice as wide.",
);
const STRENGTH: Opt = Opt::new(
    Term::new("strength").labelled("Strength"),
    "st",
    Kind::Number("S"),
    "How far to go from the present weights to the smooth ones, up to 1 (the default).",
);
const CAP: Opt = MAX_INFLUENCES.about(
    "The most influences on one point, or 0 for no cap. The default is the maintained cap, or the most that a point has now, and at least 4.",
);
const NEEDS: Data = Data::WEIGHTS.union(Data::POINTS).union(Data::FACES);

pub const OPERATION: Operation = Operation {
    name: "smooth",
    about: "Blur weights along the surface, within their locks and cap.",
    examples: "\
Examples:
  skinsmith smooth hero.ma -o out.ma --mesh body --vertices 1200-1450
  skinsmith smooth hero.glb --in-place --mesh skirt --iterations 4 --max-influences 4",
    options: &[&[ITERATIONS, STRENGTH, CAP, PROFILE, TOLERANCE], SCOPE, &[VERTICES]],
    writes: Writes::Always,
    needs: |_| NEEDS,
    plan,
};

fn plan(host: &mut dyn Host, given: &Given) -> Result<Plan, Error> {
    let (scope, profile) = (Scope::of(given)?, profile_of(given, Some(host))?);
    let mut character = host.outline()?;
    let mut coverage = scope.cover_editable(host, &character, true)?;
    let skins = coverage.skins();
    load_with_partners(host, &mut character, &skins, NEEDS)?;
    scope.pick_and_check(&character, &mut coverage.parts)?;
    let chosen: Vec<Chosen> =
        coverage.parts.iter().map(|part| (part.skin, part.shares())).collect();

    let request = Smooth {
        character: &character,
        rig: &Rig::new(&character, &skins),
        chosen: &chosen,
        iterations: given.count(&ITERATIONS).unwrap_or(1),
        strength: given.number(&STRENGTH).unwrap_or(1.0),
        max_influences: cap_if_given(given, &profile),
        ignore_locks: given.has(&IGNORE_LOCKS),
        tolerances: &profile.tolerances,
    };
    let fields = json!({ "iterations": request.iterations, "strength": request.strength });
    let mut plan = EditPlan { fields, skipped: coverage.skipped, ..EditPlan::default() };
    for done in host.compute(|| request.run())? {
        plan.skins.push(SkinPlan {
            skin: done.skin,
            changed: done.edit.len(),
            fields: json!({ "cap": done.cap, "blocked": done.blocked, "invalid": done.invalid }),
            text: describe(given, &SkinName::of(&character.skins[done.skin]), &done),
            plain: None,
        });
        plan.changes.edit_skin(done.skin, done.edit);
    }
    Ok(Plan::Edit(Box::new(EditPlan { character, ..plan })))
}

fn describe(given: &Given, name: &SkinName, done: &Smoothed) -> String {
    let verb = if given.has(&DRY_RUN) { "would smooth" } else { "smoothed" };
    let text = match (done.edit.len(), done.cap) {
        (0, _) => "nothing changes.".to_owned(),
        (count, 0) => format!("{verb} {}.", name.points(count)),
        (count, cap) => format!("{verb} {}, within a cap of {cap}.", name.points(count)),
    };
    text + &blocked_by_locks(name, done.blocked, given.voice)
        + &name.remarks(&[left_not_finite(done.invalid)])
}
