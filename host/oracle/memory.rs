//! An estimate of the oracle's state, so that it can give up before the machine does.

use std::cell::Cell;
use std::rc::Rc;

use crate::model::Value;

/// The accounts together have passed their bound.
#[derive(Debug)]
pub struct Exhausted;

/// The bytes held by one owner. Siblings share one bound.
#[derive(Clone)]
pub struct Account(Rc<Balance>);

struct Balance {
    bytes: Cell<usize>,
    peak_bytes: Cell<usize>,
    total_bytes: Rc<Cell<usize>>,
    most_bytes: usize,
}

/// Bytes that count against an account until this is dropped.
pub struct Charge {
    account: Account,
    bytes: usize,
}

impl Account {
    pub fn new(most_bytes: usize) -> Account {
        Account::sharing(Rc::default(), most_bytes)
    }

    pub fn sibling(&self) -> Account {
        Account::sharing(self.0.total_bytes.clone(), self.0.most_bytes)
    }

    fn sharing(total_bytes: Rc<Cell<usize>>, most_bytes: usize) -> Account {
        Account(Rc::new(Balance {
            bytes: Cell::new(0),
            peak_bytes: Cell::new(0),
            total_bytes,
            most_bytes,
        }))
    }

    pub fn peak_bytes(&self) -> usize {
        self.0.peak_bytes.get()
    }

    pub fn most_bytes(&self) -> usize {
        self.0.most_bytes
    }

    pub fn charge(&self, bytes: usize) -> Result<Charge, Exhausted> {
        let mut charge = Charge { account: self.clone(), bytes: 0 };
        charge.grow(bytes)?;
        Ok(charge)
    }

    /// Charges for a `T` in a collection, which may be half empty, and for values on the heap.
    pub fn charge_for<T>(&self, values: &[Value]) -> Result<Charge, Exhausted> {
        self.charge(2 * size_of::<T>() + heap_bytes(values))
    }
}

impl Charge {
    pub fn grow(&mut self, bytes: usize) -> Result<(), Exhausted> {
        let balance = &self.account.0;
        self.bytes += bytes;
        balance.bytes.update(|held| held + bytes);
        balance.peak_bytes.update(|peak| peak.max(balance.bytes.get()));
        balance.total_bytes.update(|held| held + bytes);
        if balance.total_bytes.get() > balance.most_bytes { Err(Exhausted) } else { Ok(()) }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let balance = &self.account.0;
        balance.bytes.update(|held| held - self.bytes);
        balance.total_bytes.update(|held| held - self.bytes);
    }
}

pub fn heap_bytes(values: &[Value]) -> usize {
    const ALLOCATION_BYTES: usize = 32;
    let text_bytes = |value: &Value| match value {
        Value::String(text) => ALLOCATION_BYTES + text.len(),
        _ => 0,
    };
    size_of_val(values) + values.iter().map(text_bytes).sum::<usize>()
}
