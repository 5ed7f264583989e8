//! Methods' names as a Java programmer writes them.

use crate::model::{Kind, Method, SiteKind};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// How much of a signature a name spells out.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    Short,
    QualifiedParameters,
    ReturnType,
}

/// `org.jdom.Element.getChild(String, Namespace)`. An empty `name` stands for the whole class. The result is
/// not escaped for any medium.
pub fn readable_name(class: &str, name: &str, descriptor: &str) -> String {
    spell(class, name, descriptor, Detail::Short)
}

/// The name of each method. Overloads that would read the same get their parameters' packages, and bridge
/// methods their return type.
pub fn readable_names(methods: &[Method]) -> Vec<String> {
    let mut names: Vec<String> = methods.iter().map(|method| method.spell(Detail::Short)).collect();
    let (mut firsts, mut clashes) = (FxHashMap::default(), FxHashMap::<usize, Vec<usize>>::default());
    firsts.reserve(names.len());
    for (index, name) in names.iter().enumerate() {
        let first = *firsts.entry(&**name).or_insert(index);
        if first != index {
            clashes.entry(first).or_insert_with(|| vec![first]).push(index);
        }
    }
    for group in clashes.into_values() {
        let qualified: Vec<String> =
            group.iter().map(|&index| methods[index].spell(Detail::QualifiedParameters)).collect();
        let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
        for name in &qualified {
            *uses.entry(name).or_default() += 1;
        }
        for (&index, name) in group.iter().zip(&qualified) {
            let is_clear = uses[name.as_str()] == 1;
            names[index] = if is_clear { name.clone() } else { methods[index].spell(Detail::ReturnType) };
        }
    }
    names
}

/// Text from the program, with its invisible and direction-changing characters spelled out.
pub(crate) fn shown(text: &str) -> String {
    terminal_safe(text).into_owned()
}

impl Method {
    /// `org.jdom` for a method of `org.jdom.Element`; empty for the default package.
    pub fn package(&self) -> &str {
        match self.kind {
            Kind::Package => &self.class,
            _ => self.class.rsplit_once('.').map_or("", |(package, _)| package),
        }
    }

    /// The name of its package's row. What is no method has a row of its own.
    pub fn package_name(&self) -> Cow<'_, str> {
        match self.package() {
            _ if !self.kind.is_method() => self.spell(Detail::Short).into(),
            "" => "(no package)".into(),
            package => package.into(),
        }
    }

    /// `org/jdom/Element.java`, or the path of an inlined `file`.
    pub fn source_path(&self, file: &Option<String>) -> String {
        if let Some(path) = file {
            return path.clone();
        }
        let class = self.class.rsplit('.').next().unwrap_or_default();
        let outermost = || format!("{}.java", class.split('$').next().unwrap_or_default());
        let name = self.source_file.clone().unwrap_or_else(outermost);
        if self.package().is_empty() { name } else { format!("{}/{name}", self.package().replace('.', "/")) }
    }

    /// `a.B.c(int) at B.java:12`, from the method's readable name. Line 0 is an unknown one.
    pub fn name_at(&self, name: &str, file: &Option<String>, line: u32) -> String {
        let path = self.source_path(file);
        match line {
            0 => name.into(),
            _ => format!("{name} at {}:{line}", path.rsplit('/').next().unwrap_or_default()),
        }
    }

    fn spell(&self, detail: Detail) -> String {
        match self.kind {
            Kind::Package if self.class.is_empty() => "[default package]".into(),
            Kind::Package | Kind::Jvm => format!("[{}]", self.class),
            Kind::Gc => "[GC pause]".into(),
            _ => spell(&self.class, &self.name, &self.descriptor, detail),
        }
    }
}

impl SiteKind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// `java.util.List.get(int)` or `int[]`. It is not escaped for any medium.
    pub fn readable_target(self, target: &str) -> String {
        match self {
            SiteKind::Call => {
                let (method, descriptor) = target.split_at(target.find('(').unwrap_or(target.len()));
                readable_name("", method, descriptor)
            }
            _ if target.starts_with('[') => {
                let mut name = String::new();
                take_type(&mut &*target, true, &mut name).map_or_else(|| target.into(), |()| name)
            }
            _ if target.is_empty() => "(unknown type)".into(),
            _ => target.into(),
        }
    }
}

fn spell(class: &str, name: &str, descriptor: &str, detail: Detail) -> String {
    let dot = if class.is_empty() || name.is_empty() { "" } else { "." };
    [class, dot, name, signature(descriptor, detail).as_deref().unwrap_or(descriptor)].concat()
}

