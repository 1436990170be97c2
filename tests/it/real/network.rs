//! A network of the test's own, and a package registry in it. A sandbox has its own loopback, so it
//! can reach a registry only at another address.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::sync::Arc;

use assert_cmd::assert::OutputAssertExt;
use predicates::str::contains;
use serde_json::json;
use tiny_http::{Header, Response, Server};

pub const ADDRESS: &str = "10.11.12.13";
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

/// Prints a wheel of the package `tiny`.
const WHEEL: &str = r"
import io, sys, zipfile
file = io.BytesIO()
with zipfile.ZipFile(file, 'w') as wheel:
    wheel.writestr('tiny.py', '')
    wheel.writestr('tiny-1.0.dist-info/METADATA', 'Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n')
    wheel.writestr('tiny-1.0.dist-info/WHEEL', 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n')
    wheel.writestr('tiny-1.0.dist-info/RECORD', '')
sys.stdout.buffer.write(file.getvalue())
";

/// It has one package, `tiny`, for npm and under `/simple` for pip.
pub struct Registry {
    server: Arc<Server>,
    pub url: String,
}

impl Registry {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let pack = r#"mkdir package; echo '{"name":"tiny","version":"1.0.0"}' > package/package.json; tar cz package"#;
        let tarball = Command::new("sh").args(["-ec", pack]).current_dir(&folder).output().unwrap().stdout;
        let wheel = Command::new("python3").args(["-c", WHEEL]).output().unwrap().stdout;
        let server = Arc::new(Server::http((ADDRESS, 0)).unwrap());
        let url = format!("http://{}", server.server_addr());
        let version =
            json!({"name": "tiny", "version": "1.0.0", "dist": {"tarball": format!("{url}/tiny.tgz")}});
        let listing =
            json!({"name": "tiny", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}});
        let listener = server.clone();
        std::thread::spawn(move || {
            for request in listener.incoming_requests() {
                let response = match request.url() {
                    "/tiny.tgz" => Response::from_data(tarball.clone()),
                    "/tiny-1.0-py3-none-any.whl" => Response::from_data(wheel.clone()),
                    "/simple/tiny/" => Response::from_data("<a href='/tiny-1.0-py3-none-any.whl'>tiny</a>")
                        .with_header(Header::from_bytes("content-type", "text/html").unwrap()),
                    _ => Response::from_data(listing.to_string()),
                };
                let _ = request.respond(response);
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
