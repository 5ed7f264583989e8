//! Decodes stack traces. A long recording has the same methods and stacks in chunk after chunk, so what was decoded is
//! kept for as long as its keys keep their meaning.

use super::bytes::{Bytes, Fault};
use super::chunk::{Chunk, Value, Wanted};
use crate::formats::folding::{Folder, Path, Shown, Stack};
use crate::model::{Kind, Method, limits};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// Past this many methods and stacks, all are forgotten at the next chunk.
const MOST_KEPT: usize = 500_000;

/// A method of the folder's, and whether it only marks where the walk stopped.
type Known = (u32, bool);

#[derive(Default)]
pub(super) struct Stacks {
    by_key: FxHashMap<u64, Known>,
    /// By a hash of their class's name, their own and their descriptor.
    by_name: FxHashMap<u64, Known>,
    /// By a hash of the stack trace. With 64 bits, two of those kept are alike in one recording of 100 million.
    paths: FxHashMap<u64, Path>,
    layout: Layout,
}

#[derive(Default, PartialEq)]
struct Layout {
    trace: Wanted<2>,
    frame: Wanted<2>,
    method: Wanted<5>,
    class: Wanted<1>,
    /// async-profiler stops at this depth without saying so.
    most_frames: Option<u64>,
}

impl Stacks {
    pub fn start(
        &mut self,
        chunk: &Chunk,
        most_frames: Option<u64>,
        folder: &mut Folder,
    ) -> Result<(), Fault> {
        let layout = Layout {
            trace: chunk.wanted_of("jdk.types.StackTrace", ["truncated", "frames"]),
            frame: chunk.wanted_of("jdk.types.StackFrame", ["method", "lineNumber"]),
            method: chunk
                .wanted_of("jdk.types.Method", ["type", "name", "descriptor", "modifiers", "hidden"]),
            class: chunk.wanted_of("java.lang.Class", ["name"]),
            most_frames,
        };
        if layout != self.layout || self.by_name.len() + self.by_key.len() + self.paths.len() > MOST_KEPT {
            *self = Self { layout, ..Self::default() };
        }
        for key in chunk.keys(&self.layout.method) {
            if let Some(&known) = self.by_key.get(&key)
                && self.method(chunk, key, folder)? != known
            {
                (self.by_key, self.paths) = Default::default();
            }
        }
        Ok(())
    }

    pub fn path<'a>(
        &mut self,
        chunk: &Chunk<'a>,
        trace: Value<'a>,
        folder: &mut Folder,
    ) -> Result<Path, Fault> {
        let hash = FxBuildHasher.hash_one(chunk.bytes(trace)?);
        if let Some(&path) = self.paths.get(&hash) {
            return Ok(path);
        }
        let stack = self.read(chunk, trace, folder)?;
        Ok(*self.paths.entry(hash).or_insert(folder.path(&stack)))
    }

    pub fn read<'a>(
        &mut self,
        chunk: &Chunk<'a>,
        trace: Value<'a>,
        folder: &mut Folder,
    ) -> Result<Stack, Fault> {
        let [is_truncated, Value::Array(frames)] = chunk.read_value(&self.layout.trace, trace)? else {
            return Ok(Stack::default());
        };
        let mut bytes = Bytes(frames);
        let count = bytes.number()?;
        if count > limits::DEPTH.most as u64 {
            return Err("a stack has more than 100,000 frames");
        }
        chunk.spend(count as usize)?;
        let is_truncated =
            is_truncated.number() != 0 || self.layout.most_frames.is_some_and(|most| count >= most);
        let (mut frames, mut last) = (Vec::with_capacity(count as usize), (0, false));
        for _ in 0..count {
            let [key, line] = chunk.read(&self.layout.frame, &mut bytes)?.map(Value::number);
            last = match self.by_key.get(&key) {
                Some(&known) => known,
                None => self.method(chunk, key, folder).inspect(|&it| _ = self.by_key.insert(key, it))?,
            };
            frames.push((last.0, (line as i32).max(0) as u32));
        }
        Ok(Stack { is_truncated: is_truncated || last.1 && count > 1, frames })
    }

    fn method(&mut self, chunk: &Chunk, key: u64, folder: &mut Folder) -> Result<Known, Fault> {
        let Layout { method, class, .. } = &self.layout;
        let [of, name, descriptor, modifiers, is_hidden] = chunk.read_value(method, method.constant(key))?;
        let names = [chunk.read_value(class, of)?[0], name, descriptor];
        let text = |index: usize| chunk.text_bytes(names[index]).map(|it| it.0);
        let hash = FxBuildHasher.hash_one((text(0)?, text(1)?, text(2)?));
        if let Some(&known) = self.by_name.get(&hash) {
            return Ok(known);
        }
        let [class, name, descriptor] = names.map(|it| chunk.text(it));
        let kind = if modifiers.number() & super::ACC_NATIVE == 0 { Kind::Unprobed } else { Kind::Native };
        let method = Method {
            class: class?.replace('/', "."),
            name: name?,
            descriptor: descriptor?,
            kind,
            ..Method::default()
        };
        // async-profiler gives native code a library for a class, and returns a type without a name.
        let shown = match () {
            _ if method.descriptor.ends_with(")L;") || method.name.is_empty() => Shown::NativeCode,
            _ if is_hidden.number() != 0 => Shown::Never,
            _ => Shown::of_java(&method),
        };
        let is_mark =
            shown == Shown::NativeCode && (method.name.starts_with("break_") || method.name == "truncated");
        Ok(*self.by_name.entry(hash).or_insert((folder.method(method, shown), is_mark)))
    }

    /// With dots.
    pub fn class_name<'a>(&self, chunk: &Chunk<'a>, class: Value<'a>) -> Result<String, Fault> {
        Ok(chunk.text(chunk.read_value(&self.layout.class, class)?[0])?.replace('/', "."))
    }
}
