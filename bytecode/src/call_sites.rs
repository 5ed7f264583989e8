//! The methods that a piece of code may call, from the parts of a class that JVMTI hands out.

use crate::Error;
use crate::bytes::{Reader, u16_at};
use crate::opcode::{INVOKEINTERFACE, INVOKEVIRTUAL};
use crate::pool::Pool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallSite<'a> {
    pub class: &'a [u8],
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    /// An override may run instead.
    pub is_virtual: bool,
}

/// `pool` starts with its count, as in a class file. An operand that reads like a call is listed too.
pub fn call_sites<'a>(pool: &'a [u8], instructions: &[u8]) -> Result<Vec<CallSite<'a>>, Error> {
    let pool = Pool::parse(pool, &mut Reader::new(pool))?;
    let site = |bytes: &[u8]| {
        let index = (INVOKEVIRTUAL..=INVOKEINTERFACE).contains(&bytes[0]).then(|| u16_at(bytes, 1))?;
        let (class, (name, descriptor)) = (pool.method_owner(index)?, pool.name_and_type(index)?);
        Some(CallSite {
            class,
            name,
            descriptor,
            is_virtual: matches!(bytes[0], INVOKEVIRTUAL | INVOKEINTERFACE),
        })
    };
    Ok(instructions.windows(3).filter_map(site).collect())
}
