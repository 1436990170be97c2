//! Links the unwinder statically where the C compiler has it. Loading `libgcc_s` is
//! about a tenth of a hook call that has nothing to do.

use std::{env, path::Path, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = env::var("TARGET").unwrap_or_default();
    if !target.ends_with("-linux-gnu")
        || env::var("HOST") != Ok(target)
        || env::var_os("RUSTC_LINKER").is_some()
    {
        return;
    }
    let asked = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
    if asked.is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_file()) {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
