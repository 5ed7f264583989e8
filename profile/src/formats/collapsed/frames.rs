//! Turns the frames of collapsed stacks into methods.

use crate::model::Method;
use rustc_hash::FxHashMap;

/// How async-profiler and `perf` mark compiled, inlined, interpreted and kernel frames.
const FRAME_MARKS: [&str; 5] = ["_[j]", "_[i]", "_[0]", "_[1]", "_[k]"];

#[derive(Default)]
pub(super) struct Methods<'a> {
    pub rows: Vec<Method>,
    by_frame: FxHashMap<&'a str, u32>,
    /// Frames that are spelled differently can be one method.
    by_name: FxHashMap<(String, &'a str, &'a str), u32>,
}

impl<'a> Methods<'a> {
    pub fn index(&mut self, frame: &'a str) -> u32 {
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
pub(crate) fn split_frame(frame: &str) -> (String, &str, &str) {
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
