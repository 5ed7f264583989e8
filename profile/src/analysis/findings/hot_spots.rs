//! Where the time goes, in whoever's code: the deepest method that still holds most of it, or the loop above that.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{Spot, callee_name, exact_calls, in_calls, share_of_all, short_name};
use super::work::Work;
use super::{Finding, FindingKind, quadratic};
use crate::analysis::own::{Charged, MyCode};
use crate::model::units::{format_count, plural};
use crate::model::{FEW_SAMPLES, Measure, Sample};

// The shares are of the program's work, and were tuned with bench/verdicts.
/// Some code has to be the hottest. It is told from this share...
const PERCENT: u64 = 25;
/// ...or from this one inside the JDK, where one short call can hide a loop.
const LEAST_PERCENT: u64 = 8;
/// A part of a method's time is named from this share of it.
const PERCENT_OF_METHOD: u64 = 25;
/// A method that is called this many times for each call of another is in that one's loop.
const MANY: u64 = 10;
/// A call this short is seldom too slow, but often too frequent.
const STEP_NS: u64 = 1_000;

/// `found` explains some of the time already.
pub(super) fn find(mine: &MyCode, work: &Work, found: &[Finding]) -> Vec<Finding> {
    let profile = work.profile;
    // All the work may have one cause. A service has one for each place where its code calls out.
    let doors = work.split(|it| {
        let own = mine.own[it.frame as usize]?;
        let callee = profile.stack(it.frame).take_while(|&frame| frame != own).last();
        Some(
            [Some(own), callee.filter(|_| work.leaf(it) != Some(own))]
                .map(|frame| frame.map(|it| profile.frame(it).method)),
        )
    });
    let (mut spots, mut untold) = (Vec::<Finding>::new(), work.clone());
    for (number, part) in [work].into_iter().chain(doors.iter().map(|it| &it.1)).enumerate() {
        if part.sum < LEAST_NS
            || part.seen() < 2 * FEW_SAMPLES
            || !is_at_least(part.sum, LEAST_PERCENT, work.sum)
        {
            continue;
        }
        let Some(spot) = HotSpot::in_part(mine, work, part, number == 0) else { continue };
        let explains = |it: &Finding| {
            // The JIT blurs the border between a method and its caller, which a finding names too.
            let mut named = it.related.iter().map(|it| it.0);
            let is_same = named.any(|it| it == spot.method)
                || it.method.is_some_and(|it| is_at_least(spot.samples.under(it).sum, 50, spot.samples.sum));
            is_same && is_at_least(it.cost_ns, 50, spot.samples.sum)
        };
        if found.iter().any(explains) {
            continue;
        }
        let holds = |it: &Sample| {
            work.frame_of(it, spot.method).is_some_and(|at| !spot.is_self || work.leaf(it) == Some(at))
        };
        let in_jdk =
            part.filter(|it| mine.own[it.frame as usize] == work.leaf(it) && jdk_callee(work, it).is_some());
        let stands_out = is_at_least(spot.samples.sum, PERCENT, work.sum)
            || is_at_least(in_jdk.sum, LEAST_PERCENT, work.sum);
        if stands_out && is_at_least(untold.filter(holds).sum, 50, spot.samples.sum) {
            spots.push(spot.finding());
            untold = untold.filter(|it| !holds(it));
        }
    }
    spots
}

struct HotSpot<'a> {
    method: u32,
    samples: Work<'a>,
    /// The samples are only those of the method itself, which calls much else.
    is_self: bool,
    /// The short method that its loop calls.
    step: Option<u32>,
}

impl<'a> HotSpot<'a> {
    fn in_part(mine: &MyCode, work: &Work<'a>, part: &Work<'a>, is_all: bool) -> Option<Self> {
        let profile = work.profile;
        let method = |index: u32| &profile.methods[index as usize];
        let is_own = |index: u32| profile.own_code().contains(method(index));
        let core = part.deepest(50).first()?.0;
        let samples = work.under(core);
        let itself = samples.filter(|it| work.leaf(it).is_some_and(|it| profile.frame(it).method == core));
        // A framework's dispatcher, and a `main`, hold all the time and cause none of it.
        let passed_on = samples.filter(|it| mine.own[it.frame as usize] > work.frame_of(it, core));
        let is_top = is_own(core) && (method(core).is_main() || is_at_least(samples.sum, 90, work.sum));
        let passes_on = is_at_least(passed_on.sum, 50, samples.sum);
        if passes_on && !is_own(core) || is_all && is_top && (passes_on || method(core).is_main()) {
            return None;
        }
        if !is_all && is_own(core) && !is_at_least(itself.sum, 50, samples.sum) {
            return Some(Self { method: core, samples: itself, is_self: true, step: None });
        }
        let steps = exact_calls(profile, core).filter(|&calls| samples.sum / calls < STEP_NS);
        let repeats =
            |it: &Spot| exact_calls(profile, it.method).is_some_and(|calls| Some(calls * MANY) <= steps);
        let looping = samples.callers(core).into_iter().find(repeats).map(|it| it.method).filter(|&it| {
            // The user's outermost loop is what a library is there for.
            let is_outermost =
                method(it).is_main() || is_own(it) && !is_own(core) && profile.calls(it).weight() < MANY;
            !is_outermost && is_at_least(samples.under(it).sum, 80, samples.sum)
        });
        Some(match looping {
            Some(method) => Self { method, samples: work.under(method), is_self: false, step: Some(core) },
            None => Self { method: core, samples, is_self: false, step: None },
        })
    }

