//! All the seams, by the numbers that their hooks pass.

use super::hook::{Call, Family};
use super::jdbc::Jdbc;
use super::one_time::OneTime;
use super::requests::Requests;
use super::suspensions::Suspensions;
use super::tasks::Tasks;
use super::test_engines::TestEngines;
use crate::session::Session;
use crate::support::forever;
use pprof_frameworks::seams::Place;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const GATE_BITS: u32 = 2;

#[derive(Default)]
pub struct Seams {
    /// A run without scopes never makes it.
    table: OnceLock<Table>,
    is_on: AtomicBool,
}

#[derive(Default)]
struct Table {
    seams: Vec<Seam>,
    forgetters: Vec<Box<dyn Fn() + Send + Sync>>,
}

type Enter = Box<dyn Fn(&Call) -> Option<u64> + Send + Sync>;
type Exit = Box<dyn Fn(&Call, u64) -> Option<()> + Send + Sync>;

struct Seam {
    place: &'static Place,
    number: u32,
    is_wanted: fn(&Session) -> bool,
    enter: Enter,
    exit: Exit,
}

impl Table {
    fn new() -> Self {
        let mut table = Self::default();
        table.add::<Tasks>();
        table.add::<Jdbc>();
        table.add::<Requests>();
        table.add::<Suspensions>();
        table.add::<TestEngines>();
        table.add::<OneTime<false>>();
        table.add::<OneTime<true>>();
        table
    }

    fn add<F: Family>(&mut self) {
        let family = forever(F::default());
        self.forgetters.push(Box::new(|| family.forget()));
        for &(ref place, event) in F::SEAMS {
            self.seams.push(Seam {
                place,
                // 0 is the call that binds the natives.
                number: (self.seams.len() as u32 + 1) << GATE_BITS | F::gate(event) as u32,
                is_wanted: F::is_wanted,
                enter: Box::new(move |call| family.enter(event, call)),
                exit: Box::new(move |call, token| family.exit(event, call, token)),
            });
        }
    }
}

impl Seams {
    /// The places that the session wants hooks at, each with the number to pass.
    pub fn wanted<'a>(
        &'a self,
        session: &'a Session,
    ) -> impl Iterator<Item = (&'static Place, u32)> + Clone + 'a {
        let seams = if session.has_seams() { &self.table.get_or_init(Table::new).seams[..] } else { &[] };
        seams.iter().filter(|it| (it.is_wanted)(session)).map(|it| (it.place, it.number))
    }

    /// A method that is running keeps its hooks after a detach.
    pub fn set_on(&self, is_on: bool) {
        self.is_on.store(is_on, Relaxed);
        if !is_on {
            self.table.get().into_iter().flat_map(|it| &it.forgetters).for_each(|forget| forget());
        }
    }

    pub fn enter(&self, number: u32, call: &Call) -> u64 {
        let seam = self.find(number).filter(|_| self.is_on.load(Relaxed) && !call.counters.is_unobserved());
        seam.and_then(|seam| (seam.enter)(call)).unwrap_or(0)
    }

    pub fn exit(&self, number: u32, call: &Call, token: u64) {
        self.find(number).and_then(|seam| (seam.exit)(call, token));
    }

    fn find(&self, number: u32) -> Option<&Seam> {
        let index = (number >> GATE_BITS).checked_sub(1)?;
        self.table.get()?.seams.get(index as usize)
    }
}
