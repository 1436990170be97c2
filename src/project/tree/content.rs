//! Reading one file, and the ids that stand for its content.

use std::fs::Metadata;
use std::io::Read;
use std::path::Path;

use sha1::{Digest as _, Sha1};

use crate::sys::files::{self, MIB};
use crate::text::Digest;

/// A larger file is not read. It is known by its size and its change time.
pub(super) const MAX_FILE_BYTES: u64 = 8 * MIB;

pub type BlobId = [u8; 20];

/// A file's content, unless it is too large to be source code.
pub fn read(path: &Path) -> Option<Vec<u8>> {
    files::try_read(path, MAX_FILE_BYTES)
}

/// A digest of all of a file, however large.
pub fn content_digest(path: &Path) -> Option<Digest> {
    let (file, size) = files::open(path).ok()?;
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(file.take(size)).ok()?;
    Some(Digest::of(hasher.finalize().as_bytes()))
}

/// The content of a symlink, as git sees it: the path that it points to.
pub(super) fn link_target(link: &Path) -> Option<Vec<u8>> {
    let target = link.read_link().ok()?;
    Some(target.into_os_string().into_encoded_bytes())
}

/// The id that git gives to this content.
pub(super) fn blob_id(content: &[u8]) -> BlobId {
    let mut hasher = Sha1::new();
    hasher.update(format!("blob {}\0", content.len()));
    hasher.update(content);
    hasher.finalize().into()
}

/// An id for a file that was not read. It changes whenever the file is written.
pub(super) fn id_from_metadata(metadata: &Metadata) -> BlobId {
    let (seconds, nanoseconds) = files::change_time(metadata);
    let description = format!("{} ({seconds}, {nanoseconds})", metadata.len());
    blob_id(description.as_bytes())
}

/// As git prints it.
pub fn hex(id: &BlobId) -> String {
    let digits = id.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
