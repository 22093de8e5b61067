//! SQL's `MATCH_RECOGNIZE`.

use super::cursor::Parser;
use crate::query::error::{Fault, Place, shown};
use crate::query::limits;
use crate::query::plan::{Extent, Skip, Term};
use crate::query::syntax::{Expr, Items, Name, RowPattern, Source, Variable};
use crate::text::suggest;

/// `AFTER MATCH SKIP`, which is written before the pattern that numbers its variable.
enum WrittenSkip {
    Plain(Skip),
    ToFirst(Name),
    ToLast(Name),
}

/// What the terms of one pattern share.
#[derive(Default)]
struct Terms {
    variables: Vec<Variable>,
    /// How many there are so far, with each `PERMUTE` written out.
    count: usize,
    open_brackets: usize,
}

impl Parser<'_> {
    /// All that follows `MATCH_RECOGNIZE`.
    pub fn row_pattern(&mut self, items: Items, source: Source) -> Result<RowPattern, Fault> {
        self.expect("(")?;
        let partition_by = self.keys_after("PARTITION BY", |parser| parser.name("a field"))?;
        let order_by = self.row_order()?;
        self.expect("MEASURES")?;
        let measures = self.list(Self::measure)?;
        self.refuse("ALL ROWS", "a match gives one result; measure its rows with aggregates")?;
        self.take("ONE ROW PER MATCH");
        let skip = self.skip()?;

        self.expect("PATTERN")?;
        let (start, mut terms) = (self.peek().place, Terms::default());
        self.expect("(")?;
        let pattern = self.alternatives(&mut terms)?;
        self.expect(")")?;
        if can_be_empty(&pattern) {
            return self
                .since(start)
                .fault("this pattern can match no rows; make one part required, as with `+`");
        }
        let mut variables = terms.variables;
        let skip = match skip {
            WrittenSkip::Plain(skip) => skip,
            WrittenSkip::ToFirst(name) => Skip::ToFirst(number_of(&name, &variables)?),
            WrittenSkip::ToLast(name) => Skip::ToLast(number_of(&name, &variables)?),
        };
        let within_ns = self.row_limit_ns()?;
        self.refuse("SUBSET", "read each variable, or all rows by a bare field name")?;
        self.definitions(&mut variables)?;
        self.expect(")")?;

        let matches = self.aliased(source.stream.clone())?;
        let filter = self.clause("WHERE")?;
        Ok(RowPattern {
            items,
            source,
            partition_by,
            order_by,
            measures,
            variables,
            pattern,
            within_ns,
            skip,
            matches,
            filter,
        })
    }

    /// Fails if this part of SQL is next.
    fn refuse(&mut self, phrase: &str, remedy: &str) -> Result<(), Fault> {
        let start = self.peek().place;
        if self.take_quietly(phrase) {
            return self.since(start).fault(format!("there is no {phrase}; {remedy}"));
        }
        Ok(())
    }

    fn row_order(&mut self) -> Result<Option<Name>, Fault> {
        if !self.take("ORDER BY") {
            return Ok(None);
        }
        let name = self.name("`time`")?;
        self.take_quietly("ASC");
        if self.peek().is("DESC") || self.peek().is(",") {
            return self
                .peek()
                .place
                .fault("rows are always in order of time, and then of arrival; remove this");
        }
        Ok(Some(name))
    }

    fn measure(&mut self) -> Result<(Name, Expr), Fault> {
        let expr = self.expression()?;
        self.expect("AS")?;
        Ok((self.name("a column name")?, expr))
    }

    fn skip(&mut self) -> Result<WrittenSkip, Fault> {
        if !self.take("AFTER MATCH SKIP") || self.take("PAST LAST ROW") {
            return Ok(WrittenSkip::Plain(Skip::PastLastRow));
        }
        if self.take("TO NEXT ROW") {
            return Ok(WrittenSkip::Plain(Skip::ToNextRow));
        }
        self.expect("TO")?;
        // Straight before the pattern, `first` and `last` are the names of variables.
        let is_variable = self.ahead(2).is("(");
        if !is_variable && self.take("FIRST") {
            return Ok(WrittenSkip::ToFirst(self.variable_name()?));
        }
        if !is_variable {
            self.take("LAST");
        }
        Ok(WrittenSkip::ToLast(self.variable_name()?))
    }

    fn row_limit_ns(&mut self) -> Result<Option<i64>, Fault> {
        if !self.take("WITHIN") {
            return Ok(None);
        }
        let start = self.peek().place;
        match self.within()? {
            Extent::DurationNs(ns) => Ok(Some(ns)),
            Extent::Events(_) => self.since(start).fault(
                "a row pattern is WITHIN a duration; to limit its rows, use `{n,m}` or `count(*)`",
            ),
        }
    }

    fn definitions(&mut self, variables: &mut [Variable]) -> Result<(), Fault> {
        let mut has_more = self.take("DEFINE");
        while has_more {
            let name = self.variable_name()?;
            let variable = &mut variables[number_of(&name, variables)? as usize];
            if variable.condition.is_some() {
                let message =
                    format!("{} is defined twice; join the two with AND", shown(&name.text));
                return name.place.fault(message);
            }
            self.expect("AS")?;
            variable.condition = Some(self.expression()?);
            has_more = self.take(",");
        }
        Ok(())
    }

    /// Any keyword serves here, since one variable is followed by the next.
    fn variable_name(&mut self) -> Result<Name, Fault> {
        if self.peek().is_name() { self.any_name() } else { self.wanted("a variable") }
    }

    fn alternatives(&mut self, terms: &mut Terms) -> Result<Term, Fault> {
        let mut options = vec![self.sequence(terms)?];
        while self.take("|") {
            options.push(self.sequence(terms)?);
        }
        terms.join(options, Term::Alternatives, self.peek().place)
    }

    fn sequence(&mut self, terms: &mut Terms) -> Result<Term, Fault> {
        let mut parts = vec![self.quantified(terms)?];
        while self.peek().is_name() || self.peek().is("(") || self.at_exclusion() {
            parts.push(self.quantified(terms)?);
        }
        terms.join(parts, Term::Sequence, self.peek().place)
    }

    fn at_exclusion(&self) -> bool {
        self.peek().is("{") && self.ahead(1).is("-")
    }

    fn quantified(&mut self, terms: &mut Terms) -> Result<Term, Fault> {
        let start = self.peek().place;
        let term = self.primary(terms)?;
        if self.at_exclusion() {
            return Ok(term);
        }
        let Some((min, max)) = self.quantifier()? else { return Ok(term) };
        let greedy = !self.take_quietly("?");
        if can_be_empty(&term) {
            return self.since(start).fault(
                "this group can match no rows, so it takes no quantifier; make one part required",
            );
        }
        terms.add(1, start)?;
        Ok(Term::Repeat { term: Box::new(term), min, max, greedy })
    }

    fn primary(&mut self, terms: &mut Terms) -> Result<Term, Fault> {
        let start = self.peek().place;
        if self.at_exclusion() {
            return start.fault(
                "there is no exclusion, since a match gives one result; use plain brackets",
            );
        }
        let is_permutation = self.take_quietly("PERMUTE (");
        if !is_permutation && !self.take_quietly("(") {
            let name = self.variable_name()?;
            return terms.variable(name);
        }
        terms.open_brackets += 1;
        if terms.open_brackets > limits::ROW_PATTERN_DEPTH {
            let most = limits::ROW_PATTERN_DEPTH;
            return start.fault(format!("the pattern is nested more than {most} deep; flatten it"));
        }
        let count_before = terms.count;
        let mut parts = vec![self.alternatives(terms)?];
        while is_permutation && self.take(",") {
            parts.push(self.alternatives(terms)?);
        }
        self.expect(")")?;
        terms.open_brackets -= 1;
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        // Each order is a sequence with a copy of every part.
        let order_count = (1..=parts.len()).fold(1, usize::saturating_mul);
        let order_size = 1 + terms.count - count_before;
        terms.count = count_before + 1;
        terms.add(order_count.saturating_mul(order_size), self.since(start))?;
        Ok(Term::Alternatives(orders(&parts).into_iter().map(Term::Sequence).collect()))
    }
}

