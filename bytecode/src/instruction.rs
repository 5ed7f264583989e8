//! Decodes one instruction: its length, its branch targets, and whether it can throw (6.5).

use crate::Error;
use crate::bytes::{i32_at, u16_at};
use crate::code::Code;
use crate::opcode::*;
use crate::pool::Pool;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Goes on to the next instruction, whatever happens.
    Quiet,
    /// Goes on to the next instruction, or throws.
    Fallible,
    LoadConstant,
    Invoke,
    Monitor,
    Throw,
    Return,
    /// Has one target: `if`, `goto` and `jsr`.
    Branch,
    Switch,
}

/// Each opcode's kind and length; the length is 0 where it varies, or the opcode is unknown.
static SHAPES: [(Kind, u8); 256] = {
    let mut shapes = [(Kind::Quiet, 0); 256];
    let mut opcode = 0;
    while opcode <= JSR_W {
        shapes[opcode as usize] = shape(opcode);
        opcode += 1;
    }
    shapes
};

const fn shape(opcode: u8) -> (Kind, u8) {
    match opcode {
        BIPUSH | ILOAD..=ALOAD | ISTORE..=ASTORE | RET => (Kind::Quiet, 2),
        SIPUSH | IINC => (Kind::Quiet, 3),
        WIDE => (Kind::Quiet, 0),
        LDC => (Kind::LoadConstant, 2),
        LDC_W | LDC2_W => (Kind::LoadConstant, 3),
        IALOAD..=SALOAD | IASTORE..=SASTORE | IDIV | LDIV | IREM | LREM | ARRAYLENGTH => (Kind::Fallible, 1),
        NEWARRAY => (Kind::Fallible, 2),
        GETSTATIC..=PUTFIELD | NEW | ANEWARRAY | CHECKCAST | INSTANCEOF => (Kind::Fallible, 3),
        MULTIANEWARRAY => (Kind::Fallible, 4),
        INVOKEVIRTUAL..=INVOKESTATIC => (Kind::Invoke, 3),
        INVOKEINTERFACE | INVOKEDYNAMIC => (Kind::Invoke, 5),
        MONITORENTER | MONITOREXIT => (Kind::Monitor, 1),
        ATHROW => (Kind::Throw, 1),
        IRETURN..=RETURN => (Kind::Return, 1),
        IFEQ..=JSR | IFNULL | IFNONNULL => (Kind::Branch, 3),
        GOTO_W | JSR_W => (Kind::Branch, 5),
        TABLESWITCH | LOOKUPSWITCH => (Kind::Switch, 0),
        _ => (Kind::Quiet, 1),
    }
}

/// The bytes between a switch opcode at `pc` and its operands, which are aligned to four.
pub(crate) fn switch_padding(pc: usize) -> usize {
    3 - pc % 4
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub pc: usize,
    pub kind: Kind,
    /// The opcode and all its operands.
    pub bytes: &'a [u8],
}

impl<'a> Instruction<'a> {
    #[inline(always)]
    pub fn decode(code: &Code<'a>, pc: usize) -> Result<Self, Error> {
        Self::at(code.instructions, pc).ok_or_else(|| code.error_at(pc, "unknown or incomplete instruction"))
    }

    #[inline(always)]
    pub fn at(instructions: &'a [u8], pc: usize) -> Option<Self> {
        let rest = instructions.get(pc..)?;
        let (kind, len) = SHAPES[usize::from(*rest.first()?)];
        let len = if len == 0 { variable_len(rest, pc)? } else { len.into() };
        Some(Self { pc, kind, bytes: rest.get(..len)? })
    }

    /// As far as they can be decoded.
    pub fn all(instructions: &'a [u8]) -> impl Iterator<Item = Self> {
        std::iter::successors(Self::at(instructions, 0), |previous| Self::at(instructions, previous.end()))
    }

    pub fn opcode(&self) -> u8 {
        self.bytes[0]
    }

    pub fn end(&self) -> usize {
        self.pc + self.bytes.len()
    }

