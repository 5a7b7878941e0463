//! Lets a hot loop use instructions that the oldest processors of its architecture lack. Only the making of filters
//! uses it. Without it, a task with "watch" and nothing saved takes about 40% longer.

/// Evaluates an expression with 256-bit vectors if the processor has them. Only code that is inlined into it gains, so
/// its loops need `#[inline(always)]`.
macro_rules! vectorized {
    ($work:expr) => {
        $crate::platform::with_vectors(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use vectorized;

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "the compiler cannot see that the features were detected")]
#[inline]
pub fn with_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    let has_features = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt");
    // SAFETY: the processor has every feature that `with_avx2` enables.
    if has_features { unsafe { with_avx2(work) } } else { work() }
}

/// On arm64, every processor has the vectors that the compiler uses.
#[cfg(not(target_arch = "x86_64"))]
#[inline]
pub fn with_vectors<T>(work: impl FnOnce() -> T) -> T {
    work()
}