    fn finding(&self) -> Finding {
        let (samples, profile) = (&self.samples, self.samples.profile);
        let row = &profile.rows[self.method as usize];
        let (ns, itself) = if self.is_self {
            (row.own(Measure::Running), " itself")
        } else {
            (row.total(Measure::Running), "")
        };
        let calls = in_calls(profile, self.method);
        let comma = if calls.is_empty() { "" } else { "," };
        let mut predicate = format!("takes{itself} {}{comma}{calls}", share_of_all(profile, ns.weight()));

        let mut parts = samples.deepest(PERCENT_OF_METHOD);
        parts.retain(|it| Some(it.0) != self.step);
        parts.extend(self.step.map(|step| (step, samples.under(step))));
        let mut told = Vec::new();
        for (method, part) in parts {
            let callees =
                part.split(|it| jdk_callee(&part, it).filter(|_| part.leaf(it) == part.frame_of(it, method)));
            if method == self.method {
                told.extend(
                    callees
                        .into_iter()
                        .map(|(callee, it)| (it.sum, format!("{callee}{}", on_line(it.spot(method))), None)),
                );
            } else if is_at_least(part.sum, PERCENT_OF_METHOD, samples.sum) {
                let callee = callees.first().filter(|it| is_at_least(it.1.sum, 50, part.sum));
                let callee = callee.map(|it| format!(" (in {})", it.0)).unwrap_or_default();
                let name = short_name(&profile.methods[method as usize]);
                told.push((
                    samples.under(method).sum,
                    format!("{name}{callee}{}", self.repetition(method).unwrap_or_default()),
                    Some((method, part.spot(method).line)),
                ));
            }
        }
        told.retain(|it| is_at_least(it.0, PERCENT_OF_METHOD, samples.sum));
        told.sort_by_key(|it| std::cmp::Reverse(it.0));
        told.truncate(2);
        for (number, (ns, name, _)) in told.iter().enumerate() {
            let amount = roughly(*ns, samples.sum);
            predicate += &if number == 0 {
                format!(": {amount} of it in {name}")
            } else {
                format!("; {amount} in {name}")
            };
        }

        // Each call has time for about as many steps as there are calls.
        let may_scan = exact_calls(profile, self.method).is_some_and(|calls| {
            calls >= quadratic::LEAST_CALLS && (calls / 10..calls * 100).contains(&(samples.sum / calls))
        });
        let to_prove = if may_scan {
            Some("pprof-jvm growth tells whether each call gets dearer with the input")
        } else {
            (!profile.has(Measure::Bytecodes)).then_some("--mode lines counts each line")
        };
        let finding = samples.spot(self.method).finding(
            profile,
            FindingKind::HotSpot,
            samples.sum,
            &predicate,
            "--callees",
        );
        Finding { related: told.iter().filter_map(|it| it.2).collect(), to_prove, ..finding }
            .reached_in(samples)
    }

    /// Counts do not say who called, so the callee must spend nearly all its time here.
    fn repetition(&self, callee: u32) -> Option<String> {
        let profile = self.samples.profile;
        let (steps, calls) = (exact_calls(profile, callee)?, exact_calls(profile, self.method)?);
        let everywhere = profile.rows[callee as usize].total(Measure::Running).weight();
        let is_here = is_at_least(self.samples.under(callee).sum, 80, everywhere);
        let each = if calls > 1 {
            format!(", about {} for each of these", format_count(steps / calls))
        } else {
            String::new()
        };
        (is_here && steps >= calls * MANY).then(|| format!(", which has {}{each}", plural(steps, "call")))
    }
}

/// What the sample's last changeable frame had called.
fn jdk_callee(work: &Work, sample: &Sample) -> Option<String> {
    let leaf = work.leaf(sample)?;
    let callee = work.profile.stack(sample.frame).take_while(|&it| it != leaf).last();
    callee_name(work.profile, &Charged { sample: *sample, at: work.profile.frame(leaf), callee })
}

fn on_line(spot: Spot) -> String {
    if spot.line == 0 { String::new() } else { format!(" (line {})", spot.line) }
}

/// The JIT blurs the border between a method and what was inlined into it, so a figure would promise too much.
fn roughly(part: u64, whole: u64) -> &'static str {
    let amounts = [(85, "nearly all"), (60, "most"), (40, "about half")];
    amounts.iter().find(|it| is_at_least(part, it.0, whole)).map_or("about a third", |it| it.1)
}
