//! From what a user types to the methods that are meant.

use super::Analysis;
use crate::model::Measure;
use crate::model::names::terminal_safe;
use pprof_options::Pattern;
use std::borrow::Cow;
use std::cmp::Reverse;

const LISTED: usize = 20;

/// The one method that `typed` names: any end of its name from a dot on, with or without its parameters, or a
/// pattern. The error lists the candidates, in a form that names each.
pub fn find_method(profile: &Analysis, typed: &str) -> Result<u32, String> {
    let names = profile.names();
    let mut found = named(names, typed);
    if found.is_empty()
        && let Ok(pattern) = Pattern::parse(typed)
    {
        let patterns = with_any_package(&pattern);
        found = indexes(&profile.methods, |method| patterns.iter().any(|it| method.matches(it)));
    }
    let (problem, mut listed) = match found[..] {
        [only] => return Ok(only),
        [] => ("no method of the profile is named", resembling(names, typed)),
        _ => ("several methods are named", found),
    };
    listed.sort_by_key(|&index| {
        let total = profile.rows[index as usize].total(Measure::Running);
        (Reverse((total.weight(), profile.calls(index).weight())), &names[index as usize])
    });
    let mut message = format!("{problem} '{}'", terminal_safe(typed));
    message += if listed.is_empty() { "; --top 20 lists some that it has" } else { "; give one of these:" };
    for &index in listed.iter().take(LISTED) {
        message += &format!("\n  {}", terminal_safe(&names[index as usize]));
    }
    if listed.len() > LISTED {
        message += &format!("\n  and {} more", listed.len() - LISTED);
    }
    Err(message)
}

/// The shortest of `Cart.total`, `shop.Cart.total` and the whole signature that names only this method.
pub(crate) fn shortest_name(profile: &Analysis, index: u32) -> String {
    let (names, method) = (profile.names(), &profile.methods[index as usize]);
    let whole = &names[index as usize];
    let package = method.package().len();
    let short = whole.get(package + usize::from(package > 0)..).unwrap_or(whole);
    let spellings = [without_parameters(short), without_parameters(whole), short];
    let alike = Vec::from_iter(names.iter().filter(|it| it.contains(&method.name)).cloned());
    let is_only =
        |spelling: &&str| matches!(named(&alike, spelling)[..], [it] if alike[it as usize] == *whole);
    spellings.into_iter().find(is_only).unwrap_or(whole).into()
}

fn indexes<T>(items: &[T], is_wanted: impl Fn(&T) -> bool) -> Vec<u32> {
    (0..).zip(items).filter(|(_, it)| is_wanted(it)).map(|(index, _)| index).collect()
}

fn without_parameters(name: &str) -> &str {
    name.split_once('(').map_or(name, |(name, _)| name)
}

/// A whole name wins over those that only end in it.
fn named(names: &[String], typed: &str) -> Vec<u32> {
    let wanted = squeezed(typed);
    let spelled = names.iter().map(|it| if wanted.contains('(') { it } else { without_parameters(it) });
    let spelled: Vec<_> = spelled.map(squeezed).collect();
    let whole = indexes(&spelled, |name| *name == wanted);
    if !whole.is_empty() {
        return whole;
    }
    indexes(&spelled, |name| name.strip_suffix(&*wanted).is_some_and(|start| start.ends_with(['.', '$'])))
}

/// Every name of a large profile passes here, and most need no copy.
fn squeezed(name: &str) -> Cow<'_, str> {
    match name.bytes().any(|it| matches!(it, b' ' | b':' | b'#')) {
        true => name.replace(' ', "").replace("::", ".").replace('#', ".").into(),
        false => name.into(),
    }
}

fn resembling(names: &[String], typed: &str) -> Vec<u32> {
    let wanted = without_parameters(typed).to_lowercase();
    let parts = wanted.split('.').count();
    indexes(names, |name| {
        let name = without_parameters(name).to_lowercase();
        let end = name.rmatch_indices('.').nth(parts - 1).map_or(&*name, |(at, _)| &name[at + 1..]);
        strsim::normalized_damerau_levenshtein(end, &wanted) >= 0.75
    })
}

/// `Cart` is meant to find `shop.Cart`.
pub(crate) fn with_any_package(pattern: &Pattern) -> Vec<Pattern> {
    [pattern.clone()].into_iter().chain(Pattern::parse(&format!("*.{pattern}"))).collect()
}