impl Terms {
    fn add(&mut self, count: usize, place: Place) -> Result<(), Fault> {
        self.count = self.count.saturating_add(count);
        if self.count > limits::ROW_TERMS {
            return place.fault(format!(
                "the pattern has over {} terms, counting each order of a PERMUTE; shorten it",
                limits::ROW_TERMS
            ));
        }
        Ok(())
    }

    /// One term for one or more.
    fn join(
        &mut self,
        mut parts: Vec<Term>,
        joined: fn(Vec<Term>) -> Term,
        place: Place,
    ) -> Result<Term, Fault> {
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        self.add(1, place)?;
        Ok(joined(parts))
    }

    fn variable(&mut self, name: Name) -> Result<Term, Fault> {
        self.add(1, name.place)?;
        if let Some(number) = self.variables.iter().position(|known| known.name == name.text) {
            return Ok(Term::Variable(number as u32));
        }
        if self.variables.len() == limits::ATOMS {
            let most = limits::ATOMS;
            return name.place.fault(format!("a pattern has at most {most} variables; reuse some"));
        }
        self.variables.push(Variable { name: name.text, condition: None });
        Ok(Term::Variable(self.variables.len() as u32 - 1))
    }
}

fn number_of(name: &Name, variables: &[Variable]) -> Result<u32, Fault> {
    let names = || variables.iter().map(|variable| &*variable.name);
    match names().position(|known| known == name.text) {
        Some(number) => Ok(number as u32),
        None => {
            let remedy = suggest(&name.text, names());
            name.place.fault(format!("{} is not in the PATTERN; {remedy}", shown(&name.text)))
        }
    }
}

fn can_be_empty(term: &Term) -> bool {
    match term {
        Term::Variable(_) => false,
        Term::Sequence(parts) => parts.iter().all(can_be_empty),
        Term::Alternatives(options) => options.iter().any(can_be_empty),
        Term::Repeat { min, .. } => *min == 0,
    }
}

/// Every order of the parts, in lexicographic order of their places.
fn orders(parts: &[Term]) -> Vec<Vec<Term>> {
    if parts.is_empty() {
        return vec![Vec::new()];
    }
    let mut all = Vec::new();
    for place in 0..parts.len() {
        let mut others = parts.to_vec();
        let first = others.remove(place);
        for mut order in orders(&others) {
            order.insert(0, first.clone());
            all.push(order);
        }
    }
    all
}
