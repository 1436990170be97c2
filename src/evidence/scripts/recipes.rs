//! The commands that `make` or `just` would run.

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
    let mut next = 0;
    while let Some(&target) = wanted.get(next) {
        next += 1;
        for rule in rules.iter().filter(|rule| rule.targets.contains(&target)) {
            for &needed in &rule.needs {
                if !wanted.contains(&needed) {
                    wanted.push(needed);
                }
            }
            commands.extend(rule.lines.iter().map(|line| line.replace("$(MAKE)", "make")));
        }
    }
    commands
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
