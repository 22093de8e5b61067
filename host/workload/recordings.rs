//! Lets scenarios that differ only in their queries or batches share one reading of their events.

use std::collections::HashMap;

use anyhow::Result;

use super::{Definition, Input, Workload};
use crate::events::Recording;
use crate::format::Cut;

/// Generated events beyond these bounds are not kept on disk, but made again when needed.
const MOST_GENERATED_BYTES: u64 = 4 << 30;
const MOST_GENERATED_TAPES: usize = 100;

/// Events from files are always kept, since a file may change or be a pipe.
#[derive(Default)]
pub struct Recordings {
    by_key: HashMap<String, Recording>,
    generated_bytes: u64,
    generated_tapes: usize,
    /// The last one that was beyond the bounds.
    latest: Option<(String, Recording)>,
}

impl Recordings {
    /// The input of a workload that was loaded with this cut. It is read unless an earlier workload
    /// had the same events.
    ///
    /// # Errors
    /// If one of its files is bad.
    pub fn input(
        &mut self,
        definition: &Definition,
        workload: &mut Workload,
        cut: Cut,
    ) -> Result<Input> {
        let key = workload.events_key();
        match self.get(&key) {
            Some(known) => workload.recording = known.clone().into(),
            None => {
                self.latest = None;
                self.keep(key, workload)?;
            }
        }
        Input::of_workload(definition, workload, cut)
    }

    pub fn has_events_of(&self, workload: &Workload) -> bool {
        self.get(&workload.events_key()).is_some()
    }

    fn get(&self, key: &str) -> Option<&Recording> {
        match &self.latest {
            Some((latest_key, recording)) if latest_key == key => Some(recording),
            _ => self.by_key.get(key),
        }
    }

    fn keep(&mut self, key: String, workload: &Workload) -> Result<()> {
        let recording = workload.recording()?.clone();
        if workload.files().is_empty() {
            let bytes = self.generated_bytes + recording.tape.bytes;
            if bytes > MOST_GENERATED_BYTES || self.generated_tapes == MOST_GENERATED_TAPES {
                self.latest = Some((key, recording));
                return Ok(());
            }
            self.generated_bytes = bytes;
            self.generated_tapes += 1;
        }
        self.by_key.insert(key, recording);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_that_reaches_the_events_makes_them_anew() {
        let text = "params = { least = 0, most = 9, late = '0s' }\nmax_delay = '{{ late }}'\n\
                    stream.A = { v = 'int' }\n\
                    [[query]]\ntext = 'SELECT v FROM A WHERE v > {{ least }}'\n\
                    [[source]]\nevents = 50\nfields.v = { uniform = [0, '{{ most }}'] }";
        let mut recordings = Recordings::default();
        for (param, value, tapes) in [
            ("least", "1", 1),
            ("least", "2", 1),
            ("most", "5", 2),
            ("seed", "2", 3),
            ("late", "1s", 4),
        ] {
            let mut definition = Definition::from_text("w", text);
            definition.set.insert(param.into(), value.into());
            let mut workload = Workload::load(&definition).unwrap();
            let shared = recordings.input(&definition, &mut workload, Cut::default()).unwrap();
            let (alone, _) = Input::survey(&definition, Cut::default()).unwrap();
            assert_eq!((shared.survey, recordings.by_key.len()), (alone.survey, tapes));
        }
    }
}
