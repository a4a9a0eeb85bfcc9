//! The core's operations and checks, on characters built in memory.

mod mesh_checks;
mod mirror;
mod prune;
mod skeleton_checks;
mod support;
mod transfer;
mod weight_checks;
