//! The lines of collapsed stacks: `main;work 12`, or `main;work 12 30` in a differential file.

use crate::formats::import::lines;

/// Fractions are kept to six decimal places.
pub(super) const MILLION: u128 = 1_000_000;
const NO_WEIGHT: &str =
    "does not end in a weight, as \"main;work 12\" does: the file is truncated, or not collapsed stacks";
const BAD_WEIGHT: &str = "has a weight that is not a plain number from 0 to 2^63, such as 1200 or 1.5";

pub(crate) fn is_collapsed(text: &str) -> bool {
    let mut splits = stack_lines(text).map(|(_, line)| split_weight(line));
    splits.find(|split| !matches!(split, Some(("", _)))).flatten().is_some()
}

/// Whether the lines end in two weights. The last may have lost one to truncation.
pub(crate) fn is_differential(text: &str) -> bool {
    let mut pairs = stack_lines(text).map(|(_, line)| has_two_weights(line));
    pairs.next() == Some(true) && pairs.skip_while(|&has_two| has_two).nth(1).is_none()
}

pub(super) fn has_two_weights(line: &str) -> bool {
    parse_line::<2>(line).is_ok()
}

pub(super) fn stack_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(text).filter(|(_, line)| !is_comment(line))
}

/// A stack can start with `#` too, as Ruby's `#<Class:Foo>` does.
fn is_comment(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|rest| {
        let has_frames = rest.starts_with('<') || rest.contains(';') && !rest.starts_with([' ', '\t', '#']);
        !(has_frames && split_weight(rest).is_some())
    })
}

/// The stack, which may be empty, and its weights in millionths.
pub(super) fn parse_line<const WEIGHTS: usize>(line: &str) -> Result<(&str, [u128; WEIGHTS]), &'static str> {
    let (mut stack, mut weights) = (line, [0; WEIGHTS]);
    for weight in weights.iter_mut().rev() {
        let (rest, word) = split_weight(stack).ok_or(NO_WEIGHT)?;
        (stack, *weight) = (rest, millionths(word).ok_or(BAD_WEIGHT)?);
    }
    Ok((stack, weights))
}

/// Splits off a last word that looks like a number of any kind.
fn split_weight(line: &str) -> Option<(&str, &str)> {
    let (stack, word) = line.rsplit_once(char::is_whitespace).unwrap_or(("", line));
    let is_number = word.trim_start_matches(['-', '.']).starts_with(|c: char| c.is_ascii_digit());
    // Alone on its line, `7z;main` is a stack that lost its weight.
    (is_number && (!stack.is_empty() || millionths(word).is_some())).then(|| (stack.trim_end(), word))
}

fn millionths(word: &str) -> Option<u128> {
    match word.strip_suffix(".0").unwrap_or(word).parse::<u64>() {
        Ok(whole) => Some(u128::from(whole) * MILLION),
        Err(_) => {
            let number = word.parse().ok().filter(|it| (0.0..=i64::MAX as f64).contains(it))?;
            Some(f64::round(number * MILLION as f64) as u128)
        }
    }
}
