//! A PostgreSQL server of the test's own, on loopback, that logs each statement.

use pprof_testkit::{Running, eventually, run, skip};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// The server refuses to run as root.
const NOBODY: u32 = 65534;
/// Where Debian has a directory for each version.
const VERSIONS: &str = "/usr/lib/postgresql";

pub struct Postgres {
    pub url: String,
    server: Option<Running>,
    _data: TempDir,
}

impl Postgres {
    pub fn start() -> Option<Self> {
        let mut versions =
            Path::new(VERSIONS).read_dir().into_iter().flatten().flatten().map(|it| it.path().join("bin"));
        let Some(programs) = versions.find(|it| it.join("initdb").exists()) else {
            skip("Debian's postgresql is not installed");
            return None;
        };
        let data = TempDir::new().unwrap();
        let owner = data.path().metadata().unwrap();
        let (user, group) = if owner.uid() == 0 { (NOBODY, NOBODY) } else { (owner.uid(), owner.gid()) };
        chown(&data, Some(user), Some(group)).unwrap();
        let command = |name: &str| {
            let mut command = Command::new(programs.join(name));
            command.uid(user).gid(group).current_dir(&data).env("LC_ALL", "C").args(["-D", "."]);
            command
        };
        run(command("initdb").args(["--no-sync", "--auth=trust", "--username=shop"])).assert_success();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let flags = format!("-F -h 127.0.0.1 -p {port} --unix_socket_directories= --log_statement=all");
        let server = Running::start(command("postgres").args(flags.split(' ')));
        eventually(|| server.stderr().contains("ready to accept connections"));
        Some(Self {
            url: format!("jdbc:postgresql://127.0.0.1:{port}/postgres?user=shop"),
            server: Some(server),
            _data: data,
        })
    }

    pub fn log(&self) -> String {
        self.server.iter().map(Running::stderr).collect()
    }
}

/// A server that is killed leaves its shared memory behind.
impl Drop for Postgres {
    fn drop(&mut self) {
        if let Some(mut server) = self.server.take()
            && !server.has_ended()
        {
            server.signal("QUIT");
            server.finish();
        }
    }
}
