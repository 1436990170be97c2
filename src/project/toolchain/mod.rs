//! The test command that a project most likely has, and whether a command can start there.

mod node;
mod program;
mod python;

use super::root::Root;
use crate::sys::files::{self, MIB};
use crate::text::file_name;

pub use program::{Lack, MissingProgram, missing_program};

/// Each gives the ways to test one kind of project, the best first, and none for any other kind.
/// The last two go by signs that a project of another kind may have too.
const KINDS: [fn(&Root) -> Vec<String>; 13] = [
    rust,
    node::with_test_script,
    python::with_settings,
    go,
    gradle,
    maven,
    make,
    ruby,
    php,
    dotnet,
    cmake,
    python::with_only_tests,
    node::without_test_script,
];

/// The best of the commands that can start here, or else the best of all.
pub fn usual_check(root: &Root) -> Option<String> {
    let commands = KINDS.iter().map(|kind| kind(root)).find(|commands| !commands.is_empty())?;
    first_that_starts(root, &commands).or(commands.first()).cloned()
}

fn first_that_starts<'c>(root: &Root, commands: &'c [String]) -> Option<&'c String> {
    commands.iter().find(|command| missing_program(root, command).is_none())
}

/// What to write in place of a program that is missing, if the project has it under another name.
fn replacement_for(root: &Root, program: &str) -> Option<String> {
    let name = file_name(program);
    let mut others = python::ways_to_start(root, name);
    others.extend(
        ["node_modules/.bin", "vendor/bin"].iter().filter_map(|bin| nearest(root, &format!("{bin}/{name}"))),
    );
    match name {
        "python" => others.push("python3".into()),
        "mvn" | "gradle" => others.push(format!("./{name}w")),
        _ => {}
    }
    first_that_starts(root, &others).cloned()
}

fn rust(root: &Root) -> Vec<String> {
    if has(root, "Cargo.toml") { owned(&["cargo test"]) } else { Vec::new() }
}

fn go(root: &Root) -> Vec<String> {
    if has(root, "go.mod") { owned(&["go test ./..."]) } else { Vec::new() }
}

fn gradle(root: &Root) -> Vec<String> {
    if has(root, "gradlew") {
        owned(&["./gradlew test", "gradle test"])
    } else if has(root, "build.gradle") || has(root, "build.gradle.kts") {
        owned(&["gradle test"])
    } else {
        Vec::new()
    }
}

fn maven(root: &Root) -> Vec<String> {
    if !has(root, "pom.xml") {
        Vec::new()
    } else if has(root, "mvnw") {
        owned(&["./mvnw -q test", "mvn -q test"])
    } else {
        owned(&["mvn -q test"])
    }
}

fn make(root: &Root) -> Vec<String> {
    let makefile = text_of(root, "Makefile");
    for target in ["test", "check"] {
        if makefile.lines().any(|line| line.split(':').next() == Some(target)) {
            return vec![format!("make {target}")];
        }
    }
    Vec::new()
}

fn ruby(root: &Root) -> Vec<String> {
    let has_gemfile = has(root, "Gemfile");
    let is_ruby = has_gemfile || has(root, "Rakefile");
    let has_file =
        |folder: &str, ending: &str| names_in(root, folder).iter().any(|name| name.ends_with(ending));
    let command = if has(root, ".rspec") || (is_ruby && has(root, "spec")) || has_file("spec", "_spec.rb") {
        "rspec"
    } else if has(root, "bin/rails") {
        return owned(&["bin/rails test"]);
    } else if has(root, "Rakefile") && (has(root, "test") || text_of(root, "Rakefile").contains("TestTask")) {
        "rake test"
    } else if has_file("test", ".rb") {
        r#"ruby -Ilib -Itest -e 'Dir["./test/**/{*_test,test_*}.rb"].each { |file| require file }'"#
    } else {
        return Vec::new();
    };
    if has_gemfile { vec![format!("bundle exec {command}"), command.into()] } else { owned(&[command]) }
}

fn php(root: &Root) -> Vec<String> {
    let composer = text_of(root, "composer.json");
    let has_settings =
        ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"].iter().any(|name| has(root, name));
    if composer.contains("\"pestphp/pest\"") {
        owned(&["vendor/bin/pest"])
    } else if has_settings {
        owned(&["vendor/bin/phpunit", "phpunit"])
    } else if composer.contains("\"phpunit/phpunit\"") {
        owned(&["vendor/bin/phpunit tests", "phpunit tests"])
    } else {
        Vec::new()
    }
}

fn dotnet(root: &Root) -> Vec<String> {
    let mut files = names_in(root, "");
    files.retain(|name| {
        [".sln", ".slnx", ".csproj", ".fsproj", ".vbproj"].iter().any(|ending| name.ends_with(ending))
    });
    // Among several, `dotnet` will not choose.
    files.sort_by_key(|name| !name.contains(".sln"));
    match &files[..] {
        [] => Vec::new(),
        [_] => owned(&["dotnet test"]),
        [first, ..] => vec![format!("dotnet test {}", crate::text::quoted(first))],
    }
}

fn cmake(root: &Root) -> Vec<String> {
    let lists = text_of(root, "CMakeLists.txt").to_lowercase();
    if !["enable_testing", "ctest", "add_test"].iter().any(|sign| lists.contains(sign)) {
        return Vec::new();
    }
    owned(&["cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure"])
}

fn owned(commands: &[&str]) -> Vec<String> {
    commands.iter().map(|command| command.to_string()).collect()
}

/// The path from the root to `name`. A package in a workspace has its lockfile and its tools further up.
fn nearest(root: &Root, name: &str) -> Option<String> {
    let top = root.top().unwrap_or(&root.path);
    let mut folders = root.path.ancestors().take_while(|folder| folder.starts_with(top));
    let steps_up = folders.position(|folder| folder.join(name).exists())?;
    Some("../".repeat(steps_up) + name)
}

fn has(root: &Root, name: &str) -> bool {
    root.path.join(name).exists()
}

/// Sorted.
fn names_in(root: &Root, folder: &str) -> Vec<String> {
    let paths = files::paths_in(&root.path.join(folder));
    let mut names: Vec<_> =
        paths.iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
    names.sort_unstable();
    names
}

/// A file that is missing or cannot be read counts as empty.
fn text_of(root: &Root, name: &str) -> String {
    String::from_utf8_lossy(&files::try_read(&root.path.join(name), MIB).unwrap_or_default()).into_owned()
}
