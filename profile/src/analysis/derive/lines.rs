//! Turns the samples by place into the times of lines and of scopes.

use crate::model::{Interner, Line, Profile};

/// Lines keep their counts; those seen only in samples are added.
pub(crate) fn derive_lines(profile: &mut Profile) {
    let mut lines = Interner::default();
    let method_of = |node: u32| profile.nodes[node as usize].method;
    let line_of: Vec<u32> =
        profile.places.iter().map(|it| lines.intern((method_of(it.node), it.line))).collect();
    let mut times = vec![Line::default(); lines.values().len()];
    let mut running_under = vec![0; profile.places.len()];
    for time in &profile.place_times {
        let (state, line) = (&profile.states[time.state as usize], line_of[time.place as usize]);
        let line = &mut times[line as usize];
        if state.idle {
            continue;
        } else if state.waiting.is_some() {
            line.self_waiting_ns += time.ns;
        } else {
            line.self_ns += time.ns;
            line.self_samples += time.samples;
            running_under[time.place as usize] += time.ns;
        }
    }
    add_totals(profile, &line_of, running_under, &mut times);

    for line in profile.methods.iter_mut().flat_map(|method| &mut method.lines) {
        (line.self_ns, line.total_ns, line.self_waiting_ns, line.self_samples) = (0, 0, 0, 0);
    }
    for (&(method, line), times) in lines.values().iter().zip(times).filter(|((_, line), _)| *line > 0) {
        profile.methods[method as usize].lines.push(Line { line, ..times });
    }
    profile.methods.iter_mut().for_each(|method| method.join_lines());
}

/// A line's total counts only its outermost place on a stack.
fn add_totals(profile: &Profile, line_of: &[u32], mut running_under: Vec<u64>, times: &mut [Line]) {
    let mut children = vec![Vec::new(); profile.places.len()];
    let mut pending = Vec::new();
    for (index, place) in profile.places.iter().enumerate().rev() {
        match place.parent {
            Some(parent) => {
                running_under[parent as usize] += running_under[index];
                children[parent as usize].push(index);
            }
            None => pending.push(Step::Enter(index)),
        }
    }
    let mut is_on_stack = vec![false; times.len()];
    while let Some(step) = pending.pop() {
        match step {
            Step::Leave { line } => is_on_stack[line] = false,
            Step::Enter(place) => {
                let line = line_of[place] as usize;
                if !std::mem::replace(&mut is_on_stack[line], true) {
                    times[line].total_ns += running_under[place];
                    pending.push(Step::Leave { line });
                }
                pending.extend(children[place].iter().copied().map(Step::Enter));
            }
        }
    }
}

enum Step {
    Enter(usize),
    Leave { line: usize },
}

pub(crate) fn derive_scopes(profile: &mut Profile) {
    for scope in &mut profile.scopes {
        (scope.running_ns, scope.waiting_ns) = (0, 0);
    }
    for time in &profile.place_times {
        let state = &profile.states[time.state as usize];
        if let Some(scope) = time.scope.filter(|_| !state.idle) {
            let scope = &mut profile.scopes[scope as usize];
            *if state.waiting.is_some() { &mut scope.waiting_ns } else { &mut scope.running_ns } += time.ns;
        }
    }
}
