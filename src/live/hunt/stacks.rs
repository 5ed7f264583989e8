//! Step 2: which method answers for the threads' time, and whether the samples bear that out.

use super::samples::{Author, Frame, Samples, count};
use pprof_options::MethodName;
use pprof_profile::{Measure, Sample, State, Wait};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

/// With fewer samples, a share may be off by more than a third of itself.
pub(super) const LEAST_SAMPLES: u64 = 30;
pub(super) const LEAST_SHARE: f64 = 0.2;
/// A caller that has less of its time in the suspect serves other work too, as a dispatcher does.
const DEVOTED: f64 = 2.0 / 3.0;
const MOST_CALLERS_TESTED: usize = 3;
/// Of a stack without the user's code, only so many frames get counters.
const MOST_LIBRARY_FRAMES: usize = 8;

/// The samples that one method answers for, whoever called it.
#[derive(Debug)]
pub(super) struct Stack<'a> {
    pub samples: u64,
    /// Of the time that is studied.
    pub share: f64,
    /// Those of the most frequent sample at the suspect's hottest line, outermost first.
    pub frames: Vec<Frame<'a>>,
    pub state: &'a State,
    /// The suspect's index in the frames.
    depth: usize,
    /// The share of the stack's time that is at that line.
    pub line_share: f64,
}

#[derive(Debug, PartialEq)]
pub(super) enum Doubt {
    FewSamples,
    SmallShare,
    NoMethod,
}

impl<'a> Stack<'a> {
    pub fn suspect(&self) -> Frame<'a> {
        self.frames[self.depth]
    }

    /// The user's frame that led to a suspect in a library.
    pub fn own_caller(&self) -> Option<Frame<'a>> {
        self.frames[..=self.depth]
            .iter()
            .copied()
            .rfind(|it| it.author == Author::User)
            .filter(|_| self.suspect().author != Author::User)
    }

    /// Why this stack names no suspect. One that the user chose may have any share.
    pub fn doubt(&self, is_chosen: bool) -> Option<Doubt> {
        match () {
            _ if self.samples < LEAST_SAMPLES => Some(Doubt::FewSamples),
            _ if self.suspect().author == Author::Jvm => Some(Doubt::NoMethod),
            _ => (self.share < LEAST_SHARE && !is_chosen).then_some(Doubt::SmallShare),
        }
    }

    /// Whether chance alone could have put this stack ahead of the other: two standard errors.
    pub fn is_level_with(&self, other: &Stack) -> bool {
        let error = ((self.share + other.share) * self.share / self.samples as f64).sqrt();
        self.share - other.share < 2.0 * error
    }

    /// The methods that may get a counter, each once and outermost first. The suspect is last. A framework's
    /// frames are left alone: they serve all requests, and some never return.
    pub fn chain(&self) -> Vec<Frame<'a>> {
        let (suspect, callers) = (self.suspect(), &self.frames[..self.depth]);
        let author =
            callers.iter().chain([&suspect]).map(|it| it.author).max().filter(|it| *it >= Author::Library);
        let mut seen = HashSet::from([suspect.method_name()]);
        let mut chain: Vec<_> = callers
            .iter()
            .copied()
            .filter(|it| Some(it.author) == author && seen.insert(it.method_name()))
            .collect();
        if author == Some(Author::Library) {
            chain.drain(..chain.len().saturating_sub(MOST_LIBRARY_FRAMES));
        }
        chain.push(suspect);
        chain
    }
}

