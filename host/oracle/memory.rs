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

    /// A charge of nothing yet.
    pub fn open_charge(&self) -> Charge {
        Charge { account: self.clone(), bytes: 0 }
    }

    pub fn charge(&self, bytes: usize) -> Result<Charge, Exhausted> {
        let mut charge = self.open_charge();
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
        self.set(self.bytes + bytes)
    }

    pub fn set(&mut self, bytes: usize) -> Result<(), Exhausted> {
        let balance = &self.account.0;
        let before = std::mem::replace(&mut self.bytes, bytes);
        balance.bytes.update(|held| held - before + bytes);
        balance.peak_bytes.update(|peak| peak.max(balance.bytes.get()));
        balance.total_bytes.update(|held| held - before + bytes);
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

/// What the allocator adds to each block.
pub const ALLOCATION_BYTES: usize = 16;

/// The bytes of a list of values, with their strings.
pub fn heap_bytes(values: &[Value]) -> usize {
    ALLOCATION_BYTES + size_of_val(values) + values.iter().map(string_bytes).sum::<usize>()
}

/// The bytes that a value points to.
pub fn string_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => ALLOCATION_BYTES + 2 * size_of::<usize>() + text.len(),
        _ => 0,
    }
}
