//! Windows, and the extents that other clauses share with them.

use super::cursor::Parser;
use crate::query::error::Fault;
use crate::query::limits;
use crate::query::plan::{Extent, Span};
use crate::query::syntax::{Select, SortKey, Top, Window};

impl Parser<'_> {
    /// All that follows `WINDOW`.
    pub fn window(&mut self, select: Select) -> Result<Window, Fault> {
        let span = self.span()?;
        let group_by = self.keys_after("GROUP BY", Self::expression)?;
        let having = self.clause("HAVING")?;
        let start = self.peek().place;
        let mut top = None;
        if self.take("ORDER BY") {
            if span.hops_ns().is_none() {
                return self.since(start).fault(
                    "ORDER BY ranks within one span of time, so it needs \
                     `TUMBLING duration` or HOPPING",
                );
            }
            top = Some(self.top()?);
        }
        Ok(Window { select, span, group_by, having, top })
    }

    /// All that follows `ORDER BY`.
    fn top(&mut self) -> Result<Top, Fault> {
        let order_by = self.keys(Self::sort_key)?;
        self.expect("LIMIT")?;
        let limit = self.count(1)?.into();
        let with_ties = self.take("WITH TIES");
        Ok(Top { order_by, limit, with_ties, by: self.keys_after("BY", Self::expression)? })
    }

    fn sort_key(&mut self) -> Result<SortKey, Fault> {
        let expr = self.expression()?;
        Ok(SortKey { expr, descending: !self.take("ASC") && self.take("DESC") })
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
        } else if self.take("RUNNING") {
            Ok(Span::Running)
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
    pub fn within(&mut self) -> Result<Extent, Fault> {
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

    pub fn positive_duration_ns(&mut self) -> Result<i64, Fault> {
        let start = self.peek().place;
        match self.duration_ns()? {
            0 => start.fault("this duration must be above 0"),
            ns => Ok(ns),
        }
    }
}
