//! Reads collapsed stacks, as async-profiler, py-spy and the `stackcollapse` scripts write them.

use crate::import::{CallTree, fault_in_line, lines, new_profile};
use crate::{Method, Profile, Unit, derive_times, validate};
use rustc_hash::FxHashMap;

/// How async-profiler and `perf` mark compiled, inlined, interpreted and kernel frames.
const FRAME_MARKS: [&str; 5] = ["_[j]", "_[i]", "_[0]", "_[1]", "_[k]"];

const UNIT_NOTE: &str = "Collapsed stacks do not say what their weights count. They are shown as samples; \
    those that pprof-jvm writes are nanoseconds, or calls in count mode.";

pub(crate) fn is_collapsed(text: &str) -> bool {
    stack_lines(text).next().and_then(|(_, line)| split_weight(line)).is_some()
}

pub(crate) fn read(text: &str) -> Result<Profile, String> {
    let mut profile = new_profile("collapsed stacks", Unit::Samples);
    let mut methods = Methods::default();
    let mut tree = CallTree::default();
    for (number, line) in stack_lines(text) {
        let (stack, weight) = parse_line(line).map_err(|fault| fault_in_line(number, line, fault))?;
        tree.add(frames(stack).map(|frame| methods.index(frame)), weight);
    }
    profile.methods = methods.rows;
    tree.store_in(&mut profile);
    validate::check_sums(&profile)?;
    derive_times(&mut profile);
    profile.run.no_call_counts = true;
    profile.run.samples = profile.running_ns();
    profile.notes.push(UNIT_NOTE.into());
    Ok(profile)
}

/// A comment starts with `# `, which leaves `#` itself to frames such as Ruby's `#<Class:Foo>`.
fn stack_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(text).filter(|(_, line)| line.split_whitespace().next() != Some("#"))
}

fn frames(stack: &str) -> impl Iterator<Item = &str> {
    stack.split(';').map(str::trim).filter(|frame| !frame.is_empty())
}

/// Splits off a last word that looks like a number of any kind.
fn split_weight(line: &str) -> Option<(&str, &str)> {
    let is_number = |word: &str| word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
    line.rsplit_once(char::is_whitespace).filter(|(_, weight)| is_number(weight))
}

fn parse_line(line: &str) -> Result<(&str, u64), &'static str> {
    let (stack, weight) = split_weight(line).ok_or(
        "does not end in a weight, as \"main;work 12\" does: the file is truncated, or not collapsed stacks",
    )?;
    if frames(stack).next().is_none() {
        return Err("has a weight but no frames");
    }
    let weight = weight.strip_suffix(".0").unwrap_or(weight);
    Ok((stack, weight.parse().or(Err("has a weight that is not a plain whole number from 0 to 2^63"))?))
}

#[derive(Default)]
struct Methods<'a> {
    rows: Vec<Method>,
    by_frame: FxHashMap<&'a str, u32>,
    /// Frames that are spelled differently can be one method.
    by_name: FxHashMap<(String, &'a str, &'a str), u32>,
}

impl<'a> Methods<'a> {
    fn index(&mut self, frame: &'a str) -> u32 {
        *self.by_frame.entry(frame).or_insert_with(|| {
            *self.by_name.entry(split_frame(frame)).or_insert_with_key(|&(ref class, name, descriptor)| {
                let (class, name, descriptor) = (class.clone(), name.into(), descriptor.into());
                self.rows.push(Method { class, name, descriptor, ..Method::default() });
                self.rows.len() as u32 - 1
            })
        })
    }
}

/// The class, name and parameters of a frame that looks like Java's. Any other is all name.
fn split_frame(frame: &str) -> (String, &str, &str) {
    let unmarked = FRAME_MARKS.iter().find_map(|mark| frame.strip_suffix(mark));
    let frame = unmarked.filter(|rest| !rest.is_empty()).unwrap_or(frame);
    let (qualified, parameters) = frame.split_at(frame.find('(').unwrap_or(frame.len()));
    match qualified.rsplit_once('.') {
        Some((class, name)) if !name.is_empty() && !name.contains([' ', '/', ':']) && is_class(class) => {
            (class.replace('/', "."), name, parameters)
        }
        _ => (String::new(), frame, ""),
    }
}

/// Slashes are also in the paths of libraries and of Go's packages, whose last part has no capital.
fn is_class(text: &str) -> bool {
    let is_name =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "_$-".contains(c));
    text.split(['.', '/']).all(is_name) && (!text.contains('/') || text.contains(char::is_uppercase))
}
