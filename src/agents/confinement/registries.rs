//! The hosts that packages are installed from: the usual ones, and those that the person has set.

use std::path::PathBuf;

use crate::project::Root;
use crate::sys::files::{self, MIB};
use crate::text::{group, pattern};

const USUAL: &str = "registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com nodejs.org jsr.io npm.jsr.io \
    pypi.org files.pythonhosted.org crates.io index.crates.io static.crates.io proxy.golang.org sum.golang.org \
    rubygems.org index.rubygems.org repo.maven.apache.org repo1.maven.org plugins.gradle.org \
    plugins-artifacts.gradle.org services.gradle.org api.nuget.org repo.packagist.org";
const FILES_IN_HOME: [&str; 8] = [
    ".npmrc",
    ".yarnrc.yml",
    ".config/pip/pip.conf",
    ".pip/pip.conf",
    ".config/uv/uv.toml",
    ".cargo/config.toml",
    ".config/go/env",
    "Library/Application Support/go/env",
];
const FILES_IN_PROJECT: [&str; 5] =
    [".npmrc", ".yarnrc.yml", "uv.toml", "requirements.txt", ".cargo/config.toml"];
const FILE_VARIABLES: [&str; 4] =
    ["NPM_CONFIG_USERCONFIG", "npm_config_userconfig", "PIP_CONFIG_FILE", "UV_CONFIG_FILE"];

pub(super) fn hosts(root: &Root) -> Vec<String> {
    let mut hosts: Vec<_> = USUAL.split_whitespace().map(str::to_owned).collect();
    for (name, value) in std::env::vars_os() {
        if names_a_registry(&name.to_string_lossy()) {
            hosts.extend(hosts_in(&value.to_string_lossy()));
        }
    }
    for bytes in settings_files(root).iter().filter_map(|file| files::try_read(file, MIB)) {
        hosts.extend(hosts_in_settings(&String::from_utf8_lossy(&bytes)));
    }
    hosts.sort();
    hosts.dedup();
    hosts
}

fn settings_files(root: &Root) -> Vec<PathBuf> {
    let mut paths: Vec<_> = FILE_VARIABLES.iter().filter_map(std::env::var_os).map(PathBuf::from).collect();
    paths.extend(["/etc/pip.conf", "/etc/uv/uv.toml"].map(PathBuf::from));
    paths.extend(std::env::var_os("CARGO_HOME").map(|folder| PathBuf::from(folder).join("config.toml")));
    if let Some(home) = std::env::home_dir() {
        paths.extend(FILES_IN_HOME.map(|name| home.join(name)));
    }
    for folder in [&root.path, root.top().unwrap_or(&root.path)] {
        paths.extend(FILES_IN_PROJECT.map(|name| folder.join(name)));
    }
    paths
}

fn names_a_registry(variable: &str) -> bool {
    let names = pattern!(concat!(
        r"(?i)^(?:npm|pnpm|yarn|bun|corepack|pip|uv|cargo)_.*(?:registry|index|find_links)",
        r"|^GO(?:PROXY|SUMDB)$",
    ));
    names.is_match(variable.as_bytes())
}

fn hosts_in_settings(text: &str) -> Vec<String> {
    // A line that is only a URL goes on with a list in pip.conf.
    let sets_one =
        pattern!(r"(?i)^[^#;]*(?:registry|index|url|find-links|GOPROXY)[^/]*https?://|^\s+https?://");
    text.lines().filter(|line| sets_one.is_match(line.as_bytes())).flat_map(hosts_in).collect()
}

fn hosts_in(text: &str) -> Vec<String> {
    let urls = pattern!(r"https?://(?:[^/@\s]*@)?([A-Za-z0-9][A-Za-z0-9.-]*)").captures_iter(text.as_bytes());
    urls.filter_map(|url| group(&url, 1)).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_give_the_hosts_of_their_registries_and_no_others() {
        for (case, text, expected) in [
            ("npm", "@acme:registry=https://NPM.acme.test/a/", "npm.acme.test"),
            ("a login and a port", "index-url = https://me:pw@pip.test:8443/simple", "pip.test"),
            ("a list of pip's", "extra-index-url =\n  https://a.test\n  https://b.test", "a.test b.test"),
            ("cargo", "index = \"sparse+https://crates.test/\"", "crates.test"),
            ("go", "GOPROXY=https://a.test,https://b.test|direct", "a.test b.test"),
            ("a comment", "# registry=https://old.test", ""),
            ("a dependency", "lib @ git+https://forge.test/lib", ""),
        ] {
            assert_eq!(hosts_in_settings(text).join(" "), expected, "{case}");
        }
    }
}