/// The largest first.
pub(super) fn of<'a>(all: &'a Samples, studied: &[&'a Sample]) -> Vec<Stack<'a>> {
    let key = |it| (all.frame(answering(all, it)).method, all.state(it).waiting, &all.state(it).lock);
    let total = time(studied).max(1) as f64;
    let mut stacks: Vec<_> = grouped(studied, key).iter().map(|group| stack(all, group, total)).collect();
    stacks.sort_by(|a, b| b.share.total_cmp(&a.share));
    stacks
}

/// The user's innermost frame answers for what it calls, unless one method of a library takes most of that.
fn stack<'a>(all: &'a Samples, group: &[&'a Sample], total: f64) -> Stack<'a> {
    let hottest = grouped(group, |it| all.frame(innermost(all, it)).method).swap_remove(0);
    // Where a library waits says less than which of the user's lines made it.
    let takes_most = group[0].measure == Measure::Running && time(&hottest) * 3 > time(group) * 2;
    let group = if takes_most { &hottest } else { group };
    let charge = |it| if takes_most { innermost(all, it) } else { answering(all, it) };
    let at_line = grouped(group, |it| all.frame(charge(it)).line).swap_remove(0);
    let example = grouped(&at_line, |it| it.frame)[0][0];
    let mut frames: Vec<_> = all.frames_of(example).collect();
    frames.reverse();
    Stack {
        samples: count(group),
        share: time(group) as f64 / total,
        depth: all.stack(charge(example)).count() - 1,
        frames,
        state: all.state(example),
        line_share: time(&at_line) as f64 / time(group).max(1) as f64,
    }
}

/// The innermost frame of the user's; without one, of a library; and so on.
fn answering(all: &Samples, sample: &Sample) -> u32 {
    all.frames_of(sample).min_by_key(|it| Reverse(it.author)).map_or(sample.frame, |it| it.index)
}

/// The same, with a library's frame as good as the user's.
fn innermost(all: &Samples, sample: &Sample) -> u32 {
    all.frames_of(sample).find(Frame::is_programs).map_or_else(|| answering(all, sample), |it| it.index)
}

fn time(samples: &[&Sample]) -> u64 {
    samples.iter().map(|it| it.value).sum()
}

/// The group with the most time first.
fn grouped<'a, K: Ord>(samples: &[&'a Sample], key: impl Fn(&'a Sample) -> K) -> Vec<Vec<&'a Sample>> {
    let mut groups: BTreeMap<K, Vec<&Sample>> = BTreeMap::new();
    samples.iter().for_each(|it| groups.entry(key(it)).or_default().push(it));
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_cached_key(|group| Reverse(time(group)));
    groups
}

/// The methods of `chain` to knock out, in order: the suspect, then its callers as long as they do little else.
pub(super) fn to_test(
    chain: &[MethodName],
    suspect: &MethodName,
    all: &Samples,
    studied: &[&Sample],
) -> Vec<usize> {
    let is_devoted = |&caller: &usize| {
        let under: Vec<_> = studied.iter().copied().filter(|it| all.is_under(it, &chain[caller])).collect();
        let in_suspect: u64 = under.iter().filter(|it| all.is_under(it, suspect)).map(|it| it.value).sum();
        in_suspect as f64 >= DEVOTED * time(&under) as f64
    };
    (0..chain.len()).rev().take_while(is_devoted).take(1 + MOST_CALLERS_TESTED).collect()
}

/// For a queue at a lock, what the threads do that are further on in the suspect, and so may hold it.
pub(super) fn past_the_lock<'a>(queue: &Stack, all: &'a Samples) -> Option<Stack<'a>> {
    let (is_lock, suspect) =
        (|state: &State| state.waiting == Some(Wait::Lock), queue.suspect().method_name());
    let is_past =
        |it: &&Sample| !is_lock(all.state(it)) && all.caused_ns(it) > 0 && all.is_under(it, &suspect);
    let past: Vec<_> = all.samples.iter().filter(is_past).collect();
    of(all, &past)
        .into_iter()
        .next()
        .filter(|it| is_lock(queue.state) && it.share > 0.5 && it.doubt(false).is_none())
}

#[cfg(test)]
mod tests {
    use super::super::samples::fixed;
    use super::*;

    fn running(rows: &[(&str, u64)]) -> Samples {
        fixed::samples(&rows.iter().map(|&(stack, count)| ("t", stack, "runs", count)).collect::<Vec<_>>())
    }

