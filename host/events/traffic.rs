//! Linear Road's traffic: cars that report their position every 30 seconds, and sometimes collide.

use super::limits;
use super::random::Random;
use crate::document::{Node, Parsed};
use crate::model::{Event, Stream, Type, Value};

pub const KEY: &str = "linear_road";

const POSITION_FIELDS: [&str; 7] =
    ["vehicle", "speed", "xway", "lane", "direction", "segment", "position"];
const REQUEST_FIELDS: [&str; 2] = ["vehicle", "request"];

const SECOND_NS: i64 = 1_000_000_000;
const REPORT_EVERY_S: i64 = 30;
const FEET_IN_A_MILE: i64 = 5280;
/// How far a car goes between two reports, for each mile an hour of its speed.
const FEET_PER_MPH: i64 = 44;
const ENTRY_LANE: i64 = 0;
const EXIT_LANE: i64 = 4;
const ACCIDENT_EVERY_S: i64 = 20 * 60;
/// The share of reports that come with a request for the balance.
const REQUEST_CHANCE: f64 = 0.005;
const MOST_CARS: u64 = 50_000_000;

/// A source's `linear_road` table, with its duration.
#[derive(Clone, Debug)]
pub struct Roads {
    expressways: usize,
    miles: i64,
    cars_on_each: usize,
    duration_s: i64,
    position_stream: u32,
    request_stream: u32,
}

impl Roads {
    pub fn parse(source: &Node, table: &Node, streams: &[Stream]) -> Parsed<Roads> {
        table.allow(&["expressways", "miles", "cars_per_mile"])?;
        let expressways = table.read("expressways", |n| n.count(1..=100_000))?.unwrap_or(1);
        let miles = table.read("miles", |n| n.count(2..=100))?.unwrap_or(100);
        let cars_per_mile = table.read("cars_per_mile", |n| n.count(1..=1_000))?.unwrap_or(120);
        if expressways * miles * cars_per_mile > MOST_CARS {
            let remedy = "lower `expressways`";
            return Err(table.fault(format!("the roads hold at most {MOST_CARS} cars; {remedy}")));
        }
        let Some(duration_ns) = source.read("duration", Node::positive_duration_ns)? else {
            return Err(table.fault("the traffic needs a `duration`, such as \"3h\""));
        };
        Ok(Roads {
            expressways: expressways as usize,
            miles: miles as i64,
            cars_on_each: (miles * cars_per_mile) as usize,
            duration_s: (duration_ns as u64).div_ceil(SECOND_NS as u64) as i64,
            position_stream: find_stream(table, streams, "Position", &POSITION_FIELDS)?,
            request_stream: find_stream(table, streams, "BalanceRequest", &REQUEST_FIELDS)?,
        })
    }

    pub fn expected_events(&self) -> f64 {
        let reports_per_car = self.duration_s as f64 / REPORT_EVERY_S as f64;
        (self.expressways * self.cars_on_each) as f64 * reports_per_car * (1.0 + REQUEST_CHANCE)
    }
}

fn find_stream(table: &Node, streams: &[Stream], name: &str, fields: &[&str]) -> Parsed<u32> {
    let fits = |stream: &Stream| {
        stream.name == name
            && stream.fields.iter().map(|field| field.name.as_str()).eq(fields.iter().copied())
            && stream.fields.iter().all(|field| field.ty == Type::Int)
    };
    match streams.iter().position(fits) {
        Some(number) => Ok(number as u32),
        None => Err(table.fault(format!(
            "the traffic needs [stream.{name}] with the int fields {}, in that order",
            fields.join(", ")
        ))),
    }
}

#[derive(Clone, Copy)]
struct Car {
    vehicle: i64,
    speed_mph: i64,
    lane: i64,
    /// 0 is towards higher segments.
    direction: i64,
    position_ft: i64,
    exit_segment: i64,
    stopped_until_s: i64,
}

impl Car {
    fn segment(&self) -> i64 {
        self.position_ft / FEET_IN_A_MILE
    }

    /// 1 if its position grows, and otherwise -1.
    fn heading(&self) -> i64 {
        1 - 2 * self.direction
    }

    /// Its place in a road's counts of cars.
    fn stretch(&self) -> usize {
        (2 * self.segment() + self.direction) as usize
    }
}

/// A car that has broken down. The next one to reach it runs into it.
struct Accident {
    first_car: Car,
    has_second_car: bool,
}

/// One expressway. Each has its own draws, so that adding one leaves the others' traffic alone.
struct Road {
    random: Random,
    miles: i64,
    /// A car that has left gives its place to a new one.
    cars: Vec<Car>,
    cars_by_stretch: Vec<i64>,
    next_vehicle: i64,
    accident: Option<Accident>,
    next_accident_s: i64,
}

impl Road {
    /// Moves the car in this place on by one report.
    fn advance(&mut self, place: usize, now_s: i64) -> Car {
        let Some(&before) = self.cars.get(place) else {
            let car = self.enter();
            self.cars_by_stretch[car.stretch()] += 1;
            self.cars.push(car);
            return car;
        };
        let car = if before.lane == EXIT_LANE {
            self.enter()
        } else if now_s < before.stopped_until_s {
            before
        } else {
            self.drive(before, now_s)
        };
        self.cars_by_stretch[before.stretch()] -= 1;
        self.cars_by_stretch[car.stretch()] += 1;
        self.cars[place] = car;
        car
    }

