//! The nodes that a shape's geometry flows through.

use skinsmith_core::{History, HistoryNode, PointIndex, Tweaks, Unknown, Vector, limits};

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

    pub fn history(&self, api: &dyn Api, cluster: &Cluster) -> Result<History> {
        let mut history = History {
            chain: self.links.iter().map(|link| link.about.clone()).collect(),
            output_tweaks: shape_tweaks(api, self.shape, self.plugs)?,
            output_points: Ok(geometry::points(api, &self.output_geometry())?),
            base_points: Err(Unknown::because("there is no shape before the cluster")),
            ..History::default()
        };
        let mut before = self.links.iter().skip_while(|link| link.node != cluster.node);
        let base = before.find_map(|link| Some((link.node, ShapePlugs::of(&link.about.kind)?)));
        if let Some((base, plugs)) = base {
            history.base_tweaks = shape_tweaks(api, base, plugs)?;
            history.base_points = Ok(geometry::points(api, &base.plug(plugs.output))?);
        }
        for link in self.links.iter().filter(|link| link.about.kind == "tweak") {
            let (list, child) = if geometry::is_mesh(cluster) {
                ("vlist", "vertex")
            } else {
                ("plist", "controlPoints")
            };
            let mut offsets = Vec::new();
            if api.indices(&link.node.plug(list))?.contains(&(link.index as i32)) {
                let array = link.node.plug(format!("{list}[{}].{child}", link.index));
                offsets = read_offsets(api, &array)?;
            }
            history.tweak_nodes.push(Tweaks { node: link.about.name.clone(), offsets });
        }
        // Offsets outlive the points that they were made for.
        let output =
            (&mut history.output_tweaks, history.output_points.as_ref().map_or(0, Vec::len));
        let before = history.tweak_nodes.iter_mut().chain([&mut history.base_tweaks]);
        let before_count =
            history.base_points.as_ref().map_or(cluster.grid.point_count(), Vec::len);
        for (tweaks, count) in before.map(|tweaks| (tweaks, before_count)).chain([output]) {
            tweaks.offsets.retain(|(point, _)| point.get() < count);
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

fn shape_tweaks(api: &dyn Api, shape: Node, plugs: ShapePlugs) -> Result<Tweaks> {
    let offsets = plugs.tweaks.map(|name| read_offsets(api, &shape.plug(name))).transpose()?;
    Ok(Tweaks { node: api.describe(shape)?.name, offsets: offsets.unwrap_or_default() })
}

fn read_offsets(api: &dyn Api, array: &Plug) -> Result<Vec<(PointIndex, Vector)>> {
    let mut points = api.indices(array)?;
    points.sort_unstable();
    let offset = |point| Ok((PointIndex(point as u32), api.vector(&array.element(point))?.into()));
    points.into_iter().map(offset).collect()
}
