//! Which of the target's joints takes the weight of each of the source's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::JointMap;
use crate::geometry::{best_similarity, diameter};
use crate::names::{self, NameError};
use crate::rig::{Rig, Role};
use crate::skinning::carry;
use crate::{Joint, JointIndex, Matrix, Position, Skin};

/// Joints are at one place within this share of the source skeleton's size.
const SAME_PLACE: f64 = 0.01;

/// In the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MatchedBy {
    Map,
    Name,
    Label,
    Position,
}

/// A request to match joints. The two rigs may be one.
#[derive(Clone, Copy)]
pub struct MatchJoints<'a> {
    pub source: &'a Rig<'a>,
    /// The source's joints to match, ascending.
    pub joints: &'a [JointIndex],
    pub target: &'a Rig<'a>,
    /// The skin that is to get the weights. Its own character's joints are the ones on offer.
    pub skin: Option<&'a Skin>,
    pub map: &'a JointMap,
}

pub struct JointMatches<'a> {
    pub(super) request: MatchJoints<'a>,
    /// By the source's joint.
    found: BTreeMap<JointIndex, (JointIndex, MatchedBy)>,
    /// The joints of the target's character.
    pub(super) offered: Vec<JointIndex>,
    /// From the source's bind pose to the target's, by the joints that match. It is the identity if
    /// they are too few to tell.
    pub alignment: Matrix,
    /// The left sides of the map's rules that renamed no joint.
    pub idle_rules: Vec<String>,
}

impl<'a> MatchJoints<'a> {
    /// It fails only if the map gives a joint, by its whole name, to one that isn't there.
    pub fn run(self) -> Result<JointMatches<'a>, NameError> {
        let mut matches = JointMatches {
            request: self,
            found: BTreeMap::new(),
            offered: Vec::new(),
            alignment: Matrix::identity(),
            idle_rules: Vec::new(),
        };
        let own_group = self.skin.and_then(|skin| self.target.group_of(skin));
        matches.offered = self.members(own_group);
        matches.by_map()?;
        let group = own_group.or_else(|| matches.likeliest_group());
        matches.offered = self.members(group);
        for joint in matches.open() {
            if self.is_one_scene() && Some(self.target.group(joint)) == group {
                matches.found.insert(joint, (joint, MatchedBy::Name));
            }
        }
        let offered = matches.offered.clone();
        matches.by_name(&offered, |name| name.to_owned());
        // A joint that the map sends weight to may still have a namesake.
        let named = matches.found.values().filter(|it| it.1 == MatchedBy::Name);
        let named: FxHashSet<JointIndex> = named.map(|it| it.0).collect();
        let unnamed = Vec::from_iter(offered.iter().copied().filter(|it| !named.contains(it)));
        matches.by_name(&unnamed, letters_and_digits);
        matches.by_label();
        if !self.is_one_scene() {
            matches.by_name(&self.strays(&offered), |name| name.to_owned());
        }
        matches.align();
        matches.by_position();
        Ok(matches)
    }

    pub(super) fn is_one_scene(&self) -> bool {
        std::ptr::eq(self.source.skeleton, self.target.skeleton)
    }

    fn members(&self, group: Option<usize>) -> Vec<JointIndex> {
        let joints = self.target.skeleton.indices();
        joints.filter(|&joint| Some(self.target.group(joint)) == group).collect()
    }

    /// Joints that no hierarchy or skin ties to the character, but that are in its namespace.
    fn strays(&self, members: &[JointIndex]) -> Vec<JointIndex> {
        let skeleton = self.target.skeleton;
        let namespace = |joint: JointIndex| {
            names::leaf(&skeleton[joint].path).rsplit_once(':').map(|parts| parts.0)
        };
        let own = members.first().and_then(|&first| namespace(first));
        let is_stray =
            |it: &JointIndex| namespace(*it) == own && members.binary_search(it).is_err();
        skeleton.indices().filter(is_stray).collect()
    }

    fn is_bound(&self, joint: JointIndex) -> bool {
        match self.skin {
            Some(skin) => skin.influence_of(joint).is_some(),
            None => self.target.role(joint) == Role::Bound,
        }
    }
}

