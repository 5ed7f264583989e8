//! Says where the calls of an API count came from.

use crate::jvm::{Env, Frame};
use crate::methods::{MethodName, is_hidden, package_of};
use crate::probe::scopes::Sum;
use crate::support::lock;
use pprof_frameworks::launchers::is_test_runner;
use pprof_options::{Loader, is_jdk_class};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;

const SHOWN: usize = 10;

/// The calls, and then a line for each caller, the most frequent first.
pub fn describe(env: &Env, sum: &Sum) -> String {
    let (stacks, mut names) = (lock(&sum.stacks).clone(), FxHashMap::default());
    let calls = sum.total.load(Relaxed);
    for frame in stacks.keys().flatten() {
        names.entry(frame.method).or_insert_with(|| env.method_name(frame.method).unwrap_or_default());
    }
    let mut callers: FxHashMap<String, u64> = FxHashMap::default();
    for (stack, calls) in &stacks {
        let frames: Vec<_> = stack.iter().map(|frame| (frame, &names[&frame.method])).collect();
        *callers.entry(caller(env, &frames)).or_default() += calls;
    }
    let mut callers: Vec<_> = callers.into_iter().collect();
    callers.sort_by(|a, b| (Reverse(a.1), &a.0).cmp(&(Reverse(b.1), &b.0)));
    callers.truncate(SHOWN);
    let mut text: String =
        callers.iter().map(|(caller, calls)| format!("\n  {calls} from {caller}")).collect();
    match calls.saturating_sub(callers.iter().map(|it| it.1).sum()) {
        0 => {}
        rest => text += &format!("\n  and {rest} more"),
    }
    format!("{calls}{text}")
}

/// The nearest caller in the test's own code, and the direct one if that is another. `frames` start with the probe
/// and the counted method.
fn caller(env: &Env, frames: &[(&Frame, &MethodName)]) -> String {
    let mut frames = frames.iter().skip_while(|it| it.1.class.starts_with("java.lang.PprofProbe"));
    let counted = frames.next().map(|it| it.1);
    let is_bridge = |it: &MethodName| {
        counted.is_some_and(|to| (&to.class, &to.name) == (&it.class, &it.name) && to != it)
    };
    let frames = frames.skip_while(|it| is_bridge(it.1));
    let is_written =
        |class: &str| !is_hidden(class) && !class.contains("$$") && !is_jdk_class(class, Loader::System);
    let mut written = frames.clone().filter(|it| is_written(&it.1.class) && !is_test_runner(&it.1.class));
    let test = written.clone().last();
    let own =
        written.find(|it| test.is_some_and(|test| organisation(&test.1.class) == organisation(&it.1.class)));
    let direct = frames.clone().find(|it| !is_hidden(&it.1.class));
    let spell = |(frame, name): &(&Frame, &MethodName)| {
        let line =
            env.line_at(frame.method, frame.location).map(|it| format!(", line {it}")).unwrap_or_default();
        format!("{}.{}{line}", name.class, name.name)
    };
    match (own, direct) {
        (Some(own), Some(direct)) if own.0 != direct.0 => {
            format!("{}, through {}.{}", spell(own), direct.1.class, direct.1.name)
        }
        (_, Some(direct)) => spell(direct),
        (_, None) => "native code".into(),
    }
}

/// `com.acme` for `com.acme.shop.Cart`.
fn organisation(class: &str) -> Vec<&str> {
    package_of(class).split('.').take(2).collect()
}
