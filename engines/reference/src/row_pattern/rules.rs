//! What a row pattern reads, which decides what has to be remembered.

use cepbench_sdk::queries::{Navigation, Operation, Position, Query, RowPattern};

use super::ending::Endings;
use super::program::Program;
use crate::expression::leaves;

/// All that is fixed for one query.
pub struct Rules {
    pub pattern: RowPattern,
    pub program: Program,
    pub endings: Endings,
    /// The earlier rows of a match that its conditions can read. Here `Last(n)` stands for all of
    /// the last `n + 1` rows, since each of them may come to be the one that is read.
    pub remembered: Vec<Navigation>,
    /// For each of the query's aggregates, whether a condition reads it.
    pub is_in_condition: Vec<bool>,
    /// How many rows before a match's first `PREV` can reach.
    pub history_rows: usize,
    pub reads_match_number: bool,
    pub conditions_read_match_number: bool,
}

impl Rules {
    pub fn new(query: &Query, pattern: &RowPattern) -> Rules {
        let mut rules = Rules {
            pattern: pattern.clone(),
            program: Program::new(pattern),
            endings: Endings::new(&query.nodes, pattern),
            remembered: Vec::new(),
            is_in_condition: vec![false; query.aggregates.len()],
            history_rows: 0,
            reads_match_number: false,
            conditions_read_match_number: false,
        };
        for (variable, definition) in (0..).zip(&pattern.variables) {
            for leaf in leaves(&query.nodes, definition.condition.as_slice()) {
                rules.note_in_condition(variable, leaf);
            }
        }
        rules.reads_match_number = rules.conditions_read_match_number;
        for leaf in leaves(&query.nodes, &pattern.measures) {
            match leaf {
                Operation::Row(navigation) => {
                    rules.note_reach(navigation.variable, navigation.back)
                }
                Operation::MatchNumber => rules.reads_match_number = true,
                _ => {}
            }
        }
        rules
    }

    fn note_in_condition(&mut self, variable: u32, leaf: &Operation) {
        match *leaf {
            Operation::Aggregate(place) => self.is_in_condition[place as usize] = true,
            Operation::MatchNumber => self.conditions_read_match_number = true,
            Operation::Row(navigation) => {
                let counts_candidate = navigation.variable.is_none_or(|it| it == variable);
                let position = match navigation.position {
                    Position::Last(0) if counts_candidate => {
                        return self.note_reach(Some(variable), navigation.back);
                    }
                    Position::Last(offset) if counts_candidate => Position::Last(offset - 1),
                    position => position,
                };
                self.note_reach(navigation.variable, navigation.back);
                let earlier = Navigation { position, ..navigation };
                if !self.remembered.contains(&earlier) {
                    self.remembered.push(earlier);
                }
            }
            _ => {}
        }
    }

    /// Notes a step back from a row of a variable or, with none, from any row of the match.
    fn note_reach(&mut self, variable: Option<u32>, back: u32) {
        let within_match = variable.map_or(0, |it| self.program.rows_before[it as usize]);
        self.history_rows = self.history_rows.max(back.saturating_sub(within_match) as usize);
    }
}
