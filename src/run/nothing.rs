//! The stand-in for a result, in a call that has none.

use super::{Collector, Page, Part};

/// The part, the collector and the page of a job that only has effects.
#[derive(Default)]
pub struct Nothing;

impl Part for Nothing {
    fn bytes(&self) -> usize {
        0
    }

    fn append(&mut self, _: Self) {}
}

impl<Item> Extend<Item> for Nothing {
    fn extend<All: IntoIterator<Item = Item>>(&mut self, _: All) {}
}

impl Collector for Nothing {
    type Part = Self;
    type Page = Self;

    fn add(&mut self, _: Self, _: &mut dyn FnMut(Self)) {}

    fn finish(self, _: bool) -> Self {
        self
    }
}

impl Page for Nothing {
    fn timed_out() -> Self {
        Self
    }
}
