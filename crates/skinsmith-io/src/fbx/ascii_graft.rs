//! Adds deformers to an ASCII file, and takes others out.

use std::ops::Range;

use memchr::{memmem, memrchr};

use super::ascii::{
    indent, newline, next_brace, rest_of_blank_line, write_array, write_index, write_number,
};
use super::graft::{Graft, NewRecord, Value};

/// A span of the file, and what takes its place.
type Splice = (Range<usize>, Vec<u8>);

/// A record that has braces.
struct Block<'a> {
    /// From the start of its line to its opening brace, trimmed.
    head: &'a [u8],
    lines: Range<usize>,
    /// Up to the indent of the closing brace.
    body: Range<usize>,
}

/// `None` if the file is laid out in a way that we don't know.
pub(super) fn apply(text: &[u8], graft: &Graft) -> Option<Vec<u8>> {
    let top = blocks(text, 0..text.len())?;
    let section = |name: &[u8]| top.iter().find(|block| block.head.starts_with(name));
    let append = |to: &Block<'_>, records: &[NewRecord]| {
        let mut new = Vec::new();
        records.iter().for_each(|record| write(record, 1, newline(text), &mut new));
        (to.body.end..to.body.end, new)
    };
    let (objects, connections) = (section(b"Objects:")?, section(b"Connections:")?);
    let mut splices: Vec<Splice> =
        vec![append(objects, &graft.deformers), append(connections, &graft.connections)];

    let is_removed = |line: &[u8]| integers(line).any(|id| graft.removed.contains(&id));
    let mut removed = blocks(text, objects.body.clone())?;
    removed.retain(|block| block.head.starts_with(b"Deformer:") && is_removed(block.head));
    if removed.len() != graft.removed.len() {
        return None;
    }
    splices.extend(removed.into_iter().map(|block| (block.lines, Vec::new())));
    // Each connection comes with the blank line and the comment before it.
    let (mut start, mut end) = (connections.body.start, connections.body.start);
    for line in text[connections.body.clone()].split_inclusive(|&byte| byte == b'\n') {
        end += line.len();
        let is_connection = line.trim_ascii_start().starts_with(b"C:");
        if is_connection && is_removed(line) {
            // Whatever else shares these lines would go with it.
            if !is_one_record(&text[start..end]) {
                return None;
            }
            splices.push((start..end, Vec::new()));
        }
        if is_connection || start == connections.body.start {
            start = end;
        }
    }

    if let Some(definitions) = section(b"Definitions:") {
        let types = blocks(text, definitions.body.clone())?;
        let deformers = types.iter().find(|block| block.head.ends_with(b"\"Deformer\""));
        let own_end = types.first().map_or(definitions.body.end, |first| first.lines.start);
        splices.extend(recount(text, definitions.body.start..own_end, graft));
        splices.extend(match deformers {
            Some(block) => recount(text, block.body.clone(), graft),
            None => Some(append(definitions, &[graft.definition()])),
        });
    }

    splices.sort_by_key(|splice| (splice.0.start, splice.0.end));
    let (mut out, mut copied) = (Vec::with_capacity(text.len()), 0);
    for (span, new) in splices {
        out.extend(text.get(copied..span.start)?);
        out.extend(new);
        copied = span.end;
    }
    out.extend(&text[copied..]);
    Some(out)
}

/// The outermost ones in a span.
fn blocks(text: &[u8], within: Range<usize>) -> Option<Vec<Block<'_>>> {
    let text = &text[..within.end];
    let (mut found, mut at) = (Vec::new(), within.start);
    while let Some(open) = next_brace(text, at) {
        let start = memrchr(b'\n', &text[at..open]).map_or(at, |line_break| at + line_break + 1);
        let (mut close, mut depth) = (open, 1);
        while depth > 0 {
            close = next_brace(text, close + 1)?;
            depth += if text[close] == b'{' { 1 } else { -1 };
        }
        at = close + 1 + rest_of_blank_line(&text[close + 1..]);
        let body = open + 1..close - indent(text, close);
        found.push(Block { head: text[start..open].trim_ascii(), lines: start..at, body });
    }
    Some(found)
}

/// Whether the lines hold one record on one line, and otherwise only comments.
fn is_one_record(lines: &[u8]) -> bool {
    let lines = lines.split(|&byte| byte == b'\n');
    let code = lines.filter_map(|line| line.split(|&byte| byte == b';').next());
    let code = Vec::from_iter(code.map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()));
    matches!(code[..], [line] if memrchr(b':', line) == Some(1) && !line.ends_with(b","))
}

/// The values of a line that are whole numbers.
fn integers(line: &[u8]) -> impl Iterator<Item = i64> {
    let values = line.split(|byte| matches!(byte, b':' | b','));
    values.filter_map(|value| str::from_utf8(value.trim_ascii()).ok()?.parse().ok())
}

fn recount(text: &[u8], within: Range<usize>, graft: &Graft) -> Option<Splice> {
    const LABEL: &[u8] = b"Count:";
    let start = within.start + memmem::find(&text[within], LABEL)? + LABEL.len();
    let length = text[start..].iter().take_while(|it| it.is_ascii_digit() || **it == b' ').count();
    let count = graft.recount(integers(&text[start..start + length]).next()?);
    Some((start..start + length, format!(" {count}").into()))
}

fn write(record: &NewRecord, depth: usize, newline: &str, out: &mut Vec<u8>) {
    let (name, tabs) = (record.name, "\t".repeat(depth));
    let mut values = Vec::new();
    for value in &record.values {
        values.push(match value {
            Value::Id(id) => id.to_string(),
            Value::Integer(value) => value.to_string(),
            Value::Number(value) => value.to_string(),
            Value::Text(text) => format!("\"{text}\""),
            Value::Unnamed(class) => format!("\"{class}::\""),
            Value::Indexes(all) => return write_array(name, all, newline, out, write_index),
            Value::Numbers(all) => return write_array(name, all, newline, out, write_number),
        });
    }
    let separator = if name == "C" { "," } else { ", " };
    out.extend(format!("{tabs}{name}: {}", values.join(separator)).as_bytes());
    if !record.children.is_empty() {
        out.extend(format!(" {{{newline}").as_bytes());
        record.children.iter().for_each(|child| write(child, depth + 1, newline, out));
        out.extend(format!("{tabs}}}").as_bytes());
    }
    out.extend(newline.as_bytes());
}
