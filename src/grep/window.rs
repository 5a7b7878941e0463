//! Streams a file as whole lines. Nothing is memory-mapped: a mapped file that shrinks kills the process.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::control::Control;
use crate::error::{Halt, Reason};
use crate::limits;
use crate::platform::OpenFile;
use crate::query::Reading;

/// Holds most source files whole, and stays in the processor's cache.
const BUFFER_BYTES: usize = 124 * 1024;
const SNIFFED_BYTES: usize = 8 * 1024;

thread_local! {
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub struct Window {
    reading: Reading,
    source: Reader,
    buffer: Vec<u8>,
    /// The whole lines, each with its "\n", end here. The start of the next follows, up to `filled`.
    end: usize,
    filled: usize,
    exhausted: bool,
    /// The last line is in the window.
    pub is_last: bool,
    pub is_binary: bool,
    /// The reading checks for UTF-8, and the text so far is not.
    pub is_undecodable: bool,
    /// The size of the file when it was opened.
    pub file_bytes: u64,
}

enum Reader {
    /// `left` counts down from the size at the time of the open.
    Raw {
        file: OpenFile,
        left: u64,
    },
    Decoded(Box<dyn Read + Send>),
    /// The file has been given up.
    Absent,
}

impl Window {
    /// Reads enough to tell how the file is encoded. The window is empty until `advance`.
    #[inline(always)]
    pub fn open(file: OpenFile, size: u64, reading: Reading) -> Result<Self, Halt> {
        let mut buffer = SPARE.take();
        buffer.resize(BUFFER_BYTES, 0);
        let source = Reader::Raw { file, left: size };
        let mut window = Self {
            reading,
            source,
            buffer,
            end: 0,
            filled: 0,
            exhausted: false,
            is_last: false,
            is_binary: false,
            is_undecodable: false,
            file_bytes: size,
        };
        // A large file may be binary, and then no more of it is wanted.
        let first = if size < BUFFER_BYTES as u64 { BUFFER_BYTES } else { SNIFFED_BYTES };
        while window.filled < SNIFFED_BYTES && !window.exhausted {
            window.read(first)?;
        }
        let start = &window.buffer[..window.filled];
        let mark = Encoding::for_bom(start);
        let encoding = mark.map_or(reading.encoding, |(encoding, _)| encoding);
        window.is_binary = mark.is_none() && encoding != UTF_16LE && encoding != UTF_16BE && looks_binary(start);
        window.reading.checks_utf8 &= mark.is_none() && !window.is_binary;
        match mark {
            _ if reading.verbatim => {}
            _ if encoding != UTF_8 => window.decode(encoding),
            Some((_, length)) => window.discard(length),
            None => {}
        }
        Ok(window)
    }

    pub fn is_transcoded(&self) -> bool {
        matches!(self.source, Reader::Decoded(_))
    }

    /// Before the first `advance`: all the text, if `open` has read it. It is not cleaned, and may lack a last newline.
    #[inline]
    pub fn whole_file(&self) -> Option<&[u8]> {
        self.exhausted.then(|| &self.buffer[..self.filled])
    }

    /// False if the reading checks for UTF-8, and these whole lines are not.
    pub fn decodes(&self, lines: &[u8]) -> bool {
        !self.reading.checks_utf8 || Encoding::utf8_valid_up_to(lines) == lines.len()
    }

    /// Takes in more lines and drops none, until the file ends or the window has over `bytes`.
    pub fn read_up_to(&mut self, bytes: usize, control: &Control) -> Result<(), Halt> {
        while !self.is_last && self.text().len() <= bytes {
            self.advance(0, control)?;
        }
        Ok(())
    }

    /// Reads the rest of the file, if that is needed to know `is_undecodable`.
    pub fn finish_check(&mut self, control: &Control) -> Result<(), Halt> {
        while self.reading.checks_utf8 && !self.is_undecodable && !self.is_last {
            self.advance(self.end, control)?;
        }
        Ok(())
    }

    /// For a file that is not transcoded. In doubt, it does.
    pub fn file_ends_in_nul(mut self) -> bool {
        let (mut last, Reader::Raw { file, .. }) = ([0], &mut self.source) else { return true };
        file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)).is_err() || last == [0]
    }

    fn decode(&mut self, encoding: &'static Encoding) {
        let start = io::Cursor::new(self.buffer[..self.filled].to_vec());
        if let Reader::Raw { file, .. } = std::mem::replace(&mut self.source, Reader::Absent) {
            let decoder =
                DecodeReaderBytesBuilder::new().encoding(Some(encoding)).strip_bom(true).build(start.chain(file));
            self.source = Reader::Decoded(Box::new(decoder));
        }
        (self.filled, self.exhausted) = (0, false);
    }

    /// Reads once, into the buffer up to `until`.
    #[inline(always)]
    fn read(&mut self, until: usize) -> io::Result<()> {
        let room = &mut self.buffer[self.filled..until];
        let result = match &mut self.source {
            Reader::Raw { file, .. } => file.read(room),
            Reader::Decoded(decoder) => decoder.read(room),
            Reader::Absent => Ok(0),
        };
        let count = match result {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(()),
            result => result?,
        };
        self.exhausted = count == 0;
        if let Reader::Raw { left, .. } = &mut self.source {
            // A short read that ends at the known size saves the call that would return nothing.
            self.exhausted |= count < room.len() && count as u64 == *left;
            *left = left.saturating_sub(count as u64);
        }
        self.filled += count;
        Ok(())
    }

    fn discard(&mut self, length: usize) {
        self.buffer.copy_within(length..self.filled, 0);
        self.filled -= length;
        self.end = self.end.saturating_sub(length);
    }

    /// Drops the text before `keep`, and reads at least one more line unless the file ends.
    pub fn advance(&mut self, keep: usize, control: &Control) -> Result<(), Halt> {
        if keep > 0 {
            self.discard(keep);
        }
        let old_end = self.end;
        let mut searched = old_end;
        while self.end == old_end && !self.is_last {
            // Reading at least as much as is kept makes a long line or a wide context cost linear time.
            let wanted = (2 * self.filled).clamp(BUFFER_BYTES, limits::LINE_BYTES + BUFFER_BYTES);
            while !self.exhausted && self.filled < wanted {
                let until = wanted.min(self.filled + 32 * BUFFER_BYTES);
                self.buffer.resize(self.buffer.len().max(until), 0);
                self.read(until)?;
                control.check()?;
            }
            let unsearched = &self.buffer[searched..self.filled];
            let newline = |find: fn(u8, &[u8]) -> Option<usize>| {
                find(b'\n', unsearched).filter(|_| !self.reading.whole).map(|at| searched + at)
            };
            if self.filled > limits::LINE_BYTES && newline(memchr::memchr).unwrap_or(self.filled) > limits::LINE_BYTES {
                return Err(Halt::Skip(Reason::TooLarge));
            }
            if self.exhausted {
                self.finish();
            } else if let Some(last) = newline(memchr::memrchr) {
                self.end = last + 1;
            }
            searched = self.filled;
        }
        self.is_undecodable |= !self.decodes(&self.buffer[old_end..self.end]);
        if self.reading.clean_all {
            self.clean(old_end..self.end);
        }
        Ok(())
    }

    /// Gives the last line a newline like all the others.
    fn finish(&mut self) {
        let ending: &[u8] = match self.buffer[..self.filled].last() {
            _ if self.reading.whole => b"",
            _ if self.reading.verbatim => b"\n",
            None | Some(b'\n') => b"",
            // This "\r" is text, and must not pass for half of a CRLF.
            Some(b'\r') => b"\r\n",
            Some(_) => b"\n",
        };
        self.end = self.filled + ending.len();
        self.buffer.resize(self.buffer.len().max(self.end), 0);
        self.buffer[self.filled..self.end].copy_from_slice(ending);
        (self.filled, self.is_last) = (self.end, true);
    }

    fn clean(&mut self, range: Range<usize>) {
        if let Cow::Owned(text) = cleaned(&self.buffer[range.clone()], self.reading) {
            self.end = range.start + text.len();
            let unfinished = range.end..self.filled;
            self.filled = self.end + unfinished.len();
            self.buffer.resize(self.buffer.len().max(self.filled), 0);
            self.buffer.copy_within(unfinished, self.end);
            self.buffer[range.start..self.end].copy_from_slice(&text);
        }
    }

    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.buffer[..self.end]
    }

    /// All its lines as `line` would give them.
    pub fn clean_text(&self) -> Cow<'_, [u8]> {
        if self.reading.clean_all { self.text().into() } else { cleaned(self.text(), self.reading) }
    }

    /// The bounds of the line that holds `at`, without its newline.
    pub fn line_around(&self, at: usize) -> Range<usize> {
        self.line_ending_at(at).start..self.line_starting_at(at).end
    }

    pub fn line_starting_at(&self, start: usize) -> Range<usize> {
        start..memchr::memchr(b'\n', &self.text()[start..]).map_or(self.end, |length| start + length)
    }

    pub fn line_ending_at(&self, end: usize) -> Range<usize> {
        memchr::memrchr(b'\n', &self.text()[..end]).map_or(0, |newline| newline + 1)..end
    }

    /// Lines as patterns and results see them: valid UTF-8, without the "\r" of a CRLF.
    pub fn line(&self, bounds: Range<usize>) -> Cow<'_, [u8]> {
        let line = &self.buffer[bounds];
        if self.reading.clean_all {
            return Cow::Borrowed(line);
        }
        valid(line.strip_suffix(b"\r").filter(|_| !self.reading.verbatim).unwrap_or(line))
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        if self.buffer.capacity() <= 4 * BUFFER_BYTES {
            // This fails only while the thread is ending, and then the buffer is simply freed.
            _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.buffer)));
        }
    }
}

fn cleaned(text: &[u8], reading: Reading) -> Cow<'_, [u8]> {
    let text = valid(text);
    if reading.verbatim || memchr::memchr(b'\r', &text).is_none() { text } else { text.replace(b"\r\n", b"\n").into() }
}

fn valid(text: &[u8]) -> Cow<'_, [u8]> {
    // The decoder is slow to start, which counts for a line.
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    match UTF_8.decode_without_bom_handling(text).0 {
        Cow::Borrowed(_) => Cow::Borrowed(text),
        Cow::Owned(repaired) => Cow::Owned(repaired.into_bytes()),
    }
}

fn looks_binary(start: &[u8]) -> bool {
    let sniffed = &start[..start.len().min(SNIFFED_BYTES)];
    let is_invalid = |error: std::str::Utf8Error| error.error_len().is_some() || sniffed.len() < SNIFFED_BYTES;
    memchr::memchr(0, sniffed).is_some()
        && (memchr::memchr_iter(0, sniffed).nth(8).is_some() || str::from_utf8(sniffed).is_err_and(is_invalid))
}
