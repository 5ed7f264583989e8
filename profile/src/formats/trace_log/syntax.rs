//! The text of a `trace.log`: a block for each function, then a rounded summary.
//!
//! ```text
//! ------------------
//!         CALLS   CALLER
//! FUNCTION    CALLS   TOTAL   SELF
//!         CALLS   CALLEE
//! ======== Timer Is 3579545 Ticks/Sec, Times are in Microsecs ========
//! ```

use crate::formats::import::{fault_in_line, lines};
use crate::model::limits;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const BLOCK_START: &str = "------------------";
const SUMMARY_START: &str = "========";
const UNNAMED: &str = "[unnamed]";
const NOT_A_LINE: &str = "is neither \"CALLS NAME\" nor \"NAME CALLS TOTAL SELF\" in plain whole numbers: \
    the file is truncated or damaged";

pub(crate) fn is_trace_log(text: &str) -> bool {
    let starts_summary = |line: &str| line.starts_with(SUMMARY_START) && line.contains(" Timer ");
    lines(text).next().is_some_and(|(_, line)| line == BLOCK_START || starts_summary(line))
}

/// The sum of all the blocks of one symbol: files may have been joined.
#[derive(Default)]
pub(super) struct Function<'a> {
    pub symbol: &'a str,
    pub calls: u64,
    /// Blocks that show no calls, as calls from untraced code are not counted. Each stands for one at least.
    pub times_a_root: u64,
    pub total_ticks: u64,
    pub self_ticks: u64,
}

/// The calls on an edge, which the blocks of both its ends list.
#[derive(Default)]
pub(super) struct Listed {
    pub under_caller: u64,
    pub under_callee: u64,
}

#[derive(Default)]
pub(super) struct Log<'a> {
    pub functions: Vec<Function<'a>>,
    /// By caller and callee.
    pub calls: BTreeMap<(u32, u32), Listed>,
    pub ticks_per_second: Option<u64>,
    pub ends_in_summary: bool,
    has_summary: bool,
    indexes: FxHashMap<&'a str, u32>,
}

enum Place {
    /// Before a block's own line, with the callers so far and their calls.
    Callers(Vec<(u32, u64)>),
    Callees(u32),
    /// After the own line of a nameless function that nothing called, with its total and self ticks. Unless it
    /// has callees, that is the runtime measuring its own overhead, and no part of the program.
    Nameless([u64; 2]),
    Summary,
}

impl<'a> Log<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let mut log = Self::default();
        let mut place = Place::Summary;
        for (number, line) in lines(text) {
            place = log.read_line(place, line).map_err(|fault| fault_in_line(number, line, fault))?;
            let callers = if let Place::Callers(callers) = &place { callers.len() } else { 0 };
            limits::METHODS.check(log.functions.len())?;
            limits::IMPORTED_EDGES.check(log.calls.len() + callers)?;
        }
        log.ends_in_summary = matches!(place, Place::Summary);
        if matches!(place, Place::Callers(_)) {
            return Err("it is truncated: its last block stops before the function's own line".into());
        }
        match log.functions.iter().find(|it| it.calls == 0 && it.times_a_root == 0) {
            Some(missing) if !log.ends_in_summary => {
                Err(format!("it is truncated: it stops before the block of {:.80}", missing.symbol))
            }
            _ if log.functions.is_empty() => Err("it is a trace.log that lists no functions".into()),
            _ => Ok(log),
        }
    }

    fn read_line(&mut self, place: Place, line: &'a str) -> Result<Place, &'static str> {
        let is_boundary = line == BLOCK_START || line.starts_with(SUMMARY_START);
        let mut words: Vec<&str> = line.split_whitespace().take(5).collect();
        if words.iter().all(|word| ticks(word).is_ok()) {
            match (&place, &words[..]) {
                (Place::Callers(callers), &["0", total, own]) if callers.is_empty() => {
                    return Ok(Place::Nameless([ticks(total)?, ticks(own)?]));
                }
                (_, [_]) => words.push(UNNAMED),
                (_, [_, _, _]) => words.insert(0, UNNAMED),
                _ => {}
            }
        }
        Ok(match (place, &words[..]) {
            (Place::Callers(_), _) if is_boundary => return Err("ends a block that names no function"),
            (_, [BLOCK_START]) => Place::Callers(Vec::new()),
            _ if is_boundary => self.read_clock(&words).map(|()| Place::Summary)?,
            (Place::Summary, _) => Place::Summary,
            (Place::Nameless(times), _) => {
                let caller = self.add_block(UNNAMED, 0, times);
                return self.read_line(Place::Callees(caller), line);
            }
            (Place::Callers(mut callers), &[calls, caller]) => {
                callers.push((self.index(caller), figure(calls)?));
                Place::Callers(callers)
            }
            (Place::Callers(callers), &[symbol, calls, total_ticks, self_ticks]) => {
                let index = self.add_block(symbol, figure(calls)?, [ticks(total_ticks)?, ticks(self_ticks)?]);
                for (caller, calls) in callers {
                    add(&mut self.calls.entry((caller, index)).or_default().under_callee, calls);
                }
                Place::Callees(index)
            }
            (Place::Callees(caller), &[calls, callee]) => {
                let callee = self.index(callee);
                add(&mut self.calls.entry((caller, callee)).or_default().under_caller, figure(calls)?);
                Place::Callees(caller)
            }
            _ => return Err(NOT_A_LINE),
        })
    }

    fn add_block(&mut self, symbol: &'a str, calls: u64, [total_ticks, self_ticks]: [u64; 2]) -> u32 {
        let index = self.index(symbol);
        let function = &mut self.functions[index as usize];
        add(&mut function.calls, calls);
        add(&mut function.times_a_root, (calls == 0).into());
        add(&mut function.total_ticks, total_ticks);
        add(&mut function.self_ticks, self_ticks);
        index
    }

    fn read_clock(&mut self, heading: &[&str]) -> Result<(), &'static str> {
        let rate = match heading {
            [_, "Timer", "Is", rate, ..] => Some(figure(rate)?).filter(|&rate| rate > 0),
            _ => None,
        };
        if self.has_summary && rate != self.ticks_per_second {
            return Err("names another clock than the summary before it, so their ticks cannot be added: \
                keep the runs in separate files");
        }
        (self.has_summary, self.ticks_per_second) = (true, rate);
        Ok(())
    }

    fn index(&mut self, symbol: &'a str) -> u32 {
        *self.indexes.entry(symbol).or_insert_with(|| {
            self.functions.push(Function { symbol, ..Function::default() });
            self.functions.len() as u32 - 1
        })
    }
}

fn figure(word: &str) -> Result<u64, &'static str> {
    word.parse().or(Err(NOT_A_LINE))
}

/// The runtime subtracts its own overhead from a signed count, which can leave less than nothing.
fn ticks(word: &str) -> Result<u64, &'static str> {
    word.strip_prefix('-').map_or_else(|| figure(word), |digits| figure(digits).map(|_| 0))
}

/// A sum that overflows stays at the maximum, for validation to refuse.
fn add(sum: &mut u64, figure: u64) {
    *sum = sum.saturating_add(figure);
}
