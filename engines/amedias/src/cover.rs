//! Which edges of a node accept each of its subranges.

use std::ops::Range;

/// A segment tree. A list for each subrange would take quadratic space when ranges overlap.
///
/// Subrange `s` is the cell `subranges + s`, and the cell above `c` is `c / 2`.
#[derive(Default)]
pub struct Cover {
    subranges: usize,
    /// The levels that hold any edge. Equalities need only one.
    height: usize,
    /// Cell `c` holds `edges[offsets[c]..offsets[c + 1]]`.
    offsets: Vec<u32>,
    edges: Vec<u32>,
}

impl Cover {
    /// Each span is an edge and a run of subranges that it accepts.
    pub fn new(subranges: usize, spans: &[(u32, Range<usize>)]) -> Cover {
        let mut entries = Vec::with_capacity(spans.len());
        let mut height = 0;
        for (edge, span) in spans {
            let (mut low, mut high, mut levels) = (subranges + span.start, subranges + span.end, 0);
            while low < high {
                if low % 2 == 1 {
                    entries.push((low, *edge));
                }
                if high % 2 == 1 {
                    entries.push((high - 1, *edge));
                }
                (low, high, levels) = (low.div_ceil(2), high / 2, levels + 1);
            }
            height = height.max(levels);
        }
        entries.sort_unstable();
        let mut offsets = vec![0; 2 * subranges + 1];
        for &(cell, _) in &entries {
            offsets[cell + 1] += 1;
        }
        for cell in 1..offsets.len() {
            offsets[cell] += offsets[cell - 1];
        }
        Cover { subranges, height, offsets, edges: entries.iter().map(|entry| entry.1).collect() }
    }

    #[inline]
    pub fn for_each_edge(&self, subrange: usize, mut visit: impl FnMut(usize)) {
        for level in 0..self.height {
            let cell = (self.subranges + subrange) >> level;
            let edges = &self.edges[self.offsets[cell] as usize..self.offsets[cell + 1] as usize];
            edges.iter().for_each(|&edge| visit(edge as usize));
        }
    }
}
