//! Copying weights from one side of the YZ plane to the other, in the bind pose.

mod closest;
mod matching;
mod taker;

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::Serialize;

use crate::blocks::in_blocks;
use crate::prefetch::{LEAD, prefetched};
use crate::prune::{Prune, Scratch};
use crate::rig::Rig;
use crate::surface::{BareSurface, Part, Surface, locate};
use crate::{
    Character, Edit, Entry, JointIndex, PointIndex, Row, Skin, Tolerances, Unknown, Weights,
    wording,
};
use closest::SourceSurface;
use matching::{Counterpart, Match, Matcher, Place};
use taker::Taker;

/// The side that is copied, as the character sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FromSide {
    #[default]
    Left,
    Right,
}

impl std::str::FromStr for FromSide {
    type Err = MirrorError;

    fn from_str(text: &str) -> Result<Self, MirrorError> {
        match text.to_ascii_lowercase().as_str() {
            "left" => Ok(Self::Left),
            "right" => Ok(Self::Right),
            _ => Err(MirrorError::UnknownSide(text.to_owned())),
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MirrorError {
    #[error("The side to mirror from must be left or right, not {0}.")]
    UnknownSide(String),
    #[error("Weights mirror across the YZ plane, but {0}. Bind it facing +Z first.")]
    Sideways(Unknown),
    #[error(
        "The points of {shape} are not known: {reason}. Mirror it in Maya, or leave it out with --mesh."
    )]
    NoPoints { shape: String, reason: Unknown },
    #[error(
        "No mirror joint is bound for {}. Label and bind both sides, or pass --keep-unpaired to leave that weight on the same joints.",
        wording::list(.0, "and")
    )]
    Unpaired(Vec<String>),
}

/// A skin, and its selected points in ascending order. `None` is all of them.
pub type Chosen = (usize, Option<Vec<PointIndex>>);

/// A request to mirror weights. The source side never changes, and rows on the centre line
/// become their own mirror images.
#[derive(Clone, Copy)]
pub struct Mirror<'a> {
    pub character: &'a Character,
    pub rig: &'a Rig<'a>,
    /// A point changes if it or its counterpart is chosen, so the other half of a chosen mesh may
    /// be one that isn't.
    pub chosen: &'a [Chosen],
    pub from: FromSide,
    /// Instead of the cap that each cluster maintains. 0 is none. With no cap, no row gets more
    /// influences than the source side has anywhere.
    pub max_influences: Option<usize>,
    pub ignore_locks: bool,
    /// Whether weight on a joint with no mirror stays on that joint, instead of being an error.
    pub keep_unpaired: bool,
    pub tolerances: &'a Tolerances,
}

/// How many points of one skin were treated in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub by_position: usize,
    pub by_topology: usize,
    pub by_surface: usize,
    pub on_centre_line: usize,
    /// Cut down to the cap.
    pub capped: usize,
    /// Left alone because of locked weights.
    pub blocked: usize,
    /// Left alone because there is no other side, or it has no valid weights.
    pub unmatched: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Mirrored {
    pub skin: usize,
    pub edit: Edit,
    pub tally: Tally,
    /// Joints whose weight had nowhere to go on the other side.
    pub unpaired: BTreeSet<JointIndex>,
}

impl Mirrored {
    fn absorb(&mut self, later: Mirrored) {
        self.edit.append(later.edit);
        self.unpaired.extend(later.unpaired);
        let (all, more) = (&mut self.tally, later.tally);
        all.by_position += more.by_position;
        all.by_topology += more.by_topology;
        all.by_surface += more.by_surface;
        all.on_centre_line += more.on_centre_line;
        all.capped += more.capped;
        all.blocked += more.blocked;
        all.unmatched += more.unmatched;
    }
}

