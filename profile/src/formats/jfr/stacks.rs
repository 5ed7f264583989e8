//! Decodes a chunk's stack traces.

use super::bytes::{Bytes, Fault};
use super::chunk::{Chunk, Value, Wanted};
use crate::formats::folding::{Folder, Shown, Stack};
use crate::model::{Kind, Method, limits};
use rustc_hash::FxHashMap;

/// Keys mean nothing outside their chunk, so each has one of these.
#[derive(Default)]
pub(super) struct Stacks {
    /// With whether the method only marks where the walk stopped.
    methods: FxHashMap<u64, (u32, bool)>,
    frame: Option<Wanted<2>>,
    /// async-profiler stops at this depth without saying so.
    pub most_frames: Option<u64>,
}

impl Stacks {
    pub fn read<'a>(
        &mut self,
        chunk: &Chunk<'a>,
        trace: Value<'a>,
        folder: &mut Folder,
    ) -> Result<Stack, Fault> {
        let [is_truncated, Value::Array(of, frames)] = chunk.fields(trace, ["truncated", "frames"])? else {
            return Ok(Stack::default());
        };
        let (mut bytes, wanted) =
            (Bytes(frames), self.frame.get_or_insert_with(|| chunk.wanted(of, ["method", "lineNumber"])));
        let count = bytes.number()?;
        if count > limits::DEPTH.most as u64 {
            return Err("a stack has more than 100,000 frames");
        }
        let is_truncated = is_truncated.number() != 0 || self.most_frames.is_some_and(|most| count >= most);
        let (mut frames, mut is_broken) = (Vec::with_capacity(count as usize), false);
        for _ in 0..count {
            let [method, line] = chunk.read(wanted, &mut bytes)?;
            let id;
            (id, is_broken) = match self.methods.get(&method.number()) {
                Some(&known) => known,
                None => *self.methods.entry(method.number()).or_insert(read_method(chunk, method, folder)?),
            };
            frames.push((id, (line.number() as i32).max(0) as u32));
        }
        Ok(Stack { is_truncated: is_truncated || is_broken && count > 1, frames })
    }
}

fn read_method<'a>(chunk: &Chunk<'a>, method: Value<'a>, folder: &mut Folder) -> Result<(u32, bool), Fault> {
    let [class, name, descriptor, modifiers, is_hidden] =
        chunk.fields(method, ["type", "name", "descriptor", "modifiers", "hidden"])?;
    let kind = if modifiers.number() & super::ACC_NATIVE == 0 { Kind::Unprobed } else { Kind::Native };
    let (class, name, descriptor) = (class_name(chunk, class)?, chunk.text(name)?, chunk.text(descriptor)?);
    let method = Method { class, name, descriptor, kind, ..Method::default() };
    // async-profiler gives native code a library for a class, and returns a type without a name.
    let shown = match () {
        _ if method.descriptor.ends_with(")L;") || method.name.is_empty() => Shown::NativeCode,
        _ if is_hidden.number() != 0 => Shown::Never,
        _ => Shown::of_java(&method),
    };
    let is_mark =
        shown == Shown::NativeCode && (method.name.starts_with("break_") || method.name == "truncated");
    Ok((folder.method(method, shown), is_mark))
}

/// With dots.
pub(super) fn class_name<'a>(chunk: &Chunk<'a>, class: Value<'a>) -> Result<String, Fault> {
    Ok(chunk.text(chunk.fields(class, ["name"])?[0])?.replace('/', "."))
}
