//! Writes a method's frames at their new offsets, with the probe's local added (4.7.4).

use crate::Reason;
use crate::bytes::Put;
use crate::changes::{Changes, Local};
use crate::code::Code;
use crate::edit::EditKind;
use crate::frames::frame_type::*;
use crate::frames::{Frame, Frames, OBJECT_TAG, TOP_TAG, Type, UNINITIALIZED_TAG};
use crate::layout::Layout;
use crate::limits::stack_map_budget;
use crate::pool_additions::{Constant, PoolAdditions};

const OBJECT: Type = Type::Named(b"java/lang/Object");

/// Writes the body of the `StackMapTable`.
pub(crate) fn write<'a>(
    out: &mut Vec<u8>,
    pool: &mut PoolAdditions<'a>,
    code: &Code<'a>,
    changes: &Changes,
    layout: &Layout<'a>,
) -> Result<(), Reason> {
    let count_at = out.len();
    out.put_u16(0);
    let mut writer = FrameWriter {
        max_len: out.len().saturating_add(stack_map_budget(code.method.code.body.rest().len())),
        out,
        pool,
        layout,
        probe_local: match changes.local {
            Local::Token => Some((code.max_locals.into(), &[Type::LONG])),
            Local::TokenAndOperands => Some((code.max_locals.into(), &[Type::LONG, OBJECT, OBJECT, OBJECT])),
            Local::Mark => Some((code.max_locals.into(), &[Type::INT])),
            Local::None | Local::MarkInCatchAll => None,
        },
        next_offset: 0,
        count: 0,
        lists_probe_local: false,
    };
    if !changes.prelude.is_empty() {
        let delta = writer.advance(changes.prelude.len())?;
        writer.out.push(ONE_ITEM | delta as u8);
        writer.write_types(&[Type::INT])?;
    }
    if layout.has_islands() {
        writer.write_with_islands(&Frames::collect(code)?)?;
    } else if code.stack_map.is_some() {
        let mut frames = Frames::new(code)?;
        while let Some(frame) = frames.next()? {
            writer.write_moved(frame)?;
        }
    }
    if changes.local == Local::MarkInCatchAll {
        writer.probe_local = Some((code.max_locals.into(), &[Type::INT]));
    }
    for (offset, catch_all) in changes.catch_alls_from(layout.end()) {
        let locals: &[Type] = if catch_all.before_super { &[Type::UNINITIALIZED_THIS] } else { &[] };
        writer.write_full(offset, locals, &[Type::Named(b"java/lang/Throwable")])?;
    }
    let count = writer.count;
    out.set_u16(count_at, count);
    Ok(())
}

struct FrameWriter<'w, 'a> {
    out: &'w mut Vec<u8>,
    pool: &'w mut PoolAdditions<'a>,
    layout: &'w Layout<'a>,
    probe_local: Option<(usize, &'static [Type<'static>])>,
    max_len: usize,
    /// The offset that a delta of 0 would mean.
    next_offset: usize,
    count: u16,
    /// Whether the frame before does.
    lists_probe_local: bool,
}

