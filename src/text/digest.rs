//! Short content hashes that stay the same from release to release.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// 64 bits of BLAKE3. Enough to notice a change, but too short to resist forgery.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest(u64);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let hash = blake3::hash(bytes.as_ref());
        let first_eight = hash.as_bytes().first_chunk().expect("a hash has 32 bytes");
        Self(u64::from_le_bytes(*first_eight))
    }

    /// A zero byte ends each part, so that `["ab", "c"]` and `["a", "bc"]` differ.
    pub fn of_all<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> Self {
        let mut joined = Vec::with_capacity(256);
        for part in parts {
            joined.extend_from_slice(part.as_ref());
            joined.push(0);
        }
        Self::of(joined)
    }

    /// Tells equal `names` apart by their order, so that each has a digest of its own.
    pub fn numbered(names: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut namesakes: HashMap<Self, u32> = HashMap::new();
        let mut digests = Vec::new();
        for name in names {
            let nth = namesakes.entry(name).or_default();
            *nth += 1;
            digests.push(name.and(Self::of(nth.to_le_bytes())));
        }
        digests
    }

    /// Combines two digests. Their order makes no difference.
    pub fn and(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
