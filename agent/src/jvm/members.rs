//! Follows members by their names alone, since their types differ from one version of a library to the next.

use super::env::values;
use super::tool::{take_array, take_string};
use super::{Argument, Env, FieldId, Local, Object, ObjectMap};
use jvmti_bindings::sys::jni::{jfieldID, jmethodID};
use std::ffi::CString;
use std::ptr::null_mut;

const ACC_STATIC: i32 = 0x8;
/// Wrappers that nest deeper than this form a circle.
const MAX_WRAPPERS: usize = 64;

pub enum Value<'e> {
    Object(Local<'e>),
    /// An `int` or a `boolean`.
    Number(i32),
}

/// What each class that has been asked has under each name.
#[derive(Default)]
pub struct Members(ObjectMap<Vec<(&'static str, Option<Member>)>>);

/// With the first letter of its type's descriptor.
#[derive(Clone, Copy)]
enum Member {
    Field(FieldId, u8),
    Getter(usize, u8),
}

impl Members {
    /// Each of the `names` is a `field`, a `field*` to follow for as long as there is one, a `getter()` or a
    /// `getter(text)`. `None` if one is missing or null, or throws.
    pub fn follow<'e>(
        &self,
        env: &'e Env,
        start: &Object,
        mut names: impl Iterator<Item = &'static str>,
    ) -> Option<Value<'e>> {
        // SAFETY: `start` is a live reference.
        let start = env.own(unsafe { jni!(env, NewLocalRef, start.0) })?;
        names.try_fold(Value::Object(start), |value, name| {
            let Value::Object(mut object) = value else { return None };
            let Some(name) = name.strip_suffix('*') else { return self.read(env, &object, name) };
            for _ in 0..MAX_WRAPPERS {
                let Some(Value::Object(inner)) = self.read(env, &object, name) else { break };
                object = inner;
            }
            Some(Value::Object(object))
        })
    }

    fn read<'e>(&self, env: &'e Env, object: &Object, name: &'static str) -> Option<Value<'e>> {
        let class = env.class_of(object)?;
        let known = self.0.with(env, &class, |all| Some(all.as_ref()?.iter().find(|it| it.0 == name)?.1));
        let member = known.unwrap_or_else(|| {
            let member = env.find_member(&class, name);
            self.0.with(env, &class, |all| all.get_or_insert_default().push((name, member)));
            member
        });
        // SAFETY: the member is the object's class's, and is used as its descriptor says.
        unsafe {
            match member? {
                Member::Field(id, b'I') => Some(Value::Number(env.int_field(object, id))),
                Member::Field(id, b'Z') => {
                    Some(Value::Number(jni!(env, GetBooleanField, object.0, id.0 as jfieldID).into()))
                }
                Member::Field(id, b'L') => env.object_field(object, id).map(Value::Object),
                Member::Getter(id, kind @ (b'I' | b'L')) => {
                    let text = argument_of(name).map(|it| env.string(it)).transpose().ok()?;
                    let arguments = values(text.as_deref().map(Argument::Object).as_slice());
                    let (id, arguments) = (id as jmethodID, arguments.as_ptr());
                    if kind == b'L' {
                        let result = jni!(env, CallObjectMethodA, object.0, id, arguments);
                        return env.checked(result).ok().map(Value::Object);
                    }
                    let result = jni!(env, CallIntMethodA, object.0, id, arguments);
                    env.check().ok().map(|()| Value::Number(result))
                }
                _ => None,
            }
        }
    }
}

fn argument_of(getter: &str) -> Option<&str> {
    getter.split_once('(')?.1.strip_suffix(')').filter(|it| !it.is_empty())
}

impl Env {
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
