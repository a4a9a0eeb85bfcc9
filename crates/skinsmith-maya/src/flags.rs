//! Declaring a command's flags, and reading what the user gave.

use crate::Result;

/// Each holds the argument's name, for the help.
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Text(&'static str),
    Number(&'static str),
}

impl Argument {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }
}

/// Maya wants at most three letters in a short name, and at least four in a long one.
#[derive(Clone, Copy, Debug)]
pub struct Flag {
    pub short: &'static str,
    pub long: &'static str,
    pub arguments: &'static [Argument],
    pub repeatable: bool,
    pub about: &'static str,
}

pub const HELP: Flag = Flag::new("hlp", "help", &[], "Print this help, and do nothing else.");

impl Flag {
    pub const fn new(
        short: &'static str,
        long: &'static str,
        arguments: &'static [Argument],
        about: &'static str,
    ) -> Self {
        Self { short, long, arguments, repeatable: false, about }
    }

    pub const fn repeatable(self) -> Self {
        Self { repeatable: true, ..self }
    }

    /// Whether some versions of Maya may keep the name for themselves.
    pub fn may_be_reserved(&self) -> bool {
        self.long == HELP.long
    }

    /// Such as `-source (-src) NAME...`.
    pub fn usage(&self) -> String {
        let mut usage = format!("-{} (-{})", self.long, self.short);
        for Argument::Text(name) | Argument::Number(name) in self.arguments {
            usage.extend([" ", name]);
        }
        usage + if self.repeatable { "..." } else { "" }
    }
}

/// One use of a flag. Its arguments are split by type, and otherwise in order.
#[derive(Clone, Debug)]
pub struct FlagUse {
    pub long: String,
    pub texts: Vec<String>,
    pub numbers: Vec<f64>,
}

/// The arguments of one call. Maya has checked them against the command's flags.
#[derive(Clone, Debug, Default)]
pub struct Given {
    pub flags: Vec<FlagUse>,
    pub objects: Vec<String>,
}

impl Given {
    pub(crate) fn uses(&self, long: &'static str) -> impl Iterator<Item = &FlagUse> {
        self.flags.iter().filter(move |used| used.long == long)
    }

    pub(crate) fn has(&self, long: &'static str) -> bool {
        self.uses(long).next().is_some()
    }

    pub(crate) fn text(&self, long: &'static str) -> Option<String> {
        self.uses(long).flat_map(|used| &used.texts).next().cloned()
    }

    /// From every use of the flag. One use may hold several, between commas.
    pub(crate) fn names(&self, long: &'static str) -> Vec<String> {
        let names = self.uses(long).flat_map(|used| &used.texts).flat_map(|text| text.split(','));
        names.map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect()
    }

    pub(crate) fn number(&self, long: &'static str) -> Option<f64> {
        self.uses(long).flat_map(|used| &used.numbers).next().copied()
    }

    pub(crate) fn count(&self, long: &'static str) -> Result<Option<usize>> {
        match self.number(long) {
            Some(number) if number < 0.0 || number.fract() != 0.0 => {
                Err(format!("-{long} takes a whole number from 0 up, not {number}.").into())
            }
            number => Ok(number.map(|number| number as usize)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn given(texts: &[&str], numbers: &[f64]) -> Given {
        let texts = texts.iter().map(|&text| text.into()).collect();
        let used = FlagUse { long: "flag".into(), texts, numbers: numbers.to_vec() };
        Given { flags: vec![used], objects: Vec::new() }
    }

    #[test]
    fn names_may_share_one_use() {
        assert_eq!(given(&["a, ns:b,", "|c"], &[]).names("flag"), ["a", "ns:b", "|c"]);
    }

    #[test]
    fn a_count_is_a_whole_number() {
        assert_eq!(given(&[], &[4.0]).count("flag").unwrap(), Some(4));
        for number in [-1.0, 2.5, f64::NAN, f64::INFINITY] {
            assert!(given(&[], &[number]).count("flag").is_err(), "{number}");
        }
    }
}
