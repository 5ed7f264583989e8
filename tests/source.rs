//! Lines and their source, as a user asks for them.

use pprof_testkit::{Jdk, Output, agent_flag, files_under, pprof_jvm, repository, run};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

const SOURCE: &str = "profile/tests/profiles/source";
const THROW: &str = "throw new IllegalArgumentException();";

/// A directory with the profile `stored.json`, and its source at `root`.
fn project(root: &str) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    let package = directory.path().join(root).join("shop");
    fs::create_dir_all(&package).unwrap();
    fs::copy(repository(SOURCE).join("shop/Cart.java"), package.join("Cart.java")).unwrap();
    fs::copy(repository("profile/tests/profiles/every-key.json"), directory.path().join("stored.json"))
        .unwrap();
    directory
}

fn command(directory: impl AsRef<Path>, line: &str) -> Output {
    run(pprof_jvm().current_dir(directory).args(line.split(' ')))
}

#[test]
fn source_in_the_usual_places_is_found() {
    for (build_file, root, is_found) in [
        ("none", "src/main/java", true),
        ("none", ".", true),
        ("pom.xml", "module/target/generated-sources/annotations", true),
        ("settings.gradle.kts", "libs/cart/src/test/java", true),
        ("none", "elsewhere", false),
    ] {
        let project = project(root);
        fs::write(project.path().join(build_file), "").unwrap();
        let output = command(&project, "report stored.json --lines Cart.price");
        let text = &output.assert_success().stdout;
        assert_eq!(
            (text.contains(THROW), text.contains("--source")),
            (is_found, !is_found),
            "{root}: {text}"
        );
    }
}

#[test]
fn a_wrong_source_or_method_is_refused_with_the_cause() {
    let project = project("src");
    for (line, cause) in [
        ("report stored.json --lines Cart.price --source missing", "No such file"),
        ("run --source stored.json -- true", "neither a directory nor a jar"),
        ("report stored.json --lines Cart.prize", "shop.Cart.price(String)"),
        ("run --mode time -o a.lcov -- true", "mode=lines"),
    ] {
        let refusal = command(&project, line);
        assert!(!refusal.status.success() && refusal.stderr.contains(cause), "{line}: {}", refusal.stderr);
    }
}

#[test]
fn idle_threads_are_shown_when_asked_for() {
    let project = project("src");
    let shows_pool = |line| command(&project, line).assert_success().stdout.contains("pool-1-thread-1");
    assert!(!shows_pool("report stored.json") && shows_pool("report stored.json --idle"));
}

#[test]
fn a_run_puts_its_counts_beside_the_source() {
    let project = project("elsewhere");
    let classes = Jdk::usual().compile(&files_under(repository(SOURCE), "java"), &[]);
    let mut profiled = pprof_jvm();
    profiled.current_dir(&project).args("run --source elsewhere -o a.lcov -o a.json --".split(' '));
    profiled.arg(Jdk::usual().java().get_program()).arg("-cp").arg(classes).args(["shop.Main", "100"]);
    run(&mut profiled).assert_success();

    let lcov = fs::read_to_string(project.path().join("a.lcov")).unwrap();
    for part in ["/elsewhere/shop/Cart.java\n", "FNDA:30000,shop.Cart.price(String)\n", "DA:10,30100\n"] {
        assert!(lcov.contains(part), "{part}: {lcov}");
    }
    let output = command(&project, "report a.json --source elsewhere --lines Cart.price --lines Cart.total");
    let text = &output.assert_success().stdout;
    assert!(text.lines().any(|it| it.trim_start().starts_with("200 ") && it.ends_with(THROW)), "{text}");
    assert!(text.contains("iterations, 300 for each call") && !text.contains("Warning"), "{text}");
}

/// Writes a Maven module with these classes of the package `shop` or below, and compiles it.
fn module(project: &Path, name: &str, files: &[(&str, &str)]) {
    let (sources, classes) =
        (project.join(name).join("src/main/java"), project.join(name).join("target/classes"));
    for (class, body) in files {
        let (package, simple) = class.rsplit_once('.').unwrap();
        let file = sources.join(class.replace('.', "/")).with_extension("java");
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, format!("package {package};\npublic class {simple} {{\n{body}\n}}\n")).unwrap();
    }
    fs::create_dir_all(&classes).unwrap();
    fs::write(project.join("pom.xml"), "").unwrap();
    let mut javac = Jdk::usual().command("javac");
    run(javac
        .args(["-J-XX:TieredStopAtLevel=1", "-g", "-d"])
        .arg(classes)
        .args(files_under(sources, "java")))
    .assert_success();
}

