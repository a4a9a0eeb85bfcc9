//! The prune command.

use std::fmt;

use serde::Serialize;
use skinsmith_core::prune::{Prune, Pruned};
use skinsmith_core::rig::Rig;
use skinsmith_core::{Changes, Data, wording};

use crate::scope::{SkinName, Skipped};
use crate::{EditOptions, Error, Host, OUTCOME_VERSION, RuleOptions, Scope};

#[derive(Clone, Debug, Default)]
pub struct PruneOptions {
    pub scope: Scope,
    pub edit: EditOptions,
    /// The cap comes from here.
    pub rules: RuleOptions,
    pub min_weight: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct PruneOutcome {
    pub version: u32,
    pub dry_run: bool,
    /// 0 is no cap.
    pub max_influences: usize,
    /// Changed points, over all skins.
    pub changed: usize,
    /// Points that had to stay over the cap, over all skins.
    pub left_over_cap: usize,
    pub skins: Vec<SkinPrune>,
    pub skipped: Skipped,
}

#[derive(Clone, Debug, Serialize)]
pub struct SkinPrune {
    #[serde(flatten)]
    pub name: SkinName,
    pub changed: usize,
    pub were_over_cap: usize,
    pub most_influences_before: usize,
    pub most_influences_after: usize,
    /// The largest share of one point's weight that was dropped.
    pub most_lost: Option<Loss>,
    /// Points left alone because their locked weights allow no valid row.
    pub blocked: usize,
    /// Points left alone because a weight is not finite.
    pub invalid: usize,
    pub left_over_cap: usize,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Loss {
    pub weight: f64,
    pub point: u32,
}

pub fn prune(host: &mut impl Host, options: &PruneOptions) -> Result<PruneOutcome, Error> {
    let profile = options.rules.profile()?;
    let mut character = host.outline()?;
    let mut coverage = options.scope.cover_some(host, &character, true)?;
    options.scope.pick_vertices(&character, &mut coverage.parts)?;
    for part in &mut coverage.parts {
        // A row is pruned or it isn't, so a soft selection's falloff is left out.
        part.points
            .iter_mut()
            .chain([&mut part.mirrored])
            .for_each(|half| half.retain(|each| each.1 >= 1.0));
        part.load(host, &mut character, Data::POINTS)?;
    }

    let max_influences = profile.limits.max_influences;
    let rig = Rig::new(&character, &coverage.skins());
    let mut changes = Changes::default();
    let mut skins = Vec::new();
    for part in &coverage.parts {
        let (skin, rows) = (&character.skins[part.skin], part.rows());
        let request = Prune {
            skin,
            rig: &rig,
            points: rows.as_deref(),
            max_influences,
            min_weight: options.min_weight,
            ignore_locks: options.edit.ignore_locks,
            tolerances: &profile.tolerances,
        };
        let pruned = host.compute(|| request.run())?;
        skins.push(SkinPrune::new(SkinName::of(skin), &pruned));
        changes.edit_skin(part.skin, pruned.edit);
    }
    options.edit.commit(host, &character, &changes)?;
    Ok(PruneOutcome {
        version: OUTCOME_VERSION,
        dry_run: options.edit.dry_run,
        max_influences,
        changed: skins.iter().map(|skin| skin.changed).sum(),
        left_over_cap: skins.iter().map(|skin| skin.left_over_cap).sum(),
        skins,
        skipped: coverage.skipped,
    })
}

impl SkinPrune {
    fn new(name: SkinName, pruned: &Pruned) -> Self {
        Self {
            name,
            changed: pruned.edit.len(),
            were_over_cap: pruned.were_over_cap,
            most_influences_before: pruned.most_before,
            most_influences_after: pruned.most_after,
            most_lost: pruned.most_lost.map(|(weight, point)| Loss { weight, point: point.0 }),
            blocked: pruned.blocked,
            invalid: pruned.invalid,
            left_over_cap: pruned.left_over_cap,
        }
    }
}

impl fmt::Display for PruneOutcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.dry_run { "would prune" } else { "pruned" };
        for skin in &self.skins {
            let name = &skin.name;
            write!(out, "{}: ", name.shape)?;
            if skin.changed == 0 {
                write!(out, "nothing changes.")?;
            } else {
                let (before, after) = (skin.most_influences_before, skin.most_influences_after);
                write!(
                    out,
                    "{verb} {}, from up to {before} influences to {after}.",
                    name.points(skin.changed)
                )?;
            }
            if let Some(Loss { weight, point }) = skin.most_lost {
                write!(
                    out,
                    " The most weight lost is {}, on {} {point}.",
                    wording::number(weight),
                    name.component_kind.singular()
                )?;
            }
            if skin.blocked > 0 {
                write!(
                    out,
                    " Locked weights block {}. Unlock them, or pass --ignore-locks.",
                    name.points(skin.blocked)
                )?;
            }
            if skin.invalid > 0 {
                write!(
                    out,
                    " Left {} with weights that are not finite.",
                    name.points(skin.invalid)
                )?;
            }
            writeln!(out)?;
        }
        write!(out, "{}", self.skipped)
    }
}
