//! Reference edits. A connection to a referenced node goes through a placeholder, and only these
//! records say which plug the placeholder stands for.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Parsed;
use super::attributes::Setting;
use super::plug::Plug;
use super::scene::{Graph, NodeId};
use super::statements::Source;
use super::tokens::Token;

/// A node, and the span of an attribute path.
type PlugEnd = (NodeId, Range<usize>);

#[derive(Default)]
pub(super) struct ReferenceEdits {
    placeholders: FxHashMap<(NodeId, u32), PlugEnd>,
    pub locked: Vec<NodeId>,
}

impl ReferenceEdits {
    pub(super) fn read(source: Source, graph: &mut Graph) -> Parsed<Self> {
        let references = graph.nodes.iter().filter(|node| node.kind == "reference");
        let statements: Vec<Range<usize>> =
            references.flat_map(|node| node.settings.clone()).collect();
        let mut edits = Self::default();
        for statement in statements {
            let mut setting = Setting::parse(source, statement)?;
            if !setting.plug.is(&["ed"]) {
                continue;
            }
            let strings: Vec<Token> = std::iter::from_fn(|| setting.values.token())
                .filter(|token| token.quoted)
                .collect();
            let is_placeholder =
                |token: &Token| memchr::memmem::find(token.bytes, b".placeHolderList[").is_some();
            // A record lists one real plug and its placeholder, or two and then their two.
            let mut start = 0;
            for run in strings.chunk_by(|a, b| is_placeholder(a) == is_placeholder(b)) {
                if is_placeholder(&run[0]) && start >= run.len() {
                    for (placeholder, real) in run.iter().zip(&strings[start - run.len()..]) {
                        let (reference, plug) = graph.plug_end(source, placeholder.span.clone());
                        let index =
                            Plug::parse(&source.bytes[plug]).map_or(0, |plug| plug.index(0));
                        edits
                            .placeholders
                            .insert((reference, index), graph.plug_end(source, real.span.clone()));
                    }
                }
                start += run.len();
            }
            for record in
                strings.windows(3).filter(|record| record[1].bytes == b"lockInfluenceWeights")
            {
                if record[2].bytes.trim_ascii() == b"1" {
                    edits.locked.push(graph.plug_end(source, record[0].span.clone()).0);
                }
            }
        }
        Ok(edits)
    }

    /// The real plug, if this one is a placeholder.
    pub(super) fn resolve(&self, source: Source, end: PlugEnd) -> PlugEnd {
        if self.placeholders.is_empty() {
            return end;
        }
        let placeholder =
            Plug::parse(&source.bytes[end.1.clone()]).filter(|plug| plug.is(&["phl"]));
        placeholder
            .and_then(|plug| self.placeholders.get(&(end.0, plug.index(0))))
            .cloned()
            .unwrap_or(end)
    }
}
