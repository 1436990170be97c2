//! Git settings that turn pushes away, however the command is spelled. Fetching stays as it is.
//! The exception is before git 2.46, for an HTTP remote whose `pushurl` is its `url`.

use std::path::Path;

use super::remotes::Remotes;

/// The transport that pushes are sent to. Git names it when it refuses them.
pub const NO_PUSH: &str = "no-push-under-ralph-gate";
const NETWORK_PREFIXES: [&str; 5] = ["https://", "http://", "ssh://", "git://", "git@"];

/// For any repository, since a clone of the project could push to its remotes too.
pub(super) fn rules_everywhere(remotes: &Remotes) -> String {
    let mut rules = format!("[protocol \"{NO_PUSH}\"]\nallow = never\n[url \"{NO_PUSH}://\"]\n");
    for url in remotes.spellings().iter().filter(|url| !is_relative(url)) {
        rules += &format!("pushInsteadOf = {}\n", quoted(url));
    }
    rules
}

pub(super) fn rules_in_project(remotes: &Remotes) -> String {
    let mut rules = format!("[url \"{NO_PUSH}://\"]\n");
    let spellings = remotes.spellings();
    let relative = spellings.iter().map(String::as_str).filter(|url| is_relative(url));
    for url in relative.chain(NETWORK_PREFIXES) {
        rules += &format!("pushInsteadOf = {}\n", quoted(url));
    }
    // `pushInsteadOf` passes over a `pushurl`. `insteadOf` does not, but it would turn fetches away too.
    for push_url in &remotes.push_urls {
        let is_fetched_from = remotes.urls.iter().any(|url| url.starts_with(push_url));
        let is_the_only_way = !remotes.can_drop_push_urls && push_url.starts_with("http");
        if !is_fetched_from || is_the_only_way {
            rules += &format!("insteadOf = {}\n", quoted(push_url));
        }
    }
    for name in &remotes.names {
        rules += &format!("[remote {}]\n", quoted(name));
        if remotes.can_drop_push_urls {
            rules += "pushurl =\n";
        } else if remotes.with_push_url.contains(name) {
            // No program has this name. HTTP asks for none.
            rules += &format!("receivepack = {NO_PUSH}\n");
        }
        rules += &format!("pushurl = {NO_PUSH}://\n");
    }
    rules
}

/// Has git read `file` in the repository at `git_dir`, in its worktrees and in its submodules.
pub(super) fn include_in(git_dir: &Path, file: &Path) -> String {
    let pattern = format!("gitdir:{}", as_pattern(git_dir));
    let file = quoted(&file.to_string_lossy());
    let include = |pattern: &str| format!("[includeIf {}]\npath = {file}\n", quoted(pattern));
    include(&pattern) + &include(&format!("{pattern}/"))
}

/// The pattern of git's that matches `path` alone.
pub(super) fn as_pattern(path: &Path) -> String {
    let mut pattern = String::new();
    for letter in path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").chars() {
        if matches!(letter, '*' | '?' | '[' | '\\') {
            pattern.push('\\');
        }
        pattern.push(letter);
    }
    pattern
}

/// Whether it is a path that means another place in another repository.
fn is_relative(url: &str) -> bool {
    !url.contains(':') && !url.starts_with(['/', '~'])
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
