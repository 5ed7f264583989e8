//! Finds the families of one-off classes, such as a script engine makes. Their later members share one class's rows,
//! so that a program which generates classes for ever needs no more ids for them.

use pprof_frameworks::generated::stable_name;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

/// What makes a family. It is then some megabytes of names, and more rows than anyone reads.
const ENOUGH: u32 = 10_000;

#[derive(Clone, Copy)]
pub enum Evidence {
    /// Their loader has been collected. Redeploying an application does not get to a thousand of those.
    Unloaded = 10,
    /// A stack had a class of a new name. Without the class hook, nothing tells that it is unloaded.
    Sampled = 1,
}

#[derive(Default)]
pub struct Families {
    /// By the hash of a name that a family may get.
    evidence: FxHashMap<u64, u32>,
    names: FxHashSet<String>,
}

impl Families {
    /// The name of the class's family, such as `rules.Script*`.
    pub fn of(&self, class: &str) -> Option<String> {
        (!self.names.is_empty()).then(|| candidates(class).find(|it| self.names.contains(it)))?
    }

    /// The classes together count once for each name. A wider name counts only for variety that a narrower one misses.
    pub fn note<'a>(&mut self, classes: impl IntoIterator<Item = &'a str>, evidence: Evidence) {
        let mut counted = FxHashSet::default();
        for class in classes {
            if self.of(class).is_some() {
                continue;
            }
            for name in candidates(class) {
                let key = FxBuildHasher.hash_one(&name);
                let sum = self.evidence.entry(key).or_default();
                let was_known = *sum > 0;
                *sum += if counted.insert(key) { evidence as u32 } else { 0 };
                self.names.extend((*sum >= ENOUGH).then_some(name));
                if was_known {
                    break;
                }
            }
        }
    }
}

/// `a.b.Rule*`, `a.b.*` and `a.*` for `a.b.Rule17`.
fn candidates(class: &str) -> impl Iterator<Item = String> {
    let own = without_ids(class);
    let mut packages: Vec<_> = own.rmatch_indices('.').map(|(dot, _)| format!("{}.*", &own[..dot])).collect();
    packages.extend(packages.is_empty().then(|| "*".into()));
    packages.retain(|it| *it != own);
    std::iter::once(own).chain(packages)
}

/// Ends each part of the name where a number or a hash begins.
fn without_ids(class: &str) -> String {
    let mut name = String::new();
    for piece in stable_name(class).split_inclusive(['.', '$', '/']) {
        let Some(digit) = piece.find(|c: char| c.is_ascii_digit()) else {
            name += piece;
            continue;
        };
        let before_hash = piece[..digit].trim_end_matches(|c: char| c.is_ascii_hexdigit());
        let stem = if before_hash.ends_with(char::is_alphabetic) { &piece[..digit] } else { before_hash };
        name.extend([stem, "*", &piece[piece.trim_end_matches(['.', '$', '/']).len()..]]);
    }
    name
}

/// The descriptor, with each class of a family under that family's name.
pub fn in_descriptor(families: &Families, descriptor: &str) -> String {
    let rename = |piece: &str| {
        let (before, class) = piece.strip_suffix(';')?.split_once('L')?;
        Some(format!("{before}L{};", families.of(&class.replace('/', "."))?.replace('.', "/")))
    };
    descriptor.split_inclusive(';').map(|piece| rename(piece).unwrap_or_else(|| piece.into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_unloading(loaders: u32, name: impl Fn(u32) -> String) -> Families {
        let mut families = Families::default();
        (0..loaders).for_each(|number| families.note([&*name(number)], Evidence::Unloaded));
        families
    }

    #[test]
    fn a_family_is_as_narrow_as_its_names_allow() {
        let hash = |number: u32| format!("{:08x}_0", number.wrapping_mul(0x9E37_79B1));
        let letters =
            |number: u32| number.to_string().bytes().map(|it| char::from(it + 55)).collect::<String>();
        let cases: [(&dyn Fn(u32) -> String, &str); 6] = [
            (&|n| format!("Script{n}"), "Script*"),
            (&|n| format!("a.Script{n}$_closure{}", n % 3), "a.Script*$_closure*"),
            (&|n| format!("a.Rule_{}", hash(n)), "a.Rule_*"),
            (&|n| format!("gen.p{n}.Page"), "gen.p*.Page"),
            (&|n| format!("a.b.{}", letters(n)), "a.b.*"),
            (&|n| format!("a.{}.Page", letters(n)), "a.*"),
        ];
        for (name, family) in cases {
            assert_eq!(after_unloading(999, name).of(&name(5001)), None);
            assert_eq!(after_unloading(1100, name).of(&name(5001)).as_deref(), Some(family));
        }
    }

    #[test]
    fn neighbours_and_redeployed_applications_stay_apart() {
        let mut families = after_unloading(5000, |number| format!("a.Script{number}"));
        let application: Vec<_> = (0..3000).map(|number| format!("a.Page{number}")).collect();
        (0..20).for_each(|_| families.note(application.iter().map(String::as_str), Evidence::Unloaded));
        assert_eq!([families.of("a.Engine"), families.of("a.Page9999")], [None, None]);
        assert_eq!(in_descriptor(&families, "(I[La/Script7;La/List;)V"), "(I[La/Script*;La/List;)V");
    }
}
