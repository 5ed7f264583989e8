//! The short instruction sequences that get inserted. Each uses the shortest encoding, because
//! HotSpot decides what to inline by the length of the bytecode.

use std::ops::Deref;

use crate::Reason;
use crate::opcode::*;
use crate::pool_additions::{Constant, PoolAdditions};

/// A few instructions, kept off the heap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Snippet {
    bytes: [u8; 23],
    len: u8,
}

impl Deref for Snippet {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len.into()]
    }
}

impl Snippet {
    pub fn of(bytes: &[u8]) -> Self {
        Self::default().then(bytes)
    }

    pub fn then(mut self, bytes: &[u8]) -> Self {
        self.bytes[self.len.into()..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len() as u8;
        self
    }

    pub fn with_operand(opcode: u8, operand: u16) -> Self {
        Self::of(&[opcode]).then(&operand.to_be_bytes())
    }

    /// `... -> ..., value`
    pub fn push_int(pool: &mut PoolAdditions<'_>, value: i32) -> Result<Self, Reason> {
        Ok(match value {
            -1..=5 => Self::of(&[ICONST_0.wrapping_add_signed(value as i8)]),
            -128..=127 => Self::of(&[BIPUSH, value as u8]),
            -32_768..=32_767 => Self::with_operand(SIPUSH, value as u16),
            _ => Self::with_operand(LDC_W, pool.index(Constant::Integer(value))?),
        })
    }

    /// `... -> ..., long`
    pub fn load_long(local: u16) -> Self {
        Self::access_local(LLOAD, LLOAD_0, local)
    }

    /// `..., long -> ...`
    pub fn store_long(local: u16) -> Self {
        Self::access_local(LSTORE, LSTORE_0, local)
    }

    /// `... -> ..., int`
    pub fn load_int(local: u16) -> Self {
        Self::access_local(ILOAD, ILOAD_0, local)
    }

    /// `..., int -> ...`
    pub fn store_int(local: u16) -> Self {
        Self::access_local(ISTORE, ISTORE_0, local)
    }

    /// `... -> ..., reference`
    pub fn load_reference(local: u16) -> Self {
        Self::access_local(ALOAD, ALOAD_0, local)
    }

    /// `..., reference -> ...`
    pub fn store_reference(local: u16) -> Self {
        Self::access_local(ASTORE, ASTORE_0, local)
    }

    /// `..., arguments -> ..., result`
    pub fn then_call<'a>(self, pool: &mut PoolAdditions<'a>, method: Constant<'a>) -> Result<Self, Reason> {
        Ok(self.then(&Self::with_operand(INVOKESTATIC, pool.index(method)?)))
    }

    /// `... -> ..., id -> ...`
    pub fn count<'a>(pool: &mut PoolAdditions<'a>, hook: &'a str, id: u32) -> Result<Self, Reason> {
        Self::push_int(pool, id as i32)?.then_call(pool, Constant::Hook(hook, "(I)V"))
    }

    fn access_local(opcode: u8, opcode_for_0: u8, local: u16) -> Self {
        match local {
            0..=3 => Self::of(&[opcode_for_0 + local as u8]),
            4..=255 => Self::of(&[opcode, local as u8]),
            _ => Self::of(&[WIDE, opcode]).then(&local.to_be_bytes()),
        }
    }
}
