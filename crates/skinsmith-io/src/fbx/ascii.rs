//! Puts new cluster arrays into an ASCII file.

use std::ops::Range;

use memchr::{memchr, memmem, memrchr};

use super::clusters::{Arrays, Class, Cluster, check_found, unusual_layout};
use crate::Problem;

/// Autodesk's writer breaks an array's line once it is this long.
const LINE_LENGTH: usize = 2048;

/// Whether the file gets as far as its connections, and closes every brace from there on.
pub(super) fn is_whole(text: &[u8]) -> bool {
    let Some(start) = memmem::rfind(text, b"Connections:") else { return false };
    let braces = std::iter::successors(next_brace(text, start), |&at| next_brace(text, at + 1));
    let depth = braces.map(|at| if text[at] == b'{' { 1 } else { -1 }).reduce(|a, b| a + b);
    depth.is_some_and(|depth: i64| depth <= 0)
}

pub(super) fn splice(text: &[u8], class: Class, clusters: &[Cluster]) -> Result<Vec<u8>, Problem> {
    let found = find_clusters(text, class).ok_or_else(unusual_layout)?;
    check_found(clusters, found.iter().map(|cluster| cluster.weight_count))?;
    let newline = newline(text);
    let mut out = Vec::with_capacity(text.len());
    let mut copied = 0;
    for (place, cluster) in found.iter().zip(clusters) {
        let Some(arrays) = &cluster.replacement else { continue };
        out.extend(&text[copied..place.insert_at]);
        write_arrays(arrays, class, newline, &mut out);
        copied = place.insert_at;
        for old in &place.arrays {
            out.extend(&text[copied..old.start]);
            copied = old.end;
        }
    }
    out.extend(&text[copied..]);
    Ok(out)
}

pub(super) fn newline(text: &[u8]) -> &'static str {
    let crlf = memchr(b'\n', text).is_some_and(|end| text[..end].ends_with(b"\r"));
    if crlf { "\r\n" } else { "\n" }
}

#[derive(Default)]
struct ClusterText {
    /// Where the first child with braces begins, or else the closing brace.
    insert_at: usize,
    /// The `Indexes` and `Weights` blocks, as whole lines.
    arrays: Vec<Range<usize>>,
    weight_count: usize,
}

fn find_clusters(text: &[u8], class: Class) -> Option<Vec<ClusterText>> {
    let (ending, weights) = (format!("\"{}\"", class.name), format!("{}:", class.weights));
    let is_cluster =
        |head: &[u8]| head.starts_with(b"Deformer:") && head.ends_with(ending.as_bytes());
    let mut found = Vec::new();
    // For each open brace: where its line starts, and the text from there to the brace.
    let mut open: Vec<(usize, &[u8])> = Vec::new();
    let mut cluster = ClusterText::default();
    let mut insert_at = None;
    let mut after_last_brace = 0;
    while let Some(brace) = next_brace(text, after_last_brace) {
        let line_break = memrchr(b'\n', &text[after_last_brace..brace]);
        let line_start = after_last_brace + line_break.map_or(0, |at| at + 1);
        after_last_brace = brace + 1;
        if text[brace] == b'{' {
            open.push((line_start, text[line_start..brace].trim_ascii()));
            continue;
        }
        let (start, head) = open.pop()?;
        match open[..] {
            [] if head.starts_with(b"Objects:") => return Some(found),
            [_] if is_cluster(head) => {
                // Indexes that are laid out otherwise would stay, beside the new ones.
                if cluster.weight_count > 0 && cluster.arrays.len() != 2 {
                    return None;
                }
                cluster.insert_at = insert_at.take().unwrap_or(brace - indent(text, brace));
                found.push(std::mem::take(&mut cluster));
            }
            [_, (_, parent)] if is_cluster(parent) && !head.starts_with(b"Properties") => {
                insert_at.get_or_insert(start);
                if let Some(count) = head.strip_prefix(weights.as_bytes()) {
                    let digits = count.trim_ascii().strip_prefix(b"*")?;
                    cluster.weight_count = std::str::from_utf8(digits).ok()?.parse().ok()?;
                }
                if head.starts_with(weights.as_bytes()) || head.starts_with(b"Indexes:") {
                    after_last_brace += rest_of_blank_line(&text[after_last_brace..]);
                    cluster.arrays.push(start..after_last_brace);
                }
            }
            _ => {}
        }
    }
    None
}

/// The next brace that is in neither a string nor a comment.
pub(super) fn next_brace(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += text[at..].iter().position(|byte| matches!(byte, b'{' | b'}' | b'"' | b';'))?;
        let closer = match text[at] {
            b'"' => b'"',
            b';' => b'\n',
            _ => return Some(at),
        };
        at += memchr(closer, &text[at + 1..])? + 2;
    }
}

pub(super) fn indent(text: &[u8], before: usize) -> usize {
    text[..before].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

pub(super) fn rest_of_blank_line(text: &[u8]) -> usize {
    let blanks = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
    blanks + usize::from(text.get(blanks) == Some(&b'\n'))
}

fn write_arrays(arrays: &Arrays, class: Class, newline: &str, out: &mut Vec<u8>) {
    if arrays.indexes.is_empty() {
        return;
    }
    write_array("Indexes", &arrays.indexes, newline, out, write_index);
    write_array(class.weights, &arrays.weights, newline, out, write_number);
}

pub(super) fn write_index(index: u32, out: &mut Vec<u8>) {
    out.extend(itoa::Buffer::new().format(index.cast_signed()).as_bytes());
}

pub(super) fn write_number(number: f64, out: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(number);
    out.extend(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}

/// As a child of a deformer.
pub(super) fn write_array<T: Copy>(
    name: &str,
    values: &[T],
    newline: &str,
    out: &mut Vec<u8>,
    write_value: impl Fn(T, &mut Vec<u8>),
) {
    out.extend(format!("\t\t{name}: *{} {{{newline}\t\t\ta: ", values.len()).as_bytes());
    let mut line_start = out.len();
    for (position, &value) in values.iter().enumerate() {
        if position > 0 {
            out.push(b',');
        }
        if out.len() - line_start > LINE_LENGTH {
            out.extend(newline.as_bytes());
            line_start = out.len();
        }
        write_value(value, out);
    }
    out.extend(format!("{newline}\t\t}} {newline}").as_bytes());
}
