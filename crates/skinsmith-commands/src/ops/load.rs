//! The load command: a copy from saved weights, to the shapes that they were saved from.

use skinsmith_core::names::is_pattern;
use skinsmith_core::ops::copy::same_topology;
use skinsmith_core::{Character, Term, wording};

use super::copy::{self, Targets};
use super::save::EVERY_SKIN;
use crate::driver::Plan;
use crate::error::refuse;
use crate::options::shared::{MESH, VERTICES};
use crate::options::{Kind, Opt, Typed};
use crate::scope::namesakes::{Named, merit, named, pair_off};
use crate::{Error, FileHost, Given, Host, Operation, Scope, Selected, Writes};

const WEIGHTS: Opt = Opt::new(
    Term::new("weights"),
    "w",
    Kind::File,
    "The saved weights: a .skin file, or Maya's Export Weights as .xml or .json.",
)
.typed(Typed::Required(None));

pub const OPERATION: Operation = Operation {
    name: "load",
    about: "Load saved weights, also on to a mesh that has changed since.",
    examples: "\
Examples:
  skinsmith load hero.ma --in-place --weights hero.skin
  skinsmith load hero.ma -o out.ma --weights hero.skin --mesh body --vertices 0-99
  skinsmith load hero.fbx -o out.fbx --weights body.xml --map 'Left*=L_*'",
    options: &[&[WEIGHTS], copy::OPTIONS, EVERY_SKIN, &[VERTICES]],
    writes: Writes::Always,
    needs: copy::needs_of_target,
    plan,
};

fn plan(host: &mut dyn Host, given: &Given) -> Result<Plan, Error> {
    let Some(path) = given.path(&WEIGHTS) else {
        refuse!("Name the file to load with {}.", given.name(&WEIGHTS));
    };
    let saved = FileHost::beside(host, path, copy::needs(given), given)?.outline()?;
    let mut scope = Scope::of(given)?;
    scope.all_skins = true;
    let (mut character, selected) = copy::open(host)?;
    let is_chosen = scope.is_narrowed(host, &character)?;
    if !is_chosen && (character.skins.len(), saved.skins.len()) == (1, 1) {
        host.load(&mut character, 0, copy::needs(given), None)?;
    }
    let mut targets = match is_chosen {
        true => Targets::find(host, given, &scope, &character, selected, true)?,
        false => Targets::everything(&character),
    };
    let left =
        Choice { given, character: &character, saved: &saved, is_chosen }.narrow(&mut targets)?;
    let is_own = |part: &Selected| character.skins[part.skin].referenced_file.is_none();
    if !is_chosen && targets.coverage.parts.iter().any(is_own) {
        targets.coverage.parts.retain(is_own);
    }
    let mut plan = copy::plan_for(host, given, &scope, character, targets, Some(saved))?;
    plan.fields["not_saved"] = left.not_saved.clone().into();
    plan.fields["not_loaded"] = left.not_loaded.clone().into();
    let notes = [
        ("Left alone, as the file has no weights for them", &left.not_saved),
        ("Not loaded, as no shape here has the name", &left.not_loaded),
    ];
    for (note, shapes) in notes.into_iter().filter(|each| !each.1.is_empty()) {
        plan.text += &format!("{note}: {}.\n", wording::list(shapes, "and"));
    }
    Ok(Plan::Edit(Box::new(plan)))
}

struct Choice<'a> {
    given: &'a Given,
    character: &'a Character,
    saved: &'a Character,
    /// Whether the user named or selected the shapes.
    is_chosen: bool,
}

struct LeftOut {
    /// Skins here.
    not_saved: Vec<String>,
    /// Skins of the file.
    not_loaded: Vec<String>,
}

impl Choice<'_> {
    /// Leaves the targets that the file is meant for. A backup must never spill on to other shapes.
    fn narrow(&self, targets: &mut Targets) -> Result<LeftOut, Error> {
        let Self { character, saved, is_chosen, .. } = *self;
        let skins = targets.coverage.skins();
        let bare = targets.shapes.iter().map(|&it| (&character.unskinned[it].paths[..], None));
        let names: Vec<Named> =
            skins.iter().map(|&it| named(&character.skins[it])).chain(bare).collect();
        let partners = pair_off(&names, &saved.skins);
        let typed = self.given.names(&MESH);
        let is_named = !typed.is_empty() && !typed.iter().any(|name| is_pattern(name));
        let is_lone_twin = || matches!((&character.skins[..], &saved.skins[..]), ([a], [b]) if same_topology(a, b));
        let is_renamed = partners.iter().all(Option::is_none) && (is_chosen || is_lone_twin());
        let is_meant = |(at, &name): (usize, &Named)| match partners[at] {
            // A skin that never had weights has none to get back.
            Some(partner) => saved.skins[partner].weights.rows().any(|row| row.is_usable()),
            // Another cluster of this shape is the one that was saved.
            None if names.iter().zip(&partners).any(|it| it.0.0 == name.0 && it.1.is_some()) => {
                false
            }
            None if is_renamed => is_chosen || at < skins.len(),
            None => {
                is_named || (is_chosen && saved.skins.iter().any(|it| merit(name, it).is_some()))
            }
        };
        let is_meant: Vec<bool> = names.iter().enumerate().map(is_meant).collect();
        if !is_chosen {
            self.check_unambiguous(&names, &partners)?;
        }
        if !is_meant.contains(&true) {
            let shapes: Vec<&str> = saved.skins.iter().map(|it| it.shape.as_str()).collect();
            let shapes = wording::list(&shapes, "and");
            refuse!(
                "The weights are those of {shapes}, and no shape here has such a name. {}",
                self.way_out()
            );
        }

        let passed = skins.iter().zip(&is_meant).filter(|each| !each.1);
        let not_saved = passed.map(|(&skin, _)| character.skins[skin].shape.clone()).collect();
        let unclaimed = (0..saved.skins.len()).filter(|it| !partners.contains(&Some(*it)));
        let unclaimed = unclaimed.filter(|_| !is_chosen && !is_renamed);
        let mut is_meant = is_meant.into_iter();
        targets.coverage.parts.retain(|_| is_meant.next() == Some(true));
        targets.shapes.retain(|_| is_meant.next() == Some(true));
        Ok(LeftOut {
            not_saved,
            not_loaded: unclaimed.map(|it| saved.skins[it].shape.clone()).collect(),
        })
    }

    /// Two characters in a scene may each have a body.
    fn check_unambiguous(&self, names: &[Named], partners: &[Option<usize>]) -> Result<(), Error> {
        let all = || names.iter().zip(partners);
        for (&winner, saved) in
            all().filter_map(|(name, it)| Some((name, &self.saved.skins[(*it)?])))
        {
            let mut losers = all().filter(|each| each.1.is_none()).map(|each| *each.0);
            if let Some(rival) = losers.find(|&it| merit(it, saved) == merit(winner, saved)) {
                let [a, b] = [winner, rival]
                    .map(|it| it.1.filter(|_| winner.0 == rival.0).unwrap_or(&it.0[0]));
                refuse!(
                    "The weights of {} could be for {a} or for {b}. {}",
                    saved.shape,
                    self.way_out()
                );
            }
        }
        Ok(())
    }

    fn way_out(&self) -> &'static str {
        let by_flag = "Name the one to load on to with --mesh or --cluster.";
        self.given.voice.by_flag_or_selection(by_flag, "Select the one to load on to.")
    }
}
