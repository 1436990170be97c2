"""Has Python take from a copy of a project what an editable install would take from the project itself.

The install may be in any environment, and that is never changed. The order of `sys.path` stays.
ralph-gate puts ORIGINALS and COPY before this text.
"""
import os
import sys


def moved(path):
    if not isinstance(path, str) or not os.path.isabs(path):
        return path
    real = os.path.realpath(path) + os.sep
    for original in ORIGINALS:
        # An interpreter that lies in the project keeps its own library.
        prefixes = [os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix)]
        is_library = any(real.startswith(prefix) and prefix.startswith(original + os.sep) for prefix in prefixes)
        if real.startswith(original + os.sep) and not is_library:
            return os.path.normpath(COPY + real[len(original):])
    return path


def redirect(finder):
    find = finder.find_spec

    def find_in_copy(*arguments, **named):
        spec = find(*arguments, **named)
        if spec is None:
            return None
        folders = spec.submodule_search_locations
        if isinstance(folders, list):
            folders[:] = map(moved, folders)
        origin = moved(spec.origin)
        if origin == spec.origin:
            return spec
        if not os.path.exists(origin):
            return None
        from importlib.util import spec_from_file_location

        return spec_from_file_location(spec.name, origin, submodule_search_locations=folders)

    finder.find_spec = staticmethod(find_in_copy) if isinstance(finder, type) else find_in_copy


def run_the_file_that_this_one_hides():
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec("sitecustomize")
    if spec is not None and spec.loader is not None:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


if sys.version_info[0] >= 3:
    sys.path[:] = [moved(path) for path in sys.path if path != os.path.dirname(__file__)]
    for finder in sys.meta_path + [getattr(hook, "__self__", None) for hook in sys.path_hooks]:
        # Python's own finders go by `sys.path`.
        if hasattr(finder, "find_spec") and not finder.__module__.startswith("_frozen_importlib"):
            redirect(finder)
    run_the_file_that_this_one_hides()
