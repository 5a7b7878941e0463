//! A list that travels beside a part, a collector or a page.

use super::Part;

pub struct WithList<Item, Inner> {
    pub list: Vec<Item>,
    pub inner: Inner,
}

impl<Item, Inner> WithList<Item, Inner> {
    pub fn new(inner: Inner) -> Self {
        Self { list: Vec::new(), inner }
    }
}

impl<Item, Inner: Default> Default for WithList<Item, Inner> {
    fn default() -> Self {
        Self::new(Inner::default())
    }
}

impl<Item: Send, Inner: Part> Part for WithList<Item, Inner> {
    /// The list is kept until its job ends, so running ahead of the collector takes no more memory for it.
    fn bytes(&self) -> usize {
        self.inner.bytes()
    }

    fn append(&mut self, mut next: Self) {
        self.list.append(&mut next.list);
        self.inner.append(next.inner);
    }
}

impl<Item, Inner> AsMut<Inner> for WithList<Item, Inner> {
    fn as_mut(&mut self) -> &mut Inner {
        &mut self.inner
    }
}

impl<Item, Other, Inner: Extend<Other>> Extend<Other> for WithList<Item, Inner> {
    fn extend<All: IntoIterator<Item = Other>>(&mut self, all: All) {
        self.inner.extend(all);
    }
}
