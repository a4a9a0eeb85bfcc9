//! Skin weight arithmetic and character checks. No I/O, no Maya.
//!
//! A host hands over a [`Character`]. An operation turns it into [`Changes`] or a report.
//! Every length is in centimetres and every angle in degrees. Matrices act on column vectors,
//! so Maya's and glTF's sixteen numbers both load with [`Matrix::from_column_slice`].

#![forbid(unsafe_code)]

mod character;
mod edit;
mod history;
mod index;
mod known;
mod label;
pub mod limits;
mod mesh;
mod poses;
mod skeleton;
mod skin;
pub mod skinning;
mod weights;

pub use character::{Character, Data, UpAxis};
pub use edit::{Changes, Edit};
pub use history::{History, HistoryNode, Tweaks};
pub use index::{InfluenceIndex, JointIndex, PointIndex};
pub use known::{Known, Unknown};
pub use label::{Label, Side};
pub use mesh::{Mesh, UvSet};
pub use poses::{Pose, Poses};
pub use skeleton::{Joint, RotateOrder, Skeleton};
pub use skin::{Geometry, Influence, Method, Normalization, Skin, StrayWeight};
pub use weights::{Entry, Row, Weights};

pub type Matrix = nalgebra::Matrix4<f64>;
pub type Position = nalgebra::Point3<f64>;
pub type Vector = nalgebra::Vector3<f64>;
