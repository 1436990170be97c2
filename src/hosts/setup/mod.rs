//! `init`, `uninstall` and `doctor`: the hook's entries in each host's settings.

pub mod doctor;
mod earlier_settings;
mod entry;
mod host_hooks;
mod hosts;
pub mod install;
mod installation;
mod registration;
mod settings;
mod starter;
mod uninstall;

pub use hosts::{HOSTS, Scope};
pub use registration::{Registration, expected_judge, registration};
pub use uninstall::uninstall;
