//! Processes that cannot hang a test or outlive it.

use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, fs, io::Write, thread};
use tempfile::NamedTempFile;

/// Generous, since it only has to catch a hang, also on a crowded machine.
const TIME_LIMIT: Duration = Duration::from_secs(600);
const POLL: Duration = Duration::from_millis(5);

/// Runs a command to its end, with an empty standard input.
pub fn run(command: &mut Command) -> Output {
    Running::start(command).finish()
}

pub fn run_within(command: &mut Command, limit: Duration) -> Output {
    Running::start(command).finish_within(limit)
}

/// The same command, with no signal ignored. It would inherit that from `nohup` or a shell's background job.
pub fn heeding_signals(command: Command) -> Command {
    restoring_signals(&command).unwrap_or(command)
}

/// `None` if there is nothing to restore.
fn restoring_signals(command: &Command) -> Option<Command> {
    const HUP_INT_QUIT: [i32; 3] = [1, 2, 3];
    HUP_INT_QUIT.into_iter().any(pprof_native::launch::is_ignored).then(|| {
        let mut env = Command::new("env");
        env.arg("--default-signal").arg(command.get_program()).args(command.get_args());
        copy_surroundings(command, &mut env);
        env
    })
}

/// Gives `wrapper` the environment and the directory of the command that it will run.
pub(crate) fn copy_surroundings(command: &Command, wrapper: &mut Command) {
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => wrapper.env(name, value),
            None => wrapper.env_remove(name),
        };
    }
    if let Some(directory) = command.get_current_dir() {
        wrapper.current_dir(directory);
    }
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came true");
        thread::sleep(Duration::from_millis(50));
    }
}

/// A size such as `VmRSS:` in the text of `/proc/PID/status`.
pub fn status_kb(status: &str, field: &str) -> Option<u64> {
    status.split_once(field)?.1.split_whitespace().next()?.parse().ok()
}

/// What a process did. Its `Display` is for failure messages.
#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    command: String,
}

impl Output {
    #[track_caller]
    pub fn assert_success(&self) -> &Self {
        assert!(self.status.success(), "{self}");
        self
    }
}

#[track_caller]
pub fn assert_fails(output: &Output, message: &str) {
    assert_exits(output, 1, message);
}

/// The command line could not be parsed.
#[track_caller]
pub fn assert_misused(output: &Output, message: &str) {
    assert_exits(output, 2, message);
}

#[track_caller]
fn assert_exits(output: &Output, code: i32, message: &str) {
    assert!(
        output.status.code() == Some(code) && output.stderr.contains(message),
        "expected {message:?}: {output}"
    );
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (stdout, stderr) = (tail(&self.stdout), tail(&self.stderr));
        write!(f, "{}\n{}\n--- stdout\n{stdout}\n--- stderr\n{stderr}", self.command, self.status)
    }
}

fn tail(text: &str) -> &str {
    text.char_indices().rev().nth(4000).map_or(text, |(start, _)| &text[start..])
}

/// A process in the background, killed when dropped. Its output goes to files, so it never blocks on a pipe.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    command: String,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        // With this flag, a JVM complains on stdout of an ignored signal, if it lives long enough.
        let checks_jni = command.get_args().any(|argument| argument == "-Xcheck:jni");
        let mut restored = restoring_signals(command).filter(|_| checks_jni);
        let command = restored.as_mut().unwrap_or(command);
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        command.stdin(Stdio::piped()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        Self { child, stdout, stderr, command: format!("{command:?}") }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        text_of(&self.stdout)
    }

    pub fn stderr(&self) -> String {
        text_of(&self.stderr)
    }

    pub fn send_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Sends a signal by its name, such as `TERM`.
    pub fn signal(&self, name: &str) {
        run(Command::new("sh").arg("-c").arg(format!("kill -s {name} {}", self.pid()))).assert_success();
    }

    /// Waits until stdout or stderr holds `text`.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        let deadline = Instant::now() + TIME_LIMIT;
        loop {
            let over = self.has_ended() || Instant::now() > deadline;
            if self.stdout().contains(text) || self.stderr().contains(text) {
                return;
            }
            assert!(!over, "never printed {text:?}: {}", self.end());
            thread::sleep(POLL);
        }
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Closes the standard input and waits for the end.
    pub fn finish(self) -> Output {
        self.finish_within(TIME_LIMIT)
    }

    pub fn finish_within(mut self, limit: Duration) -> Output {
        self.child.stdin = None;
        let deadline = Instant::now() + limit;
        while !self.has_ended() {
            assert!(Instant::now() < deadline, "still running after {limit:?}: {}", self.end());
            thread::sleep(POLL);
        }
        self.end()
    }

    fn end(&mut self) -> Output {
        let _ = self.child.kill();
        let status = self.child.wait().unwrap();
        Output { status, stdout: self.stdout(), stderr: self.stderr(), command: self.command.clone() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn text_of(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}
