//! Where everything goes once probes are in: the map from old offsets (`pc`) to new ones (`offset`).

use crate::Reason;
use crate::changes::{Changes, Spot, Via};
use crate::code::Code;
use crate::edit::{Edit, EditKind, Reach, rank};
use crate::instruction::{Instruction, Kind, switch_padding};
use crate::islands::Islands;
use crate::limits::{MAX_CODE_LEN, MAX_WIDENING_ROUNDS};
use crate::opcode::{GOTO, JSR, JSR_W};
use crate::scan::Scan;

const SHORT_JUMP_LEN: usize = 3;
const WIDE_JUMP_LEN: usize = 5;

/// Reused from method to method, for its buffers.
#[derive(Default)]
pub(crate) struct Layout<'a> {
    edits: Vec<Edit<'a>>,
    /// The key and shift of just those edits that move what follows: most branches do not.
    steps: Vec<((usize, u32), usize)>,
    /// The key of each stub, in order.
    stubs: Vec<(usize, u32)>,
    entry_len: usize,
    end: usize,
    has_islands: bool,
}

impl<'a> Layout<'a> {
    pub fn arrange(&mut self, code: &Code<'a>, scan: &Scan<'a, '_>, changes: &Changes) -> Result<(), Reason> {
        if let Some(error) = scan.unknown {
            return Err(error.into());
        }
        self.entry_len = changes.prelude.len() + changes.entry.len();
        self.has_islands = false;
        self.edits.clear();
        self.edits.extend(scan.transfers.iter().filter_map(|&it| {
            let kind = match it.kind {
                Kind::Return if changes.exit.is_empty() => return None,
                Kind::Return => EditKind::Exit,
                Kind::Switch => EditKind::Switch(it),
                _ if it.bytes.len() == WIDE_JUMP_LEN => EditKind::Branch(it, Reach::Wide),
                _ => EditKind::Branch(it, Reach::Short),
            };
            Some(Edit::new(
                it.pc,
                if it.kind == Kind::Return { rank::PROBE } else { rank::INSTRUCTION },
                kind,
            ))
        }));
        self.add_stubs(changes);
        if !changes.inserts.is_empty() {
            self.insert(code, changes.inserts.iter().map(Edit::inserting))?;
        }
        let mut islands = None;
        for _ in 0..MAX_WIDENING_ROUNDS {
            self.place(code, changes);
            if self.end + changes.catch_alls_len() > MAX_CODE_LEN {
                return Err(Reason::CodeTooLong);
            }
            if self.end <= i16::MAX as usize {
                return Ok(());
            }
            let too_far: Vec<usize> =
                (0..self.edits.len()).filter(|&it| !self.reaches(&self.edits[it])).collect();
            if too_far.is_empty() {
                return Ok(());
            }
            let islands = match &mut islands {
                Some(islands) => islands,
                None => islands.insert(Islands::new(code, scan)?),
            };
            self.widen(code, &too_far, islands)?;
        }
        Err(Reason::BranchTooFar)
    }

    pub fn edits(&self) -> &[Edit<'a>] {
        &self.edits
    }

    pub fn has_islands(&self) -> bool {
        self.has_islands
    }

    /// The offset after the last original instruction.
    pub fn end(&self) -> usize {
        self.end
    }

    /// Where the code before `pc` ends.
    pub fn boundary(&self, pc: usize) -> usize {
        self.locate(pc, rank::FALL_THROUGH)
    }

    /// The same, after any counter that belongs to the line before.
    pub fn line_boundary(&self, pc: usize) -> usize {
        self.locate(pc, rank::BYPASS)
    }

    /// Where all ways to `pc` meet: on the probes that go before the instruction.
    pub fn label(&self, pc: usize) -> usize {
        self.locate(pc, rank::LABEL)
    }

    /// Where one way to `pc` lands.
    pub fn landing(&self, via: Via, pc: usize) -> usize {
        self.locate(pc, if self.has_stub(via, pc) { rank::stub(via) } else { rank::LABEL })
    }

    /// Where the stubs before `pc` start.
    pub fn stubs(&self, pc: usize) -> impl Iterator<Item = usize> {
        let ahead = &self.stubs[self.stubs.partition_point(|stub| stub.0 < pc)..];
        ahead.iter().take_while(move |stub| stub.0 == pc).map(|&(pc, rank)| self.locate(pc, rank))
    }

    /// Where the instruction itself is.
    pub fn instruction(&self, pc: usize) -> usize {
        self.locate(pc, rank::INSTRUCTION)
    }

    /// Where a branch jumps to first.
    pub fn destination(&self, branch: &Instruction<'_>, reach: Reach) -> usize {
        match reach {
            Reach::Relayed(island) => self.locate(island, rank::relay(branch.branch_target())),
            Reach::Short | Reach::Wide => self.landing(via(branch), branch.branch_target()),
        }
    }

