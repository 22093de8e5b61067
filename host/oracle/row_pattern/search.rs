//! The search of one partition: a backtracking matcher, which tries one start at a time.
//!
//! It pauses when it needs a row that has not arrived. It also remembers each choice that it has met,
//! and never explores one twice, so `(A | B)* C` takes time in proportion to the rows.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::plan::Plan;
use super::program::Instruction;
use super::trail::Trail;
use crate::model::Value;
use crate::oracle::deadlines::last_instant_ns;
use crate::oracle::memory::{Account, Charge, Exhausted, heap_bytes};
use crate::oracle::occurrence::Occurrence;
use crate::query::Skip;

/// A partition's entry in the table and among the deadlines, and its smallest lists.
const PARTITION_BYTES: usize = 1_000;

/// A way for the match to go on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    /// That of the next row to bind.
    place: usize,
    instruction: usize,
    /// For each open `Repeat`, from the outermost, how many repeats it has begun.
    counts: Vec<u32>,
}

enum Outcome {
    Matched,
    Failed,
    /// It needs a row that may yet arrive.
    Paused(Path),
}

pub struct Search {
    trail: Trail,
    /// The paths yet to try from the current start. The last is the most preferred.
    paths: Vec<Path>,
    /// The choices that have been met, each with the trail's description. Those that do not lie on the
    /// current path have failed, from this start or from an earlier one.
    met: BTreeSet<(Path, Vec<Value>)>,
    met_bytes: usize,
    /// Whether a path has failed for want of a row that a later start could see.
    has_timed_out: bool,
    charge: Charge,
}

impl Search {
    pub fn new(plan: &Plan, account: &Account) -> Search {
        Search {
            trail: Trail::new(plan),
            paths: vec![Path { place: 0, instruction: 0, counts: Vec::new() }],
            met: BTreeSet::new(),
            met_bytes: 0,
            has_timed_out: false,
            charge: account.open_charge(),
        }
    }

    pub fn push_row(&mut self, event: &Rc<Occurrence>) {
        self.trail.push_row(event);
    }

    fn has_start(&self) -> bool {
        self.trail.start() < self.trail.arrived()
    }

    /// The last instant at which the current start can see a row. With no `WITHIN` it is the greatest
    /// time, which only the end of the input passes.
    pub fn deadline_ns(&self, plan: &Plan) -> Option<i64> {
        if !self.has_start() {
            return None;
        }
        let start_ns = self.trail.row(self.trail.start()).time_ns;
        Some(plan.pattern.within_ns.map_or(i64::MAX, |ns| last_instant_ns(start_ns, ns)))
    }

    /// Whether a new search would behave as this one does.
    pub fn is_forgettable(&self, plan: &Plan) -> bool {
        let keeps_count = plan.reads_match_number && self.trail.earlier_matches > 0;
        !self.has_start() && plan.look_back == 0 && !keeps_count
    }

    /// Searches on until it has a match, or needs more rows.
    ///
    /// Every row that has arrived is within reach of the current start, since that start's deadline
    /// would have come first.
    pub fn next_match(
        &mut self,
        plan: &Plan,
        closed_ns: Option<i64>,
    ) -> Result<Option<&Trail>, Exhausted> {
        while let Some(deadline_ns) = self.deadline_ns(plan) {
            let Some(path) = self.paths.pop() else {
                self.restart_at(plan, self.trail.start() + 1);
                continue;
            };
            match self.follow(plan, path)? {
                Outcome::Matched => return Ok(Some(&self.trail)),
                Outcome::Failed => {}
                Outcome::Paused(_) if closed_ns >= Some(deadline_ns) => {
                    self.has_timed_out = plan.pattern.within_ns.is_some();
                }
                Outcome::Paused(path) => {
                    self.paths.push(path);
                    break;
                }
            }
        }
        self.update_charge()?;
        Ok(None)
    }

