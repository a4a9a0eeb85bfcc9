//! Where an edit may be written.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::Path;

use crate::atomic::behind_links;
use crate::{EXTENSIONS, Problem};

/// Names that lie around a character and promise other content. Any further name, such as
/// `hero.ma.new`, promises nothing.
#[rustfmt::skip]
const FOREIGN_EXTENSIONS: &[&str] = &[
    "mb", "obj", "mtl", "dae", "abc", "usd", "usda", "usdc", "usdz", "blend", "max", "3ds", "c4d",
    "hip", "ztl", "stl", "ply", "x3d", "bvh", "anim", "atom", "vrma", "pmx", "smd", "uasset",
    "bin", "skin", "toml", "json", "xml", "yaml", "csv", "html", "txt", "md", "mel", "py", "zip",
    "png", "jpg", "jpeg", "tga", "tif", "tiff", "exr", "psd", "webp", "dds", "ktx2",
];

/// An output is always of its input's format, so a name that promises another would mislead.
/// `own` are that format's extensions. An input that is misnamed already may stay so.
pub(crate) fn check_name(own: &[&str], from: &Path, to: &Path) -> Result<(), Problem> {
    let extension = |path: &Path| Some(path.extension()?.to_str()?.to_ascii_lowercase());
    let misleads = |name: &String| {
        let is_known = EXTENSIONS.iter().chain(FOREIGN_EXTENSIONS).any(|known| known == name);
        is_known && !own.contains(&name.as_str()) && Some(name) != extension(from).as_ref()
    };
    let target = behind_links(to)?;
    let mut names = [to, &target].into_iter().filter_map(extension);
    match names.find(misleads).filter(|_| !is_same_place(from, to)) {
        Some(name) => Err(Problem::content(format!(
            "skinsmith doesn't convert between formats, and this is no .{name} file. \
             End the name with .{}.",
            own[0]
        ))),
        None => Ok(()),
    }
}

/// Refuses to go on once a file no longer holds what was `read`, as after a save in Maya.
pub(crate) fn check_unchanged(file: &Path, read: &[u8]) -> Result<(), Problem> {
    match holds(file, read) {
        Ok(true) => Ok(()),
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(cause.into()),
        _ => Err(Problem::content(format!(
            "{} has changed since it was read, and writing would undo that. Run the command again.",
            file.file_name().unwrap_or_default().display()
        ))),
    }
}

/// It reads a piece at a time, since a second copy of the file would set the peak of memory.
fn holds(file: &Path, mut content: &[u8]) -> io::Result<bool> {
    let mut reader = BufReader::with_capacity(1 << 18, File::open(file)?);
    loop {
        let piece = reader.fill_buf()?;
        let length = piece.len();
        match content.strip_prefix(piece) {
            Some(rest) if length > 0 => content = rest,
            rest => return Ok(rest.is_some_and(<[u8]>::is_empty)),
        }
        reader.consume(length);
    }
}

pub(crate) fn is_same_place(a: &Path, b: &Path) -> bool {
    a == b || fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}
