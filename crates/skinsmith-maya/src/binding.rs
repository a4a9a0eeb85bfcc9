//! Adding influences, removing them and binding a mesh, through Maya's own `skinCluster` command.
//!
//! Maya doesn't document where an added influence goes, nor all that the command does to weights.
//! So after each call the cluster is read again, and brought to what was planned.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use skinsmith_core::{Edit, InfluenceIndex, Matrix, PointIndex, Weights};

use crate::Result;
use crate::api::{Api, Class, Node, Script};
use crate::cluster::Cluster;
use crate::rewrite::{Rewrite, Unlisted};
use crate::undo::{Change, Journal, Value, reworking_off};

const LOCK: &str = "lockInfluenceWeights";

pub struct Binding {
    pub joint: Node,
    pub inverse_bind: Matrix,
}

/// One call of `skinCluster`, or its undoing. A count tells whether it has taken effect, since
/// a call that fails may have, and Maya can't undo one while its undo queue is off.
#[derive(Clone, Copy)]
pub struct Call {
    script: Script,
    forwards: bool,
    /// The cluster whose influences are counted. With none, the scene's clusters are.
    cluster: Option<Node>,
    before: usize,
    after: usize,
}

impl Call {
    pub fn reversed(self) -> Self {
        Self { forwards: !self.forwards, before: self.after, after: self.before, ..self }
    }

    pub fn check_due(self, api: &dyn Api) -> Result<()> {
        match self.count(api)? == self.before {
            true => Ok(()),
            false => Err("The skin clusters or their influences have changed.".into()),
        }
    }

    pub fn is_done(self, api: &dyn Api) -> Result<bool> {
        Ok(self.count(api)? == self.after)
    }

    pub fn force(self, api: &dyn Api) -> Result<()> {
        if !self.is_done(api)? {
            api.play(self.script, self.forwards)?;
        }
        match self.is_done(api)? {
            true => Ok(()),
            false => Err("Maya's skinCluster command did not do as it was asked.".into()),
        }
    }

    fn count(self, api: &dyn Api) -> Result<usize> {
        let nodes =
            self.cluster.map_or_else(|| api.nodes(Class::SkinCluster), |it| api.influences(it));
        Ok(nodes?.len())
    }
}

/// Other influences for a cluster, with the edit that goes with them.
pub struct Rebinding<'a> {
    pub cluster: &'a Rc<Cluster>,
    /// `None` for all the points.
    pub members: Option<Vec<PointIndex>>,
    pub added: Vec<Binding>,
    pub removed: &'a [InfluenceIndex],
    pub edit: Option<&'a Edit>,
}

impl Rebinding<'_> {
    /// Returns the inverse of each step.
    pub fn make(self, journal: &mut Journal<'_>) -> Result<Vec<Change>> {
        let (api, cluster) = (journal.progress.api, self.cluster);
        let points = self.members.unwrap_or_else(|| every_point(cluster));
        // The plan may have read only the rows that it changes.
        let weights = cluster.read(journal.progress, &points)?;
        let weights = self.edit.map(|edit| weights.edited(edit)).unwrap_or(weights);
        let added: Vec<Node> = self.added.iter().map(|it| it.joint).collect();
        let joints = [&cluster.influences[..], &added].concat();
        let wanted = Wanted { joints: &joints, points: &points, weights: &weights };

        let (mut inverses, mut cluster) = (Vec::new(), cluster.clone());
        if !added.is_empty() {
            // As Maya's own menu does it. The lock is the joint's, so it reaches other clusters too.
            let flags = each_with(api, " -addInfluence ", &added)?;
            let mut unlocked = Vec::new();
            for &joint in &added {
                if !api.has_attribute(joint, LOCK)? || !api.flag(&joint.plug(LOCK))? {
                    unlocked.push(Change::Set(joint.plug(LOCK), Value::Flag(false)));
                }
            }
            let flags = format!(" -lockWeights true -weight 0{flags}");
            cluster = edit(journal, &cluster, &flags, joints.len(), &mut inverses)?;
            for change in unlocked.into_iter().chain(bind_matrices(api, &cluster, &self.added)?) {
                inverses.push(journal.make(&change)?);
            }
        }
        inverses.extend(wanted.settle(journal, &cluster)?);
        if !self.removed.is_empty() {
            let removed: Vec<Node> = self.removed.iter().map(|it| joints[it.get()]).collect();
            let flags = each_with(api, " -removeInfluence ", &removed)?;
            cluster = edit(journal, &cluster, &flags, joints.len() - removed.len(), &mut inverses)?;
            inverses.extend(wanted.settle(journal, &cluster)?);
        }
        Ok(inverses)
    }
}

/// Runs `skinCluster -edit`, and returns the cluster with the `count` influences that it then has.
fn edit(
    journal: &mut Journal<'_>,
    cluster: &Cluster,
    flags: &str,
    count: usize,
    inverses: &mut Vec<Change>,
) -> Result<Rc<Cluster>> {
    let api = journal.progress.api;
    let call = Call {
        script: api.script(&format!("skinCluster -edit{flags} {}", quoted(&cluster.name)))?,
        forwards: true,
        cluster: Some(cluster.node),
        before: cluster.influences.len(),
        after: count,
    };
    let mut restorations = Vec::new();
    for (plug, off) in reworking_off(cluster) {
        restorations.push(journal.make(&Change::Set(plug, off))?);
    }
    inverses.extend(restorations.iter().cloned());
    for change in [Change::Call(call)].into_iter().chain(restorations.into_iter().rev()) {
        inverses.push(journal.make(&change)?);
    }
    Ok(Rc::new(cluster.with_influences(api.influences(cluster.node)?)))
}

