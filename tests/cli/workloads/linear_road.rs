//! Linear Road's answers, worked out from the benchmark's rules alone, with no query and no oracle.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use cepbench::{Event, Value, Workload};

const EXIT_LANE: i64 = 4;

#[derive(Clone, Copy)]
struct Report {
    second: i64,
    vehicle: i64,
    speed: i64,
    lane: i64,
    position: i64,
    place: Place,
}

/// An expressway, a direction and a segment.
type Place = (i64, i64, i64);

/// A query's name, and a result's values.
type Answer = (String, Vec<Option<i64>>);

fn ints(values: &[Value]) -> Vec<Option<i64>> {
    let int = |value: &Value| match value {
        Value::Int(number) => Some(*number),
        Value::Null => None,
        other => panic!("{other:?} is no int"),
    };
    values.iter().map(int).collect()
}

fn report(event: &Event) -> Option<Report> {
    let values: Vec<i64> = ints(&event.values).into_iter().flatten().collect();
    let [vehicle, speed, xway, lane, direction, segment, position] = values[..] else {
        return None;
    };
    let second = event.time_ns / 1_000_000_000;
    Some(Report { second, vehicle, speed, lane, position, place: (xway, direction, segment) })
}

/// The places and minutes in which two cars stood at one spot, each for four reports.
fn accidents(reports: &[Report]) -> BTreeSet<(Place, i64)> {
    let mut trails: HashMap<i64, Vec<(i64, i64)>> = HashMap::new();
    let mut standing: HashMap<i64, (Place, i64, i64)> = HashMap::new();
    let mut found = BTreeSet::new();
    for report in reports {
        let trail = trails.entry(report.vehicle).or_default();
        trail.push((report.lane, report.position));
        standing.remove(&report.vehicle);
        if trail.ends_with(&[(report.lane, report.position); 4]) {
            let spot = (report.place, report.lane, report.position);
            if standing.values().any(|other| *other == spot) {
                found.insert((report.place, report.second / 60));
            }
            standing.insert(report.vehicle, spot);
        }
    }
    found
}

/// For each place and minute, how many cars there were and their mean speed in hundredths.
fn congestion(reports: &[Report]) -> HashMap<(Place, i64), (i64, i64)> {
    let mut speeds: HashMap<(Place, i64), BTreeMap<i64, Vec<i64>>> = HashMap::new();
    for report in reports {
        let cars = speeds.entry((report.place, report.second / 60)).or_default();
        cars.entry(report.vehicle).or_default().push(100 * report.speed);
    }
    let summary = |cars: BTreeMap<i64, Vec<i64>>| {
        let means: Vec<i64> = cars.values().filter_map(|speeds| mean(speeds)).collect();
        (cars.len() as i64, mean(&means).unwrap())
    };
    speeds.into_iter().map(|(key, cars)| (key, summary(cars))).collect()
}

fn mean(numbers: &[i64]) -> Option<i64> {
    numbers.iter().sum::<i64>().checked_div(numbers.len() as i64)
}

#[derive(Default)]
struct Account {
    place: Option<Place>,
    quoted_toll: i64,
    balance: i64,
}

fn expected(events: &[Event]) -> Vec<Answer> {
    let reports: Vec<Report> = events.iter().filter_map(report).collect();
    let (accidents, congestion) = (accidents(&reports), congestion(&reports));
    let mut answers: Vec<Answer> = Vec::new();
    for &((xway, direction, segment), minute) in &accidents {
        answers.push(("accidents".into(), [xway, direction, segment, minute].map(Some).into()));
    }
    let mut accounts: HashMap<i64, Account> = HashMap::new();
    for event in events {
        let Some(report) = report(event) else {
            let [vehicle, request] = ints(&event.values)[..] else { panic!("{event:?}") };
            let balance = accounts[&vehicle.unwrap()].balance;
            answers.push(("balances".into(), vec![request, Some(balance)]));
            continue;
        };
        let account = accounts.entry(report.vehicle).or_default();
        if account.place.replace(report.place) == Some(report.place) {
            continue;
        }
        account.balance += account.quoted_toll;
        if report.lane == EXIT_LANE {
            continue;
        }

        let (minute, (xway, direction, segment)) = (report.second / 60, report.place);
        let accident = (0..=4)
            .map(|ahead| if direction == 0 { segment + ahead } else { segment - ahead })
            .find(|ahead| accidents.contains(&((xway, direction, *ahead), minute - 1)));
        let earlier = |minutes: i64| congestion.get(&(report.place, minute - minutes));
        let cars = earlier(1).map_or(0, |(cars, _)| *cars);
        let speeds: Vec<i64> = (1..=5).filter_map(earlier).map(|(_, speed)| *speed).collect();
        let speed = mean(&speeds).map(|hundredths| hundredths / 100);
        let is_congested = cars > 50 && speed.is_some_and(|speed| speed < 40);
        let toll = if is_congested && accident.is_none() { 2 * (cars - 50).pow(2) } else { 0 };
        account.quoted_toll = toll;
        answers.push(("tolls".into(), vec![Some(report.vehicle), speed, Some(toll)]));
        if accident.is_some() {
            answers.push(("accident_alerts".into(), vec![Some(report.vehicle), accident]));
        }
    }
    answers
}

#[test]
fn the_oracle_agrees_with_the_benchmarks_rules() {
    // This is 25 minutes on 10 miles, so that one accident is cleared and another happens.
    let params = [("size", "0.01"), ("minutes", "250"), ("expressways", "2")];
    let workload = Workload::open("linear-road/tolls", &params).unwrap();
    let events: Vec<Event> =
        workload.batches(None).flat_map(|batch| batch.unwrap().events).collect();
    let mut expected = expected(&events);

    let queries = workload.queries();
    let mut found: Vec<Answer> = Vec::new();
    workload
        .each_result(|result| {
            found.push((queries[result.query as usize].name.clone(), ints(&result.values)));
            Ok(())
        })
        .unwrap();
    expected.sort();
    found.sort();
    assert_eq!(expected.iter().zip(&found).find(|(a, b)| a != b), None);
    assert_eq!(expected.len(), found.len());

    // An input with no tolls or accidents would agree all too easily.
    for query in ["tolls", "balances"] {
        let amounts = || found.iter().filter(|it| it.0 == query).map(|it| *it.1.last().unwrap());
        assert!(amounts().any(|amount| amount > Some(0)), "{query}");
        assert!(amounts().any(|amount| amount == Some(0)), "{query}");
    }
    let accidents = found.iter().filter(|answer| answer.0 == "accidents");
    let places: BTreeSet<_> = accidents.map(|answer| &answer.1[..3]).collect();
    assert!(places.len() > 2, "{places:?}");
}
