//! The runners that are slow to install. `.ci/rest` plays with them.

mod go;
