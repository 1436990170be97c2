//! A file for each session's latest turn, so that one session's prompt never disturbs another's checks.

use std::path::PathBuf;

use anyhow::Result;

use super::{Store, VERSION, Versioned, remove_oldest};
use crate::state::session::SessionRecord;
use crate::sys::files::{self, MIB};
use crate::text::Digest;

const SESSIONS: &str = "sessions";
const MOST_SESSIONS: usize = 200;

impl Store {
    fn session_path(&self, session: &str) -> PathBuf {
        self.folder.join(SESSIONS).join(format!("{}.json", Digest::of(session)))
    }

    pub fn session_record(&self, session: &str) -> Option<SessionRecord> {
        let bytes = files::try_read(&self.session_path(session), MIB)?;
        serde_json::from_slice(&bytes).ok()
    }

    pub fn save_session_record(&self, session: &str, record: &SessionRecord) -> Result<()> {
        let _lock = self.lock_state()?;
        let path = self.session_path(session);
        if !path.exists() {
            let folder = self.folder.join(SESSIONS);
            fs_err::create_dir_all(&folder)?;
            remove_oldest(&folder, MOST_SESSIONS);
        }
        files::overwrite_own(&path, serde_json::to_vec(&Versioned { version: VERSION, content: record })?)
    }
}
