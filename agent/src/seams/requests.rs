//! `scope=endpoints`: opens an entry at the server's door, and names it once its route is known.

use super::hook::{Call, Family, Gate};
use crate::jvm::{Global, Local, ObjectMap, Value};
use crate::probe::scopes::{Entry, Role};
use crate::session::Session;
use crate::support::lock;
use pprof_frameworks::seams::Place;
use pprof_frameworks::seams::requests::{self, Path, Step};
use pprof_frameworks::seams::routes::{Routing, servlet_mapping};
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct Requests {
    /// Each with whether it began with that key.
    by_key: ObjectMap<(Arc<Entry>, bool)>,
    string_class: OnceLock<Option<Global>>,
}

/// A call's way through its seam's steps.
struct Visit<'a> {
    requests: &'a Requests,
    call: &'a Call<'a>,
    /// What takes the thread out of the request again, or 0.
    token: u64,
}

fn is_exit(step: &Step) -> bool {
    matches!(step, Step::Exit | Step::Leave)
}

/// In a hook's token, below the scope's: the steps for the exit are due.
const GOES_ON: u64 = 1;

impl Family for Requests {
    type Event = &'static [Step];
    const SEAMS: &[(Place, Self::Event)] = requests::SEAMS;

    fn is_wanted(session: &Session) -> bool {
        session.options.scopes.endpoints
    }

    fn gate(steps: Self::Event) -> Gate {
        let has_key = |it: &Step| {
            matches!(it, Step::Door { .. } | Step::InnerDoor { .. } | Step::Join(_) | Step::End { .. })
        };
        if steps.iter().any(has_key) { Gate::Always } else { Gate::InScope }
    }

    fn enter(&self, steps: Self::Event, call: &Call) -> Option<u64> {
        let mut visit = Visit { requests: self, call, token: 0 };
        let stop = steps.iter().find(|it| is_exit(it) || visit.take(**it).is_none());
        let goes_on =
            matches!(stop, Some(Step::Exit)) || matches!(stop, Some(Step::Leave)) && visit.token != 0;
        Some(visit.token << 1 | if goes_on { GOES_ON } else { 0 })
    }

    fn exit(&self, steps: Self::Event, call: &Call, token: u64) -> Option<()> {
        let mut visit = Visit { requests: self, call, token: token >> 1 };
        if token & GOES_ON != 0 {
            steps.iter().skip_while(|it| !is_exit(it)).try_for_each(|it| visit.take(*it));
        }
        (visit.token != 0).then(|| call.probes.scopes.exit(call.env, call.counters, visit.token))
    }

    fn forget(&self) {
        self.by_key.clear();
    }
}

impl<'a> Visit<'a> {
    /// `None` stops the call's further steps.
    fn take(&mut self, step: Step) -> Option<()> {
        let (env, by_key) = (self.call.env, &self.requests.by_key);
        match step {
            Step::InnerDoor { .. } if self.request().is_some() => {}
            Step::Door { key, verb } | Step::InnerDoor { key, verb } => self.pass(key, Some(verb))?,
            Step::Join(key) => _ = self.pass(key, None),
            Step::Tie(key) => {
                let entry = self.request()?;
                by_key.with(env, &*self.object(key)?, |known| {
                    known.take_if(|it| !Arc::ptr_eq(&it.0, &entry));
                    known.get_or_insert((entry, false));
                });
            }
            Step::End { key, status } => {
                let (entry, _) = by_key.with(env, &*self.object(key)?, |known| known.take_if(|it| it.1))?;
                self.name(&entry, status);
                self.call.probes.scopes.end(&entry);
            }
            Step::Exit | Step::Leave => {}
            Step::If(path) => self.holds(path).then_some(())?,
            Step::Unless(path) => (!self.holds(path)).then_some(())?,
            _ => _ = self.route(step),
        }
        Some(())
    }

