//! Reads a test's name from its engine's objects: the class that runs it, a dot, and its own name.

use super::hook::Call;
use crate::jvm::{Env, Field, Local, Object};
use pprof_frameworks::generated::is_proxy;
use pprof_frameworks::seams::test_engines::{DYNAMIC, name_in_jupiter};
use std::ffi::CStr;

/// That of a `Method`, of an enum's constant and of a node of Spock's.
static NAME: Field = Field::new(c"name", c"Ljava/lang/String;");
static DECLARING_CLASS: Field = Field::new(c"clazz", c"Ljava/lang/Class;");

/// Calls each getter on the result of the one before.
pub fn ask<'a>(call: &Call<'a>, object: &Object, getters: &[(&CStr, &CStr)]) -> Option<Local<'a>> {
    let get = |object: &Object, &(name, descriptor): &(&CStr, &CStr)| {
        call.env.invoke(object, name, descriptor, &[])
    };
    let (first, rest) = getters.split_first()?;
    call.probes.unobserved(call.env, || rest.iter().try_fold(get(object, first)?, |it, next| get(&it, next)))
}

pub fn class_of(env: &Env, object: &Object) -> Option<String> {
    env.class_name(&*env.class_of(object)?).ok()
}

/// A container may have made a subclass of the test's class.
fn written_class(env: &Env, class: &Object) -> Option<String> {
    let name = env.class_name(class).ok()?;
    if is_proxy(&name) { written_class(env, env.supertypes(class).ok()?.first()?) } else { Some(name) }
}

fn named(env: &Env, target: &Object, own: &str) -> Option<String> {
    Some(format!("{}.{own}", written_class(env, &*env.class_of(target)?)?))
}

fn text(env: &Env, field: &Field, object: &Object) -> Option<String> {
    field.of(env, object).map(|it| env.text(&it))
}

pub fn of_method(env: &Env, method: &Object, target: Option<&Object>) -> Option<String> {
    let class = target.map_or_else(|| DECLARING_CLASS.of(env, method), |it| env.class_of(it))?;
    Some(format!("{}.{}", written_class(env, &class)?, text(env, &NAME, method)?))
}

pub fn of_test_case(env: &Env, case: &Object) -> Option<String> {
    static METHOD_NAME: Field = Field::new(c"fName", c"Ljava/lang/String;");
    named(env, case, &text(env, &METHOD_NAME, case)?)
}

pub fn in_jupiter(call: &Call, descriptor: &Object) -> Option<String> {
    let getters =
        [(c"getUniqueId", c"()Lorg/junit/platform/engine/UniqueId;"), (c"toString", c"()Ljava/lang/String;")];
    Some(name_in_jupiter(&call.env.text(&*ask(call, descriptor, &getters)?)))
}

/// `None` for a fixture or a data provider. The name is the written one, with any `#placeholder` left in it.
pub fn of_feature(env: &Env, method: &Object, specification: &Object) -> Option<String> {
    static KIND: Field = Field::new(c"kind", c"Lorg/spockframework/runtime/model/MethodKind;");
    (text(env, &NAME, &*KIND.of(env, method)?)? == "FEATURE").then_some(())?;
    named(env, specification, &text(env, &NAME, method)?)
}

pub fn in_kotest(env: &Env, case: &Object) -> Option<String> {
    static SPEC: Field = Field::new(c"spec", c"Lio/kotest/core/spec/Spec;");
    static PARENT: Field = Field::new(c"parent", c"Lio/kotest/core/test/TestCase;");
    static DESCRIPTOR: Field =
        Field::new(c"descriptor", c"Lio/kotest/core/descriptors/Descriptor$TestDescriptor;");
    static ID: Field = Field::new(c"id", c"Lio/kotest/core/descriptors/DescriptorId;");
    static VALUE: Field = Field::new(c"value", c"Ljava/lang/String;");

    let (spec, parent) = (SPEC.of(env, case)?, PARENT.of(env, case).and_then(|it| in_kotest(env, &it)));
    if is_made_of_data(env, case) {
        return Some(parent.or_else(|| class_of(env, &spec))? + DYNAMIC);
    }
    let own = text(env, &VALUE, &*ID.of(env, &*DESCRIPTOR.of(env, case)?)?)?;
    parent.map(|parent| format!("{parent} -- {own}")).or_else(|| named(env, &spec, &own))
}

/// Whether `withData` made the body, which Kotest's own lambdas may wrap.
fn is_made_of_data(env: &Env, case: &Object) -> bool {
    static BODY: Field = Field::new(c"test", c"Lkotlin/jvm/functions/Function2;");
    static WRAPPED: Field = Field::new(c"$test", c"Lkotlin/jvm/functions/Function2;");
    std::iter::successors(BODY.of(env, case), |it| WRAPPED.of(env, it))
        .any(|it| class_of(env, &it).is_some_and(|it| it.starts_with("io.kotest.datatest.")))
}
