//! The formats that a plan is written in.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Markdown,
    Json,
    JsonLines,
    Yaml,
    /// A data format that has no reader, such as CSV.
    OtherData,
}

impl Format {
    pub fn of(file_name: &str) -> Self {
        let extension = file_name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
        match extension.as_deref().unwrap_or_default() {
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "yaml" | "yml" => Self::Yaml,
            "csv" | "tsv" | "toml" | "xml" | "ini" | "json5" | "jsonc" => Self::OtherData,
            _ => Self::Markdown,
        }
    }

    /// Whether such a file is no prose, so that one without tasks is no plan either.
    pub fn is_data(self) -> bool {
        self != Self::Markdown
    }
}
