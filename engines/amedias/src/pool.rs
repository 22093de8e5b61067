//! One stream's primitive profiles. Equal profiles, and equal predicates, are stored once.

use std::collections::HashMap;
use std::rc::Rc;

use cepbench_sdk::queries::Attribute;

use crate::condition::Predicates;
use crate::value_set::ValueSet;

/// A place in [`Pool::profiles`].
pub type ProfileId = u32;

/// A profile's predicate, as places in [`Pool::attributes`] and in that attribute's predicates.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Test {
    pub attribute: u32,
    pub predicate: u32,
}

#[derive(Default)]
pub struct Pool {
    /// Those that some profile tests, in the order first met.
    pub attributes: Vec<Tested>,
    pub profiles: Vec<Profile>,
    /// The subscriptions to all profiles.
    pub clients: i32,
    ids: HashMap<Rc<[Test]>, ProfileId>,
}

pub struct Tested {
    pub attribute: Attribute,
    pub predicates: Vec<Predicate>,
    places: HashMap<Rc<ValueSet>, u32>,
}

pub struct Predicate {
    pub accepted: Rc<ValueSet>,
    pub clients: i32,
}

pub struct Profile {
    pub tests: Rc<[Test]>,
    pub clients: i32,
}

impl Pool {
    pub fn intern(&mut self, predicates: Predicates) -> ProfileId {
        let mut tests: Vec<Test> =
            predicates.into_iter().map(|(attribute, set)| self.test(attribute, set)).collect();
        tests.sort_unstable();
        *self.ids.entry(tests.into()).or_insert_with_key(|tests| {
            self.profiles.push(Profile { tests: tests.clone(), clients: 0 });
            self.profiles.len() as ProfileId - 1
        })
    }

    fn test(&mut self, attribute: Attribute, accepted: ValueSet) -> Test {
        let known = self.attributes.iter().position(|tested| tested.attribute == attribute);
        let place = known.unwrap_or_else(|| {
            let (predicates, places) = Default::default();
            self.attributes.push(Tested { attribute, predicates, places });
            self.attributes.len() - 1
        });
        let Tested { predicates, places, .. } = &mut self.attributes[place];
        let predicate = *places.entry(accepted.into()).or_insert_with_key(|accepted| {
            predicates.push(Predicate { accepted: accepted.clone(), clients: 0 });
            predicates.len() as u32 - 1
        });
        Test { attribute: place as u32, predicate }
    }

    pub fn add_clients(&mut self, id: ProfileId, count: i32) {
        let profile = &mut self.profiles[id as usize];
        profile.clients += count;
        self.clients += count;
        for test in &*profile.tests {
            let tested = &mut self.attributes[test.attribute as usize];
            tested.predicates[test.predicate as usize].clients += count;
        }
    }

    /// The places of the attributes, in the order of the stream's fields and with the time last.
    pub fn natural_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.attributes.len()).collect();
        order.sort_by_key(|&place| match self.attributes[place].attribute {
            Attribute::Field(field) => field,
            Attribute::Time => u32::MAX,
        });
        order
    }
}
