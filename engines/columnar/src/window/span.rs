use cepbench_sdk::queries::{self, Extent};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Span {
    /// Each event completes a window of its own.
    Trailing(Reach),
    /// A window closes after its events.
    Closing(Closure),
}

/// How far back from an event its window reaches.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    DurationNs(i64),
    Events(u64),
    All,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closure {
    Count { size: u64 },
    Hopping { length_ns: i64, every_ns: i64 },
    Session { gap_ns: i64 },
}

impl From<queries::Span> for Span {
    fn from(span: queries::Span) -> Span {
        use queries::Span::{Hopping, Running, Session, Sliding, Tumbling};
        let hopping = |length_ns, every_ns| Span::Closing(Closure::Hopping { length_ns, every_ns });
        match span {
            Sliding(Extent::Duration(ns)) => Span::Trailing(Reach::DurationNs(ns)),
            Sliding(Extent::Events(count)) => Span::Trailing(Reach::Events(count)),
            Running => Span::Trailing(Reach::All),
            Tumbling(Extent::Events(size)) => Span::Closing(Closure::Count { size }),
            Tumbling(Extent::Duration(ns)) => hopping(ns, ns),
            Hopping(hop) => hopping(hop.length, hop.every),
            Session(gap_ns) => Span::Closing(Closure::Session { gap_ns }),
        }
    }
}

/// How events leave a group.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaving {
    Never,
    /// All at once, after the group's one window.
    Together,
    /// Those of one hop at a time.
    ByPane,
    OneByOne,
}

impl Leaving {
    /// Whether some of a group's events leave while others stay.
    pub fn slides(self) -> bool {
        matches!(self, Leaving::ByPane | Leaving::OneByOne)
    }
}

impl Span {
    pub fn leaving(self) -> Leaving {
        match self {
            Span::Trailing(Reach::All) => Leaving::Never,
            Span::Trailing(_) => Leaving::OneByOne,
            Span::Closing(Closure::Hopping { length_ns, every_ns }) if every_ns < length_ns => {
                Leaving::ByPane
            }
            Span::Closing(_) => Leaving::Together,
        }
    }
}
