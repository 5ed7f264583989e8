//! What /proc says of a process and its threads.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Process {
    pub pid: u32,
    /// In clock ticks since boot. It tells the process from a later one with the same pid.
    started: u64,
}

/// A thread's times since it began.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ThreadUsage {
    pub cpu: Duration,
    /// Time ready to run, while other threads had the CPUs.
    pub queued: Duration,
}

impl ThreadUsage {
    /// `None` stands for the thread's beginning.
    pub fn since(&self, earlier: Option<&Self>) -> Self {
        let earlier = earlier.copied().unwrap_or_default();
        Self { cpu: self.cpu.saturating_sub(earlier.cpu), queued: self.queued.saturating_sub(earlier.queued) }
    }
}

/// The lines of a `status` file.
pub(super) struct Status(String);

impl Status {
    fn read(path: PathBuf) -> io::Result<Self> {
        read_text(path).map(Self)
    }

    fn words(&self, key: &str) -> impl Iterator<Item = &str> {
        let line = self.0.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        line.unwrap_or_default().split_whitespace()
    }

    pub fn number(&self, key: &str) -> Option<u32> {
        self.words(key).next()?.parse().ok()
    }

    /// The effective one of the ids under `Uid` or `Gid`.
    pub fn effective(&self, key: &str) -> Option<u32> {
        self.words(key).nth(1)?.parse().ok()
    }

    /// The id that the process or thread has in its own pid namespace.
    pub fn inner_id(&self) -> Option<u32> {
        self.words("NSpid").last().and_then(|id| id.parse().ok()).or(self.number("Pid"))
    }

    pub fn catches(&self, signal: i32) -> bool {
        let mask = self.words("SigCgt").next().and_then(|mask| u128::from_str_radix(mask, 16).ok());
        mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
    }
}

/// The fields of a `stat` file, under the numbers that proc(5) gives them.
struct Stat(Vec<String>);

impl Stat {
    const STATE: usize = 3;
    const PARENT: usize = 4;
    const USER_TICKS: usize = 14;
    const SYSTEM_TICKS: usize = 15;
    const STARTED: usize = 22;

    fn read(path: PathBuf) -> Option<Self> {
        // The second field is a name in brackets, which may itself hold spaces and brackets.
        Some(Self(read_text(path).ok()?.rsplit_once(')')?.1.split_whitespace().map(String::from).collect()))
    }

    fn text(&self, field: usize) -> &str {
        self.0.get(field - Self::STATE).map_or("", String::as_str)
    }

    fn number(&self, field: usize) -> u64 {
        self.text(field).parse().unwrap_or(0)
    }

    fn cpu(&self) -> Duration {
        from_ticks(self.number(Self::USER_TICKS) + self.number(Self::SYSTEM_TICKS))
    }
}

fn from_ticks(ticks: u64) -> Duration {
    Duration::from_secs_f64(ticks as f64 / rustix::param::clock_ticks_per_second() as f64)
}

fn read_text(path: PathBuf) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}

fn numbered_entries(directory: PathBuf) -> Vec<u32> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut numbers: Vec<u32> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}

impl Process {
    pub fn find(pid: u32) -> Option<Self> {
        let started = Stat::read(format!("/proc/{pid}/stat").into())?.number(Stat::STARTED);
        Some(Self { pid, started }).filter(Self::is_alive)
    }

    pub fn all() -> Vec<Self> {
        numbered_entries("/proc".into()).into_iter().filter_map(Self::find).collect()
    }

    /// This process and every one that descends from it.
    pub fn family(&self) -> Vec<Self> {
        let parents: Vec<_> =
            Self::all().into_iter().filter_map(|p| Some((p, p.stat()?.number(Stat::PARENT)))).collect();
        let mut family = vec![*self];
        let mut next = 0;
        while let Some(parent) = family.get(next).map(|member| u64::from(member.pid)) {
            family
                .extend(parents.iter().filter(|(p, of)| *of == parent && p != self).map(|(child, _)| *child));
            next += 1;
        }
        family
    }