impl Mirror<'_> {
    /// One result for each skin that is chosen or changes.
    pub fn run(&self) -> Result<Vec<Mirrored>, MirrorError> {
        self.rig.require_sides_along_x().map_err(MirrorError::Sideways)?;
        let skins = &self.character.skins;
        let chosen: Vec<usize> = self.chosen.iter().map(|each| each.0).collect();
        for skin in chosen.iter().map(|&skin| &skins[skin]) {
            if let Err(reason) = &skin.points {
                return Err(MirrorError::NoPoints {
                    shape: skin.shape.clone(),
                    reason: reason.clone(),
                });
            }
        }
        let surface = Surface::new(
            self.character,
            self.character.meshes_and(&chosen).filter(|&skin| skins[skin].points.is_ok()),
        );
        let toward_source =
            self.rig.leftward() * if self.from == FromSide::Left { 1.0 } else { -1.0 };
        let matcher = Matcher::new(&surface, self.tolerances.symmetry, toward_source);
        let counterparts: Vec<_> = (surface.parts.par_iter())
            .map(|part| matcher.counterparts(part, self.partners_of(part)))
            .collect();
        let (places, mut is_chosen) = (matcher.places, vec![false; surface.points.len()]);
        for (skin, points) in self.chosen {
            let Some(part) = surface.part_of_skin(*skin) else { continue };
            let flags = &mut is_chosen[part.points.start as usize..part.points.end as usize];
            flags.fill(points.is_none());
            points.iter().flatten().for_each(|point| flags[point.get()] = true);
        }
        let surface = &surface.into_bare();
        let mut job = Job {
            request: self,
            surface,
            places,
            is_chosen,
            most_influences: 1,
            centre_rows: Vec::new(),
        };

        // The centre line goes first, since points beside it may blend its new rows.
        job.most_influences = job.most_influences_to_copy();
        job.centre_rows =
            surface.parts.par_iter().map(|part| job.symmetrise_centre(part)).collect();
        job.most_influences = job.most_influences_to_copy();
        let mut results: Vec<Mirrored> = surface
            .parts
            .par_iter()
            .zip(&job.centre_rows)
            .zip(counterparts)
            .map(|((part, centre), counterparts)| job.mirror_part(part, centre, &counterparts))
            .collect();
        results.retain(|result| chosen.contains(&result.skin) || !result.edit.is_empty());

        let unpaired: BTreeSet<&JointIndex> =
            results.iter().flat_map(|result| &result.unpaired).collect();
        if !unpaired.is_empty() && !self.keep_unpaired {
            return Err(MirrorError::Unpaired(
                unpaired.into_iter().map(|&joint| self.rig.skeleton[joint].name.clone()).collect(),
            ));
        }
        Ok(results)
    }

    /// Says which other parts may give weights to a part: other shapes of its character.
    fn partners_of(&self, part: &Part) -> impl Fn(&Part) -> bool + Sync {
        let (skins, rig) = (&self.character.skins, self.rig);
        let skin = &skins[part.skin];
        let group = move |skin: &Skin| skin.influences.first().map(|first| rig.group(first.joint));
        let mirror_joint = skin.influences.iter().find_map(|each| rig.mirror(each.joint));
        let groups = [group(skin), mirror_joint.map(|joint| rig.group(joint))];
        move |other| {
            let other = &skins[other.skin];
            other.paths != skin.paths && groups.contains(&group(other))
        }
    }
}

/// Working space that one thread reuses from row to row.
#[derive(Default)]
struct RowScratch {
    entries: Vec<Entry>,
    row: Weights,
    pruned: Scratch,
}

struct Job<'a> {
    request: &'a Mirror<'a>,
    surface: &'a BareSurface<'a>,
    places: Vec<Place>,
    is_chosen: Vec<bool>,
    /// On any row that can be copied.
    most_influences: usize,
    /// For each part.
    centre_rows: Vec<Mirrored>,
}

