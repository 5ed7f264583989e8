//! No handler can cover a constructor's call of `super()` (JVMS 4.10.1.4), so an exception can take it off the stack
//! unseen. During that call the top is marked, with the constructor that should be entered next. Any other method
//! that is entered under such a top looks for its caller on the real stack.

use super::block::Top;
use super::exact::journal;
use super::thread_counters::ThreadCounters;
use crate::jvm::{Env, MethodId};
use crate::methods::{Methods, Probing};
use crate::support::lock;
use rustc_hash::FxHashMap;
use std::sync::Mutex;

/// Enough for a probe and a callback from the JDK's collections.
const USUAL_DEPTH: usize = 12;
/// Methods are forgotten past this many, since their classes may have been unloaded.
const MOST_KNOWN: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Hook,
    Registered { id: u32, is_constructor: bool },
    Other,
}

#[derive(Default)]
pub struct SuperCalls(Mutex<FxHashMap<MethodId, Known>>);

impl SuperCalls {
    /// Makes the marked top that of the true caller of the method that is being entered, and returns it.
    #[cold]
    pub fn settle(&self, env: &Env, methods: &Methods, counters: &ThreadCounters, entering: u32) -> Top {
        let block = counters.active_block();
        let mut top = block.top();
        if !top.is_marked() {
            return top;
        } else if top.expected() == entering || counters.is_muted() {
            top = top.in_super();
        } else if let Some((id, is_constructor)) = self.caller(env, methods) {
            if id != top.method() {
                top = journal::booked(counters).abandon_above(id, counters.timing).unwrap_or(Top(id.into()));
            }
            top = if is_constructor { top.in_super() } else { top.unmarked() };
        }
        block.set_top(top);
        top
    }

    /// The innermost method with a frame under the one that is being entered, or 0, and whether it is a constructor.
    fn caller(&self, env: &Env, methods: &Methods) -> Option<(u32, bool)> {
        let mut depth = USUAL_DEPTH;
        loop {
            let frames = env.own_stack_trace(depth).ok()?;
            let known = frames.iter().map(|frame| self.known(env, methods, frame.method));
            let has_frame = |id| methods.lock().get(id).is_some_and(|it| it.probing == Probing::Frame);
            let found = known.skip_while(|&it| it == Known::Hook).skip(1).find_map(|it| match it {
                Known::Registered { id, is_constructor } if has_frame(id) => Some((id, is_constructor)),
                _ => None,
            });
            if found.is_some() || frames.len() < depth {
                return Some(found.unwrap_or_default());
            }
            depth *= 16;
        }
    }

    fn known(&self, env: &Env, methods: &Methods, method: MethodId) -> Known {
        if let Some(&known) = lock(&self.0).get(&method) {
            return known;
        }
        let name = env.method_name(method).unwrap_or_default();
        let known = match methods.lock().find(&name.class, &name.name, &name.descriptor) {
            _ if name.class.starts_with("java.lang.PprofProbe") => Known::Hook,
            Some(id) => Known::Registered { id, is_constructor: name.name == "<init>" },
            None => Known::Other,
        };
        let mut all = lock(&self.0);
        if all.len() == MOST_KNOWN {
            all.clear();
        }
        *all.entry(method).or_insert(known)
    }
}
