//! Checks a Linux plug-in's symbols. Its link can't, since Maya's are left undefined on purpose.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use object::read::elf::{ElfFile64, Sym};
use object::{Endianness, Object, ObjectSymbol};

use super::devkit::Devkit;
use super::link::EXPORTS;

#[derive(Default)]
struct Symbols {
    exported: Vec<String>,
    /// With the version that a system library gave each, such as GLIBC_2.34.
    undefined: Vec<(String, Option<String>)>,
}

/// Returns what the plug-in needs of the system.
pub fn check(plugin: &Path, devkit: &Devkit) -> Result<String> {
    Symbols::read(&fs::read(plugin)?)?.check(devkit)
}

impl Symbols {
    fn read(bytes: &[u8]) -> Result<Self> {
        let file = ElfFile64::<Endianness>::parse(bytes)?;
        let endian = file.endian();
        let versions = file.elf_section_table().versions(endian, bytes)?.unwrap_or_default();
        let mut symbols = Self::default();
        for symbol in file.dynamic_symbols().filter(ObjectSymbol::is_global) {
            let name = symbol.name()?.to_owned();
            if !symbol.elf_symbol().is_undefined(endian) {
                symbols.exported.push(name);
            } else if !symbol.is_weak() {
                let version = versions.version(versions.version_index(endian, symbol.index()))?;
                let version = version.map(|each| String::from_utf8_lossy(each.name()).into_owned());
                symbols.undefined.push((name, version));
            }
        }
        Ok(symbols)
    }

    fn check(&self, devkit: &Devkit) -> Result<String> {
        let is_exported = |pattern: &&str| {
            self.exported.iter().any(|name| name.starts_with(pattern.trim_end_matches('*')))
        };
        ensure!(
            EXPORTS.iter().all(is_exported) && self.exported.len() == EXPORTS.len(),
            "The plug-in must export {EXPORTS:?} and nothing else, but it exports {:?}.",
            self.exported
        );

        let namespace = format!("8Autodesk4Maya16OpenMaya{}0000", devkit.year);
        let is_maya_s = |name: &str| {
            name.starts_with("_Z") && name.contains(&namespace) && !name.contains("skinsmith")
        };
        let unresolved: Vec<&str> = self
            .undefined
            .iter()
            .filter(|(name, version)| version.is_none() && !is_maya_s(name))
            .map(|(name, _)| name.as_str())
            .collect();
        ensure!(
            unresolved.is_empty(),
            "Maya would refuse the plug-in, since these symbols are neither Maya's nor the \
             system's:\n  {}",
            unresolved.join("\n  ")
        );

        let (needed, oldest) = (self.newest("GLIBC_"), devkit.oldest_glibc());
        let dotted =
            |numbers: &[u32]| numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(".");
        let mut report = format!(
            "The plug-in needs glibc {} and GLIBCXX {}. Maya {} runs on glibc {} and later.",
            dotted(&needed),
            dotted(&self.newest("GLIBCXX_")),
            devkit.year,
            dotted(&oldest)
        );
        if needed[..] > oldest[..] {
            report += "\nTo share it, build it on the oldest Linux that it will be loaded on.";
        }
        Ok(report)
    }

    fn newest(&self, library: &str) -> Vec<u32> {
        let versions =
            self.undefined.iter().filter_map(|each| each.1.as_ref()?.strip_prefix(library));
        let numbers = |version: &str| version.split('.').map(|part| part.parse().ok()).collect();
        versions.filter_map(numbers).max().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_with(exported: &[&str], undefined: &[&str]) -> Result<String> {
        let system = [("memcpy", "GLIBC_2.9"), ("dlsym", "GLIBC_2.34"), ("_Znwm", "GLIBCXX_3.4")];
        let system = system.map(|(name, version)| (name.into(), Some(version.into())));
        let symbols = Symbols {
            exported: exported.iter().map(|name| name.replace('*', "7MObject")).collect(),
            undefined: undefined.iter().map(|&name| (name.into(), None)).chain(system).collect(),
        };
        symbols.check(&Devkit { folder: "kit".into(), year: 2024 })
    }

    #[test]
    fn the_needed_glibc_stands_beside_maya_s() {
        let report = check_with(&EXPORTS, &["_ZN8Autodesk4Maya16OpenMaya202400005MPlugC1Ev"]);
        let expected = "needs glibc 2.34 and GLIBCXX 3.4. Maya 2024 runs on glibc 2.28";
        assert!(report.unwrap().contains(expected));
    }

    #[test]
    fn a_symbol_that_no_one_supplies_is_refused() {
        for name in [
            "stand_in_call",
            "_ZN4rust10cxxbridge13StrC1ERKSs",
            "_ZN8Autodesk4Maya16OpenMaya202200005MPlugC1Ev",
            "_ZN9skinsmith4readERKN8Autodesk4Maya16OpenMaya202400007MObjectE",
        ] {
            assert!(check_with(&EXPORTS, &[name]).unwrap_err().to_string().contains(name));
        }
    }

    #[test]
    fn exports_must_be_exactly_maya_s() {
        assert!(check_with(&EXPORTS[1..], &[]).is_err());
        assert!(check_with(&[&EXPORTS[..], &["rust_panic"]].concat(), &[]).is_err());
    }
}