impl<'a> Job<'a> {
    fn taker(&self, part: &Part) -> Taker<'a> {
        let Mirror { character, rig, ignore_locks, tolerances, .. } = *self.request;
        let skin = &character.skins[part.skin];
        let cap = self
            .request
            .max_influences
            .or(skin.maintained_cap)
            .filter(|&cap| cap > 0)
            .unwrap_or(self.most_influences);
        let pruner = Prune::cap_only(skin, rig, cap, ignore_locks, tolerances).row_pruner();
        Taker { skin, rig, columns: skin.influences_by_joint(), cap, pruner }
    }

    fn most_influences_to_copy(&self) -> usize {
        let sources = (0..).zip(&self.places).filter(|each| *each.1 != Place::Destination);
        sources.map(|(point, _)| self.source_row(point).1.influence_count()).fold(1, usize::max)
    }

    /// Whether the cluster has the point, and it lies at that place.
    fn is_at(&self, part: &Part, point: u32, place: Place) -> bool {
        let skin = &self.request.character.skins[part.skin];
        self.places[point as usize] == place
            && skin.is_member(PointIndex(point - part.points.start))
    }

    fn symmetrise_centre(&self, part: &Part) -> Mirrored {
        let (taker, mut result) = (self.taker(part), Mirrored::default());
        let taker = Taker { pruner: taker.pruner.for_centre_line(), ..taker };
        let RowScratch { mut entries, row: mut even, pruned: mut scratch } = RowScratch::default();
        let is_due =
            |&point: &u32| self.is_chosen[point as usize] && self.is_at(part, point, Place::Centre);
        for point in part.points.clone().filter(is_due) {
            let point = PointIndex(point - part.points.start);
            let row = taker.skin.weights.row(point);
            entries.clear();
            if !taker.add_mirrored(&mut entries, (taker.skin, row), 0.5, &mut result.unpaired) {
                continue;
            }
            entries.extend(row.positive().map(|(influence, weight)| (influence, weight / 2.0)));
            let even = even.only_row(&entries);
            result.tally.on_centre_line += 1;
            if !taker.keeps_locks(row, even) {
                result.tally.blocked += 1;
            } else if !even.entries().eq(row.positive()) {
                taker.finish(point, even, &mut scratch, &mut result);
            }
        }
        result
    }

    /// A point's row, with any change to the centre line already made.
    fn source_row(&self, point: u32) -> (&Skin, Row<'_>) {
        let (part, local) = locate(&self.surface.parts, point);
        let skin = &self.request.character.skins[part.skin];
        let changed = (self.places[point as usize] == Place::Centre).then(|| {
            let index = self.surface.parts.partition_point(|each| each.skin < part.skin);
            self.centre_rows.get(index)?.edit.row(local)
        });
        (skin, changed.flatten().unwrap_or(skin.weights.row(local)))
    }

    fn mirror_part(
        &self,
        part: &Part,
        centre: &Mirrored,
        counterparts: &[Option<Counterpart>],
    ) -> Mirrored {
        let taker = self.taker(part);
        let is_due = |point: u32| self.is_at(part, point, Place::Destination);
        let counterpart = |point: u32| counterparts[(point - part.points.start) as usize];
        let any_unmatched =
            part.points.clone().any(|point| counterpart(point).is_none() && is_due(point));
        let source = any_unmatched
            .then(|| {
                SourceSurface::new(self.surface, &self.places, part, self.request.partners_of(part))
            })
            .flatten();

        let mut result = Mirrored {
            skin: part.skin,
            tally: centre.tally,
            unpaired: centre.unpaired.clone(),
            edit: Edit::default(),
        };
        let blocks = in_blocks(counterparts.len(), |span| {
            let (mut block, mut scratch) = (Mirrored::default(), RowScratch::default());
            let own_source = |local: usize| {
                let source = (*counterparts.get(local)?)?.point();
                part.points.contains(&source).then(|| source - part.points.start)
            };
            let prefetch = |local: usize| {
                let weights = &taker.skin.weights;
                own_source(local + LEAD).inspect(|&later| weights.prefetch_offset(later));
                own_source(local).inspect(|&source| weights.row(PointIndex(source)).prefetch());
            };
            for local in prefetched(span, prefetch).map(PointIndex::new) {
                let point = part.points.start + local.0;
                if is_due(point) {
                    let found = (counterpart(point).map(Match::Point))
                        .or_else(|| source.as_ref()?.closest(point));
                    self.mirror_point(&taker, (point, local), found, &mut scratch, &mut block);
                } else if self.places[point as usize] == Place::Centre
                    && let Some(row) = centre.edit.row(local)
                {
                    block.edit.push_sorted(local, row);
                }
            }
            block
        });
        blocks.into_iter().for_each(|block| result.absorb(block));
        result
    }

    fn mirror_point(
        &self,
        taker: &Taker,
        (point, local): (u32, PointIndex),
        found: Option<Match>,
        RowScratch { entries, row, pruned }: &mut RowScratch,
        result: &mut Mirrored,
    ) {
        let whole = |source: u32| [(source, 1.0), (source, 0.0), (source, 0.0)];
        let (sources, counter) = match found {
            Some(Match::Point(Counterpart::ByPosition(source))) => {
                (whole(source), &mut result.tally.by_position)
            }
            Some(Match::Point(Counterpart::ByTopology(source))) => {
                (whole(source), &mut result.tally.by_topology)
            }
            Some(Match::Surface(shares)) => (shares, &mut result.tally.by_surface),
            None => {
                result.tally.unmatched += usize::from(self.is_chosen[point as usize]);
                return;
            }
        };
        let sources = sources.into_iter().filter(|source| source.1 > 0.0);
        if !self.is_chosen[point as usize]
            && !sources.clone().all(|source| self.is_chosen[source.0 as usize])
        {
            return;
        }
        entries.clear();
        let is_valid = sources.clone().all(|(source, share)| {
            taker.add_mirrored(entries, self.source_row(source), share, &mut result.unpaired)
        });
        if !is_valid || entries.is_empty() {
            result.tally.unmatched += 1;
            return;
        }
        *counter += 1;
        entries.sort_unstable_by_key(|entry| entry.0);
        let (before, wanted) = (taker.skin.weights.row(local), row.only_row(entries));
        if taker.keeps_locks(before, wanted) {
            return taker.finish(local, wanted, pruned, result);
        }
        entries.retain(|entry| !taker.pruner.is_locked(entry.0));
        entries.extend(
            before
                .positive()
                .filter(|entry| taker.pruner.is_locked(entry.0) && entry.1.is_finite()),
        );
        match taker.pruner.reduce(local, row.only_row(entries), pruned) {
            Some(_) => taker.record(local, pruned.row(), result),
            None => result.tally.blocked += 1,
        }
    }
}