    fn stacks(samples: &Samples) -> Vec<Stack<'_>> {
        of(samples, &samples.samples.iter().collect::<Vec<_>>())
    }

    #[test]
    fn a_method_adds_up_over_its_callers_lines_and_the_jdk_code_that_it_calls() {
        let samples =
            running(&[("a hot:7 java.contains", 30), ("b hot:7", 15), ("b hot:9", 15), ("other", 40)]);
        let top = &stacks(&samples)[0];
        assert_eq!(top.suspect().name(), "App.hot(), line 7");
        assert_eq!((top.samples, top.share, top.line_share, top.doubt(false)), (60, 0.6, 0.75, None));
    }

    #[test]
    fn a_library_is_the_suspect_only_if_one_of_its_methods_has_most_of_the_time() {
        let spread = running(&[("query:3 lib.parse", 40), ("query:3 lib.read", 30), ("query:3 lib.map", 30)]);
        assert_eq!(stacks(&spread)[0].suspect().name(), "App.query(), line 3");
        let peaked = running(&[("query:3 lib.run lib.hash:8", 90), ("query:3 lib.run", 10)]);
        let top = &stacks(&peaked)[0];
        assert_eq!((top.suspect().name(), top.share), ("lib.hash(), line 8".into(), 0.9));
        assert_eq!(top.own_caller().unwrap().name(), "App.query(), line 3");
    }

    #[test]
    fn few_samples_a_small_share_and_unwalked_stacks_name_no_suspect() {
        let doubt = |rows: &[(&str, u64)], is_chosen| stacks(&running(rows))[0].doubt(is_chosen);
        assert_eq!(doubt(&[("a", 29)], true), Some(Doubt::FewSamples));
        assert_eq!(doubt(&[("a", 30)], false), None);
        let flat = ["a", "b", "c", "d", "e", "f"].map(|name| (name, 100));
        assert_eq!((doubt(&flat, false), doubt(&flat, true)), (Some(Doubt::SmallShare), None));
        assert_eq!(doubt(&flat[..4], false), None);
        assert_eq!(doubt(&[("jvm.unwalked", 90), ("a", 10)], false), Some(Doubt::NoMethod));
    }

    #[test]
    fn a_lead_within_the_sampling_error_is_no_lead() {
        let is_level = |first, second| {
            let samples = running(&[("a", first), ("b", second)]);
            let stacks = stacks(&samples);
            stacks[0].is_level_with(&stacks[1])
        };
        assert!(is_level(55, 45) && !is_level(550, 450));
    }

    #[test]
    fn experiments_start_at_the_suspect_and_stop_short_of_a_dispatcher() {
        let samples = running(&[
            ("lib.serve route lib.invoke page render render", 50),
            ("lib.serve route lib.invoke page", 5),
            ("lib.serve route lib.invoke search", 45),
        ]);
        let chain: Vec<_> = stacks(&samples)[0].chain().iter().map(Frame::method_name).collect();
        assert_eq!(chain.iter().map(|it| &it.name).collect::<Vec<_>>(), ["route", "page", "render"]);
        assert_eq!(to_test(&chain, &chain[2], &samples, &samples.samples.iter().collect::<Vec<_>>()), [2, 1]);
    }

    #[test]
    fn a_queue_is_told_from_the_thread_that_is_past_the_lock() {
        let samples = fixed::samples(&[
            ("a", "reserve:5", "lock", 900),
            ("b", "reserve:6 audit:9 java.sleep", "sleep", 300),
        ]);
        let stacks = stacks(&samples);
        let holder = past_the_lock(&stacks[0], &samples).unwrap();
        assert_eq!(stacks[0].suspect().name(), "App.reserve(), line 5");
        assert_eq!(holder.suspect().name(), "App.audit(), line 9");
        assert!(past_the_lock(&stacks[1], &samples).is_none());
    }
}
