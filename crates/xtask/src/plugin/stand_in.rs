//! Builds the stand-in Maya of tests/host, and a module for it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use super::archive::Archive;
use super::link::{Link, Platform, cxx_compiler};
use super::module;
use crate::{root, run};

/// No real Maya loads a module that is marked with this year.
const YEAR: u32 = 0;

/// Returns the path of a script that runs Python in the stand-in, as mayapy does in Maya.
pub fn build(release: bool) -> Result<PathBuf> {
    ensure!(Platform::HERE == Platform::Linux, "The stand-in runs on Linux only.");
    let host = root().join("tests/host");
    let folder = root().join(if release { "target/stand-in-release" } else { "target/stand-in" });
    fs::create_dir_all(&folder)?;
    let scratch = tempfile::tempdir_in(&folder)?;

    let archives = [Archive::for_stand_in(release)?];
    let link = Link { platform: Platform::Linux, devkit: None, archives: &archives };
    module::write(&folder, YEAR, Platform::Linux, &link.run(scratch.path())?)?;

    let library = scratch.path().join("host.so");
    let mut compiler = cxx_compiler();
    compiler.args("-std=c++17 -shared -fPIC -g1 -Wall -Wextra -Werror".split(' '));
    compiler.arg("-I").arg(host.join("open_maya")).arg(host.join("host.cpp"));
    run(compiler.arg("-ldl").arg("-o").arg(&library))?;
    fs::rename(library, folder.join("host.so"))?;

    let launcher = scratch.path().join("mayapy");
    fs::copy(host.join("mayapy"), &launcher)?;
    fs::rename(launcher, folder.join("mayapy"))?;
    Ok(folder.join("mayapy"))
}

pub fn bench() -> Result<()> {
    let mut mayapy = Command::new(build(true)?);
    print!("{}", run(mayapy.args(["-m", "benchmarks.sheet"]).current_dir(root().join("tests")))?);
    Ok(())
}
