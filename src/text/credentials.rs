//! Finding the values in a settings file that would let someone in. A port or `localhost` is none.

use super::{group, pattern};

const SECRET_WORDS: [&str; 8] = ["key", "pass", "pwd", "pat", "auth", "credential", "credentials", "salt"];
const SECRET_ENDINGS: [&str; 6] = ["token", "secret", "password", "passwd", "passphrase", "apikey"];
/// As in `API_KEY_PROD` and `SECRET_KEY_BASE`.
const QUALIFIERS: [&str; 9] = ["prod", "production", "live", "dev", "test", "staging", "base", "old", "new"];
/// Such a value looks random, and is known to all.
const PUBLIC_WORDS: [&str; 9] =
    ["public", "publishable", "sha", "hash", "commit", "revision", "digest", "checksum", "version"];
const USUAL_VALUES: [&str; 8] =
    ["password", "postgres", "localhost", "required", "optional", "disabled", "undefined", "development"];
const PLACEHOLDERS: [&str; 6] = ["your", "change", "replace", "placeholder", "example", "xxx"];

pub fn credentials_in(file_name: &str, text: &str) -> Vec<String> {
    let mut found = Vec::new();
    add_settings(text, &mut found);

    // In a URL, a `.netrc` and a `.pgpass`.
    let password = pattern!(
        r"(?m)://[^\s/:@]*:([^\s/@]+)@|(?:^|\s)password[ \t]+([^\s=:]\S*)\r?$|^[^\s:]+:[\d*]+:[^\s:]+:[^\s:]+:(\S+)"
    );
    let passwords =
        password.captures_iter(text.as_bytes()).filter_map(|one| (1..=3).find_map(|at| group(&one, at)));
    found.extend(passwords.filter(|value| could_be_secret(value)));

    let token = pattern!(
        r"\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|AKIA|AIza)[\w-]{16,}"
    );
    found.extend(
        token
            .captures_iter(text.as_bytes())
            .filter_map(|one| group(&one, 0))
            .filter(|value| has_digit(value)),
    );

    if text.contains("PRIVATE KEY") {
        // Every key of a kind begins with the same line.
        let key_line = pattern!(r"[A-Za-z0-9+/]{60,}");
        found.extend(key_line.captures_iter(text.as_bytes()).skip(1).filter_map(|one| group(&one, 0)));
    }
    // A file such as `master.key` is its value.
    let whole = text.trim();
    let is_named_so = words(file_name).iter().any(|word| is_secret_word(word) || word == "secrets");
    if is_named_so && !whole.trim_end_matches('=').contains([' ', '\n', '=', '{']) && could_be_secret(whole) {
        found.push(whole);
    }
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(str::to_owned).collect()
}

/// Reads `name = value` as `.env` files, INI, JSON, YAML, XML and most languages write it.
fn add_settings<'t>(text: &'t str, found: &mut Vec<&'t str>) {
    let setting = pattern!(concat!(
        r#"([A-Za-z_][\w.-]*)(?:["'\]]*[ \t]*(?:=>|[:=>])|["'],)[ \t]*"#,
        r#"(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'<]+))"#,
    ));
    for one in setting.captures_iter(text.as_bytes()) {
        let (Some(name), Some(written)) = (group(&one, 1), (2..=4).find_map(|at| group(&one, at))) else {
            continue;
        };
        // A connection string has settings of its own.
        let next_setting =
            pattern!(r"[;&,]\w+[=:]").find(written.as_bytes()).map_or(written.len(), |next| next.start());
        if written.contains('=') {
            add_settings(written, found);
        }
        let value = written[..next_setting].trim_end_matches([',', ';', '}']);
        let mut words = words(name);
        if words.iter().any(|word| PUBLIC_WORDS.contains(&word.as_str())) {
            continue;
        }
        while words.pop_if(|word| QUALIFIERS.contains(&word.as_str())).is_some() {}
        let last = words.pop().unwrap_or_default();
        let is_variable = !name.contains(char::is_lowercase);
        let is_code = !is_variable && value.contains([' ', '(']);
        // Caches, tables and maps have keys too, which are words.
        let is_of_a_lock =
            words.iter().any(|word| ["api", "secret", "access", "private"].contains(&word.as_str()));
        let shortest = if is_variable && has_digit(value) { 8 } else { 16 };
        let is_other_key = last == "key" && !is_of_a_lock && value.len() < shortest;
        if is_secret_word(&last) && could_be_secret(value) && !is_code && !is_other_key {
            found.push(value);
        }
        if is_variable || is_secret_word(&last) {
            let runs = value.split(|c: char| !c.is_ascii_alphanumeric());
            found.extend(
                runs.filter(|run| run.len() >= 16 && has_digit(run) && run.contains(char::is_alphabetic)),
            );
        }
    }
}

