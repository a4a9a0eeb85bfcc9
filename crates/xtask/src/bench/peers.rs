//! Running the programs that we are compared with.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

/// A Python with bpy, numpy and scipy.
pub fn python() -> Result<PathBuf> {
    let missing = "The peers are not installed. Run `source .ci/peers` first.";
    Ok(std::env::var_os("SKINSMITH_PEER_PYTHON").context(missing)?.into())
}

pub fn script(name: &str) -> PathBuf {
    crate::root().join("crates/xtask/peers").join(name)
}

/// Runs a script in peers/, and parses the JSON on the last line that holds any.
pub fn run_python<A: AsRef<OsStr>>(
    name: &str,
    arguments: impl IntoIterator<Item = A>,
) -> Result<Value> {
    let printed = crate::run(Command::new(python()?).arg(script(name)).args(arguments))?;
    let line = printed
        .lines()
        .rfind(|line| line.starts_with('{'))
        .with_context(|| format!("{name} printed no result"))?;
    Ok(serde_json::from_str(line)?)
}
