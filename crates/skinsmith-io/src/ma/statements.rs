//! Cutting MEL text into statements.

use std::ops::Range;

use encoding_rs::Encoding;
use memchr::{memchr2, memchr3, memmem};

use super::{Fault, Parsed};

/// The first lines, where Maya writes its comments about the file.
pub(super) fn header_lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty()).take(16)
}

/// What ends the first line.
pub(super) fn newline(bytes: &[u8]) -> &'static str {
    match memchr2(b'\n', b'\r', bytes).map(|at| &bytes[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// The file's bytes, with what is needed to find the end of a string in them.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub bytes: &'a [u8],
    pub encoding: &'static Encoding,
}

impl<'a> Source<'a> {
    /// In the encoding that a byte order mark or the header's `//Codeset:` names.
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let declared = header_lines(bytes)
            .filter_map(|line| line.strip_prefix(b"//Codeset:"))
            .find_map(|name| {
                let name = str::from_utf8(name).ok()?.trim();
                name.parse()
                    .map_or_else(|_| Encoding::for_label(name.as_bytes()), codepage::to_encoding)
            });
        let encoding = Encoding::for_bom(bytes).map(|bom| bom.0).or(declared);
        Self { bytes, encoding: encoding.unwrap_or(encoding_rs::UTF_8) }
    }

    /// The offset just past the string whose opening quote is at `quote`.
    pub(super) fn string_end(self, quote: usize) -> Parsed<usize> {
        let mut at = quote + 1;
        while let Some(found) = self.bytes.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
            let from = at;
            at += found;
            if self.bytes[at] == b'"' {
                return Ok(at + 1);
            }
            at += if self.ends_inside_character(from..at) { 1 } else { 2 };
        }
        Err(Fault::at(quote, "a string never ends. The file may be cut short."))
    }

    /// In East Asian codesets a character's second byte can be that of a backslash.
    fn ends_inside_character(self, span: Range<usize>) -> bool {
        if self.encoding.is_single_byte() || self.encoding == encoding_rs::UTF_8 {
            return false;
        }
        let is_shift_jis = self.encoding == encoding_rs::SHIFT_JIS;
        let leads = |byte: u8| byte > 0x80 && !(is_shift_jis && (0xA0..=0xDF).contains(&byte));
        self.bytes[span].iter().fold(false, |inside, &byte| !inside && leads(byte))
    }

    /// The offset just past the comment at `at`, if one starts there.
    #[inline]
    pub(super) fn comment_end(self, at: usize) -> Option<usize> {
        let rest = &self.bytes[at..];
        let length = match rest {
            [b'/', b'/', ..] => memchr2(b'\n', b'\r', rest),
            [b'/', b'*', body @ ..] => memmem::find(body, b"*/").map(|end| end + 4),
            _ => return None,
        };
        Some(at + length.unwrap_or(rest.len()))
    }

    /// The first offset from `at` that is neither white space nor a comment.
    #[inline]
    pub(super) fn skip_blank(self, mut at: usize) -> usize {
        loop {
            match self.bytes.get(at) {
                Some(byte) if *byte <= b' ' => at += 1,
                Some(b'/') => match self.comment_end(at) {
                    Some(end) => at = end,
                    None => return at,
                },
                _ => return at,
            }
        }
    }

    /// The statement at or after `from`, without its semicolon.
    pub(super) fn next_statement(self, from: usize) -> Parsed<Option<Range<usize>>> {
        let start = self.skip_blank(from);
        let mut at = start;
        while let Some(found) = memchr3(b';', b'"', b'/', &self.bytes[at..]) {
            at += found;
            at = match self.bytes[at] {
                b';' => return Ok(Some(start..at)),
                b'"' => self.string_end(at)?,
                _ => self.comment_end(at).unwrap_or(at + 1),
            };
        }
        if start < self.bytes.len() {
            return Err(Fault::at(start, "a statement never ends. The file may be cut short."));
        }
        Ok(None)
    }
}
