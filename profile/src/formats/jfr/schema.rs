//! The types that we write. async-profiler's converter ignores the metadata, so the JDK's types have exactly the JDK's
//! fields, in its order. Pyroscope's parser refuses a file that lacks `short`, `float` or any type that a stack refers to.

use super::bytes::Out;
use crate::model::Interner;

/// A name, an event's label and category, and fields as `name:Type`. A type is named by the end of its name. `*` marks a
/// constant and `[]` an array. Each event starts with `startTime`.
const TYPES: &[(&str, &str, &str)] = &[
    ("boolean", "", ""),
    ("short", "", ""),
    ("int", "", ""),
    ("long", "", ""),
    ("float", "", ""),
    ("java.lang.String", "", ""),
    ("jdk.jfr.Label", "", "value:String"),
    ("jdk.jfr.Category", "", "value:[]String"),
    ("jdk.jfr.Timestamp", "", "value:String"),
    ("jdk.jfr.Timespan", "", "value:String"),
    ("jdk.jfr.DataAmount", "", "value:String"),
    ("jdk.jfr.ContentType", "", ""),
    (super::STORED, "", "stored:String"),
    ("jdk.types.Symbol", "", "string:String"),
    ("jdk.types.FrameType", "", "description:String"),
    ("jdk.types.ThreadState", "", "name:String"),
    ("jdk.types.Package", "", "name:*Symbol exported:boolean"),
    ("jdk.types.ClassLoader", "", "type:*Class name:*Symbol"),
    ("java.lang.Class", "", "classLoader:*ClassLoader name:*Symbol package:*Package modifiers:int"),
    (
        "java.lang.Thread",
        "",
        "osName:String osThreadId:long javaName:String javaThreadId:long group:*ThreadGroup",
    ),
    ("jdk.types.ThreadGroup", "", "parent:*ThreadGroup name:String"),
    ("jdk.types.Method", "", "type:*Class name:*Symbol descriptor:*Symbol modifiers:int hidden:boolean"),
    ("jdk.types.StackFrame", "", "method:*Method lineNumber:int bytecodeIndex:int type:*FrameType"),
    ("jdk.types.StackTrace", "", "truncated:boolean frames:[]StackFrame"),
    (
        "jdk.ExecutionSample",
        "Method Profiling Sample/Java Virtual Machine/Profiling",
        "sampledThread:*Thread stackTrace:*StackTrace state:*ThreadState",
    ),
    (
        "jdk.ObjectAllocationSample",
        "Object Allocation Sample/Java Application",
        "eventThread:*Thread stackTrace:*StackTrace objectClass:*Class weight:bytes",
    ),
    (
        "jdk.JavaMonitorEnter",
        "Java Monitor Blocked/Java Application",
        "WAIT monitorClass:*Class previousOwner:*Thread address:long",
    ),
    (
        "jdk.ThreadPark",
        "Java Thread Park/Java Application",
        "WAIT parkedClass:*Class timeout:span until:date address:long",
    ),
    (
        "jdk.JavaMonitorWait",
        "Java Monitor Wait/Java Application",
        "WAIT monitorClass:*Class notifier:*Thread timeout:span timedOut:boolean address:long",
    ),
    ("jdk.ThreadSleep", "Java Thread Sleep/Java Application", "WAIT time:span"),
    (
        "jdk.GarbageCollection",
        "Garbage Collection/Java Virtual Machine/GC/Collector",
        "duration:span gcId:int name:String cause:String sumOfPauses:span longestPause:span",
    ),
    (
        "jdk.GCPhasePause",
        "GC Phase Pause/Java Virtual Machine/GC/Phases",
        "duration:span eventThread:*Thread gcId:int name:String",
    ),
    ("jdk.ActiveSetting", "Recording Setting/Flight Recorder", "id:long name:String value:String"),
    (
        "jdk.JVMInformation",
        "JVM Information/Java Virtual Machine",
        "jvmName:String jvmVersion:String jvmArguments:String jvmFlags:String javaArguments:String jvmStartTime:date pid:long",
    ),
    ("pprof.Wait", "Other Wait/pprof-jvm", "WAIT reason:String"),
    ("pprof.Calls", "Exact Calls/pprof-jvm", "method:*Method calls:long atLeast:boolean"),
    (
        "pprof.ScopeCalls",
        "Exact Calls in a Scope/pprof-jvm",
        "scope:String method:*Method calls:long atLeast:boolean",
    ),
    (
        "pprof.Scope",
        "Scope/pprof-jvm",
        "name:String entries:long statements:long running:span waiting:span allocated:bytes",
    ),
];
/// The first fields of each kind of wait.
const WAIT: &str = "duration:span eventThread:*Thread stackTrace:*StackTrace";
/// The numbers that have a unit, with the annotation that says it. Our ticks are nanoseconds.
const UNITS: [(&str, &str, &str); 4] = [
    ("time", "Timestamp", "TICKS"),
    ("date", "Timestamp", "MILLISECONDS_SINCE_EPOCH"),
    ("span", "Timespan", "TICKS"),
    ("bytes", "DataAmount", "BYTES"),
];
/// Ids stay below 128, and clear of those of metadata and checkpoints.
const FIRST_ID: u64 = 20;

