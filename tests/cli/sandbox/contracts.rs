//! An engine runs whatever its version of the contract can state.

use super::puppet::Puppet;
use crate::support::Scratch;

/// What `results` says of an engine that accepts every query and emits nothing.
fn results(query: &str, puppet: Puppet) -> crate::support::Output {
    let scratch = Scratch::new();
    let workload = format!(
        "stream.T = {{ x = 'float', k = 'int' }}\n\
         [[source]]\ncsv = \"t,x,k\\n0,0.5,1\"\ntime = 't'\ntime_unit = 's'\n\
         [[query]]\nname = 'q'\ntext = '{query}'"
    );
    scratch.write("w.toml", workload).write("puppet.wasm", puppet.component());
    scratch.run(&["results", "w.toml", "-e", "puppet.wasm"])
}

#[test]
fn an_engine_for_the_first_contract_is_given_all_that_it_could_be_given_then() {
    for query in [
        "SELECT abs(x), k IN (1, 2) FROM T WHERE x > 0 UNION ALL SELECT x, TRUE FROM T",
        "SELECT k, count(DISTINCT x) FROM T WINDOW TUMBLING 1s GROUP BY k ORDER BY max(x) LIMIT 1",
        "SELECT k, sum(x) FROM T WHERE x > 0 WINDOW SLIDING 1s GROUP BY k HAVING k > 0",
        "SELECT a.x FROM T a JOIN T b ON a.k = b.k WITHIN 1s",
        "SELECT count(b) FROM PATTERN T a -> T b+[x > prev(x)] PARTITION BY k",
    ] {
        results(query, Puppet::default().for_first_contract()).exits(0);
    }
}

#[test]
fn what_only_the_second_contract_can_state_is_declined_for_the_first_with_the_reason() {
    let top = "SELECT k FROM T WINDOW TUMBLING 1s GROUP BY k ORDER BY max(x)";
    for (query, feature) in [
        ("SELECT sqrt(x) FROM T", "the function `sqrt`"),
        ("SELECT CAST(x AS int) FROM T", "this CAST"),
        ("SELECT x FROM T THROTTLE 1s", "THROTTLE"),
        ("SELECT sum(x) FROM T WINDOW RUNNING", "WINDOW RUNNING"),
        ("SELECT median(x) FROM T WINDOW SLIDING 1s", "the aggregate `median`"),
        ("SELECT count(*) FILTER (WHERE x > 0) FROM T WINDOW SLIDING 1s", "FILTER on an aggregate"),
        (
            "SELECT x - avg(x) FROM T WINDOW SLIDING 1s",
            "a field outside an aggregate in a sliding window",
        ),
        (&format!("{top}, min(x) LIMIT 1"), "ORDER BY with several keys"),
        (&format!("{top} LIMIT 1 WITH TIES"), "WITH TIES"),
        (&format!("{top} LIMIT 1 BY k"), "LIMIT .. BY"),
        (
            "SELECT * FROM T WINDOW TUMBLING 1s ORDER BY x LIMIT 1",
            "ORDER BY .. LIMIT over a window's events",
        ),
        ("SELECT a.x FROM T a LEFT JOIN T b ON a.k = b.k WITHIN 1s", "an outer join"),
        (
            "SELECT * FROM T MATCH_RECOGNIZE (MEASURES A.x AS x PATTERN (A B+) DEFINE B AS x > 0)",
            "MATCH_RECOGNIZE",
        ),
    ] {
        results(query, Puppet::default()).exits(0);
        results(query, Puppet::default().for_first_contract())
            .says("unsupported")
            .says(&format!("built for contract 0.1.0, and {feature} needs 0.2.0"));
    }
}