    pub(super) fn file(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.pid).into()
    }

    fn stat(&self) -> Option<Stat> {
        Stat::read(self.file("stat")).filter(|stat| stat.number(Stat::STARTED) == self.started)
    }

    pub(super) fn status(&self) -> io::Result<Status> {
        Status::read(self.file("status"))
    }

    pub fn is_alive(&self) -> bool {
        self.stat().is_some_and(|stat| !matches!(stat.text(Stat::STATE), "Z" | "X"))
    }

    /// By a signal or by a debugger.
    pub fn is_stopped(&self) -> bool {
        self.stat().is_some_and(|stat| matches!(stat.text(Stat::STATE), "T" | "t"))
    }

    pub fn age(&self) -> Duration {
        let uptime =
            read_text("/proc/uptime".into()).ok().and_then(|text| text.split(' ').next()?.parse().ok());
        Duration::from_secs_f64(uptime.unwrap_or(0.0)).saturating_sub(from_ticks(self.started))
    }

    pub fn cpu(&self) -> Duration {
        self.stat().map_or(Duration::ZERO, |stat| stat.cpu())
    }

    pub fn name(&self) -> String {
        read_text(self.file("comm")).unwrap_or_default().trim_end().to_owned()
    }

    /// The strings of `cmdline` or `environ`.
    pub(super) fn strings(&self, name: &str) -> Vec<String> {
        read_text(self.file(name)).unwrap_or_default().split_terminator('\0').map(String::from).collect()
    }

    pub(super) fn text(&self, name: &str) -> String {
        read_text(self.file(name)).unwrap_or_default()
    }

    /// The files in its address space, by the paths that it knows them by.
    pub(super) fn mapped_files(&self) -> io::Result<BTreeSet<PathBuf>> {
        // The kernel puts the new root in front of the paths of a process that called chroot.
        let root = fs::read_link(self.file("root"))?;
        let maps = read_text(self.file("maps"))?;
        let paths = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
        let paths = paths.map(|path| PathBuf::from(path.strip_suffix(" (deleted)").unwrap_or(path)));
        Ok(paths.map(|path| PathBuf::from("/").join(path.strip_prefix(&root).unwrap_or(&path))).collect())
    }

    pub fn signal(&self, signal: rustix::process::Signal) -> io::Result<()> {
        let pid = rustix::process::Pid::from_raw(self.pid as i32).filter(|_| self.is_alive());
        Ok(rustix::process::kill_process(pid.ok_or(io::ErrorKind::NotFound)?, signal)?)
    }

    /// `None` once the thread has ended.
    pub fn thread_usage(&self, tid: u32) -> Option<ThreadUsage> {
        let scheduler = self.text(&format!("task/{tid}/schedstat"));
        let mut times = scheduler.split(' ').filter_map(|nanos| nanos.parse().ok()).map(Duration::from_nanos);
        match (times.next(), times.next()) {
            (Some(cpu), Some(queued)) if !cpu.is_zero() => Some(ThreadUsage { cpu, queued }),
            // A kernel without scheduler statistics.
            _ => {
                let cpu = Stat::read(self.file(&format!("task/{tid}/stat")))?.cpu();
                Some(ThreadUsage { cpu, queued: Duration::ZERO })
            }
        }
    }

    pub fn threads_usage(&self) -> HashMap<u32, ThreadUsage> {
        self.threads().into_iter().filter_map(|tid| Some((tid, self.thread_usage(tid)?))).collect()
    }

    pub fn threads(&self) -> Vec<u32> {
        numbered_entries(self.file("task"))
    }

    /// The first 15 bytes of it.
    pub(super) fn thread_name(&self, tid: u32) -> String {
        self.text(&format!("task/{tid}/comm")).trim_end().to_owned()
    }

    /// The id that the process itself has for a thread.
    pub(super) fn inner_thread_id(&self, tid: u32) -> Option<u32> {
        Status::read(self.file(&format!("task/{tid}/status"))).ok()?.inner_id()
    }
}
