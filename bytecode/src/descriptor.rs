//! Field and method descriptors (4.3).

/// The parameter types of a method descriptor, still joined, and its return type.
pub(crate) fn split(descriptor: &[u8]) -> Option<(Types<'_>, &[u8])> {
    // A class name may hold a parenthesis, so the types have to be walked.
    let inside = descriptor.strip_prefix(b"(")?;
    let mut types = Types(inside);
    types.by_ref().for_each(drop);
    let returned = types.0.strip_prefix(b")")?;
    let is_whole = returned == b"V" || Types(returned).next() == Some(returned);
    is_whole.then_some((Types(&inside[..inside.len() - types.0.len()]), returned))
}

/// The locals or stack slots that a value of this type fills.
pub(crate) fn slots(field_type: &[u8]) -> usize {
    match field_type {
        b"V" => 0,
        b"J" | b"D" => 2,
        _ => 1,
    }
}

/// A type as Java source spells it.
pub(crate) fn source_name(field_type: &[u8]) -> String {
    let dimensions = field_type.iter().take_while(|&&byte| byte == b'[').count();
    let element = match &field_type[dimensions..] {
        b"V" => "void".into(),
        b"Z" => "boolean".into(),
        b"B" => "byte".into(),
        b"C" => "char".into(),
        b"S" => "short".into(),
        b"I" => "int".into(),
        b"J" => "long".into(),
        b"F" => "float".into(),
        b"D" => "double".into(),
        [b'L', name @ .., b';'] | name => crate::decode_name(name).replace('/', "."),
    };
    element + &"[]".repeat(dimensions)
}

/// Yields field types until something else comes.
pub(crate) struct Types<'a>(&'a [u8]);

impl<'a> Iterator for Types<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let element = self.0.iter().position(|&byte| byte != b'[')?;
        let last = match self.0[element] {
            b'L' => self.0.iter().position(|&byte| byte == b';')?,
            b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D' => element,
            _ => return None,
        };
        let (field_type, rest) = self.0.split_at(last + 1);
        self.0 = rest;
        Some(field_type)
    }
}
