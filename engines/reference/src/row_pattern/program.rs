//! A row pattern as instructions for a backtracking matcher.

use cepbench_sdk::queries::{Quantified, RowPattern, Term};

/// A place in the program.
pub type Address = usize;

/// Unless it says otherwise, each goes on to the next.
#[derive(Clone, Copy)]
pub enum Instruction {
    /// Binds the next row to this variable, or fails.
    Bind(u32),
    /// Goes to `first`, and to `second` if that fails.
    Choose {
        first: Address,
        second: Address,
    },
    Jump(Address),
    /// Starts to count the repeats of a loop.
    PushCounter,
    /// Goes into the loop, which follows, or to `exit`, as the count allows and the loop prefers.
    TestCounter {
        repeat: Quantified,
        exit: Address,
    },
    /// Counts a repeat, up to the last number that the loop tells apart.
    Increment {
        most: u32,
    },
    PopCounter,
    Accept,
}

pub struct Program {
    pub instructions: Vec<Instruction>,
    /// For each variable, the fewest rows that a match has before one that is bound to it.
    pub rows_before: Vec<u32>,
}

/// Stands where a jump will be written once its destination is known.
const UNWRITTEN: Instruction = Instruction::Accept;

impl Program {
    pub fn new(pattern: &RowPattern) -> Program {
        let rows_before = vec![u32::MAX; pattern.variables.len()];
        let mut program = Program { instructions: Vec::new(), rows_before };
        program.add_term(&pattern.terms, pattern.terms.len() as u32 - 1, 0);
        program.add(Instruction::Accept);
        program
    }

    fn next_address(&self) -> Address {
        self.instructions.len()
    }

    fn add(&mut self, instruction: Instruction) -> Address {
        self.instructions.push(instruction);
        self.instructions.len() - 1
    }

    /// Takes the fewest rows that a match has before the term, and gives the fewest up to its end.
    fn add_term(&mut self, terms: &[Term], term: u32, before: u32) -> u32 {
        match &terms[term as usize] {
            Term::Variable(variable) => {
                self.add(Instruction::Bind(*variable));
                let fewest = &mut self.rows_before[*variable as usize];
                *fewest = before.min(*fewest);
                before.saturating_add(1)
            }
            Term::Sequence(parts) => {
                parts.iter().fold(before, |before, &part| self.add_term(terms, part, before))
            }
            Term::Alternatives(options) => self.add_alternatives(terms, options, before),
            Term::Repeat(repeat) => {
                let after_one = self.add_repeat(terms, *repeat, before);
                before.saturating_add((after_one - before).saturating_mul(repeat.min))
            }
        }
    }

    fn add_alternatives(&mut self, terms: &[Term], options: &[u32], before: u32) -> u32 {
        let (&last, others) = options.split_last().expect("there are two or more");
        let mut fewest = u32::MAX;
        let mut jumps_to_end = Vec::new();
        for &option in others {
            let choice = self.add(UNWRITTEN);
            fewest = fewest.min(self.add_term(terms, option, before));
            jumps_to_end.push(self.add(UNWRITTEN));
            self.instructions[choice] = choose(true, choice + 1, self.next_address());
        }
        fewest = fewest.min(self.add_term(terms, last, before));
        for jump in jumps_to_end {
            self.instructions[jump] = Instruction::Jump(self.next_address());
        }
        fewest
    }

    /// Gives the fewest rows up to the end of the first repeat. `+`, `*` and `?` need no counter.
    fn add_repeat(&mut self, terms: &[Term], repeat: Quantified, before: u32) -> u32 {
        let Quantified { term, min, max, greedy } = repeat;
        let after_one;
        match (min, max) {
            (1, None) => {
                let body = self.next_address();
                after_one = self.add_term(terms, term, before);
                self.add(choose(greedy, body, self.next_address() + 1));
            }
            (0, None | Some(1)) => {
                let choice = self.add(UNWRITTEN);
                after_one = self.add_term(terms, term, before);
                if max.is_none() {
                    self.add(Instruction::Jump(choice));
                }
                self.instructions[choice] = choose(greedy, choice + 1, self.next_address());
            }
            _ => {
                self.add(Instruction::PushCounter);
                let test = self.add(UNWRITTEN);
                self.add(Instruction::Increment { most: max.unwrap_or(min) });
                after_one = self.add_term(terms, term, before);
                self.add(Instruction::Jump(test));
                let exit = self.add(Instruction::PopCounter);
                self.instructions[test] = Instruction::TestCounter { repeat, exit };
            }
        }
        after_one
    }
}

/// The choice between a term and what follows it.
fn choose(prefers_term: bool, term: Address, other: Address) -> Instruction {
    if prefers_term {
        Instruction::Choose { first: term, second: other }
    } else {
        Instruction::Choose { first: other, second: term }
    }
}
