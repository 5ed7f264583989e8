//! The types in a mangled symbol.

use super::{Parser, join};
use std::iter::from_fn;

#[rustfmt::skip]
const BASIC_TYPES: [(&str, &str); 26] = [
    ("v", "void"), ("b", "bool"), ("n", "typeof(null)"), ("Nn", "noreturn"),
    ("g", "byte"), ("s", "short"), ("i", "int"), ("l", "long"), ("zi", "cent"),
    ("h", "ubyte"), ("t", "ushort"), ("k", "uint"), ("m", "ulong"), ("zk", "ucent"),
    ("f", "float"), ("d", "double"), ("e", "real"),
    ("o", "ifloat"), ("p", "idouble"), ("j", "ireal"),
    ("q", "cfloat"), ("r", "cdouble"), ("c", "creal"),
    ("a", "char"), ("u", "wchar"), ("w", "dchar"),
];
const QUALIFIERS: [(&str, &str); 4] = [("x", "const"), ("y", "immutable"), ("O", "shared"), ("Ng", "inout")];
#[rustfmt::skip]
const LINKAGES: [(&str, &str); 5] = [
    ("F", ""), ("U", "extern (C) "), ("W", "extern (Windows) "), ("R", "extern (C++) "),
    ("Y", "extern (Objective-C) "),
];
#[rustfmt::skip]
const ATTRIBUTES: [(&str, &str); 10] = [
    ("Na", " pure"), ("Nb", " nothrow"), ("Nc", " ref"), ("Nd", " @property"), ("Ne", " @trusted"),
    ("Nf", " @safe"), ("Ni", " @nogc"), ("Nj", " return"), ("Nl", " scope"), ("Nm", " @live"),
];
const STORAGE_CLASSES: [(&str, &str); 6] =
    [("M", "scope "), ("Nk", "return "), ("I", "in "), ("J", "out "), ("K", "ref "), ("L", "lazy ")];
const PARAMETER_ENDS: [(&str, &str); 3] = [("Z", ""), ("X", "..."), ("Y", ", ...")];

/// A function's type, up to its return type.
pub(super) struct Function {
    linkage: &'static str,
    attributes: String,
    pub parameters: String,
}

impl Parser<'_> {
    pub(super) fn any_type(&mut self) -> Option<String> {
        self.nested(|it| {
            if let Some(name) = it.one_of(&BASIC_TYPES) {
                return Some(name.into());
            }
            if let Some(wrapper) = it.one_of(&QUALIFIERS).or_else(|| it.one_of(&[("Nh", "__vector")])) {
                return Some(format!("{wrapper}({})", it.any_type()?));
            }
            match it.rest().chars().next()? {
                'Q' => it.type_reference(Self::any_type),
                'F' | 'U' | 'W' | 'R' | 'Y' => it.callable("function"),
                _ => it.compound_type(),
            }
        })
    }

    pub(super) fn function(&mut self) -> Option<Function> {
        let linkage = self.one_of(&LINKAGES)?;
        let attributes = from_fn(|| self.one_of(&ATTRIBUTES)).collect();
        let (parameters, end) = self.parameters()?;
        let end = if parameters.is_empty() { end.trim_start_matches(", ") } else { end };
        Some(Function { linkage, attributes, parameters: parameters + end })
    }

    /// Each after a space.
    pub(super) fn qualifiers(&mut self) -> String {
        from_fn(|| self.one_of(&QUALIFIERS)).flat_map(|qualifier| [" ", qualifier]).collect()
    }

    fn compound_type(&mut self) -> Option<String> {
        Some(match self.take(1)? {
            "A" => self.any_type()? + "[]",
            "P" => self.any_type()? + "*",
            "G" => {
                let len = self.number()?;
                format!("{}[{len}]", self.any_type()?)
            }
            "H" => {
                let key = self.any_type()?;
                format!("{}[{key}]", self.any_type()?)
            }
            "C" | "S" | "E" | "T" => join(&self.qualified_name(false)?),
            "D" => {
                let qualifiers = self.qualifiers();
                self.callable("delegate")? + &qualifiers
            }
            "B" => format!("({})", self.parameters()?.0),
            _ => return None,
        })
    }

    fn callable(&mut self, keyword: &str) -> Option<String> {
        if self.rest().starts_with('Q') {
            return self.type_reference(|it| it.callable(keyword));
        }
        let Function { linkage, attributes, parameters } = self.function()?;
        Some(format!("{linkage}{} {keyword}({parameters}){attributes}", self.any_type()?))
    }

    fn type_reference(&mut self, parse: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        if self.expands_types { self.follow(parse) } else { self.follow(|_| Some("…".into())) }
    }

    /// The list, and how it ends.
    fn parameters(&mut self) -> Option<(String, &'static str)> {
        let mut parameters = Vec::new();
        loop {
            if let Some(end) = self.one_of(&PARAMETER_ENDS) {
                return Some((parameters.join(", "), end));
            }
            let storage: String = from_fn(|| self.one_of(&STORAGE_CLASSES)).collect();
            parameters.push(storage + &self.any_type()?);
        }
    }
}
