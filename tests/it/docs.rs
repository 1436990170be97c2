//! The examples in the docs do what the docs say.

use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;

use crate::support::{Project, fixture};

fn page(name: &str) -> String {
    std::fs::read_to_string(fixture(&format!("../{name}"))).unwrap()
}

/// The README and the pages in `docs/`.
fn manual() -> Vec<String> {
    let names = fixture("../docs").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let pages = names.map(|name| format!("docs/{}", name.display())).filter(|name| name.ends_with(".md"));
    pages.chain(["README.md".into()]).collect()
}

/// Each fenced block of a language, with the text that follows it.
fn blocks<'t>(page: &'t str, language: &str) -> Vec<(&'t str, &'t str)> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split_once("\n```\n").unwrap()).collect()
}

#[test]
fn each_plan_example_reads_as_its_caption_says() {
    let page = page("docs/plan-format.md") + &page("fixtures/plan-examples.md");
    let mut tested = 0;
    for (language, file) in
        [("markdown", "PROMPT.md"), ("json", "prd.json"), ("jsonl", "issues.jsonl"), ("yaml", "tasks.yaml")]
    {
        for (example, after) in blocks(&page, language) {
            let caption = after.trim_start().strip_prefix("Reads as: ").unwrap().lines().next().unwrap();
            let status = Project::bare().file(file, example).config(&format!("plan = '{file}'")).status();
            for (number, what) in
                caption.trim_end_matches('.').split(", ").map(|part| part.split_once(' ').unwrap())
            {
                let got = match what.trim_end_matches('s') {
                    "command" => status["checks"].as_array().unwrap().len().into(),
                    "warning" => status["warnings"].as_array().unwrap().len().into(),
                    "ready" => status["tasks"]
                        .as_array()
                        .unwrap()
                        .iter()
                        .filter(|task| task["ready"] == true)
                        .count()
                        .into(),
                    "iteration" => status["loop"]["max_iterations"].clone(),
                    state => status["counts"][state].clone(),
                };
                assert_eq!(got.to_string(), number, "{what} in {example}");
                tested += 1;
            }
        }
    }
    assert!(tested >= 28);
}

#[test]
fn each_marker_in_the_table_has_its_state() {
    let page = page("docs/plan-format.md");
    for state in ["open", "claimed", "blocked"] {
        let row = page.lines().find(|line| line.starts_with(&format!("| `{state}` |"))).unwrap();
        let markers: Vec<_> = row
            .split('`')
            .filter(|code| code.starts_with('['))
            .map(|marker| format!("- {marker} a\n"))
            .collect();
        assert!(markers.len() > 1);
        assert_eq!(
            Project::bare().plan(&markers.concat()).status()["counts"][state],
            markers.len(),
            "{state}"
        );
    }
}

#[test]
fn each_config_example_is_accepted() {
    let pages: String = manual().iter().map(|name| page(name)).collect();
    assert!(blocks(&pages, "toml").len() >= 3);
    for (example, _) in blocks(&pages, "toml") {
        let project = Project::bare().plan("- [ ] a").file("docs/roadmap.md", "# Milestone 2\n- [ ] a");
        project.config(example).run("status").success();
    }
}

#[test]
fn the_readme_shows_what_the_hook_prints() {
    let readme = page("README.md");
    let shown: Value = serde_json::from_str(blocks(&readme, "json")[0].0).unwrap();
    assert_eq!(shown, Project::example("unfinished").hook("", "{}").json);
}

/// Where each link and picture of a page leads.
fn links(page: &str) -> Vec<String> {
    Parser::new_ext(page, Options::ENABLE_TABLES)
        .filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.into()),
            _ => None,
        })
        .collect()
}

/// The anchor that GitHub gives each heading of a page.
fn anchors(page: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut text = String::new();
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::End(TagEnd::Heading(_)) => {
                text.retain(|sign| sign.is_alphanumeric() || " -_".contains(sign));
                anchors.push(text.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_link_leads_somewhere() {
    let others = ["CHANGELOG.md", "ARCHITECTURE.md", "CONTRIBUTING.md"].map(String::from);
    let mut broken = Vec::new();
    for name in manual().into_iter().chain(others) {
        for link in links(&page(&name)).iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => name.clone(),
                file => Path::new(&name).with_file_name(file).display().to_string(),
            };
            let exists = fixture(&format!("../{target}")).exists();
            if !exists || !(anchor.is_empty() || anchors(&page(&target)).contains(&anchor.to_owned())) {
                broken.push(format!("{name}: {link}"));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_help_leads_with_what_most_people_need() {
    let project = Project::bare();
    let help = |command: &str| project.sh(command).replace("ralph-gate.exe", "ralph-gate");
    insta::assert_snapshot!("help", help("ralph-gate --help"));
    insta::assert_snapshot!("help_of_run", help("ralph-gate run --help"));
}

#[test]
fn the_plugin_has_the_crates_version() {
    let manifest: Value = serde_json::from_str(&page("plugin/.claude-plugin/plugin.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}