/// A skin for a mesh that has none. A redo may make another node, so none is kept here.
pub struct NewCluster {
    pub call: Call,
    bindings: Vec<Binding>,
    weights: Weights,
}

impl NewCluster {
    pub fn new(
        api: &dyn Api,
        shape: Node,
        bindings: Vec<Binding>,
        weights: Weights,
    ) -> Result<Self> {
        let nodes: Vec<Node> = bindings.iter().map(|it| it.joint).chain([shape]).collect();
        let longest = weights.longest_row().max(1);
        let script = api.script(&format!(
            "skinCluster -toSelectedBones -bindMethod 0 -skinMethod 0 -normalizeWeights 1 \
             -maximumInfluences {longest} -obeyMaxInfluences false -removeUnusedInfluence false{}",
            each_with(api, " ", &nodes)?
        ))?;
        let before = api.nodes(Class::SkinCluster)?.len();
        let call = Call { script, forwards: true, cluster: None, before, after: before + 1 };
        Ok(Self { call, bindings, weights })
    }

    /// Undoing the call takes the whole cluster away, so the other steps need no inverse.
    pub fn bind(&self, journal: &mut Journal<'_>) -> Result<()> {
        let api = journal.progress.api;
        let others = api.nodes(Class::SkinCluster)?;
        journal.make(&Change::Call(self.call))?;
        let node = api.nodes(Class::SkinCluster)?.into_iter().find(|it| !others.contains(it));
        let node = node.ok_or("Maya made no skin cluster")?;
        let output = api.output(node)?.ok_or("The new skin cluster deforms nothing")?;
        let mut cluster =
            Cluster::new(node, api.describe(node)?.name, output, api.influences(node)?);
        cluster.grid = api.grid(&cluster.input())?;
        if cluster.grid.point_count() != self.weights.len() {
            return Err(format!("{} got other points than its mesh shows", cluster.name).into());
        }
        for change in bind_matrices(api, &cluster, &self.bindings)? {
            journal.make(&change)?;
        }
        let joints: Vec<Node> = self.bindings.iter().map(|it| it.joint).collect();
        let wanted =
            Wanted { joints: &joints, points: &every_point(&cluster), weights: &self.weights };
        wanted.settle(journal, &Rc::new(cluster)).map(drop)
    }
}

/// The weights that a cluster is to have, whatever the order of its influences.
struct Wanted<'a> {
    /// For each of the rows' influences.
    joints: &'a [Node],
    points: &'a [PointIndex],
    weights: &'a Weights,
}

impl Wanted<'_> {
    /// Writes the rows that differ, if any do, and returns the inverse.
    fn settle(&self, journal: &mut Journal<'_>, cluster: &Rc<Cluster>) -> Result<Option<Change>> {
        let columns: FxHashMap<Node, InfluenceIndex> =
            cluster.influences.iter().copied().zip((0..).map(InfluenceIndex)).collect();
        let columns: Vec<_> = self.joints.iter().map(|joint| columns.get(joint).copied()).collect();
        let mut wanted = Weights::with_capacity(self.weights.len(), self.weights.entry_count());
        for row in self.weights.rows() {
            let held = row.entries().filter(|entry| entry.1 != 0.0);
            if held.clone().any(|entry| columns[entry.0.get()].is_none()) {
                return Err(format!("{} lacks an influence that has weight", cluster.name).into());
            }
            wanted.push_row(held.filter_map(|entry| Some((columns[entry.0.get()]?, entry.1))));
        }
        let before = &cluster.read(journal.progress, self.points)?;
        let rewrite =
            Rewrite { before, edit: &before.difference(&wanted), unlisted: Unlisted::Cleared };
        (!rewrite.edit.is_empty()).then(|| journal.rewrite(cluster, rewrite)).transpose()
    }
}

/// Maya binds a joint where it stands now, which need not be where the skin was bound.
fn bind_matrices(api: &dyn Api, cluster: &Cluster, bindings: &[Binding]) -> Result<Vec<Change>> {
    let slots = cluster.slots(api)?;
    let change = |Binding { joint, inverse_bind }: &Binding| {
        let column = cluster.influences.iter().position(|it| it == joint);
        let slot = slots[column.ok_or("Maya left out one of the influences")?];
        let value = Value::Matrix(Box::new(std::array::from_fn(|at| inverse_bind[at])));
        Ok(Change::Set(cluster.node.plug("bindPreMatrix").element(slot), value))
    };
    bindings.iter().map(change).collect()
}

fn every_point(cluster: &Cluster) -> Vec<PointIndex> {
    (0..cluster.grid.point_count()).map(PointIndex::new).collect()
}

/// The path of each node as a MEL string, after `prefix`.
fn each_with(api: &dyn Api, prefix: &str, nodes: &[Node]) -> Result<String> {
    let argument = |&node: &Node| {
        let info = api.describe(node)?;
        Ok(format!("{prefix}{}", quoted(info.paths.first().unwrap_or(&info.name))))
    };
    nodes.iter().map(argument).collect()
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_stays_one_string_in_mel() {
        assert_eq!(super::quoted(r#"a\"; quit; ""#), r#""a\\\"; quit; \"""#);
    }
}
