//! `status`: the whole view, the status line and the JSON.

mod full;
mod json;
mod line;
mod switch;
mod the_loop;

use crate::checks::CheckRecord;
use crate::gate::Snapshot;
use crate::text::one_line;

pub use full::full;
pub use json::{counts_json, json, uncounted_json};
pub use line::line;
pub use switch::OnOrOff;

struct ShownCheck<'a> {
    name: String,
    /// Its last result.
    record: Option<&'a CheckRecord>,
}

/// Each of the loop's checks, then any other that the last verdict saw.
fn checks(snapshot: &Snapshot) -> Vec<ShownCheck<'_>> {
    let state = &snapshot.state;
    let records = &state.check_results;
    let secrets = crate::sys::secrets();
    let mut shown = Vec::new();
    for command in state.check_commands() {
        let configured = state.pins.configured_check(&command);
        let name = one_line(&secrets.mask(configured.map_or(&command, |check| check.name())), 200);
        shown.push(ShownCheck { record: records.iter().find(|record| record.name == name), name });
    }
    for record in records {
        if shown.iter().all(|check| check.name != record.name) {
            shown.push(ShownCheck { name: record.name.clone(), record: Some(record) });
        }
    }
    shown
}
