//! The constants that the events that we write refer to. Key 0 is none.

use super::bytes::Out;
use super::schema::id;
use crate::analysis::Analysis;
use crate::analysis::stacks::Stack;
use crate::formats::folding::TRUNCATED;
use crate::model::names::{class_in_jvm, full_signature};
use crate::model::{Frame, Interner, Kind};

/// The most that a JVM records.
const MOST_FRAMES: usize = 2048;
const ACC_PUBLIC: u64 = 0x1;
/// The key of the one stored profile, frame type, thread state and thread group.
pub(super) const ONLY: u64 = 1;

#[derive(Default)]
pub(super) struct Constants {
    symbols: Interner<String>,
    packages: Interner<u64>,
    classes: Interner<[u64; 2]>,
    stacks: Interner<Frame>,
}

pub(super) fn key(index: u32) -> u64 {
    u64::from(index) + 1
}

impl Constants {
    pub fn stack(&mut self, stack: &Stack) -> u64 {
        key(self.stacks.intern(stack.top))
    }

    /// As Java spells it.
    pub fn class(&mut self, name: &str) -> u64 {
        let name = class_in_jvm(name);
        let package = name.rsplit_once('/').filter(|_| !name.starts_with('[')).map_or("", |it| it.0);
        let [name, package] = [&name, package].map(|it| self.symbol(it));
        key(self.classes.intern([name, key(self.packages.intern(package))]))
    }

    fn symbol(&mut self, text: &str) -> u64 {
        key(self.symbols.intern(text.into()))
    }

    /// The content of the one checkpoint.
    pub fn write<'o>(mut self, profile: &Analysis, stored: &str, out: &'o mut Out) -> &'o mut Out {
        let method = |(it, index): (&crate::model::Method, u32)| {
            let (class, name) =
                if it.kind.is_method() { (&*it.class, &*it.name) } else { ("", profile.name(index)) };
            // Readers parse it, and an import may have none.
            let descriptor = full_signature(&it.descriptor).map_or("()V", |_| &it.descriptor);
            let native = if it.kind == Kind::Native { super::ACC_NATIVE } else { 0 };
            [self.class(class), self.symbol(name), self.symbol(descriptor), ACC_PUBLIC | native, 0]
        };
        let methods: Vec<_> = profile.methods.iter().zip(0..).map(method).collect();
        let mut pools = Pools::default();
        pools.add("Profile", &[stored], |out, it| out.text(it));
        pools.add("FrameType", &["Unknown"], |out, it| out.text(it));
        pools.add("ThreadState", &["STATE_RUNNABLE"], |out, it| out.text(it));
        pools.add("ThreadGroup", &["main"], |out, it| out.numbers(&[0]).text(it));
        pools.add("Symbol", self.symbols.values(), |out, it| out.text(it));
        pools.add("Package", self.packages.values(), |out, &it| out.numbers(&[it, 1]));
        pools.add("Class", self.classes.values(), |out, it| out.numbers(&[0, it[0], it[1], ACC_PUBLIC]));
        pools.add("Method", &methods, |out, it| out.numbers(it));
        let names = profile.threads.iter().map(|it| it.name.as_str()).chain(["(unknown thread)"]);
        pools.add("Thread", &Vec::from_iter(names.zip(1..)), |out, &(name, id)| {
            out.text(name).numbers(&[id]).text(name).numbers(&[id, ONLY])
        });
        pools.add("StackTrace", self.stacks.values(), |out, &top| {
            let all = std::iter::successors(Some(top), |it| Some(profile.frame(it.parent?)));
            let mut frames: Vec<Frame> = all.take(MOST_FRAMES + 1).collect();
            let is_mark =
                |it: &Frame| profile.methods[it.method as usize].class == TRUNCATED && it.parent.is_none();
            let is_truncated = frames.len() > MOST_FRAMES || frames[1..].last().is_some_and(is_mark);
            frames.truncate(frames.len() - usize::from(is_truncated));
            out.numbers(&[is_truncated.into(), frames.len() as u64]);
            frames.iter().fold(out, |out, it| out.numbers(&[key(it.method), it.line.into(), 0, ONLY]))
        });
        // The time, the duration, the distance to the checkpoint before, and flags.
        out.numbers(&[0, 0, 0, 0, pools.count]).0.extend(pools.out.0);
        out
    }
}

#[derive(Default)]
struct Pools {
    out: Out,
    count: u64,
}

impl Pools {
    /// The JDK refuses an empty pool.
    fn add<T>(&mut self, of: &str, values: &[T], write: impl for<'o> Fn(&'o mut Out, &T) -> &'o mut Out) {
        if !values.is_empty() {
            self.count += 1;
            self.out.numbers(&[id(of), values.len() as u64]);
            values.iter().zip(0..).for_each(|(it, index)| _ = write(self.out.numbers(&[key(index)]), it));
        }
    }
}
