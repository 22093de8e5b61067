use super::pairs::Pairs;
use crate::archive::Archive;
use crate::feeds::Inputs;
use crate::sink::Sink;

/// Finds the pairs that a call's events complete, and keeps in the logs what later ones need.
pub trait Matcher {
    fn run(&mut self, inputs: &Inputs<'_>, pairs: &mut Pairs, sink: &mut Sink<'_>);

    fn archive(&mut self, archive: &mut Archive<'_, '_>);
}
