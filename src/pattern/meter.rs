//! Looks at a call's deadline once in so much work, since reading the clock costs more than a step does.

use crate::control::Control;
use crate::error::Halt;

/// In bytes read or states visited: about a millisecond at worst.
const WORK_BETWEEN_CHECKS: usize = 50_000;

pub struct Meter<'a> {
    pub control: &'a Control,
    unchecked: usize,
}

impl<'a> Meter<'a> {
    /// Checks at once, so that many short searches in a row are stopped too.
    pub fn start(control: &'a Control) -> Result<Self, Halt> {
        control.check().map(|()| Self { control, unchecked: 0 })
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Halt> {
        self.unchecked += work;
        if self.unchecked >= WORK_BETWEEN_CHECKS {
            self.unchecked = 0;
            self.control.check()?;
        }
        Ok(())
    }
}
