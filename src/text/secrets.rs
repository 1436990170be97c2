//! Masking the values of secret-looking variables.

use super::credentials::tokens_in;
use super::pattern;

const MASK: &str = "[masked]";
/// Shorter values ("1", "true") would mask ordinary words.
const SHORTEST: usize = 6;

/// The values to hide, longest first, since one may contain another.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// The secrets among these environment variables.
    pub fn among(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut values = Vec::new();
        for (name, value) in variables {
            if looks_secret(&name) {
                let lines = value.lines().filter(|line| line.len() >= SHORTEST);
                values.extend(lines.map(str::to_owned));
            }
        }
        Self::default().and(values)
    }

    pub fn and(mut self, values: impl IntoIterator<Item = String>) -> Self {
        self.0.extend(values);
        self.0.sort_by_key(|value| std::cmp::Reverse(value.len()));
        self
    }

    /// For text that may leave the machine. It also hides what has the shape of a key.
    pub fn mask_for_others(&self, text: &str) -> String {
        self.clone().and(tokens_in(text).map(str::to_owned)).mask(text)
    }

    /// Hides the known values, any `SOME_TOKEN=value` and passwords in URLs.
    pub fn mask(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for value in &self.0 {
            text = text.replace(value, MASK);
        }
        // Without these signs the pattern cannot match, and need not be compiled.
        if !text.contains(['=', '@']) {
            return text;
        }
        // In an agent's log the text is a JSON string, in which a quote is `\"`. Where a value ends
        // cannot be told in `A_KEY=…\nB_KEY=…`, so the settings that follow without a space go with it.
        let written_secret = pattern!(concat!(
            r#"(?<name>(?:_KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD)=(?:\\?["'])?)[^\s"'=]{6,}"#,
            r#"(?:=+(?:\\?["'][^\s"',}])?[^\s"'=]*)*"#,
            r"|(?<user>://[^\s/:@]*:)[^\s/@]+(?<at>@)",
        ));
        let replacement = format!("$name$user{MASK}$at");
        let masked = written_secret.replace_all(text.as_bytes(), replacement.as_bytes());
        String::from_utf8_lossy(&masked).into_owned()
    }
}

fn looks_secret(name: &str) -> bool {
    /// Such a variable says where a secret is, and is not one itself.
    const LOCATION_ENDINGS: [&str; 4] = ["_FILE", "_PATH", "_DIR", "_SOCK"];
    const ANYWHERE: [&str; 6] = ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "APIKEY"];
    /// These are also parts of harmless names: PAT of PATH, AUTH of AUTHOR.
    const WHOLE_WORDS: [&str; 7] = ["KEY", "PASS", "PAT", "AUTH", "AUTHORIZATION", "COOKIE", "DSN"];

    let name = name.to_ascii_uppercase();
    if LOCATION_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    ANYWHERE.iter().any(|part| name.contains(part)) || name.split('_').any(|word| WHOLE_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_hides_no_value_from_the_mask() {
        for text in [r"DB_PASSWORD=ab\nhunter22", r#"API_KEY=\"hunter22\""#] {
            assert!(!Secrets::among([]).mask(text).contains("hunter22"), "{text}");
        }
    }

    #[test]
    fn a_value_does_not_hide_the_next_from_the_mask() {
        for next in [
            r"\nDB_PASSWORD=hunter22",
            r#"\nDB_PASSWORD=\"hunter22\""#,
            "&SECRET=hunter22",
            "=;A_KEY='hunter22'",
        ] {
            let masked = Secrets::among([]).mask(&format!("API_TOKEN=aaaa1111{next} stays"));
            assert!(!masked.contains("unter22") && masked.ends_with(" stays"), "{masked}");
        }
    }

    #[test]
    fn secrets_are_masked_and_other_values_stay() {
        let secrets = Secrets::among(
            [("MY_API_KEY", "sk-12345678"), ("GIT_AUTHOR_NAME", "Example"), ("USE_TOKEN", "1")]
                .map(|(name, value)| (name.into(), value.into())),
        );
        assert_eq!(
            secrets.mask("sk-12345678 Example 1 DB_PASSWORD=hunter22 pg://me:pw@db/x"),
            "[masked] Example 1 DB_PASSWORD=[masked] pg://me:[masked]@db/x"
        );
    }
}
