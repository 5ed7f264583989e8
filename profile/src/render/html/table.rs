//! Rows with named fields, stored by column so that a page stays small. `page/core/tables.js` reads them.

use crate::model::Interner;
use serde_json::{Map, Value, json};

/// Its name, its values that are no numbers, and its cells: numbers, or else indexes of those values.
type Column = (&'static str, Interner<Value>, Vec<Option<u64>>);

/// A column has either whole numbers or other values, and may have nulls among them.
pub(super) fn table<const N: usize>(rows: impl IntoIterator<Item = [(&'static str, Value); N]>) -> Value {
    let mut columns: [Column; N] = std::array::from_fn(|_| Default::default());
    for row in rows {
        for ((name, values, cells), (key, value)) in columns.iter_mut().zip(row) {
            *name = key;
            cells.push(
                (!value.is_null()).then(|| value.as_u64().unwrap_or_else(|| values.intern(value).into())),
            );
        }
    }
    let columns = columns.into_iter().filter(|(.., cells)| !cells.is_empty()).map(|(name, values, cells)| {
        let [plain, steps] = [false, true].map(|as_steps| packed(&cells, as_steps));
        let as_steps = steps.len() < plain.len();
        let cells = if as_steps { steps } else { plain };
        (name.into(), json!({"values": values.into_values(), "asSteps": as_steps, "cells": cells}))
    });
    columns.collect::<Map<_, _>>().into()
}

/// The two low bits of a code. The rest is a magnitude.
const POSITIVE: u128 = 0;
const NEGATIVE: u128 = 1;
const NULL: u128 = 2;
/// Repeats the last code so many times.
const REPEAT: u128 = 3;

/// Each code is written in base 32 from its low end, with `?` to `^` for a last digit and `_` to `~` for others.
/// `as_steps` gives each number as its difference from the one before.
fn packed(cells: &[Option<u64>], as_steps: bool) -> String {
    let mut previous = 0;
    let code = |cell: &Option<u64>| {
        let Some(number) = *cell else { return NULL };
        let base = if as_steps { std::mem::replace(&mut previous, number) } else { 0 };
        u128::from(number.abs_diff(base)) << 2 | if number < base { NEGATIVE } else { POSITIVE }
    };
    let mut text = String::new();
    for run in cells.iter().map(code).collect::<Vec<_>>().chunk_by(|a, b| a == b) {
        let repeats = (run.len() > 1).then(|| (run.len() as u128 - 1) << 2 | REPEAT);
        for mut code in [run[0]].into_iter().chain(repeats) {
            while code >= 32 {
                text.push(char::from(b'_' + (code % 32) as u8));
                code /= 32;
            }
            text.push(char::from(b'?' + code as u8));
        }
    }
    text
}
