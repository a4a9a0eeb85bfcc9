//! The mirror command.

use skinsmith_core::components::selection_strings;
use skinsmith_core::geometry::WorldPlane;
use skinsmith_core::ops::mirror::{Chosen, FromSide, Mirror, MirrorError, Mirrored};
use skinsmith_core::rig::Rig;
use skinsmith_core::{Data, Term, Voice, wording};

use crate::driver::{EditPlan, Plan, SkinPlan};
use crate::options::shared::{
    DRY_RUN, FROM_SIDE, IGNORE_LOCKS, MAX_INFLUENCES, PROFILE, SCOPE, TOLERANCE, VERTICES,
};
use crate::options::{Kind, Opt};
use crate::outcome::{SkinName, blocked_by_locks};
use crate::profiles::cap_if_given;
use crate::scope::load_with_partners;
use crate::{Error, Given, Host, Operation, Scope, Writes, profile_of};

const PLANE: Opt = Opt::new(
    Term::new("plane").labelled("Plane"),
    "pl",
    Kind::Text("PLANE"),
    "Mirror across this world plane, instead of each character's own: yz, xy or xz.",
);
const KEEP_UNPAIRED: Opt = Opt::new(
    Term::new("keep_unpaired").labelled("Keep Unpaired"),
    "ku",
    Kind::Switch,
    "Leave the weight of a joint that has no mirror on that joint, instead of stopping.",
);
const CAP: Opt = MAX_INFLUENCES.about("Cut both sides down to this many influences on one point.");
const POINTS: Opt = VERTICES.about("Only these points of one shape, and their mirror images.");
const NEEDS: Data = Data::WEIGHTS.union(Data::POINTS).union(Data::FACES);

pub const OPERATION: Operation = Operation {
    name: "mirror",
    about: "Copy weights from one side of the character to the other.",
    examples: "\
Examples:
  skinsmith mirror hero.ma -o out.ma
  skinsmith mirror hero.fbx --in-place --from right --mesh R_glove",
    options: &[&[FROM_SIDE, PLANE, KEEP_UNPAIRED, CAP, PROFILE, TOLERANCE], SCOPE, &[POINTS]],
    writes: Writes::Always,
    needs: |_| NEEDS,
    plan,
};

fn plan(host: &mut dyn Host, given: &Given) -> Result<Plan, Error> {
    let (scope, profile) = (Scope::of(given)?, profile_of(given, Some(host))?);
    let from: FromSide = given.parsed(&FROM_SIDE)?.unwrap_or_default();
    let plane: Option<WorldPlane> = given.parsed(&PLANE)?;
    let mut character = host.outline()?;
    let mut coverage = scope.cover_editable(host, &character, false)?;
    let skins = coverage.skins();
    load_with_partners(host, &mut character, &skins, NEEDS)?;
    scope.pick_and_check(&character, &mut coverage.parts)?;
    let chosen: Vec<Chosen> = coverage.parts.iter().map(|part| (part.skin, part.rows())).collect();

    let request = Mirror {
        character: &character,
        rig: &Rig::across(plane.map(Into::into), &character, &skins),
        chosen: &chosen,
        from,
        max_influences: cap_if_given(given, &profile),
        ignore_locks: given.has(&IGNORE_LOCKS),
        keep_unpaired: given.has(&KEEP_UNPAIRED),
        tolerances: &profile.tolerances,
    };
    let mut plan = EditPlan { skipped: coverage.skipped, ..EditPlan::default() };
    let mut unmatched = Vec::new();
    for result in host.compute(|| request.run())? {
        let joints = result.unpaired.keys().map(|&joint| character.skeleton[joint].name.as_str());
        let (skin, unpaired) = (result.skin, Vec::from_iter(joints));
        let (own, name) = (&character.skins[skin], SkinName::of(&character.skins[skin]));
        let text = describe(given, &name, &result, &unpaired);
        if own.renumbered_by.is_none() {
            let points: Vec<u32> = result.unmatched.iter().map(|point| point.0).collect();
            unmatched.extend(selection_strings(
                &name.shape,
                own.geometry,
                name.component_kind,
                &points,
            ));
        }
        let mut fields = serde_json::to_value(result.tally)?;
        fields["unmatched"] = result.unmatched.len().into();
        fields["unpaired"] = unpaired.into();
        plan.skins.push(SkinPlan { skin, changed: result.changed(), fields, text, plain: None });
        plan.changes.edit_skin(skin, result.edit);
        plan.changes.blend_skin(skin, result.blend_weights);
    }
    let fields = serde_json::json!({ "from": from, "unmatched_points": unmatched });
    Ok(Plan::Edit(Box::new(EditPlan { character, fields, ..plan })))
}

pub(crate) fn way_out(error: &MirrorError, voice: Voice) -> String {
    match error {
        MirrorError::UnknownSide(_) => String::new(),
        MirrorError::NoPoints { .. } => voice
            .by_flag_or_selection(
                "Mirror it in Maya, or leave it out with --mesh.",
                "Leave it out of the selection.",
            )
            .to_owned(),
        MirrorError::Unpaired(_) => format!(
            "Label and bind both sides, or {} to leave that weight on the same joints.",
            voice.switch_on(KEEP_UNPAIRED.term)
        ),
        MirrorError::WrongPlane(_) => {
            format!("Without {}, each character has its own.", voice.name(PLANE.term))
        }
        MirrorError::NothingMatched(_) => {
            format!("Check the joints' sides, or choose another with {}.", voice.name(PLANE.term))
        }
    }
}

fn describe(given: &Given, name: &SkinName, result: &Mirrored, unpaired: &[&str]) -> String {
    let (tally, verb) =
        (result.tally, if given.has(&DRY_RUN) { "would change" } else { "changed" });
    let mut text = match result.changed() {
        0 => "nothing changes.".to_owned(),
        count => format!("{verb} {}.", name.points(count)),
    };
    let ways = [
        (tally.by_position, "by position"),
        (tally.by_topology, "by topology"),
        (tally.by_surface, "to the closest surface"),
    ];
    let used = ways.iter().filter(|way| way.0 > 0);
    let ways: Vec<String> = used.map(|(count, way)| format!("{count} {way}")).collect();
    if !ways.is_empty() {
        text += &format!(" Matched {}.", wording::list(&ways, "and"));
    }
    let cap = if given.has(&CAP) || given.has(&PROFILE) {
        " down to the cap."
    } else {
        " down to as many influences as the skin has elsewhere."
    };
    text += &name.remarks(&[
        ("Cut", tally.capped, cap),
        ("Left", result.unmatched.len(), " that found no partner to copy from."),
    ]);
    text += &blocked_by_locks(name, tally.blocked, given.voice);
    if !unpaired.is_empty() {
        text += &format!(" Not mirrored: {}.", wording::list(unpaired, "and"));
    }
    text
}
