"""Queries over the streams of `random_workloads`, for what its random ones leave out."""

AGGREGATES = "count(*), count(v), sum(v), avg(x), min(x), max(v), first(v), last(s), count(DISTINCT x)"
SPREADS = "var_samp(x), var_pop(x), median(v), percentile(v, 0.75), count(*) FILTER (WHERE b), sum(v) FILTER (WHERE b)"

# The first three are read by others, as q0 to q2.
NETWORKS = [
    "SELECT n, k, v * 2 AS twice FROM A WHERE v > 0",
    "SELECT k, sum(v) AS total FROM B WINDOW SLIDING 3 EVENTS GROUP BY k",
    "SELECT k, count(*) AS events FROM C WINDOW TUMBLING 7ns GROUP BY k",
    "SELECT k, sum(twice) FROM q0 WINDOW SLIDING 9ns GROUP BY k",
    "SELECT k, max(total) FROM q1 WINDOW TUMBLING 10ns GROUP BY k",
    "SELECT a.n, b.total FROM q0 a JOIN q1 b ON a.k = b.k WITHIN 4ns",
    "SELECT k, events FROM q2 WHERE events > 1",
]

SELECTS = [
    "SELECT 'it''s \"a\" \\ ; é\U0001f600\n', s, NULL, -9223372036854775807 - 1, 1e-7 FROM A WHERE s <> 'a''; --'",
    "SELECT upper('é\\'), regexp_like(s, '^\\w+$') FROM A WHERE v > 4 OR (b AND b)",
    "SELECT n FROM A WHERE b AND b AND s = 'é'",
    "SELECT n FROM A WHERE v NOT IN (1, 2) AND s IN ('a', 'é') OR x = 0 OR NOT (k = 1)",
    "SELECT n, b < TRUE, s < 'b', s LIKE '%\\', x * 0 = 0, v % k, v / k, x % k FROM A",
    "SELECT CAST(x AS int), CAST(v AS string), CAST(s AS float), CAST(v AS bool), CAST(b AS int) FROM A",
    "SELECT floor(x), ceil(x), round(x), round(x, 1), round(v * 7, -1), sqrt(x), ln(x), pow(x, k), atan2(x, v) FROM A",
    "SELECT least(v, k), greatest(x, 1.0), exp(x), sin(x), cos(x), asin(x), radians(x) FROM A",
    "SELECT substr(s, v), substr(s, v - 2, k), strpos(s, 'b'), split_part(s, 'b', v - 2) FROM A",
    "SELECT regexp_like(s, '^a+b'), regexp_extract(s, '(a)(b)?', 2) FROM A",
    "SELECT cidr_match('10.0.0.' || CAST(v AS string), '10.0.0.4/30', '::1/128') FROM A",
    "SELECT year(time), month(time), day(time), hour(time), minute(time), day_of_week(time) FROM A",
    "SELECT n FROM A WHERE v > 0 THROTTLE 5ns BY k, x * 0",
    "SELECT n FROM B THROTTLE 3ns",
]

WINDOWS = [
    f"SELECT k, {AGGREGATES}, window_start, window_end FROM A WHERE v <> 3 WINDOW SESSION 3ns GROUP BY k",
    "SELECT count(*), window_start, window_end FROM C WINDOW SESSION 4ns",
    f"SELECT k, {AGGREGATES} FROM A WINDOW RUNNING GROUP BY k",
    f"SELECT k, {SPREADS}, stddev(x), stddev_pop(x) FROM A WINDOW TUMBLING 20ns GROUP BY k",
    f"SELECT k, {SPREADS} FROM B WINDOW SLIDING 5 EVENTS GROUP BY k",
    "SELECT k, n, v FROM A WINDOW SLIDING 8ns GROUP BY k HAVING 3 * v > sum(v)",
    "SELECT v, count(*) FROM A WINDOW TUMBLING 20ns GROUP BY v ORDER BY min(x) LIMIT 2",
    "SELECT v, k FROM A WINDOW TUMBLING 30ns GROUP BY v, k HAVING v > 0 ORDER BY max(x) DESC LIMIT 2 BY k",
    "SELECT v, b FROM A WINDOW HOPPING 20ns EVERY 6ns GROUP BY v, b ORDER BY count(*) DESC, max(k) LIMIT 3",
    "SELECT n, v, window_end FROM A WINDOW TUMBLING 15ns ORDER BY v DESC LIMIT 2 BY k",
    "SELECT n, x FROM B WINDOW HOPPING 15ns EVERY 10ns ORDER BY x LIMIT 2",
]

