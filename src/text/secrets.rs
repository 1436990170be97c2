//! Masking the values of secret-looking variables.

use super::pattern;

const MASK: &str = "[masked]";
/// Shorter values ("1", "true") would mask ordinary words.
const SHORTEST: usize = 6;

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
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self(values)
    }

    /// Hides our own secrets, `SOME_TOKEN=value` and passwords in URLs.
    pub fn mask(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for value in &self.0 {
            if text.contains(value) {
                text = text.replace(value, MASK);
            }
        }
        if !text.contains(['=', '@']) {
            return text;
        }
        let assigned = pattern!(
            r#"((?:_KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD)=["']?)[^\s"'=]{6,}=*|(://[^\s/:@]*:)[^\s/@]+(@)"#
        );
        let masked = assigned.replace_all(text.as_bytes(), format!("${{1}}${{2}}{MASK}$3").as_bytes());
        String::from_utf8_lossy(&masked).into_owned()
    }
}

fn looks_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let is_place = ["_FILE", "_PATH", "_DIR", "_SOCK"].iter().any(|end| name.ends_with(end));
    let parts = ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "APIKEY"];
    let words = ["KEY", "PASS", "PAT", "AUTH", "AUTHORIZATION", "COOKIE", "DSN"];
    !is_place
        && (parts.iter().any(|part| name.contains(part)) || name.split('_').any(|word| words.contains(&word)))
}

#[cfg(test)]
mod tests {
    use super::*;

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
