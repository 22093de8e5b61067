//! Probes: queries that try one feature with as little else as can be.

use toml::{Table, toml};

use super::case::Case;
use super::dice::Dice;
use super::feature::{Examples, Feature, Fill, Kind};

const WORKLOAD: &str = r#"
stream.A = { n = "int", k = "string", v = "int", x = "float", s = "string", date = "int" }
stream.B = { n = "int", k = "string", v = "int" }
source = [{ stream_column = "type", time = "ts", time_unit = "ms", csv = "type,ts,n,k,v,x,s,date" }]
query = []
"#;
const EVENTS: i64 = 120;
/// These are filled like holes, but are keys of the query's table.
const SETTINGS: [&str; 3] = ["emit", "start", "stop"];
/// The query that a probe of derived streams reads.
const FEEDER: (&str, &str) = ("feed", "SELECT * FROM A");

/// The text of a kind's probes. A part in `<<` and `>>` is left out unless its `$hole` is filled.
fn template(kind: Kind) -> &'static str {
    match kind {
        Kind::Select => "SELECT a.n<<, $value>> FROM <<$source>> a<< WHERE $test>><< $after>>",
        Kind::Window => {
            "SELECT <<$count>><<, $aggregate>><<, $column>> FROM <<$source>> a<< WHERE $test>> \
             WINDOW <<$span>><< GROUP BY $key>><< $after>><< ORDER BY $top>>"
        }
        Kind::Ranking => {
            "SELECT a.n<<, $column>> FROM <<$source>> a<< WHERE $test>> WINDOW TUMBLING 15ms \
             ORDER BY <<$order>>"
        }
        Kind::Join => {
            "SELECT a.n, b.n FROM <<$source>> a <<$join>> <<$right>> b ON a.k = b.k<< AND $test>>\
             << WITHIN $within>>"
        }
        Kind::Pattern => {
            "SELECT a.n, b.n<<, $aggregate>> FROM PATTERN <<$source>> a<<[$test]>> -> <<$steps>>\
             << PARTITION BY $key>><< WITHIN $within>><< USING $link>><< $after>>"
        }
        Kind::RowPattern => {
            "SELECT * FROM <<$source>> MATCH_RECOGNIZE (<<PARTITION BY $key >>ORDER BY time \
             MEASURES a.n AS n<<, $aggregate AS total>><<, $measure AS more>>\
             << AFTER MATCH SKIP $skip>> PATTERN (<<$term>>)<< WITHIN $within>> \
             DEFINE b AS b.v > 1<<, a AS $test>>)<< $after>>"
        }
    }
}

/// A query of one kind, as the fills of its template. A later fill replaces an earlier one.
#[derive(Clone, Debug)]
pub(super) struct Sketch {
    pub kind: Kind,
    fills: Vec<(&'static str, String)>,
}

impl Sketch {
    /// Where the search for a kind's forms begins. There are several, since an engine may insist on
    /// a clause, such as `PARTITION BY`.
    pub fn beginnings(kind: Kind) -> Vec<Sketch> {
        let (usual, others): (&[Fill], &[Fill]) = match kind {
            Kind::Select => (&[], &[("test", "a.v > 1"), ("test", "a.k = 'p'")]),
            Kind::Window => (&[("count", "count(*)")], &[("key", "a.k"), ("count", "sum(a.v)")]),
            Kind::Ranking => (&[("order", "a.v DESC LIMIT 2")], &[]),
            Kind::Join => (&[("right", "B")], &[]),
            Kind::Pattern => (
                &[("steps", "B b"), ("within", "12ms")],
                &[
                    ("within", ""),
                    ("within", "6 EVENTS"),
                    ("key", "k"),
                    ("link", "ANY"),
                    ("link", "STRICT"),
                ],
            ),
            Kind::RowPattern => (&[("term", "a b")], &[("key", "k"), ("within", "9ms")]),
        };
        let usual = Sketch::new(kind, &[("source", "A")]).with(&Sketch::new(kind, usual));
        let others = others.iter().map(|fill| usual.with(&Sketch::new(kind, &[*fill])));
        [usual.clone()].into_iter().chain(others).collect()
    }

    /// The feature's examples, in each kind that has room for them. None is a whole query yet.
    pub fn examples(feature: &Feature) -> Vec<Sketch> {
        let own_kind = Kind::ALL.into_iter().find(|kind| kind.area() == feature.area);
        let kinds = Kind::ALL.into_iter().filter(|kind| own_kind.is_none_or(|own| own == *kind));
        let mut sketches = Vec::new();
        for kind in kinds {
            let one = |hole, text: String| Sketch { kind, fills: vec![(hole, text)] };
            match feature.examples {
                Examples::Form(fills) => sketches.push(Sketch::new(kind, fills)),
                Examples::Parts(parts) => {
                    sketches.extend(parts.iter().map(|fills| Sketch::new(kind, fills)));
                }
                Examples::Expressions(expressions) => {
                    for (value, comparison) in expressions {
                        sketches.push(one("value", value.to_string()));
                        sketches.push(one("test", format!("{value}{comparison}")));
                    }
                }
                Examples::Aggregates(calls) => {
                    sketches.extend(calls.iter().map(|call| one("aggregate", call.to_string())));
                }
            }
        }
        sketches.retain(Sketch::fits_its_template);
        sketches
    }

