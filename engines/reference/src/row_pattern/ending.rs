//! Which rows can be the last of a match, as far as a row alone can tell.

use cepbench_sdk::Scope;
use cepbench_sdk::queries::{Attribute, Expr, Node, Operation, Position, RowPattern, Term};

use crate::expression::{all_hold, conjuncts, leaves};

/// For each variable that can end a match, the parts of its condition that read only its own row.
pub struct Endings(Vec<Vec<Expr>>);

impl Endings {
    pub fn new(nodes: &[Node], pattern: &RowPattern) -> Endings {
        let mut can_end = vec![false; pattern.variables.len()];
        mark_last(&pattern.terms, pattern.terms.len() as u32 - 1, &mut can_end);
        let mut endings = Vec::new();
        for (number, variable) in (0..).zip(&pattern.variables) {
            if can_end[number as usize] {
                let mut parts = conjuncts(nodes, variable.condition);
                parts.retain(|&part| {
                    leaves(nodes, &[part]).iter().all(|leaf| reads_candidate(leaf, number))
                });
                endings.push(parts);
            }
        }
        Endings(endings)
    }

    pub fn may_end(&self, nodes: &[Node], row: &impl Scope) -> bool {
        self.0.iter().any(|parts| all_hold(nodes, parts, row))
    }

    /// What it reads of a row.
    pub fn attributes(&self, nodes: &[Node]) -> Vec<Attribute> {
        let attributes =
            leaves(nodes, &self.0.concat()).into_iter().filter_map(|leaf| match leaf {
                Operation::Row(navigation) => Some(navigation.attribute),
                _ => None,
            });
        attributes.collect()
    }
}

fn reads_candidate(leaf: &Operation, variable: u32) -> bool {
    let Operation::Row(navigation) = leaf else { return false };
    navigation.variable.is_none_or(|read| read == variable)
        && navigation.position == Position::Last(0)
        && navigation.back == 0
}

/// Marks the variables that a term can end with. Gives whether it can match no rows.
fn mark_last(terms: &[Term], term: u32, can_end: &mut [bool]) -> bool {
    match &terms[term as usize] {
        Term::Variable(variable) => {
            can_end[*variable as usize] = true;
            false
        }
        // This stops at the last part that has to match a row.
        Term::Sequence(parts) => parts.iter().rev().all(|&part| mark_last(terms, part, can_end)),
        Term::Alternatives(options) => {
            let mut can_be_empty = false;
            for &option in options {
                can_be_empty |= mark_last(terms, option, can_end);
            }
            can_be_empty
        }
        Term::Repeat(repeat) => mark_last(terms, repeat.term, can_end) || repeat.min == 0,
    }
}
