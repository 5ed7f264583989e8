//! A pattern that names packages, classes or methods.

use crate::error::{Error, printable};
use crate::glob::{NameGlob, glob_matches};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A method's identity across loaders, processes and profiles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MethodName {
    /// A binary name with dots, as in `app.Main$Inner`.
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

/// A package with its subpackages, a class with its nested classes, or a method with its overloads.
///
/// The text does not say which: `a.b.c` is tried both as a package or class and as the method `c` of `a.b`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    typed: String,
    as_scope: Option<NameGlob>,
    as_method: Option<(NameGlob, String)>,
    literal_length: usize,
    names_jdk: bool,
}

/// Of two patterns that match, the one whose text reaches further into `package.Class.method` is the more
/// specific, and after that the one that leaves less to wildcards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Specificity {
    in_method: Option<usize>,
    in_class: usize,
    literal_length: usize,
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Pattern, Error> {
        let typed = text.trim();
        let refuse = |why: &str| Err(Error::new(format!("the pattern '{}' {why}", printable(typed))));
        if let Some((method, _)) = typed.split_once('(') {
            let method = printable(method);
            return refuse(&format!("has parameters; write '{method}', which covers every overload"));
        }
        if let Some(odd) = typed.chars().find(|&c| c.is_whitespace() || c.is_control() || FOREIGN.contains(c))
        {
            return refuse(&format!(
                "contains {odd:?}; write a name such as org.jdom or a.Main.run, with * for any text"
            ));
        }
        let dotted = typed.replace('/', ".").replace("::", "#");
        let (scope, method) = match dotted.split_once('#') {
            Some(method) => (None, Some(method)),
            None => {
                let scope = without_open_end(&dotted);
                (Some(scope), scope.rsplit_once('.').filter(|_| scope == dotted))
            }
        };
        let class = scope.or(method.map(|(class, _)| class)).unwrap_or_default();
        let bad_method = method.is_some_and(|(_, name)| name.is_empty() || name.contains(['.', '#', ':']));
        if bad_method || class.split('.').any(|part| part.is_empty() || part.contains(':')) {
            return refuse("is not a package, class or method; write a name such as org.jdom or a.Main.run");
        }
        Ok(Pattern {
            typed: typed.to_string(),
            as_scope: scope.map(NameGlob::new),
            as_method: method.map(|(class, name)| (NameGlob::new(class), name.to_string())),
            literal_length: literal_length(scope.unwrap_or(&dotted)),
            names_jdk: crate::jdk::names_jdk(NameGlob::new(class).prefix()),
        })
    }

    /// Whether the pattern could match a method of this class, whose name has the form `a.b.C$D`.
    pub fn may_match_class(&self, class: &str) -> bool {
        self.covers(class).is_some() || self.names_methods_of(class)
    }

    pub fn matches(&self, class: &str, method: &str) -> bool {
        self.covers(class).is_some() || self.names_methods_of(class) && self.names_method(method).is_some()
    }

    /// Like [`Self::matches`], but only if the pattern names the class itself, not a package or class around it.
    pub fn matches_member(&self, class: &str, method: &str) -> bool {
        self.as_scope.as_ref().is_some_and(|glob| glob.matches_whole(class))
            || self.names_methods_of(class) && self.names_method(method).is_some()
    }

    /// Whether [`Self::matches_member`] could hold for a method of this class.
    pub fn names_class(&self, class: &str) -> bool {
        self.as_scope.as_ref().is_some_and(|glob| glob.matches_whole(class)) || self.names_methods_of(class)
    }

    /// False if the pattern ends in a method's name, which starts in lower case, and that is not `method`.
    pub fn may_name_method(&self, method: &str) -> bool {
        let glob = self.as_method.as_ref().map(|it| &it.1).filter(|it| it.starts_with(char::is_lowercase));
        glob.is_none_or(|glob| glob_matches(glob, method))
    }

    /// The package or class that stands for `class` when this pattern excludes it.
    pub fn label_for(&self, class: &str) -> String {
        let end = match self.covers(class).map(|found| found.in_class) {
            Some(0) => class.rfind('.'),
            Some(reach) => class[reach..].find(['.', '$']).map(|rest| reach + rest),
            None => None,
        };
        class[..end.unwrap_or(class.len())].to_string()
    }

    /// Matches the class as a whole.
    pub(crate) fn covers(&self, class: &str) -> Option<Specificity> {
        let in_class = self.as_scope.as_ref()?.reach(class)?;
        Some(Specificity { in_method: None, in_class, literal_length: self.literal_length })
    }

    pub(crate) fn names_methods_of(&self, class: &str) -> bool {
        self.as_method.as_ref().is_some_and(|(glob, _)| glob.matches_whole(class))
    }

    /// Matches a method of a class for which [`Self::names_methods_of`] holds.
    pub(crate) fn names_method(&self, method: &str) -> Option<Specificity> {
        let (_, glob) = self.as_method.as_ref().filter(|(_, glob)| glob_matches(glob, method))?;
        let in_method = Some(literal_length(glob));
        Some(Specificity { in_method, in_class: 0, literal_length: self.literal_length })
    }

    pub(crate) fn names_jdk(&self) -> bool {
        self.names_jdk
    }
}

/// Signs of a regular expression, a list, quoting or a wrong encoding.
const FOREIGN: &str = "\\[]{}|^?)\"',;=\u{feff}\u{fffd}";

/// `a.b.`, `a.b.*` and `a.b.**` all mean `a.b`.
fn without_open_end(mut name: &str) -> &str {
    while let Some(shorter) = name.trim_end_matches('*').strip_suffix('.') {
        name = shorter;
    }
    name
}

fn literal_length(glob: &str) -> usize {
    glob.bytes().filter(|&byte| byte != b'*').count()
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.typed)
    }
}
