//! HotSpot garbles some records when it rebuilds their class files.

use crate::target::Target;
use pprof_testkit::{Jdk, calls};

const PROGRAM: &str = r#"
import java.lang.annotation.*;
import java.util.*;

public class Keys {
    @Target(ElementType.TYPE_USE) @interface Hidden {}
    @Target(ElementType.TYPE_USE) @Retention(RetentionPolicy.RUNTIME) @interface Shown {}

    record Key(@Hidden String a, @Hidden List<@Shown String> b, int Signature, @Hidden String c) {}

    public static void main(String[] args) {
        Key key = new Key("a", null, 1, "c");
        System.out.println("ready");
        for (Scanner in = new Scanner(System.in); in.hasNextLine(); ) {
            System.out.println(in.nextLine() + ": " + key.c() + Key.class.getRecordComponents()[1].getAnnotatedType());
        }
    }
}"#;

#[test]
fn a_record_with_invisible_annotations_is_counted_and_keeps_the_others() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    let mut target = Target::start(jdk.java().arg("-cp").arg(jdk.compile_text("Keys", PROGRAM)).arg("Keys"));
    let before = target.ask(0);
    assert!(before.contains("Shown"), "{before}");
    for mode in ["count", "graph"] {
        let attach = target.record(&["--mode", mode]);
        assert_eq!(target.ask(0), before);
        let profile = target.finish_recording(attach);
        assert_eq!((calls(&profile, "Keys$Key.c"), &profile.skipped), (1, &vec![]));
    }
    assert_eq!(target.ask(0), before);
}
