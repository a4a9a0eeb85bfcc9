//! Builds the plug-in and the stand-in Maya, and runs the Python suites on them.

#![cfg(target_os = "linux")]

use std::process::Command;
use std::sync::LazyLock;

static MAYAPY: LazyLock<String> = LazyLock::new(|| succeed(cargo().args(["xtask", "stand-in"])));

fn cargo() -> Command {
    Command::new(env!("CARGO"))
}

/// Returns what the program printed.
fn succeed(command: &mut Command) -> String {
    let output = command.output().expect("the program starts");
    let [out, errors] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} failed:\n{out}{errors}");
    out.trim().into()
}

/// Runs the tests in one folder of tests/. `unsure` flips all that Maya doesn't document.
fn suite(folder: &str, unsure: bool) -> Command {
    let mut mayapy = Command::new(&*MAYAPY);
    mayapy.args(["-m", "unittest", "discover", "-t", "tests", "-s", &format!("tests/{folder}")]);
    mayapy.env_remove("MAYA_MODULE_PATH").env("STAND_IN_UNSURE", if unsure { "1" } else { "0" });
    mayapy
}

#[test]
fn the_commands_work() {
    succeed(&mut suite("any_maya", false));
}

#[test]
fn the_commands_work_when_maya_s_undocumented_behaviour_is_the_opposite() {
    succeed(&mut suite("any_maya", true));
}

#[test]
fn the_menu_and_the_windows_work() {
    succeed(&mut suite("windows", false));
}

#[test]
fn the_plug_in_survives_a_hostile_host() {
    succeed(&mut suite("stand_in_only", true));
}
