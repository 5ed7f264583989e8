//! Tells the JVM's own threads apart by their names.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Compiler,
    Collector,
    Jvm,
    Agent,
    Other,
}

impl Family {
    pub const fn label(self) -> &'static str {
        match self {
            Self::Compiler => "JIT compiler",
            Self::Collector => "Garbage collector",
            Self::Jvm => "JVM",
            Self::Agent => "pprof-jvm",
            Self::Other => "native threads",
        }
    }

    /// The kernel keeps 15 bytes of a name: its start, or from JDK 26 both ends, as in `C2 Comp..hread0`.
    pub fn of(name: &str) -> Self {
        const STARTS: [(Family, &[&str]); 4] = [
            (Family::Compiler, &["C1 Compiler", "C2 Compiler", "JVMCI", "Sweeper thread"]),
            (
                Family::Collector,
                &[
                    "GC ",
                    "G1 ",
                    "ParGC",
                    "CMS ",
                    "Gang worker",
                    "Shenandoah",
                    "Z",
                    "X",
                    "StringDedup",
                    "StrDedup",
                ],
            ),
            (
                Family::Jvm,
                &[
                    "VM ",
                    "Service Thread",
                    "Monitor Deflati",
                    "RuntimeWorker",
                    "Safepoint",
                    "JFR ",
                    "AsyncLog",
                ],
            ),
            (Family::Agent, &["pprof "]),
        ];
        let head = name.split_once("..").map(|(head, _)| head).filter(|head| head.len() >= 6);
        // The threads of ZGC are `ZWorker`, `ZDriver` and so on; those of its first version begin with X.
        let fits = |start: &&str| match name.strip_prefix(*start) {
            Some(rest) if start.len() == 1 => {
                ["Worker", "Driver", "Director", "Stat", "Un"].iter().any(|it| rest.starts_with(it))
            }
            rest => rest.is_some() || head.is_some_and(|head| start.starts_with(head)),
        };
        STARTS.iter().find(|(_, starts)| starts.iter().any(fits)).map_or(Self::Other, |(family, _)| *family)
    }
}

#[cfg(test)]
mod tests {
    use super::Family::{self, *};

    #[test]
    fn threads_are_known_by_their_names() {
        let names =
            ["C2 CompilerThre", "GC Thread#0", "ZWorkerYoung#0", "VM Thread", "pprof ticker", "ZooKeeper"];
        assert_eq!(names.map(Family::of), [Compiler, Collector, Collector, Jvm, Agent, Other]);
        let cut = [
            "C2 Comp..hread0",
            "Shenand..eads#0",
            "ZWorker..oung#10",
            "Monitor..Thread",
            "ZooKeep..ntThread",
        ];
        assert_eq!(cut.map(Family::of), [Compiler, Collector, Collector, Jvm, Other]);
    }
}
