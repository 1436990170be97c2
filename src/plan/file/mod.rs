//! Finding, reading and writing back the plan.

mod nearby;
mod search;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::contents::{Followed, Plan};
use super::document::{Document, Edit};
use super::format::Format;
use crate::project::{PROMPT, Root};
use crate::sys::files;
use crate::text::{Decoded, file_name};

pub use nearby::task_files_near;
pub use search::task_files_named_in;

/// Which plan to read.
#[derive(Clone, Copy, Default)]
pub struct WantedPlan<'a> {
    /// From a flag or the config.
    pub named: Option<&'a str>,
    /// The file that held the tasks when the turn began.
    pub pinned: Option<&'a str>,
    pub section: Option<&'a str>,
}

impl<'a> WantedPlan<'a> {
    /// The same plan, now that it is at `path`.
    pub fn moved_to(self, path: &'a str) -> Self {
        Self { named: self.named.and(Some(path)), pinned: Some(path), ..self }
    }
}

/// The plan as it is on disk.
#[derive(Clone, Debug)]
pub struct PlanFile {
    /// Its path from the root, whether or not it exists.
    pub name: String,
    /// What the file says, with the checks and goal of a PROMPT.md that points at it.
    pub plan: Arc<Plan>,
    /// `None` if there is no such file.
    document: Option<Document>,
    /// The name and content of the PROMPT.md that points at it.
    pub pointer: Option<(String, Document)>,
    /// Where it was looked for first, if it has been followed from there.
    pub moved_from: Option<String>,
}

impl PlanFile {
    pub fn load(root: &Root, wanted: WantedPlan) -> Result<Self> {
        match wanted.named {
            Some(named) => Self::load_named(root, named, wanted.section),
            None => Self::load_from_prompt(root, wanted),
        }
    }

    /// What stands in for the plan `name` while it cannot be read. It has no tasks.
    pub fn unreadable(root: &Root, name: String) -> Self {
        let pointer = prompt_pointing_at(root, &name);
        Self::new(None, name, pointer)
    }

    /// The name of the plan that a flag or the config calls `named`.
    pub fn name_of(root: &Root, named: &str) -> String {
        // Rebuilding the path drops `.` parts and doubled slashes.
        let path: PathBuf = root.path.join(named).components().collect();
        files::as_spelled(&root.path, &root.relative(&path))
    }

    fn load_named(root: &Root, named: &str, section: Option<&str>) -> Result<Self> {
        let name = Self::name_of(root, named);
        let pointer = prompt_pointing_at(root, &name);
        let document = read(root, &name, section)?;
        Ok(Self::new(document, name, pointer))
    }

    /// PROMPT.md itself, or the task file that it points at.
    fn load_from_prompt(root: &Root, wanted: WantedPlan) -> Result<Self> {
        let prompt_name = root.prompt_name().unwrap_or_else(|| PROMPT.to_owned());
        // The section belongs to the file with the tasks, which may turn out to be another one.
        let prompt = read(root, &prompt_name, None)?;

        let mut task_file = None;
        if let Some(pinned) = wanted.pinned {
            if !pinned.eq_ignore_ascii_case(&prompt_name) {
                task_file = Some(pinned.to_owned());
            }
        } else if let Some(prompt) = &prompt
            && prompt.plan.tasks.is_empty()
        {
            task_file = search::task_file_named_in(root, &prompt_name, prompt)?;
        }

        if let Some(name) = task_file {
            let document = read(root, &name, wanted.section)?;
            let pointer = prompt.map(|prompt| (prompt_name, prompt));
            return Ok(Self::new(document, name, pointer));
        }
        let document = match wanted.section {
            Some(section) => read(root, &prompt_name, Some(section))?,
            None => prompt,
        };
        Ok(Self::new(document, prompt_name, None))
    }

    fn new(document: Option<Document>, name: String, pointer: Option<(String, Document)>) -> Self {
        let mut plan = document.as_ref().map(|document| document.plan.clone()).unwrap_or_default();
        if let Some((_, prompt)) = &pointer {
            let plan = Arc::make_mut(&mut plan);
            plan.checks.splice(0..0, prompt.plan.checks.iter().cloned());
            plan.goal.insert_str(0, &prompt.plan.goal);
        }
        Self { name, plan, document, pointer, moved_from: None }
    }

    /// This plan as it would be if its task file held `content`.
    pub fn with_content(&self, root: &Root, content: &str, section: Option<&str>) -> Result<Self> {
        let document = parse(root, &self.name, content.into(), section)?;
        Ok(Self {
            moved_from: self.moved_from.clone(),
            ..Self::new(Some(document), self.name.clone(), self.pointer.clone())
        })
    }

