//! The lines that a class has code for, whether or not it ever runs.

use std::collections::BTreeSet;

use crate::code::Code;
use crate::{Class, Error, decode_name, jacoco};

pub struct MethodLines {
    pub name: String,
    pub descriptor: String,
    /// Without those that were inlined from elsewhere.
    pub lines: BTreeSet<u32>,
}

impl Class<'_> {
    /// For each method that has code, apart from bridges.
    pub fn line_numbers(&self) -> Result<Vec<MethodLines>, Error> {
        let (map, mut methods) = (self.source()?.1.unwrap_or_default(), Vec::new());
        for method in self.methods()?.iter().filter(|it| !it.is_bridge()) {
            let code = Code::parse(self, method)?;
            let lines = code.line_starts().map(|(_, line)| line.into());
            let lines = lines.filter(|&line| map.locate(line) == (None, line)).collect();
            let [name, descriptor] = [method.name, method.descriptor].map(|it| decode_name(it).into());
            methods.extend((!jacoco::made_method(&code)).then_some(MethodLines { name, descriptor, lines }));
        }
        Ok(methods)
    }
}
