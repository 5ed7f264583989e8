//! `scope=tests`: opens an entry where an engine calls a test.

use super::hook::{Call, Family, Gate};
use super::test_names::{self, ask};
use crate::jvm::{Env, Field, Object, ObjectMap};
use crate::probe::scopes::{Entry, Role, Until};
use crate::session::Session;
use pprof_frameworks::seams::Place;
use pprof_frameworks::seams::test_engines::{self, Event, Way};
use std::sync::Arc;

static HELD_METHOD: Field = Field::new(c"method", c"Ljava/lang/reflect/Method;");
/// The class of what a `suspend` function returns while it is not done.
const SUSPENDED: &str = "kotlin.coroutines.intrinsics.CoroutineSingletons";

#[derive(Default)]
pub struct TestEngines {
    /// The engines call set-up and data providers in the same way as these methods. Without a name here, a test is
    /// named by the object that it runs on.
    tests: ObjectMap<Option<String>>,
    /// By the object that runs each.
    suspendable: ObjectMap<Arc<Entry>>,
}

impl Family for TestEngines {
    type Event = Event;
    const SEAMS: &[(Place, Event)] = test_engines::SEAMS;

    fn is_wanted(session: &Session) -> bool {
        session.options.scopes.tests
    }

    fn gate(event: Event) -> Gate {
        if matches!(event, Event::Engine) { Gate::InScope } else { Gate::Always }
    }

    fn enter(&self, event: Event, call: &Call) -> Option<u64> {
        let (Call { env, counters, .. }, scopes) = (call, call.probes.scopes);
        let (this, first, second) = (call.this.as_ref(), call.first.as_ref(), call.second.as_ref());
        let name = match event {
            Event::Engine => return Some(scopes.run_task(env, counters, None, Until::Exit)),
            Event::RunKotest if first.is_none() => {
                return Some(scopes.join(env, counters, self.suspendable.get(env, this?)?));
            }
            // A test that runs an engine holds that one's tests.
            _ if scopes.with_context(counters, |it| it.has_opened(Role::Test)) => return None,
            Event::Declare(way) => return self.declare(call, way).and(None),
            Event::DeclareInJupiter => {
                let method = ask(call, this?, &[(c"getTestMethod", c"()Ljava/lang/reflect/Method;")])?;
                self.tests.put(env, &method, test_names::in_jupiter(call, this?));
                return None;
            }
            Event::Invoke => self.name_if_test(env, first?, second)?,
            Event::InvokeHeld => self.name_if_test(env, &*HELD_METHOD.of(env, this?)?, first)?,
            Event::InvokeHeldTest => test_names::of_method(env, &*HELD_METHOD.of(env, this?)?, first)?,
            Event::InvokeCopy => self.name_if_test(env, &*HELD_METHOD.of(env, first?)?, None)?,
            Event::RunTestCase => test_names::of_test_case(env, this?)?,
            Event::RunDynamic => test_names::in_jupiter(call, this?)?,
            Event::RunSpock => test_names::of_feature(env, this?, first?)?,
            Event::RunKotest => test_names::in_kotest(env, first?)?,
        };
        let (token, entry) = scopes.open(env, counters, Role::Test, Some(&name));
        if matches!(event, Event::RunKotest) {
            self.suspendable.put(env, this?, entry);
        }
        Some(token)
    }

    fn exit(&self, event: Event, call: &Call, token: u64) -> Option<()> {
        let (Call { env, counters, this, outcome, .. }, scopes) = (call, call.probes.scopes);
        let entry = scopes.with_context(counters, |it| it.entry_as(Role::Test).cloned());
        scopes.exit(env, counters, token);
        let entry = match event {
            Event::Engine => None,
            Event::RunKotest if test_names::class_of(env, outcome.as_ref()?)? == SUSPENDED => None,
            Event::RunKotest => self.suspendable.take(env, this.as_ref()?),
            _ => entry,
        };
        entry.map(|it| scopes.end(&it))
    }

    fn forget(&self) {
        self.tests.clear();
        self.suspendable.clear();
    }
}

impl TestEngines {
    fn declare(&self, call: &Call, way: Way) -> Option<()> {
        let (env, first) = (call.env, call.first.as_ref()?);
        let note = |method: &Object| self.tests.with(env, method, |it| _ = it.get_or_insert_default());
        match way {
            Way::First => note(first),
            Way::Second => note(call.second.as_ref()?),
            Way::InFrameworkMethod => note(&*HELD_METHOD.of(env, first)?),
            Way::InTestNgMethod => {
                let getters = [
                    (c"getConstructorOrMethod", c"()Lorg/testng/internal/ConstructorOrMethod;"),
                    (c"getMethod", c"()Ljava/lang/reflect/Method;"),
                ];
                note(&*ask(call, first, &getters)?)
            }
        }
        Some(())
    }

    fn name_if_test(&self, env: &Env, method: &Object, target: Option<&Object>) -> Option<String> {
        self.tests.get(env, method)?.or_else(|| test_names::of_method(env, method, target))
    }
}
