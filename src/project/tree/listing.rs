//! Parsing what `git ls-files -z -v` prints.

use super::content::BlobId;

const SUBMODULE_MODE: &[u8] = b"160000";
const EXECUTABLE_MODE: &[u8] = b"100755";

/// One record: `? PATH` for an untracked file, and `TAG MODE ID STAGE<tab>PATH` for a file in the index.
pub(super) struct GitRecord<'a> {
    pub status: GitStatus,
    /// The path from the folder that git ran in.
    pub name: &'a [u8],
    /// `MODE ID STAGE`. Empty for an untracked file.
    index_entry: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GitStatus {
    InIndex,
    /// A modified file is listed twice: as `InIndex`, and straight after as `Modified`.
    Modified,
    Untracked,
    Unmerged,
    /// Flagged so that git does not look at it.
    Unchecked,
}

impl<'a> GitRecord<'a> {
    pub fn parse(record: &'a [u8]) -> Option<Self> {
        let status = match record.first()? {
            b'H' => GitStatus::InIndex,
            b'C' => GitStatus::Modified,
            b'M' => GitStatus::Unmerged,
            b'?' => GitStatus::Untracked,
            _ => GitStatus::Unchecked,
        };
        let after_tag = record.get(2..)?;
        if status == GitStatus::Untracked {
            return Some(Self { status, name: after_tag, index_entry: &[] });
        }
        let tab = after_tag.iter().position(|&byte| byte == b'\t')?;
        Some(Self { status, name: &after_tag[tab + 1..], index_entry: &after_tag[..tab] })
    }

    /// Whether this is a submodule, or an untracked repository, which git lists as a folder.
    pub fn is_repository(&self) -> bool {
        self.index_entry.starts_with(SUBMODULE_MODE) || self.name.ends_with(b"/")
    }

    pub fn is_executable(&self) -> bool {
        self.index_entry.starts_with(EXECUTABLE_MODE)
    }

    /// The id in the index.
    pub fn blob_id(&self) -> Option<BlobId> {
        // The id follows the six digits of the mode and a space.
        parse_id(self.index_entry.get(7..)?)
    }

    pub fn has_sha1_id(&self) -> bool {
        self.index_entry.get(47) == Some(&b' ')
    }
}

/// The id that `hex` begins with. Of a SHA-256 id, only the first 20 bytes.
pub(super) fn parse_id(hex: &[u8]) -> Option<BlobId> {
    // No integer type holds 20 bytes, so the number is read as 16 and 4.
    let (high, low) = str::from_utf8(hex.get(..40)?).ok()?.split_at_checked(32)?;
    let high = u128::from_str_radix(high, 16).ok()?;
    let low = u32::from_str_radix(low, 16).ok()?;

    let mut id = BlobId::default();
    id[..16].copy_from_slice(&high.to_be_bytes());
    id[16..].copy_from_slice(&low.to_be_bytes());
    Some(id)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::tree::content::blob_id;

    #[test]
    fn a_listed_id_equals_the_id_of_the_content() {
        let record =
            GitRecord::parse(b"H 100755 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0\ta\tb.sh").unwrap();
        assert_eq!(record.blob_id(), Some(blob_id(b"")));
        assert_eq!(record.name, b"a\tb.sh");
        assert!(record.is_executable());
    }
}
