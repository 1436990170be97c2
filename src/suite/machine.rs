//! What one term of a condition, such as `sys.platform == "win32"`, comes to on this machine.

use std::ops::Not;

use super::tokens::words;
use crate::text::{group, pattern};

/// Whether a condition holds here, as far as reading can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Yes,
    No,
    /// That depends on what is installed.
    ByToolchain,
    /// That depends on something else, such as a variable or the product.
    Unknown,
}

impl Holds {
    pub(super) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::No, _) | (_, Self::No) => Self::No,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::ByToolchain, _) | (_, Self::ByToolchain) => Self::ByToolchain,
            (Self::Yes, Self::Yes) => Self::Yes,
        }
    }

    pub(super) fn or(self, other: Self) -> Self {
        !(!self).and(!other)
    }
}

impl From<bool> for Holds {
    fn from(is_true: bool) -> Self {
        if is_true { Self::Yes } else { Self::No }
    }
}

impl Not for Holds {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
            undecided => undecided,
        }
    }
}

/// Whether this is it, and what the languages call it.
const PLATFORMS: [(bool, &str); 10] = [
    (cfg!(target_os = "linux"), "linux"),
    (cfg!(target_os = "macos"), "macos mac darwin osx apple"),
    (cfg!(target_os = "freebsd"), "freebsd"),
    (cfg!(windows), "windows win win32 win64 nt mswin mingw"),
    (cfg!(unix), "unix posix"),
    (cfg!(target_arch = "x86_64"), "amd64 x64"),
    (cfg!(target_arch = "aarch64"), "aarch64 arm64"),
    (false, "aix android cygwin illumos ios msys netbsd openbsd plan9 redox solaris sunos"),
    (false, "i386 i686 ia32 ppc64 s390x emscripten wasi wasm wasm32"),
    (false, "graalpy jython pypy miri"),
];

/// Of those that a project is likely to be built with, the oldest version and one that is years away.
const PYTHON: [Version; 2] = [(3, 9), (3, 19)];
const NODE: [Version; 2] = [(18, 0), (40, 0)];
const GO: [Version; 2] = [(1, 19), (1, 45)];

type Version = (u32, u32);

pub(super) fn holds(term: &str) -> Holds {
    let reads_variable = pattern!(r"(?i)\b(?:environ|getenv|LookupEnv|env)\b");
    let looks_for_something =
        pattern!(r"\b(?:which|LookPath|find_spec|feature *=)|hasattr\((?:os|sys|signal|socket|ssl|time),");
    if reads_variable.is_match(term.as_bytes()) && !term.contains("target_env") {
        return Holds::Unknown;
    }
    if looks_for_something.is_match(term.as_bytes()) {
        return Holds::ByToolchain;
    }
    if term == "testing.Short()" {
        return Holds::No;
    }
    let names = names_in(term);
    if let Some(is_here) = names_this_platform(&names) {
        let is_denied = term.contains("!=") || names.iter().any(|name| name == "not" || name == "non");
        return Holds::from(is_here != is_denied);
    }
    if let Some(holds) = compare_version(term) {
        return holds;
    }
    let of_toolchain = pattern!(concat!(
        r"^(?:versions?|platform|arch|target|goos|goarch|py\d*|c?python\d*|node\d+|jre|jdk|bun|deno|browser",
        r"|nightly|cgo|gil|panic|gete?uid|ipv6|docker|cuda|gpu|has|have|installed|available|missing",
        r"|(?:un)?support(?:s|ed)?)$",
    ));
    if names.iter().any(|name| of_toolchain.is_match(name.as_bytes())) {
        return Holds::ByToolchain;
    }
    Holds::Unknown
}

/// Its words in lower case, both whole and in their parts: `isWin32` is also `is` and `win32`.
fn names_in(term: &str) -> Vec<String> {
    let term = term.replace("x86_64", "amd64");
    let parts = pattern!(r"[A-Z]?[a-z][a-z\d]*|[A-Z][A-Z\d]*").find_iter(term.as_bytes());
    let parts = parts.map(|part| &term[part.range()]);
    words(&term).chain(parts).map(str::to_lowercase).collect()
}

/// `None` if they name no platform at all.
fn names_this_platform(names: &[String]) -> Option<bool> {
    let mut found = None;
    for (is_here, aliases) in PLATFORMS {
        if aliases.split(' ').any(|alias| names.iter().any(|name| name == alias)) {
            if is_here {
                return Some(true);
            }
            found = Some(false);
        }
    }
    found
}

/// A comparison that comes out the same for every likely version is only dressed up as one.
fn compare_version(term: &str) -> Option<Holds> {
    let number = |found: &regex::bytes::Captures, index| group(found, index)?.parse::<u32>().ok();
    if let Some(tag) = pattern!(r"^go(\d+)\.(\d+)$").captures(term.as_bytes()) {
        let wanted = (number(&tag, 1)?, number(&tag, 2)?);
        return Some(for_all(GO, wanted, |version| version >= wanted));
    }
    let comparison = pattern!(concat!(
        r"(?:(sys\.version_info(?:\[0?:\d\]|\[0\]|\.major)?)|process\.versions?\b[^<>=!]*)",
        r" *([<>=!]=?)=? *(\()?(\d+)(?:, *(\d+))?",
    ));
    let found = comparison.captures(term.as_bytes())?;
    let likely = if found.get(1).is_some() { PYTHON } else { NODE };
    let operator = group(&found, 2)?;
    let is_major_only = found.get(3).is_none();
    let wanted = (number(&found, 4)?, number(&found, 5).unwrap_or(0));
    Some(for_all(likely, wanted, |(major, minor)| {
        let version = if is_major_only { (major, 0) } else { (major, minor) };
        match operator {
            "<" => version < wanted,
            "<=" => version <= wanted,
            ">" => version > wanted,
            ">=" => version >= wanted,
            "!=" => version != wanted,
            _ => version == wanted,
        }
    }))
}

fn for_all([oldest, newest]: [Version; 2], wanted: Version, holds_for: impl Fn(Version) -> bool) -> Holds {
    match [oldest, wanted.clamp(oldest, newest), newest].map(holds_for) {
        [true, true, true] => Holds::Yes,
        [false, false, false] => Holds::No,
        _ => Holds::ByToolchain,
    }
}
