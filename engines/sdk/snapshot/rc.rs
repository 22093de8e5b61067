use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Deref;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The standard `Rc`, except that a snapshot holds a shared value once, and it is shared again
/// after `restore`. Serde alone would make a copy for each owner.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rc<T: ?Sized>(pub std::rc::Rc<T>);

#[derive(Serialize, Deserialize)]
enum Stored<T> {
    /// It has one owner, and so needs no number.
    Alone(T),
    /// It gets the next number, after any shared values within it.
    First(T),
    Again(usize),
}

/// A shared value's number, and a hold on it, so that no other value can take its address.
type Numbered = (usize, Box<dyn Any>);

thread_local! {
    /// The shared values that have been written, by their addresses.
    static WRITTEN: RefCell<HashMap<*const (), Numbered>> = RefCell::default();
    /// The shared values that have been read, by their numbers.
    static READ: RefCell<Vec<Box<dyn Any>>> = RefCell::default();
}

/// Ends a snapshot.
pub(super) fn forget_all() {
    WRITTEN.take();
    READ.take();
}

impl<T> Rc<T> {
    #[inline]
    pub fn new(value: T) -> Rc<T> {
        Rc(std::rc::Rc::new(value))
    }
}

impl<T: ?Sized> Clone for Rc<T> {
    #[inline]
    fn clone(&self) -> Rc<T> {
        Rc(self.0.clone())
    }
}

impl<T: ?Sized> Deref for Rc<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> AsRef<T> for Rc<T> {
    #[inline]
    fn as_ref(&self) -> &T {
        &self.0
    }
}

impl<T> FromIterator<T> for Rc<[T]> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Rc<[T]> {
        Rc(items.into_iter().collect())
    }
}

impl<T: Serialize + ?Sized + 'static> Serialize for Rc<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if std::rc::Rc::strong_count(&self.0) == 1 {
            return Stored::Alone(&**self).serialize(serializer);
        }
        let address = std::rc::Rc::as_ptr(&self.0).cast::<()>();
        if let Some(number) = WRITTEN.with_borrow(|all| all.get(&address).map(|it| it.0)) {
            return Stored::<&T>::Again(number).serialize(serializer);
        }
        let done = Stored::First(&**self).serialize(serializer)?;
        WRITTEN.with_borrow_mut(|all| all.insert(address, (all.len(), Box::new(self.clone()))));
        Ok(done)
    }
}

impl<'de, T: ?Sized + 'static> Deserialize<'de> for Rc<T>
where
    Box<T>: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Rc<T>, D::Error> {
        match Stored::<Box<T>>::deserialize(deserializer)? {
            Stored::Alone(value) => Ok(Rc(value.into())),
            Stored::First(value) => {
                let shared: Rc<T> = Rc(value.into());
                READ.with_borrow_mut(|all| all.push(Box::new(shared.clone())));
                Ok(shared)
            }
            Stored::Again(number) => READ
                .with_borrow(|all| all.get(number)?.downcast_ref::<Rc<T>>().cloned())
                .ok_or_else(|| D::Error::custom("a shared value is missing")),
        }
    }
}
