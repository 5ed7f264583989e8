//! Seeded random programs of nested loops, branches and exceptions.

use crate::counting::Program;
use crate::oldest_and_newest;
use pprof_testkit::{Jdk, differences_from_steps, run, step_flags};

const METHODS: u64 = 12;

struct Writer {
    state: u64,
    /// The method being written, which calls only those before it.
    method: u64,
    names: u64,
    has_monitors: bool,
    /// The labels of the loops around this place.
    loops: Vec<u64>,
}

impl Writer {
    fn below(&mut self, limit: u64) -> u64 {
        self.state =
            self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) % limit
    }

    /// An int. Many of them throw now and then.
    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return ["a", "b", "roll(5)", "roll(9)", "field", "3"][self.below(6) as usize].into();
        }
        let (x, y) = (self.value(depth - 1), self.value(depth - 1));
        match self.below(11) {
            0 => format!("{x} / roll(12)"),
            1 => format!("table[{x} & 15]"),
            2 => format!("maybe().field + {x} % 7"),
            3 => format!("((Random) any()).field - {x}"),
            4 => format!("({} ? {x} : {y})", self.condition(depth - 1)),
            5 => format!("new Random({} ? {x} : 1).field", self.condition(0)),
            6 => format!("new int[roll(14) - 1].length + {y}"),
            7 if self.method > 0 => format!("m{}({x}, {y})", self.below(self.method)),
            8 => format!("(field = {x})"),
            _ => format!("({x} + {y})"),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.below(5) {
            0 if depth > 0 => format!("({} && {})", self.condition(depth - 1), self.condition(depth - 1)),
            1 if depth > 0 => format!("({} || {})", self.condition(depth - 1), self.condition(depth - 1)),
            2 => "maybe() != null".into(),
            _ => format!(
                "(a + {} & 3) {} 1",
                self.value(depth),
                ["<", "==", ">", "!="][self.below(4) as usize]
            ),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let statements =
            (0..=self.below(2)).map(|_| self.statement(depth) + ["\n", "\n", " "][self.below(3) as usize]);
        format!("{{\nhit(LINE);\n{}}}", statements.collect::<String>())
    }

    fn statement(&mut self, depth: u32) -> String {
        self.names += 1;
        let (name, inner) = (self.names, depth.saturating_sub(1));
        match self.below(if depth == 0 { 5 } else { 15 }) {
            0 => format!("a = {};", self.value(2)),
            1 if self.below(3) == 0 => {
                let arm = ["hit(LINE)", "chance(LINE, 2)\n&& chance(LINE, 2)\n? hit(LINE)\n: hit(LINE)"];
                format!("\nb += chance(LINE, 2)\n? hit(LINE)\n: {};\n", arm[self.below(2) as usize])
            }
            1 => format!("b += {};", self.value(1)),
            2 if !self.loops.is_empty() => {
                let (jump, which) =
                    (["break", "continue"][self.below(2) as usize], self.below(self.loops.len() as u64));
                format!("if ({}) {jump} l{};", self.condition(0), self.loops[which as usize])
            }
            2 => "a++;".into(),
            3 => format!("if (roll(6) == 0) return {};", self.value(1)),
            4 => "if (roll(9) == 0) throw new IllegalStateException();".into(),
            5 => format!("if ({}) {}", self.condition(2), self.block(inner)),
            6 => format!("if ({}) {} else {}", self.condition(1), self.block(inner), self.block(inner)),
            kind @ 7..=9 => {
                self.loops.push(name);
                let body = self.block(inner);
                self.loops.pop();
                match kind {
                    7 => format!("l{name}: for (int i{name} = 0; i{name} < 3; i{name}++) {body}"),
                    8 => format!("l{name}: while (roll(3) != 0) {body}"),
                    _ => format!("int i{name} = 0; l{name}: do {body} while (++i{name} < 3);"),
                }
            }
            10 => {
                let (on, step) = (self.value(1), [1, 100][self.below(2) as usize]);
                let case = |key| {
                    format!(
                        "case {}: {}{}\n",
                        key * step,
                        self.block(inner),
                        ["", " break;"][self.below(2) as usize]
                    )
                };
                let cases: String = (0..3).map(case).collect();
                format!("switch (({on} & 3) * {step}) {{\n{cases}default: b--; }}")
            }
            11 => format!("try {} finally {}", self.block(inner), self.block(inner.min(1))),
            12 if self.has_monitors => {
                format!("synchronized (roll(15) == 0 ? null : table) {}", self.block(inner))
            }
            _ => {
                let caught = ["RuntimeException", "ArithmeticException", "NullPointerException"]
                    [self.below(3) as usize];
                format!("try {} catch ({caught} e{name}) {}", self.block(inner), self.block(inner))
            }
        }
    }
}

