//! Copies the tables of profiles into one that numbers their methods, threads and scopes otherwise.

use super::{Code, Count, Entry, EntryTime, Frame, Interner, Label, Part, Profile, Sample, State, What};

/// Where each entry of a profile's lists goes.
pub(crate) struct Renumbering<'a> {
    /// A method that goes nowhere loses its counts, and leaves its samples to its callers.
    pub methods: &'a [Option<u32>],
    pub threads: &'a dyn Fn(u32) -> u32,
    pub scopes: &'a dyn Fn(u32) -> u32,
    /// Makes the names in states and sites comparable.
    pub names: fn(&str) -> String,
}

#[derive(Default)]
pub(crate) struct Builder {
    /// All but the three lists below.
    pub profile: Profile,
    frames: Interner<Frame>,
    code: Interner<Code>,
    states: Interner<State>,
    /// Past this many frames, new ones lose their lines; past twice as many, all callers but the known ones.
    pub most_frames: Option<usize>,
    pub lost_lines: bool,
    pub lost_callers: bool,
}

impl Builder {
    /// Returns where each of the profile's frames went.
    pub fn add(&mut self, from: &Profile, to: &Renumbering) -> Vec<Option<u32>> {
        let mut next = 0;
        let mut moved = |it: &Code| {
            let part = match &it.part {
                Part::Site(kind, target) => Part::Site(*kind, (to.names)(target)),
                other => other.clone(),
            };
            let code = Code { method: to.methods[it.method as usize]?, file: it.file.clone(), part, ..*it };
            // Each profile has a method's code in the same order, which saves most look-ups.
            let is_next = self.code.values().get(next as usize) == Some(&code);
            next = 1 + if is_next { next } else { self.code.intern(code) };
            Some(next - 1)
        };
        let code = Vec::from_iter(from.code.iter().map(&mut moved));
        self.add_rows(from, to, &code)
    }

    fn add_rows(&mut self, from: &Profile, to: &Renumbering, code: &[Option<u32>]) -> Vec<Option<u32>> {
        let frames = self.add_frames(from, to.methods);
        let state = |it: &State| State {
            lock: it.lock.as_deref().map(to.names),
            inside: it.inside.as_deref().map(to.names),
            allocated: it.allocated.as_deref().map(to.names),
            ..it.clone()
        };
        let states: Vec<u32> = from.states.iter().map(|it| self.states.intern(state(it))).collect();
        self.profile.samples.extend(from.samples.iter().filter_map(|it| {
            let (thread, scope) = ((to.threads)(it.thread), it.scope.map(to.scopes));
            Some(Sample {
                thread,
                frame: frames[it.frame as usize]?,
                state: states[it.state as usize],
                scope,
                ..*it
            })
        }));
        let method = |method: u32| to.methods[method as usize];
        self.profile.entries.extend(from.entries.iter().map(|it| {
            let times = it.times.iter().filter_map(|it| {
                Some(EntryTime { frame: frames[it.frame as usize]?, state: states[it.state as usize], ..*it })
            });
            let calls =
                it.calls.as_ref().map(|it| it.iter().filter_map(|it| Some((method(it.0)?, it.1))).collect());
            Entry { scope: (to.scopes)(it.scope), times: times.collect(), calls, ..it.clone() }
        }));
        let caller = |caller: Option<u32>| caller.map_or(Some(None), |it| method(it).map(Some));
        self.profile.counts.reserve(from.counts.len());
        self.profile.counts.extend(from.counts.iter().filter_map(|it| {
            let label = match it.label {
                Label::Run => Label::Run,
                Label::Thread(thread) => Label::Thread((to.threads)(thread)),
                Label::Scope(scope) => Label::Scope((to.scopes)(scope)),
            };
            let what = match it.what {
                What::All => What::All,
                What::Method(it) => What::Method(method(it)?),
                What::Total(it) => What::Total(method(it)?),
                What::Code(it) => What::Code(code[it as usize]?),
                What::Edge { caller: from, callee } => {
                    What::Edge { caller: caller(from)?, callee: method(callee)? }
                }
                What::Outgoing { caller: from, callee } => {
                    What::Outgoing { caller: caller(from)?, callee: method(callee)? }
                }
            };
            Some(Count { label, what, ..*it })
        }));
        frames
    }