impl<'a> FrameWriter<'_, 'a> {
    /// The stubs before a frame share it.
    fn write_moved(&mut self, frame: &Frame<'a>) -> Result<(), Reason> {
        let layout = self.layout;
        let mut offsets = layout.stubs(frame.pc).chain([layout.label(frame.pc)]);
        self.out.extend_from_slice(frame.wrapper);
        offsets.next().map_or(Ok(()), |offset| self.write_as(frame.frame_type, offset, frame))?;
        let again = [0, ONE_ITEM].get(frame.stack.len()).copied().unwrap_or(FULL);
        offsets.try_for_each(|offset| self.write_as(again, offset, frame))
    }

    /// Keeps the encoding `frame_type` where that still means the same.
    fn write_as(&mut self, frame_type: u8, offset: usize, frame: &Frame<'a>) -> Result<(), Reason> {
        let keeps_locals = matches!(frame_type, 0..=ONE_ITEM_EXTENDED | SAME_EXTENDED);
        // The probe's local comes last, where it is in the way of appending and chopping.
        let probe_interferes = self.probe_local.is_some() && (!self.lists_probe_local || !keeps_locals);
        if frame_type == FULL || probe_interferes {
            return self.write_full(offset, &frame.locals, &frame.stack);
        }
        let delta = self.advance(offset)?;
        if frame_type <= ONE_ITEM_LAST && delta <= SAME_LAST.into() {
            self.out.push(frame_type & ONE_ITEM | delta as u8);
        } else {
            self.out.push(match frame_type {
                0..=SAME_LAST => SAME_EXTENDED,
                ONE_ITEM..=ONE_ITEM_LAST => ONE_ITEM_EXTENDED,
                other => other,
            });
            self.out.put_u16(delta);
        }
        let appended = usize::from(frame_type.saturating_sub(SAME_EXTENDED));
        self.write_types(&frame.locals[frame.locals.len() - appended..])?;
        self.write_types(&frame.stack)
    }

    /// Each jump of an island borrows the frame of the place that it leads to.
    fn write_with_islands(&mut self, frames: &[Frame<'a>]) -> Result<(), Reason> {
        let mut jumps = self.layout.edits().iter().filter(|edit| edit.is_island()).peekable();
        for frame in frames {
            while let Some(jump) = jumps.next_if(|jump| jump.pc == frame.pc) {
                let target = if let EditKind::Relay { target } = jump.kind { target } else { frame.pc };
                let index = frames.binary_search_by_key(&target, |it| it.pc).or(Err(Reason::BranchTooFar))?;
                self.write_full(jump.offset, &frames[index].locals, &frames[index].stack)?;
            }
            let layout = self.layout;
            for offset in layout.stubs(frame.pc).chain([layout.label(frame.pc)]) {
                self.write_full(offset, &frame.locals, &frame.stack)?;
            }
        }
        Ok(())
    }

    fn write_full(&mut self, offset: usize, locals: &[Type<'a>], stack: &[Type<'a>]) -> Result<(), Reason> {
        let delta = self.advance(offset)?;
        self.out.push(FULL);
        self.out.put_u16(delta);
        if let Some((probe_local, its_types)) = self.probe_local {
            let used: usize = locals.iter().map(|local| local.slots()).sum();
            let unused = probe_local.checked_sub(used).ok_or(Reason::InconsistentFrames)?;
            self.out.put_u16((locals.len() + unused + its_types.len()) as u16);
            self.write_types(locals)?;
            self.out.resize(self.out.len() + unused, TOP_TAG);
            self.write_types(its_types)?;
            self.lists_probe_local = true;
        } else {
            self.out.put_u16(u16::try_from(locals.len()).or(Err(Reason::InconsistentFrames))?);
            self.write_types(locals)?;
        }
        self.out.put_u16(stack.len() as u16);
        self.write_types(stack)?;
        if self.out.len() > self.max_len { Err(Reason::FramesTooLarge) } else { Ok(()) }
    }

    /// Counts a frame at `offset`, and returns its `offset_delta`.
    fn advance(&mut self, offset: usize) -> Result<u16, Reason> {
        let delta = offset.checked_sub(self.next_offset).ok_or(Reason::InconsistentFrames)?;
        self.next_offset = offset + 1;
        self.count = self.count.checked_add(1).ok_or(Reason::InconsistentFrames)?;
        Ok(delta as u16)
    }

    fn write_types(&mut self, types: &[Type<'a>]) -> Result<(), Reason> {
        for &item in types {
            let (tag, operand) = match item {
                Type::Simple(tag) => {
                    self.out.push(tag);
                    continue;
                }
                Type::Object(index) => (OBJECT_TAG, index),
                Type::Named(name) => (OBJECT_TAG, self.pool.index(Constant::FrameClass(name))?),
                Type::Uninitialized(pc) => (UNINITIALIZED_TAG, self.layout.instruction(pc.into()) as u16),
            };
            self.out.push(tag);
            self.out.put_u16(operand);
        }
        Ok(())
    }
}
