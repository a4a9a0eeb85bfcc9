//! The JSON of a .skin file, which docs/saved-weights.md describes. Lengths are in centimetres.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use skinsmith_core::{Geometry, Label, Method, Normalization, Side, UpAxis};

use super::rows::NamedWeights;

pub(super) const VERSION: u32 = 1;

#[derive(Deserialize)]
pub(super) struct Header {
    pub skinsmith_weights: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct File<'a> {
    pub skinsmith_weights: u32,
    pub centimetres_per_unit: f64,
    pub up_axis: Option<Up>,
    pub faces_minus_z: bool,
    pub rounding: f64,
    /// Parents come first.
    pub joints: Vec<Joint>,
    #[serde(borrow)]
    pub skins: Vec<Skin<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Joint {
    /// Unique in the file.
    pub name: String,
    pub path: String,
    pub parent: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<JointLabel>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Skin<'a> {
    pub shape: String,
    pub cluster: String,
    pub paths: Vec<String>,
    #[serde(with = "GeometryName")]
    pub geometry: Geometry,
    #[serde(with = "MethodName")]
    pub method: Method,
    #[serde(with = "NormalizationName")]
    pub normalization: Normalization,
    pub weight_step: f64,
    pub point_step: f64,
    pub split_at_seams: bool,
    pub point_count: usize,
    pub influences: Vec<Influence>,
    /// Each after its point's number, so that a diff shows which.
    #[serde(borrow)]
    pub weights: NamedWeights<'a>,
    pub blend_weights: Vec<(u32, Option<f64>)>,
    pub points: Option<Vec<[f64; 3]>>,
    pub faces: Option<Vec<Cow<'a, [u32]>>>,
    pub uv_set: String,
    pub uvs: Vec<[f32; 2]>,
    /// For each face, or for none. An unmapped one is empty.
    pub uv_faces: Vec<Cow<'a, [u32]>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Influence {
    pub joint: String,
    pub inverse_bind: Option<[f64; 16]>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Up(#[serde(with = "UpAxisName")] pub UpAxis);

#[derive(Serialize, Deserialize)]
pub(super) struct JointLabel(#[serde(with = "LabelFields")] pub Label);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Label")]
struct LabelFields {
    #[serde(with = "SideName")]
    side: Side,
    #[serde(rename = "type")]
    kind: u8,
    other: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Side", rename_all = "snake_case")]
enum SideName {
    Center,
    Left,
    Right,
    None,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "UpAxis", rename_all = "snake_case")]
enum UpAxisName {
    X,
    Y,
    Z,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Geometry", rename_all = "snake_case")]
enum GeometryName {
    Mesh,
    Curve,
    Surface { cvs_in_v: u32 },
    Lattice { s_divisions: u32, t_divisions: u32 },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Method", rename_all = "snake_case")]
enum MethodName {
    Linear,
    DualQuaternion,
    Blended,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Normalization", rename_all = "snake_case")]
enum NormalizationName {
    None,
    Interactive,
    Post,
}
