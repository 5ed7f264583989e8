//! Step 3: the experiments, as the user sees them, and the verdict.

use super::bisect::{self, Finding, Verdict};
use super::lab::{Experiment, Halt, LONGEST_KNOCKOUT, Lab, Load};
use super::stacks::{self, Stack};
use super::{Quarry, unseen};
use crate::live::terminal::{INTERPRETED, consent, method_name, percent, text, time};
use anstream::println;
use anyhow::Result;
use pprof_options::inspect::MethodName;
use pprof_profile::format_count;
use std::time::Duration;

/// The share of the thread's load that a knock-out must remove. Of a stack that the user chose, it is that share
/// of the stack's part, but never less than can be told from noise.
const NEEDED: f64 = 0.5;
const LEAST_NEEDED: f64 = 0.25;

/// Whether a verdict was reached.
pub(super) fn run(quarry: &Quarry, stacks: &[Stack], chosen: Option<usize>, yes: bool) -> Result<bool> {
    let index = chosen.unwrap_or(0);
    let needed = chosen.map_or(NEEDED, |index| (NEEDED * stacks::share(stacks, index)).max(LEAST_NEEDED));
    let why_not = match prove(quarry, &stacks[index], needed, chosen.is_some(), yes) {
        Ok(None) => return Ok(true),
        Ok(Some(why_not)) => why_not,
        Err(error) if error.is::<Halt>() => {
            println!("\nNo verdict: {error}.");
            return Ok(false);
        }
        Err(error) => return Err(error),
    };
    println!("\nNo verdict: {why_not}.");
    let (pid, tid) = (quarry.agent.jvm.pid(), quarry.consumer.tid);
    match stacks.get(index + 1).and_then(|_| stacks::suspect(stacks, index + 1)) {
        Some((suspect, _)) => println!(
            "The next stack has {} of the samples, in {}. To test it:\n  \
             pprof-jvm hunt {pid} --prove --thread {tid} --stack {}",
            percent(stacks::share(stacks, index + 1)),
            suspect.name(),
            index + 2
        ),
        None => println!("The thread has no further stack. --thread chooses another thread."),
    }
    Ok(false)
}

/// Prints the verdict, or returns why there is none.
fn prove(quarry: &Quarry, stack: &Stack, needed: f64, is_chosen: bool, yes: bool) -> Result<Option<String>> {
    let frames = stack.own_frames();
    let allowed = frames.iter().filter(|place| place.described.refusal.is_none());
    let sampled: Vec<_> = allowed.map(|place| place.described.method.clone()).collect();
    if sampled.is_empty() {
        return Ok(Some(
            "the stack has only the JDK's methods and initialisers, which are left alone".into(),
        ));
    }
    let plan = format!(
        "One at a time, methods on this stack, or hot ones that they call, will return zero, false or null\n\
         at once: each for about a second, and for {} s at most.",
        LONGEST_KNOCKOUT.as_secs()
    );
    consent(&plan, yes, quarry.interrupt)?;
    let longer = unseen::lead_on(quarry, &sampled, is_chosen)?;
    if let Some(hot) = longer.as_ref().and_then(|methods| methods.last()) {
        println!("  Probes find the time in {}, which the samples missed.", method_name(hot));
    }
    let methods = longer.unwrap_or(sampled);

    let mut lab = Lab::open(quarry, &methods, needed)?;
    let Some(unit) = lab.unit else {
        println!(
            "  {} got a counter, but never returned.\n  {INTERPRETED}",
            method_name(&methods[methods.len() - 1])
        );
        let innermost = frames.last().map(|place| place.name()).unwrap_or_default();
        return Ok(Some(format!(
            "no method on the stack returned and was called again in {:.0} s. A knock-out does not replace a \
             running frame, so none was tried.\nThe samples put the loop in {innermost}",
            lab.baseline().wall
        )));
    };
    let candidates: Vec<_> =
        (unit..methods.len()).filter(|method| lab.baseline().calls[*method] > 0).collect();
    if let Some(running) = methods[..unit].last() {
        println!(
            "  {} seldom or never returns, so it cannot be knocked out.\n  {INTERPRETED}",
            method_name(running)
        );
    }
    println!("  Progress is counted in calls of {}.", method_name(&methods[unit]));
    println!("  {:>13} {:>25} {:>21}", "CPU", "calls a second", "CPU time a call");
    let pair = |width: usize| format!("{:>width$} {:>width$}", "before", "during");
    println!("  {} {} {}  {:<14} knocked out", pair(6), pair(12), pair(10), "the load");
    let verdict = bisect::search(candidates, |method, confirming| {
        let experiment = lab.experiment(method, unit)?;
        show(&experiment, unit, &methods[method], confirming);
        Ok(experiment.finding)
    })?;
    drop(lab);

    let name = |method: usize| method_name(&methods[method]);
    match verdict {
        Verdict::Proven { method, removed, callee } => {
            println!("\nVerdict: {} is the hotspot.", name(method));
            let thread = text(&quarry.consumer.thread.name);
            println!(
                "Without it, \"{thread}\" needs {} less CPU time for the same progress.",
                percent(removed)
            );
            match callee {
                Some(callee) => println!("Without {}, deeper on the stack, the load stays.", name(callee)),
                None => println!("No deeper method could be knocked out."),
            }
            println!("Every method is restored, and the load came back each time.");
            Ok(None)
        }
        Verdict::Inconsistent(method) => {
            Ok(Some(format!("the experiments on {} disagree; the load may come and go", name(method))))
        }
        Verdict::Nothing => {
            let rest = unit.checked_sub(1).map(|running| {
                format!(".\nIt may be in {} itself, whose running frame cannot be replaced", name(running))
            });
            Ok(Some(format!(
                "no knock-out removed {} of the load{}",
                percent(needed),
                rest.unwrap_or_default()
            )))
        }
    }
}

fn show(
    Experiment { before, during, finding }: &Experiment,
    unit: usize,
    method: &MethodName,
    confirming: bool,
) {
    let rate = |load: &Load| format_count((load.calls[unit] as f64 / load.wall).round() as u64);
    let cost = |load: &Load| load.cost(unit).map_or("-".into(), |cost| time(Duration::from_secs_f64(cost)));
    let finding = match finding {
        Finding::Removes(_) => "goes",
        Finding::Stays => "stays",
        Finding::Unclear(why) => why,
    };
    println!(
        "  {:>6} {:>6} {:>12} {:>12} {:>10} {:>10}  {finding:<14} {}{}",
        percent(before.cpu_share()),
        percent(during.cpu_share()),
        rate(before),
        rate(during),
        cost(before),
        cost(during),
        method_name(method),
        if confirming { ", to confirm" } else { "" }
    );
}