    /// The operand of an instruction that names a constant.
    pub fn pool_index(&self) -> u16 {
        if self.opcode() == LDC { self.bytes[1].into() } else { u16_at(self.bytes, 1) }
    }

    /// Whether it invokes a method of this name.
    pub fn calls(&self, pool: &Pool<'_>, name: &[u8]) -> bool {
        self.kind == Kind::Invoke && pool.member_name(self.pool_index()) == Some(name)
    }

    /// The local of an `aload` or an `astore`, whichever the opcodes are.
    pub fn reference_local(&self, opcode: u8, opcode_for_0: u8) -> Option<u16> {
        match *self.bytes {
            [short] => short.checked_sub(opcode_for_0).filter(|&local| local < 4).map(u16::from),
            [long, local] if long == opcode => Some(local.into()),
            [WIDE, long, ..] if long == opcode => Some(u16_at(self.bytes, 2)),
            _ => None,
        }
    }

    pub fn is_conditional(&self) -> bool {
        matches!(self.opcode(), IFEQ..=IF_ACMPNE | IFNULL | IFNONNULL)
    }

    pub fn can_throw(&self, pool: &Pool<'_>) -> bool {
        match self.kind {
            Kind::Fallible | Kind::Invoke | Kind::Monitor | Kind::Throw => true,
            Kind::LoadConstant => pool.needs_linking(self.pool_index()),
            Kind::Quiet | Kind::Return | Kind::Branch | Kind::Switch => false,
        }
    }

    /// Whether it can start the initialiser of a class other than `this_class`, or a bootstrap method (5.5).
    pub fn may_initialise(&self, pool: &Pool<'_>, this_class: u16) -> bool {
        match self.opcode() {
            GETSTATIC | PUTSTATIC => pool.field_owner(self.pool_index()) != Some(this_class),
            NEW => self.pool_index() != this_class,
            LDC | LDC_W | LDC2_W => pool.is_dynamic(self.pool_index()),
            _ => false,
        }
    }

    /// Whether the next instruction can run after this one, as it does when a `jsr` comes back.
    pub fn falls_through(&self) -> bool {
        !matches!(self.kind, Kind::Return | Kind::Throw | Kind::Switch)
            && !matches!(self.bytes, [GOTO | GOTO_W | RET, ..] | [WIDE, RET, ..])
    }

    /// Where a `Kind::Branch` leads. A target before the code comes out as one far beyond it.
    pub fn branch_target(&self) -> usize {
        let is_short = self.bytes.len() == 3;
        let distance = if is_short { (u16_at(self.bytes, 1) as i16).into() } else { i32_at(self.bytes, 1) };
        self.pc.wrapping_add_signed(distance as isize)
    }

    /// For each target of a `Kind::Switch`: its place among the aligned operands, and where it leads.
    pub fn switch_targets(&self) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        let (pc, operands) = (self.pc, self.switch_operands());
        let stride = if self.opcode() == TABLESWITCH { 4 } else { 8 };
        let places = std::iter::once(0).chain((12..operands.len()).step_by(stride));
        places.map(move |at| (at, pc.wrapping_add_signed(i32_at(operands, at) as isize)))
    }

    pub fn switch_operands(&self) -> &'a [u8] {
        &self.bytes[1 + switch_padding(self.pc)..]
    }
}

fn variable_len(bytes: &[u8], pc: usize) -> Option<usize> {
    let operands = 1 + switch_padding(pc);
    let word = |index: usize| Some(i64::from(i32_at(bytes.get(operands + 4 * index..)?.get(..4)?, 0)));
    let words = match bytes {
        [WIDE, IINC, ..] => return Some(6),
        [WIDE, ILOAD..=ALOAD | ISTORE..=ASTORE | RET, ..] => return Some(4),
        [TABLESWITCH, ..] => 4 + u64::try_from(word(2)? - word(1)?).ok()?,
        [LOOKUPSWITCH, ..] => 2 + 2 * u64::try_from(word(1)?).ok()?,
        _ => return None,
    };
    usize::try_from(operands as u64 + 4 * words).ok()
}
