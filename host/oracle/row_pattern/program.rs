//! A row pattern as instructions for a backtracking matcher.

use crate::query::Term;

#[derive(Clone, Copy)]
pub enum Instruction {
    /// Binds the next row to this variable, or fails.
    Bind(u32),
    /// Goes on with the next instruction, and if that fails, with this one.
    Choose {
        otherwise: usize,
    },
    Jump(usize),
    /// Starts to count the repeats of the `Repeat` that follows.
    Count,
    /// Either runs its term, which follows and jumps back here, or goes on at `exit`.
    Repeat {
        min: u32,
        max: Option<u32>,
        greedy: bool,
        exit: usize,
    },
    Match,
}

pub fn compile(pattern: &Term) -> Vec<Instruction> {
    let mut program = Vec::new();
    append(pattern, &mut program);
    program.push(Instruction::Match);
    program
}

fn append(term: &Term, program: &mut Vec<Instruction>) {
    match term {
        Term::Variable(variable) => program.push(Instruction::Bind(*variable)),
        Term::Sequence(parts) => parts.iter().for_each(|part| append(part, program)),
        Term::Alternatives(options) => {
            let (last, earlier) = options.split_last().expect("there are two or more");
            let mut jumps = Vec::new();
            for option in earlier {
                let choice = reserve(program);
                append(option, program);
                jumps.push(reserve(program));
                program[choice] = Instruction::Choose { otherwise: program.len() };
            }
            append(last, program);
            for jump in jumps {
                program[jump] = Instruction::Jump(program.len());
            }
        }
        &Term::Repeat { ref term, min, max, greedy } => {
            program.push(Instruction::Count);
            let head = reserve(program);
            append(term, program);
            program.push(Instruction::Jump(head));
            program[head] = Instruction::Repeat { min, max, greedy, exit: program.len() };
        }
    }
}

/// Keeps a place for an instruction whose destination is not yet known.
fn reserve(program: &mut Vec<Instruction>) -> usize {
    program.push(Instruction::Match);
    program.len() - 1
}
