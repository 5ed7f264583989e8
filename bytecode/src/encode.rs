//! Writes the body of a `Code` attribute with changes made to it (4.7.3).

use crate::bytes::Put;
use crate::changes::{Changes, Via};
use crate::class::Attribute;
use crate::code::{Code, STACK_MAP_TABLE};
use crate::edit::{Edit, EditKind, Reach};
use crate::instruction::{Instruction, switch_padding};
use crate::layout::Layout;
use crate::limits::NEWEST_KNOWN_VERSION;
use crate::opcode::{ATHROW, GOTO, GOTO_W, JSR, JSR_W};
use crate::pool::decode_name;
use crate::pool_additions::{Constant, PoolAdditions};
use crate::scan::Scan;
use crate::{Reason, stack_map, tables, type_annotations};

pub(crate) struct Encoder<'e, 'a> {
    pub code: &'e Code<'a>,
    pub scan: &'e Scan<'a, 'e>,
    pub changes: &'e Changes,
    pub layout: &'e Layout<'a>,
}

impl<'a> Encoder<'_, 'a> {
    pub fn write(&self, out: &mut Vec<u8>, pool: &mut PoolAdditions<'a>) -> Result<(), Reason> {
        let Self { code, changes, layout, .. } = *self;
        out.put_u16(changes.max_stack);
        out.put_u16(code.max_locals + changes.local.slots());
        out.put_u32((layout.end() + changes.catch_alls_len()) as u32);
        self.write_instructions(out);
        let handler_indices = tables::write_handlers(out, code, changes, layout)?;

        let count_at = out.len();
        out.put_u16(0);
        let mut count = 0usize;
        for attribute in code.attributes() {
            let attribute = attribute?;
            let body = out.begin_attribute(attribute.name_index);
            if self.write_attribute(out, pool, attribute, &handler_indices)? {
                out.end_attribute(body);
                count += 1;
            } else {
                out.truncate(body - Attribute::HEADER_LEN);
            }
        }
        if self.scan.uses_frames && code.stack_map.is_none() && !changes.catch_alls.is_empty() {
            let body = out.begin_attribute(pool.index(Constant::Utf8(STACK_MAP_TABLE))?);
            stack_map::write(out, pool, code, changes, layout)?;
            out.end_attribute(body);
            count += 1;
        }
        out.set_u16(count_at, u16::try_from(count).or(Err(Reason::TooMany("attributes")))?);
        Ok(())
    }

    /// Returns whether to keep the attribute. The JVM ignores those that are dropped, and their
    /// offsets, which cannot be found, would mislead any other reader.
    fn write_attribute(
        &self,
        out: &mut Vec<u8>,
        pool: &mut PoolAdditions<'a>,
        attribute: Attribute<'a>,
        handler_indices: &[u16],
    ) -> Result<bool, Reason> {
        let Self { code, changes, layout, .. } = *self;
        let start = out.len();
        match attribute.name {
            b"LineNumberTable" => tables::write_lines(out, attribute.body, code, layout)?,
            b"LocalVariableTable" | b"LocalVariableTypeTable" => {
                tables::write_variables(out, attribute.body, code, layout)?;
            }
            STACK_MAP_TABLE if code.stack_map.is_some() => {
                stack_map::write(out, pool, code, changes, layout)?
            }
            name => {
                out.extend_from_slice(attribute.body.rest());
                let is_relocated =
                    matches!(name, b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations")
                        && type_annotations::relocate(
                            &mut out[start..],
                            attribute.body,
                            layout,
                            handler_indices,
                        )
                        .is_ok();
                let is_right = is_relocated || changes.is_empty() || attribute.body.rest().is_empty();
                if !is_right
                    && code.class.major_version > NEWEST_KNOWN_VERSION
                    && name != b"CharacterRangeTable"
                {
                    return Err(Reason::UnknownAttribute(decode_name(name).into()));
                }
                return Ok(is_right);
            }
        }
        Ok(true)
    }

    fn write_instructions(&self, out: &mut Vec<u8>) {
        let Self { code, changes, layout, .. } = *self;
        out.extend_from_slice(&changes.prelude);
        out.extend_from_slice(&changes.entry);
        let mut copied = 0;
        for edit in layout.edits() {
            out.extend_from_slice(&code.instructions[copied..edit.pc]);
            copied = edit.pc + edit.replaced_len();
            match edit.kind {
                EditKind::Bypass | EditKind::Skip => write_jump(out, GOTO, edit, layout.label(edit.pc)),
                EditKind::Relay { target } => write_jump(out, GOTO_W, edit, layout.label(target)),
                EditKind::Insert { code, .. } => out.extend_from_slice(&code),
                EditKind::Exit => out.extend_from_slice(&changes.exit),
                EditKind::Branch(branch, reach) => {
                    let opcode = match (branch.opcode(), reach) {
                        (GOTO, Reach::Wide) => GOTO_W,
                        (JSR, Reach::Wide) => JSR_W,
                        (opcode, _) => opcode,
                    };
                    write_jump(out, opcode, edit, layout.destination(&branch, reach));
                }
                EditKind::Switch(switch) => self.write_switch(out, &switch, edit.offset),
            }
        }
        out.extend_from_slice(&code.instructions[copied..]);
        for _ in &changes.catch_alls {
            out.extend_from_slice(&changes.unwind);
            out.push(ATHROW);
        }
    }

    fn write_switch(&self, out: &mut Vec<u8>, switch: &Instruction<'_>, offset: usize) {
        let padding = switch_padding(offset);
        if padding == switch_padding(switch.pc) {
            out.extend_from_slice(&switch.bytes[..=padding]);
        } else {
            out.extend_from_slice(&[switch.opcode(), 0, 0, 0][..=padding]);
        }
        let operands = out.len();
        out.extend_from_slice(switch.switch_operands());
        for (at, target) in switch.switch_targets() {
            let distance = self.layout.landing(Via::Branch(switch.pc), target) as i32 - offset as i32;
            out[operands + at..][..4].copy_from_slice(&distance.to_be_bytes());
        }
    }
}

fn write_jump(out: &mut Vec<u8>, opcode: u8, edit: &Edit<'_>, destination: usize) {
    let distance = destination as i32 - edit.offset as i32;
    out.push(opcode);
    if matches!(opcode, GOTO_W | JSR_W) { out.put_u32(distance as u32) } else { out.put_u16(distance as u16) }
}
