//! Running an operation: it plans, and the driver checks, measures and applies what it planned.

use std::fmt::Display;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;
use skinsmith_core::rig::{Rig, share_bind_pose};
use skinsmith_core::{Changes, Character, Data, Edit, Known, Skin, Voice};

use crate::error::refuse;
use crate::options::Opt;
use crate::options::shared::{DAMAGE, DRY_RUN, EDIT, NO_DAMAGE, REFERENCE_PATH};
use crate::poses::{self, PosesUsed, affordable_poses};
use crate::{DamageReport, EditOutcome, Error, Given, Host, guards};

pub struct Operation {
    /// In lower case, as the command line and Python spell it.
    pub name: &'static str,
    /// One sentence, for the help.
    pub about: &'static str,
    /// The end of the command line's help.
    pub examples: &'static str,
    /// Beside those that every edit takes.
    pub(crate) options: &'static [&'static [Opt]],
    pub writes: Writes,
    /// What it reads of each skin, beside what measuring takes. A file is read before the plan.
    pub(crate) needs: fn(&Given) -> Data,
    pub(crate) plan: fn(&mut dyn Host, &Given) -> Result<Plan, Error>,
}

/// Whether an operation changes the scene.
#[derive(Clone, Copy)]
pub enum Writes {
    Never,
    /// Its plan is an edit, which is measured and never made.
    Hypothetically,
    Always,
    /// Only when one of these is given.
    With(&'static [Opt]),
}

pub(crate) enum Plan {
    Answer(Answer),
    Edit(Box<EditPlan>),
}

/// What a command that changes nothing has to say.
pub struct Answer {
    pub json: String,
    pub text: String,
    /// Whether the exit status should say that something is wrong.
    pub fails: bool,
}

impl Answer {
    pub(crate) fn of(outcome: &(impl Serialize + Display)) -> Result<Self, Error> {
        Ok(Self { json: serde_json::to_string(outcome)?, text: outcome.to_string(), fails: false })
    }
}

/// What an edit will do.
#[derive(Default)]
pub(crate) struct EditPlan {
    /// The changed skins have what [`measured_data`] asks for.
    pub character: Character,
    pub changes: Changes,
    /// The skins that the outcome lists. Every one whose weights change is among them.
    pub skins: Vec<SkinPlan>,
    /// Changed points and joints, where the skins' own counts don't add up to that.
    pub changed: Option<usize>,
    /// The operation's own fields of the JSON, as an object.
    pub fields: Value,
    /// Whole lines, to stand before those on the skins.
    pub text: String,
    /// NURBS and lattices that were passed over for not being named.
    pub skipped: Vec<String>,
    /// Poses that the plan has sampled already, and whether it was fitted to them.
    pub poses: Option<PosesUsed>,
    pub is_fitted: bool,
    /// What the report calls each [`SkinPlan::plain`], if not a plain prune.
    pub plain_name: Option<&'static str>,
    /// Whether the exit status should say that something is still wrong.
    pub fails: bool,
}

#[derive(Default)]
pub(crate) struct SkinPlan {
    /// A position in [`Character::skins`].
    pub skin: usize,
    pub changed: usize,
    /// The operation's own fields of the JSON, as an object.
    pub fields: Value,
    /// What happens to the skin. It follows the shape's name.
    pub text: String,
    /// What the simplest way of doing the job would have done, to be measured beside the edit.
    pub plain: Option<Edit>,
}

pub enum Outcome {
    Answer(Answer),
    Edit(Box<EditOutcome>),
}

/// What measuring an edit reads of each skin that changes.
pub(crate) fn measured_data(given: &Given) -> Data {
    if given.has(&NO_DAMAGE) { Data::empty() } else { Data::POINTS | Data::FACES }
}

impl Writes {
    pub fn is_possible(self) -> bool {
        matches!(self, Self::Always | Self::With(_))
    }
}

impl Operation {
    pub fn options(&self) -> impl Iterator<Item = &'static Opt> + use<> {
        let edit = if self.writes.is_possible() { EDIT } else { &[] };
        self.options.iter().copied().flatten().chain(edit).chain([&REFERENCE_PATH])
    }

    /// The options of a call, from their keywords and their arguments as one would type them.
    pub fn given(&self, voice: Voice, typed: &[(&str, &str)]) -> Result<Given, Error> {
        let mut given = Given::new(voice);
        for (keyword, argument) in typed {
            match self.options().find(|option| option.term.keyword == *keyword) {
                Some(option) => given.add_typed(option, argument)?,
                None => refuse!("{} has no option {keyword}.", self.name),
            }
        }
        Ok(given)
    }

    pub fn is_edit(&self, given: &Given) -> bool {
        match self.writes {
            Writes::Never | Writes::Hypothetically => false,
            Writes::Always => true,
            Writes::With(options) => options.iter().any(|option| given.has(option)),
        }
    }

    /// All that the call reads of each skin.
    pub fn needs(&self, given: &Given) -> Data {
        (self.needs)(given) | if self.is_edit(given) { measured_data(given) } else { Data::empty() }
    }

