use crate::build::summary;
use crate::build::{MS, counts};
use crate::story::story;
use pprof_profile::*;
use pprof_testkit::stored::{Profile, tables};

/// Each origin is a location, a main class or nothing, and the classes that came from it.
fn loaded(origins: &[(&str, &str, &[&str])]) -> Profile {
    let methods: Vec<String> =
        origins.iter().flat_map(|it| it.2).map(|class| format!("{class}.run")).collect();
    let mut profile = counts(&methods.iter().map(|name| (name.as_str(), 1)).collect::<Vec<_>>());
    for &(location, main, classes) in origins {
        let packages = classes.iter().map(|it| it.rsplit_once('.').map_or("", |it| it.0).into()).collect();
        let main_class = (!main.is_empty()).then(|| main.into());
        Origin { location: location.into(), packages, main_class }.add_to(&mut profile.origins);
    }
    profile
}

fn own_classes(profile: &Profile) -> Vec<&str> {
    let is_own = crate::build::analysed(profile, |it| {
        Vec::from_iter(it.methods.iter().map(|method| it.own_code().contains(method)))
    });
    profile.methods.iter().zip(is_own).filter(|it| it.1).map(|it| it.0.class.as_str()).collect()
}

#[test]
fn classes_from_directories_are_own_but_not_their_proxies() {
    let booter = "org.apache.maven.surefire.booter.ForkedBooter";
    let profile = loaded(&[
        ("file:/m2/booter.jar", booter, &[booter]),
        (
            "file:/p/classes/",
            "",
            &["com.acme.a.A", "com.acme.b.B$ProxyMaker", "com.acme.a.A$$SpringCGLIB$$0"],
        ),
        ("file:/p/core/build/libs/core.jar", "", &["com.acme.core.C"]),
        ("file:/m2/acme-client.jar", "", &["com.acme.client.D"]),
        ("file:/home/.gradle/caches/8.5/scripts/", "", &["Program"]),
    ]);
    assert_eq!(own_classes(&profile), ["com.acme.a.A", "com.acme.b.B$ProxyMaker", "com.acme.core.C"]);
    let sentence = Analysis::of(&tables(&profile)).own_code().sentence().unwrap();
    assert_eq!(sentence, "com.acme (classes from directories; --mine changes this)");
}

#[test]
fn a_boot_jar_gives_its_classes_and_not_its_launcher() {
    let launcher = "org.springframework.boot.loader.launch.JarLauncher";
    let profile = loaded(&[
        ("file:/a.jar", launcher, &[launcher]),
        ("jar:nested:/a.jar/!BOOT-INF/classes/!/", "", &["org.springframework.samples.Vet"]),
        ("jar:nested:/a.jar/!BOOT-INF/lib/core.jar!/", "", &["org.springframework.core.Env"]),
    ]);
    assert_eq!(own_classes(&profile), ["org.springframework.samples.Vet"]);
}

#[test]
fn the_main_jar_is_own_unless_it_bundles_libraries() {
    let thin =
        loaded(&[("file:/a.jar", "app.Main", &["app.Main", "util.Text"]), ("file:/b.jar", "", &["lib.L"])]);
    assert_eq!(own_classes(&thin), ["app.Main", "util.Text"]);
    let main = "org.apache.tool.cli.Main";
    let bundled = [main, "org.apache.tool.Core", "org.apache.commons.Io", "picocli.Line"];
    assert_eq!(own_classes(&loaded(&[("file:/all.jar", main, &bundled)])), bundled[..2]);
}

#[test]
fn without_origins_a_main_method_decides_if_it_ran() {
    assert_eq!(own_classes(&counts(&[("app.Main.main", 1), ("lib.Tool.main", 0)])), ["app.Main"]);
}

#[test]
fn a_build_tool_has_no_own_code() {
    for main in ["org.codehaus.plexus.classworlds.launcher.Launcher", "com.sun.tools.javac.Main"] {
        assert!(
            Analysis::of(&tables(&loaded(&[("file:/tool.jar", main, &[main])]))).own_code().is_empty(),
            "{main}"
        );
    }
}

#[test]
fn mine_overrides_what_was_found_and_says_if_it_matches_nothing() {
    let mut profile = loaded(&[("file:/classes/", "a.A", &["a.A", "b.B"])]);
    profile.run.mine = vec!["b".into()];
    assert_eq!(own_classes(&profile), ["b.B"]);
    profile.run.mine = vec!["c".into()];
    profile.run.mode = Mode::Time;
    assert!(summary(&profile, 1).contains("c (as given by --mine, which matches no method"));
}

#[test]
fn origins_survive_a_merge() {
    let mut merger = Merger::default();
    merger.add(tables(&loaded(&[("file:/classes/", "", &["a.A"]), ("file:/l.jar", "", &["l.L"])]))).unwrap();
    merger.add(tables(&loaded(&[("file:/classes/", "", &["b.B"])]))).unwrap();
    assert_eq!(own_classes(&Profile::from(&merger.finish())), ["a.A", "b.B"]);
}

#[test]
fn time_goes_to_the_nearest_own_frame_and_all_of_it_is_accounted_for() {
    let profile = story(
        Mode::Time,
        &[("app.Main.main", 1), ("web.Server.start", 1)],
        &[
            ("app.Main.main:3 web.Server.start app.Seed.fill:9 db.Table.insert", 4000),
            ("web.Worker.run app.Api.get:5 db.Table.<clinit>", 500),
            ("web.Worker.run app.Api.get:5 db.Table.find app.Row.equals:20", 30),
            ("web.Worker.run app.Api.get:5 db.Table.find", 200),
            ("web.Worker.run app.Api.get:6 app.Api$$SpringCGLIB$$0.put | io", 900),
            ("web.Worker.run web.Http.parse", 70),
            ("[JIT_compiler]", 1000),
        ],
    );
    let profile = tables(&profile);
    let profile = Analysis::of(&profile);
    let view = MyCode::of(&profile);
    let line = |row: &Row| {
        let (method, _, line) = row.key.line(&profile);
        (
            &*profile.methods[method as usize].name,
            line,
            [Measure::Running, Measure::Waiting].map(|it| row.own(it).weight() / MS),
        )
    };
    let rows: Vec<_> = view.rollup(GroupBy::Line).iter().map(line).collect();
    assert_eq!(rows, [("get", 5, [200, 0]), ("get", 6, [0, 900]), ("equals", 20, [30, 0])]);
    assert_eq!([view.running_ns, view.start_up_ns, view.elsewhere_ns], [230 * MS, 4500 * MS, 70 * MS]);
}