    fn new(kind: Kind, fills: &[Fill]) -> Sketch {
        Sketch { kind, fills: fills.iter().map(|(hole, text)| (*hole, text.to_string())).collect() }
    }

    fn fits_its_template(&self) -> bool {
        let has =
            |hole| SETTINGS.contains(&hole) || template(self.kind).contains(&format!("${hole}"));
        self.fills.iter().all(|(hole, _)| has(hole))
    }

    pub fn with(&self, more: &Sketch) -> Sketch {
        Sketch { kind: self.kind, fills: [&self.fills[..], &more.fills].concat() }
    }

    fn fill(&self, hole: &str) -> Option<&str> {
        let (_, text) = self.fills.iter().rfind(|(each, _)| *each == hole)?;
        if text.is_empty() { None } else { Some(text) }
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for piece in template(self.kind).split("<<") {
            let (optional, fixed) = piece.split_once(">>").unwrap_or(("", piece));
            if let Some((before, rest)) = optional.split_once('$') {
                let length = rest.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(rest.len());
                let (hole, after) = rest.split_at(length);
                text.extend(self.fill(hole).map(|fill| format!("{before}{fill}{after}")));
            }
            text += fixed;
        }
        text
    }

    fn query(&self, name: String) -> Table {
        let mut query = toml! { name = name text = (self.text()) };
        for key in SETTINGS {
            match self.fill(key) {
                Some("false") => query.insert(key.into(), false.into()),
                Some(duration) => query.insert(key.into(), duration.into()),
                None => None,
            };
        }
        query
    }
}

/// A case whose last queries are these, in order. One that they read may stand before them.
pub(super) fn probe_case(sketches: &[Sketch]) -> Case {
    let mut case = Case::parse("probes", WORKLOAD).expect("it has inline events and queries");
    case.rows = rows();
    let (feeder, text) = FEEDER;
    if sketches.iter().any(|sketch| sketch.fill("source") == Some(feeder)) {
        case.queries.push(toml! { name = feeder text = text });
    }
    let named = sketches.iter().enumerate().map(|(n, sketch)| sketch.query(format!("q{n}")));
    case.queries.extend(named);
    case
}

/// Events with some nulls, equal times and disorder.
fn rows() -> Vec<String> {
    const KEYS: [&str; 5] = ["p", "p", "pq", "P", "Ré"];
    const TEXTS: [&str; 7] =
        ["10.0.3.4", "10.0.0.1", "10.1.0.1", "2001:db8::7", "[3]", "[4]", "2.5"];
    const MINUTE_NS: i64 = 60_000_000_000;
    let mut dice = Dice::new(0);
    let mut now = 0;
    let mut rows = Vec::new();
    for n in 0..EVENTS {
        now += dice.between(0, 2);
        let time = now - dice.pick(&[0, 0, 0, 3]);
        let cells = [
            dice.pick(&KEYS).to_string(),
            dice.between(-2, 6).to_string(),
            format!("{:?}", dice.between(-4, 10) as f64 / 4.0),
            dice.pick(&TEXTS).to_string(),
            (dice.between(-9_000_000, 30_000_000) * MINUTE_NS).to_string(),
        ];
        let cells = cells.map(|cell| if dice.chance(0.1) { String::new() } else { cell });
        rows.push(format!("{},{time},{n},{}", dice.pick(&["A", "A", "B"]), cells.join(",")));
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::super::catalog::FEATURES;
    use super::*;

    #[test]
    fn every_example_uses_its_feature_and_has_results() {
        let is_form = |feature: &&Feature| matches!(feature.examples, Examples::Form(_));
        let forms: Vec<Sketch> =
            FEATURES.iter().filter(is_form).flat_map(Sketch::examples).collect();
        for feature in FEATURES {
            let whole = |example: &Sketch| {
                let form = forms.iter().find(|form| form.kind == example.kind).unwrap();
                let beginning = &Sketch::beginnings(example.kind)[0];
                if is_form(&feature) {
                    beginning.with(example)
                } else {
                    beginning.with(form).with(example)
                }
            };
            let probes: Vec<Sketch> = Sketch::examples(feature).iter().map(whole).collect();
            assert!(!probes.is_empty(), "{feature:?}");
            let case = probe_case(&probes).prepare().unwrap_or_else(|error| panic!("{error:#}"));
            let queries = case.network.queries.iter().zip(0..);
            for (query, id) in queries.filter(|(query, _)| query.name != FEEDER.0) {
                assert!(feature.is_in(query), "{} lacks {}", query.text, feature.name);
                let has_results = case.due.iter().any(|due| due.result.query == id);
                assert_eq!(has_results, query.emit, "{}", query.text);
            }
        }
    }
}
