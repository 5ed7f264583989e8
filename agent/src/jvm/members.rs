//! Reads the members of classes that we know only by name. What a version of the class lacks is `None`.

use super::env::values;
use super::tool::{take_array, take_string};
use super::{Argument, Env, FieldId, Local, Object, ObjectMap};
use jvmti_bindings::sys::jni::{jfieldID, jmethodID};
use std::ffi::{CStr, CString};
use std::ptr::null_mut;
use std::sync::LazyLock;

const ACC_STATIC: i32 = 0x8;
/// Wrappers that nest deeper than this form a circle.
const MAX_WRAPPERS: usize = 64;

pub enum Value<'e> {
    Object(Local<'e>),
    /// An `int` or a `boolean`.
    Number(i32),
}

/// A name, and a descriptor unless any will do.
type Key = [&'static [u8]; 2];
type Known = Vec<(Key, Option<Member>)>;

/// What each class that has been asked has. The JVM throws when it is asked for a member that a class lacks.
static BY_CLASS: LazyLock<ObjectMap<Known>> = LazyLock::new(ObjectMap::default);

/// A field that holds a reference of a known type.
pub struct Field(&'static CStr, &'static CStr);

/// With the first letter of its type's descriptor.
#[derive(Clone, Copy)]
enum Member {
    Field(FieldId, u8),
    Getter(usize, u8),
}

impl Field {
    pub const fn new(name: &'static CStr, descriptor: &'static CStr) -> Self {
        assert!(matches!(descriptor.to_bytes(), [b'L' | b'[', ..]));
        Self(name, descriptor)
    }

    pub fn of<'e>(&self, env: &'e Env, object: &Object) -> Option<Local<'e>> {
        let find = |class: &Object| Some(Member::Field(env.field(class, self.0, self.1).ok()?, b'L'));
        let Member::Field(id, _) = member(env, object, [self.0, self.1].map(CStr::to_bytes), find)? else {
            return None;
        };
        env.object_field(object, id)
    }
}

fn member(
    env: &Env,
    object: &Object,
    key: Key,
    find: impl FnOnce(&Object) -> Option<Member>,
) -> Option<Member> {
    let class = env.class_of(object)?;
    let known = BY_CLASS.with(env, &class, |all| Some(all.as_ref()?.iter().find(|it| it.0 == key)?.1));
    known.unwrap_or_else(|| {
        let member = find(&class);
        BY_CLASS.with(env, &class, |all| all.get_or_insert_default().push((key, member)));
        member
    })
}

impl Env {
    /// Goes by names alone, since types differ from one version of a library to the next.
    /// Each of the `names` is a `field`, a `field*` to follow for as long as there is one, a `getter()` or a
    /// `getter(text)`. `None` if one is missing or null, or throws.
    pub fn follow(&self, start: &Object, mut names: impl Iterator<Item = &'static str>) -> Option<Value<'_>> {
        // SAFETY: `start` is a live reference.
        let start = self.own(unsafe { jni!(self, NewLocalRef, start.0) })?;
        names.try_fold(Value::Object(start), |value, name| {
            let Value::Object(mut object) = value else { return None };
            let Some(name) = name.strip_suffix('*') else { return self.read_member(&object, name) };
            for _ in 0..MAX_WRAPPERS {
                let Some(Value::Object(inner)) = self.read_member(&object, name) else { break };
                object = inner;
            }
            Some(Value::Object(object))
        })
    }

    fn read_member(&self, object: &Object, name: &'static str) -> Option<Value<'_>> {
        let member = member(self, object, [name.as_bytes(), b""], |class| self.find_member(class, name));
        // SAFETY: the member is the object's class's, and is used as its descriptor says.
        unsafe {
            match member? {
                Member::Field(id, b'I') => Some(Value::Number(self.int_field(object, id))),
                Member::Field(id, b'Z') => {
                    Some(Value::Number(jni!(self, GetBooleanField, object.0, id.0 as jfieldID).into()))
                }
                Member::Field(id, b'L') => self.object_field(object, id).map(Value::Object),
                Member::Getter(id, kind @ (b'I' | b'L')) => {
                    let text = argument_of(name).map(|it| self.string(it)).transpose().ok()?;
                    let arguments = values(text.as_deref().map(Argument::Object).as_slice());
                    let (id, arguments) = (id as jmethodID, arguments.as_ptr());
                    if kind == b'L' {
                        let result = jni!(self, CallObjectMethodA, object.0, id, arguments);
                        return self.checked(result).ok().map(Value::Object);
                    }
                    let result = jni!(self, CallIntMethodA, object.0, id, arguments);
                    self.check().ok().map(|()| Value::Number(result))
                }
                _ => None,
            }
        }
    }

    fn find_member(&self, class: &Object, name: &str) -> Option<Member> {
        let own = match name.split_once('(') {
            Some((method, _)) => self.own_getter(class, method, argument_of(name).is_some()),
            None => self.own_field(class, name),
        };
        // SAFETY: `class` is a class.
        own.or_else(|| self.find_member(&*self.own(unsafe { jni!(self, GetSuperclass, class.0) })?, name))
    }

    fn own_getter(&self, class: &Object, name: &str, takes_text: bool) -> Option<Member> {
        let starts: &[&str] =
            if takes_text { &["(Ljava/lang/String;)", "(Ljava/lang/Object;)"] } else { &["()"] };
        self.outline(class).ok()?.methods.into_iter().filter(|it| it.name == name).find_map(|method| {
            let kind = starts.iter().find_map(|it| method.descriptor.strip_prefix(it))?.bytes().next()?;
            let (name, descriptor) = (CString::new(name).ok()?, CString::new(method.descriptor).ok()?);
            Some(Member::Getter(self.method(class, &name, &descriptor).ok()? as usize, kind))
        })
    }

    fn own_field(&self, class: &Object, wanted: &str) -> Option<Member> {
        let (mut count, mut start) = (0, null_mut());
        // SAFETY: the ids are of this class, and on success JVMTI has allocated the array and the strings.
        unsafe {
            jvmti!(GetClassFields, class.0, &mut count, &mut start).ok()?;
            take_array(start, count).into_iter().find_map(|id| {
                let (mut access, mut name, mut descriptor) = (0, null_mut(), null_mut());
                jvmti!(GetFieldModifiers, class.0, id, &mut access).ok()?;
                jvmti!(GetFieldName, class.0, id, &mut name, &mut descriptor, null_mut()).ok()?;
                let (name, kind) = (take_string(name), take_string(descriptor).bytes().next()?);
                (name == wanted && access & ACC_STATIC == 0)
                    .then_some(Member::Field(FieldId(id as usize), kind))
            })
        }
    }
}

fn argument_of(getter: &str) -> Option<&str> {
    getter.split_once('(')?.1.strip_suffix(')').filter(|it| !it.is_empty())
}
