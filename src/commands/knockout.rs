//! `pprof-jvm knockout`: makes one method return at once, for a time.

use crate::live::agent::Agent;
use crate::live::hotspot::{Exited, Jvm, Role, pid_of};
use crate::live::terminal::{Interrupt, consent, method_name, percent, text, time};
use anstream::println;
use anyhow::{Context, Result, bail, ensure};
use pprof_options::inspect::{Described, Inspection, LONGEST_CHANGE_MS, Reading};
use pprof_options::{MethodName, nearest, parse_duration};
use pprof_profile::format_count;
use std::process::ExitCode;
use std::time::{Duration, Instant};

const BASELINE: Duration = Duration::from_secs(1);
/// The agent's own deadline lies this far behind ours, so that we can read the count first.
const MARGIN: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The JVM: its pid, main class or jar, as `pprof-jvm ps` lists it
    jvm: String,
    /// com.acme.Service.handle for every overload, or 'com.acme.Service.handle(String, int)' for one
    method: String,
    /// What it returns [default: zero, false or null]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    returns: Option<String>,
    /// When to restore it; an hour at most
    #[arg(long = "for", value_name = "TIME", default_value = "10s", value_parser = parse_duration)]
    duration: Duration,
    /// Go ahead without being asked
    #[arg(long, short)]
    yes: bool,
}

pub(crate) fn run(Args { jvm, method, returns, duration, yes }: Args) -> Result<ExitCode> {
    let pid = pid_of(&jvm)?;
    let longest = Duration::from_millis(LONGEST_CHANGE_MS);
    ensure!(
        !duration.is_zero() && duration <= longest,
        "--for takes a time above zero and up to an hour; for a whole run, use `pprof-jvm run --knockout`"
    );
    let wanted = Wanted::parse(&method)?;
    let jvm = Jvm::find(pid)?;
    let interrupt = Interrupt::catch()?;
    let agent = Agent::reach(&jvm)?;
    let methods = wanted.choose(agent.inspect(Inspection::Methods { class: wanted.class.clone() })?)?;
    let names = methods.iter().map(method_name).collect::<Vec<_>>().join(" and ");
    let value = returns.as_deref().map(|value| format!(" {}", text(value))).unwrap_or_default();
    consent(&format!("{names} will return{value} at once, for {}.", time(duration)), yes, &interrupt)?;

    let (before, slept) = cpu_during(&jvm, || interrupt.sleep(BASELINE));
    slept?;
    let mut threads = jvm.threads()?;
    threads.retain(|_, thread| matches!(thread.role, Role::Java(_)));
    let calls = || {
        let reading: Reading =
            agent.inspect(Inspection::Read { threads: Vec::new(), methods: methods.clone() })?;
        anyhow::Ok(reading.calls.iter().sum::<u64>())
    };
    let millis = (duration + MARGIN).min(longest).as_millis() as u64;
    let asked_at = Instant::now();
    let mut change = agent.change(Inspection::KnockOut { methods: methods.clone(), returns, millis })?;
    let ended = || threads.iter().find(|(tid, _)| jvm.process.thread_usage(**tid).is_none());
    let start = Instant::now();
    let mut measure = || {
        let first = calls()?;
        println!("Knocked out {names}.");
        let rest = duration.saturating_sub(start.elapsed());
        let (during, ()) = cpu_during(&jvm, || {
            interrupt.wait_with_bar(Some("Knocked out"), rest, &jvm, || ended().is_none())
        });
        let skipped = calls()?.saturating_sub(first);
        // The agent's own deadline cannot have come until `millis` after it was asked.
        ensure!(
            change.undo()? || asked_at.elapsed() >= Duration::from_millis(millis),
            "another command restored {names} early, so there are no figures"
        );
        anyhow::Ok((during, skipped))
    };
    let (during, skipped) = match measure() {
        Err(error) if error.is::<Exited>() => bail!("JVM {pid} exited while {names} was knocked out"),
        outcome => outcome?,
    };
    println!(
        "Restored after {}; {} calls were seen to return at once.",
        time(start.elapsed()),
        format_count(skipped)
    );
    println!(
        "The JVM used {} of a CPU before, and {} during the knock-out.",
        percent(before),
        percent(during)
    );
    if let Some((_, thread)) = ended() {
        bail!(
            "stopped early: the thread \"{}\" ended, perhaps of the result; the program's stderr may say more, \
             and --returns gives another result",
            text(&thread.name)
        );
    }
    if skipped == 0 {
        println!(
            "A call that was already running is not affected, so a method that never returns is out of reach."
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn cpu_during<T>(jvm: &Jvm, work: impl FnOnce() -> T) -> (f64, T) {
    let (cpu, start) = (jvm.process.cpu(), Instant::now());
    let outcome = work();
    (jvm.process.cpu().saturating_sub(cpu).div_duration_f64(start.elapsed()), outcome)
}

/// A method as the user named it.
#[derive(Debug, PartialEq)]
struct Wanted {
    class: String,
    name: String,
    /// In brackets and without spaces, as a report shows them or as a descriptor.
    parameters: Option<String>,
}

impl Wanted {
    fn parse(typed: &str) -> Result<Self> {
        let (path, parameters) = typed.trim().split_at(typed.trim().find('(').unwrap_or(typed.trim().len()));
        let path = path.trim().replace("::", ".").replace(['/', '#'], ".");
        let parts = path.rsplit_once('.').filter(|(class, name)| !class.is_empty() && !name.is_empty());
        let (class, name) = parts.filter(|_| !path.contains('*')).with_context(|| {
            format!("'{}' is not one method; write it as com.acme.Service.handle", text(typed))
        })?;
        let parameters = (!parameters.is_empty()).then(|| parameters.replace(' ', ""));
        Ok(Self { class: class.into(), name: name.into(), parameters })
    }

    fn choose(&self, declared: Vec<Described>) -> Result<Vec<MethodName>> {
        let (class, name) = (text(&self.class), text(&self.name));
        let namesakes: Vec<_> = declared.iter().filter(|found| found.method.name == self.name).collect();
        if namesakes.is_empty() {
            let near = nearest(&self.name, declared.iter().map(|found| &found.method.name));
            let hint = near.map_or("name the class that declares it".into(), |near| {
                format!("did you mean {}?", text(near))
            });
            bail!("{class} declares no method {name}; {hint}");
        }
        let fits = |found: &&&Described| {
            let shown = method_name(&found.method).replace(' ', "");
            self.parameters
                .as_ref()
                .is_none_or(|typed| shown.ends_with(typed) || *typed == found.method.descriptor)
        };
        let chosen: Vec<_> = namesakes.iter().filter(fits).collect();
        let Some(first) = chosen.first() else {
            let overloads: Vec<_> = namesakes.iter().map(|found| method_name(&found.method)).collect();
            bail!("{class}.{name} has no such parameters; there is {}", overloads.join(" and "));
        };
        let allowed = chosen.iter().filter(|found| found.refusal.is_none());
        let allowed: Vec<_> = allowed.map(|found| found.method.clone()).collect();
        if let Some(refusal) = first.refusal.filter(|_| allowed.is_empty()) {
            bail!("{class}.{name} cannot be knocked out: {refusal}; choose a method that calls it");
        }
        Ok(allowed)
    }
}
