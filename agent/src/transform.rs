//! The class-load hook: decides whether a class is rewritten, and has it done.

use crate::jvm::{self, Argument, Env, Object, tool};
use crate::planner::Planner;
use crate::probe::{shim, workers};
use crate::session::{self, Session};
use crate::{lifecycle, lock, overrides, retransform};
use pprof_bytecode::{Class, decode_name};
use pprof_options::Loader;
use std::cell::Cell;

const MAX_PACKAGES: usize = 10_000;

pub fn loader_kind(env: &Env, loader: Option<&Object>) -> Loader {
    let Some(loader) = loader else { return Loader::Jdk };
    let name = env.class_of(loader).and_then(|class| env.class_name(&class).ok()).unwrap_or_default();
    match name.as_str() {
        "jdk.internal.loader.ClassLoaders$PlatformClassLoader"
        | "sun.misc.Launcher$ExtClassLoader"
        | "jdk.internal.reflect.DelegatingClassLoader"
        | "sun.reflect.DelegatingClassLoader" => Loader::Jdk,
        "jdk.internal.loader.ClassLoaders$AppClassLoader" | "sun.misc.Launcher$AppClassLoader" => {
            Loader::System
        }
        name if tool::facts().system_loader.as_deref() == Some(name) => Loader::System,
        _ => Loader::Other,
    }
}

/// Whether the session may change any method of the class.
pub fn concerns(session: &Session, class: &str, loader: Loader) -> bool {
    let options = &session.options;
    let named = options.roots.iter().chain(&options.knockouts).any(|pattern| pattern.may_match_class(class));
    !is_ours(class) && (options.filter.class(class, loader).any() || named && loader != Loader::Jdk)
}

/// Tallies a class that the program has loaded, for the hints about patterns that match nothing.
pub fn note_package(session: &Session, class: &str, loader: Loader) {
    if loader != Loader::Jdk && !is_ours(class) {
        let packages = &mut lock(&session.findings).packages;
        if let Some(classes) = packages.get_mut(package_of(class)) {
            *classes += 1;
        } else if packages.len() < MAX_PACKAGES {
            packages.insert(package_of(class).into(), 1);
        }
    }
}

/// The probe class and the Java API.
fn is_ours(class: &str) -> bool {
    class.starts_with("java.lang.PprofProbe") || package_of(class) == "pprof"
}

fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

/// The bytes to define in place of `bytes`, if they are to change.
pub fn class_loading(
    env: &Env,
    loader: Option<&Object>,
    name: Option<&[u8]>,
    bytes: &[u8],
    is_new: bool,
) -> Option<Vec<u8>> {
    let (session, overrides) = (session::current(), overrides::current());
    let wants_jdk = session.as_ref().is_some_and(|session| session.options.filter.names_jdk());
    if loader.is_none() && !(wants_jdk && lifecycle::is_installed()) {
        return None;
    }
    let loader_kind = loader_kind(env, loader);
    let name = name.or_else(|| Class::parse(bytes).ok().map(|class| class.name()))?;
    let name = decode_name(name).replace('/', ".");
    session.iter().filter(|_| is_new).for_each(|session| note_package(session, &name, loader_kind));
    let session = session.filter(|session| concerns(session, &name, loader_kind));
    let overrides: Vec<_> =
        overrides.iter().flat_map(|all| all.iter()).filter(|one| one.method.class == name).collect();
    if session.is_none() && overrides.is_empty()
        || !(lifecycle::is_installed() || lifecycle::install_at_start(env))
    {
        return None;
    }

    let rewritten = Class::parse(bytes).map_err(|error| error.to_string()).and_then(|class| {
        // Another agent may have kept our output, and now be redefining the class with it.
        if class.mentions(shim::CLASS.as_bytes()) {
            return Ok(None);
        }
        loader.map_or(Ok(()), |loader| check_sees_probe_class(env, loader))?;
        let planner = Planner::new(&name, loader_kind, session.as_deref(), &overrides);
        planner.rewrite(&class).map_err(|error| error.to_string())
    });
    match rewritten {
        Ok(bytes) => bytes.inspect(|_| retransform::note_changed(&name)),
        Err(reason) => {
            if !overrides.is_empty() {
                overrides::report_fault(format!("{name}: {reason}"));
            }
            lock(&session?.findings).skip_class(&name, reason);
            None
        }
    }
}

/// Asks the loader for the probe class now, as the JVM is about to ask it for the superclass. A sandbox may refuse,
/// and the first probe would then throw. Once the loader has answered, the JVM does not ask it again.
fn check_sees_probe_class(env: &Env, loader: &Object) -> Result<(), String> {
    thread_local!(static ASKING: Cell<bool> = const { Cell::new(false) });
    if ASKING.replace(true) {
        return Ok(());
    }
    let answer = workers::unobserved(env, || {
        let (class, name) = (env.find_class(c"java/lang/Class")?, env.string("java.lang.PprofProbe")?);
        let arguments = [Argument::Object(&name), Argument::Boolean(false), Argument::Object(loader)];
        env.call_static_for_object(
            &class,
            c"forName",
            c"(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;",
            &arguments,
        )
    });
    ASKING.set(false);
    match answer {
        Err(jvm::Error::Thrown(thrown))
            if !matches!(&*thrown, "java.lang.StackOverflowError" | "java.lang.OutOfMemoryError") =>
        {
            Err(format!("its loader refuses the probe class, java.lang.PprofProbe, with {thrown}"))
        }
        _ => Ok(()),
    }
}
