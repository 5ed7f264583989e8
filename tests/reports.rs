//! `report`, `diff` and `merge`, as a user runs them.

use pprof_testkit::stored;
use pprof_testkit::{
    Jdk, Output, Running, agent_flag, calls, load_profile, pprof_jvm, repository, run, skip,
};
use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use tempfile::TempDir;

/// Prices as many orders as its argument says, through a proxy and a lambda. Before that it makes as many
/// other proxy classes, so the generated names differ from run to run.
const SHOP: &str = r#"
import java.lang.reflect.Proxy;

public class Shop {
    interface Pricer { int price(int order); }
    static final Class<?>[] OTHERS = {Runnable.class, Cloneable.class, AutoCloseable.class, Readable.class};

    public static void main(String[] args) throws InterruptedException {
        int orders = Integer.parseInt(args[0]);
        ClassLoader loader = Shop.class.getClassLoader();
        for (int i = 0; i < orders % 4; i++) Proxy.newProxyInstance(loader, new Class<?>[] {OTHERS[i]}, (p, m, a) -> null);
        Pricer pricer = (Pricer) Proxy.newProxyInstance(loader, new Class<?>[] {Pricer.class}, (p, m, a) -> Cart.sum((Integer) a[0]));
        for (int order = 0; order < orders; order++) pricer.price(order);
        // A run of under 40 ms has too little to save for an exclude to be suggested, and a fast machine needs less.
        Thread.sleep(100);
    }
}

class Cart {
    static int sum(int order) { int sum = 0; for (int i = 0; i < 99; i++) sum += Tax.on(i); return sum; }
    static void unused() {}
}

class Tax {
    static int on(int cents) { return cents / 5; }
}
"#;

/// A directory to work in, which starts with a profile named `stored.json`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::copy(repository("profile/tests/profiles/version-1.json"), desk.path("stored.json")).unwrap();
        desk
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Its browser only notes the address in the file `opened`.
    fn command(&self, line: &str) -> Command {
        let browser = self.path("browser");
        fs::write(&browser, "printf %s \"$1\" > opening && mv opening opened\n").unwrap();
        let mut command = pprof_jvm();
        command.current_dir(&self.0).args(line.split(' ')).env("BROWSER", "sh browser");
        command.env("TMPDIR", self.0.path());
        command
    }

    fn run(&self, line: &str) -> Output {
        run(&mut self.command(line))
    }

    fn record(&self, orders: u32, options: &str) {
        let classes = Jdk::usual().compile_text("Shop", SHOP);
        let mut java = Jdk::usual().java();
        java.current_dir(&self.0).arg(agent_flag(options)).arg("-cp").arg(classes);
        run(java.args(["Shop", &orders.to_string()])).assert_success();
    }
}

#[test]
fn a_stored_profile_gives_the_report_that_the_agent_wrote() {
    let desk = Desk::new();
    desk.record(100, "file=p.txt,file=p.csv,file=p.json.gz");
    assert_eq!(desk.run("report p.json.gz").assert_success().stdout, desk.read("p.txt"));
    desk.run("report p.json.gz -o again.csv -o again.txt").assert_success();
    assert_eq!((desk.read("again.csv"), desk.read("again.txt")), (desk.read("p.csv"), desk.read("p.txt")));
}

#[test]
fn the_suggested_line_removes_the_calls_that_it_promises() {
    let desk = Desk::new();
    desk.record(2_000_000, "count,mine=Shop:Cart,file=all.json,file=all.txt");
    let report = desk.read("all.txt");
    let (option, promise) = report.lines().find_map(|it| it.split_once(" removes ")).unwrap();
    assert_eq!(option, "exclude=Tax");
    desk.record(2_000_000, &format!("count,file=rest.json,{option}"));
    let [all, rest] = ["all.json", "rest.json"].map(|it| stored::total_calls(&load_profile(desk.path(it))));
    assert_eq!(promise, format!("{:.1}% of calls", (all - rest) as f64 * 100.0 / all as f64));
}

#[test]
fn the_gate_follows_the_counts_of_real_runs() {
    let desk = Desk::new();
    for orders in [101, 103, 121] {
        desk.record(orders, &format!("count,include=Shop:Cart:Tax:$Proxy*.price,file={orders}.json"));
    }
    let passed = desk.run("diff 101.json 103.json --fail-on-calls +10%");
    assert!(passed.assert_success().stdout.contains("$Proxy*.price(int)"), "{passed}");
    assert!(!passed.stdout.contains("appeared"), "{passed}");

    let failed = desk.run("diff 101.json 121.json --fail-on-calls +10% -o diff.html");
    assert_eq!(failed.status.code(), Some(3), "{failed}");
    assert!(failed.stderr.contains("9,999  11,979  +1,980   +19.8%  Tax.on(int)"), "{failed}");
    assert!(desk.read("diff.html").contains("Tax.on(int)"));
}

#[test]
fn merge_adds_up_a_directory_of_real_runs() {
    let desk = Desk::new();
    fs::create_dir(desk.path("runs")).unwrap();
    desk.record(10, "mode=graph,file=runs/a.json");
    desk.record(21, "mode=graph,file=runs/b.json.gz");
    desk.run("merge runs -o all.json").assert_success();
    let sum = load_profile(desk.path("all.json"));
    assert_eq!((sum.run.merged, calls(&sum, "Shop.main"), calls(&sum, "Tax.on")), (2, 2, 31 * 99));
    assert_eq!(sum.edges.iter().filter_map(|it| it.calls).sum::<u64>(), stored::total_calls(&sum));
}