pub fn program(seed: u64, has_monitors: bool) -> Program {
    let mut writer = Writer { state: seed, method: 0, names: 0, has_monitors, loops: Vec::new() };
    let (mut methods, mut calls) = (String::new(), String::new());
    for method in 0..METHODS {
        writer.method = method;
        methods += &format!(
            "int m{method}(int a, int b) {{ {} {} return a + b; }}\n",
            writer.block(3),
            writer.block(2)
        );
        calls += &format!("try {{ sum += it.m{method}(i, sum); }} catch (RuntimeException e) {{ sum++; }}\n");
    }
    let text = format!(
        "public class Random extends Tally {{
            int field;
            int[] table = new int[15];
            Random(int n) {{ this(n, 1 / roll(15)); }}
            Random(int n, int m) {{ field = n + m % roll(15); }}
            Random maybe() {{ return roll(12) == 0 ? null : this; }}
            Object any() {{ return roll(12) == 0 ? (Object) \"text\" : this; }}
            {methods}
            public static void main(String[] args) {{
                Random it = null;
                while (it == null) try {{ it = new Random(1); }} catch (ArithmeticException again) {{}}
                int sum = 0;
                for (int i = 0; i < 60; i++) {{ {calls} }}
                System.out.println(sum);
                print();
            }}
        }}"
    );
    Program::new("Random.java", &text)
}

fn check(seed: u64, jdk: &Jdk, javac_flags: &[&str]) {
    let directory = tempfile::tempdir().unwrap();
    let steps = directory.path().join("steps.txt");
    let Some(flags) = step_flags(&steps) else { return };
    // A method whose subroutine releases a monitor has only its calls counted.
    let program = program(seed, javac_flags != WITH_JSR).by_javac(jdk, javac_flags);
    let plain = run(program.java(jdk, directory.path()).args(flags).arg("Random"));
    // The methods pass through the interpreter and both compilers.
    let early = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Random::*"];
    let tiers = [
        "-XX:Tier3InvocationThreshold=10",
        "-XX:Tier4InvocationThreshold=30",
        "-XX:Tier3InvokeNotifyFreqLog=2",
    ];
    let (profile, output) =
        program.check(jdk, &[&early[..], &tiers, &["-XX:Tier0InvokeNotifyFreqLog=2"]].concat());
    assert_eq!(output, plain.assert_success().stdout);
    let differences = differences_from_steps(&profile, &steps);
    assert!(differences.is_empty(), "{:?} on JDK {}:\n{}", program.path, jdk.version, differences.join("\n"));
}

/// Has javac write `finally` as a subroutine.
const WITH_JSR: &[&str] = &["-source", "1.4", "-target", "1.4", "-XDjsrlimit=0"];

#[test]
fn random_programs_agree_with_the_jvms_steps() {
    (1..).zip(oldest_and_newest()).for_each(|(seed, jdk)| check(seed, jdk, &[]));
}

#[test]
fn so_does_one_with_subroutines() {
    Jdk::exactly(8).inspect(|jdk| check(3, jdk, WITH_JSR));
}

#[test]
#[ignore = "compiles and steps through many programs"]
fn many_random_programs_agree_on_every_jdk() {
    (100..130).zip(Jdk::all().iter().cycle()).for_each(|(seed, jdk)| check(seed, jdk, &[]));
    Jdk::exactly(8).inspect(|jdk| (200..206).for_each(|seed| check(seed, jdk, WITH_JSR)));
}
