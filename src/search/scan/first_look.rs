//! Reads the start of a file, which for most files is all of it, and settles those that need no scan.

use crate::cache::Opened;
use crate::control::Control;
use crate::error::Halt;
use crate::query::Grep;
use crate::search::window::Window;

pub enum Contents {
    Text(Window),
    /// Text that holds no match.
    RuledOut,
    Binary,
}

pub fn look(opened: Opened, grep: &Grep, control: &Control) -> Result<Contents, Halt> {
    let window = match opened {
        Opened::RuledOut { is_binary } => return Ok(if is_binary { Contents::Binary } else { Contents::RuledOut }),
        Opened::File(_, stat) if grep.own_output == Some((stat.device, stat.inode)) => return Err(Halt::Vanished),
        Opened::File(handle, stat) => Window::open(handle, stat.size, grep.reading)?,
    };
    if window.is_binary && !grep.include_binary {
        return Ok(Contents::Binary);
    }
    // Text that needs no cleaning is text that a prefilter can read as it is.
    let whole = window.whole_file().filter(|_| !grep.invert && !grep.reading.clean_all);
    let cannot_match =
        whole.is_some_and(|text| grep.matcher.candidate(text, 0, control) == Ok(None) && window.decodes(text));
    Ok(if cannot_match { Contents::RuledOut } else { Contents::Text(window) })
}
