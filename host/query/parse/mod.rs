//! A recursive-descent parser from text to [`syntax`](super::syntax).

mod cursor;
mod expression;
mod habits;
mod pattern;

use super::error::{Fault, Place};
use super::limits;
use super::plan::{Extent, Pairing, Span};
use super::syntax::{Item, Items, Join, Query, Select, Source, Top, Window};
use cursor::Parser;

pub(super) fn parse(text: &str) -> Result<Query, Fault> {
    if text.len() > limits::TEXT_BYTES {
        let most_mib = limits::TEXT_BYTES >> 20;
        return Place::default().fault(format!("the text is over {most_mib} MiB; split the query"));
    }
    let mut parser = Parser::new(text)?;
    let query = parser.query()?;
    parser.end()?;
    Ok(query)
}

impl Parser<'_> {
    fn query(&mut self) -> Result<Query, Fault> {
        let items = self.select_list()?;
        if self.take("PATTERN") {
            return Ok(Query::Pattern(Box::new(self.pattern(items)?)));
        }
        let source = self.source()?;
        if self.take("JOIN") {
            let right = self.source()?;
            let on = self.clause("ON")?;
            self.expect("WITHIN")?;
            let pairing = Pairing::Within(self.within()?);
            let filter = self.clause("WHERE")?;
            let join = Join { items, left: source, right, on, pairing, filter };
            return Ok(Query::Join(Box::new(join)));
        }
        if self.take("LOOKUP") {
            let right = self.source()?;
            self.expect("ON")?;
            let on = Some(self.expression()?);
            let filter = self.clause("WHERE")?;
            let join = Join { items, left: source, right, on, pairing: Pairing::Lookup, filter };
            return Ok(Query::Join(Box::new(join)));
        }
        let select = Select { items, source, filter: self.clause("WHERE")? };
        if self.take("WINDOW") {
            return Ok(Query::Window(Box::new(self.window(select)?)));
        }
        let mut branches = vec![select];
        while self.take("UNION ALL") {
            let items = self.select_list()?;
            branches.push(Select { items, source: self.source()?, filter: self.clause("WHERE")? });
        }
        Ok(Query::Select(branches))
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
        let (next, after) = (self.peek(), self.ahead(1));
        // An alias is never followed by an operand, so such a word is a slip for a keyword.
        let is_alias = next.is_name() && !next.is_connective() && !after.is_operand();
        let is_outer = ["LEFT", "RIGHT", "FULL", "OUTER"].iter().any(|word| next.is(word));
        // Taken for an alias, the word would silently turn an outer join into an inner one.
        if is_outer && after.is("JOIN") {
            return next
                .place
                .fault("there are no outer joins; if this is an alias, put AS before it");
        }
        let has_alias = self.take_quietly("AS") || is_alias;
        let alias = if has_alias { self.name("an alias")? } else { stream.clone() };
        Ok(Source { stream, alias })
    }

    fn window(&mut self, select: Select) -> Result<Window, Fault> {
        let span = self.span()?;
        let group_by =
            if self.take("GROUP BY") { self.keys(Self::expression)? } else { Vec::new() };
        let having = self.clause("HAVING")?;
        let start = self.peek().place;
        let mut top = None;
        if self.take("ORDER BY") {
            if !matches!(span, Span::Tumbling(Extent::DurationNs(_)) | Span::Hopping { .. }) {
                return self.since(start).fault(
                    "ORDER BY ranks the groups of one window, so it needs \
                     `TUMBLING duration` or HOPPING",
                );
            }
            let order_by = self.expression()?;
            let descending = !self.take("ASC") && self.take("DESC");
            self.expect("LIMIT")?;
            top = Some(Top { order_by, descending, limit: self.count(1)?.into() });
        }
        Ok(Window { select, span, group_by, having, top })
    }

    fn span(&mut self) -> Result<Span, Fault> {
        let start = self.peek().place;
        if self.take("TUMBLING") {
            Ok(Span::Tumbling(self.extent()?))
        } else if self.take("SLIDING") {
            Ok(Span::Sliding(self.extent()?))
        } else if self.take("HOPPING") {
            let length_ns = self.positive_duration_ns()?;
            self.expect("EVERY")?;
            let every_ns = self.positive_duration_ns()?;
            if length_ns / every_ns > limits::OVERLAPPING_WINDOWS {
                return self.since(start).fault(format!(
                    "each event would be in more than {} windows; hop by a longer duration",
                    limits::OVERLAPPING_WINDOWS
                ));
            }
            Ok(Span::Hopping { length_ns, every_ns })
        } else if self.take("SESSION") {
            Ok(Span::Session { gap_ns: self.positive_duration_ns()? })
        } else {
            self.unexpected()
        }
    }

    fn extent(&mut self) -> Result<Extent, Fault> {
        if !self.ahead(1).is("EVENTS") {
            return Ok(Extent::DurationNs(self.positive_duration_ns()?));
        }
        let events = self.count(1)?;
        self.advance();
        Ok(Extent::Events(events.into()))
    }

    /// The extent after `WITHIN`, which may be inclusive.
    fn within(&mut self) -> Result<Extent, Fault> {
        if self.ahead(1).is("EVENTS") {
            return self.extent();
        }
        let start = self.peek().place;
        let written_ns = self.duration_ns()?;
        match written_ns.checked_add(self.take("INCLUSIVE").into()) {
            Some(0) => start.fault("nothing is within 0; add INCLUSIVE to mean equal times"),
            Some(ns) => Ok(Extent::DurationNs(ns)),
            None => start.fault("this is too long; a duration is at most 106751d"),
        }
    }

    fn positive_duration_ns(&mut self) -> Result<i64, Fault> {
        let start = self.peek().place;
        match self.duration_ns()? {
            0 => start.fault("a window's duration must be above 0"),
            ns => Ok(ns),
        }
    }

    fn keys<T>(&mut self, key: fn(&mut Self) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        let start = self.peek().place;
        let keys = self.list(key)?;
        if keys.len() > limits::KEYS {
            return start.fault(format!(
                "{} keys are too many; the most is {}",
                keys.len(),
                limits::KEYS
            ));
        }
        Ok(keys)
    }
}