    /// The steps that lead to a name.
    fn route(&self, step: Step) -> Option<()> {
        let entry = self.request().filter(|it| !it.is_named())?;
        // Reading a path may run Java code, so that is done outside the lock.
        let edit = |change: &dyn Fn(&mut Routing)| lock(&entry.routing).as_deref_mut().map(change);
        let ask = |question: &dyn Fn(&mut Routing) -> bool| {
            lock(&entry.routing).as_deref_mut().is_some_and(question).then_some(())
        };
        let map_to_servlet = |context, mapping: String| {
            let context = self.text(context).unwrap_or_default();
            ask(&|it| it.map_to_servlet(&context, &mapping)).and_then(|()| self.name(&entry, ""))
        };
        match step {
            Step::Reach(stage) => edit(&|it| it.reach(stage)),
            Step::Forward => edit(&Routing::forward),
            Step::ErrorPage => edit(&Routing::close),
            Step::Verb(path) => self.text(path).and_then(|verb| edit(&|it| it.set_verb(&verb))),
            Step::Prefix(path) => self.text(path).and_then(|path| edit(&|it| it.map_to_prefix(&path))),
            Step::Servlet { context, mapping } => map_to_servlet(context, self.text(mapping)?),
            Step::MatchedServlet { context, kind, path } => map_to_servlet(
                context,
                servlet_mapping(&self.text(kind)?, &self.text(path).unwrap_or_default()),
            ),
            Step::Settle { status } => self.name(&entry, status),
            _ if ask(&|it| it.is_matching()).is_none() => None,
            Step::Part(path) => self.text(path).and_then(|part| edit(&|it| it.add_part(&part))),
            Step::Route(path) => {
                self.text(path).and_then(|route| edit(&|it| it.add_part(&route)))?;
                self.route(Step::Matched)
            }
            Step::Matched => ask(&Routing::matched).and_then(|()| self.name(&entry, "")),
            _ => None,
        }
    }

    /// Takes the thread into the key's request, or with a verb into a new one.
    fn pass(&mut self, key: Path, verb: Option<Path>) -> Option<()> {
        let (Call { env, counters, .. }, scopes) = (self.call, self.call.probes.scopes);
        let key = self.object(key)?;
        if let Some((entry, _)) = self.requests.by_key.get(env, &key).filter(|it| !it.0.has_ended()) {
            if !self.request().is_some_and(|it| Arc::ptr_eq(&it, &entry)) {
                self.token = scopes.join(env, counters, entry);
            }
            return Some(());
        }
        let mut routing = Routing::default();
        routing.set_verb(&self.text(verb?)?);
        let (token, entry) = scopes.open(env, counters, Role::Endpoint, None);
        (self.token, *lock(&entry.routing)) = (token, Some(Box::new(routing)));
        self.requests.by_key.put(env, &key, (entry, true));
        Some(())
    }

    fn name(&self, entry: &Entry, status: Path) -> Option<()> {
        (!entry.is_named()).then_some(())?;
        let status = if let Some(Value::Number(status)) = self.value(status) { Some(status) } else { None };
        // Held to the end, so that no other thread ends the entry before it has its name.
        let mut routing = lock(&entry.routing);
        self.call.probes.scopes.name(self.call.env, self.call.counters, entry, &routing.take()?.name(status));
        Some(())
    }

    /// The one that the thread works for.
    fn request(&self) -> Option<Arc<Entry>> {
        self.call.probes.scopes.with_context(self.call.counters, |it| it.entry_as(Role::Endpoint).cloned())
    }

    fn value(&self, path: Path) -> Option<Value<'a>> {
        let Call { env, probes, this, first, second, outcome, threw, .. } = self.call;
        path.split('|').find_map(|way| {
            let mut names = way.split(' ');
            let start = match (names.next()?, threw) {
                ("this", _) => this,
                ("first", _) => first,
                ("second", _) => second,
                ("result", false) | ("thrown", true) => outcome,
                _ => &None,
            };
            let start = start.as_ref()?;
            let follow = || env.follow(start, names);
            if way.contains('(') { probes.unobserved(env, follow) } else { follow() }
        })
    }

    fn holds(&self, path: Path) -> bool {
        !matches!(self.value(path), None | Some(Value::Number(0)))
    }

    fn object(&self, path: Path) -> Option<Local<'a>> {
        if let Value::Object(object) = self.value(path)? { Some(object) } else { None }
    }

    fn text(&self, path: Path) -> Option<String> {
        let (env, object) = (self.call.env, self.object(path)?);
        let find = || env.kept(env.find_class(c"java/lang/String")).ok();
        let class = self.requests.string_class.get_or_init(find).as_ref()?;
        env.is_instance(&object, class).then(|| env.text(&object))
    }
}
