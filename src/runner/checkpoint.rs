//! The branch and the commits of a run. Nothing is ever pushed.

use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::config;
use crate::evidence::NOTES;
use crate::machine::{BegunBy, Branch, Loop};
use crate::project::Root;
use crate::sys::git::{Git, Worktree};
use crate::text::{head, one_line};

const HOOK_SETTINGS: [&str; 4] =
    [".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".gemini/settings.json"];
/// A checkpoint saves unfinished work unattended, so no hook may refuse it and no key may be asked for.
const UNATTENDED: [&str; 8] = [
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "commit.gpgsign=false",
    "-c",
    "maintenance.auto=false",
    "-c",
    "gc.auto=0",
];
const IDENTITY: [&str; 4] = ["-c", "user.name=ralph-gate", "-c", "user.email=ralph-gate@localhost"];
/// A person's own settings may hold keys.
const NOT_COMMITTED: &str = ":(top,exclude,glob)**/.claude/settings.local.json";

pub struct Repository {
    git: Git,
    worktree: Worktree,
    has_identity: bool,
    /// Set once HEAD is where the checkpoints go.
    pub branch: Option<Branch>,
    /// What the HEAD file said then.
    head_file: Option<String>,
    /// What git ignored at the start. It stays out even if the agent rewrites the ignore rules.
    ignored: Vec<String>,
    /// The last checkpoint failed.
    pub is_behind: bool,
    /// The last few commits and the files that they changed.
    pub recent: String,
}

impl Repository {
    /// The error says why there will be no checkpoints.
    pub fn open(root: &Root) -> Result<Self> {
        let without = "so there are no checkpoints and no rollback";
        let worktree = root
            .worktree
            .clone()
            .with_context(|| format!("this is no git repository, {without}; `git init` makes one"))?;
        let git = Git::new(&root.path, Duration::from_secs(600));
        let has_identity = git.text(&["var", "GIT_COMMITTER_IDENT"]).is_ok();
        if !has_identity {
            git.text(&["rev-parse", "--git-dir"])
                .with_context(|| format!("git does not work here, {without}"))?;
        }
        if root.path != worktree.top && git.text(&["check-ignore", "--quiet", "."]).is_ok() {
            bail!("git ignores this folder, {without}");
        }
        Ok(Self {
            git,
            worktree,
            has_identity,
            branch: None,
            head_file: None,
            ignored: Vec::new(),
            is_behind: false,
            recent: String::new(),
        })
    }

    pub fn git(&self, arguments: &[&str]) -> Result<String> {
        let identity = if self.has_identity { &[][..] } else { &IDENTITY };
        let arguments = [&UNATTENDED[..], identity, arguments].concat();
        // An editor, or the agent's last command, may hold the index for a moment.
        for _ in 0..10 {
            match self.git.text(&arguments) {
                Err(error) if error.to_string().contains(".lock") => {
                    std::thread::sleep(Duration::from_millis(100))
                }
                result => return result,
            }
        }
        self.git.text(&arguments)
    }

    pub fn commit_of(&self, name: &str) -> Option<String> {
        self.git.commit_of(name)
    }

    /// The branch that is checked out, or `HEAD` if none is.
    pub fn current_branch(&self) -> Result<String> {
        let name = self.git(&["branch", "--show-current"])?;
        Ok(if name.is_empty() { "HEAD".into() } else { name })
    }

    /// Changed and untracked files, from the top of the worktree.
    fn dirty(&self) -> Result<Vec<String>> {
        let status =
            self.git.bytes(&["status", "--porcelain", "-z", "-uall", "--no-renames"], None, 16 << 20)?;
        let paths = status.split(|&byte| byte == 0).filter_map(|record| record.get(3..));
        Ok(paths.map(|path| String::from_utf8_lossy(path).into_owned()).collect())
    }

    /// Goes back to the branch of an unfinished loop, unless its work has been merged here.
    pub fn return_to(&self, saved: &Loop, root: &Root) -> Result<Option<String>> {
        let Some(Branch { name, origin: Some(_), .. }) = &saved.branch else { return Ok(None) };
        if saved.begun_by != BegunBy::Run || saved.number == 0 {
            return Ok(None);
        }
        if self.current_branch()? == *name
            || self.commit_of(name).is_none()
            || self.git(&["merge-base", "--is-ancestor", name, "HEAD"]).is_ok()
        {
            return Ok(None);
        }
        if self.dirty()?.iter().any(|path| !path.ends_with("settings.local.json")) {
            bail!(
                "the unfinished loop in {} is on {name}, and this tree has changes\nhint: `git switch {name}` to carry on, or `ralph-gate clear` to begin another loop here",
                root.path.display()
            );
        }
        self.git(&["switch", "--quiet", name])?;
        Ok(Some(format!("switched back to {name}, where this loop works; `ralph-gate clear` would end it")))
    }

    /// Takes up the branch of a loop under way, and refuses a tree that is not fit to start in.
    pub fn admit(&mut self, current: &Loop, root: &Root, allow_dirty: bool) -> Result<()> {
        let here = self.current_branch()?;
        self.branch = current.branch.clone().filter(|branch| current.number > 0 && branch.name == here);
        self.head_file = self.worktree.head();
        // A run that never let go of its loop was killed, and the changes are its work.
        if self.branch.is_none() || !current.is_owned_by_run() {
            self.ensure_no_merge()?;
            if !allow_dirty {
                self.ensure_clean(current, root)?;
            }
        }
        let ignored = self.git(&[
            "ls-files",
            "-z",
            "--full-name",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
            "--no-empty-directory",
            ":/",
        ]);
        self.ignored = ignored.unwrap_or_default().split_terminator('\0').map(str::to_owned).collect();
        Ok(())
    }

    /// Refuses changes of the person's, which a checkpoint would pass off as the agent's.
    pub fn ensure_clean(&self, current: &Loop, root: &Root) -> Result<()> {
        let prompt = root.prompt_name();
        let plans = [&prompt, &current.pins.plan.file, &current.flags.plan, &current.pins.config.pinned.plan]
            .into_iter()
            .flatten();
        let written = plans.chain(current.memory.check_outputs.keys()).map(String::as_str);
        let ours: Vec<_> = written
            .chain([config::FILE_NAME, NOTES])
            .chain(HOOK_SETTINGS)
            .map(|name| root.path.join(name))
            .collect();
        let mut dirty = self.dirty()?;
        dirty.retain(|path| {
            !ours.contains(&self.worktree.top.join(path)) && !HOOK_SETTINGS.contains(&path.as_str())
        });
        if dirty.is_empty() {
            return Ok(());
        }
        let more = if dirty.len() > 5 { format!(" and {} more", dirty.len() - 5) } else { String::new() };
        bail!(
            "the tree has uncommitted changes, which the checkpoints would mix with the agent's: {}{more}\nhint: commit or stash them, or pass --allow-dirty",
            one_line(&dirty[..dirty.len().min(5)].join(", "), 400)
        )
    }

    /// A commit would conclude it, conflict markers and all.
    fn ensure_no_merge(&self) -> Result<()> {
        let signs = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
        if signs.iter().any(|sign| self.worktree.git_dir.join(sign).exists()) {
            bail!("a merge or rebase is under way\nhint: finish or abort it; see `git status`");
        }
        Ok(())
    }

    /// The ignored files that going back to `commit` would overwrite.
    pub fn in_the_way_of(&self, commit: &str) -> Result<Vec<String>> {
        let gone = self.git(&[
            "diff",
            "-z",
            "--name-only",
            "--no-relative",
            "--no-renames",
            "--diff-filter=D",
            commit,
            "HEAD",
        ])?;
        Ok(gone
            .split_terminator('\0')
            .filter(|path| self.worktree.top.join(path).is_file())
            .map(str::to_owned)
            .collect())
    }

    /// Moves to a new branch if `makes_one`, unless HEAD is on the `earlier` loop's.
    pub fn enter(&mut self, makes_one: bool, title: &str, earlier: Option<&Branch>) -> Result<Branch> {
        let here = self.current_branch()?;
        let base = self.commit_of("HEAD");
        let branch = match earlier.filter(|earlier| earlier.name == here && earlier.origin.is_some()) {
            Some(earlier) => Branch { base, ..earlier.clone() },
            None if !makes_one => Branch { name: here, origin: None, base },
            None => {
                let name = self.unused(&format!("ralph/{}", slug(title)));
                self.git(&["switch", "--quiet", "--create", &name]).map_err(|error| {
                    anyhow::anyhow!(
                        "cannot make the branch {name}: {error}\nhint: mend that, or pass --no-branch"
                    )
                })?;
                Branch { name, origin: Some(here).filter(|here| here != "HEAD" && base.is_some()), base }
            }
        };
        self.branch = Some(branch.clone());
        self.head_file = self.worktree.head();
        Ok(branch)
    }

    /// `stem`, or `stem-2` and so on if a branch has that name.
    pub fn unused(&self, stem: &str) -> String {
        let mut name = stem.to_owned();
        let mut nth = 1;
        while self.commit_of(&format!("refs/heads/{name}")).is_some() {
            nth += 1;
            name = format!("{stem}-{nth}");
        }
        name
    }

    pub fn ensure_on_branch(&mut self) -> Result<()> {
        if self.worktree.head() != self.head_file
            && let Some(Branch { name, .. }) = self.branch.take()
        {
            bail!(
                "HEAD is no longer on {name}, so nothing was committed\nhint: see `git status`; `git switch {name}` and the same command carry on"
            );
        }
        Ok(())
    }

    /// Commits all that has changed.
    pub fn commit(&mut self, subject: &str) -> Result<Committed> {
        self.is_behind = true;
        self.ensure_no_merge()?;
        let added = self.git(&["add", "--all", "--verbose", "--", ":/", NOT_COMMITTED])?;
        let was_added = |path: &&String| {
            added.contains(&format!("add '{path}{}", if path.ends_with('/') { "" } else { "'" }))
        };
        for path in self.ignored.iter().filter(was_added) {
            self.git(&["reset", "--quiet", "--", &format!(":(top,literal){path}")])?;
        }
        let committed = self.git(&["commit", "--quiet", "--message", subject]);
        let is_new = committed.is_ok();
        if !is_new && self.git(&["diff", "--cached", "--quiet"]).is_err() {
            committed?;
        }
        self.is_behind = false;
        let log = self
            .git(&["log", "-3", "--no-color", "--no-show-signature", "--stat=100,70,8", "--format=%H %s"])
            .unwrap_or_default();
        self.recent = self.since_base(&log);
        Ok(match log.split_once(' ') {
            Some((head, _)) if is_new => Committed::New(head.into()),
            Some((head, _)) => Committed::NoChangeSince(head.into()),
            None => Committed::NothingYet,
        })
    }

    /// The part of `log` that is this branch's own, without the commits' ids.
    fn since_base(&self, log: &str) -> String {
        let base = self.branch.as_ref().and_then(|branch| branch.base.as_deref());
        let mut lines = Vec::new();
        for line in log.lines().filter(|line| !line.is_empty()) {
            match line.split_once(' ') {
                Some((id, _)) if Some(id) == base => break,
                Some((id, subject)) if !id.is_empty() => lines.push(subject),
                _ => lines.push(line),
            }
        }
        head(&lines.join("\n"), 2000).to_owned()
    }
}

pub enum Committed {
    New(String),
    NoChangeSince(String),
    /// The repository has no commit, and there is nothing to commit.
    NothingYet,
}

fn slug(title: &str) -> String {
    let words =
        title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| (1..20).contains(&word.len()));
    let date =
        jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now()).strftime("%Y%m%d").to_string();
    [date].into_iter().chain(words.take(4).map(str::to_ascii_lowercase)).collect::<Vec<_>>().join("-")
}
