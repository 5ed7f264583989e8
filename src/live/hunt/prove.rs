//! Step 3: the experiments, as the user sees them, and the verdict.

use super::lab::{COUNTING, Experiment, LONGEST_KNOCKOUT, Lab};
use super::load::{self, Load};
use super::meter::{NoVerdict, Target};
use super::pools::Time;
use super::samples::{Samples, Sampling};
use super::search::{self, Effect, Outcome};
use super::stacks::{self, Stack};
use super::study;
use crate::live::terminal::{INTERPRETED, consent, method_name, percent, text, time};
use anstream::println;
use anyhow::{Result, bail};
use pprof_options::MethodName;
use pprof_options::inspect::{Described, Inspection};
use pprof_profile::format_count;
use std::time::Duration;

/// Prints the verdict or why there is none, and returns whether there is one.
pub(super) fn run(
    target: &Target,
    samples: &Samples,
    stack: &Stack,
    window: Duration,
    yes: bool,
) -> Result<bool> {
    match prove(target, samples, stack, window, yes) {
        Err(error) if error.is::<NoVerdict>() => {
            println!("\nNo verdict: {error}.");
            Ok(false)
        }
        outcome => outcome.map(|()| true),
    }
}

fn prove(target: &Target, samples: &Samples, stack: &Stack, window: Duration, yes: bool) -> Result<()> {
    let methods = changeable(target, stack)?;
    let plan = format!(
        "The suspect will return zero, false or null at once: for about a second, and for {} s at most.\n\
         If the load stays, its nearest callers follow, one at a time.",
        LONGEST_KNOCKOUT.as_secs()
    );
    consent(&plan, yes, target.interrupt)?;
    if !samples.is_coarse || target.time == Time::Waiting {
        return experiments(target, Lab::open(target, &methods)?, &methods, stack, samples);
    }

    // The counters make the JIT compile the suspect again, and while we watch it notes what it inlines.
    let sampling = Sampling::start(target.agent, COUNTING)?;
    let lab = Lab::open(target, &methods)?;
    let finer = study::sample(target.agent, target.interrupt, window, |samples| {
        study::is_enough(samples, target.pool, target.time)
    })?;
    drop(sampling);
    let suspect = stack.suspect().method_name();
    let finer_stacks = stacks::of(&finer, &target.pool.samples(&finer, target.time));
    let is_heir = |it: &&Stack| {
        it.frames.iter().any(|frame| frame.is_in(&suspect))
            && it.doubt(false).is_none()
            && it.share > stack.share / 2.0
    };
    match finer_stacks.iter().find(is_heir).filter(|it| !it.suspect().is_in(&suspect)) {
        Some(heir) => {
            println!("  Compiled again, the suspect's time shows in {}.", heir.suspect().name());
            let methods = changeable(target, heir)?;
            let deeper = Lab::open(target, &methods)?;
            drop(lab);
            experiments(target, deeper, &methods, heir, &finer)
        }
        None => experiments(target, lab, &methods, stack, samples),
    }
}

/// The stack's chain, without what the agent will not change.
fn changeable(target: &Target, stack: &Stack) -> Result<Vec<MethodName>> {
    let mut methods = Vec::new();
    for frame in stack.chain().into_iter().filter(|it| it.is_programs()) {
        let declared: Vec<Described> =
            target.agent.inspect(Inspection::Methods { class: frame.method.class.clone() })?;
        match declared.into_iter().find(|it| frame.is_in(&it.method)) {
            Some(Described { method, refusal: None }) => methods.push(method),
            Some(Described { method, refusal: Some(why) }) if frame.index == stack.suspect().index => {
                println!("  {} cannot be knocked out: {why}.", method_name(&method));
            }
            _ => {}
        }
    }
    if methods.is_empty() {
        bail!(NoVerdict(
            "the stack has only the JDK's methods and initialisers, which are left alone".into()
        ));
    }
    Ok(methods)
}