fn pack(project: &Path, module: &str, jar: &str) {
    let words = ["cf", jar, "-C", &format!("{module}/target/classes"), "."];
    run(Jdk::usual().command("jar").current_dir(project).args(words)).assert_success();
}

/// Records `shop.Main` into `p.json`, and returns the LCOV records by their files' paths in the project.
fn coverage(project: &Path, options: &str, class_path: &str) -> BTreeMap<String, String> {
    let agent = agent_flag(&format!("lines,quiet,file=p.json,{options}"));
    run(Jdk::usual().java().current_dir(project).args([&agent, "-cp", class_path, "shop.Main"]))
        .assert_success();
    command(project, "report p.json -o p.lcov").assert_success();
    let (lcov, start) = (
        fs::read_to_string(project.join("p.lcov")).unwrap(),
        format!("SF:{}/", project.canonicalize().unwrap().display()),
    );
    let records = lcov.split(&start).skip(1).map(|it| it.split_once('\n').unwrap());
    records.map(|(path, rest)| (path.replace("src/main/java/", ""), rest.into())).collect()
}

#[test]
fn source_and_coverage_are_those_of_the_module_that_ran() {
    let project = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
    let modules = ["billing", "billing-api", "search"];
    for name in modules {
        let main =
            format!("public static void main(String[] a) {{\nSystem.out.println(\"I am {name}.\");\n}}");
        module(project.path(), name, &[("shop.Main", &main), ("shop.spare.Unused", "")]);
    }
    pack(project.path(), "billing-api", "billing-api-1.0.jar");
    for (name, class_path) in
        modules.into_iter().zip(["billing/target/classes", "billing-api-1.0.jar", "search/target/classes"])
    {
        let files: Vec<_> = coverage(project.path(), "", class_path).into_keys().collect();
        assert_eq!(files, [format!("{name}/shop/Main.java"), format!("{name}/shop/spare/Unused.java")]);
        let listing = command(&project, "report p.json --lines Main.main").stdout;
        assert!(listing.contains(&format!("I am {name}.")), "{listing}");
    }
}

#[test]
fn coverage_has_the_classes_that_never_ran_and_annotated_source_has_its_counts() {
    let project = tempfile::tempdir().unwrap();
    let main = "int[] field = new int[1];
        Main() {}
        Main(int unused) {}
        public static void main(String[] a) {
            Runnable never = new Runnable() {
                public void run() {
                    System.exit(1);
                }
            };
            new Main(); new Main(1); new Main(2);
        }";
    let unused = "int one() {\nreturn 1;\n}";
    module(project.path(), "app", &[("shop.Main", main), ("shop.Unused", unused), ("shop.Excluded", unused)]);
    module(project.path(), "extra", &[("tools.Untouched", unused)]);
    module(project.path(), "library", &[("org.other.Library", unused)]);
    pack(project.path(), "library", "library.jar");
    let records = coverage(
        project.path(),
        "exclude=shop.Excluded",
        "app/target/classes:extra/target/classes:library.jar",
    );
    assert_eq!(
        Vec::from_iter(records.keys()),
        ["app/shop/Main.java", "app/shop/Unused.java", "extra/tools/Untouched.java"]
    );
    assert!(
        records["app/shop/Unused.java"].contains("FNF:2\nFNH:0\nDA:2,0\nDA:4,0\nLF:2\nLH:0\n"),
        "{records:?}"
    );

    // LCOV 2 refuses a method that never ran if a line between it and the next did.
    let main = &records["app/shop/Main.java"];
    for part in
        ["DA:3,3\n", "DA:9,0\n", "DA:12,1\n", "FN:7,shop.Main$1.run()\n", "FNDA:0,shop.Main$1.run()\n"]
    {
        assert!(main.contains(part), "{part}: {main}");
    }
    let listing = command(&project, "report p.json --lines Main.<init>()").assert_success().stdout.clone();
    assert!(
        listing.lines().any(|it| it.trim_start().starts_with("3 ") && it.contains("int[] field")),
        "{listing}"
    );
}