JOINS = [
    "SELECT l.n, r.n FROM A l LEFT JOIN B r ON l.v = r.v WITHIN 5ns",
    "SELECT l.n AS hours FROM A l LEFT JOIN B r ON l.v = r.v WITHIN 5ns WHERE r.v IS NULL",
    "SELECT l.n, r.n FROM A l FULL JOIN C r ON l.k = r.k AND l.v < r.v WITHIN 4ns WHERE coalesce(l.b, TRUE)",
    "SELECT l.n, r.n FROM A l LEFT LOOKUP B r ON l.v = r.v AND r.b WHERE l.k = 1",
    "SELECT l.n, r.n FROM A l LOOKUP C r ON r.v > 2 AND l.b",
    "SELECT l.n, r.n FROM A l LOOKUP B r ON l.x * 0 = r.x * 0",
]

PATTERNS = [
    "SELECT a.n, b.n, c.n FROM PATTERN A a -> B b[v > a.v] -> C c[v <> prev(v)] PARTITION BY k TARGET b",
    "SELECT a.n, b.n, c.n FROM PATTERN A a -> A b -> B c WITHIN 6ns USING ANY WHERE a.v < c.v",
    "SELECT a.n, b.n FROM PATTERN A a -> NOT B x[v > 2] -> NOT C y -> B b[v < 5] PARTITION BY k",
    "SELECT a.n, b.n FROM PATTERN A a -> NOT C x -> ANY B b WITHIN 9ns",
    "SELECT a.n, b.n FROM PATTERN A a -> B b -> NOT C c[v > a.v] PARTITION BY k WITHIN 9ns",
    "SELECT a.n FROM PATTERN A a -> NOT A again PARTITION BY k WITHIN 4ns",
    "SELECT a.n, b.n FROM PATTERN A a -> B b[v > 3] PARTITION BY k WITHIN 8ns KEEP FIRST",
    "SELECT a.n FROM PATTERN A a -> NOT B b[v > 4] WITHIN 4ns KEEP FIRST",
    "SELECT a.n, b.n, c.n FROM PATTERN A a -> (B b AND C c[v > 1]) WITHIN 12ns AFTER MATCH ONCE",
    "SELECT a.n, b.n, c.n, d.n FROM PATTERN A a -> (B b[v > 4] OR C c) -> A d TARGET c",
    "SELECT count(a), sum(a.v), avg(a.x), min(a.v), max(a.x), first(a.s) FROM PATTERN A a{3} -> B b{2} ANY WITHIN 9ns",
    "SELECT a.n, b.n FROM PATTERN A a{2}[v > 0] -> A b[v < a.v] PARTITION BY k WITHIN 12ns USING STRICT WHERE b.n > 9",
    (
        "SELECT a.n, count(up), up.n, sum(up.v), dip.n FROM PATTERN A a -> A up+[v >= prev(v)] -> A dip[v < prev(v)] "
        "PARTITION BY k USING STRICT AFTER MATCH SKIP"
    ),
    "SELECT a.n, count(b), c.n FROM PATTERN A a -> A b*[v > 1] -> A c[v > 3] WITHIN 9ns USING STRICT TARGET b",
    "SELECT a.n, count(b), c.n FROM PATTERN A a[v > 4] -> A b*[v > 1] -> A c[v < 3] USING STRICT AFTER MATCH SKIP",
    "SELECT a.n, b.n, count(c) FROM PATTERN B a -> B b?[v > 1] -> B c{2,}[v < 6] WITHIN 12ns USING STRICT",
    "SELECT a.n, b.n, count(c) FROM PATTERN B a -> B b?[v > 1] -> B c{2,}[v < 6] USING STRICT AFTER MATCH SKIP",
    "SELECT a.n, count(b), b.n FROM PATTERN B a[v > 3] -> B b*[v < 6] USING STRICT",
    (
        "SELECT * FROM A MATCH_RECOGNIZE (PARTITION BY k MEASURES FIRST(X.n) AS x, LAST(Y.n, 1) AS y, sum(v) AS total "
        "PATTERN (X Y{2}) WITHIN 20ns DEFINE X AS v <> PREV(v), Y AS Y.v > PREV(Y.v) - 3) WHERE total > 2"
    ),
    (
        "SELECT * FROM B MATCH_RECOGNIZE (MEASURES X.n AS x, CLASSIFIER() AS last "
        "AFTER MATCH SKIP TO NEXT ROW PATTERN (X Y X) DEFINE Y AS v > 2)"
    ),
]
