//! Which names of options, properties and variables stand for a secret.

use regex_lite::Regex;
use std::sync::LazyLock;

/// Secret wherever they stand, even at the end of a longer word, as in `PGPASSWORD`.
const PLAINLY_SECRET: &str = "password passwords passwd passphrase passcode pwd secret secrets credential credentials \
    creds authorization storepass keypass apikey accesskey secretkey privatekey licensekey accountkey psk";
/// Also words of packages and settings, so they count only near the end of a name.
const OFTEN_SECRET: &str = "token key keys auth pass pw pin otp jwt bearer cookie sig signature salt hmac";
/// People also join these to a word before them, as in `dbpass` and `masterkey`...
const ENDINGS: &str = "token key pass pw";
/// ...but these are words of their own.
const WORDS: &str = "monkey donkey turkey hockey jockey whiskey hotkey bypass compass surpass overpass";
/// Before one of those, these make it an ordinary thing: `--sort-key`, `sonar.projectKey`.
const ORDINARY_KINDS: &str = "sort partition primary foreign cache routing group row shard join public project \
    max min num first second single multi";
/// After any of them, these say something about the secret, and are not it: `--password-file`, `key.serializer`.
const ATTRIBUTES: &str = "file path dir directory location store url uri endpoint host server port type mode method \
    scheme provider class algorithm alias name user username realm format encoding encoder serializer deserializer converter \
    column field prefix separator length size count limit timeout ttl expiry expiration seconds enabled required \
    stdin env";
/// Before the name of a flag, these make it a switch, which takes no value: `--no-password`.
const SWITCHES: &str = "no ask prompt skip use enable disable require with without show print generate";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// In lower case, from any way of joining them.
fn words(name: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new("[A-Z]?[a-z]+|[A-Z]+").expect("valid"));
    WORD.find_iter(name).map(|word| word.as_str().to_lowercase()).collect()
}

/// The name of a JVM's or a build tool's property, which always has its value in the same argument.
fn property(name: &str) -> Option<&str> {
    let is_word = ["-Pass", "-Pwd"].iter().any(|start| name.starts_with(start));
    ["-D", "-P", "-J-D"].iter().find_map(|prefix| name.strip_prefix(prefix)).filter(|_| !is_word)
}

/// Whether a setting or a variable of this name holds a secret.
pub fn is_secret(name: &str) -> bool {
    let words = words(property(name).unwrap_or(name));
    let is_plain = |word: &String| PLAINLY_SECRET.split(' ').any(|it| word.ends_with(it));
    let is_secret_at = |at: usize| {
        let (word, before) = (&words[at], at.checked_sub(1).map_or("", |it| &words[it]));
        let joined =
            ENDINGS.split(' ').find_map(|it| word.strip_suffix(it)).filter(|_| !is_among(WORDS, word));
        let kind = joined.filter(|it| !it.is_empty()).unwrap_or(before);
        let is_named_fully = word.ends_with("token") || word == "key" && ["api", "access"].contains(&kind);
        is_plain(word)
            || (is_among(OFTEN_SECRET, word) || joined.is_some())
                && (at + 2 >= words.len() || is_named_fully)
                && !is_among(ORDINARY_KINDS, kind)
    };
    // A user has a password, so `password.user` is one; `auth.user` is not.
    let is_attribute =
        |last: &String| is_among(ATTRIBUTES, last) && !(last == "user" && words.iter().any(is_plain));
    // SonarQube takes its token as the login, and Kafka's schema registry takes user:password as the user's info.
    ["sonar.login", "user.info"].iter().any(|it| name.ends_with(it))
        || words.last().is_some_and(|last| !is_attribute(last)) && (0..words.len()).any(is_secret_at)
}

/// Whether the word after `flag` is a secret.
pub(super) fn precedes_secret(flag: &str) -> bool {
    let is_flag = flag.starts_with('-') && flag.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    is_flag && is_secret(flag) && property(flag).is_none() && !is_among(SWITCHES, &words(flag)[0])
}