/// Those of `API_KEY`, `api-key` or `apiKey`, in lower case.
fn words(name: &str) -> Vec<String> {
    let word = pattern!(r"[A-Z]?[a-z]+|[A-Z]+");
    word.find_iter(name.as_bytes())
        .map(|word| String::from_utf8_lossy(word.as_bytes()).to_lowercase())
        .collect()
}

fn is_secret_word(word: &str) -> bool {
    SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

fn could_be_secret(value: &str) -> bool {
    let says_where_it_is = pattern!(
        r"^(?:\$[{(A-Z_]|\.{1,2}/|/[a-z]+/|/Users/|~/|<|\{\{|%\w+%)|://|^[\w./-]+\.(?:pem|key|json|p12)$|^[\d.]+\.[\d:]+$|^localhost:"
    );
    if says_where_it_is.is_match(value.as_bytes()) {
        return false;
    }
    if has_digit(value) && value.contains(char::is_alphabetic) {
        return value.len() >= 6;
    }
    let value = value.to_lowercase();
    value.len() >= 8
        && !USUAL_VALUES.contains(&value.as_str())
        && !PLACEHOLDERS.iter().any(|word| value.contains(word))
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_found_however_it_is_written() {
        for (name, text, wanted) in [
            (".env", "export API_KEY=abc123xyz # ours\r\n", "abc123xyz"),
            (".env", "DB_PASSWORD=\"correct horse battery\"", "correct horse battery"),
            (".env", "SECRET_KEY_BASE='topsecret'", "topsecret"),
            (".env", "DATABASE_URL=postgres://shop:hunter2@localhost:5432/shop", "hunter2"),
            (".env", "WEBHOOK=https://hooks.test/T1/9f8e7d6c5b4a3f2e1d", "9f8e7d6c5b4a3f2e1d"),
            (".env", "AWS_SECRET=/Jalr8UtnFE/K7MDENG", "/Jalr8UtnFE/K7MDENG"),
            (".env", "SMTP_PASS=abc;def,9xk", "abc;def,9xk"),
            ("conf.local", "[db]\npassword = s3cret!\n", "s3cret!"),
            ("a.json", r#"{"db": {"clientSecret": "p4ss-w0rd"}}"#, "p4ss-w0rd"),
            ("a.json", r#"{"Main": "Server=db;Password=p4ssw0rd;"}"#, "p4ssw0rd"),
            ("a.json", r#"{"openai": "sk-abc-1234-defg-5678"}"#, "sk-abc-1234-defg-5678"),
            ("a.yml", "smtp:\n  api_key: lettersonly\n", "lettersonly"),
            ("a.xml", "<password>p4ssw0rd</password>", "p4ssw0rd"),
            ("a.php", "define('DB_PASSWORD', 'p4ssw0rd');", "p4ssw0rd"),
            (".npmrc", "//host/:_authToken=npm_abc123", "npm_abc123"),
            (".netrc", "machine a login me password p4ssw0rd\n", "p4ssw0rd"),
            (".pgpass", "db:5432:*:me:p4ssw0rd\n", "p4ssw0rd"),
            ("master.key", "0a1b2c3d4e5f\n", "0a1b2c3d4e5f"),
        ] {
            assert_eq!(credentials_in(name, text), [wanted], "{text}");
        }
    }

    #[test]
    fn other_settings_are_none() {
        for text in [
            "PORT=54321\nHOST=localhost\nDEBUG=true\nDB=/srv/shop/dev.db\nMODEL=claude-3-5-sonnet-20241022",
            "DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop\nDB_PASSWORD=password",
            "AUTH_URL=http://localhost:3000\nAUTH=127.0.0.1:8080\nTOKEN_TTL=86400000\nPASSWORD_HASHER=argon2id",
            "API_KEY=your-key-here\nTOKEN=${OTHER_TOKEN}\nSECRET=\nTLS_KEY=certs/dev2.pem",
            "CACHE_KEY=products\n{\"key\": \"user_1\"}\nSSH_KEY=/home/me/id_2024",
            "GIT_SHA=0123456789abcdef0123456789abcdef01234567",
            "token = read_token(request2)\nprimaryKey: 'customer_id'\n\"password\": \"Enter your password\"",
        ] {
            assert_eq!(credentials_in(".env", text), [""; 0], "{text}");
        }
    }
}
