//! Who leads in one metric, in words that claim no more than the intervals allow.

use super::entries;
use super::figure::{self, NONE, label, some_of};
use super::palette::Pens;
use super::table::{Entry, Table, Tone};
use crate::analysis::{
    Better, Criteria, Estimate, League, Metric, Pairing, Team, Unit, Verdict, cost,
};

/// The leader of a league with its rivals. An engine that was wrong anywhere takes no part.
pub(super) struct Contest<'a> {
    metric: Metric,
    scenario_count: usize,
    pub leader: &'a Team<'a>,
    mean: Option<Estimate>,
    /// Each over the leader, on the scenarios that both pass. The best is first.
    rivals: Vec<(&'a Team<'a>, Pairing)>,
}

/// What a contest comes to.
pub(super) struct Outcome {
    pub sentence: String,
    pub is_settled: bool,
}

impl<'a> Contest<'a> {
    /// None if no engine has a verified figure.
    pub fn of(league: &'a League, criteria: &Criteria) -> Option<Contest<'a>> {
        let metric = criteria.first();
        let table = league.table(criteria);
        let (first, others) = table.split_first()?;
        let takes_part = |team: &Team| team.passed() > 0 && !team.was_wrong();
        if !takes_part(first.team) || first.team.over(first.team, metric).scenarios == 0 {
            return None;
        }
        let others = others.iter().filter(|row| takes_part(row.team));
        let mut rivals: Vec<_> =
            others.filter_map(|row| Some((row.team, row.to_leader?))).collect();
        rivals.retain(|(_, pairing)| pairing.ratio.is_some());
        rivals.sort_by(|a, b| cost(Some(a.1), metric).total_cmp(&cost(Some(b.1), metric)));
        let scenario_count = league.scenario_count;
        Some(Contest { metric, scenario_count, leader: first.team, mean: first.mean, rivals })
    }

    pub fn has_rivals(&self) -> bool {
        !self.rivals.is_empty()
    }

    /// Whether every rival is surely worse than the leader.
    pub fn is_won(&self) -> bool {
        self.rivals.iter().all(|(_, pairing)| verdict(pairing) == Verdict::Slower)
    }

    pub fn outcome(&self) -> Outcome {
        let (leader, noun) = (name(self.leader), figure::noun(self.metric));
        let scope = self.scope();
        let Some(&(runner_up, pairing)) = self.rivals.first() else {
            let value = self.mean.map_or(String::new(), |mean| {
                format!(", with a {noun} of {}", figure::with_unit(mean.value, self.metric.unit()))
            });
            let sentence = format!("{leader} is the only engine ranked{scope}{value}.");
            return Outcome { sentence, is_settled: true };
        };
        if self.is_won() {
            let mut lead = self.lead(self.leader, runner_up);
            if pairing.scenarios < self.leader.passed() {
                lead += &format!(" on the {} that both pass", pairing.scenarios);
            }
            let sentence = format!("{leader} {}{scope}, {lead}.", self.claim());
            return Outcome { sentence, is_settled: true };
        }
        if verdict(&pairing) == Verdict::Faster {
            let sentence = format!(
                "{leader} leads{scope}, but on the {} that both pass {} is ahead, {}.",
                pairing.scenarios,
                name(runner_up),
                self.lead(runner_up, self.leader)
            );
            return Outcome { sentence, is_settled: true };
        }

        let close = || self.rivals.iter().filter(|(_, each)| verdict(each) != Verdict::Slower);
        let names = close().map(|(team, pairing)| {
            if pairing.scenarios < self.leader.passed() {
                format!("{} (on {} of them)", name(team), pairing.scenarios)
            } else {
                name(team)
            }
        });
        let names = some_of([leader].into_iter().chain(names));
        let is_level = close().all(|(_, pairing)| verdict(pairing) == Verdict::Same);
        let sentence = if is_level {
            format!("{names} are level{scope}: within 5% in {noun}.")
        } else {
            format!("No sure winner{scope}: these runs cannot tell {names} apart in {noun}.")
        };
        Outcome { sentence, is_settled: is_level }
    }

    /// The scenarios that the leader's place rests on.
    pub fn scope(&self) -> String {
        match (self.leader.passed(), self.scenario_count) {
            (_, 1) => String::new(),
            (passed, count) if passed == count => format!(" across {count} scenarios"),
            (passed, count) => format!(" across the {passed} of {count} scenarios that it passes"),
        }
    }

    fn claim(&self) -> String {
        match (self.metric, self.metric.better()) {
            (Metric::Throughput, _) => "is fastest".to_string(),
            (metric, Some(Better::Higher)) => format!("has the highest {}", figure::noun(metric)),
            (metric, _) => format!("has the lowest {}", figure::noun(metric)),
        }
    }

    fn lead(&self, winner: &Team, loser: &Team) -> String {
        let ratio = winner.over(loser, self.metric).ratio.map(|ratio| ratio.estimate);
        // A value of 0 on either side leaves no ratio to tell.
        let Some(Estimate { value, interval }) = ratio.filter(|r| r.value.is_normal()) else {
            return format!("ahead of {}", name(loser));
        };
        let digits = |ratio: f64| figure::amount(ratio, Unit::Ratio);
        let bounds = interval.map_or(String::new(), |(low, high)| {
            format!(" (95% interval {} to {})", digits(low), digits(high))
        });
        let noun = figure::noun(self.metric);
        format!("with {}x the {noun} of {}{bounds}", digits(value), name(loser))
    }

    /// A row of [`leaders_table`]. Of the leader and the runner-up, the better comes first.
    fn row(&self, pens: &Pens) -> Vec<Entry> {
        let engine = |team: &Team| Entry::from(name(team)).keyed(pens.of(team.engine));
        let Some(&(runner_up, pairing)) = self.rivals.first() else {
            let passed = format!("{} of {}", self.leader.passed(), self.scenario_count);
            let alone = Entry::from("no rival").toned(Tone::Neutral);
            return vec![engine(self.leader), NONE.into(), NONE.into(), passed.into(), alone];
        };
        let (winner, loser) = if cost(Some(pairing), self.metric) < 1.0 {
            (runner_up, self.leader)
        } else {
            (self.leader, runner_up)
        };
        let [ratio, shared, verdict] =
            entries::pairing(winner.over(loser, self.metric), self.scenario_count, self.metric);
        vec![engine(winner), ratio, engine(loser), shared, verdict]
    }
}

/// A row for each contest, under the heading of what tells them apart.
pub(super) fn leaders_table<'a>(
    caption: &str,
    heading: &'static str,
    contests: impl IntoIterator<Item = (Entry, Contest<'a>)>,
    pens: &Pens,
) -> Table {
    let headings = [heading, "best", "ratio (95% interval)", "over", "scenarios", "verdict"];
    let mut table = Table::new(caption, &headings);
    table.headline(0, 1);
    for (title, contest) in contests {
        table.row([title].into_iter().chain(contest.row(pens)));
    }
    table
}

/// The leader in each of the metrics.
pub(super) fn leaders_by_metric(leagues: &[(Metric, &League)], pens: &Pens) -> Table {
    let contests = leagues.iter().filter_map(|&(metric, league)| {
        let contest = Contest::of(league, &Criteria::only(metric))?;
        Some((Entry::from(metric.title()), contest))
    });
    let caption =
        "The best in each metric, over its nearest rival on the scenarios that both pass.";
    leaders_table(caption, "metric", contests, pens)
}

fn name(team: &Team) -> String {
    label(&team.engine.label)
}

fn verdict(pairing: &Pairing) -> Verdict {
    pairing.ratio.map_or(Verdict::Unsure, |ratio| ratio.verdict)
}
