//! Bytes to text, and edits of that text back into the same bytes.

use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// A replacement of a range of the decoded text.
#[derive(Clone, Debug, PartialEq)]
pub struct Splice {
    pub range: Range<usize>,
    pub with: String,
}

/// A file's text, with what is needed to edit it in its own encoding.
#[derive(Clone, Debug)]
pub struct Decoded {
    pub text: String,
    encoding: &'static Encoding,
    bom: usize,
    malformed: bool,
}

impl Decoded {
    pub fn new(bytes: &[u8]) -> Self {
        let (encoding, bom) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
        let (text, malformed) = encoding.decode_without_bom_handling(&bytes[bom..]);
        Self { text: text.into_owned(), encoding, bom, malformed }
    }

    /// What to tell the person if the text may not be what its author saw.
    pub fn caveat(&self) -> Option<String> {
        let name = self.encoding.name();
        if !self.is_unicode() {
            Some(format!("the file is not UTF-8; its encoding looks like {name}"))
        } else if self.malformed {
            Some(format!("the file has bytes that are not valid in its encoding, {name}"))
        } else {
            None
        }
    }

    pub fn is_unicode(&self) -> bool {
        [UTF_8, UTF_16LE, UTF_16BE].contains(&self.encoding)
    }

    /// `raw`, the bytes that were decoded, with `splices` (in order) applied and
    /// every other byte as it was. `None` if the encoding cannot hold the result.
    pub fn splice(&self, raw: &[u8], splices: &[Splice]) -> Option<Vec<u8>> {
        let ends = splices.iter().flat_map(|splice| [splice.range.start, splice.range.end]);
        let offsets = self.raw_offsets(raw, ends)?;
        let (mut out, mut expected) = (Vec::with_capacity(raw.len()), String::new());
        let (mut raw_at, mut text_at) = (0, 0);
        for (splice, &[start, end]) in splices.iter().zip(offsets.as_chunks().0) {
            out.extend_from_slice(raw.get(raw_at..start)?);
            out.extend(self.encode(&splice.with));
            expected += self.text.get(text_at..splice.range.start)?;
            expected += &splice.with;
            (raw_at, text_at) = (end, splice.range.end);
        }
        out.extend_from_slice(raw.get(raw_at..)?);
        expected += self.text.get(text_at..)?;
        let (reread, _) = self.encoding.decode_without_bom_handling(out.get(self.bom..)?);
        (reread == expected).then_some(out)
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        // encoding_rs writes UTF-8 when asked for UTF-16.
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            self.encoding.encode(text).0.into_owned()
        }
    }

    /// Where rising offsets of the text lie in `raw`. Encoding the text again
    /// would not tell, since a legacy encoding does not always round-trip.
    fn raw_offsets(&self, raw: &[u8], offsets: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
        if self.encoding == UTF_8 && !self.malformed {
            return Some(offsets.map(|offset| offset + self.bom).collect());
        }
        let mut decoder = self.encoding.new_decoder_without_bom_handling();
        let (mut read, mut written) = (self.bom, 0);
        let locate = |offset: usize| {
            while written < offset && read < raw.len() {
                let last = read + 1 == raw.len();
                written += decoder.decode_to_utf8(&raw[read..=read], &mut [0; 32], last).2;
                read += 1;
            }
            // A malformed sequence comes out together with the character that ends it.
            read.checked_sub(self.encode(self.text.get(offset..written)?).len())
        };
        offsets.map(locate).collect()
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let start = &bytes[..bytes.len().min(1024)];
    let zeros = |parity| start.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    if even.abs_diff(odd) > start.len() / 16 + 1 {
        return if odd > even { UTF_16LE } else { UTF_16BE };
    }
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let (mut wide, mut stray) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        wide += chunk.valid().chars().filter(|c| c.len_utf8() > 2).count();
        stray += chunk.invalid().len();
    }
    if wide >= stray {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace(raw: &[u8], old: &str, new: &str) -> Option<Vec<u8>> {
        let decoded = Decoded::new(raw);
        let start = decoded.text.find(old).unwrap();
        decoded.splice(raw, &[Splice { range: start..start + old.len(), with: new.into() }])
    }

    #[test]
    fn a_stray_byte_in_utf8_survives_an_edit_beside_it() {
        let raw = ["完成".as_bytes(), b"\xe4[x]\xff"].concat();
        let want = ["完成".as_bytes(), b"\xe4[ ]\xff"].concat();
        assert_eq!(replace(&raw, "[x]", "[ ]"), Some(want));
    }

    #[test]
    fn utf16_is_found_without_a_mark() {
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();
        assert_eq!(replace(&wide("- [x] 😀 a"), "a", "✅"), Some(wide("- [x] 😀 ✅")));
    }

    #[test]
    fn an_edit_that_the_encoding_cannot_hold_is_refused() {
        assert_eq!(replace(b"caf\xe9 au lait", "lait", "✅"), None);
    }
}
