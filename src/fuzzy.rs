//! How much a path resembles a half-remembered name.

pub struct Resemblance(Vec<u8>);

impl Resemblance {
    pub fn new(query: &str) -> Self {
        Self(letters(query.as_bytes()))
    }

    /// Higher is better. `None` if the path is unrelated.
    pub fn score(&self, directory: &[u8], name: &[u8]) -> Option<i64> {
        let path = letters(&[directory, name].concat());
        memchr::memmem::find(&path, &self.0).and_then(|_| i64::try_from(path.len()).ok()).map(|length| -length)
    }
}

fn letters(text: &[u8]) -> Vec<u8> {
    text.iter().filter(|byte| !byte.is_ascii_punctuation()).map(u8::to_ascii_lowercase).collect()
}