    fn has_stub(&self, via: Via, pc: usize) -> bool {
        self.stubs.binary_search(&(pc, rank::stub(via))).is_ok()
    }

    fn locate(&self, pc: usize, rank: u32) -> usize {
        let passed = self.steps.partition_point(|(key, _)| *key < (pc, rank));
        pc + self.steps[..passed].last().map_or(self.entry_len, |(_, shift)| *shift)
    }

    /// Notes the stubs, and adds the jumps over them.
    fn add_stubs(&mut self, changes: &Changes) {
        self.stubs.clear();
        let stubs = changes.inserts.iter().filter_map(|insert| match insert.spot {
            Spot::Stub { via, is_fallen_into } => Some((insert.pc, rank::stub(via), is_fallen_into)),
            _ => None,
        });
        let mut stubs: Vec<_> = stubs.collect();
        stubs.sort_unstable();
        stubs.dedup();
        for (pc, rank, is_fallen_into) in stubs {
            if is_fallen_into || self.stubs.last().is_some_and(|previous| previous.0 == pc) {
                self.edits.push(Edit::new(pc, rank - 1, EditKind::Skip));
            }
            self.stubs.push((pc, rank));
        }
    }

    /// These edits get their places from tables, which in a damaged class may point anywhere.
    fn insert(&mut self, code: &Code<'a>, edits: impl IntoIterator<Item = Edit<'a>>) -> Result<(), Reason> {
        self.edits.extend(edits);
        self.edits.sort_by_key(Edit::key);
        self.edits.dedup_by(|edit, previous| edit.is_island() && edit.key() == previous.key());
        let mut pc = 0;
        for edit in &self.edits {
            if matches!(edit.rank, rank::LABEL | rank::BYPASS) {
                while pc < edit.pc {
                    pc = Instruction::decode(code, pc)?.end();
                }
                if pc > edit.pc {
                    return Err(code.error_at(edit.pc, "handler or frame inside an instruction").into());
                }
            }
            pc = edit.pc;
        }
        Ok(())
    }

    fn place(&mut self, code: &Code<'a>, changes: &Changes) {
        self.steps.clear();
        let mut shift = self.entry_len;
        for edit in &mut self.edits {
            edit.offset = edit.pc + shift;
            edit.len = match edit.kind {
                EditKind::Relay { .. } | EditKind::Branch(_, Reach::Wide) => WIDE_JUMP_LEN,
                EditKind::Bypass | EditKind::Skip | EditKind::Branch(..) => SHORT_JUMP_LEN,
                EditKind::Insert { code, .. } => code.len(),
                EditKind::Exit => changes.exit.len(),
                EditKind::Switch(it) => 1 + switch_padding(edit.offset) + it.switch_operands().len(),
            };
            if edit.len != edit.replaced_len() {
                // A switch may lose padding, but never more than the code before it has grown.
                shift = shift + edit.len - edit.replaced_len();
                self.steps.push((edit.key(), shift));
            }
        }
        self.end = code.instructions.len() + shift;
    }

    fn reaches(&self, edit: &Edit<'_>) -> bool {
        let destination = match edit.kind {
            EditKind::Bypass | EditKind::Skip => self.label(edit.pc),
            EditKind::Branch(branch, reach) if reach != Reach::Wide => self.destination(&branch, reach),
            _ => return true,
        };
        i16::try_from(destination as isize - edit.offset as isize).is_ok()
    }

    fn widen(&mut self, code: &Code<'a>, too_far: &[usize], islands: &Islands) -> Result<(), Reason> {
        let mut added = Vec::new();
        for &index in too_far {
            let EditKind::Branch(branch, Reach::Short) = self.edits[index].kind else {
                return Err(Reason::BranchTooFar);
            };
            let mut reach = Reach::Wide;
            if !matches!(branch.opcode(), GOTO | JSR) {
                // A relay leads to a label, and so does the jump over it.
                let target = branch.branch_target();
                let suits = |&island: &usize| {
                    self.stubs(island).next().is_none() && !self.has_stub(via(&branch), target)
                };
                let island = islands.nearest(&branch).filter(suits).ok_or(Reason::BranchTooFar)?;
                reach = Reach::Relayed(island);
                added.push(Edit::new(island, rank::BYPASS, EditKind::Bypass));
                added.push(Edit::new(island, rank::relay(target), EditKind::Relay { target }));
                self.has_islands = true;
            }
            self.edits[index].kind = EditKind::Branch(branch, reach);
        }
        self.insert(code, added)
    }
}

fn via(branch: &Instruction<'_>) -> Via {
    if matches!(branch.opcode(), JSR | JSR_W) { Via::Outside } else { Via::Branch(branch.pc) }
}