#[test]
fn a_failure_names_its_cause_and_harms_no_file() {
    let desk = Desk::new();
    let stored = desk.read("stored.json");
    fs::write(desk.path("cut.json"), &stored[..500]).unwrap();
    fs::write(desk.path("out.txt"), "earlier").unwrap();
    for (line, cause) in [
        ("merge stored.json cut.json -o out.txt", "cut.json: it is truncated"),
        ("report absent.json -o out.txt", "absent.json"),
        ("report stored.json -o out.txt -o out.htm", "Did you mean .html?"),
        ("merge stored.json -o ./stored.json", "both an input and an output"),
        ("diff stored.json stored.json -o out.txt -o out.csv", ".txt or .html"),
        ("diff stored.json stored.json --fail-on-calls +1%", "\"at least\""),
        ("report stored.json --ticks-per-second 5", "not in ticks"),
    ] {
        let output = desk.run(line);
        assert!(output.status.code() == Some(1) && output.stderr.contains(cause), "{output}");
    }
    assert_eq!((desk.read("out.txt"), desk.read("stored.json")), ("earlier".into(), stored));
}

#[test]
fn open_shows_a_private_page_and_reports_a_missing_browser() {
    let desk = Desk::new();
    desk.run("report stored.json --open").assert_success();
    let page = wait_for_browser(&desk);
    assert!(fs::read(&page).unwrap().to_ascii_lowercase().starts_with(b"<!doctype html"));
    assert_eq!(fs::metadata(&page).unwrap().permissions().mode() & 0o077, 0);

    let output = run(desk.command("report stored.json -o x.html --open").env("BROWSER", "false"));
    assert!(!output.status.success() && output.stderr.contains("no browser started"), "{output}");
    assert!(desk.path("x.html").exists());
}

fn wait_for_browser(desk: &Desk) -> String {
    for _ in 0..3000 {
        if let Ok(address) = fs::read_to_string(desk.path("opened")) {
            return address;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("no browser was started");
}

const PORT: &str = "127.0.0.1:9001";
const UI: &str = "https://ui.perfetto.dev";

fn request(line: &str, origin: Option<&str>) -> String {
    let origin = origin.map(|it| format!("Origin: {it}\r\n")).unwrap_or_default();
    let mut stream = TcpStream::connect(PORT).unwrap();
    let head = format!("{line} HTTP/1.1\r\nHost: {PORT}\r\n{origin}Connection: close\r\n\r\n");
    stream.write_all(head.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn a_trace_is_served_once_to_the_perfetto_ui_alone() {
    let Ok(occupant) = TcpListener::bind(PORT) else { return skip("another program has port 9001") };
    let desk = Desk::new();
    fs::write(desk.path("a#1.pftrace"), "the trace").unwrap();
    let busy = desk.run("report a#1.pftrace --open");
    assert!(!busy.status.success() && busy.stderr.contains("127.0.0.1:9001 is busy"), "{busy}");
    drop(occupant);

    let server = Running::start(&mut desk.command("report a#1.pftrace --open"));
    assert_eq!(wait_for_browser(&desk), format!("{UI}/#!/?url=http://{PORT}/a_1.pftrace"));
    // Browsers open connections that they never use.
    let _idle = TcpStream::connect(PORT).unwrap();
    for (line, origin, status) in [
        ("GET /a_1.pftrace", None, 403),
        ("GET /a_1.pftrace", Some("https://ui.perfetto.dev.example"), 403),
        ("GET /stored.json", Some(UI), 404),
        ("POST /status", Some(UI), 404),
        ("OPTIONS /a_1.pftrace", Some(UI), 204),
    ] {
        let response = request(line, origin);
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{line}: {response}");
        assert!(!response.contains("the trace"));
    }
    let response = request("GET /a_1.pftrace", Some(UI));
    assert!(response.contains(&format!("Access-Control-Allow-Origin: {UI}\r\n")), "{response}");
    assert!(response.ends_with("\r\n\r\nthe trace"), "{response}");
    server.finish().assert_success();
}

#[test]
fn a_bridge_method_does_not_double_its_row() {
    let (desk, jdk) = (Desk::new(), Jdk::usual());
    let source = "public class Coin implements Comparable<Coin> {
        public int compareTo(Coin other) { return 0; }
        public static void main(String[] args) { for (int i = 0; i < 7; i++) ((Comparable<Coin>) new Coin()).compareTo(null); }
    }";
    let classes = jdk.compile_text("Coin", source);
    run(jdk
        .java()
        .current_dir(&desk.0)
        .arg(agent_flag("mode=graph,file=p.json"))
        .arg("-cp")
        .arg(classes)
        .arg("Coin"))
    .assert_success();
    assert_eq!(calls(&load_profile(desk.path("p.json")), "Coin.compareTo"), 14);
    let callers =
        desk.run("report p.json --callers Coin.compareTo --format csv").assert_success().stdout.clone();
    let rows: Vec<_> = callers.lines().skip(1).collect();
    assert!(
        rows.len() == 1 && rows[0].contains(",main,") && rows[0].contains(",probed,7,false,"),
        "{callers}"
    );
}
