//! What AArch64's instructions do to the stack. The encodings are in chapter C4 of Arm's architecture manual.

use super::frame::Transfer;
use crate::memory::{Memory, Values};

const SP: u32 = 31;
const FRAME_POINTER: u32 = 29;
const LINK: u32 = 30;

/// A frame's *record* is the pair of its caller's frame pointer and its return address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Instruction {
    /// Adds this to the stack pointer.
    MoveSp(i64),
    /// Gives the stack pointer a value that the instruction does not hold.
    SetSp,
    /// Adds `moved` to the stack pointer, and then stores the record at `offset` from it.
    SaveRecord {
        moved: i64,
        offset: i64,
    },
    /// Loads the record, and then adds `moved` to the stack pointer.
    LoadRecord {
        moved: i64,
    },
    Call,
    /// Without a condition.
    Jump,
    Return,
    Other,
}

impl Instruction {
    pub fn decode(word: u32) -> Self {
        let field = |low: u32, bits: u32| word >> low & ((1 << bits) - 1);
        let signed = |low: u32, bits: u32| i64::from((word << (32 - low - bits)) as i32 >> (32 - bits));
        let is = |mask: u32, value: u32| word & mask == value;
        let (target, base) = (field(0, 5), field(5, 5));
        match () {
            // add and sub, of a constant
            _ if is(0xBF80_0000, 0x9100_0000) && target == SP && base == SP => {
                let bytes = i64::from(field(10, 12) << (12 * field(22, 1)));
                Self::MoveSp(if field(30, 1) == 1 { -bytes } else { bytes })
            }
            // the same from another register; add and sub of a register; and
            _ if target == SP
                && (is(0xBF80_0000, 0x9100_0000)
                    || is(0xBFE0_0000, 0x8B20_0000)
                    || is(0xFF80_0000, 0x9200_0000)) =>
            {
                Self::SetSp
            }
            // ldp and stp
            _ if is(0x3A00_0000, 0x2800_0000) && base == SP => {
                let (is_vector, size) = (field(26, 1) == 1, field(30, 2));
                let bytes = signed(15, 7) * (4 << if is_vector { size } else { size >> 1 });
                let moved = if field(23, 1) == 1 { bytes } else { 0 };
                match !is_vector && (size, target, field(10, 5)) == (2, FRAME_POINTER, LINK) {
                    true if field(22, 1) == 1 => Self::LoadRecord { moved },
                    true => Self::SaveRecord { moved, offset: bytes - moved },
                    false if moved == 0 => Self::Other,
                    false => Self::MoveSp(moved),
                }
            }
            // ldr and str, ld1 of four registers, and any other ld1 and st1, that move their base
            _ if is(0x3B20_0400, 0x3800_0400) && base == SP => Self::MoveSp(signed(12, 9)),
            _ if is(0xBFFF_F000, 0x0CDF_2000) && base == SP => Self::MoveSp(32 << field(30, 1)),
            _ if is(0xBFA0_0000, 0x0C80_0000) && base == SP => Self::SetSp,
            // bl and blr; b and br; ret, also with authentication
            _ if is(0xFC00_0000, 0x9400_0000) || is(0xFFFF_FC1F, 0xD63F_0000) => Self::Call,
            _ if is(0xFC00_0000, 0x1400_0000) || is(0xFFFF_FC1F, 0xD61F_0000) => Self::Jump,
            _ if is(0xFFFF_0000, 0xD65F_0000) => Self::Return,
            _ => Self::Other,
        }
    }
}

pub(super) fn transfer(word: u32, at: u64) -> Option<Transfer> {
    let target = |low: u32, bits: u32| {
        at.wrapping_add_signed(4 * i64::from((word << (32 - low - bits)) as i32 >> (32 - bits)))
    };
    Some(match Instruction::decode(word) {
        Instruction::Call => Transfer::Call,
        Instruction::Jump if word >> 26 == 0b101 => Transfer::Jump(target(0, 26)),
        Instruction::Jump | Instruction::Return => Transfer::Exit,
        // b.cond; cbz and cbnz; tbz and tbnz
        _ if word >> 24 == 0x54 || word >> 25 & 0x3F == 0x1A => Transfer::Branch(target(5, 19)),
        _ if word >> 25 & 0x3F == 0x1B => Transfer::Branch(target(5, 14)),
        _ => return None,
    })
}

/// Code is read in aligned pieces of this size, which never cross the end of a page.
const PIECE: u64 = 64;

