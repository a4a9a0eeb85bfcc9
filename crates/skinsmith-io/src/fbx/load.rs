//! Calls ufbx, and converts its values.

use skinsmith_core::{Matrix, Vector, limits};
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, SceneRoot};

use crate::Problem;
use crate::document::without_bom;

/// A file's arrays may inflate a thousandfold, so ufbx's memory is tied to the file's size.
const BASE_MEMORY: usize = 128 << 20;
const MEMORY_PER_BYTE: usize = 100;

/// Each load skips the other's arrays. Nodes and their numbers are the same in both.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Geometry,
    Animation,
    /// The records as they are stored, which alone have the objects' ids.
    Records,
}

pub(super) fn scene(bytes: &[u8], part: Part) -> Result<SceneRoot, Problem> {
    let allocator = || AllocatorOpts {
        memory_limit: bytes.len().saturating_mul(MEMORY_PER_BYTE).saturating_add(BASE_MEMORY),
        ..AllocatorOpts::default()
    };
    let options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_geometry: part != Part::Geometry,
        ignore_animation: part != Part::Animation,
        retain_dom: part == Part::Records,
        ignore_embedded: true,
        skip_skin_vertices: true,
        skip_mesh_parts: true,
        // The default clamps a bad index, which would pass for a good one.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        node_depth_limit: limits::MAX_DEPTH as u32,
        ..LoadOpts::default()
    };
    ufbx::load_memory(without_bom(bytes), options).map_err(|error| problem(&error))
}

pub(super) fn problem(error: &ufbx::Error) -> Problem {
    let damaged =
        |how: &str| format!("the FBX data is damaged: {how}. Copy or export the file again.");
    Problem::content(match error.type_ {
        ErrorType::TruncatedFile | ErrorType::Io => return cut_short(),
        ErrorType::OutOfMemory => "out of memory".to_owned(),
        ErrorType::MemoryLimit => {
            "the FBX data asks for more memory than a file of its size can need.".to_owned()
        }
        ErrorType::NodeDepthLimit => {
            format!("the nodes are nested over {} levels deep.", limits::MAX_DEPTH)
        }
        _ if error.description == "Failed to load" => {
            damaged("a record is cut short, or has a wrong count, index or value")
        }
        _ => damaged(&error.description.to_lowercase()),
    })
}

pub(super) fn cut_short() -> Problem {
    Problem::content("the FBX data ends early. Copy or export the file again.")
}

#[rustfmt::skip]
pub(super) fn matrix(m: &ufbx::Matrix) -> Matrix {
    Matrix::new(
        m.m00, m.m01, m.m02, m.m03,
        m.m10, m.m11, m.m12, m.m13,
        m.m20, m.m21, m.m22, m.m23,
        0.0, 0.0, 0.0, 1.0,
    )
}

pub(super) fn vector(v: ufbx::Vec3) -> Vector {
    Vector::new(v.x, v.y, v.z)
}

/// The element's position in the scene's list of its kind.
pub(super) fn number(element: &ufbx::Element) -> usize {
    element.typed_id as usize
}