impl<'a> JointMatches<'a> {
    pub fn get(&self, source: JointIndex) -> Option<(JointIndex, MatchedBy)> {
        self.found.get(&source).copied()
    }

    fn source(&self, joint: JointIndex) -> &'a Joint {
        &self.request.source.skeleton[joint]
    }

    fn target(&self, joint: JointIndex) -> &'a Joint {
        &self.request.target.skeleton[joint]
    }

    /// The source's joints that have no match yet.
    fn open(&self) -> Vec<JointIndex> {
        self.request.joints.iter().copied().filter(|it| !self.found.contains_key(it)).collect()
    }

    fn unclaimed(&self) -> Vec<JointIndex> {
        let claimed: FxHashSet<JointIndex> = self.found.values().map(|found| found.0).collect();
        self.offered.iter().copied().filter(|joint| !claimed.contains(joint)).collect()
    }

    fn by_map(&mut self) -> Result<(), NameError> {
        for rule in &self.request.map.rules {
            let open_before = self.open();
            for &joint in &open_before {
                match rule.rename(self.source(joint)).map(|name| self.find(&name, joint)) {
                    Some(Ok(taker)) => drop(self.found.insert(joint, (taker, MatchedBy::Map))),
                    Some(Err(NameError::Unknown { .. })) if rule.new.contains('*') => {}
                    Some(Err(error)) => return Err(error),
                    None => {}
                }
            }
            if self.open().len() == open_before.len() {
                self.idle_rules.push(rule.old.clone());
            }
        }
        Ok(())
    }

    /// Among the target's own joints if it can. A joint is its own new name only as a last resort.
    fn find(&self, name: &str, source: JointIndex) -> Result<JointIndex, NameError> {
        let among = |joints: &[JointIndex]| {
            let path = |joint: &JointIndex| self.target(*joint).path.as_str();
            let found = names::find("joint", name, joints.iter().map(path))?;
            Ok(joints[joints.iter().position(|it| path(it) == found).unwrap_or_default()])
        };
        among(&self.offered).or_else(|_: NameError| {
            let all: Vec<JointIndex> = self.request.target.skeleton.indices().collect();
            let is_other = |it: &JointIndex| !self.request.is_one_scene() || *it != source;
            among(&all.iter().copied().filter(is_other).collect::<Vec<_>>())
                .or_else(|_| among(&all))
        })
    }

    /// The character for a shape with no skin: the one that the map leads to, or else the source's
    /// own, or else the one with most of the source's names.
    fn likeliest_group(&self) -> Option<usize> {
        let MatchJoints { target, joints, .. } = self.request;
        let mut votes = BTreeMap::<usize, (usize, usize, usize)>::new();
        for &(taker, _) in self.found.values() {
            votes.entry(target.group(taker)).or_default().0 += 1;
        }
        let names: FxHashSet<_> = joints
            .iter()
            .map(|&it| letters_and_digits(names::bare(&self.source(it).path)))
            .collect();
        for joint in target.skeleton.indices() {
            let is_namesake = match self.request.is_one_scene() {
                true => joints.binary_search(&joint).is_ok(),
                false => names.contains(&letters_and_digits(names::bare(&self.target(joint).path))),
            };
            let vote = votes.entry(target.group(joint)).or_default();
            vote.1 += usize::from(is_namesake);
            vote.2 += 1 + usize::from(target.role(joint) == Role::Bound);
        }
        votes.into_iter().rev().max_by_key(|each| each.1).map(|each| each.0)
    }

    fn by_name(&mut self, among: &[JointIndex], key: impl Fn(&str) -> String) {
        let mut by_key = FxHashMap::<String, Vec<JointIndex>>::default();
        for &joint in among {
            by_key.entry(key(names::bare(&self.target(joint).path))).or_default().push(joint);
        }
        let mut claimed = FxHashSet::default();
        for joint in self.open() {
            let path = &self.source(joint).path;
            let namesakes = by_key.get(&key(names::bare(path))).into_iter().flatten().copied();
            // glTF lets joints share a whole path. They then pair off in order.
            let merit = |&it: &JointIndex| {
                let agreement = names::agreement(path, &self.target(it).path);
                (self.request.is_bound(it), agreement, !claimed.contains(&it), Reverse(it))
            };
            if let Some(taker) = namesakes.max_by_key(merit) {
                claimed.insert(taker);
                self.found.insert(joint, (taker, MatchedBy::Name));
            }
        }
    }

    /// Only a label that one joint has on each side tells anything.
    fn by_label(&mut self) {
        let mut wearers = FxHashMap::<_, [Vec<JointIndex>; 2]>::default();
        let sources = self.open().into_iter().map(|joint| (0, joint, self.source(joint)));
        let targets = self.unclaimed().into_iter().map(|joint| (1, joint, self.target(joint)));
        for (end, index, joint) in sources.chain(targets) {
            if let Some(text) = joint.label.text() {
                wearers.entry((joint.label.side, text)).or_default()[end].push(index);
            }
        }
        for [sources, targets] in wearers.values() {
            if let ([source], [target]) = (&sources[..], &targets[..]) {
                self.found.insert(*source, (*target, MatchedBy::Label));
            }
        }
    }

    fn align(&mut self) {
        let MatchJoints { source, target, .. } = self.request;
        let pair = |(&from, &(to, _)): (&JointIndex, &(JointIndex, MatchedBy))| {
            Some([source.rest_position(from)?, target.rest_position(to)?])
        };
        let pairs: Vec<[Position; 2]> = self.found.iter().filter_map(pair).collect();
        let reach = SAME_PLACE * self.size();
        let is_in_place = pairs.iter().all(|[a, b]| (a - b).norm() <= reach);
        if !is_in_place && let Some(alignment) = best_similarity(&pairs) {
            self.alignment = alignment;
        }
    }

    /// The closest pairs go first. Among joints at one place, names and then order decide.
    fn by_position(&mut self) {
        let (reach, unclaimed) = (SAME_PLACE * self.size(), self.unclaimed());
        let mut pairs = Vec::new();
        for joint in self.open() {
            for &taker in &unclaimed {
                if let Some(gap) = self.gap(joint, taker).filter(|&gap| gap <= reach) {
                    let hundredths = |share: f64| (share * 100.0) as u32;
                    let unlike = hundredths(1.0 - self.likeness(joint, taker));
                    let is_unbound = !self.request.is_bound(taker);
                    pairs.push((hundredths(gap / reach), is_unbound, unlike, joint, taker));
                }
            }
        }
        pairs.sort_unstable();
        let mut claimed = FxHashSet::default();
        for (.., joint, taker) in pairs {
            if !self.found.contains_key(&joint) && claimed.insert(taker) {
                self.found.insert(joint, (taker, MatchedBy::Position));
            }
        }
    }

    fn likeness(&self, source: JointIndex, target: JointIndex) -> f64 {
        names::likeness(&self.source(source).path, &self.target(target).path)
    }

    /// Where one of the source's joints rests, once aligned.
    fn place(&self, source: JointIndex) -> Option<Position> {
        Some(carry(&self.alignment, &self.request.source.rest_position(source)?))
    }

    fn size(&self) -> f64 {
        diameter(&self.request.joints.iter().filter_map(|&it| self.place(it)).collect::<Vec<_>>())
    }

    fn gap(&self, source: JointIndex, target: JointIndex) -> Option<f64> {
        Some((self.place(source)? - self.request.target.rest_position(target)?).norm())
    }
}

/// What is left of a name by exporters that change its case, spaces or dots.
fn letters_and_digits(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
