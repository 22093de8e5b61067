use cepbench_sdk::snapshot::{Rc, Reader, Writer};
use cepbench_sdk::{Event, Reorder};

/// One stream's events on their way to the queries that read it.
#[derive(Default)]
pub struct Stream {
    /// How many queries take its events as they arrive, and how many in order.
    pub eager_readers: usize,
    pub ordered_readers: usize,
    /// The events that came in this call.
    pub arrived: Vec<Rc<Event>>,
    /// The events that the watermark reached in this call.
    pub settled: Vec<Rc<Event>>,
    reorder: Reorder,
}

impl Stream {
    pub fn is_read(&self) -> bool {
        self.eager_readers + self.ordered_readers > 0
    }

    /// Sorts `arrived` and fills `settled`, once all of this call's events have come.
    pub fn settle(&mut self, watermark_ns: i64) {
        if self.eager_readers > 0 {
            self.arrived.sort();
        }
        if self.ordered_readers == 0 {
            self.reorder = Reorder::default();
            return;
        }
        for event in &self.arrived {
            self.reorder.add(event.0.clone());
        }
        self.settled.extend(self.reorder.release(watermark_ns).map(Rc));
    }

    pub fn snapshot(&self, state: &mut Writer) {
        state.put(&(&self.arrived, &self.reorder));
    }

    pub fn restore(&mut self, state: &mut Reader<'_>) -> Result<(), String> {
        (self.arrived, self.reorder) = state.take()?;
        Ok(())
    }

    pub fn end_call(&mut self) {
        self.arrived.clear();
        self.settled.clear();
    }
}
