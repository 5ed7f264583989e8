//! Where a service's start goes: by library, and by the bean that was being made.

use super::finding::is_at_least;
use super::wording::short_name;
use super::work::{Work, is_changeable};
use super::{Finding, FindingKind};
use crate::analysis::own::MyCode;
use crate::model::units::format_duration;
use crate::model::{Measure, Sample};
use pprof_frameworks::launchers::BOOT_LOADER;
use pprof_frameworks::loading::{calls_bean, is_bean_container, is_initialising, is_linking, makes_bean};
use pprof_frameworks::packages::{covers, owner};

/// Any program that loads a library starts in less.
const LEAST_NS: u64 = 1_500_000_000;
/// Of the program's running time.
const PERCENT: u64 = 25;
const LISTED: usize = 4;

pub(super) fn find(mine: &MyCode, work: &Work) -> Option<Finding> {
    let profile = mine.profile;
    let start = Work::new(profile, profile.samples_of(Measure::Running).filter(|it| mine.is_start_up(it)));
    (start.sum >= LEAST_NS && is_at_least(start.sum, PERCENT, start.sum + work.sum)).then_some(())?;
    let methods = |it: &Sample| profile.stack(it.frame).map(|frame| profile.method_at(frame));
    // A class is loaded for the library that needs it.
    let libraries = start.split(|it| {
        methods(it)
            .find(|it| is_changeable(it) && !covers(BOOT_LOADER, &it.class))
            .map(|it| owner(it.package()))
    });
    let loading = start.filter(|it| {
        is_linking(profile.state(it).inside.as_deref().unwrap_or_default())
            || methods(it).any(|it| is_initialising(&it.name))
    });
    let beans = start.split(|it| bean(&start, it));

    let listed = |parts: Vec<(String, u64)>| {
        let parts = parts.iter().take(LISTED).map(|(name, ns)| format!("{name} {}", format_duration(*ns)));
        parts.collect::<Vec<_>>().join(", ")
    };
    let loading = (loading.sum > 0)
        .then(|| format!(", {} of it to load and initialise classes", format_duration(loading.sum)));
    let mut sentence = format!(
        "Starting takes {} of running time{}. By library: {}.",
        format_duration(start.sum),
        loading.unwrap_or_default(),
        listed(libraries.iter().map(|(name, it)| (name.to_string(), it.sum)).collect())
    );
    if !beans.is_empty() {
        let beans = beans.iter().map(|(bean, it)| (short_name(&profile.methods[*bean as usize]), it.sum));
        sentence += &format!(" By the method that makes or initialises a bean: {}.", listed(beans.collect()));
    }
    let related = beans.iter().take(LISTED).map(|it| (it.0, 0)).collect();
    Some(Finding { related, ..Finding::new(FindingKind::StartUp, start.sum, sentence) })
}

/// What the container called for the innermost bean in the making, so that no bean answers for those that it needs.
fn bean(start: &Work, sample: &Sample) -> Option<u32> {
    let (profile, mut called, mut bean) = (start.profile, None, None);
    for frame in profile.stack(sample.frame) {
        let method = profile.method_at(frame);
        if makes_bean(&method.class, &method.name) {
            return bean;
        } else if calls_bean(&method.class, &method.name) {
            bean = called;
        } else if is_changeable(method) && !is_bean_container(&method.class) {
            called = Some(profile.frame(frame).method);
        }
    }
    None
}