    /// See [`Plan::follow`].
    pub fn follow<'a>(&mut self, earlier: impl Iterator<Item = Followed<'a>> + Clone) {
        if self.plan.elsewhere.is_empty() {
            return;
        }
        Arc::make_mut(&mut self.plan).follow(earlier.clone());
        if let Some(document) = &mut self.document {
            Arc::make_mut(&mut document.plan).follow(earlier);
        }
    }

    /// The file with the tasks.
    pub fn document(&self) -> Option<&Document> {
        self.document.as_ref()
    }

    pub fn exists(&self) -> bool {
        self.document.is_some()
    }

    /// PROMPT.md if it points elsewhere, then the task file, each with its name.
    pub fn documents(&self) -> impl Iterator<Item = (&str, &Document)> {
        let mut documents = Vec::new();
        if let Some((name, prompt)) = &self.pointer {
            documents.push((name.as_str(), prompt));
        }
        if let Some(document) = &self.document {
            documents.push((self.name.as_str(), document));
        }
        documents.into_iter()
    }

    /// Each as `file:line: message`.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(old) = &self.moved_from {
            let new = &self.name;
            warnings.push(format!("{new}:1: the plan was moved here from {old}; for later loops, put `plan = {new:?}` in the config"));
        }
        for (name, document) in self.documents() {
            for warning in &document.plan.warnings {
                warnings.push(format!("{name}:{warning}"));
            }
        }
        warnings
    }

    /// Whether the file still has the bytes that were read.
    pub fn is_current(&self, root: &Root) -> bool {
        let Ok(on_disk) = root.read_plan(&self.name) else { return false };
        on_disk.as_deref() == self.document.as_ref().map(Document::raw)
    }

    /// Writes `edits` to the file, and says if that changed it.
    pub fn write_back(&self, root: &Root, edits: &[Edit]) -> Result<bool> {
        let Some(document) = &self.document else { return Ok(false) };
        let edited = document.edited(edits).with_context(|| format!("cannot write {}", self.name))?;
        if let Some(bytes) = &edited {
            files::replace(&root.file(&self.name), bytes)?;
        }
        if let Some(task) = document.cannot_reopen(edits) {
            bail!(
                "{}:{}: this task still reads as done, since its value cannot be changed safely; the gate counts it as open",
                self.name,
                task.line
            );
        }
        Ok(edited.is_some())
    }
}

/// `None` if there is no such file.
fn read(root: &Root, name: &str, section: Option<&str>) -> Result<Option<Document>> {
    let Some(bytes) = root.read_plan(name)? else { return Ok(None) };
    Ok(Some(parse(root, name, bytes, section)?))
}

fn parse(root: &Root, name: &str, bytes: Vec<u8>, section: Option<&str>) -> Result<Document> {
    let tag = current_tag(root, name);
    Document::read(bytes, Format::of(name), section.or(tag.as_deref())).with_context(|| name.to_owned())
}

/// The tag that Task Master is switched to, if `name` is its list.
fn current_tag(root: &Root, name: &str) -> Option<String> {
    let project = name.strip_suffix(".taskmaster/tasks/tasks.json")?;
    let state = root.read_plan(&format!("{project}.taskmaster/state.json")).ok()??;
    let state: serde_json::Value = serde_json::from_str(&Decoded::new(&state).text).ok()?;
    Some(state["currentTag"].as_str()?.to_owned())
}

fn has_tasks(root: &Root, name: &str) -> bool {
    let Ok(Some(document)) = read(root, name, None) else { return false };
    !document.plan.tasks.is_empty()
}

/// The name and content of PROMPT.md, if it has no tasks of its own and mentions `task_file`.
fn prompt_pointing_at(root: &Root, task_file: &str) -> Option<(String, Document)> {
    let name = root.prompt_name()?;
    if name == task_file {
        return None;
    }
    let Ok(Some(prompt)) = read(root, &name, None) else { return None };
    if !prompt.plan.tasks.is_empty() || !mentions(prompt.text(), task_file) {
        return None;
    }
    Some((name, prompt))
}

/// Whether `text` has the file name of `path`, in any case and with or without Markdown's backslashes.
fn mentions(text: &str, path: &str) -> bool {
    let file_name = file_name(path).to_lowercase();
    text.replace('\\', "").to_lowercase().contains(&file_name)
}

/// What an agent with a fresh context is given. That is PROMPT.md, unless it is missing
/// or does not mention the `named` plan; then it is the plan itself.
pub fn prompt_text(root: &Root, named: Option<&str>, pinned: Option<&str>) -> Result<Option<String>> {
    if let Some(name) = root.prompt_name()
        && let Some(prompt) = read_text(root, &name)?
        && named.is_none_or(|named| mentions(&prompt, named))
    {
        return Ok(Some(prompt));
    }
    match named.or(pinned) {
        Some(plan) => read_text(root, plan),
        None => Ok(None),
    }
}

fn read_text(root: &Root, name: &str) -> Result<Option<String>> {
    let Some(bytes) = root.read_plan(name)? else { return Ok(None) };
    Ok(Some(Decoded::new(&bytes).text))
}
