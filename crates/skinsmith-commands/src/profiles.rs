//! Finding a profile, and laying a command's own options over it.

use std::path::{Path, PathBuf};

use skinsmith_core::checks::{CHECKS, NO_SKIN, find_check};
use skinsmith_core::profile::{BUILT_IN, Profile, ProfileFile};
use skinsmith_core::wording;

use crate::options::Opt;
use crate::options::shared::{MAX_INFLUENCES, ONLY, PROFILE, SKIP, TOLERANCE};
use crate::{Error, Given, Host};

/// How many profiles may extend one another. It also ends a cycle.
const MOST_LAYERS: usize = 16;
const MOST_BYTES: u64 = 1 << 20;

/// The profile that was given, or the default, as the other rules change it. The `host` must not
/// write over its files.
pub fn profile_of(given: &Given, host: Option<&dyn Host>) -> Result<Profile, Error> {
    let mut files = Vec::new();
    let loaded =
        given.text(&PROFILE).map(|name| load_layer(name, Path::new(""), MOST_LAYERS, &mut files));
    let typed = given.text(&PROFILE).map(str::to_owned);
    let mut profile =
        Profile { voice: given.voice, typed, ..loaded.transpose()?.unwrap_or_default() };
    files.iter().try_for_each(|file| host.map_or(Ok(()), |host| host.protect(file)))?;
    profile.limits.max_influences =
        given.count(&MAX_INFLUENCES).unwrap_or(profile.limits.max_influences);
    for (name, value) in given.settings(&TOLERANCE) {
        profile.tolerances.set(name, value)?;
    }
    let ids = |option: &Opt| -> Result<Vec<_>, Error> {
        given.names(option).iter().map(|name| Ok(find_check(name)?.id)).collect()
    };
    let (only, skip) = (ids(&ONLY)?, ids(&SKIP)?);
    for check in CHECKS {
        if only.contains(&check.id) && profile.severity(check).is_none() {
            profile.severities.remove(check.id);
        }
        let is_chosen = only.is_empty() || only.contains(&check.id) || check.id == NO_SKIN.id;
        if skip.contains(&check.id) || !is_chosen {
            profile.severities.insert(check.id, None);
        }
    }
    Ok(profile)
}

/// The profile's cap, for an edit that has none unless a cap or a profile is given.
pub(crate) fn cap_if_given(given: &Given, profile: &Profile) -> Option<usize> {
    (given.has(&MAX_INFLUENCES) || given.has(&PROFILE)).then_some(profile.limits.max_influences)
}

/// The profile as it applies to the host's file.
pub(crate) fn for_file_of(host: &dyn Host, profile: &Profile) -> Result<Profile, Error> {
    let names_files = profile.waivers.iter().any(|waiver| !waiver.files.is_empty());
    Ok(Profile { file: if names_files { host.file()? } else { None }, ..profile.clone() })
}

fn load_layer(
    name: &str,
    folder: &Path,
    layers_left: usize,
    files: &mut Vec<PathBuf>,
) -> Result<Profile, Error> {
    let built_in = BUILT_IN.iter().find(|each| each.0.eq_ignore_ascii_case(name));
    let path = folder.join(name);
    let shown = built_in.map_or_else(|| path.display().to_string(), |each| each.0.to_owned());
    let fail =
        |cause: &dyn ToString| Error::Profile { name: shown.clone(), cause: cause.to_string() };
    let text = match built_in {
        Some((_, text)) => (*text).to_owned(),
        None if path.extension().is_none() && !path.is_file() => {
            let names = BUILT_IN.map(|each| each.0).join(", ");
            return Err(fail(&format!(
                "there is no such profile. Give a .toml file, or one of {names}."
            )));
        }
        None if path.metadata().is_ok_and(|file| file.len() > MOST_BYTES) => {
            return Err(fail(&"a profile can be at most 1 MB."));
        }
        None => std::fs::read_to_string(&path).map_err(|cause| fail(&cause))?,
    };
    files.extend(built_in.is_none().then(|| path.clone()));
    let file = ProfileFile::parse(&text).map_err(|cause| fail(&cause))?;
    let base = match file.extends() {
        None => Profile::default(),
        Some(_) if layers_left == 1 => {
            let layers = wording::count(MOST_LAYERS, "profile", "profiles");
            return Err(fail(&format!(
                "`extends` leads round in a circle, or through over {layers}."
            )));
        }
        Some(parent) => {
            load_layer(parent, path.parent().unwrap_or(folder), layers_left - 1, files)?
        }
    };
    let name = Path::new(&shown)
        .file_stem()
        .map_or(shown.clone(), |stem| stem.to_string_lossy().into_owned());
    let ids: Vec<&str> = CHECKS.iter().map(|check| check.id).collect();
    Ok(Profile { name, ..file.lay_over(base, &ids).map_err(|cause| fail(&cause))? })
}
