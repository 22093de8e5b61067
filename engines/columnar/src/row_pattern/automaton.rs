//! A row pattern as a Glushkov automaton, whose set of states is one word. It accepts all that the
//! pattern does, and may accept more, since it stops counting the repeats of a long loop.

use cepbench_sdk::queries::{RowPattern, Term};

use crate::bits::each_bit;

/// The most repeats that are counted.
const MOST_COPIES: u32 = 8;

/// A *state* is one place of a variable in the pattern. Sets of states have a bit for each.
pub struct Automaton {
    /// The states that can take a match's first row, and its last.
    pub first: u64,
    pub last: u64,
    /// By variable, its states.
    pub states_of: Vec<u64>,
    /// By state, those that can take the row after it.
    successors: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Fragment {
    first: u64,
    last: u64,
    may_be_empty: bool,
}

const EMPTY: Fragment = Fragment { first: 0, last: 0, may_be_empty: true };

impl Automaton {
    /// None if it would have over 64 states.
    pub fn new(pattern: &RowPattern) -> Option<Automaton> {
        let states_of = vec![0; pattern.variables.len()];
        let mut automaton = Automaton { first: 0, last: 0, states_of, successors: Vec::new() };
        let whole = automaton.add(&pattern.terms, pattern.terms.len() as u32 - 1)?;
        Some(Automaton { first: whole.first, last: whole.last, ..automaton })
    }

    /// The states that can take the row after one that these have taken.
    #[inline(always)]
    pub fn after(&self, states: u64) -> u64 {
        each_bit(states).fold(0, |all, state| all | self.successors[state as usize])
    }

    fn add(&mut self, terms: &[Term], term: u32) -> Option<Fragment> {
        match &terms[term as usize] {
            Term::Variable(variable) => {
                let state = 1_u64.checked_shl(self.successors.len() as u32)?;
                self.successors.push(0);
                self.states_of[*variable as usize] |= state;
                Some(Fragment { first: state, last: state, may_be_empty: false })
            }
            Term::Sequence(parts) => parts.iter().try_fold(EMPTY, |before, &part| {
                let part = self.add(terms, part)?;
                Some(self.join(before, part))
            }),
            Term::Alternatives(options) => {
                let mut any = Fragment { may_be_empty: false, ..EMPTY };
                for &option in options {
                    let option = self.add(terms, option)?;
                    any.first |= option.first;
                    any.last |= option.last;
                    any.may_be_empty |= option.may_be_empty;
                }
                Some(any)
            }
            Term::Repeat(repeat) => {
                let copies = repeat.min.clamp(1, MOST_COPIES);
                let (mut all, mut copy) = (EMPTY, EMPTY);
                for _ in 0..copies {
                    copy = self.add(terms, repeat.term)?;
                    all = self.join(all, copy);
                }
                if repeat.max != Some(copies) {
                    self.join(copy, copy);
                }
                Some(Fragment { may_be_empty: all.may_be_empty || repeat.min == 0, ..all })
            }
        }
    }

    /// Lets `second` follow `first`.
    fn join(&mut self, first: Fragment, second: Fragment) -> Fragment {
        each_bit(first.last).for_each(|state| self.successors[state as usize] |= second.first);
        Fragment {
            first: first.first | if first.may_be_empty { second.first } else { 0 },
            last: second.last | if second.may_be_empty { first.last } else { 0 },
            may_be_empty: first.may_be_empty && second.may_be_empty,
        }
    }
}