    /// Follows one path, and leaves the less preferred way of each choice for later.
    fn follow(&mut self, plan: &Plan, mut path: Path) -> Result<Outcome, Exhausted> {
        self.trail.unbind_from(plan, path.place);
        loop {
            match plan.program[path.instruction] {
                Instruction::Match => return Ok(Outcome::Matched),
                Instruction::Jump(instruction) => path.instruction = instruction,
                Instruction::Bind(_) if path.place == self.trail.arrived() => {
                    return Ok(Outcome::Paused(path));
                }
                Instruction::Bind(variable) => {
                    if !self.trail.bind(plan, variable) {
                        return Ok(Outcome::Failed);
                    }
                    self.update_charge()?;
                    path.place += 1;
                    path.instruction += 1;
                }
                Instruction::Count => {
                    path.counts.push(0);
                    path.instruction += 1;
                }
                Instruction::Choose { otherwise } => {
                    if !self.meet(plan, &path)? {
                        return Ok(Outcome::Failed);
                    }
                    self.paths.push(Path { instruction: otherwise, ..path.clone() });
                    path.instruction += 1;
                }
                Instruction::Repeat { min, max, greedy, exit } => {
                    let mut leave = Path { instruction: exit, ..path.clone() };
                    let count = leave.counts.pop().expect("a `Count` came before");
                    let mut repeat = Path { instruction: path.instruction + 1, ..leave.clone() };
                    // With no maximum, all counts from the minimum on are alike.
                    repeat.counts.push(if max.is_some() { count + 1 } else { min.min(count + 1) });
                    if count < min {
                        path = repeat;
                    } else if Some(count) == max {
                        path = leave;
                    } else if self.meet(plan, &path)? {
                        let (preferred, other) =
                            if greedy { (repeat, leave) } else { (leave, repeat) };
                        self.paths.push(other);
                        path = preferred;
                    } else {
                        return Ok(Outcome::Failed);
                    }
                }
            }
        }
    }

    /// Notes a choice, and says whether it is new.
    fn meet(&mut self, plan: &Plan, path: &Path) -> Result<bool, Exhausted> {
        let choice = (path.clone(), self.trail.describe(plan));
        let bytes = choice_bytes(&choice);
        let is_new = self.met.insert(choice);
        if is_new {
            self.met_bytes += bytes;
            self.update_charge()?;
        }
        Ok(is_new)
    }

    pub fn resume_after_match(&mut self, plan: &Plan) {
        let (start, end) = (self.trail.start(), self.trail.end());
        let named = match plan.pattern.skip {
            Skip::PastLastRow => Some(end),
            Skip::ToNextRow => None,
            Skip::ToFirst(variable) => self.trail.places_of(variable).first().copied(),
            Skip::ToLast(variable) => self.trail.places_of(variable).last().copied(),
        };
        self.trail.earlier_matches += 1;
        // The choices on the match's own path did not fail, and none of them lies past its end.
        self.forget_choices_before(if plan.conditions_read_match_number {
            usize::MAX
        } else {
            end + 1
        });
        self.restart_at(plan, named.unwrap_or(start).max(start + 1));
    }

    fn restart_at(&mut self, plan: &Plan, start: usize) {
        self.trail.restart_at(plan, start);
        self.paths.clear();
        self.paths.push(Path { place: start, instruction: 0, counts: Vec::new() });
        // Where conditions read the first rows, each start meets choices of its own. They are of no use
        // to later starts, and must not pile up.
        let rows = self.trail.arrived() - start + 1;
        let are_too_many = self.met.len() > rows.saturating_mul(16 * plan.program.len());
        let forgets_all = std::mem::take(&mut self.has_timed_out) || are_too_many;
        self.forget_choices_before(if forgets_all { usize::MAX } else { start });
    }

    fn forget_choices_before(&mut self, place: usize) {
        while self.met.first().is_some_and(|(path, _)| path.place < place)
            && let Some(choice) = self.met.pop_first()
        {
            self.met_bytes -= choice_bytes(&choice);
        }
    }

    fn update_charge(&mut self) -> Result<(), Exhausted> {
        let path_bytes = 3 * size_of::<Path>() * self.paths.len();
        self.charge.set(PARTITION_BYTES + self.trail.heap_bytes() + path_bytes + self.met_bytes)
    }
}

fn choice_bytes(choice: &(Path, Vec<Value>)) -> usize {
    2 * size_of_val(choice) + size_of_val(&choice.0.counts[..]) + heap_bytes(&choice.1)
}
