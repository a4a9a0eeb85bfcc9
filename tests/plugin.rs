//! Builds the plug-in and the stand-in Maya, and runs the Python suites on them.

#![cfg(target_os = "linux")]

use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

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

/// Builds the command line, and compares it with the plug-in on the scenes in a folder.
fn check_agreement(scenes: &str) {
    let mut build = cargo();
    let built = succeed(build.args(["build", "--bin", "skinsmith", "--message-format", "json"]));
    let messages = built.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let program =
        messages.filter_map(|each| Some(each["executable"].as_str()?.to_owned())).next_back();
    let mut mayapy = suite("agreement", true);
    mayapy.env("SKINSMITH", program.expect("cargo names the program")).env("SCENES", scenes);
    println!("{}", succeed(&mut mayapy));
}

#[test]
fn the_command_line_agrees_on_the_fixtures() {
    check_agreement("fixtures");
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn the_command_line_agrees_on_scenes_that_maya_saved() {
    check_agreement("../shared/corpus/ma");
}

#[test]
#[ignore = "needs valgrind, and is slow"]
fn the_commands_are_clean_under_valgrind() {
    // valgrind must be given the interpreter itself, not a version manager's script.
    let python = succeed(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]));
    let options = "--quiet --error-exitcode=9 --leak-check=full --show-leak-kinds=definite \
                   --errors-for-leak-kinds=definite";
    succeed(suite("any_maya", true).env("PYTHON", format!("valgrind {options} {python}")));
}
