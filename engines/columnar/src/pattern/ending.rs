use super::clock::Clock;
use super::level::{Level, Run};
use crate::feeds::Input;
use crate::outlet::{CHUNK_ROWS, Outlet};
use crate::selects::Sink;

/// The queries that end at one level and have the same target. It lists their matches.
pub struct Ending {
    /// The step whose event is the target.
    pub target: usize,
    /// A column is named by its step, and its place in that level's log.
    pub outlet: Outlet<(usize, usize)>,
    /// For each step, the matches' rows in its log.
    rows: Vec<Vec<u32>>,
}

impl Ending {
    pub fn new(target: usize, steps: usize) -> Ending {
        Ending { target, outlet: Outlet::default(), rows: vec![Vec::new(); steps] }
    }

    /// Walks back from each new entry of the last level. Every entry that it visits has a match.
    pub fn run(
        &mut self,
        levels: &[&Level],
        input: &Input<'_>,
        clock: Clock<'_>,
        sink: &mut Sink<'_>,
    ) {
        let last = levels.len() - 1;
        let first_new = levels[last].entries.len() - levels[last].made.len();
        // For each step, the row that the match in hand has there, and the entries left to try.
        let mut chosen = vec![(0, Run::default()); levels.len()];
        for (row, &event) in (first_new..).zip(&levels[last].made) {
            let horizon = clock.horizon_at(input, event as usize);
            let time_ns = input.values.frame.times_ns[event as usize];
            let entry = &levels[last].entries[row];
            chosen[last].0 = row;
            if last == 0 {
                self.push(levels, &chosen, time_ns, entry.id, sink);
                continue;
            }
            let mut step = last - 1;
            chosen[step].1 = entry.run;
            while step < last {
                let Run { newest, floor } = chosen[step].1;
                let Some((row, found)) = levels[step].live(newest, floor, horizon) else {
                    step += 1;
                    continue;
                };
                chosen[step] = (row, Run { newest: found.previous, floor });
                if step == 0 {
                    self.push(levels, &chosen, time_ns, entry.id, sink);
                } else {
                    step -= 1;
                    chosen[step].1 = found.run;
                }
            }
        }
        self.flush(levels, sink);
    }

    #[inline]
    fn push(
        &mut self,
        levels: &[&Level],
        chosen: &[(usize, Run)],
        time_ns: i64,
        trigger: u64,
        sink: &mut Sink<'_>,
    ) {
        let target = levels[self.target].entries[chosen[self.target].0].id;
        self.outlet.stamp(time_ns, trigger, target);
        self.rows.iter_mut().zip(chosen).for_each(|(rows, (row, _))| rows.push(*row as u32));
        if self.outlet.rows() >= CHUNK_ROWS {
            self.flush(levels, sink);
        }
    }

    fn flush(&mut self, levels: &[&Level], sink: &mut Sink<'_>) {
        for ((step, place), vector) in &mut self.outlet.columns {
            vector.gather(&levels[*step].log.column(*place), &self.rows[*step]);
        }
        self.outlet.flush(sink);
        self.rows.iter_mut().for_each(Vec::clear);
    }
}