    pub fn run(&self, host: &mut dyn Host, given: &Given) -> Result<Outcome, Error> {
        self.run_and_show(host, given, |_, _| {})
    }

    /// `show` sees an edit's outcome and the character as it was read, before anything is written.
    pub fn run_and_show(
        &self,
        host: &mut dyn Host,
        given: &Given,
        show: impl FnOnce(&EditOutcome, &Character),
    ) -> Result<Outcome, Error> {
        let mut given = given.clone();
        let is_on_request = self.options().any(|option| option.term == DAMAGE.term);
        if is_on_request && given.voice != Voice::CommandLine && !given.has(&DAMAGE) {
            given.add_typed(&NO_DAMAGE, "")?;
        }
        given.poses_file = poses::read_options(&given, host)?.map(Into::into);
        let given = &given;
        match (self.plan)(host, given).map_err(|error| error.with_way_out(given.voice))? {
            Plan::Answer(answer) => Ok(Outcome::Answer(answer)),
            Plan::Edit(mut plan) if !self.is_edit(given) => {
                let mut outcome = assess(&mut plan, host, given)?;
                outcome.dry_run = true;
                show(&outcome, &plan.character);
                Ok(Outcome::Edit(Box::new(outcome)))
            }
            Plan::Edit(plan) => Ok(Outcome::Edit(Box::new(carry_out(*plan, host, given, show)?))),
        }
    }
}

fn carry_out(
    mut plan: EditPlan,
    host: &mut dyn Host,
    given: &Given,
    show: impl FnOnce(&EditOutcome, &Character),
) -> Result<EditOutcome, Error> {
    if let Some(reason) = (plan.changes.kinds() - host.writable()).refusal() {
        refuse!("{reason}");
    }
    guards::check_changes(given, &plan.character, &plan.changes)?;
    plan.text.extend(guards::about_referenced(given, &plan));
    if !given.has(&DRY_RUN) {
        host.prepare(&plan.character, &plan.changes)?;
    }
    let outcome = assess(&mut plan, host, given)?;
    show(&outcome, &plan.character);
    // Writing takes memory of its own, and no host needs these for it.
    plan.character.take_geometry();
    if !given.has(&DRY_RUN) {
        host.apply(&plan.character, &plan.changes)?;
    }
    Ok(outcome)
}

fn assess(plan: &mut EditPlan, host: &mut dyn Host, given: &Given) -> Result<EditOutcome, Error> {
    let damages = if given.has(&NO_DAMAGE) { Vec::new() } else { measure(plan, host, given)? };
    Ok(EditOutcome::new(plan, damages, given))
}

/// For each of the plan's skins, what its edit does, and what the plain one would have done.
pub(crate) type Damages = Vec<[Option<Known<DamageReport>>; 2]>;

fn measure(plan: &mut EditPlan, host: &mut dyn Host, given: &Given) -> Result<Damages, Error> {
    if plan.changes.weights.is_empty() {
        return Ok(Vec::new());
    }
    let covered: Vec<usize> = plan.skins.iter().map(|each| each.skin).collect();
    // Added influences were given their bind matrices in the pose that the plan left the skins in.
    if plan.changes.added_influences.is_empty() {
        share_bind_pose(&mut plan.character, &covered);
    }
    // The poses must place the added joints too, but the host gets the skins as it gave them.
    for (skin, added) in &plan.changes.added_influences {
        plan.character.skins[*skin].influences.extend_from_slice(added);
    }
    let damages = measure_in_poses(plan, host, given, &covered);
    for (skin, added) in &plan.changes.added_influences {
        let influences = &mut plan.character.skins[*skin].influences;
        influences.truncate(influences.len() - added.len());
    }
    damages
}

fn measure_in_poses(
    plan: &mut EditPlan,
    host: &mut dyn Host,
    given: &Given,
    covered: &[usize],
) -> Result<Damages, Error> {
    let (character, changes) = (&plan.character, &plan.changes);
    let changed = changes.weights.iter().map(|each| &character.skins[each.0]);
    let movable: Vec<&Skin> = changed.filter(|skin| skin.points.is_ok()).collect();
    if plan.poses.is_none() && !movable.is_empty() {
        let limit = affordable_poses(changes.weights.iter().map(|each| each.1.len()).sum());
        let rig = Rig::new(character, covered);
        plan.poses = Some(poses::sample(given, host, character, &rig, &movable, limit)?);
    }
    let poses = plan.poses.as_ref().map_or(&[][..], |used| &used.poses);
    let of_skin = |SkinPlan { skin: index, plain, .. }: &SkinPlan| {
        let skin = &character.skins[*index];
        let edit = changes.edit_of(*index);
        [edit, edit.and(plain.as_ref())]
            .map(|edit| Some(DamageReport::measure(character, skin, edit?, poses)))
    };
    Ok(host.compute(|| plan.skins.par_iter().map(of_skin).collect()))
}
