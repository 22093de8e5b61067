//! What all the partitions of a row pattern share.

use super::program::{Instruction, compile};
use crate::model::Type;
use crate::query::{Aggregate, Attribute, Expr, Navigation, Operation, Position, RowPattern};

pub struct Plan {
    pub pattern: RowPattern,
    pub aggregates: Vec<Aggregate>,
    pub program: Vec<Instruction>,
    /// The partition's fields, and then the measures.
    pub columns: Vec<Expr>,
    /// The aggregates that conditions read, by number. These are kept up to date row by row.
    pub running_aggregates: Vec<usize>,
    /// The ways in which conditions read rows that were bound before their candidate. An offset from
    /// the end is counted as it stands before the candidate is bound.
    pub remembered: Vec<Navigation>,
    pub conditions_read_match_number: bool,
    pub reads_match_number: bool,
    /// The most rows before a match that anything reads.
    pub look_back: usize,
}

impl Plan {
    pub fn new(pattern: &RowPattern, aggregates: &[Aggregate]) -> Plan {
        let (mut running_aggregates, mut remembered) = (Vec::new(), Vec::new());
        let mut conditions_read_match_number = false;
        for (variable, number) in pattern.variables.iter().zip(0..) {
            for part in variable.condition.iter().flat_map(Expr::parts) {
                match part.operation {
                    Operation::Aggregate(aggregate) => running_aggregates.push(aggregate as usize),
                    Operation::MatchNumber => conditions_read_match_number = true,
                    Operation::Row(navigation) => {
                        let earlier = before_candidate(navigation, number);
                        remembered.extend(earlier.filter(|earlier| !remembered.contains(earlier)));
                    }
                    _ => {}
                }
            }
        }
        running_aggregates.sort_unstable();
        running_aggregates.dedup();

        let conditions = pattern.variables.iter().flat_map(|variable| &variable.condition);
        let (mut reads_match_number, mut look_back) = (false, 0);
        for part in conditions.chain(&pattern.measures).flat_map(Expr::parts) {
            match part.operation {
                Operation::MatchNumber => reads_match_number = true,
                Operation::Row(navigation) => look_back = look_back.max(navigation.back as usize),
                _ => {}
            }
        }
        let keys = pattern.partition_by.iter().map(|&field| key_column(field));
        Plan {
            pattern: pattern.clone(),
            aggregates: aggregates.to_vec(),
            program: compile(&pattern.pattern),
            columns: keys.chain(pattern.measures.iter().cloned()).collect(),
            running_aggregates,
            remembered,
            conditions_read_match_number,
            reads_match_number,
            look_back,
        }
    }
}

/// What a variable's condition reads, as seen before its candidate is bound. None if it is found from
/// the candidate alone.
fn before_candidate(navigation: Navigation, candidate: u32) -> Option<Navigation> {
    match navigation.position {
        Position::Last(offset) if navigation.variable.is_none_or(|read| read == candidate) => {
            Some(Navigation { position: Position::Last(offset.checked_sub(1)?), ..navigation })
        }
        _ => Some(navigation),
    }
}

/// Reads a field of the partition. It is typed as a float, whatever it is, so that any error is kept.
fn key_column(field: u32) -> Expr {
    let (position, attribute) = (Position::First(0), Attribute::Field(field));
    let navigation = Navigation { variable: None, position, back: 0, attribute };
    Expr { operation: Operation::Row(navigation), ty: Type::Float }
}
