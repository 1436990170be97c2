//! Bytes to text, and edits of that text back into the same bytes.

use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE};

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
    /// The length of the byte order mark, which is not part of `text`.
    bom_length: usize,
    has_invalid_bytes: bool,
}

impl Decoded {
    pub fn new(bytes: &[u8]) -> Self {
        let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
        let (text, has_invalid_bytes) = encoding.decode_without_bom_handling(&bytes[bom_length..]);
        Self { text: text.into_owned(), encoding, bom_length, has_invalid_bytes }
    }

    /// What to tell the person if the text may not be what its author saw.
    pub fn caveat(&self) -> Option<String> {
        let name = self.encoding.name();
        if !self.is_unicode() {
            Some(format!("the file is not UTF-8; its encoding looks like {name}"))
        } else if self.has_invalid_bytes {
            Some(format!("the file has bytes that are not valid in its encoding, {name}"))
        } else {
            None
        }
    }

    pub fn is_unicode(&self) -> bool {
        [UTF_8, UTF_16LE, UTF_16BE].contains(&self.encoding)
    }

    /// Applies `splices`, which must be in order, to `raw`, the bytes that were decoded.
    /// Every other byte stays as it was. `None` if the encoding cannot hold the result.
    pub fn splice(&self, raw: &[u8], splices: &[Splice]) -> Option<Vec<u8>> {
        let edited = self.splice_bytes(raw, splices)?;
        let expected = self.splice_text(splices)?;
        let (reread, _) = self.encoding.decode_without_bom_handling(edited.get(self.bom_length..)?);
        if reread != expected {
            return None;
        }
        Some(edited)
    }

    fn splice_bytes(&self, raw: &[u8], splices: &[Splice]) -> Option<Vec<u8>> {
        let mut offsets = RawOffsets::new(self, raw);
        let mut edited = Vec::with_capacity(raw.len());
        let mut copied_to = 0;
        for splice in splices {
            let start = offsets.find(splice.range.start)?;
            edited.extend_from_slice(raw.get(copied_to..start)?);
            edited.extend(self.encode(&splice.with));
            copied_to = offsets.find(splice.range.end)?;
        }
        edited.extend_from_slice(raw.get(copied_to..)?);
        Some(edited)
    }

    fn splice_text(&self, splices: &[Splice]) -> Option<String> {
        let mut edited = String::new();
        let mut copied_to = 0;
        for splice in splices {
            edited += self.text.get(copied_to..splice.range.start)?;
            edited += &splice.with;
            copied_to = splice.range.end;
        }
        edited += self.text.get(copied_to..)?;
        Some(edited)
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
}

/// Finds where offsets in the text lie in the raw bytes, by decoding them again one at a time.
/// Encoding the text would not tell, since that does not always give the same bytes back.
struct RawOffsets<'a> {
    decoded: &'a Decoded,
    raw: &'a [u8],
    decoder: Decoder,
    raw_read: usize,
    text_written: usize,
}

impl<'a> RawOffsets<'a> {
    fn new(decoded: &'a Decoded, raw: &'a [u8]) -> Self {
        let decoder = decoded.encoding.new_decoder_without_bom_handling();
        Self { decoded, raw, decoder, raw_read: decoded.bom_length, text_written: 0 }
    }

    /// The decoder only moves forward, so ask for offsets in rising order.
    fn find(&mut self, text_offset: usize) -> Option<usize> {
        if self.decoded.encoding == UTF_8 && !self.decoded.has_invalid_bytes {
            return Some(self.decoded.bom_length + text_offset);
        }
        while self.text_written < text_offset && self.raw_read < self.raw.len() {
            let byte = self.raw[self.raw_read];
            self.raw_read += 1;
            let is_last = self.raw_read == self.raw.len();
            let (_, _, written, _) = self.decoder.decode_to_utf8(&[byte], &mut [0; 32], is_last);
            self.text_written += written;
        }
        // The decoder reports an invalid sequence together with the next character, so it may be too far.
        let overshoot = self.decoded.text.get(text_offset..self.text_written)?;
        self.raw_read.checked_sub(self.decoded.encode(overshoot).len())
    }
}

/// The encoding of bytes that have no byte order mark.
fn guess(bytes: &[u8]) -> &'static Encoding {
    // chardetng knows no UTF-16, and rules out UTF-8 at the first invalid byte.
    if let Some(utf16) = guess_utf16(bytes) {
        return utf16;
    }
    if is_mostly_utf8(bytes) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// In UTF-16 an ASCII character has one zero byte, and its place shows the byte order.
fn guess_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let sample = &bytes[..bytes.len().min(1024)];
    let even_zeros = sample.iter().step_by(2).filter(|&&byte| byte == 0).count();
    let odd_zeros = sample.iter().skip(1).step_by(2).filter(|&&byte| byte == 0).count();
    let margin = sample.len() / 16 + 1;
    if odd_zeros > even_zeros + margin {
        Some(UTF_16LE)
    } else if even_zeros > odd_zeros + margin {
        Some(UTF_16BE)
    } else {
        None
    }
}

/// Characters of three or four bytes seldom arise by chance, so each excuses one invalid byte.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).is_ok() {
        return true;
    }
    let mut long_characters = 0;
    let mut invalid_bytes = 0;
    for chunk in bytes.utf8_chunks() {
        long_characters += chunk.valid().chars().filter(|c| c.len_utf8() > 2).count();
        invalid_bytes += chunk.invalid().len();
    }
    long_characters >= invalid_bytes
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
