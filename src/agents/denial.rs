//! What an agent was not allowed to do. Told from its tools' results, never from what the model writes.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};

use super::confinement::NO_PUSH;
use crate::text::{group, one_line, pattern};

/// How the clients, the system and Docker put it when a sandbox is in a command's way.
/// Some have other causes too.
const SANDBOX_PHRASES: [&str; 12] = [
    "read-only file system",
    "operation not permitted",
    "docker.sock",
    "docker daemon",
    "deny network-outbound",
    "domain is not on the allowlist",
    "active sandbox policy",
    "sandbox's writable paths",
    "patch rejected: writing outside",
    "bwrap: ",
    "sandbox is required",
    "cannot start sandboxed",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Denial {
    /// `may_be_ours` if `--no-sandbox` would lift some of the limits on its tools.
    Tool {
        name: String,
        may_be_ours: bool,
    },
    /// With the line that tells of it.
    Sandbox(String),
    Push,
}

pub(super) fn shows_refused_push(output: &str) -> bool {
    output.contains(&format!("transport '{NO_PUSH}' not allowed"))
}

/// The line in the output of a failed call that a sandbox would explain.
pub(super) fn sandbox_complaint_in(output: &str) -> Option<String> {
    let line = output.lines().find(|line| {
        let line = line.to_lowercase();
        SANDBOX_PHRASES.iter().any(|phrase| line.contains(phrase))
    })?;
    Some(one_line(line, 200))
}

/// A connection to a port on loopback that a command could not make.
#[derive(Clone, Debug)]
pub(super) struct FailedConnection {
    pub line: String,
    port: u16,
}

impl FailedConnection {
    pub fn first_in(output: &str) -> Option<Self> {
        let failed = pattern!(r"(?i)refused|failed to connect");
        let address = pattern!(r"(?:localhost|127\.0\.0\.1|::1)(?:\]?:|\W{1,3}port[ =])([0-9]+)");
        output.lines().filter(|line| failed.is_match(line.as_bytes())).find_map(|line| {
            let port = group(&address.captures(line.as_bytes())?, 1)?.parse().ok()?;
            Some(Self { line: one_line(line, 200), port })
        })
    }

    /// A sandbox has its own loopback, so it hides a server that is out here.
    /// Binding tells of one without disturbing it.
    pub fn has_server_outside(&self) -> bool {
        TcpListener::bind((Ipv4Addr::LOCALHOST, self.port))
            .is_err_and(|error| error.kind() == ErrorKind::AddrInUse)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_connection_to_loopback_gives_its_port() {
        for (case, line, port) in [
            ("Node", "Error: connect ECONNREFUSED ::1:5432", Some(5432)),
            ("curl", "curl: (7) Failed to connect to localhost port 80 after 0 ms", Some(80)),
            ("Go", "dial tcp [::1]:6379: connect: connection refused", Some(6379)),
            (
                "libpq",
                r#"server at "localhost" (127.0.0.1), port 5432 failed: Connection refused"#,
                Some(5432),
            ),
            ("requests", "HTTPConnectionPool(host='localhost', port=8000): Connection refused", Some(8000)),
            ("no port", "ConnectionRefusedError: [Errno 111] Connection refused", None),
            ("another host", "connect ECONNREFUSED 10.0.0.1:5432", None),
            ("another failure", "GET http://localhost:8000/ gave 500", None),
        ] {
            assert_eq!(FailedConnection::first_in(line).map(|failed| failed.port), port, "{case}");
        }
    }
}
