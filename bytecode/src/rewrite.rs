//! Carries out each method's plan, and puts the class file together again.

use crate::bytes::Put;
use crate::changes::Changes;
use crate::class::{Attribute, Class};
use crate::code::Code;
use crate::encode::Encoder;
use crate::layout::Layout;
use crate::limits::MAX_COMPILED_CODE_LEN;
use crate::lines::{Counters, Weaver};
use crate::pool_additions::PoolAdditions;
use crate::probe::Places;
use crate::scan::{Scan, scan};
use crate::{Error, FrameHooks, MethodInfo, Outcome, Plan, Probes, Reason, Rewritten, knockout, probe, seam};

/// The magic number and the version.
const POOL_COUNT_OFFSET: usize = 8;

impl Class<'_> {
    /// Calls `plan` once for each method that has code, in order, and makes the changes it asks for.
    /// Hooks are static methods of `probe_class`, named in internal form (`java/lang/Probe`).
    /// If no method changes, the bytes are those that were parsed.
    pub fn rewrite<'p>(
        &self,
        probe_class: &str,
        mut plan: impl FnMut(&MethodInfo<'_>) -> Plan<'p>,
    ) -> Result<Rewritten, Error> {
        self.rewrite_with(probe_class, None, &mut |info| Some(plan(info)))
    }

    /// The same, for plans that may be [`Plan::Lines`].
    pub fn rewrite_with_counters<'p>(
        &self,
        probe_class: &str,
        counters: &mut dyn Counters,
        mut plan: impl FnMut(&MethodInfo<'_>) -> Plan<'p>,
    ) -> Result<Rewritten, Error> {
        self.rewrite_with(probe_class, Some(counters), &mut |info| Some(plan(info)))
    }

    /// Decodes and encodes every method with nothing inserted. Tests expect the same bytes back.
    #[doc(hidden)]
    pub fn reencode(&self) -> Result<Rewritten, Error> {
        self.rewrite_with("", None, &mut |_| None)
    }

    fn rewrite_with<'p>(
        &self,
        probe_class: &str,
        mut counters: Option<&mut dyn Counters>,
        plan: &mut dyn FnMut(&MethodInfo<'_>) -> Option<Plan<'p>>,
    ) -> Result<Rewritten, Error> {
        let methods = self.methods()?;
        let probe_class = simd_cesu8::mutf8::encode(probe_class);
        let mut rewriter = Rewriter {
            pool: PoolAdditions::new(&self.pool, &probe_class),
            layout: Layout::default(),
            weaver: Weaver::default(),
            tail: Vec::with_capacity((self.bytes.len() - self.pool_end) * 3 / 2),
            copied: self.pool_end,
        };
        let mut transfers = Vec::new();
        let mut outcomes = Vec::with_capacity(methods.len());
        for method in &methods {
            let code = Code::parse(self, method)?;
            let scan = scan(&code, &mut transfers)?;
            let outcome = match plan(&scan.info) {
                Some(Plan::Keep) => Ok(Outcome::Kept),
                Some(Plan::Probe(probes)) => rewriter.probe(&code, &scan, &probes, Places::CatchBlocks),
                Some(Plan::Constructor(probes)) => rewriter.probe(&code, &scan, &probes, Places::AfterSuper),
                Some(Plan::AroundSuper { probes, before_super }) => {
                    rewriter.probe(&code, &scan, &probes, Places::AroundSuper(before_super))
                }
                Some(Plan::Lines { hook, id, may_grow_huge }) => match &mut counters {
                    Some(counters) => {
                        rewriter.count_lines(&code, &scan, (hook, id), may_grow_huge, *counters)
                    }
                    None => Err(Reason::NoCounters),
                },
                Some(Plan::Seam { enter, exit, number }) => rewriter.replace(&code, |it| {
                    let changes = seam::changes(&mut it.pool, &code, (enter, exit), number)?;
                    it.encode(&code, &scan, &changes)
                }),
                Some(Plan::Return { count, value }) => rewriter.replace(&code, |it| {
                    knockout::write(&mut it.tail, &mut it.pool, &code, count, &value)
                        .map(|()| Outcome::Replaced)
                }),
                None => rewriter.replace(&code, |it| it.encode(&code, &scan, &Changes::none(&code))),
            };
            outcomes.push(outcome.unwrap_or_else(Outcome::Skipped));
        }
        Ok(Rewritten { bytes: rewriter.assemble(self), outcomes })
    }
}

struct Rewriter<'a> {
    pool: PoolAdditions<'a>,
    layout: Layout<'a>,
    weaver: Weaver<'a>,
    /// The new class file after its constant pool.
    tail: Vec<u8>,
    /// How much of the original `tail` stands for.
    copied: usize,
}

