//! The scopes' SQL, in the shape of `page/views/queries.js`.

use super::table::table;
use crate::analysis::Analysis;
use crate::analysis::queries::{Cause, Causes};
use crate::model::names::shown;
use serde_json::{Value, json};

pub(super) fn of(profile: &Analysis) -> Value {
    let causes = Causes::of(profile);
    let rows = profile.scopes.iter().enumerate().flat_map(|(index, scope)| {
        let pings = scope.pings.iter().map(move |it| (index, it, true));
        scope.queries.iter().map(move |it| (index, it, false)).chain(pings)
    });
    let named = |it: &Cause| Some(json!({"name": shown(&it.name()?), "count": it.count}));
    table(rows.map(|(scope, query, is_ping)| {
        [
            ("scope", scope.into()),
            ("text", shown(&query.text).into()),
            ("ping", is_ping.into()),
            ("count", query.count.into()),
            ("time", query.ns.into()),
            ("batches", query.batches.into()),
            ("batched", query.batched.into()),
            ("largestBatch", query.largest_batch.into()),
            ("sampled", query.stacks_sampled.into()),
            ("causes", causes.behind(query).iter().filter_map(named).collect()),
        ]
    }))
}
