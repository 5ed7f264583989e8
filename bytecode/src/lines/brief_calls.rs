//! The calls under which no thread can park, exit or change its scope. They count like other instructions that throw.

use rustc_hash::FxHashMap;

use super::hazards::OwnFields;
use crate::class::{ACC_FINAL, ACC_PRIVATE, ACC_STATIC, ACC_SYNCHRONIZED, Class, Method};
use crate::code::Code;
use crate::descriptor;
use crate::instruction::{Instruction, Kind};
use crate::opcode::*;

/// It bounds the search through a class's own methods.
const DEEPEST: usize = 8;

#[derive(Default)]
pub(super) struct BriefCalls<'a> {
    /// By the constant that names the method.
    known: FxHashMap<(u8, u16), bool>,
    /// The class's methods that have code, in the order of their names and descriptors.
    methods: Option<Vec<Method<'a>>>,
}

impl<'a> BriefCalls<'a> {
    /// `depth` counts the brief methods that the call would be under.
    pub fn has(
        &mut self,
        class: &Class<'a>,
        fields: &OwnFields,
        call: &Instruction<'_>,
        depth: usize,
    ) -> bool {
        let (pool, key) = (&class.pool, (call.opcode(), call.pool_index()));
        let (Some(owner), Some(member)) = (pool.method_owner(key.1), pool.name_and_type(key.1)) else {
            return false;
        };
        if owner != class.name() || owner.starts_with(b"java/") {
            return is_brief_in_jdk(owner, member);
        }
        if let Some(&answer) = self.known.get(&key) {
            return answer;
        }
        // A recursion finds this.
        self.known.insert(key, false);
        let Some(method) = self.find(class, member) else { return false };
        let is_fixed = call.opcode() == INVOKESPECIAL
            || (method.access | class.access & ACC_FINAL) & (ACC_STATIC | ACC_PRIVATE | ACC_FINAL) != 0;
        let is_brief = |it: Instruction<'_>| match it.kind {
            Kind::Invoke => depth < DEEPEST && self.has(class, fields, &it, depth + 1),
            Kind::Branch => it.branch_target() > it.pc,
            Kind::Switch => it.switch_targets().all(|(_, target)| target > it.pc),
            Kind::Monitor => false,
            _ => !fields.may_initialise(class, &it),
        };
        let answer = is_fixed
            && method.access & ACC_SYNCHRONIZED == 0
            && Code::parse(class, &method).is_ok_and(|code| {
                code.handlers().len() == 0 && Instruction::all(code.instructions).all(is_brief)
            });
        self.known.insert(key, answer);
        answer
    }

    fn find(&mut self, class: &Class<'a>, member: (&[u8], &[u8])) -> Option<Method<'a>> {
        let methods = self.methods.get_or_insert_with(|| {
            let mut methods = class.methods().unwrap_or_default();
            methods.sort_unstable_by_key(|it| (it.name, it.descriptor));
            methods
        });
        Some(methods[methods.binary_search_by_key(&member, |it| (it.name, it.descriptor)).ok()?])
    }
}

/// Methods that the class itself declares, which cannot be overridden, take no lock, and call none of their arguments'.
fn is_brief_in_jdk(owner: &[u8], (name, descriptor): (&[u8], &[u8])) -> bool {
    let Some(class) = owner.strip_prefix(b"java/") else { return false };
    let is_any = |names: &str| names.split(' ').any(|it| name == it.as_bytes());
    let starts_any = |names: &str| names.split(' ').any(|it| name.starts_with(it.as_bytes()));
    let takes_values = || {
        let is_value = |it: &[u8]| matches!(it, [_] | [b'[', _] | b"Ljava/lang/String;");
        descriptor::split(descriptor).is_some_and(|(mut parameters, _)| parameters.all(is_value))
    };
    match class {
        b"lang/Object" => is_any("<init> getClass"),
        b"lang/System" => is_any("arraycopy identityHashCode"),
        b"lang/Class" => is_any("isInstance isAssignableFrom isArray isPrimitive"),
        b"lang/Math" => name != b"random",
        b"lang/StringBuilder" => is_any("append <init> toString length charAt setLength") && takes_values(),
        b"lang/String" => {
            let names = "length charAt isEmpty substring indexOf lastIndexOf startsWith endsWith hashCode \
                equalsIgnoreCase compareTo regionMatches codePointAt trim concat getChars toCharArray valueOf";
            name == b"equals" || is_any(names) && takes_values()
        }
        b"lang/Boolean" | b"lang/Byte" | b"lang/Character" | b"lang/Short" | b"lang/Integer"
        | b"lang/Long" | b"lang/Float" | b"lang/Double" => {
            (name.ends_with(b"Value") || starts_any("valueOf compare is to parse numberOf")) && takes_values()
        }
        b"util/Objects" => {
            name == b"requireNonNull" && !descriptor.ends_with(b"Supplier;)Ljava/lang/Object;")
        }
        b"util/concurrent/atomic/AtomicBoolean"
        | b"util/concurrent/atomic/AtomicInteger"
        | b"util/concurrent/atomic/AtomicLong"
        | b"util/concurrent/atomic/AtomicReference" => is_any("get set compareAndSet incrementAndGet"),
        _ => false,
    }
}