    /// Trips start anywhere, and most end near the middle of the road.
    fn enter(&mut self) -> Car {
        let segment = self.random.int(0, self.miles - 1);
        let mut exit_segment = segment;
        while exit_segment == segment || !(0..self.miles).contains(&exit_segment) {
            let miles = self.miles as f64;
            exit_segment = self.random.normal(miles / 2.0, miles / 5.0).floor() as i64;
        }
        self.next_vehicle += 1;
        Car {
            vehicle: self.next_vehicle,
            speed_mph: 10,
            lane: ENTRY_LANE,
            direction: i64::from(exit_segment < segment),
            position_ft: segment * FEET_IN_A_MILE + self.random.int(0, FEET_IN_A_MILE - 1),
            exit_segment,
            stopped_until_s: 0,
        }
    }

    /// No speed carries a car past a whole segment, so it reports from each one that it crosses.
    fn drive(&mut self, before: Car, now_s: i64) -> Car {
        let mut car = before;
        let crowd = self.cars_by_stretch[car.stretch()];
        car.speed_mph = (100 - crowd).max(25) + self.random.int(-10, 0);
        if self.is_behind_accident(&car, now_s) {
            car.speed_mph /= 2;
        }
        car.position_ft += car.heading() * car.speed_mph * FEET_PER_MPH;
        if car.segment() == car.exit_segment {
            car.lane = EXIT_LANE;
            return car;
        }
        car.lane = self.random.int(1, 3);
        self.collide(&before, &mut car, now_s);
        car
    }

    fn is_behind_accident(&self, car: &Car, now_s: i64) -> bool {
        let Some(Accident { first_car: wreck, .. }) = &self.accident else { return false };
        let ahead_ft = (wreck.position_ft - car.position_ft) * car.heading();
        now_s < wreck.stopped_until_s
            && wreck.direction == car.direction
            && (0..FEET_IN_A_MILE).contains(&ahead_ft)
    }

    /// Stops the car if an accident is due, or if it has just reached a car that broke down.
    fn collide(&mut self, before: &Car, car: &mut Car, now_s: i64) {
        if now_s >= self.next_accident_s {
            self.next_accident_s += ACCIDENT_EVERY_S;
            car.speed_mph = 0;
            car.stopped_until_s = now_s + self.random.int(10 * 60, 18 * 60);
            self.accident = Some(Accident { first_car: *car, has_second_car: false });
            return;
        }
        let Some(accident) = &mut self.accident else { return };
        let wreck = accident.first_car;
        let is_ahead_of = |other: &Car| (wreck.position_ft - other.position_ft) * car.heading() > 0;
        let has_reached_it =
            wreck.direction == car.direction && is_ahead_of(before) && !is_ahead_of(car);
        if has_reached_it && !accident.has_second_car && now_s < wreck.stopped_until_s {
            accident.has_second_car = true;
            *car = Car { vehicle: car.vehicle, exit_segment: car.exit_segment, ..wreck };
        }
    }
}

/// The traffic during one pass. The cars report in turn, spread evenly over each 30 seconds.
pub struct Traffic<'a> {
    settings: &'a Roads,
    roads: Vec<Road>,
    reports: u64,
    requests: i64,
    /// A request follows the report that it came with.
    pending_request: Option<Event>,
}

impl<'a> Traffic<'a> {
    pub fn new(settings: &'a Roads, seed: i64, label: &str) -> Traffic<'a> {
        let road = |xway: usize| Road {
            random: Random::new(seed, &format!("{label} expressway {xway}")),
            miles: settings.miles,
            cars: Vec::new(),
            cars_by_stretch: vec![0; 2 * settings.miles as usize],
            next_vehicle: xway as i64 * limits::GENERATED_EVENTS as i64,
            accident: None,
            next_accident_s: REPORT_EVERY_S,
        };
        let roads = (0..settings.expressways).map(road).collect();
        Traffic { settings, roads, reports: 0, requests: 0, pending_request: None }
    }

    /// The next event, with its time counted from the start of the traffic.
    pub fn next(&mut self) -> Option<Event> {
        if let Some(request) = self.pending_request.take() {
            return Some(request);
        }
        let settings = self.settings;
        let xway = (self.reports % settings.expressways as u64) as usize;
        let turn = self.reports / settings.expressways as u64;
        let now_s = turn as i64 * REPORT_EVERY_S / settings.cars_on_each as i64;
        if now_s >= settings.duration_s {
            return None;
        }
        self.reports += 1;

        let road = &mut self.roads[xway];
        let car = road.advance((turn % settings.cars_on_each as u64) as usize, now_s);
        if road.random.unit() < REQUEST_CHANCE {
            self.requests += 1;
            let values = [car.vehicle, self.requests];
            self.pending_request = Some(event(settings.request_stream, now_s, &values));
        }
        let Car { vehicle, speed_mph, lane, direction, position_ft, .. } = car;
        let values = [vehicle, speed_mph, xway as i64, lane, direction, car.segment(), position_ft];
        Some(event(settings.position_stream, now_s, &values))
    }
}

fn event(stream: u32, time_s: i64, values: &[i64]) -> Event {
    let values = values.iter().map(|value| Value::Int(*value)).collect();
    Event { id: 0, stream, time_ns: time_s * SECOND_NS, arrival_ns: 0, values }
}
