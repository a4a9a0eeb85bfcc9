//! The nodes that a shape's geometry flows through.

use skinsmith_core::{
    Departure, History, HistoryNode, PointIndex, Tweaks, Unknown, Vector, limits,
};

use super::geometry;
use crate::Result;
use crate::api::{Api, Class, Node, Plug};
use crate::cluster::{Cluster, input_of};

/// Where nodes that are neither shapes nor deformers take their geometry in.
const OTHER_INPUTS: [&str; 4] = ["inputGeometry", "inputPolymesh", "inputCurve", "inputSurface"];

/// The attribute names of one kind of shape.
#[derive(Clone, Copy)]
pub struct ShapePlugs {
    input: &'static str,
    /// In object space, with the shape's own tweaks.
    output: &'static str,
    /// Only a mesh keeps its tweaks as offsets.
    tweaks: Option<&'static str>,
}

impl ShapePlugs {
    pub fn of(kind: &str) -> Option<Self> {
        let (input, output, tweaks) = match kind {
            "mesh" => ("inMesh", "outMesh", Some("pnts")),
            "nurbsCurve" | "nurbsSurface" => ("create", "local", None),
            "lattice" => ("latticeInput", "latticeOutput", None),
            _ => return None,
        };
        Some(Self { input, output, tweaks })
    }
}

struct Link {
    node: Node,
    about: HistoryNode,
    /// Which of a deformer's geometries this is.
    index: u32,
}

pub struct Chain {
    shape: Node,
    plugs: ShapePlugs,
    /// From the shape upstream.
    links: Vec<Link>,
}

impl Chain {
    pub fn read(api: &dyn Api, shape: Node, plugs: ShapePlugs) -> Result<Self> {
        let mut links: Vec<Link> = Vec::new();
        let mut input = Some(shape.plug(plugs.input));
        while let Some(source) = input.map_or(Ok(None), |input| api.source(&input))? {
            let (node, index) = (source.node, source.index);
            let is_cycle = links.iter().any(|link| (link.node, link.index) == (node, index));
            if is_cycle || links.len() == limits::MAX_DEPTH {
                break;
            }
            let info = api.describe(node)?;
            input = match (info.class, ShapePlugs::of(&info.kind)) {
                (Class::SkinCluster | Class::Deformer, _) => Some(input_of(node, index)),
                (_, Some(plugs)) => Some(node.plug(plugs.input)),
                _ => other_input(api, node)?,
            };
            links.push(Link {
                node,
                about: HistoryNode { name: info.name, kind: info.kind },
                index,
            });
        }
        Ok(Self { shape, plugs, links })
    }

    pub fn output_geometry(&self) -> Plug {
        self.shape.plug(self.plugs.output)
    }

    /// A node between the cluster and the shape that may renumber the points.
    pub fn topology_change_after(&self, cluster: Node) -> Option<&HistoryNode> {
        let after = self.links.iter().take_while(|link| link.node != cluster);
        after.map(|link| &link.about).filter(|node| !node.keeps_topology()).last()
    }

    /// For a mesh.
    pub fn history(&self, api: &dyn Api, cluster: &Cluster) -> Result<History> {
        let output = geometry::points(api, &self.output_geometry())?;
        let mut history = History {
            chain: self.links.iter().map(|link| link.about.clone()).collect(),
            output_tweaks: shape_tweaks(api, self.shape, self.plugs, output.len())?,
            departure: Err(Unknown::because("there is no shape before the cluster")),
            ..History::default()
        };
        let mut point_count = cluster.grid.point_count();
        let mut before = self.links.iter().skip_while(|link| link.node != cluster.node);
        let base = before.find_map(|link| Some((link.node, ShapePlugs::of(&link.about.kind)?)));
        if let Some((base, plugs)) = base {
            let points = geometry::points(api, &base.plug(plugs.output))?;
            point_count = points.len();
            history.base_tweaks = shape_tweaks(api, base, plugs, point_count)?;
            history.departure = Ok(Departure::between(&points, &output));
        }
        for link in self.links.iter().filter(|link| link.about.kind == "tweak") {
            let mut offsets = Vec::new();
            if api.indices(&link.node.plug("vlist"))?.contains(&(link.index as i32)) {
                let array = link.node.plug(format!("vlist[{}].vertex", link.index));
                offsets = read_offsets(api, &array, point_count)?;
            }
            history.tweak_nodes.push(Tweaks { node: link.about.name.clone(), offsets });
        }
        Ok(history)
    }
}

fn other_input(api: &dyn Api, node: Node) -> Result<Option<Plug>> {
    for name in OTHER_INPUTS {
        if api.has_attribute(node, name)? {
            return Ok(Some(node.plug(name)));
        }
    }
    Ok(None)
}

fn shape_tweaks(api: &dyn Api, shape: Node, plugs: ShapePlugs, points: usize) -> Result<Tweaks> {
    let read = |name| read_offsets(api, &shape.plug(name), points);
    let offsets = plugs.tweaks.map(read).transpose()?.unwrap_or_default();
    Ok(Tweaks { node: api.describe(shape)?.name, offsets })
}

/// Those of the first `points` points: offsets outlive the points that they were made for.
fn read_offsets(api: &dyn Api, array: &Plug, points: usize) -> Result<Vec<(PointIndex, Vector)>> {
    let offsets = api.offsets(array)?.into_iter().filter(|each| (each.0 as usize) < points);
    Ok(offsets.map(|(point, by)| (PointIndex(point), by.map(f64::from).into())).collect())
}
