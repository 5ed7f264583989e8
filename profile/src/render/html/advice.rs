//! What the page advises: the findings, and what to exclude.

use super::table::table;
use crate::analysis::excludes::suggest_excludes;
use crate::analysis::findings::{Finding, FindingKind, findings};
use crate::analysis::own::MyCode;
use crate::analysis::{Analysis, Key};
use crate::model::Measure;
use crate::model::names::shown;
use serde_json::{Value, json};

pub(super) fn finding_list(mine: &MyCode) -> Value {
    let profile = mine.profile;
    use FindingKind::{HotSpot, Quadratic};
    let is_own = |method: u32| profile.own_code().contains(&profile.methods[method as usize]);
    let finding = |it: Finding| {
        // Only repeated I/O is found scope by scope.
        let has_scope = it.kind == FindingKind::RepeatedIo && !profile.scopes.is_empty();
        json!({
            "title": it.kind.title(),
            "sentence": shown(&it.sentence),
            "toProve": it.to_prove,
            "method": it.method,
            "lines": it.lines,
            "related": it.related,
            "inMyCode": !matches!(it.kind, HotSpot | Quadratic) && it.method.is_some_and(is_own),
            "scope": has_scope.then(|| shown(&profile.title(Key::Scope(it.scope)))),
            "views": views_of(it.kind, profile),
        })
    };
    findings(mine).into_iter().map(finding).collect()
}

/// Links to more of the same kind.
fn views_of(kind: FindingKind, profile: &Analysis) -> Vec<Value> {
    use FindingKind::{Exceptions, Gc, Jit, Lock, StartUp};
    let counts_lines = profile.has(Measure::Bytecodes);
    let views = [
        (kind == Lock, "All locks", "waiting", json!({"code": "mine", "kind": "lock"})),
        (kind == Exceptions && counts_lines, "All exceptions", "lines", json!({"table": "exceptions"})),
        (kind == StartUp, "Time by package", "", json!({"group": "package"})),
        (kind == Gc && profile.has(Measure::Bytes), "All allocations", "memory", json!({})),
        (
            matches!(kind, FindingKind::Leak | FindingKind::OutOfMemory),
            "All live bytes",
            "memory",
            json!({"sort": "live"}),
        ),
        (matches!(kind, Gc | Jit), "Time by thread", "", json!({"group": "thread"})),
    ];
    let wanted = views.into_iter().filter(|it| it.0);
    wanted.map(|(_, label, path, params)| json!({"label": label, "path": path, "params": params})).collect()
}

pub(super) fn excludes(profile: &Analysis) -> Option<Value> {
    let suggestion = suggest_excludes(profile)?;
    let patterns = suggestion.excludes.iter().map(|it| {
        let methods = table(it.removes(profile).into_iter().map(|method| [("method", method.into())]));
        json!({"pattern": shown(&it.pattern), "calls": it.calls, "methods": methods, "self": it.self_ns})
    });
    Some(json!({
        "option": shown(&suggestion.option()),
        "calls": suggestion.calls_removed,
        "saving": suggestion.saving(),
        "patterns": patterns.collect::<Value>(),
    }))
}
