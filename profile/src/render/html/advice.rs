//! What the page advises: the findings, and what to exclude.

use crate::analysis::excludes::suggest_excludes;
use crate::analysis::findings::{Finding, FindingKind, findings};
use crate::model::Profile;
use crate::model::names::shown;
use serde_json::{Value, json};

pub(super) fn finding_list(profile: &Profile) -> Value {
    let finding = |it: Finding| {
        json!({
            "title": it.kind.title(),
            "sentence": shown(&it.sentence),
            "toProve": it.to_prove,
            "method": it.method,
            "line": it.line,
            "scope": it.scope.map(|scope| shown(&profile.scopes[scope as usize].name)),
            "view": view_of(it.kind, profile),
        })
    };
    findings(profile).into_iter().map(finding).collect()
}

/// The path, the parameters and the label of a link to more of the same kind.
fn view_of(kind: FindingKind, profile: &Profile) -> Option<Value> {
    let counts_lines = profile.run.mode.records_lines();
    Some(match kind {
        FindingKind::Lock => json!(["waiting", {"code": "mine", "q": "lock"}, "All locks"]),
        FindingKind::Exceptions if counts_lines => {
            json!(["lines", {"table": "exceptions"}, "All exceptions"])
        }
        FindingKind::Allocation | FindingKind::Gc if counts_lines => {
            json!(["lines", {"table": "allocations"}, "All allocations"])
        }
        FindingKind::Gc | FindingKind::Jit => json!(["", {"group": "thread"}, "Time by thread"]),
        _ => return None,
    })
}

pub(super) fn excludes(profile: &Profile) -> Option<Value> {
    let suggestion = suggest_excludes(profile)?;
    let patterns = suggestion.excludes.iter().map(|it| {
        json!({"pattern": shown(&it.pattern), "calls": it.calls, "methods": it.removes(profile), "self": it.self_ns})
    });
    Some(json!({
        "option": shown(&suggestion.option()),
        "calls": suggestion.calls_removed,
        "saving": suggestion.saving(profile.run.mode),
        "patterns": patterns.collect::<Value>(),
    }))
}
