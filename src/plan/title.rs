//! Whether a plan's title says what the work is.

/// Words that any plan could have in its title.
const USUAL_WORDS: &str = "a an the my our this of for to do and md
    goal goals objective objectives plan plans planning task tasks todo todos prompt list checklist backlog roadmap
    implementation development project work fix feature features spec specification requirements prd product document
    instructions context overview summary introduction background notes progress status title untitled
    current next open remaining phase step steps milestone sprint ralph loop agent
    目标 计划 任务 待办 待办事项 任务列表 任务清单 开发计划 实施计划 目標 計画 タスク 목표 계획 작업 할 일 목록
    ziel aufgaben objectif tâches objetivo tareas tarefas цель план задачи";

/// `title` without a label such as "Implementation plan:". `None` if it is no more than such a label.
pub(super) fn telling(title: &str) -> Option<String> {
    let after_label = [":", "：", " - ", " – ", " — "]
        .iter()
        .find_map(|sign| title.split_once(sign).filter(|(label, _)| says_nothing(label)));
    let title = after_label.map_or(title, |(_, rest)| rest).trim();
    if says_nothing(title) { None } else { Some(title.to_owned()) }
}

fn says_nothing(text: &str) -> bool {
    let is_usual = |word: &str| USUAL_WORDS.split_whitespace().any(|usual| usual == word);
    let text = text.to_lowercase();
    text.split(|c: char| !c.is_alphabetic()).all(|word| word.is_empty() || is_usual(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_counts_if_it_says_what_the_work_is() {
        for (title, wanted) in [
            ("Checkout flow", Some("Checkout flow")),
            ("Implementation Plan: Checkout flow", Some("Checkout flow")),
            ("TODO — dark mode", Some("dark mode")),
            ("Shop: discounts", Some("Shop: discounts")),
            ("计划：登录接口", Some("登录接口")),
            ("Goal", None),
            ("📋 To-do list", None),
            ("PROMPT.md", None),
            ("IMPLEMENTATION_PLAN", None),
            ("Plan: Phase 2", None),
            ("任务列表", None),
            ("", None),
        ] {
            assert_eq!(telling(title).as_deref(), wanted, "{title}");
        }
    }
}
