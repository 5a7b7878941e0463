//! Makes the bytes of an index safe for the library, which would overflow the stack on a deeply nested tree
//! extension, and lets version 4's shortened paths grow without bound.

const HEADER_BYTES: usize = 12;
/// An entry's times, place, mode, owner and size.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u8 = 0x40;

/// Drops every extension but the link to a shared index. `None` if the file is not whole, or its paths would take more
/// than `most` bytes.
pub fn trim(mut bytes: Vec<u8>, hash_bytes: usize, most: usize) -> Option<Vec<u8>> {
    let checksum = bytes.len().checked_sub(hash_bytes)?;
    let end = end_of_entries(&bytes[..checksum], hash_bytes, most)?;
    let (mut rest, mut link) = (bytes.get(end..checksum)?, Vec::new());
    while !rest.is_empty() {
        let extension = rest.split_off(..number(rest, 4)?.checked_add(8)?)?;
        if extension.starts_with(b"link") {
            link = extension.to_vec();
        }
    }
    bytes.splice(end..checksum, link);
    Some(bytes)
}

fn end_of_entries(bytes: &[u8], hash_bytes: usize, most: usize) -> Option<usize> {
    let (version, count) = (number(bytes, 4)?, number(bytes, 8)?);
    let (mut at, mut path_length, mut total) = (HEADER_BYTES, 0_usize, 0);
    for _ in 0..count {
        let (start, flags) = (at, at + STAT_BYTES + hash_bytes);
        at = flags + if bytes.get(flags)? & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
        let kept = if version == 4 { path_length.checked_sub(variable_number(bytes, &mut at)?)? } else { 0 };
        let added = memchr::memchr(0, bytes.get(at..)?)?;
        at = if version == 4 { at + added + 1 } else { start + (at + added + 1 - start).next_multiple_of(8) };
        path_length = kept + added;
        total = Some(total + path_length).filter(|&total| total <= most)?;
    }
    Some(at)
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// Seven bits to a byte, the highest first. Each further byte also adds one to what came before it.
fn variable_number(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value |= usize::from(byte & 0x7F);
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}
