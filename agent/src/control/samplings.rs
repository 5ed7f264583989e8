//! The hunts that are listening to the sampler.

use crate::record::ThreadRecorder;
use crate::sample::Listening;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

#[derive(Default)]
pub struct Samplings {
    pub by_number: BTreeMap<u64, Sampling>,
    pub last_number: u64,
}

pub struct Sampling {
    pub recorder: Arc<Mutex<ThreadRecorder>>,
    pub since: Instant,
    pub _listening: Listening,
}