pub(super) fn id(name: &str) -> u64 {
    let index = TYPES.iter().position(|it| it.0.rsplit('.').next() == Some(name));
    FIRST_ID + index.expect("the type is in the table") as u64
}

/// The content of the metadata event.
pub(super) fn write(out: &mut Out) -> &mut Out {
    let mut tree = Tree::default();
    tree.element("root", &[], 2);
    tree.element("metadata", &[], TYPES.len());
    TYPES
        .iter()
        .zip(FIRST_ID..)
        .for_each(|(&(name, labels, fields), id)| tree.class(name, id, labels, fields));
    tree.element("region", &[("locale", "en_US"), ("gmtOffset", "0")], 0);
    // The JDK's reader keeps the last chunk's types if this id is the same, so it must not be one that a JVM uses.
    out.numbers(&[0, 0, 0x7070_726f, tree.strings.values().len() as u64]);
    tree.strings.values().iter().for_each(|it| _ = out.text(it));
    out.numbers(&tree.numbers)
}

#[derive(Default)]
struct Tree {
    strings: Interner<String>,
    numbers: Vec<u64>,
}

impl Tree {
    /// Its children follow it.
    fn element(&mut self, tag: &str, attributes: &[(&str, &str)], children: usize) {
        let mut string = |text: &str| u64::from(self.strings.intern(text.into()));
        self.numbers.extend([string(tag), attributes.len() as u64]);
        self.numbers.extend(attributes.iter().flat_map(|it| [it.0, it.1]).map(string));
        self.numbers.push(children as u64);
    }

    fn annotation(&mut self, name: &str, values: &[(&str, &str)]) {
        self.element("annotation", &[&[("class", &*id(name).to_string())], values].concat(), 0);
    }

    fn class(&mut self, name: &str, id: u64, labels: &str, fields: &str) {
        let (event, id) = (labels.split_once('/'), id.to_string());
        let fields = format!("{} {}", event.map_or("", |_| "startTime:time"), fields.replace("WAIT", WAIT));
        let fields: Vec<_> = fields.split(' ').filter_map(|it| it.split_once(':')).collect();
        let more = match event {
            Some(_) => Some(("superType", "jdk.jfr.Event")),
            None if name.starts_with("jdk.jfr.") => Some(("superType", "java.lang.annotation.Annotation")),
            None => (fields.len() == 1).then_some(("simpleType", "true")),
        };
        let attributes: Vec<_> = [("name", name), ("id", &id)].into_iter().chain(more).collect();
        let is_unit = UNITS.iter().any(|it| name.ends_with(it.1));
        self.element("class", &attributes, fields.len() + event.map_or(usize::from(is_unit), |_| 2));
        if let Some((label, category)) = event {
            self.annotation("Label", &[("value", label)]);
            self.annotation(
                "Category",
                &Vec::from_iter(["value-0", "value-1", "value-2"].into_iter().zip(category.split('/'))),
            );
        } else if is_unit {
            self.annotation("ContentType", &[]);
        }
        fields.into_iter().for_each(|(name, of)| self.field(name, of));
    }

    fn field(&mut self, name: &str, of: &str) {
        let unit = UNITS.iter().find(|it| it.0 == of);
        let class = id(unit.map_or(of.trim_start_matches(['*', '[', ']']), |_| "long")).to_string();
        let marks = [("*", ("constantPool", "true")), ("[]", ("dimension", "1"))]
            .into_iter()
            .filter(|it| of.starts_with(it.0));
        let attributes: Vec<_> =
            [("name", name), ("class", &class)].into_iter().chain(marks.map(|it| it.1)).collect();
        self.element("field", &attributes, 1 + usize::from(unit.is_some()));
        // `Stack Trace` for `stackTrace`.
        let label: String = name.chars().fold(String::new(), |label, c| match () {
            _ if label.is_empty() => c.to_uppercase().collect(),
            _ if c.is_uppercase() => format!("{label} {c}"),
            _ => format!("{label}{c}"),
        });
        self.annotation("Label", &[("value", &label)]);
        unit.inspect(|it| self.annotation(it.1, &[("value", it.2)]));
    }
}