fn experiments(
    target: &Target,
    mut lab: Lab,
    methods: &[MethodName],
    stack: &Stack,
    samples: &Samples,
) -> Result<()> {
    let name = |method: usize| method_name(&methods[method]);
    let watched = time(Duration::from_secs_f64(lab.baseline.wall));
    let Some(unit) = lab.unit else {
        println!(
            "  {} got a counter, and may still be in its call.\n  {INTERPRETED}",
            name(methods.len() - 1)
        );
        bail!(NoVerdict(format!(
            "no method with a counter was called twice in {watched}. A knock-out does not replace a running frame, \
             so none was tried.\nThe samples put the time in {}",
            stack.suspect().name()
        )));
    };
    if let Some(running) = (0..unit).rfind(|&method| lab.baseline.calls[method] == 0) {
        println!(
            "  {} was not called in {watched}, so it may be in one long call.\n  {INTERPRETED}",
            name(running)
        );
    }
    let studied = target.pool.samples(samples, target.time);
    let mut candidates = stacks::to_test(methods, &stack.suspect().method_name(), samples, &studied);
    candidates.retain(|&method| method >= unit && lab.baseline.calls[method] > 0);
    if candidates.is_empty() {
        bail!(NoVerdict(format!(
            "neither the suspect nor a caller that does little else could be tested in {watched}"
        )));
    }

    let needed = load::needed(stack.share);
    let (level, cost) = match target.time {
        Time::Running => ("CPU", "CPU time"),
        Time::Waiting => ("waiting", "waiting time"),
    };
    println!("  Progress is counted in calls of {}.", name(unit));
    println!("  The load goes if the {cost} for a call falls by {}.", percent(needed));
    println!("  {level:>13} {:>25} {:>21}", "calls a second", format!("{cost} a call"));
    let pair = |width: usize| format!("{:>width$} {:>width$}", "before", "during");
    println!("  {} {} {}  {:<14} knocked out", pair(6), pair(12), pair(10), "the load");
    let outcome = search::outwards(&candidates, |method, confirming| {
        let experiment = lab.experiment(method, unit, needed);
        println!(
            "{} {}{}",
            row(&experiment, unit),
            name(method),
            if confirming { ", to confirm" } else { "" }
        );
        experiment.effect
    })?;
    drop(lab);

    match outcome {
        Outcome::Proven { method, removed, callee } => {
            println!("\nVerdict: {} is the hotspot.", name(method));
            let threads = text(&target.pool.name);
            println!(
                "Without it, \"{threads}\" needs {} less {cost} for the same progress.",
                percent(removed)
            );
            if let Some(callee) = callee {
                println!("Without {}, deeper on the stack, the load stays.", name(callee));
            }
            println!("Every method is restored, and the load came back each time.");
            Ok(())
        }
        Outcome::Inconsistent(method) => {
            bail!(NoVerdict(format!(
                "the experiments on {} disagree; the load may come and go",
                name(method)
            )))
        }
        Outcome::Nothing => bail!(NoVerdict(format!("no knock-out removed {} of the load", percent(needed)))),
    }
}

fn row(Experiment { before, during, effect }: &Experiment, unit: usize) -> String {
    let pair = |width: usize, figure: &dyn Fn(&Load) -> Option<String>| {
        let [before, during] =
            [Some(before), during.as_ref()].map(|it| it.and_then(figure).unwrap_or("-".into()));
        format!("{before:>width$} {during:>width$}")
    };
    let effect = match effect {
        Ok(Effect::Removes(_)) => "goes",
        Ok(Effect::Stays) => "stays",
        Ok(Effect::Unclear(why)) => why,
        Err(_) => "cut short",
    };
    format!(
        "  {} {} {}  {effect:<14}",
        pair(6, &|load| Some(percent(load.level()))),
        pair(12, &|load| Some(format_count((load.calls[unit] as f64 / load.wall).round() as u64))),
        pair(10, &|load| load.cost(unit).map(|cost| time(Duration::from_secs_f64(cost)))),
    )
}
