//! Text for people, compared with the copy in `tests/snapshots`. `UPDATE_SNAPSHOTS=1` writes new copies to review.

use std::fs;
use std::path::Path;

#[track_caller]
pub fn assert_snapshot(name: &str, actual: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/snapshots/{name}.txt"));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(&path, actual).unwrap();
    }
    let expected = fs::read_to_string(&path).unwrap();
    assert!(actual == expected, "{} holds\n{expected}\nbut the text is now\n{actual}", path.display());
}
