//! Reading the words, strings and numbers of one statement.

use std::ops::Range;

use super::statements::Source;
use super::{Fault, Parsed};

#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    /// The file up to the statement's end, so that offsets are the file's own.
    source: Source<'a>,
    at: usize,
}

/// A word, or a string without its quotes and with its escapes still in.
#[derive(Clone)]
pub(super) struct Token<'a> {
    pub bytes: &'a [u8],
    pub span: Range<usize>,
    pub quoted: bool,
}

impl Token<'_> {
    pub(super) fn is_flag(&self) -> bool {
        let is_word = matches!(self.bytes, [b'-', letter, ..] if letter.is_ascii_alphabetic());
        !self.quoted && is_word && spelt_number(self.bytes).is_none()
    }
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: Source<'a>, span: Range<usize>) -> Self {
        Self { source: Source { bytes: &source.bytes[..span.end], ..source }, at: span.start }
    }

    /// What is left, from the next token.
    pub(super) fn rest(&self) -> Range<usize> {
        self.source.skip_blank(self.at)..self.source.bytes.len()
    }

    pub(super) fn is_done(&self) -> bool {
        self.rest().is_empty()
    }

    pub(super) fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::at(self.rest().start, cause)
    }

    /// The brackets and plus signs that join the pieces of a long string are passed over.
    pub(super) fn token(&mut self) -> Option<Token<'a>> {
        let bytes = self.source.bytes;
        loop {
            let start = self.source.skip_blank(self.at);
            let rest = &bytes[start..];
            match rest {
                [] => return None,
                [b'(' | b')', ..] | [b'+', b'"' | ..=b' ', ..] => self.at = start + 1,
                [b'"', ..] => {
                    self.at = self.source.string_end(start).ok()?;
                    let span = start + 1..self.at - 1;
                    return Some(Token { bytes: &bytes[span.clone()], span, quoted: true });
                }
                _ => {
                    let ends = |byte: &u8| *byte <= b' ' || *byte == b'"' || *byte == b'/';
                    self.at = start + 1 + rest[1..].iter().position(ends).unwrap_or(rest.len() - 1);
                    return Some(Token {
                        bytes: &bytes[start..self.at],
                        span: start..self.at,
                        quoted: false,
                    });
                }
            }
        }
    }

    /// The next word or string as text, with a long string's pieces joined.
    pub(super) fn text(&mut self) -> Option<String> {
        let first = self.token()?;
        let mut text = self.decode(&first);
        while first.quoted && self.source.bytes.get(self.rest().start) == Some(&b'+') {
            let piece = self.token()?;
            text += &self.decode(&piece);
        }
        Some(text)
    }

    pub(super) fn decode(&self, token: &Token) -> String {
        let text = self.source.encoding.decode_without_bom_handling(token.bytes).0;
        if !text.contains('\\') {
            return text.into_owned();
        }
        let mut characters = text.chars();
        std::iter::from_fn(|| match characters.next()? {
            '\\' => characters.next().map(|escaped| match escaped {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                other => other,
            }),
            plain => Some(plain),
        })
        .collect()
    }

    #[inline]
    pub(super) fn number(&mut self) -> Parsed<f64> {
        let start = self.source.skip_blank(self.at);
        let rest = &self.source.bytes[start..];
        if let Ok((value, length)) = fast_float2::parse_partial::<f64, _>(rest)
            && rest.get(length).is_none_or(|&next| next <= b' ')
        {
            self.at = start + length;
            return Ok(value);
        }
        self.unusual_number()
    }

    #[cold]
    fn unusual_number(&mut self) -> Parsed<f64> {
        let Some(token) = self.token() else {
            return Err(self.fault("the statement has fewer values than it declares."));
        };
        let value = spelt_number(token.bytes).or_else(|| fast_float2::parse(token.bytes).ok());
        let shown: String = self.decode(&token).chars().take(40).collect();
        value.ok_or_else(|| Fault::at(token.span.start, format!("\"{shown}\" is not a number.")))
    }

    #[inline]
    pub(super) fn integer(&mut self) -> Parsed<i64> {
        let start = self.source.skip_blank(self.at);
        let bytes = self.source.bytes;
        let negative = bytes.get(start) == Some(&b'-');
        let first = start + usize::from(negative);
        let (mut at, mut value) = (first, 0_i64);
        while let Some(digit @ b'0'..=b'9') = bytes.get(at).filter(|_| at < first + 15) {
            value = value * 10 + i64::from(digit - b'0');
            at += 1;
        }
        if at > first && bytes.get(at).is_none_or(|&next| next <= b' ') {
            self.at = at;
            return Ok(if negative { -value } else { value });
        }
        match self.number()? {
            value if value.fract() == 0.0 => Ok(value as i64),
            value => Err(Fault::at(start, format!("{value} is not a whole number."))),
        }
    }

    /// An index or a count.
    #[inline]
    pub(super) fn index(&mut self) -> Parsed<u32> {
        let value = self.integer()?;
        u32::try_from(value).map_err(|_| {
            Fault::at(self.at, format!("{value} is out of range for an index or a count."))
        })
    }

    pub(super) fn numbers<const N: usize>(&mut self) -> Parsed<[f64; N]> {
        let mut values = [0.0; N];
        for value in &mut values {
            *value = self.number()?;
        }
        Ok(values)
    }

    pub(super) fn finish(&self) -> Parsed<()> {
        if self.is_done() {
            Ok(())
        } else {
            Err(self.fault("the statement has more values than it declares."))
        }
    }
}

/// Booleans, and the C runtimes' spellings of infinity and NaN.
fn spelt_number(word: &[u8]) -> Option<f64> {
    let (sign, word) = word.strip_prefix(b"-").map_or((1.0, word), |rest| (-1.0, rest));
    let starts = |prefix: &[u8]| {
        word.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    match word {
        b"yes" | b"on" | b"true" if sign > 0.0 => Some(1.0),
        b"no" | b"off" | b"false" if sign > 0.0 => Some(0.0),
        b"inf" => Some(sign * f64::INFINITY),
        b"nan" => Some(f64::NAN),
        _ if starts(b"1.#INF") => Some(sign * f64::INFINITY),
        _ if starts(b"1.#") || starts(b"nan(") => Some(f64::NAN),
        _ => None,
    }
}
