//! Secrets leave a command line, and all else stays.

use pprof_options::{mask_arguments, mask_java_command, mask_text};
use proptest::prelude::*;

/// Commands as they are typed in a shell. What stands between `«` and `»` is secret.
const COMMANDS: &str = r#"
app.Main --db.password=«hunter2» orders.csv
app.Main '--password=«correct horse -battery a=b»' orders.csv
app.Main --password '«correct horse»' orders.csv --api-key «-x9Zq» -storepass «changeit» -Password «abc»
mvn -Dapi.token=«t0k» -Djavax.net.ssl.keyStorePassword=«p» -Dkey=«k» -Dsonar.login=«abc» -PmavenPwd=«x» test
env PGPASSWORD=«a» AWS_SECRET_ACCESS_KEY=«b/c» GITHUB_TOKEN=«d» API_KEY_PROD=«e» db2pass=«f» authtoken=«g» java
app.Main 'jdbc:postgresql://db/orders?user=shop&password=«a b»&ssl=true' in.txt
app.Main 'jdbc:sqlserver://db:1433;user=sa;password=«{a;b=c}»;encrypt=true' 'Server=x;Pwd=«a b»;User Id=c'
app.Main 'jdbc:db2://db:50000/x:user=a;password=«b»;' 'host=db password=«it» dbname=x'
app.Main --url=jdbc:mysql://shop:«open@ses/ame»@db:3306/orders redis://:«pw»@cache 'amqp://a:«b c»@mq'
app.Main mongodb://a:«p@ss»@one,two/db https://«0123456789abcdefghijklmn»@git.example/x.git root:«pw»@db
app.Main jdbc:oracle:thin:scott/«ti/ger»@db:1521:orcl scott/«tiger»@//db/x userid=scott/«tiger»@10.0.0.1
app.Main '--json={"user": "a", "password": "«b \" c»", "pin": «1234», "db": {"apiKey":"«k»"}, "port": 1}'
app.Main '{"credentials": «{"user": "a", "x": ["b"]}», "n": 1}' '{\"secret\":\"«a b»\",\"n\":1}'
mvn '-DargLine=-Xmx1g -Ddb.password=«x,y=z» -Dn=1 -Dtoken="«a -b»" -ea' '-Dexec.args=--secret «s» --fast' test
app.Main '-Dsasl.jaas.config=Plain required username="a" password="«b c»";' -password:«x»
java -javaagent:other.jar=server=x,apikey=«k1»,debug=true -jar app.jar
sh -c 'export TOKEN=«abc»; DB_PASS=«x» java -Dpwd=«y» app.Main --password «z» in.txt && echo done'
curl -H 'Authorization: «Basic YTpi»' -H 'X-Api-Key: «k»' -u bob:«pw» 'Bearer «abcdefgh.ijk»' 'https://x/?sig=«s»'
app.Main «ghp_0123456789abcdefghij» «AKIAABCDEFGHIJKLMNOP» -Dx=«eyJhbGciOiJub25l.eyJzdWIi.c2ln» «xoxb-12345678901-abcdefghijk»
app.Main password:«x» '<server><password>«a b»</password></server>' 'Basic arithmetic' 12:30@utc org.x:y:1.0@jar
app.Main --dbpass=«a» --masterkey=«b» --encryptionkey «c» -DDBPW=«d» --psk=«e» --token.github.prod=«f» --api-key-for-prod=«g»
app.Main --db.password.user=«a» --pwd «-Xy7abc» --password «-abc» db.password:«x»
app.Main data/in@2x.png mailto:bob@x.org --auth.user=bob --sortkey=name --hotkey=F1 --compass=north
com.acme.auth.TokenServer --password-file /run/secrets/db --no-password in.txt --use-token --verbose --token -v
app.Main --sort-key=name --max-tokens=100 --author=me --keyspace=shop --passes=3 --monkey=1 --bypass=x --password=
mvn -pl auth -Psecret test -Dsonar.projectKey=shop -Dauth=false -Dlogging.level.com.acme.auth=DEBUG exec:java@load
java -Djavax.net.ssl.keyStore=a.jks -Dkey.serializer=a.B -Dauth.pool.threads=4 -Dtoken.url=http://auth:8080/t?to=a@b.c
gradle :auth:test /opt/openjdk@17/bin/java jobs/build@2/x shop:1.2@sha256:abc git@example.com:a/b.git ssh://git@host/x
app.Main jdbc:oracle:thin:@db:1521/x 'jdbc:h2:mem:x;USER=sa;PASSWORD=' include=com.acme.auth:java.util,mode=count
"#;

fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap()
}

fn secrets(line: &str) -> impl Iterator<Item = &str> {
    line.split('«').skip(1).map(|rest| rest.split_once('»').unwrap().0)
}

#[test]
fn just_the_secrets_are_masked() {
    for line in COMMANDS.lines() {
        let expected =
            secrets(line).fold(line.to_owned(), |line, it| line.replace(&format!("«{it}»"), "***"));
        let masked = mask_arguments(&words(&line.replace(['«', '»'], "")));
        assert_eq!(masked, words(&expected));
        // So it is when the profile is read.
        assert_eq!(mask_text(&masked.join(" ")), masked.join(" "));
    }
}

#[test]
fn quotes_in_a_nested_script_hold_a_secret_together() {
    let script = r#"java "-Dpassword=a -b" Main --token 'c d' x\ y; sh -c 'PIN="e f" run it'"#;
    let expected = r"java -Dpassword=*** Main --token *** x\ y; sh -c 'PIN=*** run it'";
    assert_eq!(mask_arguments(&["bash", "-lc", script])[2], expected);
}

#[test]
fn a_jvms_command_is_parted_by_the_arguments_of_its_process() {
    let process = words("java -Xmx1g -jar app.jar '--password=a b' in.txt --fast");
    for command in ["app.jar --password=a b in.txt --fast", "app.jar --password=a b in"] {
        assert_eq!(mask_java_command(command, &process), "app.jar --password=*** in.txt --fast");
    }
    let from_file = mask_java_command("app.jar --password=a b --fast --token c d", &words("java @arguments"));
    assert_eq!(from_file, "app.jar --password=*** --fast --token ***");
    assert_eq!(mask_text("mvn '-Dtoken=a b' test"), "mvn '-Dtoken=***' test");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_can_be_masked(parts in prop::collection::vec("password|--token|-c|://|[=:@/ \"'\\\\{}é;&*a]", 0..20)) {
        mask_arguments(&["-c", &parts.concat(), &parts.concat()]);
    }

    #[test]
    fn nothing_of_a_value_remains(secret in "Z[ -~é]{0,20}Z", form in 0..3usize) {
        let forms = [vec![format!("-Dpassword={secret}")], vec!["--token".into(), secret.clone()],
            vec!["-c".into(), format!("java {}", shlex::try_quote(&format!("--pwd={secret}")).unwrap())]];
        let masked = mask_arguments(&forms[form]).concat();
        prop_assert!(!masked.contains('Z'), "{masked}");
    }
}
