//! Finding, reading and writing back the plan.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Root;
use super::root::PROMPT;
use crate::plan::{self, Document, Edit, Format, Plan};
use crate::sys::files::{self};

/// Names that people and their tools give to task lists.
const TASK_FILES: [&str; 12] = [
    "fix_plan.md",
    "@fix_plan.md",
    "IMPLEMENTATION_PLAN.md",
    "TODO.md",
    "TODOS.md",
    "tasks.md",
    "task_plan.md",
    "PLAN.md",
    "RALPH_TASK.md",
    "prd.json",
    "feature_list.json",
    "tasks.json",
];
/// Where spec-kit, Kiro and OpenSpec keep a folder with a `tasks.md` for each feature.
const SPEC_FOLDERS: [&str; 3] = ["specs", ".kiro/specs", "openspec/changes"];

/// Which plan to read.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    /// From a flag or the config.
    pub named: Option<&'a str>,
    /// The file that held the tasks when the turn began.
    pub pinned: Option<&'a str>,
    pub section: Option<&'a str>,
}

/// The plan as it is on disk.
#[derive(Clone, Debug)]
pub struct PlanFile {
    /// Its path from the root, whether or not it exists.
    pub name: String,
    /// What the file says, with the checks and goal of a PROMPT.md that points at it.
    pub plan: Plan,
    /// `None` if there is no such file.
    document: Option<Document>,
    /// The name and content of the PROMPT.md that points at it.
    pub pointer: Option<(String, Document)>,
}

impl PlanFile {
    pub fn load(root: &Root, wanted: Wanted) -> Result<Self> {
        if let Some(named) = wanted.named {
            let name = root.relative(&root.path.join(named).components().collect::<std::path::PathBuf>());
            let pointer = root.prompt_name().filter(|prompt| *prompt != name).and_then(|prompt| {
                let document = read(root, &prompt, None).ok().flatten()?;
                (document.plan.tasks.is_empty() && mentions(document.text(), &name))
                    .then_some((prompt, document))
            });
            return Ok(Self::new(read(root, &name, wanted.section)?, name, pointer));
        }
        let name = root.prompt_name().unwrap_or_else(|| PROMPT.to_owned());
        let prompt = read(root, &name, None)?;
        let target = match (wanted.pinned, &prompt) {
            (Some(pinned), _) => Some(pinned.to_owned()).filter(|pinned| !pinned.eq_ignore_ascii_case(&name)),
            (None, Some(prompt)) if prompt.plan.tasks.is_empty() => pointed_at(root, &name, prompt)?,
            (None, _) => None,
        };
        Ok(match target {
            Some(target) => {
                Self::new(read(root, &target, wanted.section)?, target, prompt.map(|prompt| (name, prompt)))
            }
            None if wanted.section.is_some() => Self::new(read(root, &name, wanted.section)?, name, None),
            None => Self::new(prompt, name, None),
        })
    }

    fn new(document: Option<Document>, name: String, pointer: Option<(String, Document)>) -> Self {
        let mut plan = document.as_ref().map(|document| document.plan.clone()).unwrap_or_default();
        if let Some((_, prompt)) = &pointer {
            plan.checks.splice(0..0, prompt.plan.checks.iter().cloned());
            plan.goal.insert_str(0, &prompt.plan.goal);
        }
        Self { name, plan, document, pointer }
    }

    /// See [`Plan::follow`].
    pub fn follow<'a>(&mut self, earlier: impl Iterator<Item = &'a str> + Clone) {
        self.plan.follow(earlier.clone());
        self.document.iter_mut().for_each(|document| document.plan.follow(earlier.clone()));
    }

    pub fn exists(&self) -> bool {
        self.document.is_some()
    }

    /// PROMPT.md if it points elsewhere, then the task file, each with its name.
    pub fn documents(&self) -> impl Iterator<Item = (&str, &Document)> {
        let pointer = self.pointer.iter().map(|(name, document)| (name.as_str(), document));
        pointer.chain(self.document.iter().map(|document| (self.name.as_str(), document)))
    }

    /// Each as `file:line: message`.
    pub fn warnings(&self) -> Vec<String> {
        let of = |(name, document): (&str, &Document)| -> Vec<_> {
            document
                .plan
                .warnings
                .iter()
                .map(|warning| format!("{name}:{}: {}", warning.line, warning.message))
                .collect()
        };
        self.documents().flat_map(of).collect()
    }

    /// Whether the file still has the bytes that were read.
    pub fn is_current(&self, root: &Root) -> bool {
        let now = root.read_plan(&self.name);
        now.is_ok_and(|now| now.as_deref() == self.document.as_ref().map(Document::raw))
    }

    /// Writes `edits` to the file, and says if that changed it.
    pub fn write_back(&self, root: &Root, edits: &[Edit]) -> Result<bool> {
        let edited = self.document.as_ref().map(|document| document.edited(edits));
        let Some(bytes) =
            edited.transpose().with_context(|| format!("cannot write {}", self.name))?.flatten()
        else {
            return Ok(false);
        };
        files::replace(&root.path.join(&self.name), &bytes).map(|()| true)
    }
}