/// `(java.util.List, int): long`
pub(crate) fn full_signature(descriptor: &str) -> Option<String> {
    signature(descriptor, Detail::ReturnType)
}

/// `None` if this is no method descriptor (JVMS 4.3.3).
fn signature(descriptor: &str, detail: Detail) -> Option<String> {
    let mut rest = descriptor.strip_prefix('(')?;
    let mut text = String::with_capacity(descriptor.len() + 16) + "(";
    while !rest.starts_with(')') {
        text += if text.len() > 1 { ", " } else { "" };
        take_type(&mut rest, detail > Detail::Short, &mut text)?;
    }
    let parameters = text.len() + 1;
    text += "): ";
    take_type(&mut &rest[1..], true, &mut text)?;
    text.truncate(if detail == Detail::ReturnType { text.len() } else { parameters });
    Some(text)
}

/// `java/util/List` or `[[I`, for a class as Java spells it.
pub(crate) fn class_in_jvm(class: &str) -> String {
    let element = class.trim_end_matches("[]");
    let (dimensions, name) = ("[".repeat((class.len() - element.len()) / 2), element.replace('.', "/"));
    let is_element =
        |tag: &&str| SiteKind::New.readable_target(&format!("[{tag}")).strip_suffix("[]") == Some(element);
    match ["B", "C", "D", "F", "I", "J", "S", "Z"].into_iter().find(is_element) {
        _ if dimensions.is_empty() => name,
        Some(tag) => dimensions + tag,
        None => format!("{dimensions}L{name};"),
    }
}

/// As the descriptor spells them.
pub(crate) fn parameter_types(descriptor: &str) -> Vec<&str> {
    let mut rest = descriptor.strip_prefix('(').unwrap_or_default();
    let next = || {
        let before = rest;
        take_type(&mut rest, false, &mut String::new()).map(|_| &before[..before.len() - rest.len()])
    };
    std::iter::from_fn(next).collect()
}

/// Appends its name to `text`.
fn take_type(rest: &mut &str, qualified: bool, text: &mut String) -> Option<()> {
    let element = rest.trim_start_matches('[');
    let dimensions = rest.len() - element.len();
    let (tag, after) = element.split_at_checked(1)?;
    *rest = after;
    let name = match tag {
        "B" => "byte",
        "C" => "char",
        "D" => "double",
        "F" => "float",
        "I" => "int",
        "J" => "long",
        "S" => "short",
        "V" => "void",
        "Z" => "boolean",
        "L" => {
            let (class, after) = after.split_once(';')?;
            *rest = after;
            if qualified { class } else { class.rsplit(['/', '.']).next()? }
        }
        _ => return None,
    };
    text.extend(name.chars().map(|c| if c == '/' { '.' } else { c }));
    text.extend(std::iter::repeat_n("[]", dimensions));
    Some(())
}

/// Escapes what could move the cursor, break a line or reverse the text around it.
pub fn terminal_safe(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    // Without an early end, the first test takes many bytes at a time.
    if text.bytes().fold(true, |is_plain, it| is_plain & matches!(it, b' '..=b'~'))
        || !text.contains(is_unsafe)
    {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unsafe(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_like_source() {
        let descriptor = "(Ljava/lang/String;[[IJLa/B$C;)La/D;";
        assert_eq!(readable_name("a.E", "get", descriptor), "a.E.get(String, int[][], long, B$C)");
        assert_eq!(readable_name("a.E", "<init>", "()V"), "a.E.<init>()");
        assert_eq!(readable_name("a.E", "", ""), "a.E");
        assert_eq!(readable_name("", "main", ""), "main");
        assert_eq!(readable_name("a.E", "f", "(é"), "a.E.f(é");
    }

    #[test]
    fn namesakes_are_told_apart() {
        let methods =
            ["(Ljava/util/Date;)V", "(Ljava/sql/Date;)V", "()Ljava/lang/Object;", "()La/B;", "(I)V"].map(
                |it| Method {
                    class: "A".into(),
                    name: "f".into(),
                    descriptor: it.into(),
                    ..Method::default()
                },
            );
        assert_eq!(
            readable_names(&methods),
            [
                "A.f(java.util.Date)",
                "A.f(java.sql.Date)",
                "A.f(): java.lang.Object",
                "A.f(): a.B",
                "A.f(int)"
            ]
        );
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(terminal_safe("é\x1b[2J\n\u{9b}\u{202e}"), r"é\u{1b}[2J\n\u{9b}\u{202e}");
    }
}
