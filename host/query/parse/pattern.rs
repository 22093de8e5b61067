//! Patterns: their steps and their clauses.

use super::cursor::Parser;
use crate::query::error::Fault;
use crate::query::limits;
use crate::query::plan::{AfterMatch, Extent, Keep, Link};
use crate::query::syntax::{Atom, Items, Pattern, Repeat, Shape, Source, Step};

const LINKS: [(&str, Link); 3] =
    [("STRICT", Link::Strict), ("NEXT", Link::Next), ("ANY", Link::Any)];
const KEEPS: [(&str, Keep); 3] = [("ALL", Keep::All), ("FIRST", Keep::First), ("LAST", Keep::Last)];
const AFTER_MATCHES: [(&str, AfterMatch); 4] = [
    ("CONSUME", AfterMatch::Consume),
    ("SKIP", AfterMatch::Skip),
    ("ONCE", AfterMatch::Once),
    ("STOP", AfterMatch::Stop),
];

impl Parser<'_> {
    /// All that follows `PATTERN`.
    pub fn pattern(&mut self, items: Items) -> Result<Pattern, Fault> {
        let (mut atoms, mut steps, mut negated) = (Vec::new(), Vec::new(), Vec::new());
        let last_step = loop {
            let start = self.peek().place;
            if self.take_quietly("NOT") {
                if steps.is_empty() {
                    return start.fault(
                        "a pattern cannot begin with NOT; put the event that starts the wait first",
                    );
                }
                negated.push(self.single_atom(&mut atoms, "under NOT")?);
            } else {
                let link = self.step_link()?;
                let shape = self.shape(&mut atoms)?;
                if matches!(shape, Shape::Repeat(_, Repeat { min: 0, .. })) {
                    let remedy = "give it a quantifier of at least 1";
                    if steps.is_empty() {
                        return self
                            .since(start)
                            .fault(format!("the first step cannot be optional; {remedy}"));
                    }
                    if !negated.is_empty() {
                        return self
                            .since(start)
                            .fault(format!("the step after a NOT cannot be optional; {remedy}"));
                    }
                }
                steps.push(Step { link, guards: std::mem::take(&mut negated), shape });
            }
            if !self.take("->") {
                break self.since(start);
            }
        };

        let partition_by = self.keys_after("PARTITION BY", |parser| parser.name("a field"))?;
        let within = if self.take("WITHIN") { Some(self.within()?) } else { None };
        let using = self.option("USING", &LINKS)?.unwrap_or(Link::Next);
        let keep = self.option("KEEP", &KEEPS)?.unwrap_or(Keep::All);
        let after_match = self.option("AFTER MATCH", &AFTER_MATCHES)?;
        let target = if self.take("TARGET") { Some(self.name("an alias")?) } else { None };
        let filter = self.clause("WHERE")?;
        // A clause out of order is a better explanation than a clause that seems to be missing.
        self.end()?;
        if !negated.is_empty() && !matches!(within, Some(Extent::DurationNs(_))) {
            return last_step.fault("a NOT at the end needs a deadline; add `WITHIN duration`");
        }
        if !negated.is_empty() && after_match.is_some() {
            return last_step
                .fault("a NOT at the end cannot be combined with AFTER MATCH; remove one");
        }
        let absent = negated;
        Ok(Pattern {
            items,
            atoms,
            steps,
            absent,
            partition_by,
            within,
            using,
            keep,
            after_match,
            target,
            filter,
        })
    }

    fn option<T: Copy>(
        &mut self,
        clause: &'static str,
        choices: &[(&'static str, T)],
    ) -> Result<Option<T>, Fault> {
        if !self.take(clause) {
            return Ok(None);
        }
        match self.choice(choices) {
            Some(choice) => Ok(Some(choice)),
            None => self.unexpected(),
        }
    }

    /// The link before a step, as opposed to a stream with such a name.
    fn step_link(&mut self) -> Result<Option<Link>, Fault> {
        let is_stream = self.ahead(1).is_name()
            && (!self.ahead(2).is_name()
                || self.ahead(2).is_connective() && self.ahead(3).is_operand());
        let link = if is_stream { None } else { self.choice(&LINKS) };
        if self.peek().is("NOT") {
            return self
                .peek()
                .place
                .fault("NOT takes no link; put the link before the step that it guards");
        }
        Ok(link)
    }

    fn shape(&mut self, atoms: &mut Vec<Atom>) -> Result<Shape, Fault> {
        let start = self.peek().place;
        if !self.take_quietly("(") {
            let source = self.atom_source()?;
            let repeat = self.repeat()?.unwrap_or(Repeat { min: 1, max: Some(1), link: None });
            return Ok(Shape::Repeat(self.finish_atom(source, atoms)?, repeat));
        }
        let mut group = vec![self.single_atom(atoms, "in a group")?];
        let Some(word) = self.choice(&[("AND", "AND"), ("OR", "OR")]) else {
            return self.unexpected();
        };
        group.push(self.single_atom(atoms, "in a group")?);
        while self.take(word) {
            group.push(self.single_atom(atoms, "in a group")?);
        }
        self.expect(")")?;
        if group.len() > limits::GROUP_ATOMS {
            return start
                .fault(format!("a group holds at most {} atoms; split it", limits::GROUP_ATOMS));
        }
        Ok(if word == "AND" { Shape::AllOf(group) } else { Shape::OneOf(group) })
    }

    fn single_atom(&mut self, atoms: &mut Vec<Atom>, position: &str) -> Result<u32, Fault> {
        let source = self.atom_source()?;
        let start = self.peek().place;
        if self.repeat()?.is_some() {
            return self
                .since(start)
                .fault(format!("an atom {position} takes no quantifier; remove it"));
        }
        self.finish_atom(source, atoms)
    }

    fn atom_source(&mut self) -> Result<Source, Fault> {
        let stream = self.stream_name()?;
        Ok(Source { stream, alias: self.name("an alias after the stream, as in `Trade t`")? })
    }

    /// Reads the atom's condition, if it has one, and gives its number.
    fn finish_atom(&mut self, source: Source, atoms: &mut Vec<Atom>) -> Result<u32, Fault> {
        if atoms.len() == limits::ATOMS {
            let message =
                format!("a pattern holds at most {} atoms; use a quantifier", limits::ATOMS);
            return source.stream.place.fault(message);
        }
        let condition = self.clause("[")?;
        if condition.is_some() {
            self.expect("]")?;
        }
        atoms.push(Atom { source, condition });
        Ok(atoms.len() as u32 - 1)
    }

    fn repeat(&mut self) -> Result<Option<Repeat>, Fault> {
        let Some((min, max)) = self.quantifier()? else { return Ok(None) };
        Ok(Some(Repeat { min, max, link: self.choice(&LINKS) }))
    }

    /// The least and the most repeats, if a quantifier is next.
    pub fn quantifier(&mut self) -> Result<Option<(u32, Option<u32>)>, Fault> {
        for (symbol, bounds) in [("+", (1, None)), ("*", (0, None)), ("?", (0, Some(1)))] {
            if self.take_quietly(symbol) {
                return Ok(Some(bounds));
            }
        }
        if !self.take_quietly("{") {
            return Ok(None);
        }
        let is_exact = self.ahead(1).is("}");
        let min = if self.peek().is(",") { 0 } else { self.count(is_exact.into())? };
        let max = if !self.take(",") {
            Some(min)
        } else if self.peek().is("}") {
            None
        } else {
            Some(self.count(min.max(1))?)
        };
        self.expect("}")?;
        Ok(Some((min, max)))
    }
}
