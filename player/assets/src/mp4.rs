//! What an MP4 file says of its sound that its reader passes over.

use std::ops::Range;

/// The name, the offset and the content of each box in `bytes`.
fn boxes(bytes: &[u8]) -> impl Iterator<Item = (&[u8], usize, &[u8])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (next, bytes.get(next..)?);
        let (header, size) = match number::<4>(rest, 0)? {
            1 => (16, number::<8>(rest, 8)?),
            size => (8, size),
        };
        let content = rest.get(header..usize::try_from(size).ok()?)?;
        next += header + content.len();
        Some((&rest[4..8], start, content))
    })
}

fn find<'a>(bytes: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    path.iter().try_fold(bytes, |bytes, &name| Some(boxes(bytes).find(|(own, ..)| own == name)?.2))
}

/// Big-endian, of `N` bytes.
fn number<const N: usize>(bytes: &[u8], at: usize) -> Option<u64> {
    Some(bytes.get(at..at + N)?.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
}

/// The ticks a second of an `mvhd` or `mdhd` box.
fn time_scale(header: &[u8]) -> Option<u64> {
    number::<4>(header, if *header.first()? == 0 { 12 } else { 20 }).filter(|&scale| scale > 0)
}

/// Where a second file starts in `bytes`, as after `cat`.
pub(crate) fn second_file(bytes: &[u8]) -> Option<usize> {
    Some(boxes(bytes).skip(1).find(|(name, ..)| name == b"ftyp")?.1)
}

/// Which of the decoded samples are the sound, without the encoder's delay and padding, if the file says so.
pub(crate) fn played_samples(bytes: &[u8], rate: u32) -> Option<Range<u64>> {
    let movie = find(bytes, &[b"moov"])?;
    from_itunes_tag(movie).or_else(|| from_edit_list(movie, rate))
}

fn from_edit_list(movie: &[u8], rate: u32) -> Option<Range<u64>> {
    let is_sound = |track: &&[u8]| find(track, &[b"mdia", b"hdlr"]).and_then(|it| it.get(8..12)) == Some(b"soun");
    let track = boxes(movie).filter(|(name, ..)| name == b"trak").map(|(.., track)| track).find(is_sound)?;
    let list = find(track, &[b"edts", b"elst"])?;
    let entries = list.get(8..)?;
    // An edit that starts at -1 is empty.
    let (length, start) = if list[0] == 0 {
        let entry = entries.chunks_exact(12).find(|entry| entry[4] < 0x80)?;
        (number::<4>(entry, 0)?, number::<4>(entry, 4)?)
    } else {
        let entry = entries.chunks_exact(20).find(|entry| entry[8] < 0x80)?;
        (number::<8>(entry, 0)?, number::<8>(entry, 8)?)
    };
    let samples = |ticks: u64, header: &[u8]| Some(ticks.checked_mul(rate.into())? / time_scale(header)?);
    let start = samples(start, find(track, &[b"mdia", b"mdhd"])?)?;
    let length = samples(length, find(movie, &[b"mvhd"])?)?;
    // A file that was written in fragments does not know its length.
    Some(start..if length == 0 { u64::MAX } else { start.saturating_add(length) })
}

/// Apple's encoders write a zero, the delay, the padding and the length, in hexadecimal.
fn from_itunes_tag(movie: &[u8]) -> Option<Range<u64>> {
    let tags = find(find(movie, &[b"udta", b"meta"])?.get(4..)?, &[b"ilst"])?;
    let is_gapless = |tag: &&[u8]| find(tag, &[b"name"]).is_some_and(|name| name.ends_with(b"iTunSMPB"));
    let tag = boxes(tags).map(|(.., tag)| tag).find(is_gapless)?;
    let text = str::from_utf8(find(tag, &[b"data"])?.get(8..)?).ok()?;
    let field = |index: usize| u64::from_str_radix(text.split_whitespace().nth(index)?, 16).ok();
    let (delay, length) = (field(1)?, field(3).filter(|&length| length > 0)?);
    Some(delay..delay.saturating_add(length))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn boxed(name: &str, content: &[u8]) -> Vec<u8> {
        [&(8 + content.len() as u32).to_be_bytes(), name.as_bytes(), content].concat()
    }

    #[test]
    fn an_itunes_tag_gives_the_delay_and_the_length() {
        let data = boxed("data", b"\0\0\0\x01\0\0\0\0 00000000 00000840 000001CA 0000000000011B76 00000000");
        let tags = boxed("ilst", &boxed("----", &[boxed("name", b"\0\0\0\0iTunSMPB"), data].concat()));
        let file = boxed("moov", &boxed("udta", &boxed("meta", &[vec![0; 4], tags].concat())));
        assert_eq!(played_samples(&file, 44_100), Some(2112..2112 + 0x11B76));
    }
}
