use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use super::*;
use crate::query::Request;
use crate::test_tree::TestTree;

#[test]
fn a_file_is_cached_only_once_its_change_time_is_two_seconds_old() {
    static NOW: AtomicU64 = AtomicU64::new(0);
    let tree = TestTree::of_hits("file");
    let stamp = tree.path().join("file").metadata().unwrap();
    let changed = u64::try_from(stamp.ctime() * 1_000_000_000 + stamp.ctime_nsec()).unwrap();

    let mut engine =
        Engine::new(&Settings { roots: vec![tree.root().into()], cache: Mode::Stat, ..Settings::default() }).unwrap();
    Arc::get_mut(&mut engine.setup).unwrap().cache.clock =
        || SystemTime::UNIX_EPOCH + Duration::from_nanos(NOW.load(Relaxed));
    let files_cached_at = |now| {
        NOW.store(now, Relaxed);
        testing::answer(&engine.clone().warm(Request::default()).unwrap());
        engine.cache_info().files
    };
    assert_eq!(files_cached_at(changed - 60_000_000_000), 0, "the stamp lies in the future");
    assert_eq!(files_cached_at(changed + 1_999_999_999), 0);
    assert_eq!(files_cached_at(changed + 2_000_000_001), 1);
}
