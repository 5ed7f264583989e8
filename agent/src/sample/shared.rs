//! What all sampled threads have in common.

use super::accounts::CpuAccount;
use super::health::Health;
use super::names::Names;
use super::outlet::Outlet;

/// Where a thread's running stacks come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Signal,
    Jvmti,
}

pub struct Shared {
    pub outlet: Outlet,
    pub names: Names,
    /// By source: the time that a sample usually stands for.
    pub periods_ns: [u64; 2],
    /// The time between the last two looks at the threads that are awake.
    pub gap_ns: u64,
    /// Young threads have too few samples to be held against their own clocks, so they are judged together. The
    /// accounts are by source.
    pub young_accounts: [CpuAccount; 2],
    pub young_health: Health,
}

impl Shared {
    pub fn new(outlet: Outlet, names: Names) -> Self {
        let (periods_ns, gap_ns, young_health) = Default::default();
        Self {
            outlet,
            names,
            periods_ns,
            gap_ns,
            young_accounts: [0, 0].map(CpuAccount::owing),
            young_health,
        }
    }

    pub fn restart(&mut self) {
        (self.young_accounts, self.young_health) = ([0, 0].map(CpuAccount::owing), Health::default());
    }

    pub fn period_ns(&self, source: Source) -> u64 {
        self.periods_ns[source as usize]
    }

    pub fn young_account(&mut self, source: Source) -> &mut CpuAccount {
        &mut self.young_accounts[source as usize]
    }

    /// Every thread's clock has been read.
    pub fn review_young(&mut self) {
        self.young_health.review(self.period_ns(Source::Signal));
        if self.young_health.fault().is_some() {
            let owed = std::mem::replace(self.young_account(Source::Signal), CpuAccount::owing(0)).owed;
            self.young_account(Source::Jvmti).owed += owed;
        }
        self.young_accounts.iter_mut().zip(self.periods_ns).for_each(|(account, ns)| account.rescale(ns));
    }
}
