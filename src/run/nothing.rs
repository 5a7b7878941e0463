//! Stand-ins for a call that has no result, and for one that has no job.

use std::convert::Infallible;
use std::marker::PhantomData;

use super::{Collector, Job, Output, Page, Part};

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

/// The job of a call that is answered while it is prepared. It cannot be made, and only names the type of the page.
pub struct NoJob<P>(Infallible, PhantomData<fn() -> P>);

impl<P: Page> Job for NoJob<P> {
    type Task = ();
    type Part = Nothing;
    type Collector = Self;
    type Worker<'a> = ();

    fn begin(&self) -> ((), Self) {
        match self.0 {}
    }

    fn worker(&self) {}

    fn run(&self, (): (), (): &mut (), _: &mut Output<(), Nothing>) {}
}

impl<P: Page> Collector for NoJob<P> {
    type Part = Nothing;
    type Page = P;

    fn add(&mut self, _: Nothing, _: &mut dyn FnMut(P)) {}

    fn finish(self, _: bool) -> P {
        match self.0 {}
    }
}
