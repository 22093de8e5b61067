//! The start of every query, and the rest of selects, joins and lookups.

use super::cursor::Parser;
use crate::query::error::Fault;
use crate::query::plan::{Extent, Outer, Pairing};
use crate::query::syntax::{Item, Items, Join, Name, Query, Select, Source, Throttle};

const OUTER_SIDES: [(&str, Outer); 3] =
    [("LEFT", Outer::Left), ("RIGHT", Outer::Right), ("FULL", Outer::Full)];

impl Parser<'_> {
    pub fn query(&mut self) -> Result<Query, Fault> {
        let items = self.select_list()?;
        if self.take("PATTERN") {
            return Ok(Query::Pattern(Box::new(self.pattern(items)?)));
        }
        let source = self.source()?;
        if self.take("MATCH_RECOGNIZE") {
            return Ok(Query::RowPattern(Box::new(self.row_pattern(items, source)?)));
        }
        let outer = self.outer_side()?;
        if self.take("JOIN") || self.take_quietly("INNER JOIN") {
            return Ok(Query::Join(Box::new(self.join(items, source, outer)?)));
        }
        if self.take("LOOKUP") {
            return Ok(Query::Join(Box::new(self.lookup(items, source, outer)?)));
        }
        let select = self.select(items, source)?;
        if select.throttle.is_none() && self.take("WINDOW") {
            return Ok(Query::Window(Box::new(self.window(select)?)));
        }
        let mut branches = vec![select];
        while self.take("UNION ALL") {
            let (items, source) = (self.select_list()?, self.source()?);
            branches.push(self.select(items, source)?);
        }
        Ok(Query::Select(branches))
    }

    fn select(&mut self, items: Items, source: Source) -> Result<Select, Fault> {
        let filter = self.clause("WHERE")?;
        let mut throttle = None;
        if self.take("THROTTLE") {
            let duration_ns = self.positive_duration_ns()?;
            throttle = Some(Throttle { duration_ns, by: self.keys_after("BY", Self::expression)? });
        }
        Ok(Select { items, source, filter, throttle })
    }

    /// `LEFT [OUTER]` or the like, which leaves `JOIN` or `LOOKUP` next.
    fn outer_side(&mut self) -> Result<Option<Outer>, Fault> {
        let start = self.peek().place;
        if self.peek().is("OUTER") {
            return start.fault("say which side is the outer one: write LEFT, RIGHT or FULL first");
        }
        let Some(&(_, side)) = OUTER_SIDES.iter().find(|(word, _)| self.take_quietly(word)) else {
            return Ok(None);
        };
        self.take_quietly("OUTER");
        if self.peek().is("LOOKUP") && side != Outer::Left {
            return start.fault("only left events complete a lookup; write LEFT LOOKUP");
        }
        if !self.peek().is("JOIN") && !self.peek().is("LOOKUP") {
            return self.wanted("JOIN or LOOKUP");
        }
        Ok(Some(side))
    }

    fn join(&mut self, items: Items, left: Source, outer: Option<Outer>) -> Result<Join, Fault> {
        let right = self.source()?;
        let on = self.clause("ON")?;
        self.expect("WITHIN")?;
        let start = self.peek().place;
        let extent = self.within()?;
        if outer.is_some() && matches!(extent, Extent::Events(_)) {
            return self
                .since(start)
                .fault("an outer join waits for a partner by the clock; write `WITHIN duration`");
        }
        let filter = self.clause("WHERE")?;
        Ok(Join { items, left, right, outer, on, pairing: Pairing::Within(extent), filter })
    }

    fn lookup(&mut self, items: Items, left: Source, outer: Option<Outer>) -> Result<Join, Fault> {
        let right = self.source()?;
        self.expect("ON")?;
        let on = Some(self.expression()?);
        let filter = self.clause("WHERE")?;
        Ok(Join { items, left, right, outer, on, pairing: Pairing::Lookup, filter })
    }

    /// `SELECT items FROM`.
    fn select_list(&mut self) -> Result<Items, Fault> {
        self.expect("SELECT")?;
        let start = self.peek().place;
        let list = if self.take("*") { None } else { Some(self.list(Self::item)?) };
        let place = self.since(start);
        self.expect("FROM")?;
        Ok(Items { list, place })
    }

    fn item(&mut self) -> Result<Item, Fault> {
        let expr = self.expression()?;
        let name = if self.take("AS") { Some(self.name("a column name")?) } else { None };
        Ok(Item { expr, name })
    }

    fn source(&mut self) -> Result<Source, Fault> {
        let stream = self.stream_name()?;
        self.aliased(stream)
    }

    /// A stream, under the alias that is next if there is one.
    pub fn aliased(&mut self, stream: Name) -> Result<Source, Fault> {
        let has_alias = self.take_quietly("AS") || self.at_bare_alias(&stream);
        let alias = if has_alias { self.name("an alias")? } else { stream.clone() };
        Ok(Source { stream, alias })
    }

    /// Whether the next word is an alias of this stream, and not a keyword.
    fn at_bare_alias(&self, stream: &Name) -> bool {
        let (word, after) = (self.peek(), self.ahead(1));
        let is_among = |words: &[&str]| words.iter().any(|each| word.is(each));
        if !word.is_name() || word.is_connective() || after.is("(") {
            return false;
        }
        let begins_join = after.is("JOIN") || after.is("OUTER");
        if begins_join && is_among(&["LEFT", "RIGHT", "FULL", "OUTER"]) {
            return false;
        }
        if after.is("JOIN") && word.is("INNER") {
            return self.reads_by_alias(word.text);
        }
        if after.is("LOOKUP") && is_among(&["LEFT", "RIGHT", "FULL"]) {
            // `A left LOOKUP B right` names its sides. The way that the query reads the side tells
            // that from a keyword. Failing that, a keyword is written in the case of the next one.
            let is_capital = |text: &str| text.starts_with(char::is_uppercase);
            let is_in_other_case = is_capital(word.text) != is_capital(after.text);
            return self.reads_by_alias(word.text)
                || !self.reads_by_alias(&stream.text) && (is_in_other_case || !word.is("LEFT"));
        }
        // An alias is never followed by an operand, so such a word is a keyword or a slip for one.
        after.can_follow_operand()
    }
}