impl<'a> Rewriter<'a> {
    fn probe(
        &mut self,
        code: &Code<'a>,
        scan: &Scan<'a, '_>,
        probes: &Probes<'a>,
        places: Places<'a>,
    ) -> Result<Outcome, Reason> {
        let Some(hooks) = probes.frame else {
            return self.count(code, scan, probes.enter, probes.id);
        };
        let mut frame = |hooks: FrameHooks<'a>| {
            self.replace(code, |it| {
                let changes = probe::framing(&mut it.pool, code, scan, probes, hooks, places)?;
                match it.encode(code, scan, &changes)? {
                    Outcome::TooBigToCompile if probes.fallback.is_some() => Err(Reason::WouldNotCompile),
                    outcome => Ok(outcome),
                }
            })
        };
        let framed = match frame(hooks) {
            Err(_) if hooks.calling.is_some() => frame(FrameHooks { calling: None, ..hooks }),
            framed => framed,
        };
        match (framed, probes.fallback) {
            (Err(reason), Some(hook)) => {
                self.count(code, scan, hook, probes.id).map(|it| counted_only(it, reason))
            }
            (framed, _) => framed,
        }
    }

    fn count_lines(
        &mut self,
        code: &Code<'a>,
        scan: &Scan<'a, '_>,
        (hook, id): (&'a str, u32),
        may_grow_huge: bool,
        counters: &mut dyn Counters,
    ) -> Result<Outcome, Reason> {
        let lines = self.replace(code, |it| {
            let changes = it.weaver.changes(&mut it.pool, code, scan, (hook, id), counters)?;
            // Code that runs once, with no loop, is never compiled anyway.
            let may_get_hot = scan.info.has_loop || code.method.name != b"<clinit>";
            match it.encode(code, scan, &changes)? {
                Outcome::TooBigToCompile if may_get_hot && !may_grow_huge => {
                    Err(Reason::LinesWouldNotCompile)
                }
                _ => Ok(Outcome::Probed),
            }
        });
        lines.or_else(|reason| {
            let slot = counters.for_calls(id).ok_or(Reason::NoCounters)?;
            self.count(code, scan, hook, slot).map(|it| counted_only(it, reason))
        })
    }

    fn count(
        &mut self,
        code: &Code<'a>,
        scan: &Scan<'a, '_>,
        hook: &'a str,
        id: u32,
    ) -> Result<Outcome, Reason> {
        self.replace(code, |it| {
            let changes = probe::counting(&mut it.pool, code, scan, hook, id)?;
            it.encode(code, scan, &changes)
        })
    }

    fn encode(&mut self, code: &Code<'a>, scan: &Scan<'a, '_>, changes: &Changes) -> Result<Outcome, Reason> {
        self.layout.arrange(code, scan, changes)?;
        Encoder { code, scan, changes, layout: &self.layout }.write(&mut self.tail, &mut self.pool)?;
        let grown = code.instructions.len()..self.layout.end() + changes.catch_alls_len();
        Ok(if grown.contains(&MAX_COMPILED_CODE_LEN) { Outcome::TooBigToCompile } else { Outcome::Probed })
    }

    /// Lets `write_body` write a `Code` attribute in place of `code`. If it fails, no trace is left.
    fn replace(
        &mut self,
        code: &Code<'a>,
        write_body: impl FnOnce(&mut Self) -> Result<Outcome, Reason>,
    ) -> Result<Outcome, Reason> {
        let Attribute { name_index, body: old_body, .. } = code.method.code;
        let start = old_body.offset() - Attribute::HEADER_LEN;
        self.tail.extend_from_slice(&code.class.bytes[self.copied..start]);
        self.copied = start;
        let checkpoint = self.pool.checkpoint();
        let body = self.tail.begin_attribute(name_index);
        let outcome = write_body(self);
        if outcome.is_ok() {
            self.tail.end_attribute(body);
            self.copied = old_body.offset() + old_body.rest().len();
        } else {
            self.tail.truncate(body - Attribute::HEADER_LEN);
            self.pool.roll_back(checkpoint);
        }
        outcome
    }

    fn assemble(&self, class: &Class<'_>) -> Vec<u8> {
        [
            &class.bytes[..POOL_COUNT_OFFSET],
            &self.pool.count().to_be_bytes(),
            &class.bytes[POOL_COUNT_OFFSET + 2..class.pool_end],
            self.pool.bytes(),
            &self.tail,
            &class.bytes[self.copied..],
        ]
        .concat()
    }
}

/// The outcome of a lone counter that stands in for more.
fn counted_only(outcome: Outcome, reason: Reason) -> Outcome {
    if outcome == Outcome::Probed { Outcome::CountedOnly(reason) } else { outcome }
}