fn piece(memory: &dyn Memory, number: u64) -> Option<impl DoubleEndedIterator<Item = (u64, Instruction)>> {
    let bytes: [u8; PIECE as usize] = memory.bytes(number * PIECE)?;
    let decode = move |at| Some((number * PIECE + at, Instruction::decode(bytes.u32(at)?)));
    Some((0..PIECE / 4).filter_map(move |index| decode(4 * index)))
}

/// The instructions from `pc` on, as far as they can be read.
pub(super) fn ahead(memory: &dyn Memory, pc: u64) -> impl Iterator<Item = Instruction> {
    let all = (pc / PIECE..).map_while(move |number| piece(memory, number)).flatten();
    all.filter_map(move |(at, instruction)| (at >= pc).then_some(instruction))
}

/// The instructions before `pc`, the nearest first.
pub(super) fn behind(memory: &dyn Memory, pc: u64) -> impl Iterator<Item = Instruction> {
    let pieces = (0..pc.div_ceil(PIECE)).rev().map_while(move |number| piece(memory, number));
    pieces.flat_map(Iterator::rev).filter_map(move |(at, instruction)| (at < pc).then_some(instruction))
}

#[cfg(test)]
mod tests {
    use super::Instruction::{self, *};

    /// The words are GNU as's.
    #[test]
    fn instructions_are_told_by_what_they_do_to_the_stack() {
        for (word, text, effect) in [
            (0xD100_C3FF, "sub sp, sp, #0x30", MoveSp(-48)),
            (0x9140_07FF, "add sp, sp, #1, lsl #12", MoveSp(4096)),
            (0x9100_03BF, "mov sp, x29", SetSp),
            (0xCB28_63FF, "sub sp, sp, x8", SetSp),
            (0x927C_EE9F, "and sp, x20, #-16", SetSp),
            (0x9100_03FD, "mov x29, sp", Other),
            (0xEB28_63FF, "cmp sp, x8", Other),
            (0xF100_041F, "cmp x0, #1", Other),
            (0xA9BE_7BFD, "stp x29, x30, [sp, #-32]!", SaveRecord { moved: -32, offset: 0 }),
            (0xA903_7BFD, "stp x29, x30, [sp, #48]", SaveRecord { moved: 0, offset: 48 }),
            (0xA8C1_7BFD, "ldp x29, x30, [sp], #16", LoadRecord { moved: 16 }),
            (0xA943_7BFD, "ldp x29, x30, [sp, #48]", LoadRecord { moved: 0 }),
            (0xA9BF_27FF, "stp xzr, x9, [sp, #-16]!", MoveSp(-16)),
            (0xACC2_07E0, "ldp q0, q1, [sp], #64", MoveSp(64)),
            (0x6DBE_27E8, "stp d8, d9, [sp, #-32]!", MoveSp(-32)),
            (0xA901_07E0, "stp x0, x1, [sp, #16]", Other),
            (0xF81F_0FE0, "str x0, [sp, #-16]!", MoveSp(-16)),
            (0xF81F_8E80, "str x0, [x20, #-8]!", Other),
            (0x0CDF_2FE0, "ld1 {v0.1d-v3.1d}, [sp], #32", MoveSp(32)),
            (0x0C88_2FE0, "st1 {v0.1d-v3.1d}, [sp], x8", SetSp),
            (0x9400_0000, "bl .", Call),
            (0xD63F_0100, "blr x8", Call),
            (0x1400_0000, "b .", Jump),
            (0xD61F_0100, "br x8", Jump),
            (0x5400_0008, "b.hi .", Other),
            (0xD65F_03C0, "ret", Return),
            (0xD65F_0BFF, "retaa", Return),
            (0xD503_231F, "paciaz", Other),
        ] {
            assert_eq!(Instruction::decode(word), effect, "{text}");
        }
    }

    #[test]
    fn jumps_have_their_targets() {
        use super::{Transfer, transfer};
        for (word, text, effect) in [
            (0x17FF_FFFE, "b .-8", Some(Transfer::Jump(92))),
            (0x5400_0048, "b.hi .+8", Some(Transfer::Branch(108))),
            (0xB5FF_FFE0, "cbnz x0, .-4", Some(Transfer::Branch(96))),
            (0x3607_FFC1, "tbz w1, #0, .-8", Some(Transfer::Branch(92))),
            (0xD61F_0100, "br x8", Some(Transfer::Exit)),
            (0xF100_041F, "cmp x0, #1", None),
        ] {
            assert_eq!(transfer(word, 100), effect, "{text}");
        }
    }
}
