use std::collections::VecDeque;

use super::function::Retention;

/// The answer of `min`, `max`, `first` and the like, followed by the values that will be the answer
/// as older ones leave.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "snapshots", derive(serde::Serialize, serde::Deserialize))]
pub struct Contenders<T>(VecDeque<T>);

impl<T> Default for Contenders<T> {
    fn default() -> Self {
        Contenders(VecDeque::new())
    }
}

impl<T> Contenders<T> {
    #[inline]
    pub fn answer(&self) -> Option<&T> {
        self.0.front()
    }

    /// Drops the values that a new one beats. Gives whether the new one can ever be the answer.
    #[inline]
    pub fn make_way(&mut self, retention: Retention, is_beaten: impl Fn(&T) -> bool) -> bool {
        while self.0.pop_back_if(|older| is_beaten(older)).is_some() {}
        self.0.is_empty() || retention == Retention::Sliding
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        self.0.push_back(value);
    }

    /// Drops the answer if it is the value that leaves.
    #[inline]
    pub fn drop_answer_if(&mut self, is_leaving: impl FnOnce(&T) -> bool) {
        let has_left = self.0.pop_front_if(|answer| is_leaving(answer)).is_some();
        if has_left && self.0.capacity() > 64 && self.0.len() < self.0.capacity() / 8 {
            self.0.shrink_to(2 * self.0.len());
        }
    }
}
