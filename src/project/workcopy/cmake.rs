//! CMake's build folders. What CMake writes there has the project's path throughout, and would build the project.
//! A copy's has nothing compiled, so a check must build before it tests. One outside the project cannot be used.

use std::path::Path;

use super::relocation::Relocation;
use crate::project::walk::{self, WalkEntry};
use crate::sys::files::{self, MIB};

const CACHE: &str = "CMakeCache.txt";

pub(super) fn is_build_folder(folder: &Path) -> bool {
    folder.join(CACHE).exists()
}

/// Whether the build `folder` in `top` names its own place in a way that a copy's path can be put in for.
pub(super) fn can_move(top: &Path, folder: &Path) -> bool {
    let cache = files::try_read(&top.join(folder).join(CACHE), 16 * MIB).unwrap_or_default();
    let cache = String::from_utf8_lossy(&cache);
    let place = cache.lines().find_map(|line| line.strip_prefix("CMAKE_CACHEFILE_DIR:INTERNAL="));
    // Make and Ninja each escape these in their own way.
    let is_plain = !top.to_string_lossy().contains(['$', '#', ':', '"', '\\']);
    let place = place.and_then(|place| Relocation::new(top, top).of_text(place));
    is_plain && place.is_some_and(|place| Path::new(&place) == top.join(folder))
}

/// Whether CMake has written the file at `path` in `top`. It must then lead to the copy, whatever its size,
/// and even if git does not ignore it.
pub(super) fn is_generated(top: &Path, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let may_be = [CACHE, "Makefile", "CTestTestfile.cmake", "cmake_install.cmake", "DartConfiguration.tcl"]
        .contains(&name.as_ref())
        || name.ends_with(".ninja");
    (may_be && top.join(path).with_file_name("CMakeFiles").is_dir())
        || path.iter().any(|part| part == "CMakeFiles")
}

/// Whether it was compiled from the project's sources. The copy must build its own, or else run no test.
pub(super) fn is_compiled(top: &Path, entry: &WalkEntry) -> bool {
    let WalkEntry { path, metadata } = entry;
    if path.ends_with(".ninja_deps") {
        return is_build_folder(&top.join(path).with_file_name(""));
    }
    let is_object =
        path.extension().is_some_and(|end| ["o", "obj", "gch", "pch", "gcda"].iter().any(|own| end == *own));
    if !metadata.is_file() || !(is_object || files::is_executable(metadata)) {
        return false;
    }
    let folders = walk::folders_around(path);
    let is_for_dependencies = |folder: &&Path| {
        ["_deps", "vcpkg_installed", "-prefix"].iter().any(|end| folder.to_string_lossy().ends_with(end))
    };
    // Where a project is built among its sources, a program may be one of them.
    let is_only_for_builds = |folder: &&Path| {
        is_build_folder(&top.join(folder)) && !top.join(folder).join("CMakeLists.txt").exists()
    };
    !folders.iter().any(is_for_dependencies)
        && folders.iter().any(is_only_for_builds)
        && (is_object || is_binary(&top.join(path)))
}

fn is_binary(file: &Path) -> bool {
    let mut start = [0; 64];
    let length = std::fs::File::open(file).and_then(|mut file| std::io::Read::read(&mut file, &mut start));
    length.is_ok_and(|length| start[..length].contains(&0))
}

/// Whether the command `line`, run in `root`, names a build folder that does not lie in `top`.
pub(super) fn builds_outside(line: &str, root: &Path, top: &Path) -> bool {
    let home = std::env::home_dir().unwrap_or_default();
    let words =
        line.split([' ', '\t', '=', ';', '&', '(', ')', '"', '\'']).map(|word| word.trim_start_matches("-B"));
    words.filter(|word| !word.is_empty()).any(|word| {
        let in_home = word.strip_prefix("~/").or(word.strip_prefix("$HOME/"));
        let folder = in_home.map_or(root.join(word), |rest| home.join(rest));
        is_build_folder(&folder) && files::real_path(&folder).is_ok_and(|real| !real.starts_with(top))
    })
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;
    use crate::project::workcopy::copy_paths;

    #[test]
    fn a_build_folder_leads_to_the_copy_or_is_left_out() {
        let scratch = tempfile::tempdir().unwrap();
        let from = files::real_path(scratch.path()).unwrap().join("the shop");
        let to = from.with_file_name("the copy");
        let cache = |place: &Path| format!("CMAKE_CACHEFILE_DIR:INTERNAL={}\n", place.display());
        let large_rules = |top: &Path| {
            format!("build a.o: {}/a.c{}", top.to_string_lossy().replace(' ', "$ "), "\n".repeat(1 << 20))
        };
        for (name, text) in [
            ("build/CMakeCache.txt", cache(&from.join("build"))),
            ("build/build.ninja", large_rules(&from)),
            ("build/CMakeFiles/a.dir/a.o", "\0".into()),
            ("build/test_a", "\0".into()),
            ("build/_deps/tool", "\0".into()),
            ("moved/CMakeCache.txt", cache(&from.join("build"))),
        ] {
            let path = from.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, text).unwrap();
            files::make_executable(&path).unwrap();
        }
        copy_paths(&from, &to, &["build".into(), "moved".into()]).unwrap();

        let copied: Vec<_> = walk::all_files(&to, Path::new("")).map(|file| file.path).collect();
        assert!(copied.len() == 3 && to.join("build/_deps/tool").exists(), "{copied:?}");
        assert_eq!(fs::read_to_string(to.join("build").join(CACHE)).unwrap(), cache(&to.join("build")));
        assert!(fs::read_to_string(to.join("build/build.ninja")).unwrap() == large_rules(&to));
    }
}