fn read(root: &Root, name: &str, section: Option<&str>) -> Result<Option<Document>> {
    let Some(bytes) = root.read_plan(name)? else { return Ok(None) };
    Document::read(bytes, Format::of(name), section).map(Some).with_context(|| name.to_owned())
}

fn mentions(text: &str, path: &str) -> bool {
    text.replace('\\', "").to_lowercase().contains(&path.rsplit('/').next().unwrap_or(path).to_lowercase())
}

fn has_tasks(root: &Root, name: &str) -> bool {
    read(root, name, None)
        .is_ok_and(|document| document.is_some_and(|document| !document.plan.tasks.is_empty()))
}

/// The task file that a PROMPT.md without tasks names.
fn pointed_at(root: &Root, name: &str, prompt: &Document) -> Result<Option<String>> {
    let mut named = Vec::new();
    let text = prompt
        .text()
        .replace("\\_", "_")
        .replace('\\', "/")
        .replace(&format!("{}/", root.path.display()), "");
    for word in plan::mentioned_files(&text) {
        // `@file` is how a prompt attaches a file, but some files begin with `@`.
        let spellings = [word, word.trim_start_matches(['@', '_'])].map(|word| word.trim_start_matches("./"));
        let inside = spellings.into_iter().filter(|word| !word.starts_with('/') && !word.contains(".."));
        let found = inside.filter_map(|word| root.file_named(word)).next();
        named.extend(found.filter(|found| found != name && !named.contains(found)));
    }
    let base = |path: &str| Path::new(path).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_usual = |path: &str| TASK_FILES.iter().any(|usual| usual.eq_ignore_ascii_case(&base(path)));
    // Boxes in a README or in a guide for agents are seldom this loop's work.
    let is_guide = |path: &str| {
        ["readme.md", "contributing.md", "claude.md", "agents.md", "agent.md"].contains(&base(path).as_str())
    };
    let (usual, other): (Vec<_>, Vec<_>) = named.into_iter().partition(|path| is_usual(path));
    let with_tasks = |paths: &[String]| -> Vec<_> {
        paths.iter().filter(|path| !is_guide(path) && has_tasks(root, path)).cloned().collect()
    };
    let mut found = with_tasks(&usual);
    if found.is_empty() {
        found = if usual.is_empty() { with_tasks(&other) } else { usual };
    }
    if let [first, _, ..] = &found[..] {
        bail!(
            "{name} has no tasks and names several task files: {}\nhint: choose one with `--plan {first}`, or `plan = \"{first}\"` in the config",
            found.join(", ")
        );
    }
    Ok(found.pop())
}

/// Files with tasks in their usual places.
pub fn task_files_near(root: &Root) -> Vec<String> {
    let names = |folder: &str| -> Vec<String> {
        let entries = root.path.join(folder).read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    };
    let here = names("");
    let mut found = Vec::new();
    for name in &here {
        if TASK_FILES.iter().chain(&["AGENTS.md"]).any(|usual| usual.eq_ignore_ascii_case(name)) {
            found.push(name.clone());
        }
        for folder in SPEC_FOLDERS.iter().filter(|folder| folder.split('/').next() == Some(name)) {
            found.extend(names(folder).iter().take(50).map(|feature| format!("{folder}/{feature}/tasks.md")));
        }
    }
    found.retain(|name| has_tasks(root, name));
    found.sort();
    found
}

/// What an agent with a fresh context is given: PROMPT.md, unless that is about
/// other work than the `named` plan; then the plan itself.
pub fn prompt_text(root: &Root, named: Option<&str>, pinned: Option<&str>) -> Result<Option<String>> {
    let text = |name: &str| -> Result<_> {
        Ok(root.read_plan(name)?.map(|bytes| crate::text::Decoded::new(&bytes).text))
    };
    let prompt = root.prompt_name().map(|name| text(&name)).transpose()?.flatten();
    match (prompt, named.or(pinned)) {
        (Some(prompt), _) if named.is_none_or(|named| mentions(&prompt, named)) => Ok(Some(prompt)),
        (_, Some(plan)) => text(plan),
        (prompt, None) => Ok(prompt),
    }
}
