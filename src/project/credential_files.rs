//! Telling a file that holds a credential, by its name and its start.

use std::io::Read;
use std::path::Path;

use crate::suite::is_source;
use crate::sys::files;
use crate::text::{credentials_in, pattern};

const CREDENTIAL_NAMES: [&str; 15] = [
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    ".netrc",
    ".pgpass",
    ".pypirc",
    ".git-credentials",
    ".htpasswd",
    ".s3cfg",
    ".boto",
    ".dockercfg",
    ".vault-token",
    ".envrc",
    ".secrets",
];
const CREDENTIAL_ENDINGS: [&str; 11] =
    [".env", ".key", ".p8", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", ".ovpn", "kubeconfig"];
const EXAMPLE_WORDS: [&str; 7] = ["example", "examples", "sample", "template", "tmpl", "dist", "defaults"];

pub fn is_credential(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named_as_settings =
        pattern!(r"^\.env(?:$|[._-])|^\.dev\.vars|\.tfstate(?:$|\.)").is_match(name.as_bytes());
    // `.env.d.ts` only declares the names.
    let is_code = is_source(&name) && !name.ends_with(".sh");
    let is_named_so = (is_named_as_settings && !is_code)
        || CREDENTIAL_NAMES.contains(&name.as_str())
        || CREDENTIAL_ENDINGS.iter().any(|ending| name.ends_with(ending));
    if is_named_so {
        return !is_example(&name);
    }
    let start = start_of(file);
    let of_credentials = pattern!(
        r"(?:^|[._-])(?:credentials|secrets|client_secret.*|service[_-]?account.*key)\.(?:json|ya?ml|toml|ini)$"
    );
    // A Helm chart has a template of that name.
    if of_credentials.is_match(name.as_bytes()) && !is_example(&name) && !start.contains("{{") {
        return true;
    }
    // These are as often harmless.
    let of_anything = pattern!(r"^(?:auth|tokens?|local\.settings|service[_-]?account)\.json$|\.tfvars$");
    if (is_named_as_settings || of_anything.is_match(name.as_bytes()))
        && !is_example(&name)
        && !credentials_in(&name, &start).is_empty()
    {
        return true;
    }
    if name == ".npmrc" || name == "credentials" {
        return pattern!(r"(?i)(?:_auth\w*|_password|secret\w*|token) *= *[^$\s]").is_match(start.as_bytes());
    }
    let has_key = start.contains("-----BEGIN ") && start.contains("PRIVATE KEY");
    if name.ends_with(".pem") {
        return has_key || !(start.contains("CERTIFICATE") || start.contains("PUBLIC KEY"));
    }
    // Source code may well speak of keys.
    let is_key_file = start.trim_start_matches(['\u{feff}', '\r', '\n', ' ']).starts_with("-----BEGIN ");
    let is_plain = file.extension().is_none() || name.ends_with(".txt");
    let has_key_line = start.lines().any(|line| line.starts_with("-----BEGIN "));
    has_key && (is_key_file || (is_plain && has_key_line) || start.contains("\"private_key\": \"-----BEGIN "))
}

/// As in `.envs/.production/.django`.
pub fn is_in_env_folder(path: &Path) -> bool {
    let path = path.to_string_lossy().to_lowercase();
    path.split('/').any(|part| matches!(part, ".env" | ".envs" | ".env.d")) && !is_example(&path)
}

fn is_example(name: &str) -> bool {
    !name.ends_with(".local") && name.split(['.', '-', '_']).any(|word| EXAMPLE_WORDS.contains(&word))
}

fn start_of(file: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = files::open(file).and_then(|(file, _)| file.take(16 << 10).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
