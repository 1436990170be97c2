//! The commands that `make` or `just` would run.

const MOST_TARGETS: usize = 500;

/// Those of the targets among `arguments`, or else of the first, and of all that they need.
pub(super) fn commands_of(file: &str, arguments: &[&str]) -> Vec<String> {
    let rules = rules_in(file);
    let mut wanted: Vec<&str> = arguments
        .iter()
        .copied()
        .filter(|word| rules.iter().any(|rule| rule.targets.contains(word)))
        .collect();
    if wanted.is_empty() {
        wanted.extend(rules.iter().flat_map(|rule| &rule.targets).find(|target| !target.starts_with('.')));
    }
    let mut commands = Vec::new();
    let mut made = Vec::new();
    for target in wanted {
        make(target, &rules, &mut made, &mut commands);
    }
    commands
}

fn make<'a>(target: &'a str, rules: &[Rule<'a>], made: &mut Vec<&'a str>, commands: &mut Vec<String>) {
    if made.contains(&target) || made.len() == MOST_TARGETS {
        return;
    }
    made.push(target);
    for rule in rules.iter().filter(|rule| rule.targets.contains(&target)) {
        for needed in &rule.needs {
            make(needed, rules, made, commands);
        }
        commands.extend(rule.lines.iter().map(|line| line.replace("$(MAKE)", "make")));
    }
}

/// The files that it takes in, less those that a compiler writes and those that hold settings.
pub(super) fn includes_of(file: &str) -> Vec<String> {
    let lists =
        file.lines().filter_map(|line| line.strip_prefix("include ").or(line.strip_prefix("import ")));
    let names = lists.flat_map(str::split_whitespace).map(|name| name.trim_matches(['\'', '"']));
    names.filter(|name| !name.contains(['$', '*']) && !name.contains(".env")).map(str::to_owned).collect()
}

struct Rule<'a> {
    targets: Vec<&'a str>,
    needs: Vec<&'a str>,
    lines: Vec<&'a str>,
}

fn rules_in(file: &str) -> Vec<Rule<'_>> {
    let mut rules: Vec<Rule> = Vec::new();
    for line in file.lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with([' ', '\t']) {
            if let Some(rule) = rules.last_mut() {
                rule.lines.push(line.trim().trim_start_matches(['@', '-', '+']));
            }
        } else if let Some((targets, needs)) =
            line.split_once(':').filter(|(_, needs)| !needs.starts_with('='))
        {
            let (needs, command) = needs.split_once(';').unwrap_or((needs, ""));
            rules.push(Rule {
                targets: targets.trim_start_matches('@').split_whitespace().collect(),
                needs: needs.split_whitespace().collect(),
                lines: vec![command],
            });
        }
    }
    rules
}
