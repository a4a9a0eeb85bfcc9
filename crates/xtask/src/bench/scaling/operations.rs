//! The operations, in the core and on the command line.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Result, ensure};
use skinsmith_commands::{
    self as commands, FrameRange, Host, HostError, MirrorOptions, PruneOptions, TransferOptions,
};
use skinsmith_core::{Changes, Character, Poses};

use super::rounds::{Cost, timed_in_rounds};
use crate::bench::memory;

pub struct Operation {
    pub name: &'static str,
    /// After the file. `OUT` stands for the output.
    arguments: &'static str,
    in_core: fn(&mut InMemory) -> Result<()>,
}

pub const OPERATIONS: [Operation; 7] = [
    Operation { name: "info", arguments: "", in_core: |host| done(commands::info(host)) },
    Operation {
        name: "transfer",
        arguments: "-o OUT --from joint4,joint14,joint24,joint34 --to-parent",
        in_core: |host| {
            let sources = ["joint4", "joint14", "joint24", "joint34"].map(str::to_owned).to_vec();
            done(commands::transfer(
                host,
                &TransferOptions { sources, to_parent: true, ..Default::default() },
            ))
        },
    },
    Operation {
        name: "prune",
        arguments: "-o OUT",
        in_core: |host| done(commands::prune(host, &Default::default())),
    },
    Operation {
        name: "prune --fit",
        arguments: "-o OUT",
        in_core: |host| {
            done(commands::prune(host, &PruneOptions { fit: true, ..Default::default() }))
        },
    },
    Operation {
        name: "validate",
        arguments: "--format json",
        in_core: |host| done(commands::validate(host, &Default::default())),
    },
    Operation {
        name: "mirror",
        arguments: "-o OUT --keep-unpaired",
        in_core: |host| {
            done(commands::mirror(
                host,
                &MirrorOptions { keep_unpaired: true, ..Default::default() },
            ))
        },
    },
    Operation {
        name: "fix",
        arguments: "-o OUT",
        in_core: |host| done(commands::fix(host, &Default::default())),
    },
];

fn done<T>(outcome: Result<T, commands::Error>) -> Result<()> {
    Ok(outcome.map(|outcome| drop(std::hint::black_box(outcome)))?)
}

/// A host with nothing to read or write.
struct InMemory(Option<Character>);

impl Host for InMemory {
    fn outline(&mut self) -> Result<Character, HostError> {
        Ok(self.0.take().ok_or("the character was taken")?)
    }

    fn poses(
        &mut self,
        _: &Character,
        _: Option<FrameRange>,
        _: usize,
    ) -> Result<Option<Poses>, HostError> {
        Ok(None)
    }

    fn apply(&mut self, _: &Character, _: &Changes) -> Result<(), HostError> {
        Ok(())
    }
}

impl InMemory {
    /// With weights of its own, which the operation then has to free.
    fn copy_of(character: &Character) -> Self {
        let mut character = character.clone();
        character.skins.iter_mut().for_each(|skin| _ = Arc::make_mut(&mut skin.weights));
        Self(Some(character))
    }
}

impl Operation {
    pub fn named(name: &str) -> &'static Self {
        OPERATIONS.iter().find(|each| each.name == name).expect("the name is in the table")
    }

    pub fn costs_in_core(&self, characters: &[&Character]) -> Result<Vec<Cost>> {
        let run = |mut host: InMemory| (self.in_core)(&mut host);
        let peaks = characters
            .iter()
            .map(|character| memory::of_work(|| drop(run(InMemory::copy_of(character)))));
        let hosts = || characters.iter().copied().map(InMemory::copy_of).collect();
        timed_in_rounds(peaks.collect(), hosts, run)
    }

    pub fn costs_on_files(&self, skinsmith: &Path, inputs: &[PathBuf]) -> Result<Vec<Cost>> {
        let commands = || inputs.iter().map(|input| self.command(skinsmith, input)).collect();
        let run = |mut command: Command| {
            ensure!(matches!(command.status()?.code(), Some(0 | 1)), "{command:?} failed.");
            Ok(())
        };
        let peaks = inputs.iter().map(|input| memory::of_process(&self.command(skinsmith, input)));
        timed_in_rounds(peaks.collect::<Result<_>>()?, commands, run)
    }

    fn command(&self, skinsmith: &Path, input: &Path) -> Command {
        let mut command = Command::new(skinsmith);
        command.args(self.name.split(' ')).arg(input).stdout(Stdio::null());
        let output =
            input.with_file_name("out").with_extension(input.extension().unwrap_or_default());
        for word in self.arguments.split_whitespace() {
            command.arg(if word == "OUT" { output.as_os_str() } else { word.as_ref() });
        }
        command
    }
}
