//! A network of the test's own, and an npm registry in it. A sandbox has its own loopback, so it
//! can reach a registry only at another address.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::sync::Arc;

use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;
use serde_json::json;
use tiny_http::{Response, Server};

const ADDRESS: &str = "10.11.12.13";
const INSIDE: &str = "RALPH_GATE_TEST_NETWORK";
/// Brings loopback up, gives it the address in the first argument too, and runs the other arguments.
const SET_UP: &str = "
import fcntl, os, socket, struct, sys
SET_FLAGS, SET_ADDRESS, UP = 0x8914, 0x8916, 1
with socket.socket() as any:
    fcntl.ioctl(any, SET_FLAGS, struct.pack('16sH22x', b'lo', UP))
    fcntl.ioctl(any, SET_ADDRESS, struct.pack('16sH2x4s16x', b'lo:1', socket.AF_INET, socket.inet_aton(sys.argv[1])))
os.execv(sys.argv[2], sys.argv[2:])
";

/// Starts the test called `name` anew in a network namespace, and calls `body` there.
pub fn in_own_network(name: &str, body: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return body();
    }
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "python3", "-c", SET_UP, ADDRESS]).env(INSIDE, "1");
    command.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", name]);
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat())
    );
    output.assert().stdout(contains("1 passed"));
}

/// It has one package, `tiny`.
pub struct Registry {
    server: Arc<Server>,
    pub url: String,
}

impl Registry {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let pack = r#"mkdir package; echo '{"name":"tiny","version":"1.0.0"}' > package/package.json; tar cz package"#;
        let tarball = Command::new("sh").args(["-ec", pack]).current_dir(&folder).output().unwrap().stdout;
        let server = Arc::new(Server::http((ADDRESS, 0)).unwrap());
        let url = format!("http://{}", server.server_addr());
        let version =
            json!({"name": "tiny", "version": "1.0.0", "dist": {"tarball": format!("{url}/tiny.tgz")}});
        let listing =
            json!({"name": "tiny", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}});
        let listener = server.clone();
        std::thread::spawn(move || {
            for request in listener.incoming_requests() {
                let is_tarball = request.url().ends_with(".tgz");
                let body = if is_tarball { tarball.clone() } else { listing.to_string().into_bytes() };
                let _ = request.respond(Response::from_data(body));
            }
        });
        Self { server, url }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
