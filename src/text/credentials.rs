//! Finding the values in a settings file that would let someone in. A port or `localhost` is none.

use memchr::memmem;

use super::group;
use super::pattern;

const SECRET_WORDS: [&str; 9] =
    ["key", "pass", "pw", "pwd", "pat", "auth", "credential", "credentials", "salt"];
const SECRET_ENDINGS: [&str; 6] = ["token", "secret", "password", "passwd", "passphrase", "apikey"];
/// As in `API_KEY_PROD` and `SECRET_KEY_BASE`.
const QUALIFIERS: [&str; 9] = ["prod", "production", "live", "dev", "test", "staging", "base", "old", "new"];
/// Such a value is known to all, even if it is called a key.
const PUBLIC_WORDS: [&str; 2] = ["public", "publishable"];
/// Such a value may look random, or be about a secret as `PASSWORD_HASHER` is, and lets nobody in.
const HARMLESS_WORDS: [&str; 17] = [
    "sha",
    "hash",
    "commit",
    "revision",
    "digest",
    "checksum",
    "version",
    "bucket",
    "address",
    "hasher",
    "algorithm",
    "encoding",
    "name",
    "type",
    "ttl",
    "expiry",
    "prefix",
];
/// Caches, tables and maps have keys too, and those are not called so.
const KINDS_OF_SECRET_KEY: [&str; 4] = ["api", "secret", "access", "private"];
/// From this length on, a value is not there by chance.
const LONG: usize = 16;
const USUAL_VALUES: [&str; 8] =
    ["password", "postgres", "localhost", "required", "optional", "disabled", "undefined", "development"];
const PLACEHOLDERS: [&str; 6] = ["your", "change", "replace", "placeholder", "example", "xxx"];

/// The keys and tokens that are known by how they begin, in any text.
pub fn tokens_in(text: &str) -> impl Iterator<Item = &str> {
    let token = pattern!(
        r"\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abpr]-|AKIA|AIza)[\w-]{16,}"
    );
    token.captures_iter(text.as_bytes()).filter_map(|one| group(&one, 0)).filter(|value| has_digit(value))
}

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

    found.extend(tokens_in(text));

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
    found.retain(|value| value.len() >= LONG || !is_also_a_name(value, text));
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(str::to_owned).collect()
}

/// Where `text` has the credential. A short one may be the start of another word, as `test123` is of `test1234`.
pub fn find_credential(text: &[u8], value: &str) -> Option<usize> {
    let ends_there = |start: &usize| !text.get(start + value.len()).is_some_and(u8::is_ascii_alphanumeric);
    memmem::find_iter(text, value).find(|start| value.len() >= LONG || ends_there(start))
}

/// A password that is the user's or the database's name is a stand-in, and a word that the code has too.
fn is_also_a_name(value: &str, text: &str) -> bool {
    let name = pattern!(
        r#"(?i)://([^\s/:@]+):|(?:user|name|db|database)["']?[ \t]*[:=][ \t]*["']?([\w-]+)["',]*\s"#
    );
    name.captures_iter(text.as_bytes()).any(|one| (1..=2).any(|at| group(&one, at) == Some(value)))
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
        while words.pop_if(|word| QUALIFIERS.contains(&word.as_str())).is_some() {}
        let last = words.last().map_or("", String::as_str);
        let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        let is_harmless = has_any(&HARMLESS_WORDS) && !is_secret_word(last) && !value.contains("://");
        if has_any(&PUBLIC_WORDS) || is_harmless {
            continue;
        }
        let is_variable = !name.contains(char::is_lowercase);
        let is_code = !is_variable && value.contains([' ', '(']);
        let is_named_as_secret = if is_secret_word(last) {
            let shortest = if is_variable && has_digit(value) { 8 } else { LONG };
            last != "key" || has_any(&KINDS_OF_SECRET_KEY) || value.len() >= shortest
        } else {
            // `PASSWORD_ADMIN` is one and `PASSWORD_POLICY` is none, which only the value tells.
            let hints_at_secret = |word: &String| match word.as_str() {
                "auth" => false,
                "key" => has_any(&KINDS_OF_SECRET_KEY),
                word => is_secret_word(word),
            };
            words.iter().any(hints_at_secret) && value.len() >= 8 && has_digit(value) && has_letter(value)
        };
        if is_named_as_secret && could_be_secret(value) && !is_code {
            found.push(value);
        }
        if is_variable || is_secret_word(last) {
            let runs = value.split(|c: char| !c.is_ascii_alphanumeric());
            found.extend(runs.filter(|run| run.len() >= LONG && has_digit(run) && has_letter(run)));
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
    if has_digit(value) && has_letter(value) {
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

fn has_letter(text: &str) -> bool {
    text.contains(char::is_alphabetic)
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
            (".env", "HOOK_ADDRESS=https://hooks.test/9f8e7d6c5b4a3f2e1d", "9f8e7d6c5b4a3f2e1d"),
            (".env", "AWS_SECRET=/Jalr8UtnFE/K7MDENG", "/Jalr8UtnFE/K7MDENG"),
            (".env", "SMTP_PASS=abc;def,9xk", "abc;def,9xk"),
            (".env", "DB_PASSWORD_READONLY=Tr0ub4dor-x9", "Tr0ub4dor-x9"),
            (".env", "JWT_SECRET_V2=Tr0ub4dor-x9", "Tr0ub4dor-x9"),
            (".env", "TOKEN_GITHUB=hunter22", "hunter22"),
            (".env", "API_KEY_HEROKU=3f2b8c1e-9a4d-4e7b-8c21", "3f2b8c1e-9a4d-4e7b-8c21"),
            (".env", "DB_PW=hunter2", "hunter2"),
            (".env", "HASH_SECRET=hunter2", "hunter2"),
            (".env", "SMTP_USER=3f2b8c1e-9a4d-4e7b\nSMTP_PASS=3f2b8c1e-9a4d-4e7b\n", "3f2b8c1e-9a4d-4e7b"),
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
    fn a_short_credential_is_not_found_as_the_start_of_a_longer_word() {
        for (text, value, wanted) in [
            ("login(test1234)", "test123", None),
            ("test1234 test123", "test123", Some(9)),
            ("mysql -ptest123 shop", "test123", Some(8)),
            ("9f8e7d6c5b4a3f2e1dPORT", "9f8e7d6c5b4a3f2e1d", Some(0)),
        ] {
            assert_eq!(find_credential(text.as_bytes(), value), wanted, "{text}");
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
            "PASSWORD_POLICY=moderate\nSECRET_NAME=prod-db-2024\nAUTH0_DOMAIN=dev-a1.auth0.test\nKEY_SPACE=shop_2024",
            "S3_BUCKET=shopassets2024prod\nCONTRACT_ADDRESS=0x5FbDB2315678afecb367f032d93F642f64180aa3",
            "DATABASE_URL=postgres://inventory:inventory@localhost/inventory",
            "POSTGRES_USER=inventory\nPOSTGRES_PASSWORD=inventory\n",
            "GIT_SHA=0123456789abcdef0123456789abcdef01234567",
            "token = read_token(request2)\nprimaryKey: 'customer_id'\n\"password\": \"Enter your password\"",
        ] {
            assert_eq!(credentials_in(".env", text), [""; 0], "{text}");
        }
    }
}
