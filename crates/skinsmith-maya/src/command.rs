//! What all the commands share: help, messages, and handing over the undo record.

use std::fmt::Display;

use serde::Serialize;
use skinsmith_core::wording;

use crate::api::Api;
use crate::flags::{Flag, Given, HELP};
use crate::scene::Scene;
use crate::{Result, Undo, catch_panic};

pub struct Command {
    pub name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) flag_groups: &'static [&'static [Flag]],
    pub(crate) action: fn(&Command, &mut Scene<'_>, &Given) -> Result<Answer>,
}

pub(crate) struct Answer {
    json: String,
    /// For the script editor.
    summary: String,
}

impl Answer {
    pub fn silent(outcome: &impl Serialize) -> Result<Self> {
        Ok(Self { json: serde_json::to_string(outcome)?, summary: String::new() })
    }

    /// The JSON has the summary too, for a window to show.
    pub fn printed(command: &Command, outcome: &(impl Serialize + Display)) -> Result<Self> {
        #[derive(Serialize)]
        struct Summarised<'a, T> {
            #[serde(flatten)]
            outcome: &'a T,
            summary: &'a str,
        }
        let summary = command.in_maya_terms(&outcome.to_string());
        let json = serde_json::to_string(&Summarised { outcome, summary: &summary })?;
        Ok(Self { json, summary })
    }
}

impl Command {
    pub fn flags(&self) -> impl Iterator<Item = &'static Flag> + use<> {
        self.flag_groups.iter().copied().flatten().chain([&HELP])
    }

    /// Returns the command's result, and what reverses its edit if it made one. After an error
    /// the scene is as it was.
    pub fn run(&self, api: &dyn Api, given: &Given) -> Result<(String, Option<Undo>)> {
        if given.has(HELP.long) {
            let help = self.help();
            api.show(&help, false)?;
            return Ok((help, None));
        }
        let mut scene = Scene::new(api, given)?;
        let answer = catch_panic(|| (self.action)(self, &mut scene, given));
        // From here on the scene may have changed, so a failure to print must not end the command.
        api.end_progress().ok();
        let warnings = scene.warnings();
        let mut undo = scene.into_undo();
        let Answer { json, summary } = match answer {
            Ok(answer) => answer,
            Err(error) => {
                undo.iter_mut().try_for_each(|undo| undo.reverse(api))?;
                return Err(self.in_maya_terms(&error.to_string()).into());
            }
        };
        for line in summary.lines() {
            api.show(line, false).ok();
        }
        for warning in warnings.iter().filter(|_| !summary.is_empty()) {
            api.show(warning, true).ok();
        }
        Ok((json, undo))
    }

    pub fn help(&self) -> String {
        let width = self.flags().map(|flag| flag.usage().len()).max().unwrap_or(0);
        let flags = self.flags().map(|flag| format!("\n  {:width$}  {}", flag.usage(), flag.about));
        format!("{} [flags] [objects]\n{}{}", self.name, self.about, flags.collect::<String>())
    }

    /// Messages name flags as the command line spells them: `--ignore-locks` for `-ignoreLocks`.
    fn in_maya_terms(&self, message: &str) -> String {
        let message = message.replace("with --mesh", "as an object");
        let mut pieces = message.split(" --");
        let mut translated = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_ascii_lowercase() && c != '-');
            let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
            let letters = match name {
                "from" => "source".into(),
                "to" => "target".into(),
                "fit" => "fitWeights".into(),
                name => name.replace('-', ""),
            };
            match self.flags().find(|flag| flag.long.eq_ignore_ascii_case(&letters)) {
                Some(flag) => translated.extend([" -", flag.long, rest]),
                None => translated.extend([" --", piece]),
            }
        }
        translated.lines().map(wording::printable).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use crate::COMMANDS;

    #[test]
    fn messages_name_flags_as_maya_spells_them() {
        let translate = |message| COMMANDS[0].in_maya_terms(message);
        assert_eq!(
            translate("Unlock it, or pass --ignore-locks."),
            "Unlock it, or pass -ignoreLocks."
        );
        assert_eq!(translate("Give --percent or --to"), "Give -percent or -target");
        assert_eq!(translate("a --b and c--force"), "a --b and c--force");
    }

    #[test]
    fn the_reference_lists_every_flag() {
        let reference = include_str!("../../../docs/maya-commands.md");
        for command in COMMANDS {
            assert!(reference.contains(&format!("## {}", command.name)), "{}", command.name);
            for usage in command.flags().map(|flag| flag.usage()) {
                assert!(reference.contains(&format!("`{usage}`")), "{usage}");
            }
        }
    }
}
