//! Printing. Names come from users' files, so control characters are spelt out.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use anstyle::AnsiColor;
use serde::Serialize;
use skinsmith_core::wording::printable;

/// Writes to standard output, with colours only on a terminal. A reader that stops early, as
/// `head` does, is no error.
pub fn print(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    print_to(anstream::stdout().lock(), content)
}

fn print_to(
    stream: impl Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, stream);
    match content(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub fn text(text: impl Display) -> io::Result<()> {
    print(|out| out.write_all(printable(&text.to_string()).as_bytes()))
}

pub fn json(value: &impl Serialize) -> io::Result<()> {
    // It has no colours to strip, and can be megabytes long.
    print_to(io::stdout().lock(), |out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

pub fn json_text(json: &str) -> io::Result<()> {
    print_to(io::stdout().lock(), |out| writeln!(out, "{json}"))
}

pub fn error(error: &dyn Display) {
    aside("error", AnsiColor::Red, error);
}

pub fn note(note: &dyn Display) {
    aside("note", AnsiColor::Cyan, note);
}

fn aside(label: &str, colour: AnsiColor, text: &dyn Display) {
    let (style, text) = (colour.on_default().bold(), text.to_string());
    // With standard error gone too, the exit status is all that is left to say.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(&text));
}