    fn add_frames(&mut self, from: &Profile, methods: &[Option<u32>]) -> Vec<Option<u32>> {
        let most = self.most_frames.unwrap_or(usize::MAX / 2);
        // With each, the nearest frame that has all its callers.
        let mut moved: Vec<(Option<u32>, Option<u32>)> = Vec::with_capacity(from.frames.len());
        for frame in &from.frames {
            let (below, parent) = frame.parent.map_or((None, None), |it| moved[it as usize]);
            let Some(method) = methods[frame.method as usize] else {
                moved.push((below, parent));
                continue;
            };
            let lined = Frame { parent, method, line: frame.line };
            let whole = self.frames.intern_within(lined, most).or_else(|| {
                self.lost_lines |= frame.line > 0;
                self.frames.intern_within(Frame { line: 0, ..lined }, 2 * most)
            });
            self.lost_callers |= whole.is_none();
            let index = whole.unwrap_or_else(|| self.frames.intern(Frame { parent: None, method, line: 0 }));
            moved.push((Some(index), whole.or(parent)));
        }
        moved.into_iter().map(|(index, _)| index).collect()
    }

    pub fn frames(&self) -> usize {
        self.frames.values().len()
    }

    /// The profile as it stands.
    pub fn snapshot(&self) -> Profile {
        let (frames, code, states) =
            (self.frames.values().into(), self.code.values().into(), self.states.values().into());
        Profile { frames, code, states, ..self.profile.clone() }
    }

    pub fn finish(self) -> Profile {
        let (frames, code, states) =
            (self.frames.into_values(), self.code.into_values(), self.states.into_values());
        let mut profile = Profile { frames, code, states, ..self.profile };
        profile.join_rows();
        profile
    }
}

impl Profile {
    /// Without the methods for which `is_kept` is false, as [`Renumbering::methods`] says.
    pub(crate) fn with_methods(mut self, is_kept: &[bool]) -> Self {
        let methods = numbered(is_kept.iter().copied());
        let code = numbered(self.code.iter().map(|it| is_kept[it.method as usize]));
        self.code.retain_mut(|it| methods[it.method as usize].map(|method| it.method = method).is_some());
        let mut builder = Builder::default();
        let same = |index| index;
        let frames = builder.add_rows(
            &self,
            &Renumbering { methods: &methods, threads: &same, scopes: &same, names: str::to_owned },
            &code,
        );
        for track in self.timeline.iter_mut().flat_map(|it| &mut it.tracks) {
            track.slices.retain_mut(|it| frames[it.node as usize].map(|frame| it.node = frame).is_some());
        }
        let Profile { samples, counts, entries, frames, states, .. } = builder.finish();
        let methods = self.methods.into_iter().zip(is_kept).filter(|it| *it.1).map(|it| it.0).collect();
        Self { samples, counts, entries, frames, states, methods, ..self }
    }
}

fn numbered(is_kept: impl Iterator<Item = bool>) -> Vec<Option<u32>> {
    let mut next = 0..;
    is_kept.map(|is_kept| is_kept.then(|| next.next()).flatten()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_tree_loses_lines_before_callers_and_never_the_method_on_top() {
        let frames = (0..6u32).map(|it| Frame { parent: it.checked_sub(1), method: it, line: 7 }).collect();
        let (mut builder, same) = (Builder { most_frames: Some(2), ..Builder::default() }, |index| index);
        let to = Renumbering {
            methods: &[0, 1, 2, 3, 4, 5].map(Some),
            threads: &same,
            scopes: &same,
            names: str::to_owned,
        };
        builder.add(&Profile { frames, ..Profile::default() }, &to);
        let kept: Vec<_> =
            builder.finish().frames.iter().map(|it| (it.method, it.line, it.parent.is_some())).collect();
        assert_eq!(
            kept,
            [(0, 7, false), (1, 7, true), (2, 0, true), (3, 0, true), (4, 0, false), (5, 0, false)]
        );
    }
}
